"""Placing an image in memory, and starting its PEs as gfrun and Linux do."""

import struct

from attrs import evolve

from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.departures import Departure
from ptosim.engine.isa.registers import PES, RA, SP
from ptosim.engine.prose import did_you_mean
from ptosim.engine.run.files import Files
from ptosim.engine.run.image import Image
from ptosim.engine.run.process import MAPPINGS, RETURN_ADDRESS, STACKS, Host, Launch, Process
from ptosim.engine.state.memory import Memory
from ptosim.engine.state.scalars import CORE_STATE, RETURN, ScalarRegisters
from ptosim.engine.state.state import State

STACK_BYTES = 128 << 20
HOST_PAGE = 4096
"""The page size that a program is told."""

_WORKER = "__linx_group_worker_start"
_USER_RING = 2
_AT_PHDR, _AT_PHENT, _AT_PHNUM, _AT_PAGESZ, _AT_ENTRY, _AT_RANDOM = 3, 4, 5, 6, 9, 25
_PROGRAM_HEADER_BYTES = 56


def place_and_start(
    state: State, image: Image, launch: Launch, allowed: frozenset[Departure]
) -> Process:
    """Memory outside the image, tiles, and the GPRs but for sp and ra all stay as they are.

    The process keeps the image without its bytes, which memory now holds.
    """
    entry = image.entry if launch.call is None else _function(image, launch.call)
    end = _place(state.memory, image)
    image = evolve(image, segments=tuple(each._replace(data=b"") for each in image.segments))
    implied = frozenset() if launch.strict else image.implied | {Departure.ra}
    process = Process(allowed | implied, launch.pes, image, turn=launch.turn)
    worker = None if launch.call or launch.bare else image.symbols.get(_WORKER)
    if not launch.bare:
        files = Files.given(launch.files, launch.max_file_bytes)
        heap, mappings = whole_pages(end), max(MAPPINGS, whole_pages(end))
        process.host = Host(files, heap, mappings, bool(worker), launch.max_output_bytes)
    for pe in launch.pes:
        old, registers = state.scalars[pe], ScalarRegisters()
        if launch.bare:
            registers.take_values(old)
        else:
            registers.gprs[:] = old.gprs
            registers[CORE_STATE] = _USER_RING
            registers[RA] = RETURN_ADDRESS
            registers[SP] = _stack(state.memory, image, launch, _stack_top(state.memory, image, pe))
        for register, value in launch.gprs.items():
            registers[register] = value
        registers[RETURN] = registers[RA] & ~1
        registers.pc = worker.address if worker and pe else entry
        state.scalars[pe] = registers
    return process


def whole_pages(size: int) -> int:
    return size + -size % HOST_PAGE


def stacks(memory: Memory, image: Image) -> range:
    """Where the stacks of all four PEs lie."""
    return range(_stack_top(memory, image, len(PES)), _stack_top(memory, image, 0))


def _function(image: Image, name: str) -> int:
    if name not in image.symbols:
        nearest = did_you_mean(name, image.symbols)
        raise InvalidInput("call", f"{image.name} has no symbol {name!r}{nearest}")
    return image.symbols[name].address


def _place(memory: Memory, image: Image) -> int:
    """Gives the end of the last segment."""
    end = max((segment.span.stop for segment in image.segments), default=0)
    if end > memory.size:
        cause = f"{image.name} reaches {end:#x}, past the session's memory_bytes, {memory.size:#x}"
        raise InvalidInput("file", cause)
    for address, data, size, _ in image.segments:
        memory.fill(address + len(data), size - len(data), 0)
    for address, data, _, _ in image.segments:
        memory.write(address, data)
    return end


def _stack_top(memory: Memory, image: Image, pe: int) -> int:
    """The PEs share what is free below the stacks' usual place, or below the end of memory."""
    top = min(STACKS, memory.size)
    floor = max((each.span.stop for each in image.segments if each.address < top), default=0)
    room = min(STACK_BYTES, (top - floor) // len(PES))
    if room < 256:
        raise InvalidInput("file", f"{image.name} leaves no room for stacks below {top:#x}")
    return top - pe * room & ~15


def _stack(memory: Memory, image: Image, launch: Launch, top: int) -> int:
    """Lay out argc, argv, an empty environment and the auxiliary vector. Gives sp."""
    if launch.call:
        return top
    strings = [each.encode(errors="replace") + b"\0" for each in (image.name, *launch.arguments)]
    random = top - 16  # zeros, so that every run is the same
    addresses = [random - sum(map(len, strings[n:])) for n in range(len(strings))]
    auxiliary = [_AT_PAGESZ, HOST_PAGE, _AT_ENTRY, image.entry, _AT_RANDOM, random]
    if image.program_headers:
        address, count = image.program_headers
        auxiliary += [_AT_PHDR, address, _AT_PHENT, _PROGRAM_HEADER_BYTES, _AT_PHNUM, count]
    words = [len(strings), *addresses, 0, 0, *auxiliary, 0, 0]
    sp = addresses[0] - 8 * len(words) & ~15
    if sp < 0 or image.holds(sp):
        raise InvalidInput("arguments", "they do not fit on the stack")
    memory.write(addresses[0], b"".join(strings) + bytes(16))
    memory.write(sp, struct.pack(f"<{len(words)}Q", *words))
    return sp
