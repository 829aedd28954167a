"""Sections, and the addresses that they come to. Assembly text and object files share this."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from attrs import Factory, define

from ptosim.engine.errors import LimitExceeded
from ptosim.engine.pace import paced
from ptosim.engine.run.image import Segment

TEXT_START = 0x10000
"""Where the toolchain's linker and QEMU both put a program."""

MAX_IMAGE_BYTES = 256 << 20
"""Of what a program gives values to. Zeroed memory does not count."""

MAX_ALIGNMENT = 1 << 21

_PAGE = 1 << 14
"""Data keeps off the pages of code, since a store to one of those is slow."""

_DATA_ALIGNMENT = 16
_PATIENT_PASSES = 8
EMPTY_BLOCK = (0x0800).to_bytes(2, "little")
"""C.BSTART.STD, which control can fall through. Zeros would be C.BSTOP, which may fault."""
NO_OPERATION = (0x0006).to_bytes(2, "little")
"""c.movr zero, ->zero."""


class Tail:
    """Bytes whose number depends on where they and others lie."""

    size = 0

    def move(self, address: int) -> None:
        """Learn where it lies."""

    def grow(self, longest: bool) -> bool:
        """Become long enough for the addresses as they stand, and say whether that is longer."""
        return False

    def content(self) -> bytes:
        """Zeros make up the rest of `size`."""
        return b""


class Zeros(Tail):
    def __init__(self, size: int) -> None:
        self.size = size


class Padding(Tail):
    def __init__(self, boundary: int, filler: bytes, most: int | None = None) -> None:
        self.boundary, self.filler, self.most = boundary, filler, most

    def move(self, address: int) -> None:
        size = -address % self.boundary
        self.size = size if self.most is None or size <= self.most else 0

    def content(self) -> bytes:
        if not any(self.filler):
            return b""
        copies, odd = divmod(self.size, len(self.filler))
        return bytes(odd) + self.filler * copies


@define(eq=False)
class Fragment:
    head: bytearray = Factory(bytearray)
    tail: Tail = Factory(Tail)
    address: int = 0

    @property
    def end(self) -> int:
        return self.address + len(self.head) + self.tail.size


class SectionPlace(NamedTuple):
    """A point in a section, whose address is known once the sections are arranged."""

    fragment: Fragment
    offset: int

    @property
    def address(self) -> int:
        return self.fragment.address + self.offset

    def write(self, data: bytes) -> None:
        self.fragment.head[self.offset : self.offset + len(data)] = data


class Section:
    """One with an `origin` lies there. The others are given their addresses by `arrange`."""

    def __init__(self, name: str, executable: bool, origin: int | None = None) -> None:
        self.name, self.executable, self.origin = name, executable, origin
        self.alignment = 2 if executable else _DATA_ALIGNMENT
        self.last = Fragment(address=origin or 0)
        self.fragments = [self.last]

    @property
    def here(self) -> SectionPlace:
        return SectionPlace(self.last, len(self.last.head))

    @property
    def filled(self) -> SectionPlace:
        """Where the content so far ends, before any padding."""
        last, *earlier = self.fragments[:-3:-1]
        if earlier and not last.head and isinstance(earlier[0].tail, Padding):
            last = earlier[0]
        return SectionPlace(last, len(last.head))

    @property
    def span(self) -> range:
        return range(self.fragments[0].address, self.last.end)

    def add(self, data: bytes) -> None:
        self.last.head += data

    def add_tail(self, tail: Tail) -> None:
        self.last.tail = tail
        self.last = Fragment(address=self.last.end)
        self.fragments.append(self.last)

    def align(self, boundary: int, filler: bytes = b"", most: int | None = None) -> None:
        self.alignment = max(self.alignment, boundary)
        usual = EMPTY_BLOCK if self.executable else b""
        self.add_tail(Padding(boundary, filler or usual, most))


def arrange(sections: Sequence[Section], origin: int = TEXT_START) -> None:
    """Give every fragment its address. Branches start short, and grow until each one reaches."""
    tails = [fragment.tail for section in sections for fragment in section.fragments]
    for passes in count():
        _assign(sections, origin)
        # One growth may force the next, so after a few passes every branch takes its longest form.
        if not sum(tail.grow(passes >= _PATIENT_PASSES) for tail in tails):
            break


def _assign(sections: Sequence[Section], free: int) -> None:
    """Code comes first, then data from a new page."""
    for executable in (True, False):
        free += 0 if executable else -free % _PAGE
        for section in paced(sections):
            if section.executable is executable:
                floats = section.origin is None
                address = free + -free % section.alignment if floats else section.origin or 0
                for fragment in paced(section.fragments):
                    fragment.address = address
                    fragment.tail.move(address + len(fragment.head))
                    address = fragment.end
                free = max(free, address)


def segments(sections: Iterable[Section]) -> Iterator[Segment]:
    """What to put in memory. A long run of zeros ends a segment, and so is never made."""
    total = 0
    for section in paced(sections):
        start, parts = section.span.start, list[bytes | bytearray]()
        for fragment in paced(section.fragments):
            tail = fragment.tail.content()
            zeros = fragment.end - fragment.address - len(fragment.head) - len(tail)
            parts += fragment.head, tail, bytes(zeros if zeros <= _PAGE else 0)
            total += sum(map(len, parts[-3:]))
            if total > MAX_IMAGE_BYTES:
                raise LimitExceeded("image_bytes", MAX_IMAGE_BYTES)
            if fragment.end > start and (zeros > _PAGE or fragment is section.last):
                yield Segment(start, b"".join(parts), fragment.end - start, section.executable)
                start, parts = fragment.end, []


def read_only(sections: Iterable[Section]) -> tuple[Segment, ...]:
    return tuple(segments(x for x in sections if x.name.startswith((".rodata", ".srodata"))))
