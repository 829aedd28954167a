"""From what was asked to a place in a run."""

import re
from collections.abc import Sequence

from ptosim.engine.diagnose.why.bundles import value_in
from ptosim.engine.diagnose.why.links import MEMORY, Element, Ingredient, Value
from ptosim.engine.diagnose.why.nans import first_nan
from ptosim.engine.diagnose.why.places import InMemory, InRegister, InTile, InTurn
from ptosim.engine.diagnose.why.walk import Depth, explain
from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.registers import GPR_NAMES
from ptosim.engine.state.descriptor import Descriptor
from ptosim.engine.state.raw import row_bytes
from ptosim.schema.options import Question
from ptosim.schema.runs import Failure
from ptosim.schema.scenarios import Expect
from ptosim.service.diagnosis.subjects import Prepared
from ptosim.service.handlers import sessions, tiles
from ptosim.service.scenarios import elements
from ptosim.service.scenarios.expectations import span_of
from ptosim.service.wire.errors import ServiceError
from ptosim.service.wire.programs import one_of
from ptosim.service.wire.symbols import address_of

_NEAREST = 3
_LONGEST_UNASKED = 200_000
"""In steps. To search a longer run for a NaN takes a while, and so has to be asked for."""


def completed(
    run: Prepared, asked: Question, failures: Sequence[Failure]
) -> tuple[Question, str | None]:
    """A question that names something, and what is expected there if that is known to differ."""
    named = one_of(asked, "address", "tile", "gpr", "line", "pc", required=False)
    if asked.nan and named:
        raise InvalidInput("nan", f"give this or `{named}`, not both")
    if asked.turn and named not in ("line", "pc"):
        raise InvalidInput("turn", "it goes with `line` or `pc`")
    if named or asked.nan:
        return asked, None
    expect = (run.scenario and run.scenario.expect) or Expect.model_validate({})
    for failure in failures:
        if failure.differences and (entry := re.match(r"expect\.(\w+)\[(\d+)]", failure.field)):
            wrong = (x for x in failure.differences if asked.element in ([], x.element))
            first = next(wrong, None)
            element = first.element if first else asked.element
            if found := _expected(asked, expect, entry[1], int(entry[2]), element):
                return found, first.expected if first else None
    if asked.element:
        if expect.memory or expect.tiles:
            kind = "memory" if expect.memory else "tiles"
            return _expected(asked, expect, kind, 0, asked.element) or asked, None
        raise InvalidInput("element", "of what? Give an `address`, a `tile` or a `line`")
    end = run.history.end.machine
    for name, words in expect.gprs.items():
        for pe, word in enumerate(address_of(run.image, each, "expect.gprs") for each in words):
            if not end.last_fault and word != end.state.scalars[pe][GPR_NAMES.index(name)]:
                return asked.model_copy(update={"gpr": name, "pe": pe}), hex(word)
    if (fault := end.last_fault) and fault.register is not None and fault.element:
        blamed = {"tile": fault.register, "element": list(fault.element), "pe": fault.pe}
        return asked.model_copy(update=blamed), None
    return asked.model_copy(update={"nan": run.history.end.step <= _LONGEST_UNASKED}), None


def _expected(
    asked: Question, expect: Expect, kind: str, number: int, element: list[int]
) -> Question | None:
    if kind == "memory":
        place: dict[str, object] = {"address": expect.memory[number].address}
    elif kind == "tiles":
        place = {"tile": expect.tiles[number].tile, "pe": expect.tiles[number].pe}
    else:
        return None
    return asked.model_copy(update=place | {"element": element})


