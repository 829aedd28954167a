"""What a meaning has to work with: one PE's registers, and its ways out of them."""

import struct
from collections.abc import Callable
from typing import Protocol

from ptosim.engine.isa.departures import Departure
from ptosim.engine.isa.registers import T1, U1, WORD_MASK
from ptosim.engine.native.entries import inline, rare
from ptosim.engine.scalar.bus import Bus
from ptosim.engine.scalar.op import PUSH_T, Op
from ptosim.engine.scalar.words import HIGHEST, LOWEST, wrap
from ptosim.engine.state.pages import PAGE_BITS, PAGE_BYTES
from ptosim.engine.state.scalars import CYCLE, LACKS, NOTED, T_VALUES, U_VALUES


class Core(Protocol):
    """What lies beyond one PE in a program that is fetched."""

    def begin(self, pe: int, op: Op) -> None:
        """Give the block that has just opened a header, which starts with this command."""

    def extend(self, pe: int, op: Op, value: int) -> None:
        """Add a header command, whose register holds this value."""

    def commit(self, pe: int) -> bool:
        """Do what the header asks. Says whether B.CATR wants a trap afterwards."""

    def control(self, pe: int) -> int:
        """The bits of B.CATR that LSRGET shows."""

    def gather(self, pe: int) -> None:
        """End the PE's turn, unless all four stand at its barrier."""

    def serve(self, pe: int, request: int) -> bool:
        """Answer an ACRC, or say that no host is there to do so."""

    def poll(self) -> None:
        """Let the run pause before a step that may take long."""


class Cpu:
    __slots__ = ("allowed", "bus", "core", "departed", "pe", "r", "readable", "writable")

    core: Core
    """Only for meanings that reach the program."""

    def __init__(
        self,
        pe: int,
        bus: Bus,
        allowed: frozenset[Departure],
        departed: Callable[[int, Departure], None],
    ) -> None:
        self.pe, self.bus = pe, bus
        self.r = memoryview(bus.state.scalars[pe].words)
        """A view is quicker to store into than the array itself."""
        self.readable, self.writable = ({}, {}) if bus.teller else (bus.readable, bus.writable)
        """With no pages at hand, every access goes by the bus."""
        self.departed = departed
        """Is told of each use of a departure, and by which PE."""
        self.allowed = sum(each.bit for each in allowed)
        """A bit for each departure."""


@inline
def put(cpu: Cpu, destination: int, value: int) -> None:
    """WriteScalarDestination."""
    r = cpu.r
    if not LOWEST <= value <= HIGHEST:
        value = wrap(value)
    if destination >= 0:
        r[destination] = value
        return
    newest, queue = (T1, T_VALUES) if destination == PUSH_T else (U1, U_VALUES)
    r[newest + 3] = r[newest + 2]
    r[newest + 2] = r[newest + 1]
    r[newest + 1] = r[newest]
    r[newest] = value
    missing = r[LACKS] & queue
    if missing:
        r[LACKS] ^= missing & -missing


_CODES = {1: "B", 2: "H", 4: "I", 8: "q", -1: "b", -2: "h", -4: "i", -8: "q"}
_LOADS = {width: struct.Struct(f"<{code}").unpack_from for width, code in _CODES.items()}
_STORES = {
    size: (struct.Struct(f"<{_CODES[size].upper()}").pack_into, (1 << 8 * size) - 1)
    for size in (1, 2, 4, 8)
}
_OFFSET = PAGE_BYTES - 1


def read(cpu: Cpu, address: int, width: int) -> int:
    """An aligned load. `width` is its size in bytes, negated if the value is signed."""
    try:
        if not address % width:
            value: int = _LOADS[width](cpu.readable[address >> PAGE_BITS], address & _OFFSET)[0]
            return value
    except (KeyError, struct.error):
        pass
    return cpu.bus.load(cpu.pe, address & WORD_MASK, abs(width), width < 0 or width == 8)


def write(cpu: Cpu, address: int, size: int, value: int) -> None:
    """An aligned store."""
    store, mask = _STORES[size]
    try:
        if not address % size:
            return store(cpu.writable[address >> PAGE_BITS], address & _OFFSET, value & mask)
    except (KeyError, struct.error):
        pass
    return cpu.bus.store(cpu.pe, address & WORD_MASK, size, value & mask)


def probe_store(cpu: Cpu, address: int, size: int) -> None:
    """Fault as a store would."""
    cpu.bus.probe(address & WORD_MASK, size, size)


_DEPARTURES = {each.bit: each for each in Departure}


@rare
def depart(cpu: Cpu, bit: int) -> None:
    """Count one use of a departure, however often its step is tried."""
    r = cpu.r
    noted = r[NOTED] if r[NOTED] >> 16 == r[CYCLE] else r[CYCLE] << 16
    if not noted & bit:
        count_departure(cpu, bit)
        r[NOTED] = noted | bit


def count_departure(cpu: Cpu, bit: int) -> None:
    cpu.departed(cpu.pe, _DEPARTURES[bit])
