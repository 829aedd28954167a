"""A scenario's machine, made ready to run through the same handlers as a session's calls."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ptosim.engine.errors import InvalidInput
from ptosim.engine.revisions.revision import Revision
from ptosim.schema.execution import DispatchRequest, DispatchResult
from ptosim.schema.options import Bounds, SessionOptions
from ptosim.schema.programs import ExecRequest, ProgramResult
from ptosim.schema.scenarios import Given, Scenario, ScenarioLaunch
from ptosim.service.handlers import execution, fetched, programs, sessions
from ptosim.service.handlers.watching import pes_of
from ptosim.service.lab.context import Context
from ptosim.service.scenarios import given
from ptosim.service.scenarios.elements import NO_FILES
from ptosim.service.scenarios.expectations import is_of_a_process, within
from ptosim.service.wire.programs import Submission, one_of, submission_of

_FORMS = "bundles", "commands", "code", "assembly", "instruction"
Ran = tuple[DispatchResult, ProgramResult | None]
"""The second says how a program ended that was fetched from memory."""


class Staged(NamedTuple):
    run: Callable[[], Ran]
    given: list[range]
    """The memory that the scenario has filled."""
    pes: tuple[int, ...]
    in_step: bool
    """Whether the PEs share one stream of commands, or else each fetches for itself."""
    commands: Callable[[], Submission] | None = None
    """That stream."""


def stage(
    call: Context, scenario: Scenario, trace: bool = False, revision: Revision | None = None
) -> Staged:
    """Give the call a new machine, with the scenario's program and given state.

    A `revision` takes the place of the scenario's.
    """
    for field in "assembly", "program":
        if getattr(scenario, f"{field}_file") is not None:
            raise InvalidInput(f"{field}_file", f"{NO_FILES} `{field}`")
    call.tick()
    state = scenario.given or Given.model_validate({})
    whole = scenario.program is not None or scenario.launch or state.files
    if whole or (scenario.expect and is_of_a_process(scenario.expect)):
        return _launch(call, scenario, state, trace, revision)
    return _dispatch(call, scenario, state, trace, revision)


def _launch(
    call: Context, scenario: Scenario, state: Given, trace: bool, revision: Revision | None
) -> Staged:
    """A whole program, with the start and the defaults of `ptosim exec`."""
    if (form := one_of(scenario, "program", *_FORMS)) not in ("program", "assembly"):
        raise InvalidInput(str(form), "a whole program is `assembly` or `program`, or their file")
    if "pe" in scenario.model_fields_set:
        raise InvalidInput("pe", "a whole program starts on `launch.pes` PEs")
    options = scenario.options or SessionOptions()
    request = ExecRequest.model_construct(
        **{name: getattr(options, name) for name in options.model_fields_set},
        **dict(scenario.launch or ScenarioLaunch()),
        program=scenario.program,
        assembly=scenario.assembly,
        files=given.files_of(state),
    )
    call.machine = programs.machine_for(call, request, revision)
    placed = partial(within, "launch", only=ScenarioLaunch.model_fields)
    with placed():
        programs.launch(call, request)
        filled = given.set_up(call, state)

    def run() -> Ran:
        with placed():
            return fetched.observed(call, request, DispatchRequest(session_id="", trace=trace))

    return Staged(run, filled, call.machine.pes, in_step=False)


def _dispatch(
    call: Context, scenario: Scenario, state: Given, trace: bool, revision: Revision | None
) -> Staged:
    call.machine = sessions.new_machine(call, scenario.options or SessionOptions(), revision)
    forms = {name: getattr(scenario, name) for name in _FORMS}
    request = DispatchRequest.model_construct(session_id="", pe=scenario.pe, trace=trace, **forms)
    read = partial(submission_of, call, call.machine.revision, request)
    text = None if scenario.assembly is None else read()
    if text and not text.straight:
        code = [each.span for each in fetched.place(call, request).segments if each.executable]
        filled = given.set_up(call, state, reserved=code)
        fetching = partial(fetched.observed, call, Bounds(), request)
        return Staged(fetching, filled, pes_of(request), in_step=False)
    filled = given.set_up(call, state)

    def run() -> Ran:
        if scenario.query and all(each is None for each in forms.values()):
            return DispatchResult(flags=0, bundles=[]), None
        program = text or read()
        whole = program._replace(whole=bool(program.commands))
        return execution.in_order(call, request, whole), None

    return Staged(run, filled, pes_of(request), True, lambda: text or read())
