"""What a revision of the ISA decides. A machine holds one such value."""

from collections.abc import Mapping
from difflib import get_close_matches
from functools import cached_property

from attrs import frozen

from ptosim.engine.bundle.operation import Operation
from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.commands import Family, Start
from ptosim.engine.isa.encodings import Encodings
from ptosim.engine.isa.forms import Form
from ptosim.engine.scalar.entry import ScalarForm
from ptosim.engine.state.fault import FaultCode, Rule

SELECTOR = Rule(
    "start.selector",
    "A BSTART selects an operation that this revision assigns.",
    "BundleOperationDescriptorLegal",
    FaultCode.IllegalInstruction,
)


@frozen(eq=False, slots=False)
class Revision:
    name: str
    operations: Mapping[str, Operation]
    """By name, in the order of their selectors."""
    pool_bytes: int
    """The capacity of each PE's pool, and of the Shared pool."""
    command_forms: tuple[Form, ...]
    instructions: Mapping[str, ScalarForm]
    """The scalar instructions and block commands, by mnemonic."""

    @cached_property
    def encodings(self) -> Encodings:
        return Encodings(self.command_forms, [each.form for each in self.instructions.values()])

    @cached_property
    def selectors(self) -> Mapping[tuple[Family, int], Operation]:
        return {(each.family, each.selector): each for each in self.operations.values()}

    def find(self, name: str) -> Operation:
        """The operation of this name, in any letter case, as the catalog or assembly spells it."""
        spelled = name.upper().replace(".", "_").replace("_MX", "MX").replace("MX", "_MX")
        if spelled not in self.operations:
            nearest = "".join(
                f"; did you mean {x}?" for x in get_close_matches(spelled, self.operations, 1)
            )
            raise InvalidInput("op", f"revision {self.name} has no operation {name!r}{nearest}")
        return self.operations[spelled]

    def select(self, start: Start) -> Operation:
        operation = self.selectors.get((start.family, start.selector))
        if operation is None:
            SELECTOR.fail(
                "BSTART", f"an operation of {self.name}", f"{start.family} {start.selector:#05x}"
            )
        return operation
