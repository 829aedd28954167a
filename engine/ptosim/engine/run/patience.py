"""How long a PE at a Shared bundle lets the others catch up. They may be spinning for it."""

from collections.abc import Collection, Sequence

from attrs import Factory, define

from ptosim.engine.bundle.meeting import Wait
from ptosim.engine.isa.registers import PES

PATIENCE = 100_000
"""The steps that each other PE gets."""

UNORDERED = (
    "shared.unordered",
    f"This PE was over {PATIENCE} steps behind, so others passed this bundle without it. Unless "
    "the program orders them, its use of Shared tiles races with theirs.",
)


@define
class Patience:
    since: dict[int, tuple[int, ...]] = Factory(dict)
    """By waiting PE: how many steps each PE had taken when the wait began."""
    excused: dict[int, frozenset[int]] = Factory(dict)
    """By the address of a bundle: the PEs that once failed to come, and are not awaited again."""
    late: frozenset[int] = frozenset()
    """The PEs that were elsewhere at some write to a Shared tile, and may yet come to it."""

    def fork(self) -> "Patience":
        return Patience(self.since.copy(), self.excused.copy(), self.late)

    def met(self, group: Collection[int], writing: bool) -> None:
        for pe in group:
            self.since.pop(pe, None)
        if writing:
            self.late |= set(PES).difference(group)

    def runs_out(self, wait: Wait, pc: int, steps: Sequence[int]) -> bool:
        """Excuse those who have had their steps, and say whether there were any."""
        if wait.required:
            return False
        since = self.since.setdefault(wait.pe, tuple(steps))
        if late := [pe for pe in wait.pes if steps[pe] - since[pe] >= PATIENCE]:
            self.excused[pc] = self.excused.get(pc, frozenset()).union(late)
        return bool(late)
