"""`ptosim check` in a new process, beside `ptosim asm` on the same file."""

import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.programs import EXAMPLES, example
from benchmarks.startup import PTOSIM
from benchmarks.timing import Row, best_times


def rows() -> Iterator[Row]:
    softmax = example("softmax")
    with TemporaryDirectory() as folder:
        unrolled = Path(folder, "softmax.s")
        unrolled.write_text(str(softmax.build(*softmax.inputs(**softmax.FULL))))
        for name, file in ("looped", EXAMPLES / "softmax.s"), ("unrolled", unrolled):
            runs = (partial(subprocess.check_output, [PTOSIM, x, file]) for x in ("check", "asm"))
            yield Row(f"The softmax, {name}", *best_times(*runs), "assembling it")
