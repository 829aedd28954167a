"""Putting a machine in the state that a scenario gives."""

from collections.abc import Sequence

from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.registers import PES
from ptosim.engine.pace import paced
from ptosim.engine.state.raw import to_bytes
from ptosim.schema.scenarios import Contents, Given
from ptosim.schema.sessions import WriteGprsRequest, WriteMemoryRequest
from ptosim.service.handlers import sessions, tiles
from ptosim.service.lab.context import Context
from ptosim.service.scenarios import elements
from ptosim.service.scenarios.expectations import within
from ptosim.service.wire.symbols import address_for, address_of


def set_up(call: Context, given: Given, reserved: Sequence[range] = ()) -> list[range]:
    """Says which memory it has filled. The program is loaded first, for its symbols."""
    image, registers = call.machine.image, set[int | None]()
    for number, tile in enumerate(paced(given.tiles, 1)):
        with within(f"given.tiles[{number}]"):
            elements.form_of(tile)
            if tile.pe is not None and tile.index is not None and tile.index in registers:
                tiles.give_fragment(call.machine, tile.index, tile.pe, tile)
            else:
                registers.add(tiles.allocate_tile(call, tile).index)
    for pe in PES if given.gprs else ():
        gprs = {
            name: address_of(image, words[pe % len(words)], f"given.gprs.{name}")
            for name, words in given.gprs.items()
        }
        sessions.write_gprs(call, WriteGprsRequest(session_id="", gprs=gprs, pe=pe))
    filled = []
    for number, memory in enumerate(paced(given.memory, 1)):
        with within(f"given.memory[{number}]"):
            data = _bytes_of(memory)
            address = address_for(image, memory.address, len(data), "address")
            for span in reserved:
                if address < span.stop and span.start < address + len(data):
                    cause = f"it would overlap the program, which lies at {span.start:#x}"
                    raise InvalidInput("address", cause)
            request = WriteMemoryRequest.model_construct(session_id="", address=address, data=data)
            sessions.write_memory(call, request)
            filled.append(range(address, address + len(data)))
    return filled


def files_of(given: Given) -> dict[str, bytes]:
    files = {}
    for number, file in enumerate(paced(given.files, 1)):
        with within(f"given.files[{number}]"):
            if file.name in files:
                raise InvalidInput("name", f"{file.name} is given twice")
            empty = elements.form_of(file) is None or file.data == b""
            files[file.name] = b"" if empty else bytes(_bytes_of(file))
    return files


def _bytes_of(given: Contents) -> memoryview:
    form = elements.form_of(given, required=True)
    tile = elements.tile_of(elements.in_memory(given), given)
    if not tile.valid_defined.all():
        raise InvalidInput(str(form), "memory has no undefined elements")
    return to_bytes(tile.valid, tile.descriptor.data_type).reshape(-1).data  # not a copy
