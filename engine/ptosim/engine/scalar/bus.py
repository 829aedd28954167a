"""Memory as scalar instructions reach it, for the length of one run."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from ptosim.engine.bundle.watcher import Act
from ptosim.engine.isa.registers import WORD_MASK
from ptosim.engine.state.fault import FaultCode, Rule
from ptosim.engine.state.pages import PAGE_BYTES
from ptosim.engine.state.scalars import RESERVATION
from ptosim.engine.state.state import State

LINE_BYTES = 64
"""What a reservation covers."""

ALIGNED = Rule(
    "scalar.alignment",
    "The address of a scalar load or store is a multiple of its size.",
    "ProbeDataAccess",
    FaultCode.DataAlignment,
)
IN_MEMORY = Rule(
    "scalar.out-of-range",
    "A scalar access lies within the address space, whose size is the session's memory_bytes.",
    "DataAccessPermitted",
    FaultCode.DataPage,
)


class Device(NamedTuple):
    """An address that is not memory."""

    reads: int
    write: Callable[[int], None]


Follower = Callable[[Iterable[int]], None]
"""Is told the numbers of the pages that have just been handed out."""
Teller = Callable[[int, Act, int, int], None]
"""Tells a watcher what a PE has done to so many bytes at an address."""


def _nobody(numbers: Iterable[int]) -> None:
    pass


class Bus:
    """Addresses are unsigned here. Loads and stores first try the pages that it has handed out."""

    def __init__(self, state: State, teller: Teller | None = None) -> None:
        self.state, self.teller = state, teller
        self.devices: Mapping[int, Device] = {}
        self.readable: dict[int, memoryview] = {}
        """Each page ends where memory does, so an access past the end misses too."""
        self.writable: dict[int, memoryview] = {}
        """No page is here if a store to it may have to do more than change bytes."""
        self.code: dict[int, range] = {}
        """By page, the addresses that span what has been decoded."""
        self.forget_code: Callable[[], None] = self.code.clear
        self._device_pages: set[int] = set()
        self._follower: Follower = _nobody

    def attach(self, devices: Mapping[int, Device]) -> None:
        self.devices, self._device_pages = devices, {each // PAGE_BYTES for each in devices}

    def tell(self, pe: int, act: Act, address: int, length: int) -> None:
        if self.teller and length:
            self.teller(pe, act, address, length)

    def probe(self, address: int, size: int, alignment: int = 1) -> None:
        if address % alignment:
            expected, found = f"a multiple of {alignment}", f"a remainder of {address % alignment}"
            ALIGNED.fail(None, expected, found, address=address)
        if (end := address + size) > self.state.memory.size:
            expected = f"an end of at most {self.state.memory.size:#x}"
            IN_MEMORY.fail(None, expected, f"{end:#x}", address=address)

    def load(self, pe: int, address: int, size: int, signed: bool) -> int:
        self.probe(address, size, size)
        if address in self.devices:
            return self.devices[address].reads
        number, offset = divmod(address, PAGE_BYTES)
        if number not in self.readable:
            self.offer(number)
        self.tell(pe, "load", address, size)
        page = self.state.memory.pages.read(number)
        return int.from_bytes(page[offset : offset + size], "little", signed=signed)

    def store(self, pe: int, address: int, size: int, value: int) -> None:
        self.probe(address, size, size)
        if address in self.devices:
            return self.devices[address].write(value)
        data, (number, offset) = value.to_bytes(size, "little"), divmod(address, PAGE_BYTES)
        if number in self.writable:  # as when every store comes here to be watched
            self.writable[number][offset : offset + size] = data
            return self.tell(pe, "store", address, size)
        self.write(pe, address, data)
        self.offer(number)
        return None

    def write(self, pe: int, address: int, data: bytes) -> None:
        self.state.memory.write(address, data)
        self.written(address, len(data))
        self.tell(pe, "store", address, len(data))

    def written(self, address: int, length: int) -> None:
        """Act on bytes that have changed: they end reservations, and code is fetched again."""
        end = address + length
        for each in self.state.scalars:
            if length and address <= each[RESERVATION] < end + LINE_BYTES - 1:
                each[RESERVATION] = 0
        if self._holds_code(address, end):
            self.forget_code()
        self.refresh()

    def minds(self, start: int, stop: int) -> bool:
        """Whether `written` could have anything to do for a store within these bounds."""
        reserved = any(each.words[RESERVATION] for each in self.state.scalars)
        return reserved or self._holds_code(start, stop)

    def watch(self, address: int) -> None:
        """Let no store to this address's page pass unseen."""
        if (number := (address & WORD_MASK) // PAGE_BYTES) in self.writable:
            self.offer(number)

    def decoded(self, address: int, length: int) -> None:
        for end in address, address + length - 1:
            span = self.code.get(end // PAGE_BYTES, range(end, end))
            self.code[end // PAGE_BYTES] = range(min(span.start, end), max(span.stop, end + 1))
            self.watch(end)

    def offer(self, *numbers: int) -> None:
        """Hand out these pages as they now are."""
        memory, offered = self.state.memory, [n for n in numbers if n not in self._device_pages]
        pages, reserved = memory.pages, self._reserved()
        for number in offered:
            page, room = pages.read(number), memory.size - number * PAGE_BYTES
            self.readable[number] = page if room >= PAGE_BYTES else page[:room]
            if number in pages.dirty and number not in self.code and number not in reserved:
                self.writable[number] = self.readable[number]
            else:
                self.writable.pop(number, None)
        self._follower(offered)

    def refresh(self) -> None:
        """Follow the pages that memory has copied in order to write them."""
        if claimed := self.state.memory.pages.claimed:
            self.offer(*[number for number in claimed if number in self.readable])
            claimed.clear()

    def follow(self, follower: Follower) -> None:
        self._follower = follower
        self.offer(*self.readable)

    def close(self) -> None:
        """Let go of all who were to be told."""
        self.teller, self.devices, self.forget_code = None, {}, self.code.clear
        self._follower = _nobody

    def _reserved(self) -> list[int]:
        """The pages on which a PE holds a reservation."""
        holders = [each for each in self.state.scalars if each.words[RESERVATION]]
        return [each[RESERVATION] // PAGE_BYTES for each in holders]

    def _holds_code(self, start: int, stop: int) -> bool:
        return any(start < code.stop and code.start < stop for code in self.code.values())
