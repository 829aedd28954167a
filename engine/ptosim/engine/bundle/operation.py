"""An operation's entry, from which dispatch, the assembler, the linter and the reference read."""

from collections.abc import Callable, Iterator, Mapping
from enum import Flag, auto
from functools import cached_property
from typing import Any, TypeVar, cast

from attrs import Factory, evolve, frozen

from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.checks import Check, Checks, Phase, flat
from ptosim.engine.bundle.facts import Fact, fact
from ptosim.engine.bundle.header import OPERATION
from ptosim.engine.bundle.results import Result
from ptosim.engine.bundle.run import Kernel
from ptosim.engine.isa.commands import Family
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.isa.named import Named
from ptosim.engine.isa.registers import TileName
from ptosim.engine.state.fault import Rule

Effect = Callable[..., Kernel]
"""Takes a Call whose checks have passed, its destinations and its sources, and gives a kernel."""

Numerics = Mapping[Callable[..., Any], Callable[..., Any]]
"""A revision's numeric choices: for a function of `numerics`, the one that it uses instead."""

Meanings = Mapping[Fact[Any], Fact[Any]]
"""For a fact, the one that stands for it. That must not be worked out from the first."""

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Trait(Flag):
    none = 0
    irreversible = auto()
    """It stores or prefetches, so its result cannot be part of a Local generation."""
    collective = auto()
    """Each PE reads the others' sources, whatever the mask."""
    moves = auto()
    """It moves whole tiles, Shared ones too, in the layout that B.DATR names."""
    converts = auto()
    """It takes a CUBE conversion in B.DATR, and pads only then."""
    untyped = auto()
    """Its BSTART may leave the type to the source."""
    paired = auto()
    """It takes two B.IOR, which `gprs` counts as six slots."""
    own_ranges = auto()
    """Each PE of a Shared writer gives a whole writer of its own, and not a quarter of one."""
    waits = auto()
    """It stays open until its Shared source is published, as a matrix operation does."""
    cctrl = auto()
    """The pad field of its B.DATR is CCTRL, and assembly may spell it so."""
    tlsu_selector = auto()
    """Its selector is also that of a TLSU operation. The revision works this out."""


class View(Named):
    """What an operation sees of a source that B.SUBVIEW has narrowed."""

    cube = "the cells themselves"
    row_major = "a RowMajor copy, LB2 wide"
    column = "a RowMajor copy, one column wide"
    matrix = "a RowMajor copy, LB2 wide, of location Matrix"


OWN_SOURCES = OPERATION.map(lambda operation: operation.sources)
OWN_DESTINATIONS = OPERATION.map(lambda operation: operation.destinations)
_OWN_GPRS = OPERATION.map(lambda operation: operation.gprs)
_ALWAYS = fact(True)
_NONE: Fact[Any] = fact(None)


@frozen
class Bindings:
    """What a bundle's bindings stand for. Few operations need more than these defaults."""

    sources: Fact[tuple[str, ...]] = OWN_SOURCES
    """The roles of the Local sources, and then of the Shared."""
    destinations: Fact[tuple[str, ...]] = OWN_DESTINATIONS
    gprs: Fact[tuple[str, ...]] = _OWN_GPRS
    defaults: Mapping[str, Fact[int]] = Factory(dict)
    """Those inputs' values where there is no B.IOR, if not zero."""
    views: Mapping[str, View] = Factory(dict)
    """By role. Any other source is `cube` to a matrix operation, and `row_major` to the rest."""
    takes_part: Fact[bool] = _ALWAYS
    """Whether this PE has anything to do, once the header has passed."""
    kept: Fact[int | None] = _NONE
    """The ordinal of a source that no last use frees."""
    unnamed: Fact[TileName | None] = _NONE
    """A Local tile that it reads, though no binding names it."""
    by_rows: Callable[[Bundle], bool] = lambda _: False
    """Whether each PE writes its own rows of a Shared tile, in a bundle of its own."""


