"""A scenario's warnings: what it allows, and those that it silences, expects or denies."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress

from ptosim.engine.diagnose import catalog
from ptosim.engine.diagnose.territory import Territory
from ptosim.engine.diagnose.warner import Warner
from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.registers import PES
from ptosim.engine.pace import paced
from ptosim.engine.run.image import Image
from ptosim.engine.run.machine import Machine
from ptosim.schema.places import WarningInfo
from ptosim.schema.runs import Failure
from ptosim.schema.scenarios import Expect, Scenario, WarningMatch
from ptosim.service.handlers import tiles, watching
from ptosim.service.lab.context import Context
from ptosim.service.scenarios.expectations import span_of
from ptosim.service.scenarios.staging import Staged
from ptosim.service.wire import reports
from ptosim.service.wire.errors import ServiceError
from ptosim.service.wire.symbols import target_of
from ptosim.service.wire.views import warnings_info

_NAMED = 4
"""How many warnings a failure's message names."""


def warner_for(
    call: Context,
    scenario: Scenario,
    expect: Expect,
    staged: Staged,
    anywhere: bool,
    deny: Sequence[str],
) -> Warner | None:
    outputs = list(_outputs(call.machine.image, scenario, expect))
    # Where a fault is all that is expected, no number can be wrong.
    only_a_fault = expect.fault and expect.model_fields_set == {"fault"}
    if not deny and (only_a_fault or not scenario.warnings):
        return None
    territory = Territory(staged.given, None if anywhere else outputs)
    return Warner(call.machine, territory, staged.pes, staged.in_step)


def _outputs(image: Image | None, scenario: Scenario, expect: Expect) -> Iterator[range]:
    for number, each in enumerate(paced(scenario.scratch)):
        address, room = target_of(image, each.address, f"scratch[{number}].address")
        if (length := room if each.length is None else each.length) is None:
            raise InvalidInput(f"scratch[{number}].length", "an address needs one, in bytes")
        yield range(address, address + length)
    for memory in paced(expect.memory, 1):
        with suppress(InvalidInput):  # the judge says what is wrong with it
            yield span_of(image, memory)


def found_by(
    warner: Warner, machine: Machine, expect: Expect, finished: bool, failures: Sequence[Failure]
) -> list[WarningInfo]:
    """To expect a tile on one PE is to read it on all. Flags may be all that a result is for."""
    if expect.flags is not None and not (expect.tiles or expect.memory):
        warner.keep_tiles()
    for pe in PES:
        for name in {each.tile for each in expect.tiles}:
            with suppress(ServiceError):
                info = tiles.look_up(machine, name, pe)[0]
                place = (info.index or 0) if info.shared_id is None else ~info.shared_id
                warner.read_by_host(pe, [place])
    wrong = any(each.mismatch for each in failures)
    return warnings_info(machine.image, warner.notices(finished, wrong))


def unsilenced(given: list[WarningInfo], silence: Sequence[WarningMatch]) -> list[WarningInfo]:
    return [each for each in paced(given) if not any(_matches(x, each) for x in silence)]


def failures(
    given: list[WarningInfo], expected: list[WarningMatch] | None, deny: Sequence[str], record: bool
) -> Iterator[Failure]:
    others = unsilenced(given, expected or ())
    if expected is None:
        for id in watching.denied(deny, others):
            yield Failure(field="deny", message=reports.denial_text(id))
        return
    missing = [x for x in paced(expected, 1) if not any(_matches(x, each) for each in given)]
    wrong = [f"expected {_text(each)}, which was not given" for each in missing[:_NAMED]]
    wrong += [f"{_text(each)} is not expected" for each in others[:_NAMED]]
    if wrong:
        found = [each.model_dump(include={"id", "line"}, exclude_none=True) for each in given]
        recorded = json.dumps(found) if record else None
        yield Failure(field="expect.warnings", message="; ".join(wrong), recorded=recorded)


def _matches(match: WarningMatch, warning: WarningInfo) -> bool:
    fields = (value in (None, getattr(warning, name)) for name, value in match if name != "id")
    return catalog.covers(match.id, warning.id) and all(fields)


def _text(warning: WarningMatch | WarningInfo) -> str:
    if isinstance(warning, WarningInfo):
        return " at ".join(filter(None, [warning.id, reports.place_text(warning)]))
    fields = [f"{name} {value}" for name, value in warning if name != "id" and value is not None]
    return " with ".join(filter(None, [warning.id, ", ".join(fields)]))
