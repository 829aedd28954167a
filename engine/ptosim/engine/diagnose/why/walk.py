"""Following a value backward through a run."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from time import perf_counter
from typing import NamedTuple

from attrs import Factory, define

from ptosim.engine.diagnose.history.events import Bundled, Event, Executed
from ptosim.engine.diagnose.history.history import CHAPTER, Checkpoint, History
from ptosim.engine.diagnose.why import bundles, nans, scalars
from ptosim.engine.diagnose.why.links import Ingredient, Link, Maker
from ptosim.engine.diagnose.why.places import InMemory, InRegister, ValuePlace, Written
from ptosim.engine.state.site import Site

MOST_LINKS = 10_000
PATIENCE = 8
"""How many chapters are searched for a write that left a value as it was."""
MOST_PASSED = 1000
"""Through so many links a NaN is followed one by one. After that it may leap."""


class Depth(NamedTuple):
    turns: int
    """How many runs of each line, on each PE, have their ingredients followed."""
    addresses: bool = False
    links: int = MOST_LINKS
    tiles: bool = True
    """If not, only registers are followed from the first link."""
    deadline: float = math.inf
    """A reading of `perf_counter`."""


@define
class Chain:
    subject: Ingredient
    links: list[Link] = Factory(list)
    passed: int = 0
    """The links that only carried a NaN or an infinity on, and were not kept."""
    leapt: bool = False
    """Some were not even looked at."""
    unfinished: bool = False
    """Time ran out."""


@define(eq=False)
class _Need:
    ingredient: Ingredient
    place: ValuePlace
    followed: bool
    """If not, only its maker is wanted."""
    cuts: list[Ingredient] = Factory(list)
    """Past the chain's limits, only a NaN or an infinity is followed: that of these."""


def explain(history: History, subject: Ingredient, depth: Depth) -> Chain:
    chain, place = Chain(subject), subject.place
    if isinstance(place, InMemory) and _stored_by_a_fault(history, place):
        return chain
    _Walk(history, chain, [subject], depth).finish()
    return chain


def _stored_by_a_fault(history: History, place: InMemory) -> bool:
    """In later revisions a bundle that faults may have stored a part, and no watcher is told."""
    end = history.end
    if not (fault := end.machine.last_fault):
        return False
    before = history.after(
        history.start, end.step - 1 if fault.pc is not None else fault.command or 0
    )
    return place.bits(before.machine.state.memory) != place.bits(end.machine.state.memory)


def find_makers(history: History, ingredients: Sequence[Ingredient]) -> None:
    for each in ingredients[:1]:
        _Walk(history, Chain(each), ingredients, Depth(0, links=0, tiles=False)).finish()


class _Walk:
    def __init__(
        self, history: History, chain: Chain, wanted: Sequence[Ingredient], depth: Depth
    ) -> None:
        self.history, self.depth, self.chain = history, depth, chain
        self.needs = [_Need(each, each.place, True) for each in wanted if each.place]
        self.patience, self.turns = PATIENCE, Counter[tuple[int, Site | None]]()

    def finish(self) -> None:
        for event in self.history.backward(self._wanted):
            if not self.needs:
                break
            if isinstance(event, Bundled) or event.moved or self._may_set_a_register(event):
                self._pass(event)
        for need in () if self.chain.unfinished else self.needs:
            need.ingredient.origin = "made" if need.ingredient.makers else "start"

    def _may_set_a_register(self, event: Executed) -> bool:
        """Most instructions set none that is wanted, and this is quick to tell."""
        wanted = {x.place.slot for x in self.needs if isinstance(x.place, InRegister)}
        return bool(wanted) and any(each < 0 or each in wanted for each, _ in event.writes())

    def _wanted(self, first: Checkpoint, last: Checkpoint) -> bool:
        verdicts = {need: need.place.written(first, last) for need in self.needs}
        leaps = {
            need: place
            for need in self.needs
            if verdicts[need] and need.cuts and self.chain.passed >= MOST_PASSED
            if (place := nans.leap(need.place, need.ingredient.value, first, last))
        }
        verdict = max((verdicts[need] for need in verdicts.keys() - leaps), default=Written.no)
        if verdict is Written.no or (verdict is Written.unchanged and not self.patience):
            for need in self.needs:
                need.ingredient.doubtful |= bool(verdicts[need]) and need not in leaps
                need.place = leaps.get(need, need.place)
            self.chain.leapt |= bool(leaps)
            return False
        self.patience -= verdict is Written.unchanged and last.step - first.step <= CHAPTER
        self.chain.unfinished |= perf_counter() > self.depth.deadline
        return not self.chain.unfinished

    def _pass(self, event: Event) -> None:
        """All of an event's operands were read before any of its results was written."""
        waiting, self.needs = self.needs, []
        kept: dict[Hashable, Link] = {}
        passed: dict[Hashable, _Need] = {}
        for need in waiting:
            for output, maker, link_of in self._writes(event, need):
                need.ingredient.origin = "made"
                need.ingredient.makers.append(maker)
                if not need.followed:
                    continue
                again = any(each.maker.pe == maker.pe for each in kept.values())
                if output in kept or self._has_room(maker, again):
                    link = kept[output] = kept.get(output) or self._keep(link_of(), again)
                elif output in passed:
                    passed[output].cuts += need.cuts or [need.ingredient]
                    continue
                elif not (need.ingredient.value.badness and self.depth.tiles):
                    continue
                elif (carrier := (link := link_of()).carrier) and carrier.place:
                    passed[output] = _Need(
                        carrier, carrier.place, True, need.cuts or [need.ingredient]
                    )
                    self.needs.append(passed[output])
                    self.chain.passed += 1
                    continue
                else:
                    self.turns.clear()  # to show how the ingredients came about where it arose
                    kept[output] = self._keep(link, again)
                need.ingredient.links.append(link)
                for each in need.cuts:
                    each.beyond = link

    def _writes(
        self, event: Event, need: _Need
    ) -> Iterator[tuple[Hashable, Maker, Callable[[], Link]]]:
        """A need that is not wholly met goes on waiting."""
        if isinstance(event, Bundled):
            elements, met = bundles.outputs(event, need.place)
            for each in elements:
                yield each, bundles.maker_of(event, each.run), partial(bundles.link_of, event, each)
        else:
            results, met = scalars.outputs(event, need.place)
            for result in results:
                link_of = partial(scalars.link_of, event, result, need.ingredient.value)
                yield result, scalars.maker_of(event), link_of
        if not met:
            self.needs.append(need)

    def _has_room(self, maker: Maker, again: bool) -> bool:
        """`again` if a link of this very turn is kept already."""
        turns = self.turns[maker.pe, maker.site]
        return len(self.chain.links) < self.depth.links and (again or turns < self.depth.turns)

    def _keep(self, link: Link, again: bool) -> Link:
        self.turns[link.maker.pe, link.maker.site] += not again
        self.chain.links.append(link)
        for each in link.ingredients:
            if each.place:
                scalar = isinstance(each.place, InRegister) or not isinstance(link.maker.what, str)
                followed = (self.depth.tiles or scalar) and (
                    self.depth.addresses or not each.steers
                )
                self.needs.append(_Need(each, each.place, followed))
        return link
