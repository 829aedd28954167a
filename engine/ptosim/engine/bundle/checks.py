"""Checks: a rule, the facts that it reads, and a test that is given their values and no more."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from operator import attrgetter
from typing import Any, NamedTuple, NoReturn, TypeAlias

from ptosim.engine.bundle.facts import Fact, Root, fact
from ptosim.engine.isa.departures import Departure
from ptosim.engine.isa.named import Named
from ptosim.engine.state.descriptor import Shape
from ptosim.engine.state.fault import Rule

_IS_LIVE = attrgetter("live")


class Phase(Named):
    """When a check is made. The order decides a fault's class."""

    header = 0
    """Of a bundle only, and before a PE learns whether it has anything to do."""
    sources = 1
    allocation = 2
    """Of a bundle only: its destinations can be described. The pool is tested next."""
    operands = 3


class Check(NamedTuple):
    rule: Rule
    test: Callable[..., object]
    """Raises Unmet. It may raise a Trap, whose rule stands only if it is one of `rules`."""
    facts: tuple[Fact[Any], ...]
    """The test's arguments. The first is the one to blame."""
    conditions: tuple[Fact[Any], ...] = ()
    """It is made only where these all hold."""
    also: tuple[Rule, ...] = ()
    narrower: tuple[Check, ...] = ()
    """The same check piece by piece, to find the piece at fault, or to judge those known."""
    implies: tuple[Check, ...] = ()
    """Weaker checks that any legal bundle passes, for the linter to make if it lacks a fact."""
    voids: tuple[Fact[Any], ...] = ()
    """What else means nothing once it is broken, so that the linter reports no echo."""
    departure: Departure | None = None
    """It passes for a session that allows this."""
    prepares: bool = False
    """It tests nothing, but narrows the run's sources for the checks after it and the kernel."""
    terse: bool = False
    """Its rule's sentence says where the values come from, so a message adds no cause."""
    equates: bool = False
    """It passes only if its first two facts are equal, so the linter learns one from the other."""

    @property
    def rules(self) -> tuple[Rule, ...]:
        return self.rule, *self.also

    @property
    def reads(self) -> tuple[Root[Any], ...]:
        facts = self.conditions + self.facts
        return tuple(dict.fromkeys(root for each in facts for root in each.roots()))

    @property
    def live(self) -> bool:
        """A plan cannot settle it, and keeps it for each run."""
        return any(map(_IS_LIVE, self.facts))


Checks: TypeAlias = "Check | Iterable[Checks]"
"""Lists of checks may be nested. No list is changed once it is made."""


class Unmet(Exception):
    """A test has failed. Its check supplies the rule, and the operand unless one is given."""

    def __init__(
        self,
        expected: object,
        actual: object,
        operand: object = None,
        element: tuple[int, int] | None = None,
    ) -> None:
        self.expected, self.actual, self.operand, self.element = expected, actual, operand, element


def expect(holds: object, expected: object, actual: object, operand: object = None) -> None:
    if not holds:
        raise Unmet(expected, actual, operand)


def check(rule: Rule, *facts: object, **more: Any) -> Callable[[Callable[..., object]], Check]:
    """Make a check of the function below it."""
    return lambda test: tested(rule, test, *facts, **more)


def tested(rule: Rule, test: Callable[..., object], *facts: object, **more: Any) -> Check:
    return Check(rule, test, tuple(map(fact, facts)), **more)


def flat(checks: Checks) -> list[Check]:
    if isinstance(checks, Check):
        return [checks]
    found: list[Check] = []
    for each in checks:
        found += (each,) if isinstance(each, Check) else flat(each)
    return found


def when(condition: Fact[Any] | bool, *checks: Checks) -> list[Check]:
    """With a plain bool, the entry has the checks or has not."""
    if isinstance(condition, bool):
        return flat(checks) if condition else []
    return [each._replace(conditions=(condition, *each.conditions)) for each in flat(checks)]


def instead(rule: Rule, *checks: Checks) -> list[Check]:
    """The same checks, where the specification gives them another rule."""
    return [
        each._replace(
            rule=rule,
            also=(),
            narrower=tuple(instead(rule, each.narrower)),
            implies=tuple(instead(rule, each.implies)),
        )
        for each in flat(checks)
    ]


def equal(rule: Rule, found: Fact[Any], wanted: object, wording: str = "{}") -> Check:
    """`wording` puts what is wanted into words."""
    return tested(rule, _equal, found, wanted, wording, equates=True)


def _equal(found: object, wanted: object, wording: str) -> None:
    if found != wanted:
        raise Unmet(wanted if wording == "{}" else wording.format(wanted), found)


def equal_shapes(rule: Rule, found: Fact[Shape], wanted: Fact[Shape], wording: str = "{}") -> Check:
    """Both are `shape`s."""
    axes = zip(found.parts, wanted.parts, ("{} rows", "{} columns"), strict=True)
    narrower = tuple(equal(rule, *axis) for axis in axes)
    return equal(rule, found, wanted, wording)._replace(narrower=narrower)


def one_of(rule: Rule, found: Fact[Any], allowed: object) -> Check:
    """`allowed` is a tuple or a range."""
    return tested(rule, _one_of, found, allowed)


def _one_of(found: object, allowed: Collection[object]) -> None:
    if found not in allowed:
        raise Unmet(allowed, "none" if found is None else found)


def at_least(rule: Rule, found: Fact[Any], least: Fact[Any]) -> Check:
    return tested(rule, _at_least, found, least)


def _at_least(found: int, least: int) -> None:
    expect(found >= least, f"at least {least}", found)


def refused(rule: Rule, found: Fact[Any], expected: object) -> Check:
    """It always fails, so it belongs under `when`."""
    return tested(rule, _refused, found, expected)


def forbidden(rule: Rule) -> Check:
    """As `refused`, where the rule's sentence says all and no operand is to blame."""
    return tested(rule, _forbidden, None)


def _forbidden(_: None) -> NoReturn:
    raise Unmet(None, None)


def _refused(found: object, expected: object) -> NoReturn:
    raise Unmet(expected, "none" if found is None else found)
