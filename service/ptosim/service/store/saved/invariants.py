"""What the engine takes for granted in a machine. A file from elsewhere is held to all of it."""

from collections.abc import Container, Iterable, Sequence

from attrs import evolve

from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.commands import BlockKind, Start, Transfer
from ptosim.engine.isa.layouts import CELL_BYTES, StorageKind
from ptosim.engine.isa.registers import HAND_SIZE
from ptosim.engine.run.machine import Machine
from ptosim.engine.run.process import Process
from ptosim.engine.state import scalars as slots
from ptosim.engine.state.allocation import LARGEST_LOCAL_TILE, describe
from ptosim.engine.state.descriptor import ANY_FORM, Descriptor, TileForms
from ptosim.engine.state.liveness import Liveness
from ptosim.engine.state.scalars import ScalarRegisters
from ptosim.engine.state.shared_file import LARGEST_SHARED_TILE, SharedFile
from ptosim.engine.state.storage import whole_blocks
from ptosim.engine.state.tile import NO_TILE, Tile
from ptosim.engine.state.tile_file import TileFile
from ptosim.service.store.saved import Damaged, require

_COUNTS = range(1 << 46)
_RANGES: dict[str, tuple[int, Container[int]]] = {
    "lacks": (slots.LACKS, range(2 * slots.NO_REQUEST)),
    "steps": (slots.CYCLE, _COUNTS),
    "blocks": (slots.BLOCKS, _COUNTS),
    "kind": (slots.KIND, [each.value for each in BlockKind]),
    "transfer": (slots.TRANSFER, [each.value for each in Transfer]),
    "aim": (slots.AIM, range(4)),
    "header": (slots.HEADER, range(4)),
    "depth": (slots.DEPTH, _COUNTS),
    "kept": (slots.KEPT, range(slots.MOST_CALLS + 1)),
}


def check(machine: Machine) -> None:
    """Raises Damaged."""
    state = machine.state
    # How many rows a tile has depends on this, so no one answer covers every revision.
    forms = evolve(ANY_FORM, odd_widths=machine.revision.tile_forms.odd_widths)
    for registers in state.scalars:
        _check_scalars(registers)
    require(all(each.room >= 0 for each in state.queues.values()), "a queue is overfull")
    if machine.process:
        _check_process(machine.process, state.scalars)
    held = {tile: n for file in state.tiles for n, tile in enumerate(file.registers)}
    for tile, register in held.items():
        if tile is not NO_TILE:
            _check_tile(f"tile/{register}", tile, LARGEST_LOCAL_TILE, forms)
    for file in state.tiles:
        _check_local(file)
    _check_shared(state.shared, forms)


def _check_scalars(registers: ScalarRegisters) -> None:
    require(not registers.gprs[0], "register zero is not 0")
    for name, (slot, legal) in _RANGES.items():
        require(registers[slot] in legal, f"{name} cannot be {registers[slot]}")
    require(registers[slots.KEPT] <= registers[slots.DEPTH], "more calls are kept than were made")


def _check_process(process: Process, scalars: Sequence[ScalarRegisters]) -> None:
    require(len(set(process.pes)) == len(process.pes), "a PE is started twice")
    require(process.clock < process.turn * len(process.pes), "the clock is past the last turn")
    require(process.image or not process.host, "a host needs an image")
    for pe in process.pes:
        stage, bundle = scalars[pe][slots.HEADER], process.headers.get(pe)
        require(bundle or stage == slots.NO_HEADER, f"PE{pe}'s header is missing")
        tile = bundle and isinstance(bundle.start, Start)
        require(tile or stage != slots.ARRIVED, f"PE{pe} waits in a block that has no operation")