@frozen(eq=False, slots=False)
class Operation:
    name: str
    family: Family
    selector: int
    engine: str
    summary: str
    destinations: tuple[str, ...]
    """The role of destination0, destination1 and so on."""
    sources: tuple[str, ...]
    inputs: Mapping[str, str]
    """The role of each operand that is not a tile, by its field's name."""
    gprs: tuple[str, ...]
    """The inputs that B.IOR supplies, in the order of its slots."""
    dimensions: tuple[str, ...]
    """What LB0, LB1 and LB2 mean, as far as it takes them: an extent, or the role of an input."""
    shaped_by: str | None
    """The source whose shape the dimensions repeat. With None they give the result's alone."""
    attributes: tuple[str, ...]
    """The fields of B.DATR that may be nonzero."""
    types: tuple[DataType, ...]
    layouts: tuple[Layout, ...]
    traits: Trait
    bindings: Bindings
    checks: Mapping[Phase, tuple[Check, ...]]
    """In the specification's order."""
    results: Mapping[str, Result]
    """How a bundle describes each destination, by role."""
    effect: Effect
    raises: tuple[Rule, ...]
    """The rules that its kernel tests as it goes."""
    numerics: Numerics = Factory(dict)
    """The revision fills this in."""
    meanings: Meanings = Factory(dict)
    """Its own, to which the revision adds."""

    @property
    def operands(self) -> dict[str, str]:
        """The role of every operand, by its field's name."""
        destinations = {f"destination{n}": role for n, role in enumerate(self.destinations)}
        sources = {f"source{n}": role for n, role in enumerate(self.sources)}
        return {**destinations, **sources, **self.inputs}

    @cached_property
    def collective(self) -> bool:
        """Every commit asks, and to test a Flag is slow."""
        return Trait.collective in self.traits

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        """Those that it declares, in the order in which each is first tested."""
        tested = (rule for _, check in self.ordered() for rule in check.rules)
        return tuple(dict.fromkeys([*tested, *self.raises]))

    def ordered(self) -> Iterator[tuple[Phase, Check]]:
        return ((phase, check) for phase in Phase for check in self.checks[phase])

    def numeric(self, function: _Function) -> _Function:
        """What an effect calls for this function."""
        return cast(_Function, self.numerics.get(function, function))

    def view(self, role: str) -> View:
        usual = View.cube if self.family is Family.CUBE else View.row_major
        return self.bindings.views.get(role, usual)

    def replacing(self, rule: Rule, *checks: Checks) -> "Operation":
        """For a revision: without the checks of `rule`, and with these where the first stood."""
        if rule not in (check.rule for _, check in self.ordered()):
            raise ValueError(f"{self.name} has no check of {rule.id}")
        new, phases = iter(flat(checks)), {}  # it is used up at the first
        for phase, old in self.checks.items():
            phases[phase] = tuple(flat([new if each.rule == rule else each for each in old]))
        return evolve(self, checks=phases)

    def giving(self, *results: Result) -> "Operation":
        """For a revision: with these descriptions of its destinations."""
        described = {**self.results, **{each.role.name: each for each in results}}
        allocation = dict.fromkeys(flat([each.checks for each in described.values()]))
        checks = {**self.checks, Phase.allocation: tuple(allocation)}
        return evolve(self, results=described, checks=checks)

    def starting(self, phase: Phase, *checks: Checks) -> "Operation":
        """For a revision: with these checks at the start of a phase."""
        return evolve(self, checks={**self.checks, phase: (*flat(checks), *self.checks[phase])})

    def reading(self, meanings: Meanings) -> "Operation":
        """For a revision: with other facts in place of these, in every check and result."""
        return evolve(self, meanings={**self.meanings, **meanings})

    def adding(self, phase: Phase, *checks: Checks) -> "Operation":
        """For a revision: with these checks at the end of a phase."""
        return evolve(self, checks={**self.checks, phase: (*self.checks[phase], *flat(checks))})
