"""Lets whoever asked for long work end it, without the work knowing why.

A loop whose length a user chooses runs over `paced(items)`, or calls `tick()`. Inside
`Watch(check)` either calls `check` now and then, and that may raise. Elsewhere they do nothing.
"""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from itertools import chain, islice
from typing import TypeVar

_Item = TypeVar("_Item")

_check: ContextVar[Callable[[], None]] = ContextVar("check", default=lambda: None)


class Watch:
    """It also checks when the work fails, since a library may disguise what a tick raised."""

    __slots__ = "_check", "_token"

    def __init__(self, check: Callable[[], None]) -> None:
        self._check = check

    def __enter__(self) -> None:
        self._token = _check.set(self._check)

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        _check.reset(self._token)
        if failure:
            self._check()


def tick() -> None:
    _check.get()()


def paced(items: Iterable[_Item], step: int = 1024) -> Iterator[_Item]:
    """The items, with a tick between each `step` of them. It costs next to nothing an item."""
    return chain.from_iterable(_batches(iter(items), step))


def _batches(items: Iterator[_Item], step: int) -> Iterator[Iterable[_Item]]:
    for number, first in enumerate(items):
        if number:
            tick()
        yield (first,)
        yield islice(items, step - 1)
