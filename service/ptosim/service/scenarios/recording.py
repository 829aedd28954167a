"""What a scenario should have expected, for `--update` to write down."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.pace import paced
from ptosim.engine.state.tile import Tile
from ptosim.schema.execution import DispatchResult
from ptosim.schema.programs import ProgramResult
from ptosim.schema.scenarios import Contents, ExpectedMemory
from ptosim.schema.sessions import ReadMemoryRequest
from ptosim.service.handlers import sessions, tiles
from ptosim.service.lab.context import Context
from ptosim.service.scenarios import elements
from ptosim.service.wire.errors import ServiceError

MAX_RECORDED = 1 << 20
"""Elements that one scenario may record as text."""


class ExpectationRecorder:
    def __init__(self, call: Context) -> None:
        self._call, self._numbers = call, 0

    def contents(self, tile: Tile, form: Contents) -> object:
        self._call.tick()
        self._numbers += 0 if elements.is_binary(form) else tile.bits.size
        if self._numbers > MAX_RECORDED:
            cause = f"at most {MAX_RECORDED} elements are recorded as numbers"
            raise InvalidInput("values", f"{cause}; expect them with `npy` or `data`")
        return elements.recorded(tile, form)

    def everything(self, result: DispatchResult, ending: ProgramResult | None) -> dict[str, Any]:
        """The fault, or else how the program ended and what its traced bundles wrote."""
        if fault := result.fault:
            return {"fault": {"rule": fault.rule}}
        runs = [run for each in result.bundles if each.trace for run in each.trace.runs]
        written = {
            each.tile.index if each.tile.shared_id is None else f"S{each.tile.shared_id}": run.pe
            for run in reversed(runs)
            for each in run.destinations
        }
        stores = [
            (access.address, access.length, run.sources[0].tile.data_type)
            for run in runs
            for access in run.accesses
            if access.kind == "store" and run.sources
        ]
        found: dict[str, Any] = {
            "tiles": [
                each for name in reversed(written) for each in self._tile(name, written[name])
            ],
            "memory": [self._stored(*each) for each in paced(_merged(stores), 1)],
        }
        found = {key: value for key, value in found.items() if value}
        if ending and ending.outcome == "exited":
            found |= {"exit_status": ending.exit_status, "stdout": ending.stdout}
        return found or {"fault": "none"}

    def _tile(self, name: Any, pe: int) -> Iterator[dict[str, object]]:
        with suppress(ServiceError):  # it may have been recycled since
            info, tile = tiles.look_up(self._call.machine, name, pe)
            place = {"tile": info.name or name} | ({"pe": pe} if pe else {})
            yield place | {"data_type": info.data_type, "values": self.contents(tile, Contents())}

    def _stored(self, address: int, length: int, data_type: str) -> dict[str, object]:
        data_type = "U8" if length % DataType[data_type].element_bytes else data_type
        place = ExpectedMemory(address=address, length=length, data_type=data_type)
        request = ReadMemoryRequest(session_id="", address=address, length=length)
        tile = elements.of_bytes(place, sessions.read_memory(self._call, request).data)
        return {
            "address": hex(address),
            "data_type": data_type,
            "values": self.contents(tile, place),
        }


def _merged(ranges: list[tuple[int, int, str]]) -> list[tuple[int, int, str]]:
    """Ranges that touch and have one type become one."""
    merged: list[tuple[int, int, str]] = []
    for address, length, data_type in sorted(ranges):
        if merged and merged[-1][2] == data_type and address <= sum(merged[-1][:2]):
            start, before, _ = merged.pop()
            address, length = start, max(before, address + length - start)
        merged.append((address, length, data_type))
    return merged
