"""All that can be said of a call of which only part is known: the linter's use of the checks."""

from collections.abc import Collection
from contextlib import suppress

from attrs import Factory, define

from ptosim.engine.bundle.call import DESTINATIONS, Call, Known
from ptosim.engine.bundle.checks import Check, Phase
from ptosim.engine.bundle.facts import Absent, Fact, Lacking, Root
from ptosim.engine.bundle.roles import role
from ptosim.engine.bundle.verdicts import applies, at_fault, trail, verdict
from ptosim.engine.isa.departures import Departure
from ptosim.engine.state.fault import Fault


@define
class Review:
    faults: list[Fault] = Factory(list)
    """In the specification's order, so the first is a run's unless a skipped check precedes it."""
    skipped: list[tuple[Check, Fact[object]]] = Factory(list)
    """Each check that could not be made, with the first fact that it lacked."""
    departures: set[Departure] = Factory(set)
    takes_part: bool | None = True
    """None if that is not known. Only the header is judged for a PE that may have nothing to do."""
    results: list[Known] = Factory(list)
    """What is known of each destination: the Local ones, then the Shared."""


def review(call: Call, allowed: Collection[Departure] = ()) -> Review:
    """Make every check that can be made. What a broken one blames is not read again, so each
    fault is an error of its own. The call forgets those facts. Raises Unimplemented in a gap."""
    found = Review()
    for phase, checks in call.operation.checks.items():
        if phase is Phase.sources:
            found.takes_part = call.get(call.operation.bindings.takes_part)
        for check in checks if found.takes_part else ():
            _make(check, call, allowed, found)
    if found.takes_part:
        found.results = [_known(call, place.role) for place in call.get(DESTINATIONS) or ()]
    return found


def _make(check: Check, call: Call, allowed: Collection[Departure], found: Review) -> None:
    pieces: tuple[Check, ...] = ()
    try:
        if not applies(check, call):
            return
        pieces = check.narrower
        fault = verdict(check, call)
    except Lacking as lack:
        found.skipped.append((check, lack.fact))
        for piece in pieces:
            _make(piece, call, allowed, found)
        return
    if fault and check.departure and check.departure in allowed:
        found.departures.add(check.departure)
    elif fault:
        found.faults.append(fault)
        blamed = [piece.facts[0] for piece in at_fault(check, call)]
        behind = (each for fact in blamed for each in trail(fact, call))
        roots = [each for each in behind if isinstance(each, Root) and each.reads]
        call.forget([*roots, *(each for each in blamed if isinstance(each, Root)), *check.voids])


def _known(call: Call, name: str) -> Known:
    known = {}
    for part in role(name).parts if name in call.operation.results else ():
        with suppress(Absent, Lacking):
            known[part.field] = call[part]
    return known
