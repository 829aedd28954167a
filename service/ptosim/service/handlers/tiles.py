"""Allocating, reading, writing and releasing tiles, Local and Shared."""

from functools import partial
from typing import Any

from attrs import evolve

from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.registers import PES, PES_OF, Hand
from ptosim.engine.run.machine import Machine
from ptosim.engine.state.claim import allocate
from ptosim.engine.state.fault import Trap
from ptosim.engine.state.tile import NO_TILE, Tile, is_elsewhere
from ptosim.engine.state.tile_file import TileFile
from ptosim.schema.common import Data, Empty
from ptosim.schema.tiles import (
    AllocateTileRequest,
    GetTileRequest,
    ListTilesRequest,
    ReadTileDataRequest,
    ReleaseTileRequest,
    TileInfo,
    TileList,
    WriteTileDataRequest,
)
from ptosim.service.lab.context import Context
from ptosim.service.wire import contents, npy
from ptosim.service.wire.errors import Reason, ServiceError
from ptosim.service.wire.new_tiles import new_tile, overwritten
from ptosim.service.wire.programs import one_of
from ptosim.service.wire.records import tile_name
from ptosim.service.wire.views import tile_info

_Place = int
"""A Local tile's register, or the complement of a Shared tile's id, as in the engine."""


def allocate_tile(call: Context, request: AllocateTileRequest) -> TileInfo:
    """Allocate a tile in a register, in a hand (T by default), or as a Shared tile."""
    one_of(request, "index", "hand", "shared_id", required=False)
    machine, tile = call.machine, new_tile(request, call.machine.revision.tile_forms)
    try:
        if request.shared_id is not None:
            _require_no_pe(request.pe)
            machine.state.shared.allocate(request.shared_id, tile)
            return _info(machine, ~request.shared_id, 0)
        where = Hand[request.hand or "T"] if request.index is None else request.index
        blank = tile if request.pe is None else Tile.blank(tile.descriptor)
        registers = allocate(machine.state.tiles, blank, where)
    except Trap as trap:
        raise ServiceError(Reason.NO_ROOM, trap.fault.message, rule=trap.fault.rule.id) from None
    for pe, register in enumerate(registers):
        _absolve(machine, pe, register)
    if request.pe is not None:
        _write_fragment(machine, dict(enumerate(registers)), request.pe, tile)
    return _info(machine, registers[request.pe or 0], request.pe or 0)


def give_fragment(machine: Machine, register: int, pe: int, request: AllocateTileRequest) -> None:
    """Put the tile that a request describes in one PE's part of an allocated register."""
    tile = new_tile(request, machine.revision.tile_forms)
    held = _held(machine, register, pe).descriptor
    for field in "data_type", "layout", "storage_kind", "capacity_bytes", "pe_mask":
        if (found := getattr(tile.descriptor, field)) != (expected := getattr(held, field)):
            raise InvalidInput(field, f"expected {expected}, as on the other PEs; found {found}")
    _write_fragment(machine, _find_all(machine, register), pe, tile)


def list_tiles(call: Context, request: ListTilesRequest) -> TileList:
    """List the allocated tiles, and each pool's use."""
    machine, state = call.machine, call.machine.state
    return TileList(
        tiles=[_info(machine, each, request.pe) for each in state.tiles[request.pe].allocated()],
        shared_tiles=[_info(machine, ~shared_id, 0) for shared_id in state.shared.allocated()],
        pool_bytes=machine.revision.pool_bytes,
        used_bytes=[file.in_use for file in state.tiles],
        shared_used_bytes=state.shared.in_use,
    )


def get_tile(call: Context, request: GetTileRequest) -> TileInfo:
    """Show a tile's descriptor, and its contents in the forms asked for."""
    place = _find(call.machine, request.index, request.pe)
    tile, forms = _held(call.machine, place, request.pe), dict[str, Any]()
    call.foresee(lengthy=(request.elements or request.values) and tile.bits.size > 2048)
    if request.elements:
        forms["elements"] = contents.to_elements(tile)
    if request.values:
        forms["values"] = contents.to_values(tile)
    if request.data:
        forms["data"] = contents.to_data(tile)
        if tile.defined is not None and not tile.valid_defined.all():
            forms["defined"] = tile.valid_defined.tobytes()
    return _info(call.machine, place, request.pe).model_copy(update=forms)


def release_tile(call: Context, request: ReleaseTileRequest) -> Empty:
    """Free a tile's register and its share of the pools, on one PE or on all."""
    machine, name, only = call.machine, request.index, request.pe
    places = _find_all(machine, name) if only is None else {only: _find(machine, name, only)}
    for pe, place in places.items():
        if place < 0:
            _require_no_pe(only)
            machine.state.shared.release(~place)
        else:
            machine.state.tiles[pe].release(place)
            _absolve(machine, pe, place)
    return Empty()


