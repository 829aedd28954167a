"""Judging a finished run. Each failure can say what the scenario should have expected."""

import json
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import zip_longest

from ptosim.engine.diagnose.warner import Warner
from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.registers import GPR_NAMES
from ptosim.engine.pace import paced
from ptosim.engine.run.image import Image
from ptosim.engine.state.descriptor import Shape
from ptosim.engine.state.tile import Tile
from ptosim.schema.execution import DispatchResult, Fault
from ptosim.schema.fields import portable
from ptosim.schema.programs import ProgramResult
from ptosim.schema.runs import Difference, Failure, Mismatch
from ptosim.schema.scenarios import (
    Contents,
    Expect,
    ExpectedContents,
    ExpectedFault,
    ExpectedFile,
    ExpectedMemory,
    ExpectedTile,
)
from ptosim.schema.sessions import ReadMemoryRequest
from ptosim.schema.tiles import TileInfo
from ptosim.service.handlers import programs, sessions, tiles
from ptosim.service.lab.context import Context
from ptosim.service.scenarios import elements
from ptosim.service.scenarios.comparison import Comparison
from ptosim.service.scenarios.mismatch import Maker, explain
from ptosim.service.scenarios.recording import ExpectationRecorder
from ptosim.service.wire import reports
from ptosim.service.wire.errors import ServiceError
from ptosim.service.wire.symbols import address_of, target_of

_DESCRIPTOR = [
    name
    for name in ExpectedTile.model_fields
    if name in TileInfo.model_fields and (name == "data_type" or name not in Contents.model_fields)
]
_NOTHING = "nothing is expected here; `ptosim run --update` records what there is"


@contextmanager
def within(field: str, only: Collection[str] | None = None) -> Iterator[None]:
    """Places a refusal in the scenario, if it is of one of the `only` fields."""
    try:
        yield
    except InvalidInput as error:
        if only is not None and error.field not in only:
            raise
        raise InvalidInput(f"{field}.{error.field}", error.cause) from None
    except ServiceError as error:
        if only is not None:
            raise
        raise InvalidInput(field, str(error).removeprefix("id: ")) from None


def is_of_a_process(expect: Expect) -> bool:
    """Whether it expects what only a whole program can give."""
    endings = expect.exit_status, expect.stdout, expect.outcome
    return bool(expect.files) or endings != (None, None, None)


def is_empty(expect: Expect) -> bool:
    some = expect.tiles or expect.memory or expect.gprs or expect.flags is not None
    stated = "fault" in expect.model_fields_set or expect.warnings is not None
    return not (some or is_of_a_process(expect) or stated)


def span_of(image: Image | None, expected: ExpectedMemory) -> range:
    address, room = target_of(image, expected.address, "address")
    length = room if elements.is_blank(expected) and expected.length is None else expected.length
    if length is not None and expected.data_type is None:
        raise InvalidInput("data_type", "a length needs one, such as FP32 or U8")
    needed = elements.length_of(elements.in_memory(expected, length))
    if length not in (None, needed):
        raise InvalidInput("length", f"the elements take {needed} bytes, not {length}")
    return range(address, address + needed)


