"""Whole programs: loading one, running it from its PCs, and both in one call."""

import math
from collections.abc import Callable
from functools import partial
from time import perf_counter

from attrs import evolve

from ptosim.engine import loader
from ptosim.engine.bundle.part import Agent, participants
from ptosim.engine.diagnose.history.courses import ENDLESS
from ptosim.engine.diagnose.territory import Territory
from ptosim.engine.diagnose.warner import Warner
from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.registers import PES
from ptosim.engine.pace import paced
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run import process
from ptosim.engine.run.headers import ManyObserver, Observer
from ptosim.engine.run.image import Image
from ptosim.engine.run.machine import Machine
from ptosim.engine.run.outcome import Outcome
from ptosim.engine.run.pauses import Pauses
from ptosim.schema.common import ChangeRequest, Empty, SessionRequest
from ptosim.schema.options import Bounds, Launch
from ptosim.schema.programs import (
    ExecRequest,
    ExecResult,
    FileList,
    LoadRequest,
    LoadResult,
    ResumeRequest,
    ResumeResult,
    SymbolInfo,
)
from ptosim.service.handlers import sessions, watching
from ptosim.service.lab.context import Context
from ptosim.service.wire import debugging
from ptosim.service.wire.outcomes import program_result
from ptosim.service.wire.programs import file_of, reading, revision_for
from ptosim.service.wire.symbols import address_for, address_of, span_of, symbol_of, words_of
from ptosim.service.wire.views import warnings_info

_ORIGIN, _ALIGNMENT = 0x7F00_0000, 64
_Loader = Callable[[bytes, str, Revision, int], Image]


def load_program(call: Context, request: LoadRequest) -> LoadResult:
    """Place an ELF file, a listing or assembly, start its PEs, and turn on host services."""
    if request.pe is not None and (request.pes or request.call):
        raise InvalidInput("pe", "it takes the place of `pes` and `call`")
    if request.pe is not None and (old := call.machine.process) and not old.host:
        call.machine.unload()  # it lies just where this one will
    image = launch(call, request, request.pe)
    code = (
        debugging.code_of(file_of(request), image, call.machine.revision)
        if request.with_code
        else None
    )
    symbols = [
        SymbolInfo(name=name, address=each.address, size=each.size)
        for name, each in paced(image.symbols.items())
    ]
    warnings = warnings_info(image, image.warnings)
    return LoadResult(entry=image.entry, symbols=symbols, warnings=warnings, code=code)


def unload_program(call: Context, request: ChangeRequest) -> Empty:
    """Take the program away, and clear its segments. Registers, tiles and other memory stay."""
    call.machine.unload()
    return Empty()


def resume_program(call: Context, request: ResumeRequest) -> ResumeResult:
    """Run from the PCs until a pause, a limit, a fault or the end."""
    log = debugging.ResumeLog(call, call.machine, request)
    pauses = debugging.pauses_of(call.machine, request)
    outcome = run_session(call, request, request.warnings, log.observer, None, pauses)
    return log.added_to(program_result(call.machine, outcome))


def read_files(call: Context, request: SessionRequest) -> FileList:
    """Give the files that the program has written."""
    return FileList(files=written_files(call.machine))


def exec_program(call: Context, request: ExecRequest) -> ExecResult:
    """Load a program and run it, on a throw-away session."""
    call.machine = machine = machine_for(call, request)
    image = launch(call, request)
    spans = {}
    for number, where in enumerate(paced(request.dump)):
        spans[where] = span_of(image, where, field := f"dump[{number}]")
        sessions.require_inside(machine, *spans[where], field)
    call.limits.require("max_body_bytes", sum(length for _, length in spans.values()))
    outcome = _run_whole(call, request) if request.warnings or request.deny else run(call, request)
    result = program_result(machine, outcome, image.warnings)
    return ExecResult.model_construct(
        **dict(result),
        denied=watching.denied(request.deny, result.warnings),
        gprs=[sessions.gprs_of(machine, each.pe) for each in outcome.pes],
        dumps={where: machine.state.memory.read(*span) for where, span in spans.items()},
        files=written_files(machine),
    )


def machine_for(call: Context, request: ExecRequest, revision: Revision | None = None) -> Machine:
    if request.allow is None:
        request = request.model_copy(update={"allow": [] if request.strict else ["toolchain"]})
    return sessions.new_machine(call, request, revision or revision_for(request, request.isa))


