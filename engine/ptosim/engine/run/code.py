"""Fetching: the Op at each address, for the length of one run."""

from collections.abc import Collection

from attrs import evolve

from ptosim.engine.isa.commands import Stop
from ptosim.engine.isa.registers import WORD_MASK
from ptosim.engine.isa.words import Word, length_bits
from ptosim.engine.native.entries import interpreted
from ptosim.engine.revisions.fetching import IN_MEMORY, THIS_REVISION
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run.decoding import op_of
from ptosim.engine.run.process import RETURN_ADDRESS, Process
from ptosim.engine.scalar import blocks
from ptosim.engine.scalar.bus import Bus
from ptosim.engine.scalar.cpu import Cpu
from ptosim.engine.scalar.op import NEXT_PC, Op
from ptosim.engine.scalar.words import HIGHEST
from ptosim.engine.state.fault import Fault, Trap
from ptosim.engine.state.pages import PAGE_BYTES
from ptosim.engine.state.scalars import BLOCK, LACKS, PC

_MOST_ADDRESSES = 1 << 20


class Halted(Exception):
    """A PE has come to an address at which it fetches nothing."""


class Code(dict[int, Op]):
    """By PC, as a signed word. A store to decoded bytes empties it."""

    def __init__(self, revision: Revision, bus: Bus, process: Process, stop: int | None) -> None:
        self.revision, self.bus, self.process, self.stop = revision, bus, process, stop
        self.keeping = True
        """Compiled code needs no store to be watched, so beside it nothing is kept."""
        self.breakpoints: Collection[int] = ()
        bus.forget_code = self.forget

    def halts(self) -> dict[int, Op | None]:
        """The addresses that are not simply fetched, each with what runs there if anything does."""
        image, found = self.process.image, dict[int | None, Op | None]()
        if image:
            found = {**dict.fromkeys(image.foreign), image.end: END, RETURN_ADDRESS: None}
        found |= dict.fromkeys([self.stop, *self.breakpoints])
        return {address: op for address, op in found.items() if address is not None}

    def forget(self) -> None:
        self.clear()
        self.bus.code.clear()

    def __missing__(self, pc: int) -> Op:
        address, image = pc & WORD_MASK, self.process.image
        if address == self.stop or (image and address == RETURN_ADDRESS):
            raise Halted
        if image and address == image.end:
            return END
        if image and address in image.foreign:
            cause = image.foreign[address].rstrip(".")
            raise Trap(Fault(THIS_REVISION, cause=f"{cause[0].upper()}{cause[1:]}."))
        word, op = self.decoded(blocks.even(address))
        if pc + op.length > HIGHEST:
            op = evolve(op, length=op.length - (1 << 64))  # so that the next PC is a signed word
        if len(self) == _MOST_ADDRESSES:
            self.forget()
        if self.keeping:
            self.bus.decoded(address, word.bits // 8)
            self[pc] = op
        return op

    def decoded(self, address: int) -> tuple[Word, Op]:
        memory = self.bus.state.memory
        number, offset = divmod(address, PAGE_BYTES)
        window: bytes | memoryview = memory.pages.read(number)[offset : offset + 8]
        if len(window) < 8:
            window = memory.read(address, 8)
        length = length_bits(window[0]) // 8
        if address + length > memory.size:
            expected = f"an end of at most {memory.size:#x}"
            IN_MEMORY.fail(None, expected, f"{address + length:#x}", address=address)
        word = Word(int.from_bytes(window[:length], "little"), 8 * length)
        command = self.revision.encodings.decode(word)
        return word, op_of(self.revision, self.process.allowed, command, length)


def _finish(cpu: Cpu, pc: int, _: int, op: Op) -> int:
    """Compilers leave the last block open, and it may yet branch back."""
    if cpu.r[LACKS] & BLOCK:
        _halt()
    return blocks.commit(cpu, pc)


@interpreted
def _halt() -> None:
    raise Halted


END = Op(_finish, Stop(), 0, left=PC, destination=NEXT_PC)
