"""Running programs, the open bundle, the last fault, and queries."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import takewhile
from typing import Any

from attrs import evolve

from ptosim.engine.errors import InvalidInput, NeedsAddress, Unimplemented
from ptosim.engine.isa.commands import Command, Opening, Stop
from ptosim.engine.isa.controls import Axis
from ptosim.engine.ops import queries
from ptosim.engine.revisions.fetching import SELECTOR
from ptosim.engine.state.fault import Fault as EngineFault
from ptosim.schema.common import ChangeRequest, Empty, SessionRequest
from ptosim.schema.execution import (
    CHECKS,
    BindBundleRequest,
    BundleState,
    CommitBundleRequest,
    DispatchRequest,
    DispatchResult,
    Fault,
    FaultState,
    Instruction,
    QueryRequest,
    QueryResult,
    Wait,
)
from ptosim.service.handlers import fetched, watching
from ptosim.service.handlers.tiles import register_of
from ptosim.service.lab.context import Context
from ptosim.service.wire.errors import Reason, ServiceError
from ptosim.service.wire.programs import STOP, Submission, header_of, instruction_of, submission_of
from ptosim.service.wire.records import record_of
from ptosim.service.wire.results import Results
from ptosim.service.wire.views import fault_info, warnings_info

_ARGUMENTS = sorted({name for names in CHECKS.values() for name in names})


def dispatch(call: Context, request: DispatchRequest) -> DispatchResult:
    """Run a program up to its first fault. The bundles before that stay committed."""
    program = submission_of(call, call.machine.revision, request)
    return in_order(call, request, program) if program.straight else fetched.dispatch(call, request)


def in_order(call: Context, request: DispatchRequest, program: Submission) -> DispatchResult:
    """Commands one after another, with no addresses, or else the direct instruction."""
    if request.instruction is None:
        run = partial(_run, call, request, program, request.first_command, request.max_bundles)
    else:
        run = partial(_execute, call, request, request.instruction, program)
    return _watched(call, request, run)


def _execute(
    call: Context, request: DispatchRequest, direct: Instruction, program: Submission
) -> DispatchResult:
    if request.first_command:
        raise InvalidInput("first_command", "a direct instruction has no commands")
    machine, results = call.machine, Results(call, request, program)
    instruction = instruction_of(machine.revision, direct)
    fault = machine.execute(instruction, results.observe, request.pe)
    return _finish(call, request, results, fault_info(machine, fault) if fault else None)


def bind_bundle(call: Context, request: BindBundleRequest) -> BundleState:
    """Open a bundle from binding records, in place of any open one. It does not run yet."""
    machine = call.machine
    machine.bundle = None
    header = header_of(machine.revision, request.bundle, "bundle")
    if fault := machine.dispatch(header, lambda step: None):
        return BundleState(fault=fault_info(machine, fault))
    return get_bundle(call, request)


def get_bundle(call: Context, request: SessionRequest) -> BundleState:
    """Show the open bundle as binding records."""
    if bundle := call.machine.bundle:
        return BundleState(bundle=record_of(call.machine, (bundle.start, *bundle.commands)))
    return BundleState()


def drop_bundle(call: Context, request: ChangeRequest) -> Empty:
    """Drop the open bundle without running it."""
    call.machine.bundle = None
    return Empty()


def commit_bundle(call: Context, request: CommitBundleRequest) -> DispatchResult:
    """Run the open bundle, as a BSTOP does."""
    return _watched(call, request, partial(_run, call, request, Submission((STOP,))))


def get_fault(call: Context, request: SessionRequest) -> FaultState:
    """Show the last fault."""
    fault = call.machine.last_fault
    return FaultState(fault=fault_info(call.machine, fault) if fault else None)


def clear_fault(call: Context, request: ChangeRequest) -> Empty:
    """Forget the last fault."""
    call.machine.last_fault = None
    return Empty()


def query(call: Context, request: QueryRequest) -> QueryResult:
    """Ask one of the specification's four payload predicates."""
    needed = CHECKS[request.check]
    for name in _ARGUMENTS:
        if (getattr(request, name) is None) == (name in needed):
            raise InvalidInput(name, f"{request.check} takes {', '.join(needed)}")
    arguments = {name: _argument(call, request, name) for name in needed}
    cause = getattr(queries, request.check)(**arguments)
    return QueryResult(answer=cause is None, cause=cause and fault_info(call.machine, cause))


