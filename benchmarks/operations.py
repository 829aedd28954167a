"""Whole checked bundles on tiles of about 64×256, once their kernels are compiled."""

from collections.abc import Iterator

import numpy as np

from benchmarks.bundles import small_bundles
from benchmarks.timing import Row, best_times, compiled_at_once
from benchmarks.workloads import LONG, REPEATS, workloads
from ptosim.client import Program, TileType, connect

TARGETS = {"TADD FP32": 40, "TMATMUL FP16 32×128×128": 10}
MOVERS = {"TEXTRACT", "TINSERT", "TCONCAT", "TPERMUTE", "TSHUF", "TPACK", "TUNPACK"}
ORDERERS = {"TSORT", "TMRGSORT", "THISTOGRAM"}


def rows() -> Iterator[Row]:
    for workload in workloads():
        with compiled_at_once():
            workload.dispatch()
            workload.replay()
        calls = workload.replay, workload.dispatch, workload.plain, small_bundles(REPEATS)
        long, short, plain, small = best_times(*calls, seconds=0.3)
        name, bundle = workload.name, long / LONG
        if name.split()[0] in MOVERS | ORDERERS:
            yield Row(name, bundle, 3 * plain + small / REPEATS, "3 × NumPy + a small bundle", 1)
        else:
            yield Row(name, bundle, plain, "NumPy", TARGETS.get(name))
        yield Row("  in a short dispatch", short / REPEATS, bundle, "a long one")
    yield _four_pes()


def _four_pes() -> Row:
    """One PE holds 32 rows, so the whole of a 128×128×128 product takes all four."""
    matrix = np.random.default_rng(0).uniform(-4, 4, (128, 128)).astype(np.float16)
    program = Program()
    left = program.TLOAD(0, 256, out=TileType("FP16", 32, 128, "CUBE_M32"))
    right = program.TLOAD(0, 256, out=TileType("FP16", 128, 128), to="S0", attributes="PE0")
    for _ in range(10):
        product = TileType("FP32", 32, 128, "CUBE_M32")
        program.TMATMUL(left, right, dimensions=(128, 128, 128), out=product, to="u")

    def run() -> None:
        with client.create_session() as session:
            session.write_memory(0, matrix)
            session.run(program, pe="all")

    with connect() as client, compiled_at_once():
        ten, plain = best_times(run, lambda: matrix @ matrix)
    return Row("TMATMUL FP16 128×128×128, on four PEs", ten / 10, plain, "NumPy", 10)
