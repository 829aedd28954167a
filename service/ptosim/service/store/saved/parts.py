"""A machine to and from its parts, touching only those that differ.

The names are `tile/5` (that register of every PE), `shared/3`, `parent/3` (a Shared generation's),
`memory/16384`, `queues/0`, and for a program `image/0`, `host/0` and `file/65536`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import compress, count
from operator import is_not
from typing import Any

from pydantic import ValidationError

from ptosim.engine.isa.registers import PES, SHARED_TILES, TILE_REGISTERS
from ptosim.engine.run.image import Image
from ptosim.engine.run.machine import Machine
from ptosim.engine.run.process import Host
from ptosim.engine.state import pages as engine_pages
from ptosim.engine.state.fault import Trap
from ptosim.engine.state.shared_file import SharedGeneration, SharedTile
from ptosim.engine.state.tile import NO_TILE
from ptosim.engine.state.tile_file import TileFile
from ptosim.service.store.saved import Damaged, Part, require
from ptosim.service.store.saved.format1 import upgraded
from ptosim.service.store.saved.head import Head
from ptosim.service.store.saved.host import PIECES, changed_host, load_host
from ptosim.service.store.saved.image import load_image, save_image
from ptosim.service.store.saved.queues import load_queues, save_queues
from ptosim.service.store.saved.tiles import load_tiles, save_tiles
from ptosim.service.wire.errors import refusal

BLOCK_BYTES = 16384
"""The format's unit of memory, whatever the size of the engine's pages."""

_FREE = [NO_TILE] * len(PES)
_NAME = re.compile("([a-z]+)/(0|[1-9][0-9]{0,19})")
_PLACES = {
    "tile": range(TILE_REGISTERS),
    "shared": range(SHARED_TILES),
    "parent": range(SHARED_TILES),
    "memory": range(0, 1 << 64, BLOCK_BYTES),
    "file": PIECES,
    **dict.fromkeys(["queues", "image", "host"], range(1)),
}


def changed_parts(machine: Machine, base: Machine | None = None) -> Iterator[Part]:
    """What `machine` does not share with `base`. Values are immutable, so identity tells."""
    new, old = machine.state, (base or Machine(machine.options, machine.revision)).state
    for register in _changed_registers(new.tiles, old.tiles):
        held = [file.registers[register] for file in new.tiles]
        yield f"tile/{register}", None if held == _FREE else save_tiles(held)
    for number in _changed(new.shared.tiles, old.shared.tiles):
        shared = new.shared.tiles.get(number)
        yield f"shared/{number}", save_tiles([shared.tile]) if shared else None
    for number in _changed(new.shared.generations, old.shared.generations):
        generation = new.shared.generations.get(number)
        yield f"parent/{number}", save_tiles([generation.parent]) if generation else None
    if new.queues != old.queues:
        yield "queues/0", save_queues(new.queues) if new.queues else None
    (image, host), (old_image, old_host) = _program(machine), _program(base)
    if image is not old_image:
        yield "image/0", save_image(image) if image else None
    if host or old_host:
        yield from changed_host(host, old_host)
    page_bytes, pages = engine_pages.PAGE_BYTES, new.memory.pages
    changed = pages.changed_since(old.memory.pages)
    for block in sorted({b for page in changed for b in _overlap(page, page_bytes, BLOCK_BYTES)}):
        address = block * BLOCK_BYTES
        written = any(page in pages for page in _overlap(block, BLOCK_BYTES, page_bytes))
        yield f"memory/{address}", new.memory.read(address, BLOCK_BYTES) if written else None


def _program(machine: Machine | None) -> tuple[Image | None, Host | None]:
    process = machine and machine.process
    return (process.image, process.host) if process else (None, None)


def _changed_registers(new: Sequence[TileFile], old: Sequence[TileFile]) -> list[int]:
    changed: set[int] = set()
    before = None
    for ours, theirs in zip(new, old, strict=True):
        pair = ours.registers, theirs.registers
        if pair != before:  # most often the PEs are in step
            changed.update(compress(count(), map(is_not, *pair)))
        before = pair
    return sorted(changed)


def _changed(new: Mapping[int, Any], old: Mapping[int, Any]) -> list[int]:
    if not (new or old):
        return []
    return [*(key for key, value in new.items() if old.get(key) is not value), *old.keys() - new]


def _overlap(number: int, size: int, other_size: int) -> range:
    """The units of another size that one unit of memory overlaps."""
    return range(number * size // other_size, -(-(number + 1) * size // other_size))


def load_head(data: bytes) -> Head:
    with _blaming("head"):
        return Head.model_validate_json(upgraded(data))


def load(
    head: Head, parts: Iterable[Part], memory_limit: int, base: Machine | None = None
) -> Machine:
    """The machine that has these parts, and otherwise those of `base`. Memory is never removed."""
    machine = base.fork() if base else head.new_machine()
    state = machine.state
    shared = {number: each.tile for number, each in state.shared.tiles.items()}
    parents = {number: each.parent for number, each in state.shared.generations.items()}
    image, host = _program(machine)
    host_record, pieces = None, {}
    state.memory.limit = 1 << 64  # a session must still open once the limit has been lowered
    for name, data in parts:
        with _blaming(name):
            kind, place = _parse(name)
            if kind == "memory":
                require(data and len(data) == BLOCK_BYTES, f"expected {BLOCK_BYTES} bytes")
                require(place < state.memory.size, "it lies past the end of memory")
                state.memory.write(place, data or b"")
            elif kind == "tile":
                held = _FREE if data is None else load_tiles(data, len(PES))
                for file, tile in zip(state.tiles, held, strict=True):
                    file.write(place, tile)
            elif kind == "queues":
                state.queues = {} if data is None else load_queues(data)
            elif kind == "image":
                image = None if data is None else load_image(data)
            elif kind == "host" and data is None:
                host = None
            elif kind == "host":
                host_record = data
            elif kind == "file":
                pieces[place] = data
            elif data is None:
                del (shared if kind == "shared" else parents)[place]
            else:
                (shared if kind == "shared" else parents)[place] = load_tiles(data, 1)[0]
    state.memory.limit = memory_limit
    if host_record is not None or any(pieces.values()):
        with _blaming("host/0"):
            host = load_host(host_record, pieces, host)
    with _blaming("head"):
        saved = head.process
        machine.process = saved.process(machine.revision, image, host) if saved else None
        require(shared.keys() >= set(head.published), "a published tile is missing")
        require(parents.keys() == head.shared_generations.keys(), "parents and generations differ")
        state.shared.tiles = {
            number: SharedTile(tile, number in head.published, head.shared_sites.get(number))
            for number, tile in shared.items()
        }
        state.shared.generations = {
            number: SharedGeneration(parents[number], int(cells, 16))
            for number, cells in head.shared_generations.items()
        }
        head.restore(machine)
    return machine


def _parse(name: str) -> tuple[str, int]:
    match = _NAME.fullmatch(name)
    if not (match and int(match[2]) in _PLACES.get(match[1], ())):
        raise Damaged("no part has such a name")
    return match[1], int(match[2])


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise Damaged(f"{name:.40}: {refusal(error)}") from None
    except (ValueError, Trap) as error:
        raise Damaged(f"{name:.40}: {error}") from None
