"""What holds at a point of a program on every path to it. What is absent is unknown."""

from collections.abc import Callable, Collection, Mapping
from operator import is_
from typing import Any, NamedTuple, Self, TypeVar

from attrs import Factory, evolve, field, frozen

from ptosim.engine.bundle.call import PARTS, Known
from ptosim.engine.isa.registers import HAND_SIZE, PES, SP, Hand, TileName, signed, value_of
from ptosim.engine.state.descriptor import Descriptor
from ptosim.engine.state.site import Site

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")

ResultPlace = Hand | int
"""Where a destination goes: a hand, or a Shared id."""


class OnStack(NamedTuple):
    """An address that is known only by its distance from where sp stood at the function's start."""

    offset: int


Value = int | OnStack
"""A number is a signed word."""


@frozen
class Scalars:
    registers: Mapping[int, Value] = Factory(lambda: {SP: OnStack(0)})
    """By source selector, so temporaries too."""
    stack: Mapping[int, int] = Factory(dict)
    """Bytes, by their offset."""
    escaped: bool = False
    """An address on the stack has gone where it cannot be followed, so no byte there is known."""

    @classmethod
    def holding(cls, gprs: Mapping[int, int]) -> Self:
        return cls({SP: OnStack(0), **{n: signed(word) for n, word in gprs.items() if n}})

    def numbers(self) -> dict[int, int]:
        return {n: value for n, value in self.registers.items() if isinstance(value, int)}

    def join(self, other: "Scalars") -> "Scalars":
        registers = common(self.registers, other.registers)
        both = *self.registers.items(), *other.registers.items()
        lost = any(isinstance(value, OnStack) and n not in registers for n, value in both)
        escaped = self.escaped or other.escaped or lost
        return Scalars(registers, {} if escaped else common(self.stack, other.stack), escaped)

    def called(self) -> "Scalars":
        """As a function finds them, which counts its stack afresh."""
        return Scalars({SP: OnStack(0), **self.numbers()})


@frozen
class Held:
    """A tile that has a name."""

    tile: Known = Factory(dict)
    charge: int = 0
    """At least its bytes in the pool, which its binding gives even if the rest is unknown."""
    site: Site | None = field(eq=False, default=None)
    """Where it was made."""

    def freed(self, site: Site) -> "Held":
        """After its last use, which it is then placed at."""
        return Held({**self.tile, "freed": True}, 0, site)

    def join(self, other: "Held") -> "Held":
        if self == other:
            return self
        return Held(common(self.tile, other.tile), min(self.charge, other.charge), self.site)


class Generation(NamedTuple):
    parent: Held
    covered: int = 0
    exact: bool = True
    """Otherwise more cells may be covered than these."""

    def join(self, other: "Generation") -> "Generation":
        exact = self.exact and other.exact and self.covered == other.covered
        return Generation(self.parent.join(other.parent), self.covered & other.covered, exact)


@frozen
class Generations:
    opened: Mapping[tuple[ResultPlace, int], Generation] = Factory(dict)
    """By place and PE mask."""
    settled: frozenset[ResultPlace] = frozenset()
    """The places that have no open generation but those listed."""

    def unsettled(self, place: ResultPlace) -> "Generations":
        others = {key: each for key, each in self.opened.items() if key[0] != place}
        return Generations(others, self.settled - {place})

    def join(self, other: "Generations") -> "Generations":
        opened = {
            k: each.join(other.opened[k]) for k, each in self.opened.items() if k in other.opened
        }
        doubted = {place for place, _ in self.opened.keys() ^ other.opened.keys()}
        return Generations(opened, (self.settled & other.settled) - doubted)


