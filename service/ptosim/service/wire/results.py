"""What a dispatch tells of each bundle that commits."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import chain, repeat

import numpy as np

from ptosim.engine.bundle.commit import Step
from ptosim.engine.bundle.run import Run
from ptosim.engine.diagnose.history import events, narration
from ptosim.engine.pace import paced
from ptosim.engine.replay.repeats import Repeats
from ptosim.engine.run.headers import ManyObserver
from ptosim.engine.run.image import Image
from ptosim.engine.run.machine import Machine
from ptosim.engine.state.notice import Notice
from ptosim.engine.state.scalars import BPC
from ptosim.engine.state.tile import Tile
from ptosim.schema.execution import (
    BundleResult,
    CommitBundleRequest,
    MemoryAccess,
    Origins,
    Trace,
    TracedOperand,
    TracedRun,
)
from ptosim.service.wire.budget import Budget
from ptosim.service.wire.programs import Submission
from ptosim.service.wire.views import tile_info


@lru_cache(maxsize=8192)
def _result(
    operation: str,
    sources: tuple[int, ...],
    destinations: tuple[int, ...],
    flags: int,
    shared_sources: tuple[int, ...],
    shared_destinations: tuple[int, ...],
    unpublished: int | None,
) -> BundleResult:
    """Equal results are one object, so a long list of them is quick to make and small to hold."""
    return BundleResult(
        operation=operation,
        sources=sources,
        destinations=destinations,
        flags=flags,
        shared_sources=shared_sources,
        shared_destinations=shared_destinations,
        unpublished=unpublished,
    )


def _summary(step: Step) -> BundleResult:
    return _result(
        step.operation.name,
        tuple(step.sources),
        tuple(step.destinations),
        step.flags,
        step.shared_sources,
        step.shared_destinations,
        step.unpublished,
    )


class Results:
    def __init__(self, budget: Budget, options: CommitBundleRequest, program: Submission) -> None:
        self.bundles: list[BundleResult] = []
        self.flags = 0
        self.notices: list[Notice] = []
        self.position = 0
        """That of the command which committed the last bundle."""
        self.next_command: int | None = None
        self.closing = False
        """Whether the program's commands are over, and its end is committing the last bundle."""
        self._budget, self._program = budget, program
        self._tracing, self._with_origins = options.trace or options.origins, options.origins
        self._operands = self._origins = 0
        self._image: Image | None = None

    @cached_property
    def _turns(self) -> "events.Turns":
        return Counter()

    @property
    def observe_many(self) -> ManyObserver | None:
        """A trace needs each bundle's runs, which compiled code does not keep."""
        return None if self._tracing else self._extend

    def _extend(self, steps: Repeats[Step]) -> None:
        results = steps.map(_summary)
        self.bundles += results
        for result in results.distinct:
            self.flags |= result.flags

    def observe(self, step: Step) -> None:
        if self.bundles:  # one bundle is never worth doing again on a thread
            self._budget.tick()
        result = _summary(step)
        if self._tracing:
            result = result.model_copy(update={"trace": self._trace(step)})
        self.bundles.append(result)
        self.flags |= step.flags
        self.position = step.command

    def _trace(self, step: Step) -> Trace:
        position = len(self._program.commands) - 1 if self.closing else step.command
        self._count(not step.runs)
        line = self._program.opening_line(position, self.closing)
        margin = f"line {line}".ljust(15) + " " if line and not step.runs else ""
        return Trace(
            command=position,
            line=line,
            text=margin + self._text(step),
            runs=[self._run(step, run) for run in step.runs],
        )

    def _text(self, step: Step) -> str:
        return narration.narrate(step, self._image, events.count_turn(self._turns, step))

    def _run(self, step: Step, run: Run) -> TracedRun:
        count, operation = len(step.sources) + len(step.shared_sources), step.operation
        # A Shared source takes one of the operation's roles, and the step does not say which.
        roles = () if step.shared_sources else operation.sources
        self._count(len(run.tiles) or 1)
        return TracedRun(
            pe=run.pe,
            sources=_operands(
                "source", roles, run.tiles[:count], step.sources, step.shared_sources
            ),
            destinations=_operands(
                "destination",
                operation.destinations,
                run.tiles[count:],
                step.destinations,
                step.shared_destinations,
            ),
            scalars={name: value % (1 << 64) for name, value in run.scalars.items()},
            flags=run.flags,
            accesses=self._accesses(run),
            origins=self._origins_of(run, count),
        )

    def _accesses(self, run: Run) -> list[MemoryAccess]:
        ranges = [(access.kind, *each) for access in run.accesses for each in access.ranges()]
        self._budget.foresee(lengthy=len(ranges) > 512)
        self._count(len(ranges))
        return [
            MemoryAccess(kind=kind, address=at, length=length) for kind, at, length in paced(ranges)
        ]

    def _origins_of(self, run: Run, slot: int) -> Origins | None:
        if not (self._with_origins and run.origins):
            return None
        self._budget.foresee(lengthy=True)
        rows, columns = run.tiles[slot].descriptor.valid_shape
        source, row, column, _ = np.broadcast_arrays(*run.origins(), np.empty((rows, columns, 1)))
        self._origins += source.size
        self._budget.limits.require("max_trace_origins", self._origins)
        return Origins(
            rows=rows,
            columns=columns,
            parts=source.shape[2],
            source=source.ravel().tolist(),
            row=row.ravel().tolist(),
            column=column.ravel().tolist(),
        )

    def _count(self, operands: int) -> None:
        self._operands += operands
        self._budget.limits.require("max_trace_operands", self._operands)


class FetchedResults(Results):
    """A loop can commit any number of bundles, and each is placed by its address."""

    def __init__(self, budget: Budget, options: CommitBundleRequest, machine: Machine) -> None:
        super().__init__(budget, options, Submission(()))
        self._machine, self._image = machine, machine.image

    def observe(self, step: Step) -> None:
        self._budget.limits.require("max_commands", len(self.bundles) + 1)
        super().observe(step)

    def _extend(self, steps: Repeats[Step]) -> None:
        self._budget.limits.require("max_commands", len(self.bundles) + len(steps))
        super()._extend(steps)

    def _trace(self, step: Step) -> Trace:
        trace, image = super()._trace(step), self._image
        if not (step.runs and image):
            return trace
        pc = self._machine.state.scalars[step.runs[0].pe][BPC]
        place = {"pc": pc, "line": image.lines.get(pc), "steps": self._machine.steps}
        return trace.model_copy(update=place)


def _operands(
    kind: str,
    roles: Sequence[str],
    tiles: Sequence[Tile],
    registers: Sequence[int],
    shared_ids: Sequence[int],
) -> list[TracedOperand]:
    local = zip(registers, chain(roles, repeat(kind)), tiles, strict=False)
    shared = zip(shared_ids, tiles[len(registers) :], strict=False)
    return [
        TracedOperand(name=f"{kind}{ordinal}", role=role, tile=tile_info(tile.descriptor, register))
        for ordinal, (register, role, tile) in enumerate(local)
    ] + [
        TracedOperand(name=f"S{id_}", role=kind, tile=tile_info(tile.descriptor, shared_id=id_))
        for id_, tile in shared
    ]
