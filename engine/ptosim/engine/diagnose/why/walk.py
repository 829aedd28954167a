"""Following a value backward through a run."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from time import perf_counter
from typing import NamedTuple

from attrs import Factory, define

from ptosim.engine.diagnose.history.events import Bundled, Event
from ptosim.engine.diagnose.history.history import CHAPTER, Checkpoint, History
from ptosim.engine.diagnose.why import bundles, scalars
from ptosim.engine.diagnose.why.links import Ingredient, Link, Maker
from ptosim.engine.diagnose.why.places import Place, Written
from ptosim.engine.state.site import Site

MOST_LINKS = 10_000
PATIENCE = 32
"""How many chapters are searched for a write that left a value as it was."""


class Depth(NamedTuple):
    turns: int
    """How many runs of each line, on each PE, have their ingredients followed."""
    addresses: bool = False
    links: int = MOST_LINKS
    deadline: float = math.inf
    """A reading of `perf_counter`."""


@define
class Chain:
    subject: Ingredient
    links: list[Link] = Factory(list)
    passed: int = 0
    """The links that only carried a NaN or an infinity on, and were not kept."""
    origin: Link | None = None
    """Where the NaN or infinity began that those carried."""
    unfinished: bool = False
    """Time ran out."""


@define(eq=False)
class _Need:
    ingredient: Ingredient
    place: Place
    followed: bool
    """If not, only its maker is wanted."""


def explain(history: History, subject: Ingredient, depth: Depth) -> Chain:
    chain = Chain(subject)
    _Walk(history, chain, [subject], depth).finish()
    return chain


def find_makers(history: History, ingredients: Sequence[Ingredient]) -> None:
    for each in ingredients[:1]:
        _Walk(history, Chain(each), ingredients, Depth(0, links=0)).finish()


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
            if isinstance(event, Bundled) or event.moved or event.writes():
                self._pass(event)
        for need in () if self.chain.unfinished else self.needs:
            need.ingredient.origin = "made" if need.ingredient.makers else "start"

    def _wanted(self, first: Checkpoint, last: Checkpoint) -> bool:
        verdicts = [need.place.written(first, last) for need in self.needs]
        if not any(verdicts):
            return False
        self.chain.unfinished |= perf_counter() > self.depth.deadline
        if Written.perhaps not in verdicts:
            if not self.patience:
                for need, verdict in zip(self.needs, verdicts, strict=True):
                    need.ingredient.doubtful |= bool(verdict)
                return False
            self.patience -= last.step - first.step <= CHAPTER
        return not self.chain.unfinished

    def _pass(self, event: Event) -> None:
        """All of an event's operands were read before any of its results was written."""
        waiting, self.needs = self.needs, []
        made: dict[Hashable, Link] = {}
        for need in waiting:
            for output, maker, link_of in self._writes(event, need):
                need.ingredient.origin = "made"
                need.ingredient.makers.append(maker)
                if need.followed and output not in made:
                    again = any(each.maker.pe == maker.pe for each in made.values())
                    if link := self._admit(maker, link_of, need, again):
                        made[output] = link
                if need.followed and output in made:
                    need.ingredient.links.append(made[output])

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

    def _admit(
        self, maker: Maker, link_of: Callable[[], Link], need: _Need, again: bool
    ) -> Link | None:
        """Keep a link and follow it, if there is room. A NaN is followed even if there is none."""
        line, depth = (maker.pe, maker.site), self.depth
        room = len(self.chain.links) < depth.links
        if not (room and (again or self.turns[line] < depth.turns)):
            if self.chain.origin or not need.ingredient.value.badness or depth.links <= 1:
                return None
            if carrier := (link := link_of()).carrier:
                self.chain.passed += 1
                if carrier.place:
                    self.needs.append(_Need(carrier, carrier.place, True))
                return None
            self.chain.origin = link
            self.turns.clear()  # to show how its ingredients came about
        else:
            link = link_of()
        self.turns[line] += not again
        self.chain.links.append(link)
        for each in link.ingredients:
            if each.place:
                self.needs.append(_Need(each, each.place, depth.addresses or not each.steers))
        return link