def read_tile_data(call: Context, request: ReadTileDataRequest) -> Data:
    """Read a tile's valid region as little-endian bytes in row order, or as a .npy file."""
    tile = _held(call.machine, _find(call.machine, request.index, request.pe), request.pe)
    if tile.defined is not None and not tile.valid_defined.all():
        cause = "the tile has undefined elements, which bytes cannot show; read its elements"
        raise ServiceError(Reason.CONTENTS_UNDEFINED, cause, "index")
    return Data(data=contents.to_npy(tile) if request.format == "npy" else contents.to_data(tile))


def write_tile_data(call: Context, request: WriteTileDataRequest) -> TileInfo:
    """Replace a tile's valid region, from little-endian bytes in row order or a .npy file."""
    machine, pe = call.machine, request.pe
    places = _find_all(machine, request.index)
    shown = min(places) if pe is None else pe
    place = places[shown] if shown in places else _find(machine, request.index, shown)
    array = npy.read(request.data) if request.format == "npy" else None
    rewritten = partial(overwritten, data=request.data, array=array)
    if place < 0:
        tile = rewritten(_held(machine, place, 0))
        _require_no_pe(pe)
        machine.state.shared.write(~place, tile)
    elif pe is not None:
        _write_fragment(machine, places, pe, rewritten(_held(machine, place, pe)))
    else:
        old = {each: _held(machine, at, each) for each, at in places.items()}
        new = {tile: rewritten(tile) for tile in dict.fromkeys(old.values())}
        for each, tile in old.items():
            machine.state.tiles[each].write(places[each], new[tile])
    return _info(machine, place, shown)


def look_up(machine: Machine, name: int | str, pe: int) -> tuple[TileInfo, Tile]:
    place = _find(machine, name, pe)
    return _info(machine, place, pe), _held(machine, place, pe)


def register_of(file: TileFile, name: int | str, field: str) -> int:
    try:
        return file.resolve(tile_name(name))
    except Trap as trap:
        raise ServiceError(Reason.TILE_NOT_FOUND, trap.fault.message, field) from None


def _find(machine: Machine, name: int | str, pe: int) -> _Place:
    if isinstance(name, str) and name.startswith("S"):
        if (shared_id := int(name[1:])) not in machine.state.shared.tiles:
            raise ServiceError(Reason.TILE_NOT_FOUND, f"{name} holds no tile", "index")
        return ~shared_id
    register = register_of(file := machine.state.tiles[pe], name, "index")
    if file.registers[register] is NO_TILE:
        raise ServiceError(Reason.TILE_NOT_FOUND, f"register {register} holds no tile", "index")
    return register


def _find_all(machine: Machine, name: int | str) -> dict[int, _Place]:
    """On each PE that has the name, which is all of them unless they have run different code."""
    places = {}
    for pe in PES:
        try:
            places[pe] = _find(machine, name, pe)
        except ServiceError:
            continue
    return places or {0: _find(machine, name, 0)}


def _held(machine: Machine, place: _Place, pe: int) -> Tile:
    """A PE outside a tile's mask shows what the first one inside has made at the same place."""
    files = machine.state.tiles
    if place < 0:
        return machine.state.shared.tiles[~place].tile
    if is_elsewhere(tile := files[pe].registers[place]):
        owner = files[PES_OF[tile.descriptor.pe_mask][0]]
        if owner.sites[place] == files[pe].sites[place] and _alike(owner.registers[place], tile):
            return owner.registers[place]
    return tile


def _alike(first: Tile, second: Tile) -> bool:
    """One can take the other's place in any pool."""
    return first.descriptor.charges == second.descriptor.charges


def _info(machine: Machine, place: _Place, pe: int) -> TileInfo:
    descriptor = _held(machine, place, pe).descriptor
    if place < 0:
        return tile_info(
            descriptor, None, f"S{~place}", ~place, machine.state.shared.published(~place)
        )
    name = machine.state.tiles[pe].name_of(place)
    return tile_info(descriptor, place, str(name) if name else None)


def _absolve(machine: Machine, pe: int, register: int) -> None:
    """The last fault must not blame whichever tile has its tile's register next."""
    if (fault := machine.last_fault) and fault.register == register and fault.pe in (pe, None):
        machine.last_fault = evolve(fault, register=None)


def _require_no_pe(pe: int | None) -> None:
    if pe is not None:
        raise InvalidInput("pe", "all PEs see the same contents of a Shared tile")


def _write_fragment(machine: Machine, registers: dict[int, int], pe: int, tile: Tile) -> None:
    """PEs outside the mask repeat the first one inside it."""
    files, mask = machine.state.tiles, tile.descriptor.pe_mask
    if pe not in (inside := PES_OF[mask]):
        raise InvalidInput("pe", f"PE{pe} is not in the tile's mask, {mask:04b}")
    files[pe].write(registers[pe], tile)
    for other, register in registers.items() if pe == inside[0] else ():
        if other not in inside and _alike(files[other].registers[register], tile):
            files[other].write(register, tile)
