"""Whole kernels, warm and with every check, beside the C++ simulator where PTOSIM_PEER has it.

That folder holds O2.so and native.so. Each has a C function for each name in `LOOPED`, which
takes the addresses of the inputs and then of the output.
"""

import ctypes
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from benchmarks.programs import LATEST, LOOPED, Looped, example, latest_softmax, softmax_source
from benchmarks.timing import Row, best_times, compiled_at_once
from ptosim.client import connect

O2, NATIVE = "the peer at -O2", "the peer at -O3 -march=native"
BUILDS = {O2: "O2.so", NATIVE: "native.so"}
TARGETS = {("softmax_8x16", O2): 1 / 1.5, ("gemm", NATIVE): 1 / 20}
Baselines = dict[str, Callable[[], object]]


def rows() -> Iterator[Row]:
    found = [row for name in LOOPED for row in _looped(name, name, LOOPED[name]())]
    yield from found
    if times := [(row.measured, row.baseline) for row in found if row.against == NATIVE]:
        yield Row("Their geometric mean", *map(geometric_mean, zip(*times, strict=True)), NATIVE, 1)
    yield from _looped(f"softmax_8x16 under {LATEST}", "softmax_8x16", latest_softmax())
    yield from _whole_calls()


def _looped(title: str, name: str, program: Looped) -> Iterator[Row]:
    baselines = _baselines(name, program)
    ours, *theirs = best_times(program.run, *baselines.values(), seconds=2)
    for against, seconds in zip(baselines, theirs, strict=True):
        target = TARGETS.get((name, against), 1.5 if against == NATIVE else None)
        yield Row(f"{title}, looped", ours, seconds, against, target)


def _baselines(name: str, program: Looped) -> Baselines:
    with compiled_at_once():
        result = program.check()
    if not (folder := os.environ.get("PTOSIM_PEER")):
        return {"checking its result in NumPy": partial(program.judge, result)}
    calls = {}
    for against, file in BUILDS.items():
        arrays = *program.inputs, program.blank.copy()
        function = getattr(ctypes.CDLL(str(Path(folder, file))), name)
        calls[against] = partial(function, *(each.ctypes for each in arrays))
        calls[against]()
        # The peer adds a product's terms in another order.
        np.testing.assert_allclose(arrays[-1], result, rtol=0, atol=1e-3 * result.max())
    return calls


def _whole_calls() -> Iterator[Row]:
    """Through the client, in this process: from the request to its whole reply."""
    softmax, program = example("softmax"), LOOPED["softmax_8x16"]()
    (x,), (against, theirs) = (
        program.inputs,
        next(iter(_baselines("softmax_8x16", program).items())),
    )
    with connect() as client, client.create_session(tile_lifetime="recycle") as session:
        words = client.assemble(f"{softmax.build(x)}\nBSTOP")
        code = b"".join(bytes.fromhex(word[2:])[::-1] for word in words)
        whole = partial(client.exec, softmax_source({}), memory={"x": x}, dump=["y"])
        with compiled_at_once():
            softmax.check(softmax.run(session, code, x), x)
            assert whole().exit_status == 0
        unrolled, called, peer = best_times(partial(session.run, code), whole, theirs, seconds=2)
    target = 2 if against == O2 else None
    yield Row("softmax_8x16, unrolled, from `code`", unrolled, peer, against, target)
    yield Row("softmax_8x16, looped, by `exec` from text", called, peer, against)