def launch(
    call: Context, request: Launch, agent: Agent | None = None, load: _Loader = loader.load_fragment
) -> Image:
    """Load a program into the call's machine, with the memory and registers that it starts with.

    With an `agent` it starts as a dispatch does, and is read by `load`.
    """
    machine, limits = call.machine, call.limits
    with reading(request):
        file = file_of(request), request.name, machine.revision
        if agent is None:
            image = loader.load(*file)
            pes = tuple(PES[: request.pes or (1 if request.call else len(PES))])
        else:
            image = _out_of_the_way(call, partial(load, *file))
            pes = tuple(participants(agent, None))
        if isinstance(request, ExecRequest):
            overruled = loader.overruled(request.isa, machine.revision)
            image = evolve(image, warnings=overruled + image.warnings)
        if request.call:
            symbol_of(image, request.call, "call")
        start = process.Launch(
            pes=pes,
            bare=agent is not None,
            call=request.call,
            strict=request.strict,
            gprs=words_of(request.gprs, image),
            files=request.files,
            arguments=tuple(request.arguments),
            max_output_bytes=limits.max_output_bytes,
            max_file_bytes=limits.max_file_bytes,
        )
        machine.load(image, start)
    for number, piece in enumerate(paced(request.memory)):
        field = f"memory[{number}].address"
        address = address_for(image, piece.address, len(piece.data), field)
        sessions.require_inside(machine, address, len(piece.data), field)
        machine.state.memory.write(address, piece.data)
    return image


def _out_of_the_way(call: Context, load_at: Callable[[int], Image]) -> Image:
    memory, image = call.machine.state.memory, load_at(_ORIGIN)
    if (excess := max(each.span.stop for each in image.segments) - memory.size) > 0:
        image = load_at(max(0, _ORIGIN - excess) // _ALIGNMENT * _ALIGNMENT)
    call.limits.require("max_body_bytes", sum(each.size for each in image.segments))
    if any(memory.read(each.address, each.size).strip(b"\0") for each in image.segments):
        cause = f"it would overlap data at {image.entry:#x}; load it as a whole program, with :load"
        raise InvalidInput("file", cause)
    return image


def run(
    call: Context,
    bounds: Bounds,
    observe: Observer | None = None,
    observe_many: ManyObserver | None = None,
    pauses: Pauses | None = None,
) -> Outcome:
    """When its time is up it pauses, with all that it has done, where other calls are refused."""
    machine, stop = call.machine, stop_of(call.machine, bounds)
    until, limit = min(
        (call.take_deadline(), "max_dispatch_seconds"),
        (perf_counter() + (bounds.max_seconds or math.inf), "max_seconds"),
    )
    outcome = machine.resume(
        steps_of(bounds), stop, observe, lambda _: perf_counter() > until, observe_many, pauses
    )
    return evolve(outcome, limit=limit) if outcome.limit == "pause" else outcome


def steps_of(bounds: Bounds) -> int:
    return ENDLESS if bounds.max_steps is None else min(bounds.max_steps, ENDLESS)


def stop_of(machine: Machine, bounds: Bounds) -> int | None:
    return None if bounds.stop is None else address_of(machine.image, bounds.stop, "stop")


def given_memory(machine: Machine, request: Launch) -> list[range]:
    """What `launch` has written for this request, beside the program."""
    starts = ((address_of(machine.image, each.address, "memory"), each) for each in request.memory)
    return [range(start, start + len(each.data)) for start, each in starts]


def run_session(
    call: Context,
    bounds: Bounds,
    warnings: bool,
    observe: Observer | None = None,
    observe_many: ManyObserver | None = None,
    pauses: Pauses | None = None,
) -> Outcome:
    if not warnings:
        return run(call, bounds, observe, observe_many, pauses)
    with watching.in_session(call.machine, call.machine.pes, in_step=False) as found:
        outcome = run(call, bounds, observe, observe_many, pauses)
    return evolve(outcome, warnings=(*outcome.warnings, *found))


def _run_whole(call: Context, request: ExecRequest) -> Outcome:
    """With warnings, on a machine that nobody will see again."""
    machine, given = call.machine, given_memory(call.machine, request)
    warner = Warner(machine, Territory(given), machine.pes, in_step=False)
    with machine.watched(warner):
        outcome = run(call, request)
    found = warner.notices(finished=outcome.kind in ("exited", "returned"))
    return evolve(outcome, warnings=(*outcome.warnings, *found))


def written_files(machine: Machine) -> dict[str, bytes]:
    if not (host := machine.process and machine.process.host):
        return {}
    return {name: bytes(host.files.contents[name]) for name in sorted(host.files.written)}