@frozen
class Local:
    """What is known of one PE."""

    scalars: Scalars = Factory(Scalars)
    hands: tuple[tuple[Held, ...], ...] = ((),) * len(Hand)
    """Newest first. A name may reach past the end, to a tile made before the text begins."""
    generations: Generations = Factory(Generations)
    sure: bool = False
    """It gets here if the four PEs start together. A branch may keep any other away."""

    def held(self, name: TileName) -> Held:
        hand, age = divmod(value_of(name), HAND_SIZE)
        return self.hands[hand][age] if age < len(self.hands[hand]) else Held()

    def pushed(self, hand: Hand, tile: Held) -> "Local":
        return self.with_hand(hand, (tile, *self.hands[hand.number])[:HAND_SIZE])

    def replaced(self, name: TileName, tile: Held) -> "Local":
        hand, age = divmod(value_of(name), HAND_SIZE)
        newer = (*self.hands[hand], *[Held()] * age)[:age]
        return self.with_hand(Hand(hand), (*newer, tile, *self.hands[hand][age + 1 :]))

    def with_hand(self, hand: Hand, tiles: tuple[Held, ...]) -> "Local":
        hands = (*self.hands[: hand.number], tiles, *self.hands[hand.number + 1 :])
        return Local(self.scalars, hands, self.generations, self.sure)

    def with_scalars(self, scalars: Scalars) -> "Local":
        same = scalars == self.scalars
        return self if same else Local(scalars, self.hands, self.generations, self.sure)

    def join(self, other: "Local") -> "Local":
        if self == other:
            return self
        pairs = zip(self.hands, other.hands, strict=True)
        return Local(
            self.scalars.join(other.scalars),
            tuple(tuple(map(Held.join, ours, theirs)) for ours, theirs in pairs),
            self.generations.join(other.generations),
            self.sure or other.sure,
        )


@frozen
class Knowledge:
    pes: Mapping[int, Local]
    """Of each PE that may get here."""
    shared: Mapping[int, Held] = Factory(dict)
    generations: Generations = Factory(Generations)
    """Of the Shared tiles."""

    @classmethod
    def alike(cls, local: Local) -> Self:
        return cls(dict.fromkeys(PES, local))

    def join(self, other: "Knowledge") -> "Knowledge":
        """What holds where two paths meet. A PE that takes only one keeps all that it knows."""
        pes = {**other.pes, **self.pes}
        pes |= {pe: each.join(other.pes[pe]) for pe, each in self.pes.items() if pe in other.pes}
        shared = {n: x.join(other.shared[n]) for n, x in self.shared.items() if n in other.shared}
        return Knowledge(
            dict(sorted(pes.items())), shared, self.generations.join(other.generations)
        )

    def certain(self, some: Collection[int], among: Collection[int]) -> bool:
        """Whether one of some PEs gets here, given that one of a larger group does."""
        return len(some) == len(among) or any(self.pes[pe].sure for pe in some)

    def without(self, place: ResultPlace) -> "Knowledge":
        """After a bundle that may have done anything to a hand, or to a Shared tile."""
        if not isinstance(place, Hand):
            shared = {n: each for n, each in self.shared.items() if n != place}
            return Knowledge(self.pes, shared, self.generations.unsettled(place))
        pes = {
            pe: evolve(each.with_hand(place, ()), generations=each.generations.unsettled(place))
            for pe, each in self.pes.items()
        }
        return evolve(self, pes=pes)


def for_each_pe(function: Callable[..., _Value], *by_pe: Mapping[int, Any]) -> dict[int, _Value]:
    """PEs as a rule hold the very same objects, and then one call serves them all."""
    results: dict[int, _Value] = {}
    last = None
    for pe in by_pe[0]:
        given = [each[pe] for each in by_pe]
        if last is None or not all(map(is_, given, last)):
            last, result = given, function(*given)
        results[pe] = result
    return results


def whole(tile: Known) -> Descriptor | None:
    return Descriptor(**tile) if len(tile) == len(PARTS) else None


def parts(descriptor: Descriptor) -> Known:
    return {name: getattr(descriptor, name) for name in PARTS}


def only(tile: Known, *names: str) -> Known:
    return {name: tile[name] for name in names if name in tile}


def common(first: Mapping[_Key, _Value], second: Mapping[_Key, _Value]) -> dict[_Key, _Value]:
    return {key: value for key, value in first.items() if key in second and second[key] == value}
