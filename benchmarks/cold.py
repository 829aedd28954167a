"""Each example's first run in a new process, with an empty cache and after `ptosim compile`."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.programs import NAMES, Unrolled, whole_programs
from benchmarks.startup import PTOSIM
from benchmarks.timing import Row
from ptosim.client import connect


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as filled:
        times = []
        for _ in range(2):
            start = perf_counter()
            subprocess.check_output([PTOSIM, "compile"], env=os.environ | {"PTOSIM_CACHE": filled})
            times.append(perf_counter() - start)
        yield Row("ptosim compile", *times, "the same with nothing to do")
        for name in *(f"{each}.py" for each in NAMES), *whole_programs():
            yield Row(name, _first_run(name), _first_run(name, filled), "a filled cache")


def _first_run(name: str, filled: str = "") -> float:
    with TemporaryDirectory() as own:
        settings = {"PTOSIM_CACHE": f"{own}{os.pathsep}{filled}", "PTOSIM_TIER": "auto"}
        printed = subprocess.check_output(
            [sys.executable, "-m", __name__, name], env=os.environ | settings
        )
        _stop_compilers(own)
    return float(printed)


def _stop_compilers(cache: str) -> None:
    """They outlive the run that started them, and would slow the next."""
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if f"PTOSIM_CACHE={cache}".encode() in (process / "environ").read_bytes():
                os.kill(int(process.name), signal.SIGKILL)


def main(name: str) -> None:
    with connect() as client:
        if name.endswith(".py"):
            run = Unrolled(name.removesuffix(".py"), client).run
        else:
            run = whole_programs()[name]().run
        start = perf_counter()
        run()
        print(perf_counter() - start)


if __name__ == "__main__":
    main(sys.argv[1])
