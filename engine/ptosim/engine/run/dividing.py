"""Whether a dispatch is divided between Python and compiled code."""

import math
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING

from ptosim.engine import pace
from ptosim.engine.bundle.commit import Agent
from ptosim.engine.isa.commands import Command
from ptosim.engine.native import tiers
from ptosim.engine.native.tiers import Tier
from ptosim.engine.run import unrolled
from ptosim.engine.run.headers import ManyObserver
from ptosim.engine.state.site import Site

if TYPE_CHECKING:
    from ptosim.engine.run.machine import Machine

FEWEST_COMMANDS = 128
"""Fewer are done before compiled code could be made ready for them."""
_BETWEEN_LOOKS = 256
"""The commands that Python takes before it looks for machine code again."""
_WORTH_SEEKING = 0.15
"""Seconds of Python that must lie ahead, to pay for loading machine code and recording tapes."""

_spent = 0.0
"""By Python on earlier dispatches. It is infinite once machine code has been wanted."""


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
    return closing(_divided(machine, commands, observe, agent, first, lines))


def _fewest() -> float:
    if tiers.current is Tier.auto:
        return FEWEST_COMMANDS
    return 0 if tiers.current is Tier.compiled else math.inf


def _divided(
    machine: "Machine",
    script: Sequence[Command],
    observe: ManyObserver,
    agent: Agent,
    first: int,
    lines: Sequence[int],
) -> Generator[tuple[int, Command]]:
    global _spent
    watcher, site_at, looks = machine.watcher, partial(_site_at, lines), [0.0]
    for at in range(0, len(script), _BETWEEN_LOOKS):
        pace.tick()
        # One slow look proves little, since it may have had plans to make.
        ahead = min(looks[-2:]) * (len(script) - at) / _BETWEEN_LOOKS
        pays = ahead >= _WORTH_SEEKING or tiers.current is Tier.compiled
        if pays or _spent >= tiers.WARM_UP_SECONDS:
            _spent = math.inf
            port = watcher.port(math.inf if pays else looks[-1], site_at) if watcher else 0
            if unrolled.is_ready() and (port or not watcher):
                yield from unrolled.in_turns(
                    machine, script, observe, agent, first, site_at, port, at
                )
                return
        start = perf_counter()
        yield from enumerate(pace.paced(script[at : at + _BETWEEN_LOOKS]), first + at)
        looks.append(perf_counter() - start)
    _spent += sum(looks)


def _site_at(lines: Sequence[int], word: int) -> Site:
    position = word >> 1
    return Site(lines[position]) if lines else Site(None, None, position)
