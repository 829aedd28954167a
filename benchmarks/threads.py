"""Long runs beside other work in one process. The loop holds no GIL."""

import statistics
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from time import perf_counter, sleep

from benchmarks.bundles import TADD, TILE
from benchmarks.loop import MIX, bundles, warm
from benchmarks.programs import ENDLESS, loaded
from benchmarks.timing import Row, best_times
from ptosim.client import connect
from ptosim.engine.native.tiers import Tier, forced
from ptosim.engine.run.machine import Machine

PROGRAMS = {"scalar code": lambda: loaded(MIX), "bundles": lambda: bundles((0, 1, 2, 3))}


def rows() -> Iterator[Row]:
    with connect() as client, client.create_session(tile_lifetime="recycle") as session:
        for _ in range(2):
            session.allocate(TILE)
        call = partial(session.run, TADD)
        idle = _median(call)
        for name, make in PROGRAMS.items():
            busy = _beside(warm(make()), call)
            yield Row(f"A small call beside a long run of {name}", busy, idle, "the call alone")
        with forced(Tier.python):
            busy = _beside(loaded(MIX), call)
        yield Row("The same, with the long run in Python", busy, idle, "the call alone")
    with ThreadPoolExecutor(2) as pool:
        for name, make in PROGRAMS.items():
            machines = [warm(make()) for _ in range(2)]
            both, one = best_times(
                *(partial(_together, pool, machines[:count]) for count in (2, 1)), seconds=2
            )
            yield Row(f"Two runs of {name} at once", both, one, "one run")


def _together(pool: ThreadPoolExecutor, machines: list[Machine]) -> None:
    list(pool.map(lambda machine: machine.resume(5_000_000), machines))


def _median(call: Callable[[], object]) -> float:
    """Of calls that come a millisecond apart. A late return from that pause counts too."""
    times = []
    for _ in range(200):
        start = perf_counter()
        sleep(1e-3)
        call()
        times.append(perf_counter() - start - 1e-3)
    return statistics.median(times)


def _beside(machine: Machine, call: Callable[[], object]) -> float:
    done = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(machine.resume, ENDLESS, pause=lambda _: done.is_set())
        try:
            return _median(call)
        finally:
            done.set()
            assert run.result().limit == "pause"
