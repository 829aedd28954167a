"""One case under two revisions, and the first result that differs."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from ptosim.engine.asm import AssemblyError
from ptosim.engine.bundle.watcher import Watcher
from ptosim.engine.errors import InvalidInput, LimitExceeded, Unimplemented
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run.machine import Machine
from ptosim.engine.state.site import Site
from ptosim.engine.upgrade import results
from ptosim.engine.upgrade.results import Contrast, Result
from ptosim.schema.execution import DispatchResult
from ptosim.schema.programs import ProgramResult
from ptosim.service.handlers.programs import written_files
from ptosim.service.lab.context import Context
from ptosim.service.upgrades.cases import Case
from ptosim.service.wire.errors import Reason, ServiceError

_SHOWN = 200


class Ending(NamedTuple):
    text: str
    """It can follow "it"."""
    site: Site = Site()
    pe: int | None = None
    machine: Machine | None = None
    """None if the program was refused."""
    output: tuple[tuple[str, object], ...] = ()
    """What else it gave, each with its name."""
    refusal: InvalidInput | None = None
    unknown: bool = False
    """It came to something that ptosim does not implement."""


class Parting(NamedTuple):
    """Where two runs first differ."""

    contrast: Contrast
    site: Site
    pe: int | None
    shows: Callable[[Revision], bool]
    """Whether a run under some revision differs from the older one in the same place."""


class Runs:
    """Its methods raise LimitExceeded when time is up."""

    def __init__(self, call: Context, case: Case) -> None:
        self.call, self.case = call, case
        self.before = self.ending(case.revision)

    def ending(
        self, revision: Revision, watch: Callable[[Machine], Watcher] | None = None
    ) -> Ending:
        try:
            staged, machine = self.case.stage(revision), self.call.machine
            with machine.watched(watch and watch(machine)):
                result, ended = staged.run()
        except AssemblyError as error:
            return Ending(f"does not assemble: {error.message}", Site(error.line))
        except InvalidInput as error:
            return Ending(f"is refused: {error}", refusal=error)
        except (Unimplemented, ServiceError) as error:
            if isinstance(error, ServiceError) and error.reason is not Reason.UNIMPLEMENTED:
                raise
            return Ending(f"cannot be run: {error}", unknown=True)
        if ended and ended.limit not in (None, "max_steps"):
            raise LimitExceeded(ended.limit, getattr(self.call.limits, ended.limit, 0))
        output: dict[str, object] = {"the output": ended and ended.stdout}
        output["the tile flags"] = result.flags
        output |= {f"the file {name}": data for name, data in written_files(machine).items()}
        ending = Ending(_how(result, ended), machine=machine, output=tuple(output.items()))
        if fault := result.fault:
            return ending._replace(site=Site(fault.line, fault.pc, fault.command), pe=fault.pe)
        return ending

    def parting(self, new: Revision, after: Ending) -> Parting | None:
        """Only runs that end differently are watched, since that is slow."""
        if not (last := self._last(after)):
            return None
        if after.machine:
            with suppress(LimitExceeded):
                if earlier := self._first(new):
                    return earlier
        return Parting(last, after.site, after.pe, lambda x: self._last(self.ending(x)) == last)

    def _last(self, after: Ending) -> Contrast | None:
        return next(_contrasts(self.before, after), None)

    def _first(self, new: Revision) -> Parting | None:
        rerun = partial(self.ending, self.case.revision)
        journal = results.journal(rerun)

        def departure(revision: Revision) -> Result | None:
            return results.first(partial(self.ending, revision), partial(results.departs, journal))

        def is_there(result: Result | None) -> bool:
            return bool(result and found and (result.pe, result.number) == (found.pe, found.number))

        if not (found := departure(new)):
            return None
        earlier = results.first(rerun, is_there)
        assert earlier, "a run can be repeated"
        contrast = results.contrast(earlier, found)
        return Parting(contrast, found.site, found.pe, lambda step: is_there(departure(step)))


def _how(result: DispatchResult, ended: ProgramResult | None) -> str:
    if result.fault:
        return f"faults with {result.fault.rule}"
    if not ended:
        return "waits for a Shared tile" if result.waiting else "runs to its end"
    return {
        "exited": f"exits with status {ended.exit_status}",
        "returned": "returns",
        "stopped": "stops",
        "deadlock": "deadlocks",
    }.get(ended.outcome, "reaches max_steps")


def _contrasts(before: Ending, after: Ending) -> Iterator[Contrast]:
    if before[:2] != after[:2] or not (before.machine and after.machine):
        yield Contrast("the ending", _placed(before), _placed(after))
        return
    images = filter(None, (before.machine.image, after.machine.image))
    code = [each.span for image in images for each in image.segments if each.executable]
    yield from results.contrasts(before.machine, after.machine, code)
    ours, theirs = dict(before.output), dict(after.output)
    for name in ours | theirs:
        if ours.get(name) != theirs.get(name):
            yield Contrast(name, *(repr(each.get(name))[:_SHOWN] for each in (ours, theirs)))


def _placed(ending: Ending) -> str:
    faults = ending.machine and ending.site != Site()
    return f"it {ending.text} at {ending.site}" if faults else f"it {ending.text}"
