"""Judging a finished run. Each failure can say what the scenario should have expected."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.registers import GPR_NAMES
from ptosim.engine.pace import paced
from ptosim.engine.state.descriptor import Shape
from ptosim.engine.state.raw import row_bytes
from ptosim.engine.state.tile import Tile
from ptosim.schema.execution import DispatchResult, Fault
from ptosim.schema.fields import portable
from ptosim.schema.runs import Difference, Failure
from ptosim.schema.scenarios import (
    Contents,
    Expect,
    ExpectedContents,
    ExpectedFault,
    ExpectedMemory,
    ExpectedTile,
)
from ptosim.schema.sessions import ReadMemoryRequest
from ptosim.schema.tiles import TileInfo
from ptosim.service.handlers import sessions, tiles
from ptosim.service.lab.context import Context
from ptosim.service.scenarios import elements
from ptosim.service.wire import contents, reports
from ptosim.service.wire.errors import ServiceError

_DESCRIPTOR = [
    name
    for name in ExpectedTile.model_fields
    if name in TileInfo.model_fields and (name == "data_type" or name not in Contents.model_fields)
]
_NOTHING = "nothing is expected here; `ptosim run --update` records what there is"
MAX_RECORDED = 1 << 20
"""Elements that one scenario may record as text."""


@contextmanager
def within(field: str) -> Iterator[None]:
    """Places a refusal in the scenario."""
    try:
        yield
    except InvalidInput as error:
        raise InvalidInput(f"{field}.{error.field}", error.cause) from None
    except ServiceError as error:
        raise InvalidInput(field, str(error).removeprefix("id: ")) from None


def is_empty(expect: Expect) -> bool:
    some = expect.tiles or expect.memory or expect.gprs or expect.flags is not None
    return not (some or "fault" in expect.model_fields_set)


class Judge:
    def __init__(self, call: Context, result: DispatchResult, record: bool) -> None:
        self._call, self._result, self._record = call, result, record
        self._failures: list[Failure] = []
        self._bytes_read = self._numbers_recorded = 0

    def failures(self, expect: Expect) -> list[Failure]:
        fault = self._result.fault
        if wait := self._result.waiting:
            self._fail("expect", reports.wait_text(wait))
        elif is_empty(expect):
            message = "the program faulted" if fault else _NOTHING
            with within("expect"):
                self._fail("expect", message, self._everything)
        elif fault and not expect.fault:
            self._fail("expect", "the program faulted, and no fault is expected")
        else:
            self._check(expect)
        return self._failures

    def _check(self, expect: Expect) -> None:
        if expect.fault:
            self._fault(expect.fault, self._result.fault)
        for number, tile in enumerate(paced(expect.tiles, 1)):
            with within(field := f"expect.tiles[{number}]"):
                self._tile(field, tile)
        for number, memory in enumerate(paced(expect.memory, 1)):
            with within(field := f"expect.memory[{number}]"):
                self._memory(field, memory)
        self._gprs(expect.gprs)
        if expect.flags not in (None, flags := self._result.flags):
            self._fail("expect.flags", f"expected {expect.flags}, found {flags}", lambda: flags)

    def _fail(
        self,
        field: str,
        message: str,
        found: Callable[[], object] = lambda: None,
        differences: list[Difference] | None = None,
    ) -> None:
        value = found() if self._record else None
        recorded = None if value is None else json.dumps(value)
        self._failures.append(
            Failure(field=field, message=message, differences=differences or [], recorded=recorded)
        )

    def _recorded(self, tile: Tile, form: Contents) -> object:
        self._call.tick()
        self._numbers_recorded += 0 if elements.is_binary(form) else tile.bits.size
        if self._numbers_recorded > MAX_RECORDED:
            cause = f"at most {MAX_RECORDED} elements are recorded as numbers"
            raise InvalidInput("values", f"{cause}; expect them with `npy` or `data`")
        return elements.recorded(tile, form)

    def _fault(self, expected: ExpectedFault, fault: Fault | None) -> None:
        if fault is None:
            message = f"expected {expected.rule or expected.code}, but nothing faulted"
            return self._fail("expect.fault", message, lambda: "none")
        wanted = expected.model_dump(exclude_none=True)
        found = {name: getattr(fault, name) for name in wanted}
        if wrong := [
            f"expected {name} {wanted[name]}, found {found[name]}"
            for name in wanted
            if str(wanted[name]).lower() != str(found[name]).lower()
        ]:
            known = {name: portable(value) for name, value in found.items() if value is not None}
            self._fail("expect.fault", "; ".join(wrong), lambda: known)
        return None

    def _tile(self, field: str, expected: ExpectedTile) -> None:
        form = elements.form_of(expected)
        try:
            info, tile = tiles.look_up(self._call.machine, expected.tile, expected.pe)
        except ServiceError:
            return self._fail(f"{field}.tile", f"there is no tile {expected.tile}")
        described = [name for name in _DESCRIPTOR if getattr(expected, name) is not None]
        for name in described:
            self._equal(f"{field}.{name}", getattr(expected, name), getattr(info, name))
        implies_contents = (expected.rtol, expected.atol, expected.format) != (None, None, "raw")
        if form:
            self._contents(f"{field}.{form}", tile, expected)
        elif not described or implies_contents:
            self._fail(f"{field}.values", _NOTHING, lambda: self._recorded(tile, expected))
        return None

    def _equal(self, field: str, expected: object, found: object) -> None:
        if expected != found:
            self._fail(field, f"expected {expected}, found {found}", lambda: found)

    def _memory(self, field: str, expected: ExpectedMemory) -> None:
        form, tile = elements.form_of(expected), self._read(expected)
        if form:
            self._contents(f"{field}.{form}", tile, expected, expected.address)
        else:
            self._fail(f"{field}.values", _NOTHING, lambda: self._recorded(tile, expected))

    def _read(self, expected: ExpectedMemory) -> Tile:
        if expected.length is not None and expected.data_type is None:
            raise InvalidInput("data_type", "a length needs one, such as FP32 or U8")
        descriptor = elements.in_memory(expected, expected.length)
        length = descriptor.rows * row_bytes(descriptor.columns, descriptor.data_type)
        if expected.length not in (None, length):
            raise InvalidInput("length", f"the elements take {length} bytes, not {expected.length}")
        self._bytes_read += length
        self._call.limits.require("max_body_bytes", self._bytes_read)
        request = ReadMemoryRequest(session_id="", address=expected.address, length=length)
        data = sessions.read_memory(self._call, request).data
        return Tile(descriptor, contents.bits_of_data(descriptor, data))

    def _contents(
        self, field: str, tile: Tile, expected: ExpectedContents, address: int | None = None
    ) -> None:
        def found() -> object:
            return self._recorded(tile, expected)

        valid, physical = tile.descriptor.valid_shape, tile.descriptor.shape
        shape = elements.shape_of(expected) or valid
        largest = valid if expected.elements is None else physical
        if not all(low <= n <= high for low, n, high in zip(valid, shape, largest, strict=True)):
            return self._fail(field, f"expected {shape} elements, found {valid}", found)
        region = tile if shape == valid else elements.with_padding(tile, Shape(*shape))
        try:
            count, first = elements.differences(region, expected, address)
        except InvalidInput as error:  # the tile may have come out in another type
            return self._fail(field, f"{error.field}: {error.cause}", found)
        if count:
            total = f"{shape.rows * shape.columns} {tile.descriptor.data_type} elements"
            self._fail(field, f"{count} of {total} differ{'s' * (count == 1)}", found, first)
        return None

    def _gprs(self, expected: dict[str, list[int]]) -> None:
        scalars, found, wrong = self._call.machine.state.scalars, dict[str, object](), []
        for name, words in expected.items():
            held = [each.gprs[GPR_NAMES.index(name)] for each in scalars[: len(words)]]
            found[name] = list(map(hex, held)) if len(held) > 1 else hex(held[0])
            wrong += [
                f"expected {name} = {word:#x} on PE{pe}, found {held[pe]:#x}"
                for pe, word in enumerate(words)
                if word != held[pe]
            ]
        if wrong:
            self._fail("expect.gprs", "; ".join(wrong), lambda: found)

    def _everything(self) -> dict[str, Any]:
        """The fault, or else the tiles and the memory that the program wrote."""
        if fault := self._result.fault:
            return {"fault": {"rule": fault.rule}}
        runs = [run for each in self._result.bundles if each.trace for run in each.trace.runs]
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
        found = {
            "tiles": [
                each for name in reversed(written) for each in self._written(name, written[name])
            ],
            "memory": [self._stored(*each) for each in paced(_merged(stores), 1)],
        }
        return {key: value for key, value in found.items() if value} or {"fault": "none"}

    def _written(self, name: Any, pe: int) -> Iterator[dict[str, object]]:
        with suppress(ServiceError):  # it may have been recycled since
            info, tile = tiles.look_up(self._call.machine, name, pe)
            place = {"tile": info.name or name} | ({"pe": pe} if pe else {})
            yield place | {
                "data_type": info.data_type,
                "values": self._recorded(tile, Contents()),
            }

    def _stored(self, address: int, length: int, data_type: str) -> dict[str, object]:
        data_type = "U8" if length % DataType[data_type].element_bytes else data_type
        place = ExpectedMemory(address=address, length=length, data_type=data_type)
        values = self._recorded(self._read(place), place)
        return {"address": hex(address), "data_type": data_type, "values": values}


def _merged(ranges: list[tuple[int, int, str]]) -> list[tuple[int, int, str]]:
    """Ranges that touch and have one type become one."""
    merged: list[tuple[int, int, str]] = []
    for address, length, data_type in sorted(ranges):
        if merged and merged[-1][2] == data_type and address <= sum(merged[-1][:2]):
            start, before, _ = merged.pop()
            address, length = start, max(before, address + length - start)
        merged.append((address, length, data_type))
    return merged