def _argument(call: Context, request: QueryRequest, name: str) -> Any:
    value = getattr(request, name)
    if name in ("axis", "extent"):
        return Axis[value] if name == "axis" else value
    file = call.machine.state.tiles[request.pe]
    return file.registers[register_of(file, value, name)]


def _watched(
    call: Context, options: CommitBundleRequest, run: Callable[[], DispatchResult]
) -> DispatchResult:
    if not options.warnings:
        return run()
    with watching.in_session(call.machine, watching.pes_of(options), in_step=True) as found:
        result = run()
    return result.model_copy(update={"warnings": [*result.warnings, *warnings_info(None, found)]})


def _run(
    call: Context,
    options: CommitBundleRequest,
    program: Submission,
    first: int = 0,
    most: int | None = None,
) -> DispatchResult:
    machine, results = call.machine, Results(call, options, program)
    last = len(program.commands) - 1
    if first > last + 1:
        raise InvalidInput("first_command", f"expected 0..{last + 1}, found {first}")
    commands: Iterable[Command] = program.commands[first:]
    if most:
        commands = takewhile(lambda _: len(results.bundles) < most, commands)
    call.foresee(lengthy=last > 256)
    try:
        fault = machine.dispatch(
            commands,
            results.observe,
            options.pe,
            first=first,
            lines=program.lines,
            observe_many=results.observe_many,
        )
        results.notices += machine.notices or ()
        if len(results.bundles) == most and not fault:
            if results.position < last or (program.whole and machine.bundle):
                results.next_command = results.position + 1
        elif program.whole and not (fault or machine.waiting):
            results.closing = True
            if fault := machine.dispatch((), results.observe, options.pe, close=True):
                fault = machine.last_fault = evolve(fault, command=last)
            results.notices += machine.notices or ()
    except Unimplemented as error:
        position = last if results.closing else error.command or 0
        line = program.line(position)
        lack = f"{error.name} needs an address, which a dispatch's words lack; {fetched.INSTEAD}"
        message = lack if isinstance(error, NeedsAddress) else str(error)
        message = f"line {line}: {message}" if line else message
        raise ServiceError(Reason.UNIMPLEMENTED, message, command=position, line=line) from None
    placed, waiting = _placed(call, fault, program, results.closing) if fault else None, None
    if wait := machine.waiting:
        position = last if results.closing else wait.command
        waiting = Wait(
            shared_id=wait.shared_id,
            command=position,
            bundle_index=program.bundle_index(position),
            line=program.opening_line(position, results.closing),
        )
    return _finish(call, options, results, placed, waiting)


def _placed(call: Context, fault: EngineFault, program: Submission, closing: bool) -> Fault:
    """A bundle that fails to commit is blamed at its BSTART's line, not at whatever ended it."""
    position = fault.command or 0
    commits = isinstance(program.commands[position], Opening | Stop)
    refused = fault.rule.id == SELECTOR.id  # before it could commit anything
    at_commit = closing or (commits and bool(fault.bundle) and not refused)
    line = program.opening_line(position, closing) if at_commit else program.line(position)
    return fault_info(call.machine, fault, line=line, bundle_index=program.bundle_index(position))


def _finish(
    call: Context,
    options: CommitBundleRequest,
    results: Results,
    fault: Fault | None,
    waiting: Wait | None = None,
) -> DispatchResult:
    call.keep = not options.check_only
    return DispatchResult(
        fault=fault,
        waiting=waiting,
        next_command=results.next_command,
        flags=results.flags,
        bundles=results.bundles,
        warnings=warnings_info(None, results.notices) if results.notices else [],
    )
