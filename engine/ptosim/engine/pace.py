"""Lets whoever asked for long work end it, without the work knowing why.

A loop whose length a user chooses runs over `paced(items)`, or calls `tick()`, and work that grows
calls `require`. Inside `Watch(watcher)` these ask the watcher, who may raise. Elsewhere they do
nothing.
"""

from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from itertools import chain, islice
from typing import Literal, Protocol, TypeVar

_Item = TypeVar("_Item")

Limit = Literal["max_commands", "max_records"]


class Watcher(Protocol):
    def tick(self) -> None: ...

    def require(self, limit: Limit, amount: int) -> None: ...


_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


class Watch:
    """It also ticks when the work fails, since a library may disguise what a tick raised."""

    __slots__ = "_token", "_watcher"

    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher

    def __enter__(self) -> None:
        self._token = _watcher.set(self._watcher)

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        _watcher.reset(self._token)
        if failure:
            self._watcher.tick()


def tick() -> None:
    if watcher := _watcher.get():
        watcher.tick()


def require(limit: Limit, amount: int) -> None:
    """Say how much the work has come to so far."""
    if watcher := _watcher.get():
        watcher.require(limit, amount)


def paced(items: Iterable[_Item], step: int = 1024) -> Iterator[_Item]:
    """The items, with a tick between each `step` of them. It costs next to nothing an item."""
    return chain.from_iterable(_batches(iter(items), step))


def _batches(items: Iterator[_Item], step: int) -> Iterator[Iterable[_Item]]:
    for number, first in enumerate(items):
        if number:
            tick()
        yield (first,)
        yield islice(items, step - 1)
