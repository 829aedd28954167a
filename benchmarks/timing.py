"""How a benchmark is timed and printed."""

import math
import os
import subprocess
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from time import perf_counter
from typing import NamedTuple

from ptosim.engine.native import tiers

BURST_SECONDS = 0.002
"""Short enough that many bursts fall between the turns of other processes."""
FEWEST_ROUNDS, LONGEST_SECONDS = 7, 10
"""A slow subject gets fewer rounds than that."""


class Row(NamedTuple):
    name: str
    measured: float
    baseline: float
    against: str
    """What the baseline is."""
    target: float | None = None
    """The greatest ratio that counts as met."""
    unit: str = "s"


def compiled_at_once() -> AbstractContextManager[None]:
    """Compile whatever runs in here, so that no later timing overlaps the compiler."""
    return tiers.forced(tiers.Tier.compiled)


def best_times(*calls: Callable[[], object], seconds: float = 0.5) -> list[float]:
    """Each call's seconds in its quickest burst. They take turns, so all meet the same noise."""
    start = perf_counter()
    rounds = [[_burst(call, 1) for call in calls] for _ in range(2)]
    counts = [math.ceil(BURST_SECONDS / min(times)) for times in zip(*rounds, strict=True)]
    while (spent := perf_counter() - start) < seconds or (
        len(rounds) < FEWEST_ROUNDS and spent < LONGEST_SECONDS
    ):
        rounds.append([_burst(call, count) for call, count in zip(calls, counts, strict=True)])
    return [min(times) for times in zip(*rounds, strict=True)]


def resident_mebibytes() -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(os.getpid())])) / 1024


def _burst(call: Callable[[], object], count: int) -> float:
    start = perf_counter()
    for _ in range(count):
        call()
    return (perf_counter() - start) / count


def print_table(title: str, rows: Iterable[Row]) -> None:
    print(f"\n{title}\n{'':50}{'measured':>11}{'baseline':>11}{'ratio':>8}  {'target':16}against")
    for row in rows:
        ratio, verdict = row.measured / row.baseline, ""
        if row.target is not None:
            verdict = f"≤ {row.target:.3g} {'met' if ratio <= row.target else 'MISSED'}"
        amounts = "".join(f"{_amount(each, row.unit):>11}" for each in (row.measured, row.baseline))
        print(f"{row.name:50}{amounts}{ratio:8.3f}  {verdict:16}{row.against}", flush=True)


def _amount(value: float, unit: str) -> str:
    if isinstance(value, int):
        return f"{value} {unit}"
    if unit == "s" and value < 1:
        power = 1 if value >= 1e-3 else 2 if value >= 1e-6 else 3
        value, unit = value * 1000**power, " mµn"[power] + "s"
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f} {unit}"
