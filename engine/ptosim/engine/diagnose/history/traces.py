"""A run as lines of text, a chapter at a time."""

import json
from collections.abc import Collection, Iterator, Sequence
from functools import partial

from attrs import frozen

from ptosim.engine.bundle.commit import Step
from ptosim.engine.diagnose.history.commits import CommitRecorder
from ptosim.engine.diagnose.history.events import BundleRecorder, Turns, count_turn
from ptosim.engine.diagnose.history.history import Checkpoint, History
from ptosim.engine.diagnose.history.narration import narrate
from ptosim.engine.run.machine import Machine
from ptosim.engine.state.site import Site


@frozen
class Filter:
    pes: Collection[int]
    spans: Sequence[range] = ()
    """Of code, or of memory that is loaded or stored. With none, all passes."""
    lines: Sequence[range] = ()

    def passes(self, site: Site, reached: Sequence[tuple[int, int]]) -> bool:
        """`reached` has the start and the stop of what was loaded or stored."""
        if self.lines and not any(site.line in each for each in self.lines if site.line):
            return False
        code = [] if site.pc is None else [(site.pc, site.pc + 1)]
        return not self.spans or any(
            start < span.stop and span.start < stop
            for start, stop in (*code, *reached)
            for span in self.spans
        )


Chapters = Iterator[tuple[list[str], Checkpoint]]


def bundles(history: History, start: Checkpoint, only: Filter) -> Chapters:
    for narrator, point in history.forward(start, partial(_Narrator, only)):
        yield narrator.lines, point


def commits(history: History, start: Checkpoint, only: Filter) -> Chapters:
    """A record names its PE only where several run."""
    for chapter, point in history.forward(start, CommitRecorder):
        lines = []
        for step, event, commit in chapter.commits:
            reached = [(each.address, each.address + each.length) for each in event.moved]
            if event.pe in only.pes and only.passes(event.site, reached):
                record = {"cycle": step} | commit._asdict()
                record |= {"pe": event.pe} if point.machine.pes[1:] else {}
                lines.append(json.dumps(record, separators=(",", ":")))
        yield lines, point


class _Narrator(BundleRecorder):
    def __init__(self, only: Filter, machine: Machine, turns: Turns) -> None:
        super().__init__(machine, turns)
        self.only, self.machine, self.lines = only, machine, list[str]()

    def committed(self, step: Step) -> None:
        turns, pes = count_turn(self.turns, step), []
        for run in step.runs:
            site, reached = step.parts[run.pe].site, [each.bounds() for each in run.accesses]
            if run.pe in self.only.pes and self.only.passes(site or Site(), reached):
                pes.append(run.pe)
        if pes:
            self.lines.append(narrate(step, self.machine.image, turns, pes))
        elif step.unpublished is not None and self.only.passes(self.machine.site or Site(), ()):
            self.lines.append(f"{self.machine.site!s:<15} {narrate(step, None, turns)}")
