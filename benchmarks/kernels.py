"""Whole kernels, warm and with every check, beside the C++ simulator where PTOSIM_PEER has it.

That folder holds O2.so and native.so. Each has a C function for each name in `looped`, which
takes the addresses of the inputs and then of the output.
"""

import ctypes
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from benchmarks.programs import Looped, example, looped
from benchmarks.timing import Row, best_times, compiled_at_once
from ptosim.client import connect

BUILDS = {"O2": "the peer at -O2", "native": "the peer at -O3 -march=native"}
TARGETS = {("softmax_8x16", "O2"): 1 / 1.5, ("gemm", "native"): 1 / 20}


def rows() -> Iterator[Row]:
    ratios = []
    for name, program in looped().items():
        with compiled_at_once():
            program.check()
        baselines = _baselines(name, program)
        ours, *theirs = best_times(program.run, *baselines.values(), seconds=2)
        for build, seconds in zip(baselines, theirs, strict=True):
            target = TARGETS.get((name, build), 1.5 if build == "native" else None)
            yield Row(f"{name}, looped", ours, seconds, BUILDS.get(build, build), target)
            ratios += [(ours, seconds)] * (build == "native")
        if name == "softmax_8x16":
            yield from _whole_calls(program, next(iter(baselines.items())))
    if ratios:
        means = map(geometric_mean, zip(*ratios, strict=True))
        yield Row("Their geometric mean", *means, BUILDS["native"], 1)


def _baselines(name: str, program: Looped) -> dict[str, Callable[[], object]]:
    if not (folder := os.environ.get("PTOSIM_PEER")):
        return {"making its inputs in NumPy": lambda: program.twin.inputs(**program.twin.FULL)}
    calls = {}
    for build in BUILDS:
        arrays = *program.arrays.values(), program.blank()
        function = getattr(ctypes.CDLL(str(Path(folder, f"{build}.so"))), name)
        calls[build] = partial(function, *(each.ctypes for each in arrays))
        calls[build]()
        program.twin.check(arrays[-1], *program.given)
    return calls


def _whole_calls(program: Looped, baseline: tuple[str, Callable[[], object]]) -> Iterator[Row]:
    """Through the client, in this process: from the request to its whole reply."""
    softmax, (x,), (build, theirs) = example("softmax"), program.given, baseline
    with connect() as client, client.create_session(tile_lifetime="recycle") as session:
        words = client.assemble(f"{softmax.build(x)}\nBSTOP")
        code = b"".join(bytes.fromhex(word[2:])[::-1] for word in words)
        whole = partial(client.exec, program.text, memory={"x": x}, dump=["y"])
        with compiled_at_once():
            softmax.check(softmax.run(session, code, x), x)
            assert whole().exit_status == 0
        unrolled, called, peer = best_times(partial(session.run, code), whole, theirs, seconds=2)
    against = BUILDS.get(build, build)
    yield Row("softmax_8x16, unrolled, from `code`", unrolled, peer, against, 2)
    yield Row("softmax_8x16, looped, by `exec` from text", called, peer, against)
