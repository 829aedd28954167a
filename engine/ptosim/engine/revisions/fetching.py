"""The rules of fetching and decoding. run/ tests them, and a revision owns them."""

from ptosim.engine.state.fault import FaultCode, Rule

SELECTOR = Rule(
    "start.selector",
    "A BSTART selects an operation that this revision assigns.",
    "BundleOperationDescriptorLegal",
    FaultCode.IllegalInstruction,
)
ENCODING = Rule(
    "command.encoding",
    "A command matches one of this revision's forms, with every field in range.",
    "ExecuteCommandInstruction",
    FaultCode.IllegalInstruction,
)
IN_MEMORY = Rule(
    "fetch.out-of-range",
    "An instruction lies within the address space, whose size is the session's memory_bytes.",
    "FetchPTOInstruction",
    FaultCode.InstructionPage,
)
THIS_REVISION = Rule(
    "fetch.other-revision",
    "A program's words belong to the revision that it is run under.",
    "ExecuteCommandInstruction",
    FaultCode.IllegalInstruction,
)
AFTER_BODY = Rule(
    "header.after-body",
    "In fetched code a block's header ends at its first scalar instruction.",
    "ExecuteDecodedBundleCommand",
    FaultCode.BundleControl,
)
DIMENSION_REDUCTION = Rule(
    "catr.dimension-reduction",
    "B.CATR's `dr` stands only in a vector or memory bundle: TEPL or TLSU.",
    "CompleteBundleAt",
    FaultCode.BundleControl,
)
