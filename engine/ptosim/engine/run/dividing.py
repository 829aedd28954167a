"""Whether a dispatch is divided between Python and compiled code."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from typing import TYPE_CHECKING

from ptosim.engine import pace
from ptosim.engine.bundle.commit import Agent
from ptosim.engine.isa.commands import Command
from ptosim.engine.native import tiers
from ptosim.engine.native.tiers import Tier
from ptosim.engine.run import unrolled
from ptosim.engine.run.headers import ManyObserver

if TYPE_CHECKING:
    from ptosim.engine.run.machine import Machine

FEWEST_COMMANDS = 128
"""Fewer are done before compiled code could be made ready for them."""


def for_python(
    machine: "Machine",
    commands: Iterable[Command],
    observe: ManyObserver | None,
    agent: Agent,
    first: int,
    lines: Sequence[int],
) -> AbstractContextManager[Iterator[tuple[int, Command]]]:
    """The commands that Python is to take, with their positions. Compiled code takes the others."""
    if not (observe and isinstance(commands, Sequence) and len(commands) >= _fewest()):
        return nullcontext(enumerate(pace.paced(commands), first))
    return closing(unrolled.in_turns(machine, commands, observe, agent, first, lines))


def _fewest() -> float:
    if tiers.current is Tier.auto:
        return FEWEST_COMMANDS
    return 0 if tiers.current is Tier.compiled else math.inf
