"""The examples in assembly, under the strict specification, against their NumPy checks."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from ptosim.engine.loader import load
from ptosim.engine.revisions import DEFAULT
from ptosim.engine.run.machine import Machine
from ptosim.engine.run.process import Launch
from ptosim.engine.state.options import Options, TileLifetime

EXAMPLES = Path(__file__).parents[2] / "examples"
each_turn = pytest.mark.parametrize("turn", [1, 10_000])


class Example:
    """The program in assembly, with the inputs and the check of its twin in Python."""

    def __init__(self, name):
        self.image = load((EXAMPLES / f"{name}.s").read_bytes(), name, DEFAULT)
        twin = runpy.run_path(EXAMPLES / f"{name}.py")
        self.inputs, self.check = twin["inputs"], twin["check"]
        self.machine = Machine(Options(tile_lifetime=TileLifetime.last_use), DEFAULT)

    def constants(self, names):
        return [self.image.symbols[name].address for name in names.split()]

    def run(self, turn, **arrays):
        self.machine.load(self.image, Launch(strict=True, turn=turn))
        for name, array in arrays.items():
            assert self.image.symbols[name].size == array.nbytes
            self.machine.state.memory.write(self.image.symbols[name].address, array.tobytes())
        outcome = self.machine.resume(1_000_000)
        assert (outcome.fault, outcome.exit_status, list(outcome.warnings)) == (None, 0, [])
        return outcome

    def read(self, name, dtype, rows):
        data = self.machine.state.memory.read(*self.image.symbols[name][:2])
        return np.frombuffer(data, dtype).reshape(rows, -1)


def test_softmax_prints_what_it_made_of_its_own_data():
    powers = np.exp([1, 2, 3, 4])
    shares = " ".join(f"{each:.4f}" for each in powers / powers.sum())
    assert Example("softmax").run(1000).stdout == f"softmax(1, 2, 3, 4) = {shares}\n".encode()


@each_turn
def test_softmax(turn):
    example = Example("softmax")
    (x,) = example.inputs(*example.constants("ROWS COLUMNS"))
    example.run(turn, x=x)
    example.check(example.read("y", np.float32, len(x)), x)


@each_turn
def test_flash_attention(turn):
    example = Example("flash_attention")
    q, k, v = example.inputs(*example.constants("QUERIES KEYS"))
    example.run(turn, q=q, kt=k.T, v=v)
    example.check(example.read("out", np.float16, len(q)), q, k, v)


@each_turn
def test_gemm_four_pes(turn):
    example = Example("gemm_four_pes")
    a, b = example.inputs(*example.constants("ROWS COLUMNS DEPTH"))
    example.run(turn, a=a, b=b)
    example.check(example.read("c", np.float32, len(a)), a, b)
