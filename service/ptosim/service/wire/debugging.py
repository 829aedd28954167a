"""What a debugger asks of a load and of a resume."""

import re
from collections import deque
from typing import cast

from ptosim.engine import loader
from ptosim.engine.bundle.commit import Step
from ptosim.engine.bundle.run import Run
from ptosim.engine.diagnose.pools import Pool, Pools
from ptosim.engine.errors import InvalidInput
from ptosim.engine.pace import paced
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run.headers import Observer
from ptosim.engine.run.image import Image
from ptosim.engine.run.machine import Machine
from ptosim.engine.run.pauses import Goal, Pauses, Unit
from ptosim.engine.state.site import Site
from ptosim.schema.execution import BundleResult, CommitBundleRequest, MemoryAccess, Origins, Trace
from ptosim.schema.programs import (
    PoolSample,
    PoolUse,
    ProgramCode,
    ProgramResult,
    RecentBundles,
    ResumeRequest,
    ResumeResult,
)
from ptosim.service.wire.budget import Budget
from ptosim.service.wire.programs import Submission
from ptosim.service.wire.results import Results
from ptosim.service.wire.symbols import address_of
from ptosim.service.wire.views import place_info

_LISTED = re.compile(r" *([0-9a-f]+): ")
_MOST_SAMPLES = 500
_ENOUGH_ORIGINS = 1 << 15
"""Once a PE's newer bundles have given this many, its older ones give none."""


def code_of(file: bytes, image: Image, revision: Revision) -> ProgramCode:
    listing, lines = None, image.lines
    if loader.is_elf(file):
        listing = loader.listing(file, image.name, revision).lstrip("\n")
        matches = enumerate(map(_LISTED.match, paced(listing.split("\n"))), 1)
        lines = {int(match[1], 16): line for line, match in matches if match}
    return ProgramCode.model_construct(
        listing=listing, addresses=list(lines), lines=list(lines.values())
    )


def pauses_of(machine: Machine, request: ResumeRequest) -> Pauses | None:
    if request.step and request.pe not in machine.pes:
        raise InvalidInput("pe", f"PE{request.pe} was not started, so it cannot step")
    goal = Goal(request.pe, cast("Unit", request.step), request.count) if request.step else None
    breakpoints = [
        address_of(machine.image, each, f"breakpoints[{number}]")
        for number, each in enumerate(request.breakpoints)
    ]
    return Pauses(breakpoints, goal) if breakpoints or goal else None


class ResumeLog:
    """What one resume keeps of its bundles. It is bounded, however long the run."""

    def __init__(self, budget: Budget, machine: Machine, request: ResumeRequest) -> None:
        self._budget, self._machine = budget, machine
        self._pools = Pools(machine) if request.pool_use else None
        listed = machine.pes if request.recent else ()
        self._recent = {pe: deque[tuple[int, Step]](maxlen=request.recent) for pe in listed}
        self.observer: Observer | None = self._observe if request.recent or self._pools else None

    def _observe(self, step: Step) -> None:
        steps = self._machine.steps
        for pe in self._recent.keys() & step.parts:
            self._recent[pe].append((steps, step))
        if self._pools:
            self._pools.observe(step)

    def added_to(self, result: ProgramResult) -> ResumeResult:
        recent = [RecentBundles(pe=pe, bundles=self._listed(pe)) for pe in self._recent]
        pools = [*self._pools.local.items(), (None, self._pools.shared)] if self._pools else []
        use = [PoolUse(pe=pe, samples=self._samples(pool)) for pe, pool in pools]
        return ResumeResult.model_construct(**dict(result), recent=recent, pool_use=use)

    def _listed(self, pe: int) -> list[BundleResult]:
        results = _OwnResults(self._budget)
        for steps, step in reversed(self._recent[pe]):
            results.add(pe, steps, step)
        return results.bundles[::-1]

    def _samples(self, pool: Pool) -> list[PoolSample]:
        image = self._machine.image
        return [
            PoolSample(**dict(place_info(image, pc)), steps=steps, used_bytes=used)
            for steps, pc, used in pool.samples(_MOST_SAMPLES)
        ]


class _OwnResults(Results):
    """Bundles as one PE saw them."""

    def __init__(self, budget: Budget) -> None:
        super().__init__(budget, CommitBundleRequest(session_id="", origins=True), Submission(()))
        self._place: dict[str, int | None] = {}

    def add(self, pe: int, steps: int, step: Step) -> None:
        part, runs = step.parts[pe], [run for run in step.runs if run.pe == pe]
        site = part.site or Site()
        self._place = {"pc": site.pc, "line": site.line, "steps": steps}
        self.observe(step._replace(sources=part.sources, destinations=part.destinations, runs=runs))

    def _trace(self, step: Step) -> Trace:
        return super()._trace(step).model_copy(update=self._place)

    def _text(self, step: Step) -> str:
        """It can be told only while the state is as the bundle left it."""
        return ""

    def _accesses(self, run: Run) -> list[MemoryAccess]:
        return []

    def _origins_of(self, run: Run, slot: int) -> Origins | None:
        return super()._origins_of(run, slot) if self._origins < _ENOUGH_ORIGINS else None
