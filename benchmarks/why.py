"""`why` on a million bundles, beside the run itself. Each figure is from a process of its own.

The program is examples/softmax.s on 6,400 rows of 1,344, and a sum that is carried through a loop.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

import numpy as np

from benchmarks.timing import Row, compiled_at_once
from ptosim.client import Client
from ptosim.client.transports.local import LocalTransport, local_limits

ROWS, COLUMNS = 6400, 1344
"""Each band of 8 rows takes 15 bundles for each 16 columns, and 3 more: 1,010,400 in all."""
SUM = """
    .data
x:  .float 1, 2, 3, {last}
y:  .zero 16
    .text
    C.BSTART.STD
    addtpc %tpcrel_hi(x), ->t
    addi t#1, %tpcrel_lo(x), ->a0
    addi a0, 16, ->a1
    hl.liu {turns}, ->a2
    TLOAD <Row=1, Col=4, FP32>, [a0, zero], ->u<128B>
    TEXPANDS <Row=1, Col=4, FP32>, zero, ->t<128B>
1:  TADD <Row=1, Col=4, FP32>, t#1, u#1, ->t<128B>
    C.BSTART.STD COND, 1b
    subi a2, 1, ->a2
    setc.ne a2, zero
    TSTORE <Row=1, Col=4, FP32>, t#1, [a1, zero]
"""
CASES = {
    "softmax, 1,010,400 bundles": "softmax",
    "a sum of 1,000,000 turns": "sum",
    "the same, infinite from turn 2": "infinity",
}


def rows() -> Iterator[Row]:
    for name, case in CASES.items():
        command = [sys.executable, "-m", "benchmarks.why", case]
        why, run, why_peak, run_peak = json.loads(subprocess.check_output(command))
        yield Row(f"why, {name}", why, run, "the run")
        yield Row("  peak RAM", why_peak, run_peak, "that of the run", unit="MiB")


def _subject(case: str, small: bool) -> tuple[str, dict[str, object], int]:
    """The text, its options, and the element of y to ask for."""
    if case != "softmax":
        last = 4 if case == "sum" else 3e38
        return SUM.format(turns=500 if small else 1_000_000, last=last), {"pes": 1}, 3
    text, rows = (
        (Path(__file__).parents[1] / "examples/softmax.s").read_text(),
        32 if small else ROWS,
    )
    for name, size in ("ROWS", rows), ("COLUMNS", COLUMNS):
        text = re.sub(rf"\.equ {name}, \d+", f".equ {name}, {size}", text)
    text = re.sub(r"setc.ltui s1, (.*)", r"hl.liu \1, ->t\n    setc.ltu s1, t#1", text)
    text = re.sub(
        r"\.data\nx:.*?(y: .*?\n)", r".bss\nx: .zero ROWS * STRIDE\n\1.data\n", text, flags=re.S
    )
    x = np.random.default_rng(0).standard_normal((rows, COLUMNS), np.float32)
    return text, {"memory": {"x": x}}, (rows // 2 + 3) * COLUMNS + 100


def _measure(case: str) -> list[float]:
    client, figures = Client(LocalTransport(local_limits())), []
    with compiled_at_once():
        for small in True, False:
            text, options, element = _subject(case, small)
            start = perf_counter()
            assert client.exec(text, **options).passed
            run, run_peak = perf_counter() - start, _peak()
            start = perf_counter()
            chain = client.why(text, address="y", data_type="FP32", element=[element], **options)
            figures = [perf_counter() - start, run, _peak(), run_peak]
    assert any(link.maker.operation == "TLOAD" for link in chain.links)
    assert case != "infinity" or "arises at line 13 turn 2 " in chain.notes[0]
    return figures


def _peak() -> float:
    """Not `ru_maxrss`, which a process inherits from the one that starts it."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


if __name__ == "__main__":
    print(json.dumps(_measure(sys.argv[1])))
