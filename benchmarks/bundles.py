"""What a bundle costs beside its kernel, alone and by the million."""

import tracemalloc
from collections.abc import Callable, Iterator
from time import process_time

import numpy as np

from benchmarks.timing import Row, best_times, compiled_at_once, resident_mebibytes
from ptosim.client import connect
from ptosim.engine import asm
from ptosim.engine.revisions import DEFAULT
from ptosim.engine.state.options import TileLifetime
from tests.engine.driver import Driver

TADD = """BSTART.TEPL TADD, FP32
C.B.DIMI 16, ->lb0
C.B.DIMI 16, ->lb1
B.IOT t#1, t#2, mask=1111, last, ->t<1KB>
BSTOP
"""
TILE = np.zeros((16, 16), np.float32)
DISPATCHES, BUNDLES = 40, 25_000


def small_bundles(count: int) -> Callable[[], object]:
    """One dispatch of so many TADDs, on the engine alone."""
    driver = Driver(tile_lifetime=TileLifetime.recycle)
    for _ in range(2):
        driver.tile("FP32", TILE)
    commands = asm.read(TADD * count, DEFAULT).commands
    assert driver.dispatch(commands) is None
    return lambda: driver.machine.dispatch(commands, id, observe_many=id)


def rows() -> Iterator[Row]:
    floats = TILE.ravel()
    for length, count, target in ("long", 2000, 60), ("short", 20, None):
        with compiled_at_once():
            (dispatch := small_bundles(count))()
        whole, bare = best_times(dispatch, lambda: np.add(floats, floats), seconds=1)
        name = f"TADD 16×16 in a {length} dispatch"
        yield Row(name, whole / count, bare, "np.add of 256 floats", target)
    yield _idle_session()
    yield from _million()


def _idle_session() -> Row:
    with connect() as client:
        client.create_session()
        tracemalloc.start()
        sessions = [client.create_session() for _ in range(100)]
        size, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    return Row("An idle session", size / 1024 / len(sessions), 50, "the limit", 1, "KiB")


def _million() -> Iterator[Row]:
    times, sizes = [], []
    with connect() as client, client.create_session(tile_lifetime="recycle") as session:
        for _ in range(2):
            session.allocate(TILE)
        for _ in range(DISPATCHES):
            start = process_time()
            assert len(session.run(TADD * BUNDLES).bundles) == BUNDLES
            times.append((process_time() - start) / BUNDLES)
            sizes.append(resident_mebibytes())
    quarter = DISPATCHES // 4
    early, late, against = slice(quarter), slice(-quarter, None), "the first quarter"
    name = "A million from text, last quarter"
    yield Row(f"{name}: time", min(times[late]), min(times[early]), against, 1.2)
    yield Row(f"{name}: memory", max(sizes[late]), max(sizes[early]), against, 1.05, "MiB")
