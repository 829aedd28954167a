"""The examples at full size, warm, and how many of their bundles Python has to take."""

from collections.abc import Iterator
from unittest import mock

import numpy as np

from benchmarks.programs import NAMES, Unrolled, whole_programs
from benchmarks.timing import Row, best_times, compiled_at_once
from ptosim.client import connect
from ptosim.engine.run import machine


def rows() -> Iterator[Row]:
    floats, shares = np.ones(256, np.float32), []
    with connect() as client:
        for name in NAMES:
            example = Unrolled(name, client)
            with compiled_at_once():
                example.check()
            seconds, bare = best_times(example.run, lambda: np.add(floats, floats))
            yield Row(f"{name}.py, from text", seconds, 1e6 * bare, "a million np.add of 1 KiB")
            with mock.patch.object(machine, "commit_cast", wraps=machine.commit_cast) as python:
                example.run()
            shares.append((f"{name}.py", python.call_count, example.bundles()))
    for name, make in whole_programs().items():
        program = make()
        with compiled_at_once():
            program.check()
        seconds, bare = best_times(program.run, lambda: np.add(floats, floats))
        yield Row(f"{name}, loaded", seconds, 1e6 * bare, "a million np.add of 1 KiB")
        outcome = program.run()
        shares.append((name, outcome.bundles - outcome.compiled_bundles, outcome.bundles))
    for name, left, total in shares:
        yield Row(f"{name}: bundles that left the loop", left, total, "all its bundles", unit="")
