"""All that can be said of a call of which only part is known: the linter's use of the checks."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import permutations

from attrs import Factory, define

from ptosim.engine.bundle.call import DESTINATIONS, Call, Known
from ptosim.engine.bundle.checks import Check, Phase
from ptosim.engine.bundle.facts import Absent, Fact, Lacking, Reads, Root, fact
from ptosim.engine.bundle.operation import Meanings
from ptosim.engine.bundle.pins import Pin, pins
from ptosim.engine.bundle.roles import TilePart, role
from ptosim.engine.bundle.verdicts import applies, at_fault, trail, verdict
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.departures import Departure
from ptosim.engine.state.fault import Fault, Trap

_DEPENDANTS = {
    "data_type": ("stored_type", "rows", "capacity_bytes"),
    "layout": ("rows", "columns", "capacity_bytes", "location"),
    "storage_kind": ("data_type", "stored_type", "rows", "capacity_bytes"),
    "valid_rows": ("rows", "capacity_bytes"),
    "valid_columns": ("columns", "rows", "capacity_bytes"),
    "columns": ("rows", "capacity_bytes"),
    "rows": ("capacity_bytes",),
    "capacity_bytes": ("rows",),
}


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
    """What is known of each destination: the Local ones, then the Shared. That is nothing which
    follows from what a broken check read, since any of that may be the mistake."""
    kept: int | None = None
    """The ordinal of a source that no last use frees, or may not."""
    suspects: list[Fact[object]] = Factory(list)
    """What the broken checks read."""
    mends: list[tuple[Fault, Meanings]] = Factory(list)
    """For a fault that found the header at odds with a tile, the fields that would suit it."""
    pins: list[Pin] = Factory(list)
    call: Call | None = None
    """As it was before the review, if its maker kept one so. Any other fact can be asked of it."""


def review(call: Call, allowed: Collection[Departure] = ()) -> Review:
    """Make every check that can be made. What a broken one blames is not read again, so each
    fault is an error of its own. The call forgets those facts. Raises Unimplemented in a gap."""
    found = Review()
    for phase, checks in call.operation.checks.items():
        if phase is Phase.sources:
            found.takes_part = call.get(call.operation.bindings.takes_part)
        for check in checks if found.takes_part else ():
            _make(check, call, allowed, found)
    try:
        found.kept = call[call.operation.bindings.kept]
    except (Absent, Lacking):
        found.kept = len(call.tiles) - 1
    if found.takes_part:
        destinations = call.get(DESTINATIONS) or ()
        if found.suspects:
            call.forget(found.suspects)
        found.results = [_known(call, place.role) for place in destinations]
    return found


def _make(check: Check, call: Call, allowed: Collection[Departure], found: Review) -> None:
    try:
        if not applies(check, call):
            return
    except Lacking as lack:
        found.skipped.append((check, lack.fact))
        return
    try:
        fault = verdict(check, call)
    except Lacking as lack:
        found.skipped.append((check, lack.fact))
        if check.departure not in allowed and lack.fact not in found.suspects:
            found.pins += pins(check, lack.fact, call)
        for piece in check.narrower + check.implies:
            _make(piece, call, allowed, found)
        return
    if fault and check.departure and check.departure in allowed:
        found.departures.add(check.departure)
    elif fault:
        found.faults.append(fault)
        pieces = tuple(at_fault(check, call))
        found.suspects += _roots([each for piece in pieces for each in piece.facts], call)
        if mend := {root: value for piece in pieces for root, value in _mend(piece, call)}:
            found.mends.append((fault, mend))
        blamed = [piece.facts[0] for piece in pieces]
        roots = [*_roots(blamed, call), *(each for each in blamed if isinstance(each, Root))]
        call.forget([*roots, *(x for root in roots for x in _dependants(root)), *check.voids])


def _mend(piece: Check, call: Call) -> Iterator[tuple[Fact[object], Fact[object]]]:
    for ours, theirs in permutations(piece.facts[:2], 2):
        try:
            given, wanted = call.get(ours), call.get(theirs)
        except Trap:  # to work it out was the test
            return
        if isinstance(given, int | DataType) and type(given) is type(wanted) and given != wanted:
            for root in _roots([ours], call):
                if root.reads is Reads.header and call.get(root) == given:
                    yield root, fact(wanted)


def _dependants(root: Fact[object]) -> list[Fact[object]]:
    """A tile that is wrong in one part is bound to differ in these too."""
    if not isinstance(root, TilePart):
        return []
    return [getattr(root.role, name) for name in _DEPENDANTS.get(root.field, ())]


def _roots(facts: Iterable[Fact[object]], call: Call) -> list[Root[object]]:
    behind = (each for fact in facts for each in trail(fact, call))
    return [each for each in behind if isinstance(each, Root) and each.reads]


def _known(call: Call, name: str) -> Known:
    known = {}
    for part in role(name).parts if name in call.operation.results else ():
        with suppress(Absent, Lacking):
            known[part.field] = call[part]
    return known
