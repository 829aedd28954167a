"""The rules of B.ASSEMBLE in the revisions where a parent has its name from INIT on."""

from ptosim.engine.state.fault import FaultCode, Rule

_VALIDATE = "ValidateBundleLocalGeneration"
WRITER_SIZE = Rule("modifier.writer-size", "B.ASSEMBLE gives its writer's size.", _VALIDATE)
PARENT_REFERENCE = Rule(
    "modifier.parent-reference",
    "A writer without INIT has no destination. Its final binding ends with the open parent.",
    _VALIDATE,
    FaultCode.BundleControl,
)
PARENT_KEPT = Rule(
    "modifier.parent-last-use",
    "A later writer names its parent with `.reuse`.",
    "RecordBundleRangeAssemble",
)
OPEN_PARENT = Rule(
    "assemble.parent-closed", "A Local writer without INIT names a parent that is open.", _VALIDATE
)
CUBE_WRITER = Rule(
    "assemble.cube-writer",
    "CUBE writers fill their sizes and agree in valid rows. Only the rightmost has spare columns.",
    "BundleLocalGenerationCubeFinalizationLegal",
)
