"""`ptosim compile`, and what the examples find in the cache afterwards."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from ptosim.engine import revisions
from ptosim.engine.native.entries import is_interpreted
from ptosim.engine.run.compiled import op_row
from ptosim.engine.scalar.op import Op

PTOSIM = Path(sys.executable).with_name("ptosim")
EXAMPLES = Path(__file__).parents[2] / "examples"


def ptosim(*arguments, **settings):
    environment = os.environ | {name: str(value) for name, value in settings.items()}
    return subprocess.run([PTOSIM, *arguments], env=environment, text=True, capture_output=True)


@pytest.mark.full
def test_after_it_the_examples_compile_nothing(tmp_path):
    filled, own = tmp_path / "filled", tmp_path / "own"
    assert ptosim("compile", PTOSIM_CACHE=filled).stdout.endswith(", 0 there already\n")
    assert ": 0 compiled" in ptosim("compile", PTOSIM_CACHE=filled).stdout
    settings = {"PTOSIM_CACHE": f"{own}{os.pathsep}{filled}", "PTOSIM_TIER": "compiled"}
    assert ptosim("exec", *EXAMPLES.glob("*.s"), **settings).returncode == 0
    assert not list(own.glob("*.o"))


def test_it_refuses_a_folder_that_it_cannot_write(tmp_path):
    (file := tmp_path / "file").touch()
    done = ptosim("compile", PTOSIM_CACHE=file)
    assert done.returncode == 2 and done.stderr.startswith(f"Error: cannot fill {file}: ")


def test_a_long_run_without_the_jit_is_silent(tmp_path):
    settings = {"NUMBA_DISABLE_JIT": 1, "PTOSIM_TIER": "", "PTOSIM_CACHE": tmp_path}
    done = ptosim("exec", EXAMPLES / "softmax.s", **settings)
    assert "0.0321 0.0871 0.2369 0.6439" in done.stdout
    assert done.stderr.count("\n") <= 1 and not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", revisions.NAMES)
def test_the_loop_has_every_meaning_that_is_not_left_to_python(name):
    for mnemonic, entry in revisions.named(name).instructions.items():
        number, *_ = op_row(Op(entry.meaning, None, 4))
        assert bool(number) != is_interpreted(entry.meaning), mnemonic
