"""Dispatched text that needs addresses, because it branches, calls or holds data.

It is put in memory, out of the way, and fetched from there like any program. It has the session's
registers and tiles, and no stack or host of its own.
"""

from ptosim.engine import loader
from ptosim.engine.errors import InvalidInput, LimitExceeded
from ptosim.engine.run.image import Image
from ptosim.schema.execution import CommitBundleRequest, DispatchRequest, DispatchResult
from ptosim.schema.options import Bounds, Launch
from ptosim.schema.programs import ProgramResult
from ptosim.service.handlers import programs
from ptosim.service.lab.context import Context
from ptosim.service.wire import reports
from ptosim.service.wire.outcomes import program_result
from ptosim.service.wire.results import FetchedResults

INSTEAD = "load it with :load and run it with :resume"


def dispatch(call: Context, request: DispatchRequest) -> DispatchResult:
    """Afterwards the session has its results, and nothing else of it."""
    machine, before = call.machine, call.machine.fork()
    for field in "first_command", "max_bundles":
        if getattr(request, field):
            raise InvalidInput(field, f"this text needs addresses; to step, {INSTEAD}")
    if machine.image or machine.bundle:
        hindrance = "a bundle is open" if machine.bundle else "another program is loaded"
        raise InvalidInput("assembly", f"it needs addresses, and {hindrance}; {INSTEAD}")
    place(call, request)
    result, ending = observed(call, Bounds(), request, listing=True)
    if ending.limit:
        raise LimitExceeded(ending.limit, getattr(call.limits, ending.limit))
    if ending.outcome == "deadlock":
        raise InvalidInput("assembly", "it " + "; ".join(reports.ending_lines(ending)))
    machine.unload(before.state.scalars)
    machine.process = before.process
    call.keep = not request.check_only
    return result


def place(call: Context, request: DispatchRequest) -> Image:
    call.foresee(lengthy=True)
    source = Launch.model_construct(assembly=request.assembly or "", name="<input>")
    return programs.launch(call, source, request.pe, loader.load)


def observed(
    call: Context, bounds: Bounds, options: CommitBundleRequest, listing: bool = False
) -> tuple[DispatchResult, ProgramResult]:
    """Run what is loaded, and tell of it as a dispatch would. A trace lists the bundles too."""
    machine, results = call.machine, FetchedResults(call, options, call.machine)
    observers = (results.observe, results.observe_many) if listing or options.trace else ()
    outcome = programs.run_session(call, bounds, options.warnings, *observers)
    image = machine.image
    ending = program_result(machine, outcome, image.warnings if image else ())
    result = DispatchResult(
        fault=ending.fault, flags=outcome.flags, bundles=results.bundles, warnings=ending.warnings
    )
    return result, ending
