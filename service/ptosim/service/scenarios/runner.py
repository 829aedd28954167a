"""One scenario, on a machine of its own, through the same handlers as a session's calls."""

from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.registers import PES
from ptosim.engine.pace import paced
from ptosim.engine.state.raw import to_bytes
from ptosim.schema.execution import DispatchRequest, DispatchResult
from ptosim.schema.options import SessionOptions
from ptosim.schema.reference import GetRuleRequest
from ptosim.schema.runs import ScenarioResult
from ptosim.schema.scenarios import Expect, ExpectedFault, Given, GivenMemory, Scenario
from ptosim.schema.sessions import WriteGprsRequest, WriteMemoryRequest
from ptosim.service.handlers import execution, reference, sessions, tiles
from ptosim.service.lab.context import Context
from ptosim.service.scenarios import elements
from ptosim.service.scenarios.expectations import Judge, is_empty, within

_PROGRAM = Scenario.model_fields.keys() & DispatchRequest.model_fields.keys()


def run(call: Context, scenario: Scenario, trace: bool, record: bool) -> ScenarioResult:
    if scenario.assembly_file is not None:
        cause = "a server reads no files; `ptosim run` sends this one as `assembly`"
        raise InvalidInput("assembly_file", cause)
    expect = scenario.expect or Expect.model_validate({})
    if expect.fault:
        _require_named(call, expect.fault)
    call.tick()
    call.machine = sessions.new_machine(call, scenario.options or SessionOptions())
    if scenario.given:
        _set_up(call, scenario.given)
    result = _perform(call, scenario, trace or (record and is_empty(expect)))
    failures = Judge(call, result, record).failures(expect)
    return ScenarioResult(
        name=scenario.name or "",
        passed=not failures,
        failures=failures,
        fault=result.fault,
        trace=result.bundles if trace else [],
    )


def _perform(call: Context, scenario: Scenario, trace: bool) -> DispatchResult:
    """The program, and then the query unless the program stopped."""
    program = {name: getattr(scenario, name) for name in _PROGRAM}
    result = DispatchResult(flags=0, bundles=[])
    if not scenario.query or any(program[name] is not None for name in _PROGRAM - {"pe"}):
        request = DispatchRequest.model_construct(session_id="", trace=trace, **program)
        result = execution.dispatch(call, request, whole=True)
    if scenario.query and not (result.fault or result.waiting):
        with within("query"):
            return result.model_copy(update={"fault": execution.query(call, scenario.query).cause})
    return result


def _require_named(call: Context, fault: ExpectedFault) -> None:
    if not (fault.rule or fault.code):
        raise InvalidInput("expect.fault", "a fault needs a rule or a code")
    if fault.rule:
        with within("expect.fault.rule"):
            reference.get_rule(call, GetRuleRequest(id=fault.rule))


def _set_up(call: Context, given: Given) -> None:
    registers = set[int | None]()
    for number, tile in enumerate(paced(given.tiles, 1)):
        with within(f"given.tiles[{number}]"):
            elements.form_of(tile)
            if tile.pe is not None and tile.index is not None and tile.index in registers:
                tiles.give_fragment(call.machine, tile.index, tile.pe, tile)
            else:
                registers.add(tiles.allocate_tile(call, tile).index)
    for pe in PES if given.gprs else ():
        gprs = {name: words[pe % len(words)] for name, words in given.gprs.items()}
        sessions.write_gprs(call, WriteGprsRequest(session_id="", gprs=gprs, pe=pe))
    for number, memory in enumerate(paced(given.memory, 1)):
        with within(f"given.memory[{number}]"):
            _write(call, memory)


def _write(call: Context, memory: GivenMemory) -> None:
    form = elements.form_of(memory, required=True)
    tile = elements.tile_of(elements.in_memory(memory), memory)
    if not tile.valid_defined.all():
        raise InvalidInput(str(form), "memory has no undefined elements")
    data = to_bytes(tile.valid, tile.descriptor.data_type).reshape(-1).data  # not a copy
    request = WriteMemoryRequest.model_construct(session_id="", address=memory.address, data=data)
    sessions.write_memory(call, request)
