"""The one loop that goes round every kernel, as LLVM's text.

Its argument is the address of int64s: the counts of steps, rows and columns, and then, for the
result and for each array, an address and the strides of those three in bytes. It returns the flags.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from ptosim.engine.native.cache import SYMBOL
from ptosim.engine.native.lanes import Lanes, Listing, Type, scalar

COUNTS, WORDS_OF_ARRAY = 3, 4

_BYTE, _FLAGS = np.dtype(np.uint8), np.dtype(np.int32)


class Spacing(Enum):
    """Of an array's elements along a row."""

    adjacent = auto()
    repeated = auto()
    apart = auto()


class Array(NamedTuple):
    dtype: Type
    spacing: Spacing = Spacing.apart
    one_row: bool = False
    """All its rows are the same one."""


class Loop(NamedTuple):
    function: Callable[..., tuple[object, object]]
    result: Array
    arguments: tuple[object, ...]
    """Each is an Array or a constant."""
    flags: bool
    folds: bool
    """Whether the first array is where a total starts, and the others have steps."""
    height: int
    width: int
    """Of the block that is worked at once. There must be that many rows and columns."""


def translate(loop: Loop) -> str:
    listing = Listing(loop.width)
    emit, lines = listing.emit, listing.lines

    def word(index: int) -> str:
        return emit(f"load i64, ptr {emit(f'getelementptr i64, ptr %words, i64 {index}')}")

    steps, rows, columns = map(word, range(COUNTS))
    arrays = [loop.result, *(each for each in loop.arguments if isinstance(each, Array))]
    result, *operands = [
        _Place(
            listing, array, [word(COUNTS + WORDS_OF_ARRAY * n + i) for i in range(WORDS_OF_ARRAY)]
        )
        for n, array in enumerate(arrays)
    ]
    raised = _Variable(listing.of(0, _FLAGS))
    totals = [_Variable(listing.of(0, loop.result.dtype)) for _ in range(loop.height)]

    def work(elements: Sequence[Lanes]) -> Lanes:
        given = iter(elements)
        value, flags = loop.function(
            *(next(given) if isinstance(each, Array) else each for each in loop.arguments)
        )
        if loop.flags:
            raised.set(raised.get() | listing.of(flags, _FLAGS))
        assert isinstance(value, Lanes) and value.dtype == loop.result.dtype
        return value

    with _blocks(listing, rows, loop.height) as top, _blocks(listing, columns, loop.width) as left:
        block = {emit(f"add i64 {top}, {n}"): total for n, total in enumerate(totals)}
        for row, total in block.items():
            first = [each.load("0", row, left) for each in operands[: 1 if loop.folds else None]]
            total.set(first[0] if loop.folds else work(first))
        if loop.folds:
            with _blocks(listing, steps, 1) as step:
                for row, total in block.items():
                    total.set(work([total.get(), *(x.load(step, row, left) for x in operands[1:])]))
        for row, total in block.items():
            result.store(row, left, total.get())

    union = f"i32 @llvm.vector.reduce.or.v{loop.width}i32"
    flags = emit(f"call {union}({raised.get()})")
    lines.append(f"ret i64 {emit(f'zext i32 {flags} to i64')}")
    head = f"define i64 @{SYMBOL}(ptr %words) nounwind {{"
    declared = f"declare {union}({listing.vector(_FLAGS)})"
    return "\n".join([declared, *listing.declarations, head, *lines, "}"])


@contextmanager
def _blocks(listing: Listing, count: str, size: int) -> Iterator[str]:
    """Gives the start of each. The last overlaps the one before, so that it too is whole."""
    emit, lines = listing.emit, listing.lines
    label, last = f"loop{len(lines)}", emit(f"sub i64 {count}, {size}")
    lines += f"br label %{label}.in", f"{label}.in:", f"br label %{label}", f"{label}:"
    start = emit(f"phi i64 [0, %{label}.in], [%{label}.next, %{label}.end]")
    if size == 1:
        yield start
    else:
        yield emit(f"select i1 {emit(f'icmp slt i64 {start}, {last}')}, i64 {start}, i64 {last}")
    lines += f"br label %{label}.end", f"{label}.end:", f"%{label}.next = add i64 {start}, {size}"
    more = emit(f"icmp slt i64 %{label}.next, {count}")
    lines += f"br i1 {more}, label %{label}, label %{label}.out", f"{label}.out:"


class _Variable:
    def __init__(self, value: Lanes) -> None:
        self.first = value
        self.pointer = value.listing.emit(f"alloca {value.type}")
        self.set(value)

    def get(self) -> Lanes:
        first = self.first
        return first.listing.lanes(first.dtype, f"load {first.type}, ptr {self.pointer}")

    def set(self, value: Lanes) -> None:
        value.listing.lines.append(f"store {value}, ptr {self.pointer}")


class _Place:
    """An array in memory, where a bool takes a byte."""

    def __init__(self, listing: Listing, array: Array, words: list[str]) -> None:
        self.listing, self.array = listing, array
        self.stored = _BYTE if array.dtype == np.bool_ else array.dtype
        self.start = listing.emit(f"inttoptr i64 {words[0]} to ptr")
        known = {Spacing.adjacent: str(array.dtype.itemsize), Spacing.repeated: "0"}
        self.strides = (
            words[1],
            "0" if array.one_row else words[2],
            known.get(array.spacing, words[3]),
        )

    def _pointer(self, step: str, row: str, column: str, lane: int = 0) -> str:
        emit, pointer = self.listing.emit, self.start
        terms = zip((row, column, lane, step), (self.strides[n] for n in (1, 2, 2, 0)), strict=True)
        for index, stride in terms:
            pointer = emit(
                f"getelementptr i8, ptr {pointer}, i64 {emit(f'mul i64 {index}, {stride}')}"
            )
        return pointer

    def load(self, step: str, row: str, column: str) -> Lanes:
        listing, element = self.listing, scalar(self.stored)
        vector, name = listing.vector(self.stored), "poison"
        if self.array.spacing is Spacing.adjacent:
            name = listing.emit(f"load {vector}, ptr {self._pointer(step, row, column)}, align 1")
        else:
            for lane in range(listing.width):
                pointer = self._pointer(step, row, column, lane)
                one = listing.emit(f"load {element}, ptr {pointer}, align 1")
                name = listing.emit(f"insertelement {vector} {name}, {element} {one}, i32 {lane}")
        return Lanes(listing, self.stored, name).astype(self.array.dtype)

    def store(self, row: str, column: str, value: Lanes) -> None:
        listing, value = self.listing, value.astype(self.stored)
        if self.array.spacing is Spacing.adjacent:
            parts = [str(value)]
        else:
            each = (listing.emit(f"extractelement {value}, i32 {n}") for n in range(listing.width))
            parts = [f"{scalar(self.stored)} {name}" for name in each]
        for lane, part in enumerate(parts):
            pointer = self._pointer("0", row, column, lane)
            listing.lines.append(f"store {part}, ptr {pointer}, align 1")
