"""The fullest review of one call: with what its unknown dimensions must be, and with no echoes."""

from contextlib import suppress
from functools import lru_cache
from operator import attrgetter
from typing import Any

from attrs import evolve

from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.facts import Fact
from ptosim.engine.bundle.operation import Meanings, Operation
from ptosim.engine.bundle.plan import Allowed
from ptosim.engine.bundle.review import Review, review
from ptosim.engine.errors import Unimplemented

_Items = tuple[tuple[Any, Any], ...]


@lru_cache(maxsize=4096)
def reviewed(
    operation: Operation,
    bundle: Bundle,
    pe: int,
    tiles: tuple[_Items, ...],
    unknown: frozenset[Fact[Any]],
    gprs: _Items,
    allowed: Allowed,
) -> Review:
    def call(meanings: Meanings) -> Call:
        entry = operation.reading(meanings) if meanings else operation
        return Call(entry, pe, bundle, map(dict, tiles), unknown.difference(meanings), dict(gprs))

    pins: Meanings = {}
    found = plain = review(call(pins), allowed)
    with suppress(Unimplemented):
        while new := [each for each in found.pins if each.fact not in pins]:
            # One at a time: what follows from a dimension must be worked out, and then checked.
            pin = min(new, key=attrgetter("depth"))
            more = {**pins, pin.fact: pin.meaning}
            found, pins = review(call(more), allowed), more
    # A pin proves no bundle legal: the dimension may still have another value.
    found = evolve(found, skipped=plain.skipped, call=call({}))

    # Faults that one change to the header would mend are one mistake, and a run meets the first.
    for fault, mend in found.mends if len(found.faults) > 1 else ():
        with suppress(Unimplemented):
            faults = review(call({**pins, **mend}), allowed).faults
            left = {(each.rule, each.operand) for each in faults}
            mended = [each for each in found.faults if (each.rule, each.operand) not in left]
            if fault in mended:
                found.faults = [each for each in found.faults if each not in mended[1:]]
    return found
