"""A run, as something that can be taken in legs. The same legs always do the same."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from time import perf_counter
from typing import NamedTuple

from attrs import frozen

from ptosim.engine import pace
from ptosim.engine.bundle.commit import Agent
from ptosim.engine.errors import LimitExceeded
from ptosim.engine.isa.commands import Command
from ptosim.engine.run.machine import Machine
from ptosim.engine.run.outcome import Outcome

ENDLESS = 1 << 62


class Leg(NamedTuple):
    steps: int
    last: bool
    outcome: Outcome | None = None
    """Of code that was fetched."""


class Allowance(NamedTuple):
    """How long all the legs together may take, beside what `pace` allows."""

    seconds: int | None
    since: float

    @property
    def deadline(self) -> float:
        return self.since + (self.seconds or math.inf)

    def tick(self, _: int = 0) -> bool:
        pace.tick()
        if perf_counter() > self.deadline:
            raise LimitExceeded("max_seconds", self.seconds or 0)
        return False


@frozen
class Course(ABC):
    start: Machine
    """It is only ever forked."""
    max_steps: int
    allowance: Allowance

    def take(self, machine: Machine, first: int, steps: int) -> Leg:
        """On a machine that has taken `first` steps."""
        leg = self._take(machine, first, min(steps, self.max_steps - first))
        self.allowance.tick()
        return leg._replace(last=leg.last or first + leg.steps == self.max_steps)

    @abstractmethod
    def _take(self, machine: Machine, first: int, steps: int) -> Leg: ...


@frozen
class Fetched(Course):
    stop: int | None = None

    def _take(self, machine: Machine, first: int, steps: int) -> Leg:
        outcome = machine.resume(steps, self.stop, pause=self.allowance.tick)
        return Leg(outcome.steps, outcome.limit != "max_steps", outcome)


@frozen
class Dispatched(Course):
    """A step is a command. One more, at the end, commits the bundle that is left open."""

    commands: Sequence[Command]
    lines: Sequence[int]
    agent: Agent

    def _take(self, machine: Machine, first: int, steps: int) -> Leg:
        commands, closes = self.commands[first : first + steps], first + steps > len(self.commands)
        arguments = self.agent, closes, first, self.lines, _ignore
        fault = machine.dispatch(commands, _ignore, *arguments)
        return Leg(len(commands) + closes, bool(closes or fault or machine.waiting))


def _ignore(_: object) -> None:
    pass