class Judge:
    def __init__(
        self,
        call: Context,
        result: DispatchResult,
        ending: ProgramResult | None,
        record: bool,
        warner: Warner | None,
    ) -> None:
        self._call, self._result, self._ending, self._record = call, result, ending, record
        self._image, self._warner = call.machine.image, warner
        self._failures: list[Failure] = []
        self._recorder, self._bytes_read = ExpectationRecorder(call), 0

    def failures(self, expect: Expect) -> list[Failure]:
        fault, ending = self._result.fault, self._ending
        if ending and ending.outcome in ("limit", "deadlock") and ending.outcome != expect.outcome:
            self._fail("expect", "the program " + "\n".join(reports.ending_lines(ending)))
        elif not ending and (wait := self._result.waiting):
            self._fail("expect", reports.wait_text(wait))
        elif is_empty(expect):
            everything = partial(self._recorder.everything, self._result, ending)
            with within("expect"):
                self._fail("expect", "the program faulted" if fault else _NOTHING, everything)
        elif fault and not (expect.fault or expect.outcome == "fault"):
            self._fail("expect", "the program faulted, and no fault is expected")
        else:
            self._check(expect)
        return self._failures

    def _check(self, expect: Expect) -> None:
        if expect.fault:
            self._fault(expect.fault, self._result.fault)
        if self._ending:
            self._ended(expect, self._ending)
        for number, tile in enumerate(paced(expect.tiles, 1)):
            with within(field := f"expect.tiles[{number}]"):
                self._tile(field, tile)
        for number, memory in enumerate(paced(expect.memory, 1)):
            with within(field := f"expect.memory[{number}]"):
                self._memory(field, memory)
        for number, file in enumerate(paced(expect.files, 1)):
            with within(field := f"expect.files[{number}]"):
                self._file(field, file)
        self._gprs(expect.gprs)
        if expect.flags not in (None, flags := self._result.flags):
            self._fail("expect.flags", f"expected {expect.flags}, found {flags}", lambda: flags)

    def _ended(self, expect: Expect, ending: ProgramResult) -> None:
        status, how = ending.exit_status, reports.ending_text(ending)
        if expect.outcome:
            self._equal("expect.outcome", expect.outcome, ending.outcome)
        if expect.exit_status is None and status:
            self._fail("expect", f"the program {how}, and no exit_status is expected")
        elif expect.exit_status not in (None, status):
            message = f"expected {expect.exit_status}, but the program {how}"
            self._fail("expect.exit_status", message, lambda: status)
        if expect.stdout is not None and expect.stdout != ending.stdout:
            message = _first_difference(expect.stdout, ending.stdout)
            self._fail("expect.stdout", message, lambda: ending.stdout)

    def _fail(
        self,
        field: str,
        message: str,
        found: Callable[[], object] = lambda: None,
        differences: list[Difference] | None = None,
        mismatch: Mismatch | None = None,
    ) -> None:
        value = found() if self._record else None
        recorded = None if value is None else json.dumps(value)
        self._failures.append(
            Failure(
                field=field,
                message=message,
                differences=differences or [],
                recorded=recorded,
                mismatch=mismatch,
            )
        )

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
        form = None if elements.is_blank(expected) else elements.form_of(expected)
        try:
            info, tile = tiles.look_up(self._call.machine, expected.tile, expected.pe)
        except ServiceError:
            return self._fail(f"{field}.tile", f"there is no tile {expected.tile}")
        described = [name for name in _DESCRIPTOR if getattr(expected, name) is not None]
        for name in described:
            self._equal(f"{field}.{name}", getattr(expected, name), getattr(info, name))
        tolerant = (expected.rtol, expected.atol) != (None, None)
        if form:
            self._contents(f"{field}.{form}", tile, expected, maker=self._maker(info, expected.pe))
        elif not described or tolerant or elements.is_binary(expected):
            self._unstated(field, tile, expected)
        return None

    def _maker(self, info: TileInfo, pe: int) -> Maker | None:
        state = self._call.machine.state
        if info.shared_id is not None:
            return (site := state.shared.tiles[info.shared_id].site) and (None, site)
        return (site := state.tiles[pe].sites[info.index or 0]) and (pe, site)

    def _unstated(self, field: str, tile: Tile, expected: Contents) -> None:
        form = "data" if elements.is_binary(expected) else "values"
        self._fail(f"{field}.{form}", _NOTHING, lambda: self._recorder.contents(tile, expected))

    def _equal(self, field: str, expected: object, found: object) -> None:
        if expected != found:
            self._fail(field, f"expected {expected}, found {found}", lambda: found)

    def _memory(self, field: str, expected: ExpectedMemory) -> None:
        span = span_of(self._image, expected)
        address, needed = span.start, span.stop - span.start
        self._bytes_read += needed
        self._call.limits.require("max_body_bytes", self._bytes_read)
        request = ReadMemoryRequest(session_id="", address=address, length=needed)
        self._bytes(field, sessions.read_memory(self._call, request).data, expected, address)

    def _file(self, field: str, expected: ExpectedFile) -> None:
        written = programs.written_files(self._call.machine)
        if not (data := written.get(expected.name)):
            others = f"; it wrote {', '.join(written)}" if data is None and written else ""
            return self._fail(f"{field}.name", f"the program wrote no {expected.name}{others}")
        length = len(data) if elements.is_blank(expected) else None
        if (needed := elements.length_of(elements.in_memory(expected, length))) != len(data):
            return self._fail(field, f"expected {needed} bytes, found {len(data)}")
        return self._bytes(field, data, expected)

    def _bytes(
        self, field: str, data: bytes, expected: ExpectedContents, address: int | None = None
    ) -> None:
        tile = elements.of_bytes(expected, data)
        if elements.is_blank(expected):
            self._unstated(field, tile, expected)
        else:
            self._contents(f"{field}.{elements.form_of(expected)}", tile, expected, address)

    def _contents(
        self,
        field: str,
        tile: Tile,
        expected: ExpectedContents,
        address: int | None = None,
        maker: Maker | None = None,
    ) -> None:
        def found() -> object:
            return self._recorder.contents(tile, expected)

        valid, physical = tile.descriptor.valid_shape, tile.descriptor.shape
        shape = elements.shape_of(expected) or valid
        largest = valid if expected.elements is None else physical
        if not all(low <= n <= high for low, n, high in zip(valid, shape, largest, strict=True)):
            return self._fail(field, f"expected {shape} elements, found {valid}", found)
        region = tile if shape == valid else elements.with_padding(tile, Shape(*shape))
        try:
            comparison = Comparison(region, expected, address)
        except InvalidInput as error:  # the tile may have come out in another type
            return self._fail(field, f"{error.field}: {error.cause}", found)
        if first := comparison.differences():
            mismatch = explain(comparison, self._image, self._warner, maker)
            count = mismatch.count
            total = f"{shape.rows * shape.columns} {tile.descriptor.data_type} elements"
            verb = "differs" if count == 1 else "differ"
            self._fail(field, f"{count} of {total} {verb}", found, first, mismatch)
        return None

    def _gprs(self, expected: dict[str, list[int | str]]) -> None:
        scalars, found, wrong = self._call.machine.state.scalars, dict[str, object](), []
        for name, given in expected.items():
            words = [address_of(self._image, each, f"expect.gprs.{name}") for each in given]
            held = [each.gprs[GPR_NAMES.index(name)] for each in scalars[: len(words)]]
            found[name] = list(map(hex, held)) if len(held) > 1 else hex(held[0])
            wrong += [
                f"expected {name} = {word:#x} on PE{pe}, found {held[pe]:#x}"
                for pe, word in enumerate(words)
                if word != held[pe]
            ]
        if wrong:
            self._fail("expect.gprs", "; ".join(wrong), lambda: found)


def _first_difference(expected: str, found: str) -> str:
    lines = zip_longest(expected.splitlines(True), found.splitlines(True))
    number, pair = next((n, pair) for n, pair in enumerate(lines, 1) if pair[0] != pair[1])
    wanted, got = ("the end" if each is None else json.dumps(each[:200]) for each in pair)
    return f"in line {number}, expected {wanted}, found {got}"
