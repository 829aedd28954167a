"""Lets whoever asked for long work end it, without the work knowing why.

A loop whose length a user chooses runs over `paced(items)`, or calls `tick()`, and work that grows
calls `require`. Inside `Pacing(pacer)` these ask the pacer, who may raise. Elsewhere they do
nothing.
"""

from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from itertools import chain, islice
from typing import Literal, Protocol, TypeVar

_Item = TypeVar("_Item")

Limit = Literal["max_commands", "max_records"]


class Pacer(Protocol):
    def tick(self) -> None: ...

    def require(self, limit: Limit, amount: int) -> None: ...


_pacer: ContextVar[Pacer | None] = ContextVar("pacer", default=None)


class Pacing:
    """It also ticks when the work fails, since a library may disguise what a tick raised."""

    __slots__ = "_pacer", "_token"

    def __init__(self, pacer: Pacer) -> None:
        self._pacer = pacer

    def __enter__(self) -> None:
        self._token = _pacer.set(self._pacer)

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        _pacer.reset(self._token)
        if failure:
            self._pacer.tick()


def tick() -> None:
    if pacer := _pacer.get():
        pacer.tick()


def require(limit: Limit, amount: int) -> None:
    """Say how much the work has come to so far."""
    if pacer := _pacer.get():
        pacer.require(limit, amount)


def paced(items: Iterable[_Item], step: int = 1024) -> Iterator[_Item]:
    """The items, with a tick between each `step` of them. It costs next to nothing an item."""
    if isinstance(items, (list, tuple)) and len(items) <= step:
        return iter(items)
    return chain.from_iterable(_batches(iter(items), step))


def _batches(items: Iterator[_Item], step: int) -> Iterator[Iterable[_Item]]:
    for number, first in enumerate(items):
        if number:
            tick()
        yield (first,)
        yield islice(items, step - 1)
