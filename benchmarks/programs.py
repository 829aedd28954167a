"""The examples at full size, ready to be run again and again."""

import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from ptosim.engine import loader
from ptosim.engine.isa.departures import TOOLCHAIN
from ptosim.engine.revisions import DEFAULT
from ptosim.engine.run.machine import Machine
from ptosim.engine.run.outcome import Outcome
from ptosim.engine.run.process import Launch
from ptosim.engine.state.options import Options, TileLifetime

EXAMPLES = Path(__file__).parents[1] / "examples"
ENDLESS = 1 << 62
_LARGE_TILES = {
    "Row=8": "Row=32",
    "Col=16": "Col=64",
    "512B": "8KB",
    "4 * 16": "4 * 64",
    "8 * STRIDE": "32 * STRIDE",
}


def example(name: str) -> SimpleNamespace:
    return SimpleNamespace(**runpy.run_path(str(EXAMPLES / f"{name}.py")))


def loaded(text: str | bytes, name: str = "benchmark.s", **launch: object) -> Machine:
    """With the options that `exec` has."""
    machine = Machine(Options(tile_lifetime=TileLifetime.last_use, allow=TOOLCHAIN), DEFAULT)
    data = text.encode() if isinstance(text, str) else text
    machine.load(loader.load(data, name, DEFAULT), Launch(**launch))
    return machine


def finished(machine: Machine) -> Outcome:
    outcome = machine.resume(ENDLESS)
    assert outcome.kind in ("exited", "returned"), outcome
    return outcome


class Looped:
    """A program in assembly, with the inputs and the check of its twin in Python."""

    def __init__(self, name: str, sizes: dict[str, int], inputs: str, output: str, **edits: str):
        self.text, self.twin = (EXAMPLES / f"{name}.s").read_text(), example(name)
        for constant, value in sizes.items():
            self.text = re.sub(rf"(\.equ {constant},) \d+", rf"\1 {value}", self.text)
        for old, new in edits.items():
            self.text = self.text.replace(old, new)
        self.given, self.output = self.twin.inputs(**self.twin.FULL), output
        self.arrays = {
            symbol: np.ascontiguousarray(array.T if symbol == "kt" else array)
            for symbol, array in zip(inputs.split(), self.given, strict=True)
        }
        self.machine = loaded(self.text)
        self.symbols = self.machine.process.image.symbols
        for symbol, array in self.arrays.items():
            self.machine.state.memory.write(self.symbols[symbol].address, array.tobytes())

    def blank(self) -> np.ndarray:
        first = self.given[0]
        dtype = np.float16 if self.output == "out" else np.float32
        return (
            np.zeros(self.symbols[self.output].size, np.uint8).view(dtype).reshape(len(first), -1)
        )

    def run(self) -> Outcome:
        return finished(self.machine.fork())

    def check(self) -> None:
        finished(machine := self.machine.fork())
        data, blank = machine.state.memory.read(*self.symbols[self.output][:2]), self.blank()
        self.twin.check(np.frombuffer(data, blank.dtype).reshape(blank.shape), *self.given)


def looped() -> dict[str, Looped]:
    quiet = {"setc.ne s0, zero": "setc.eq s0, s0"}  # as the peer prints nothing
    square = {"ROWS": 512, "COLUMNS": 512}
    return {
        "softmax_8x16": Looped("softmax", square, "x", "y", **quiet),
        "softmax_32x64": Looped("softmax", square, "x", "y", **quiet, **_LARGE_TILES),
        "attention": Looped("flash_attention", {"QUERIES": 256, "KEYS": 512}, "q kt v", "out"),
        "gemm": Looped("gemm_four_pes", square | {"DEPTH": 512}, "a b", "c"),
    }
