"""What durability costs, and a store under many sessions and many clients."""

import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import count

import numpy as np

from benchmarks.timing import Row
from ptosim.client import connect
from ptosim.service import methods
from ptosim.service.lab.service import Service
from ptosim.service.wire.limits import Limits
from tests.server import Server

# Each sum differs from all before it, so every dispatch stores a new payload.
ADD = {"op": "TADD", "data_type": "U32", "lb0": 16, "lb1": 16}
ADD["tile_bindings"] = [
    {"source0": "u#1", "source1": "t#1", "destination_hand": "U", "destination_size": 1024}
]
ONES = np.ones((16, 16), np.uint32)
SESSIONS, BUDGET, CLIENTS, CALLS = 10_000, 32 << 20, 50, 40


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield from _small_dispatch(folder)
        yield _small_write(f"sqlite:///{folder}/pages.db")
        yield from _many_clients(f"--store=sqlite:///{folder}/clients.db")
        yield from _many_sessions(f"--store=sqlite:///{folder}/sessions.db")


def _small_dispatch(folder: str) -> Iterator[Row]:
    """Without a transport, which would add the same to both sides."""
    with closing(sqlite3.connect(f"{folder}/bare.db", isolation_level=None)) as bare:
        bare.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE t AS SELECT 0 AS n"
        )
        commit = partial(bare.execute, "UPDATE t SET n = n + 1")
        for _ in range(1100):  # until its log first wraps, a commit also pays to grow the file
            commit()
        for name, with_id in ("", False), (", with request_id", True):
            stores = f"sqlite:///{folder}/small.db", "memory"
            durable, memory, one = _medians(*(_dispatch(url, with_id) for url in stores), commit)
            against = f"memory ({memory * 1e6:.0f} µs) + 2 commits"
            yield Row(f"Small dispatch on SQLite{name}", durable, memory + 2 * one, against, 1)


def _dispatch(store: str, with_id: bool) -> Callable[[], object]:
    service, numbers = Service(Limits(), store), count()

    def call(method, **fields):
        return service.call(method, method.parse(fields))

    session_id = call(methods.CREATE_SESSION, tile_lifetime="recycle").session_id
    on_session = partial(call, session_id=session_id)
    for hand in "TU":
        values = (ONES + with_id * (1 << 20)).tolist()
        on_session(methods.ALLOCATE_TILE, hand=hand, data_type="U32", values=values)
    dispatch = partial(on_session, methods.DISPATCH, bundles=[ADD])
    assert dispatch().fault is None
    return lambda: dispatch(request_id=str(next(numbers)) * with_id)


def _small_write(store: str) -> Row:
    service, numbers = Service(Limits(), store), count(1)

    def call(method, **fields):
        return service.call(method, method.parse(fields))

    def writer(pages: int) -> Callable[[], object]:
        session_id = call(methods.CREATE_SESSION).session_id
        write = partial(call, methods.WRITE_MEMORY, session_id=session_id)
        for page in range(0, pages, 1000):
            write(address=page << 14, data=bytes(min(pages, 1000) << 14))
        return lambda: write(address=0, data=next(numbers).to_bytes(4))

    large, small = _medians(writer(16_000), writer(1))
    return Row("4 bytes written among 16,000 pages", large, small, "a session of one page", 1.25)


def _medians(*calls: Callable[[], object]) -> list[float]:
    """A disk's best time says little, so this takes the median of bursts, checkpoints and all."""

    def burst(call: Callable[[], object]) -> float:
        return sum(_timed(call) for _ in range(100)) / 100

    rounds = [list(map(burst, calls)) for _ in range(15)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def _timed(call: Callable[[], object]) -> float:
    began = time.perf_counter()
    call()
    return time.perf_counter() - began


def _many_clients(store: str) -> Iterator[Row]:
    def client(number: int) -> list[float]:
        with connect(server.url) as own, own.create_session(tile_lifetime="recycle") as session:
            session.allocate(ONES * number, hand="T")
            session.allocate(ONES, hand="U")
            times = [_timed(partial(session.run, [ADD])) for _ in range(CALLS)]
            assert (session.read("u#1") == 1 + CALLS * number).all()
        return times

    with Server(store) as server, ThreadPoolExecutor(CLIENTS) as pool:
        alone = statistics.median(client(CLIENTS))
        began = time.perf_counter()
        times = [each for one in pool.map(client, range(CLIENTS)) for each in one]
        took = time.perf_counter() - began
    # A median alone would favour a server that lets some clients finish before others can begin.
    figures = {f"p{percent}": float(np.percentile(times, percent)) for percent in (50, 99)}
    figures |= {"mean": statistics.mean(times), "whole run ÷ dispatches": took / len(times)}
    for name, seconds in figures.items():
        yield Row(f"{CLIENTS} clients on SQLite, {name}", seconds, alone, "one client's p50")


def _many_sessions(store: str) -> Iterator[Row]:
    """Each has 16 KiB of its own, so together they are several times the budget."""

    def resident_mib() -> float:
        return int(subprocess.check_output(["ps", "-o", "rss=", str(server.process.pid)])) / 1024

    with Server(store, f"--cache-bytes={BUDGET}") as server, connect(server.url) as client:
        sessions = []
        for number in range(SESSIONS):
            sessions.append(client.create_session())
            sessions[-1].write_memory(0, np.array([number], np.uint32))
            if number == 0:
                before = resident_mib()
        grown = resident_mib() - before
        assert all(sessions[n].read_memory(0, 1, np.uint32) == n for n in range(0, SESSIONS, 50))
    name = f"Growth in RAM for {SESSIONS:,} sessions"
    yield Row(name, grown, BUDGET / (1 << 20), "--cache-bytes", 1, "MiB")
