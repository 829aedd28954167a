"""Making one check of a call, now or on each run, and saying why it failed."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from attrs import evolve

from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import Check, Unmet
from ptosim.engine.bundle.facts import Absent, Fact, Lacking, Live
from ptosim.engine.bundle.roles import TilePart
from ptosim.engine.bundle.run import Run
from ptosim.engine.state.fault import Fault, Place, Trap


def applies(check: Check, call: Call) -> bool:
    try:
        for condition in check.conditions:
            if not call[condition]:
                return False
    except Absent:
        return False
    return True


def verdict(check: Check, call: Call) -> Fault | None:
    """For a check that applies. Raises Lacking if it cannot be made."""
    try:
        check.test(*map(call.__getitem__, check.facts))
    except Absent:
        pass
    except (Unmet, Trap) as failure:
        return _fault(check, call, failure)
    return None


class Guard:
    """A check that a plan keeps for each run, with all else that it reads worked out."""

    __slots__ = ("_arguments", "_call", "_readers", "check")

    def __init__(self, check: Check, call: Call) -> None:
        self.check, self._call = check, call
        self._arguments: list[Any] = []
        self._readers: list[tuple[int, Callable[[Run], Any]]] = []
        for n, each in enumerate(check.facts):
            if isinstance(each, Live):
                self._readers.append((n, each.reader(call)))
            self._arguments.append(None if isinstance(each, Live) else call[each])

    def __call__(self, run: Run) -> None:
        arguments = self._arguments[:]
        for n, read in self._readers:
            arguments[n] = read(run)
        try:
            self.check.test(*arguments)
        except (Unmet, Trap) as failure:
            call = self._call
            gprs = dict(enumerate(run.state.scalars[run.pe].gprs))
            call = Call(call.operation, call.pe, call.form, call.tiles, gprs=gprs)
            raise Trap(_fault(self.check, call, failure)) from None


def at_fault(check: Check, call: Call) -> list[Check]:
    """The pieces of a broken check that are broken themselves, or else the whole of it."""
    pieces = []
    for piece in check.narrower:
        with suppress(Lacking):
            pieces += at_fault(piece, call) if verdict(piece, call) else []
    return pieces or [check]


def trail(fact: Fact[Any], call: Call) -> list[Fact[Any]]:
    """As much of a fact's trail as can be followed."""
    found = []
    with suppress(Absent, Lacking):
        for each in fact.trail(call):
            found.append(each)
    return found


def _fault(check: Check, call: Call, failure: Unmet | Trap) -> Fault:
    subject = check.facts[0].subject(call)
    if isinstance(failure, Unmet):
        words = failure.operand or subject, failure.expected, failure.actual
        fault = check.rule.broken(*words, failure.element)
    elif failure.fault.rule in check.rules and failure.fault.operand:
        fault = failure.fault
    else:
        rule = failure.fault.rule if failure.fault.rule in check.rules else check.rule
        old = failure.fault
        fault = rule.broken(subject, old.expected, old.actual, old.element, old.address)
    values = (call[each] for each in check.facts[1:] if not isinstance(each, Live))
    read = [piece.facts for piece in at_fault(check, call)]
    parts = (x for facts in read for each in facts for x in trail(each, call))
    places = [*values, *(call.get(x.role.place) for x in parts if isinstance(x, TilePart))]
    others = dict.fromkeys(x for x in places if isinstance(x, Place) and x != fault.place)
    return evolve(fault, others=tuple(others), cause=None if check.terse else cause(call, *read))


def cause(call: Call, *groups: Sequence[Fact[Any]]) -> str | None:
    """Where these facts' values came from. The first of each group is the one to blame."""
    remarks = []
    for facts in groups:
        for each in dict.fromkeys(x for read in facts for x in trail(read, call)):
            with suppress(Absent, Lacking):
                remarks.append(each.remark(call, facts[0]))
    said = [*filter(None, dict.fromkeys(remarks))]
    text = "; ".join(x for x in said if not any(other.startswith(f"{x}, ") for other in said))
    return f"{text[0].upper()}{text[1:]}." if text else None
