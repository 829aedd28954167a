"""Facts: what a rule can read.

A fact is a description, not a value. `LB1 | 1` is "LB1, or 1 where it is left out", and a `Call`
gives it a value. So each rule's inputs can be listed, traced and found missing without running it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from operator import eq, not_
from typing import TYPE_CHECKING, Any, Generic, TypeVar, overload

from ptosim.engine.isa.named import Named

if TYPE_CHECKING:
    from ptosim.engine.bundle.call import Call
    from ptosim.engine.bundle.run import Run

T = TypeVar("T", covariant=True)
U = TypeVar("U")


class Reads(Named):
    """Where a fact is found. The first two are known to a plan, and the rest only to a run."""

    header = 0
    descriptors = 1
    registers = 2
    payload = 3
    state = 4


class Absent(Exception):
    """The call has no such operand, or no header. A rule about it has nothing to object to."""


class Lacking(Exception):
    """The fact has a value, but not one that the linter knows."""

    def __init__(self, fact: Fact[Any]) -> None:
        self.fact = fact


class Fact(Generic[T]):
    parts: tuple[Fact[Any], ...] = ()
    """All that it may be worked out from."""
    live = False

    def value(self, call: Call) -> T:
        raise NotImplementedError

    def basis(self, call: Call) -> Sequence[Fact[Any]]:
        """What its value came from in this call."""
        return self.parts

    def giver(self, call: Call, value: object) -> Fact[Any] | None:
        """The part that must have this value for it to have it, where one only hands that on."""
        return None

    def subject(self, call: Call) -> object:
        """What a fault in it is said to be about."""
        return next((each.subject(call) for each in call.meaning(self).basis(call)), None)

    def head(self, call: Call) -> Fact[Any]:
        """The first root of its trail."""
        return next((each for each in self.trail(call) if isinstance(each, Root)), self)

    def remark(self, call: Call, blamed: Fact[Any]) -> str | None:
        """What a message that is about `blamed` should add, of how this fact got its value."""
        return None

    def trail(self, call: Call) -> Iterator[Fact[Any]]:
        """Itself, its basis, the basis of that, and so on."""
        yield self
        for each in call.meaning(self).basis(call):
            yield from each.trail(call)

    def roots(self) -> Iterator[Root[Any]]:
        for each in self.parts:
            yield from each.roots()

    def map(self, function: Callable[[T], U]) -> Fact[U]:
        return derived(function, self)

    def equals(self, other: object) -> Fact[bool]:
        return derived(eq, self, other)

    def called(self, name: str) -> Fact[T]:
        return _Described(self, name=name)

    def because(self, reason: Fact[str | None]) -> Fact[T]:
        """The same fact, with a sentence for the message of any rule that reads it and breaks."""
        return _Described(self, reason=reason)

    def __invert__(self) -> Fact[bool]:
        return derived(not_, self)

    def __and__(self, other: Fact[Any]) -> Fact[Any]:
        return choose(self, other, False)

    def __or__(self: Fact[U | None], other: Fact[U] | U) -> Fact[U]:
        """As Python's `or`: the other is read only if this is None, zero or false."""
        return _or(self, fact(other))


class Root(Fact[T]):
    """A fact that is looked up. With no `reads` it belongs to the call itself, as its PE does."""

    def __init__(self, name: str, reads: Reads | None, find: Callable[[Call], T]) -> None:
        self.name, self.reads, self.find = name, reads, find

    def value(self, call: Call) -> T:
        return self.find(call)

    def subject(self, call: Call) -> object:
        return self.name

    def roots(self) -> Iterator[Root[Any]]:
        if self.reads:
            yield self


class Live(Root[T]):
    """A fact that may differ each time that a plan runs. Only a check can read one, directly."""

    live = True

    def __init__(
        self, name: str, reads: Reads, reader: Callable[[Call], Callable[[Run], T]]
    ) -> None:
        self.name, self.reads, self.reader = name, reads, reader

    def value(self, call: Call) -> T:
        raise Lacking(self)


class Constant(Fact[T]):
    def __init__(self, constant: T) -> None:
        self.constant = constant

    def value(self, call: Call) -> T:
        return self.constant


class _Derived(Fact[T]):
    def __init__(self, function: Callable[..., T], parts: tuple[Fact[Any], ...]) -> None:
        self.function, self.parts = function, parts

    def value(self, call: Call) -> T:
        return self.function(*map(call.__getitem__, self.parts))


class _Choice(Fact[Any]):
    def __init__(self, condition: Fact[Any], then: Fact[Any], otherwise: Fact[Any]) -> None:
        self.parts = condition, then, otherwise

    def value(self, call: Call) -> Any:
        return call[self.parts[1 if call[self.parts[0]] else 2]]

    def basis(self, call: Call) -> Sequence[Fact[Any]]:
        return (self.parts[1 if call[self.parts[0]] else 2],)

    def giver(self, call: Call, value: object) -> Fact[Any] | None:
        try:
            return self.basis(call)[0]
        except Lacking:
            return None


class _Or(Fact[Any]):
    def __init__(self, first: Fact[Any], second: Fact[Any]) -> None:
        self.parts = first, second

    def value(self, call: Call) -> Any:
        return call[self.parts[0]] or call[self.parts[1]]

    def basis(self, call: Call) -> Sequence[Fact[Any]]:
        return self.parts[:1] if call[self.parts[0]] else self.parts

    def giver(self, call: Call, value: object) -> Fact[Any] | None:
        first, second = self.parts
        try:
            return first if call[first] else second
        except Lacking:
            return None if call.get(second) in (None, value) else first


class _Described(Fact[T]):
    def __init__(
        self, inner: Fact[T], name: str | None = None, reason: Fact[str | None] | None = None
    ) -> None:
        self.parts, self.inner, self.name, self.reason = (inner,), inner, name, reason

    def value(self, call: Call) -> T:
        return call[self.inner]

    def giver(self, call: Call, value: object) -> Fact[Any]:
        return self.inner

    def subject(self, call: Call) -> object:
        return self.name or self.inner.subject(call)

    def remark(self, call: Call, blamed: Fact[Any]) -> str | None:
        return call.get(self.reason) if self.reason else None


# Equal descriptions are one object, so that a call works each out once.
_constant = lru_cache(maxsize=None, typed=True)(Constant)
_derived, _choice, _or = cache(_Derived), cache(_Choice), cache(_Or)


def fact(value: Fact[U] | U) -> Fact[U]:
    """Wherever a fact is wanted, a plain value stands for itself."""
    return value if isinstance(value, Fact) else _constant(value)


def derived(function: Callable[..., U], *parts: object) -> Fact[U]:
    """`function` of the parts' values."""
    return _derived(function, tuple(map(fact, parts)))


def computed(*parts: object) -> Callable[[Callable[..., U]], Fact[U]]:
    """`derived`, as a decorator."""
    return lambda function: derived(function, *parts)


@overload
def choose(condition: Fact[Any], then: Fact[U], otherwise: object) -> Fact[U]: ...
@overload
def choose(condition: Fact[Any], then: U, otherwise: object) -> Fact[U]: ...
def choose(condition: Fact[Any], then: object, otherwise: object) -> Fact[Any]:
    """Only the one that is chosen is read."""
    first, second = fact(then), fact(otherwise)
    return first if first is second else _choice(condition, first, second)
