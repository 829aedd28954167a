"""Going through a run in either direction, in memory that does not grow with its length.

A checkpoint is a fork, which copies no payload. To go backward the run is halved again and again,
in compiled code, and only a short chapter that may matter is taken in Python and recorded.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple, TypeVar

from ptosim.engine.diagnose.history.counting import Tally
from ptosim.engine.diagnose.history.courses import ENDLESS, Course, Leg
from ptosim.engine.diagnose.history.events import BundleRecorder, Event, StepRecorder, Turns
from ptosim.engine.run.machine import Machine
from ptosim.engine.state.pages import PAGE_BYTES

CHAPTER = 4096
"""The steps whose events, with their tiles, are held at one time."""
_LONGEST_LEG = 1 << 19
_HELD_BYTES = 512 << 20
"""For the checkpoints, were each to hold its own copy of every page."""

_Recorder = TypeVar("_Recorder", bound=BundleRecorder)


class Checkpoint(NamedTuple):
    step: int
    machine: Machine
    turns: Turns
    leg: Leg | None = None
    """The one that led here."""

    @property
    def last(self) -> bool:
        return bool(self.leg and self.leg.last)

    def fork(self) -> "Checkpoint":
        return self._replace(machine=self.machine.fork(), turns=self.turns.copy())


class History:
    def __init__(self, course: Course) -> None:
        self.course, self.start = course, Checkpoint(0, course.start, Counter())

    @cached_property
    def end(self) -> Checkpoint:
        return self.after(self.start, ENDLESS)

    def after(self, point: Checkpoint, steps: int) -> Checkpoint:
        point, goal = point.fork(), point.step + steps
        while point.step < goal and not point.last:
            most = min(goal - point.step, _LONGEST_LEG)
            with point.machine.watched(tally := Tally(point.turns, most)):
                point = self._take(point, most)
            tally.close()
        return point

    def forward(
        self, point: Checkpoint, recording: Callable[[Machine, Turns], _Recorder]
    ) -> Iterator[tuple[_Recorder, Checkpoint]]:
        """Each chapter's record, and where it ends. That holds only until the next is asked for."""
        point = point.fork()
        while not point.last:
            with point.machine.watched(recorder := recording(point.machine, point.turns)):
                point = self._take(point, CHAPTER)
            yield recorder, point

    def backward(self, wanted: Callable[[Checkpoint, Checkpoint], bool]) -> Iterator[Event]:
        """The events, latest first, but for those between two checkpoints that are not `wanted`."""
        earlier, last = [self.start], self.end
        room = max(2, _HELD_BYTES // (PAGE_BYTES * max(1, len(last.machine.state.memory.pages))))
        while earlier:
            if not wanted(earlier[-1], last):
                last = earlier.pop()
            elif (chapters := -((earlier[-1].step - last.step) // CHAPTER)) <= 1:
                last = earlier.pop()
                yield from reversed(next(self.forward(last, StepRecorder))[0].events)
            else:
                earlier.append(self.after(earlier[-1], chapters // 2 * CHAPTER))
                if len(earlier) > room:
                    del earlier[1]  # which can be reached again from the start

    def _take(self, point: Checkpoint, steps: int) -> Checkpoint:
        leg = self.course.take(point.machine, point.step, steps)
        return point._replace(step=point.step + leg.steps, leg=leg)
