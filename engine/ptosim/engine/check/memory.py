"""The memory that the linter can know: a file's constants, and what a PE keeps on its stack."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NoReturn

from ptosim.engine.check.knowledge import OnStack, Scalars, Value
from ptosim.engine.isa.registers import WORD_MASK, signed
from ptosim.engine.run.image import Segment


class Unknown(Exception):
    """An instruction reads what the linter does not know, so its results are unknown too."""


class Constants:
    """The sections that a file marks as read-only. No run enforces that, so stores are watched."""

    def __init__(self, segments: Iterable[Segment]) -> None:
        self.segments = sorted(segments)
        self.written = False

    def at(self, address: int) -> Segment | None:
        after = bisect_right(self.segments, address, key=lambda each: each.address)
        return each if after and address in (each := self.segments[after - 1]).span else None

    def read(self, address: int, size: int) -> bytes:
        segment = self.at(address)
        data = segment.data[(start := address - segment.address) : start + size] if segment else b""
        if len(data) < size:
            raise Unknown
        return data


class KnownMemory:
    """As one PE sees it during one block. It is the bus of the loads and stores that are run."""

    def __init__(self, constants: Constants, before: Scalars) -> None:
        self.constants, self.stack, self.escaped = constants, dict(before.stack), before.escaped
        self.on_stack = False
        """Whether the addresses of the instruction that is running are offsets on the stack."""

    @property
    def state(self) -> NoReturn:
        raise Unknown

    def probe(self, address: int, size: int, alignment: int = 1) -> None:
        """A run that faults there goes no further, so what follows need not allow for it."""

    def load(self, pe: int, address: int, size: int, is_signed: bool) -> int:
        if not self.on_stack:
            return int.from_bytes(self.constants.read(address, size), "little", signed=is_signed)
        offsets = range(start := signed(address & WORD_MASK), start + size)
        if not all(each in self.stack for each in offsets):
            raise Unknown
        return int.from_bytes([self.stack[each] for each in offsets], "little", signed=is_signed)

    def store(self, pe: int, address: int, size: int, value: int) -> None:
        if self.on_stack and not self.escaped:
            self.stack.update(enumerate(value.to_bytes(size, "little"), signed(address)))

    def overwrite(self, address: Value | None, size: int) -> None:
        """Forget what a store may change."""
        if isinstance(address, OnStack):
            for offset in range(address.offset, address.offset + size):
                self.stack.pop(offset, None)
            return
        # Only a caller's part of the stack can be reached by a pointer that did not come from sp.
        self.stack = {offset: byte for offset, byte in self.stack.items() if offset < 0}
        if address is not None and self.constants.at(address & WORD_MASK):
            self.constants.written = True

    def leak(self, *values: Value | None) -> None:
        """These values go where they cannot be followed."""
        if any(isinstance(each, OnStack) for each in values):
            self.stack, self.escaped = {}, True
