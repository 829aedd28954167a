"""Dispatched text that needs addresses, because it branches, calls or holds data.

It is put in memory, out of the way, and fetched from there like any program. It has the session's
registers and tiles, and no stack or host of its own.
"""

from ptosim.engine import loader
from ptosim.engine.errors import InvalidInput, LimitExceeded
from ptosim.engine.run.image import Image
from ptosim.engine.run.machine import Machine
from ptosim.engine.run.process import Launch
from ptosim.schema.execution import CommitBundleRequest, DispatchRequest, DispatchResult
from ptosim.schema.options import Bounds
from ptosim.schema.programs import ProgramResult
from ptosim.service.handlers import programs, watching
from ptosim.service.lab.context import Context
from ptosim.service.wire import reports
from ptosim.service.wire.outcomes import program_result
from ptosim.service.wire.results import FetchedResults
from ptosim.service.wire.symbols import image_of

ORIGIN = 0x7F00_0000
_ALIGNMENT = 64
INSTEAD = "load it with :load and run it with :resume"


def dispatch(call: Context, request: DispatchRequest) -> DispatchResult:
    """Afterwards the session has its results, and nothing else of it."""
    machine, before = call.machine, call.machine.fork()
    for field in "first_command", "max_bundles":
        if getattr(request, field):
            raise InvalidInput(field, f"this text needs addresses; to step, {INSTEAD}")
    if image_of(machine) or machine.bundle:
        hindrance = "a bundle is open" if machine.bundle else "another program is loaded"
        raise InvalidInput("assembly", f"it needs addresses, and {hindrance}; {INSTEAD}")
    image = place(call, request)
    result, ending = observed(call, Bounds(), request, listing=True)
    if ending.limit:
        raise LimitExceeded(ending.limit, getattr(call.limits, ending.limit))
    if ending.outcome == "deadlock":
        raise InvalidInput("assembly", "it " + "; ".join(reports.ending_lines(ending)))
    _withdraw(machine, before, image)
    call.keep = not request.check_only
    return result


def place(call: Context, request: DispatchRequest) -> Image:
    call.foresee(lengthy=True)
    machine, data = call.machine, (request.assembly or "").encode(errors="replace")
    memory = machine.state.memory
    try:
        image = loader.load(data, "<input>", machine.revision, ORIGIN)
        if (excess := max(each.span.stop for each in image.segments) - memory.size) > 0:
            origin = max(0, ORIGIN - excess) // _ALIGNMENT * _ALIGNMENT
            image = loader.load(data, "<input>", machine.revision, origin)
        call.limits.require("max_body_bytes", sum(each.size for each in image.segments))
        if any(memory.read(each.address, each.size).strip(b"\0") for each in image.segments):
            raise InvalidInput("file", f"it would overlap data at {image.entry:#x}; {INSTEAD}")
        machine.load(image, Launch(watching.pes_of(request), bare=True))
    except InvalidInput as error:
        raise InvalidInput("assembly", error.cause) from None
    return image


def observed(
    call: Context, bounds: Bounds, options: CommitBundleRequest, listing: bool = False
) -> tuple[DispatchResult, ProgramResult]:
    """Run what is loaded, and tell of it as a dispatch would. A trace lists the bundles too."""
    machine, results = call.machine, FetchedResults(call, options, call.machine)
    observers = (results.observe, results.observe_many) if listing or options.trace else ()
    outcome = programs.run_session(call, bounds, options.warnings, *observers)
    image = image_of(machine)
    ending = program_result(machine, outcome, image.warnings if image else ())
    result = DispatchResult(
        fault=ending.fault, flags=outcome.flags, bundles=results.bundles, warnings=ending.warnings
    )
    return result, ending


def _withdraw(machine: Machine, before: Machine, image: Image) -> None:
    for segment in image.segments:
        machine.state.memory.fill(segment.address, segment.size, 0)
    for old, new in zip(before.state.scalars, machine.state.scalars, strict=True):
        old.take_values(new)
    machine.state.scalars, machine.process = before.state.scalars, before.process