def subject_of(run: Prepared, asked: Question) -> Ingredient | None:
    """None if it names nothing, or a NaN that is not there."""
    machine, pe = run.history.end.machine, asked.pe or 0
    if asked.address is not None:
        return _in_memory(run, asked, address_of(run.image, asked.address, "address"))
    if asked.gpr is not None:
        number = GPR_NAMES.index(asked.gpr)
        value = Value(asked.gpr, machine.state.scalars[pe][number], _type(asked))
        return Ingredient("", value, InRegister(pe, number))
    if asked.tile is not None:
        try:
            info, tile = tiles.look_up(machine, asked.tile, pe)
        except ServiceError:
            raise InvalidInput("tile", f"the run leaves PE{pe} no tile {asked.tile}") from None
        element = _within(tile.descriptor, asked)
        place = InTile(pe, info.index or 0, element)
        place = place if info.shared_id is None else InTile(None, info.shared_id, element)
        return Ingredient("", value_in(info.name or str(asked.tile), tile, element), place)
    if asked.line is None and asked.pc is None:
        turn = first_nan(run.history) if asked.nan else None
    else:
        turn = _turn(run, asked)
    return Ingredient("", Value("result", None), turn) if turn else None


def _type(asked: Question) -> DataType | None:
    return DataType[asked.data_type] if asked.data_type else None


def _element(asked: Question) -> Element:
    """One number is a column."""
    row, column = [0, 0, *asked.element][-2:]
    return row, column


def _within(descriptor: Descriptor, asked: Question) -> Element:
    (row, column), shape = _element(asked), descriptor.valid_shape
    if row >= shape.rows or column >= shape.columns:
        raise InvalidInput("element", f"it is {shape}, with no [{row},{column}]")
    return row, column


def _in_memory(run: Prepared, asked: Question, address: int) -> Ingredient:
    """A scenario's expectation gives a type, and to the array that starts there a shape."""
    data_type, index, array = _type(asked), _element(asked)[1], None
    for each in run.scenario.expect.memory if run.scenario and run.scenario.expect else ():
        if address in (span := span_of(run.image, each)):
            shape = elements.in_memory(each, len(span))
            data_type = data_type or shape.data_type
            array = shape if address == span.start else array
    if len(asked.element) == 2:
        if not array:
            raise InvalidInput("element", "no expected array starts there; give one index")
        row, index = _within(array, asked)
        address += row * row_bytes(array.columns, array.data_type)
    if index and not data_type:
        data_type = _stored_type(run, address)
    place = InMemory.of(address, data_type.bits if data_type else 8, index)
    machine, size = run.history.end.machine, data_type.element_bytes if data_type else 1
    sessions.require_inside(machine, place.address, size, "address")
    bits = place.bits(machine.state.memory)
    return Ingredient("", Value(MEMORY, bits, data_type, address=place.address), place)


def _stored_type(run: Prepared, address: int) -> DataType:
    first = Ingredient("", Value(MEMORY, None), InMemory.of(address, 8))
    for link in explain(run.history, first, Depth(1, links=1, tiles=False)).links:
        if link.result.data_type:
            return link.result.data_type
    raise InvalidInput("data_type", "an index needs one, such as FP32, as no tile was stored there")


def _turn(run: Prepared, asked: Question) -> InTurn:
    field = "line" if asked.pc is None else "pc"
    wanted = asked.line if asked.pc is None else address_of(run.image, asked.pc, "pc")
    ran = {x: n for x, n in run.history.end.turns.items() if x[1] and asked.pe in (None, x[0])}
    found = [each for each in ran if getattr(each[1], field) == wanted]
    if not (found and wanted is not None):
        others = {getattr(site, field) for _, site in ran} - {None}
        near = sorted(sorted(others, key=lambda each: abs(each - wanted))[:_NEAREST])
        nearest = ", ".join(map(str if asked.line else hex, near))
        hint = f"; the nearest are {nearest}" if near else ""
        whose = "" if asked.pe is None else f" on PE{asked.pe}"
        raise InvalidInput(field, f"no tile bundle that starts there has run{whose}{hint}")
    pe, site = min(found, key=lambda each: each[0])
    if (turn := asked.turn or ran[pe, site]) > ran[pe, site]:
        raise InvalidInput("turn", f"expected 1..{ran[pe, site]} on PE{pe}, found {turn}")
    return InTurn(pe, site, turn, _element(asked))
