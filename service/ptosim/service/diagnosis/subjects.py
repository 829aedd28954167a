"""A scenario or a program, made ready to run as often as is needed."""

from collections.abc import Iterator, Sequence
from time import perf_counter
from typing import NamedTuple

from ptosim.engine.diagnose.history.courses import Allowance, Course, Dispatched, Fetched
from ptosim.engine.diagnose.history.history import Checkpoint, History
from ptosim.engine.diagnose.territory import own_memory
from ptosim.engine.errors import InvalidInput
from ptosim.engine.run.image import Image
from ptosim.engine.run.machine import Machine
from ptosim.schema.diagnosis import Subject
from ptosim.schema.fields import Agent
from ptosim.schema.options import Bounds
from ptosim.schema.scenarios import Scenario
from ptosim.service.handlers import programs
from ptosim.service.lab.context import Context
from ptosim.service.scenarios.runs import documents_in
from ptosim.service.scenarios.staging import stage
from ptosim.service.wire import reports
from ptosim.service.wire.outcomes import program_result
from ptosim.service.wire.programs import Submission, one_of
from ptosim.service.wire.views import fault_info


class Prepared(NamedTuple):
    history: History
    given: Sequence[range]
    """The memory that held something before the run, beside a loaded program's own."""
    scenario: Scenario | None = None

    @property
    def image(self) -> Image | None:
        return self.history.start.machine.image

    def was_given(self, address: int) -> bool:
        spans = *self.given, *own_memory(self.history.start.machine)
        return any(address in each for each in spans)


def prepare(call: Context, subject: Subject) -> Prepared:
    one_of(subject, "scenario", "exec")
    call.foresee(lengthy=True)
    if request := subject.exec:
        call.machine = programs.machine_for(call, request)
        programs.launch(call, request)
        given = programs.given_memory(call.machine, request)
        return Prepared(History(fetched(call.machine, request)), given)
    found = documents_in(call, subject.scenario or b"", "scenario")
    if len(found) != 1 or not isinstance(found[0].value, dict):
        raise InvalidInput("scenario", "expected one, with keys such as given, assembly and expect")
    scenario = Scenario.model_validate(found[0].value)
    if scenario.instruction:
        raise InvalidInput("instruction", "a direct instruction has no history; give a program")
    staged = stage(call, scenario)
    if staged.commands:
        course = dispatched(call.machine, staged.commands(), scenario.pe, Bounds())
    else:
        course = fetched(call.machine, scenario.launch or Bounds())
    return Prepared(History(course), staged.given, scenario)


def fetched(machine: Machine, bounds: Bounds) -> Course:
    return Fetched(machine, *_limits(bounds), programs.stop_of(machine, bounds))


def dispatched(machine: Machine, program: Submission, agent: Agent, bounds: Bounds) -> Course:
    return Dispatched(machine, *_limits(bounds), program.commands, program.lines, agent)


def _limits(bounds: Bounds) -> tuple[int, Allowance]:
    return programs.steps_of(bounds), Allowance(bounds.max_seconds, perf_counter())


def trouble(end: Checkpoint) -> str | None:
    """What cut a run short, or made it fail."""
    return "\n".join(_trouble(end)) or None


def _trouble(end: Checkpoint) -> Iterator[str]:
    machine, outcome = end.machine, end.leg.outcome if end.leg else None
    if outcome and outcome.kind == "limit" and outcome.limit == "max_steps":
        yield f"The run was stopped after {end.step:,} steps."
    elif outcome and (outcome.exit_status or outcome.kind in ("fault", "limit", "deadlock")):
        result = program_result(machine, outcome).model_copy(update={"steps": end.step})
        yield "The program " + "\n".join(reports.ending_lines(result)).removesuffix(".") + "."
        yield from [reports.fault_text(result.fault)] if result.fault else ()
    elif fault := machine.last_fault:
        line = machine.site.line if machine.site and fault.bundle else None
        yield "The program faulted."
        yield reports.fault_text(fault_info(machine, fault, line=line))
    elif machine.waiting:
        yield f"The program stopped to wait for S{machine.waiting.shared_id}."
