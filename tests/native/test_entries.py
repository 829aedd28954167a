"""Entries in real processes, with a cache of their own."""

import os
import subprocess
import sys
import time

import pytest

MODULE = """
import numpy as np
from ptosim.engine.native import pointers
from ptosim.engine.native.entries import Entry, compiled_form

STATE = np.dtype([("words", np.int64, 4), ("small", np.int16)], align=True)
FACTOR = 2

def scaled(value):
    return value * FACTOR

def tier():
    return 0

@compiled_form(tier)
def _tier():
    return 1

@Entry
def main(address, value):
    state = pointers.record(address, STATE)
    state["words"][0] = tier()
    pointers.store(address + 32, np.int16, 0x1FFFE)
    pointers.array(address, np.int64, 4)[1] = pointers.load(address + 32, np.int16)
    pointers.copy(address + 16, address + 8, 8)
    return scaled(value)

def run():
    state = np.zeros(1, STATE)
    function = main if main.code.ready(1.0) else main.function
    print(function(pointers.address_of(state), 4), *state["words"][0])
"""
COMPILED, INTERPRETED = "8 1 -2 -2 0", "8 0 -2 -2 0"


@pytest.fixture
def python(tmp_path):
    (tmp_path / "made_up.py").write_text(MODULE)

    def run(code="made_up.run()", **settings):
        environment = os.environ | {"PTOSIM_CACHE": str(tmp_path / "cache"), "PTOSIM_TIER": ""}
        done = subprocess.run(
            [sys.executable, "-Bc", f"import made_up, sys\n{code}"],
            cwd=tmp_path,
            env=environment | settings,
            text=True,
            capture_output=True,
        )
        assert done.returncode == 0, done.stderr
        return (done.stdout + done.stderr).strip()

    return run


def objects(tmp_path):
    return list(tmp_path.glob("cache/*.o"))


def test_the_cache_follows_the_loaded_code_and_survives_damage(python, tmp_path):
    assert python(PTOSIM_TIER="compiled") == COMPILED
    assert python("made_up.run(); print('numba' in sys.modules)") == f"{COMPILED}\nFalse"
    assert python(NUMBA_DISABLE_JIT="1") == python(PTOSIM_TIER="python") == INTERPRETED
    changed = "made_up.FACTOR = 3; made_up.run()"
    assert python(changed) == "12 0 -2 -2 0"
    (file,) = objects(tmp_path)
    whole = file.read_bytes()
    file.write_bytes(whole[:100] + bytes([whole[100] ^ 1]) + whole[101:])
    assert python(PTOSIM_TIER="compiled") == COMPILED


def test_source_that_changes_under_a_process_poisons_nothing(python, tmp_path):
    pull = """
import pathlib, threading
source = pathlib.Path("made_up.py")
source.write_text(source.read_text().replace("FACTOR = 2", "FACTOR = 10"))
made_up.run()
for thread in threading.enumerate()[1:]:
    thread.join()
made_up.run()
"""
    *runs, warning = python(pull).splitlines()
    assert runs == [INTERPRETED] * 2
    assert warning.endswith("the source of made_up:main has changed since it was loaded")
    assert not objects(tmp_path)


def test_a_process_leaves_without_its_compiler_which_fills_the_cache(python, tmp_path):
    import fcntl

    key = python("print(made_up.main.job().key)")
    (tmp_path / "cache").mkdir()
    started = """
import glob, pathlib, time
made_up.run()
while not any(pathlib.Path(each).read_text() for each in glob.glob("/proc/self/task/*/children")):
    time.sleep(0.01)
time.sleep(0.2)
"""
    with (tmp_path / f"cache/{key}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # so the compiler cannot end before the process has
        assert python(started) == INTERPRETED
    for _ in range(1200):
        if objects(tmp_path):
            break
        time.sleep(0.1)
    assert python() == COMPILED


def test_a_cache_that_cannot_be_written_is_no_error(python, tmp_path):
    assert python(PTOSIM_TIER="compiled", PTOSIM_CACHE=str(tmp_path / "made_up.py")) == COMPILED
