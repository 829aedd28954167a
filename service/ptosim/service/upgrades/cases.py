"""What is to be upgraded: something to read, and a way to run it under any revision."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import NamedTuple

from ptosim.engine.check.knowledge import Held, Local, Scalars, parts
from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.registers import GPR_NAMES, HAND_SIZE, TILE_REGISTERS
from ptosim.engine.pace import paced
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run.machine import Machine
from ptosim.engine.state.options import TileNames
from ptosim.engine.upgrade.readings import Subject
from ptosim.schema.execution import DispatchRequest
from ptosim.schema.programs import ExecRequest
from ptosim.schema.scenarios import Scenario
from ptosim.schema.upgrades import UpgradeRequest
from ptosim.service.handlers import fetched, programs
from ptosim.service.lab.context import Context
from ptosim.service.scenarios.runs import documents_in, with_isa
from ptosim.service.scenarios.staging import Staged, stage
from ptosim.service.wire.programs import file_of, one_of, revision_for, submission_of

_INPUTS = "call", "gprs", "memory", "files", "arguments"


class Case(NamedTuple):
    revision: Revision
    """The one that it is written for."""
    stage: Callable[[Revision], Staged]
    """Gives the call a new machine."""
    has_inputs: bool
    subject: Subject | None
    """None for a direct instruction, or for several bundles with absolute tile names."""
    as_words: bool = False
    """The subject has a line for each of the program's words."""


def case_of(call: Context, request: UpgradeRequest) -> Case:
    one_of(request, "program", "assembly", "scenario")
    inputs = [name for name in _INPUTS if getattr(request, name)]
    if request.scenario is None:
        return _program(call, request, bool(inputs))
    if inputs:
        raise InvalidInput(inputs[0], "a scenario gives its own inputs")
    found = documents_in(call, request.scenario, "scenario")
    if len(found) != 1 or not isinstance(found[0].value, dict):
        raise InvalidInput(
            "scenario", "expected one scenario, with keys such as given and assembly"
        )
    return _scenario(call, Scenario.model_validate(with_isa(found[0].value, request.from_isa)))


def _program(call: Context, request: UpgradeRequest, has_inputs: bool) -> Case:
    launch = ExecRequest.model_construct(
        **{name: value for name, value in request if name in ExecRequest.model_fields}
    )

    def staged(revision: Revision) -> Staged:
        call.machine = programs.machine_for(call, launch, revision)
        programs.launch(call, launch)
        run = partial(fetched.observed, call, launch, DispatchRequest(session_id=""))
        return Staged(run, [], call.machine.pes, in_step=False)

    revision = revision_for(request, request.from_isa)
    allowed = programs.machine_for(call, launch, revision).options.allow
    gprs = {GPR_NAMES.index(name): x for name, x in request.gprs.items() if isinstance(x, int)}
    subject = Subject(file_of(request), request.name, Local(Scalars.holding(gprs)), allowed)
    return Case(revision, staged, has_inputs, subject)


def _scenario(call: Context, scenario: Scenario) -> Case:
    staged, machine = stage(call, scenario), call.machine
    case = Case(machine.revision, partial(stage, call, scenario, False), True, None)
    data = scenario.program or (scenario.assembly or "").encode(errors="replace")
    as_words = any([scenario.commands, scenario.code, scenario.bundles])
    if not (data := _words(call, scenario) if as_words else data):
        return case
    # A whole program's other registers hold only where it starts, and not in each function.
    named = scenario.given.gprs if scenario.given else ()
    gprs = [n for n, name in enumerate(GPR_NAMES) if staged.in_step or name in named]
    known = reduce(Local.join, (_known(machine, pe, gprs) for pe in staged.pes))
    subject = Subject(data, "<input>", known, machine.options.allow)
    # The linter knows only relative names. In one bundle, absolute ones can pass for those.
    absolute = machine.options.tile_names is TileNames.absolute
    if absolute and len(subject.under(case.revision).verdicts) > 1:
        return case
    return case._replace(subject=subject, as_words=as_words)


def _words(call: Context, scenario: Scenario) -> bytes:
    forms = {name: getattr(scenario, name) for name in ("commands", "code", "bundles")}
    request, revision = DispatchRequest.model_construct(**forms), call.machine.revision
    commands = submission_of(call, revision, request).commands
    words = map(revision.encodings.encode, paced(commands))
    return "".join(f".byte {str([*bytes(each)])[1:-1]}\n" for each in words).encode()


def _known(machine: Machine, pe: int, gprs: list[int]) -> Local:
    file, words = machine.state.tiles[pe], machine.state.scalars[pe].gprs
    ages: Sequence[Sequence[int]] = file.ages
    if machine.options.tile_names is TileNames.absolute:
        ages = [range(first, first + HAND_SIZE) for first in range(0, TILE_REGISTERS, HAND_SIZE)]
    tiles = [Held(parts(x.descriptor) if x.descriptor.allocated else {}) for x in file.registers]
    hands = (tuple(tiles[n] for n in hand) for hand in ages)
    return Local(Scalars.holding({n: words[n] for n in gprs}), tuple(hands))
