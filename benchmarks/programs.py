"""The examples at full size, ready to be run again and again."""

import os
import re
import runpy
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np

from ptosim.client import Client
from ptosim.engine import loader, revisions
from ptosim.engine.isa.departures import TOOLCHAIN
from ptosim.engine.run.machine import Machine
from ptosim.engine.run.outcome import Outcome
from ptosim.engine.run.process import Launch
from ptosim.engine.state.options import Options, TileLifetime

EXAMPLES = Path(__file__).parents[1] / "examples"
NAMES = sorted(path.stem for path in EXAMPLES.glob("*.py"))
ENDLESS = 1 << 62
FIRST, LATEST = revisions.DEFAULT.name, "0.59.0"


def example(name: str) -> SimpleNamespace:
    return SimpleNamespace(**runpy.run_path(str(EXAMPLES / f"{name}.py")))


def loaded(
    text: str | bytes, name: str = "benchmark.s", isa: str = FIRST, **launch: object
) -> Machine:
    """With the options that `exec` has."""
    revision = revisions.named(isa)
    machine = Machine(Options(tile_lifetime=TileLifetime.last_use, allow=TOOLCHAIN), revision)
    data = text.encode() if isinstance(text, str) else text
    machine.load(loader.load(data, name, revision), Launch(**launch))
    return machine


def finished(machine: Machine) -> Outcome:
    outcome = machine.resume(ENDLESS)
    assert outcome.kind in ("exited", "returned"), outcome
    return outcome


class Unrolled:
    """An example in Python, which sends its bundles as text."""

    def __init__(self, name: str, client: Client) -> None:
        self.client, self.example = client, example(name)
        self.given = self.example.inputs(**self.example.FULL)
        self.program = self.example.build(*self.given)

    def run(self, wrap: Callable = lambda session: session) -> object:
        with self.client.create_session(tile_lifetime="recycle") as session:
            return self.example.run(wrap(session), self.program, *self.given)

    def check(self) -> None:
        self.example.check(self.run(), *self.given)

    def bundles(self) -> int:
        counts = []

        def counting(session: object) -> object:
            def run(*given: object, **options: object) -> None:
                counts.append(len(session.run(*given, **options).bundles))

            return mock.Mock(wraps=session, run=run)

        self.run(counting)
        return sum(counts)


class Looped:
    """A whole program with its inputs in memory. `judge` is given its output."""

    def __init__(
        self,
        machine: Machine,
        inputs: dict[int, np.ndarray],
        output: tuple[int, np.ndarray],
        judge: Callable[[np.ndarray], None],
    ) -> None:
        self.machine, self.inputs, self.judge = machine, list(inputs.values()), judge
        self.address, self.blank = output
        for address, array in inputs.items():
            machine.state.memory.write(address, array.tobytes())

    def run(self) -> Outcome:
        return finished(self.machine.fork())

    def check(self) -> np.ndarray:
        finished(machine := self.machine.fork())
        data = machine.state.memory.read(self.address, self.blank.nbytes)
        self.judge(result := np.frombuffer(data, self.blank.dtype).reshape(self.blank.shape))
        return result


def source(name: str, edits: dict[str, str], **sizes: int) -> str:
    text = (EXAMPLES / f"{name}.s").read_text()
    for old, new in ({rf"(\.equ {k},) \d+": rf"\1 {v}" for k, v in sizes.items()} | edits).items():
        text, count = re.subn(old, new, text)
        assert count, old
    return text


def softmax_source(edits: dict[str, str]) -> str:
    quiet = {"setc.ne s0, zero": "setc.eq s0, s0"}  # as the peer prints nothing
    return source("softmax", quiet | edits, ROWS=512, COLUMNS=512)


def _twinned(name: str, text: str, symbols: str, dtype: type, isa: str = FIRST) -> Looped:
    """With the inputs and the check of its twin in Python. The last symbol is the output."""
    machine, twin = loaded(text, isa=isa), example(name)
    given = twin.inputs(**twin.FULL)
    *names, last = symbols.split()
    places = machine.process.image.symbols
    inputs = {
        places[symbol].address: np.ascontiguousarray(array.T if symbol == "kt" else array)
        for symbol, array in zip(names, given, strict=True)
    }
    blank = np.zeros(places[last].size, np.uint8).view(dtype).reshape(len(given[0]), -1)
    output = places[last].address, blank
    return Looped(machine, inputs, output, lambda result: twin.check(result, *given))


def _softmax(edits: dict[str, str], isa: str = FIRST) -> Looped:
    return _twinned("softmax", softmax_source(edits), "x y", np.float32, isa)


_LARGE_TILES = {
    "Row=8": "Row=32",
    "Col=16": "Col=64",
    "512B": "8KB",
    r"4 \* 16": "4 * 64",
    r"8 \* STRIDE": "32 * STRIDE",
}
_KEEPING = {r"([UMN]#\d),": r"\1.reuse,"}
"""Every tile of hand T is read once, so that read is its last use."""

LOOPED: dict[str, Callable[[], Looped]] = {
    "softmax_8x16": lambda: _softmax({}),
    "softmax_32x64": lambda: _softmax(_LARGE_TILES),
    "attention": lambda: _twinned(
        "flash_attention",
        source("flash_attention", {}, QUERIES=256, KEYS=512),
        "q kt v out",
        np.float16,
    ),
    "gemm": lambda: _twinned(
        "gemm_four_pes",
        source("gemm_four_pes", {}, ROWS=512, COLUMNS=512, DEPTH=512),
        "a b c",
        np.float32,
    ),
}
"""Those that the peer runs too, by the names of its functions."""


def latest_softmax() -> Looped:
    return _softmax(_KEEPING, LATEST)


def _reuse_b(path: Path) -> Looped:
    a, b = np.float32(np.random.default_rng(0).integers(-8, 8, (2, 256, 256)))
    machine, output = loaded(path.read_text(), path.name), (0xA4000, np.zeros_like(a))
    inputs = {0x14000: a, 0x5C000: b}
    return Looped(machine, inputs, output, lambda c: np.testing.assert_array_equal(c, a @ b))


def whole_programs() -> dict[str, Callable[[], Looped]]:
    """With a compiler's own listing, if the folder that PTOSIM_PROGRAMS names has it."""
    path = Path(os.environ.get("PTOSIM_PROGRAMS", ""), "matmul_reuseB.diss")
    return LOOPED | ({path.stem: lambda: _reuse_b(path)} if path.exists() else {})