def _check_local(tiles: TileFile) -> None:
    require(tiles.in_use <= tiles.pool_bytes, "the tiles overfill a pool")
    for hand, ages in enumerate(tiles.ages):
        require(all(each // HAND_SIZE == hand for each in ages), "a hand names another's tile")
    named = [register for ages in tiles.ages for register in ages]
    parents = [each.register for each in tiles.generations.values()]
    cause = "every tile has one name, or is the parent of one generation"
    require(sorted(named + parents) == tiles.allocated(), cause)
    for register, covered in tiles.generations.values():
        _check_covered(f"tile/{register}", tiles.registers[register], covered)
    _check_liveness(tiles.liveness, filter(tiles.charge, named), tiles.pool_bytes)


def _check_liveness(liveness: Liveness | None, places: Iterable[int], pool_bytes: int) -> None:
    if liveness:
        require(liveness.spans.keys() == set(places), "liveness lists other tiles than there are")
        require(max(liveness.peaks, default=0) <= pool_bytes, "the live tiles overfill a pool")


def _check_shared(shared: SharedFile, forms: TileForms) -> None:
    held = {f"shared/{number}": each.tile for number, each in shared.tiles.items()}
    parents = {f"parent/{number}": each.parent for number, each in shared.generations.items()}
    for name, tile in (held | parents).items():
        _check_tile(name, tile, LARGEST_SHARED_TILE, forms)
        descriptor = tile.descriptor
        ordinary = descriptor.storage_kind is StorageKind.Numeric and not descriptor.layout.is_cube
        require(ordinary and whole_blocks(descriptor), f"{name}: no Shared tile has this form")
    require(shared.in_use <= shared.pool_bytes, "the Shared tiles overfill their pool")
    live = (number for number, each in shared.tiles.items() if not each.tile.descriptor.freed)
    _check_liveness(shared.liveness, live, shared.pool_bytes)
    for number, (parent, covered) in shared.generations.items():
        _check_covered(f"parent/{number}", parent, covered)


def _check_covered(name: str, parent: Tile, covered: int) -> None:
    cells = parent.descriptor.capacity_bytes // CELL_BYTES
    require(covered.bit_length() <= cells, f"{name}: cells past its end are covered")


def _check_tile(name: str, tile: Tile, largest: int, forms: TileForms) -> None:
    descriptor, bits = tile.descriptor, tile.bits
    predicate = descriptor.storage_kind is StorageKind.Predicate
    try:
        _check_descriptor(descriptor, predicate, largest, forms)
    except InvalidInput as error:
        raise Damaged(f"{name}: {error}") from None
    _check_covered(name, tile, descriptor.covered or 0)
    extents = zip(descriptor.valid_shape, bits.shape, descriptor.shape, strict=True)
    between = all(valid <= saved <= physical for valid, saved, physical in extents)
    require(between, f"{name}: saved_shape is not between the valid and the physical shape")
    widest = 1 if predicate else descriptor.data_type.ones
    require(bits.max(initial=0) <= widest, f"{name}: an element is too wide for its type")
    if tile.defined is not None:
        require(not bits[~tile.defined].any(), f"{name}: an undefined element is not 0")
        cause = f"{name}: contents_defined is set, but an element is undefined"
        require(tile.valid_defined.all() or not descriptor.contents_defined, cause)


def _check_descriptor(
    descriptor: Descriptor, predicate: bool, largest: int, forms: TileForms
) -> None:
    """It is one that the host could allocate."""
    if predicate and descriptor.rows > 1:  # an assembled predicate may end within its last row
        rows = descriptor.rows - 1
        descriptor = evolve(descriptor, rows=rows, valid_rows=min(rows, descriptor.valid_rows))
    derived = describe(
        descriptor.data_type,
        descriptor.valid_shape,
        layout=descriptor.layout,
        storage_kind=descriptor.storage_kind,
        capacity_bytes=descriptor.capacity_bytes,
        rows=descriptor.rows,
        columns=descriptor.columns,
        predicate_basis=descriptor.predicate_basis,
        largest=largest,
        forms=forms,
    )
    if derived.shape != descriptor.shape:
        raise InvalidInput("columns", f"the rest of the descriptor makes it {derived.columns}")
