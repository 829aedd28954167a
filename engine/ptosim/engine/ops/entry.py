"""How a family writes an operation's entry."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from inspect import getdoc
from operator import attrgetter
from typing import TypeAlias

from ptosim.engine.bundle import views
from ptosim.engine.bundle.call import COPIES
from ptosim.engine.bundle.checks import Check, Checks, Phase, expect, flat, tested, when
from ptosim.engine.bundle.header import ATTRIBUTES, CONVERTS, LB2, OPERATION, bundled, field
from ptosim.engine.bundle.operation import Bindings, Effect, Operation, Trait
from ptosim.engine.bundle.results import Result
from ptosim.engine.bundle.roles import Role
from ptosim.engine.isa.commands import Family
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import DataLayout, Layout
from ptosim.engine.state.fault import FaultCode, Rule

TRANSPORT = Rule(
    "transport.operation",
    "Only TLOAD and TSTORE take a CUBE conversion in B.DATR.",
    "BundleCubeTransportDataAttributesLegal",
)
TRANSPORT_SELECTOR = Rule(
    "transport.selector",
    "Only TLOAD and TSTORE take a CUBE conversion in B.DATR. With one, the selector is read as "
    "a TLSU function, and this one is not assigned.",
    "ExecuteBundleCubeTransportOperation",
    FaultCode.IllegalInstruction,
)
EMPTY_DESTINATION = Rule(
    "destination.no-rows",
    "A bundle's destination has a valid row. The specification leaves one with none undefined.",
    "ConfigureTileForMask",
)

ORDINARY_LAYOUTS = (Layout.RowMajor, Layout.ColumnMajor, Layout.ZN, Layout.NZ)
SHAPE = ("valid columns", "valid rows", "physical columns")
"""What the dimensions usually mean."""

_GPR_INPUTS = ("address", "scalar0", "scalar1", "diagonal", "flag0")
_USUAL_BINDINGS = Bindings()
_Given: TypeAlias = "Checks | Callable[[], Checks]"


def operation(
    name: str,
    selector: int,
    *,
    takes: Sequence[Role],
    gives: Sequence[Result],
    types: Sequence[DataType],
    header: _Given,
    sources: _Given = (),
    operands: _Given = (),
    raises: Sequence[Rule] = (),
    may_give: Sequence[Result] = (),
    inputs: Mapping[str, str] | None = None,
    gprs: Sequence[str] | None = None,
    dimensions: Sequence[str] = SHAPE,
    shaped_by: Role | bool | None = True,
    attributes: str = "",
    layouts: Sequence[Layout] = (Layout.RowMajor,),
    family: Family = Family.TEPL,
    engine: str = "SFU",
    traits: Trait = Trait.none,
    bindings: Bindings = _USUAL_BINDINGS,
    summary: str | None = None,
) -> Callable[[Effect], Operation]:
    """Make an entry of the effect below it, whose docstring is the summary.

    `header`, `sources` and `operands` are the checks of those phases, or functions that give them
    where they are slow to make. `attributes` has spaces between its names. Unless it is given,
    `shaped_by` is the first source.
    """
    inputs, results = inputs or {}, [*gives, *may_give]
    if isinstance(shaped_by, bool):
        shaped_by = takes[0] if takes else None

    def checks() -> dict[Phase, tuple[Check, ...]]:
        first, second, last = (x() if callable(x) else x for x in (header, sources, operands))
        # Local sources are found before the header is looked at, but by the matrix unit after it.
        if family is Family.CUBE:
            second = [_COPIED, second]
        else:
            first = [_COPIED, _TRANSPORT, first]
        early = _once(second)
        return {
            Phase.header: _once(first),
            Phase.sources: early,
            Phase.allocation: _once([each.checks for each in results]),
            Phase.operands: _once([[_has_rows(each.role) for each in results], last], early),
        }

    return lambda effect: Operation(
        name=name,
        family=family,
        selector=selector,
        engine=engine if family is Family.TEPL else family.name,
        summary=summary or " ".join(str(getdoc(effect)).split()),
        destinations=tuple(each.role.name for each in gives),
        sources=tuple(each.name for each in takes),
        inputs=inputs,
        gprs=tuple(gprs or (each for each in _GPR_INPUTS if each in inputs)),
        dimensions=tuple(dimensions),
        shaped_by=shaped_by.name if shaped_by else None,
        attributes=tuple(attributes.split()),
        types=tuple(types),
        layouts=tuple(layouts),
        traits=traits,
        bindings=bindings,
        checks=_WhenWanted(checks),
        results={each.role.name: each for each in results},
        effect=effect,
        raises=tuple(raises),
    )


class _WhenWanted(Mapping[Phase, tuple[Check, ...]]):
    """Most runs use a few of the operations, and need not wait for the checks of the rest."""

    def __init__(self, make: Callable[[], dict[Phase, tuple[Check, ...]]]) -> None:
        self._make = make

    @cached_property
    def _made(self) -> dict[Phase, tuple[Check, ...]]:
        return self._make()

    def __getitem__(self, phase: Phase) -> tuple[Check, ...]:
        return self._made[phase]

    def __iter__(self) -> Iterator[Phase]:
        return iter(self._made)

    def __len__(self) -> int:
        return len(self._made)


def _once(checks: Checks, made: Sequence[Check] = ()) -> tuple[Check, ...]:
    """Lists of checks overlap, as `legal` and `readable` do."""
    earlier = set(made)
    return tuple(each for each in dict.fromkeys(flat(checks)) if each not in earlier)


def _has_rows(role: Role) -> Checks:
    rows = tested(EMPTY_DESTINATION, expect, role.valid_rows, "at least 1 valid row", 0)
    return bundled(when(~role.is_shared, rows))


def _with_trait(conversion: DataLayout, operation: Operation, trait: Trait) -> None:
    expect(trait in operation.traits, "no CUBE conversion", conversion)


def _copied(*_: object) -> None:
    """To work the copies out is to test them."""


_COPIED = when(
    field("B.SUBVIEW", attrgetter("views")), tested(views.ROW_MAJOR, _copied, COPIES, LB2)
)
_TRANSPORT = when(
    CONVERTS,
    [
        tested(rule, _with_trait, ATTRIBUTES["data_layout"], OPERATION, trait)
        for rule, trait in ((TRANSPORT_SELECTOR, Trait.tlsu_selector), (TRANSPORT, Trait.converts))
    ],
)
