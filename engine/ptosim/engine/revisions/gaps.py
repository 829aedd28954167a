"""Where a revision is known to differ and ptosim does not know how, it refuses to answer."""

from collections.abc import Sequence
from typing import Any, NoReturn

from attrs import evolve, frozen

from ptosim.engine.bundle.checks import Phase
from ptosim.engine.bundle.facts import Fact
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.schema import unimplemented
from ptosim.engine.errors import Unimplemented
from ptosim.engine.native.entries import interpreted
from ptosim.engine.scalar.entry import ScalarForm
from ptosim.engine.scalar.op import Reach


@frozen(eq=False)
class Uses:
    names: Sequence[str]
    """Of operations, and of scalar instructions."""
    case: str = ""
    """Which of their uses, in words that can follow a name: "on a CUBE tile". By default, all."""
    condition: Fact[Any] | bool = True
    """The same, for an operation."""


@frozen(eq=False)
class Gap(Uses):
    def in_operation(self, entry: Operation, change: str) -> Operation:
        refusal = unimplemented(self._wording(entry.name, change), self.condition)
        # A direct instruction has no header phase.
        return entry.starting(Phase.header, refusal).starting(Phase.sources, refusal)

    def in_instruction(self, entry: ScalarForm, change: str) -> ScalarForm:
        @interpreted
        def refuse(*_: object) -> NoReturn:
            raise Unimplemented(self._wording(entry.form.mnemonic, change))

        return evolve(entry, meaning=refuse, reach=Reach.memory)

    def _wording(self, name: str, change: str) -> str:
        return " ".join(filter(None, [name, self.case, f"(change {change})"]))
