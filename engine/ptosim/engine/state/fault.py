"""Rules, and the faults that breaking them raises."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from ptosim.engine.isa.commands import Command
from ptosim.engine.isa.datatypes import Mask
from ptosim.engine.isa.named import Named
from ptosim.engine.prose import listed
from ptosim.engine.state.site import Site


class FaultCode(Named):
    TileLegality = 0
    TileAllocation = 1
    BundleControl = 2
    IllegalInstruction = 3
    DataAlignment = 4
    DataPage = 5
    BundlePostCommit = 6
    InstructionPC = 7
    InstructionPage = 8
    SoftwareBreakpoint = 9
    Assert = 10
    ServiceRequest = 11
    ExecutionStateCheck = 12


@frozen(kw_only=True, slots=False)
class Place:
    """Which of its operation's tile operands a tile is."""

    name: str
    role: str
    slot: int
    """Among the Local sources, the Shared ones, then the destinations."""
    shared: bool = False

    def __str__(self) -> str:
        return self.name if self.name.startswith(self.role) else f"{self.name} ({self.role})"


@frozen(cache_hash=True)
class Rule:
    """One condition of the ISA. Its id is public, and never changes."""

    id: str
    sentence: str
    specification: str
    """The function of the specification that it comes from. A final `*` is any operation's."""
    code: FaultCode = FaultCode.TileLegality

    def fail(
        self,
        operand: object = None,
        expected: object = None,
        actual: object = None,
        *,
        element: tuple[int, int] | None = None,
        address: int | None = None,
    ) -> NoReturn:
        raise Trap(self.broken(operand, expected, actual, element, address))

    def broken(
        self,
        operand: object,
        expected: object,
        actual: object,
        element: tuple[int, int] | None = None,
        address: int | None = None,
    ) -> "Fault":
        words = _text(operand), _text(expected), _text(actual)
        place = operand if isinstance(operand, Place) else None
        return Fault(self, *words, element, address, place=place)

    def require(
        self, holds: object, operand: object = None, expected: object = None, actual: object = None
    ) -> None:
        if not holds:
            self.fail(operand, expected, actual)

    def require_all(
        self,
        holds: Mask,
        operand: object,
        expected: object,
        values: NDArray[Any] | str,
        spell: Callable[[Any], str] = str,
    ) -> None:
        """Fail at the first element, in row order, for which the rule does not hold."""
        if not holds.all():
            row, column = divmod(int(np.argmin(holds)), holds.shape[1])
            actual = values if isinstance(values, str) else spell(values[row, column])
            self.fail(operand, expected, actual, element=(row, column))

    @contextmanager
    def instead(self, operand: object) -> Iterator[None]:
        """Break this rule in place of any other, where a shared check has another fault class."""
        try:
            yield
        except Trap as trap:
            fault = trap.fault
            raise Trap(self.broken(operand, fault.expected, fault.actual)) from None


@frozen
class Fault:
    """A broken rule, with what is needed to mend the program."""

    rule: Rule
    operand: str | None = None
    expected: str | None = None
    actual: str | None = None
    element: tuple[int, int] | None = None
    address: int | None = None
    register: int | None = None
    """The tile register that `operand` stood for."""
    operation: str | None = None
    pe: int | None = None
    command: int | None = None
    """The position in its dispatch of the command that raised it."""
    bundle: tuple[Command, ...] = ()
    """The header of the bundle that was open."""
    tile: str | None = None
    """What the program calls the tile in `register`."""
    made: Site | None = None
    """Where the operand's tile was made."""
    cause: str | None = None
    """Further sentences on the cause."""
    pc: int | None = None
    """In fetched code, the instruction to blame. For a bundle's commit, that is its BSTART."""
    block: int | None = None
    """The address of the block that was open."""
    calls: tuple[int, ...] = ()
    """The block of each call that led there, innermost first."""
    tag: int | None = None
    """The immediate of an ebreak or an acrc."""
    place: Place | None = None
    """The operand itself, if it is a tile. The commit says which tile that was."""
    others: tuple[Place, ...] = ()
    """The operands that the finding compares it with."""

    def because(self, sentence: str | None) -> "Fault":
        """With one more sentence on the cause."""
        return evolve(self, cause=_joined(" ", [self.cause, sentence]) or None)

    @property
    def message(self) -> str:
        place = [
            self.operand,
            self.tile and f"in {self.tile}",
            self.made and f"(made at {self.made})",
            None if self.element is None else "at [{}, {}]".format(*self.element),
            None if self.address is None else f"at address {self.address:#x}",
        ]
        finding = [
            self.expected and f"expected {self.expected}",
            self.actual and f"found {self.actual}",
        ]
        detail = _joined(": ", [_joined(" ", place), _joined(", ", finding)])
        return _joined(" ", [self.rule.sentence, detail and f"{detail}.", self.cause])


class Trap(Exception):
    """Carries a fault out of the work that met it."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault

    def __str__(self) -> str:
        return f"{self.fault.rule.id}: {self.fault.message}"


def _joined(separator: str, parts: Iterable[str | None]) -> str:
    return separator.join(filter(None, parts))


def _text(value: object) -> str | None:
    """Values are put into words only once a rule has failed. A plain tuple lists alternatives."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, range):
        return str(value.start) if len(value[:2]) == 1 else f"{value.start}..{value.stop - 1}"
    if type(value) is tuple:
        return listed(map(str, value), "or")
    return None if value is None else str(value)
