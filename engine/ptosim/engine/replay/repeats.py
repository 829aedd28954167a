"""A long sequence of things of which few differ, such as a program's commands."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar, overload

import numpy as np
from numpy.typing import NDArray

_Item = TypeVar("_Item")
_Other = TypeVar("_Other")


class Repeats(Sequence[_Item]):
    def __init__(self, distinct: Sequence[_Item], order: NDArray[np.int32]) -> None:
        self.distinct, self.order = distinct, order

    @classmethod
    def of(cls, items: Sequence[_Item]) -> "Repeats[_Item]":
        """Decoding and assembling give one object for equal commands, as a rule."""
        if isinstance(items, Repeats):
            return items
        identities = np.fromiter(map(id, items), np.int64, len(items))
        _, firsts, order = np.unique(identities, return_index=True, return_inverse=True)
        return cls([items[n] for n in firsts.tolist()], order.astype(np.int32))

    def map(self, function: Callable[[_Item], _Other]) -> "Repeats[_Other]":
        return Repeats(list(map(function, self.distinct)), self.order)

    def __len__(self) -> int:
        return len(self.order)

    def __iter__(self) -> Iterator[_Item]:
        return map(self.distinct.__getitem__, self.order.tolist())

    @overload
    def __getitem__(self, index: int) -> _Item: ...

    @overload
    def __getitem__(self, index: slice) -> "Repeats[_Item]": ...

    def __getitem__(self, index: int | slice) -> "_Item | Repeats[_Item]":
        if isinstance(index, slice):
            return Repeats(self.distinct, np.ascontiguousarray(self.order[index]))
        return self.distinct[int(self.order[index])]
