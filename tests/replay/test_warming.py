"""When a dispatch turns to machine code, and what it does while that is being made."""

import subprocess
import threading
from unittest import mock

import pytest

from ptosim.engine.native import kernels, tiers
from ptosim.engine.native.tiers import Tier, forced
from ptosim.engine.replay import replayer
from ptosim.engine.replay.bench import Bench
from ptosim.engine.run import dividing, unrolled
from ptosim.engine.state.options import TileLifetime
from tests.engine.driver import Driver
from tests.replay.test_tiers import assert_same, commands_of, snapshot

SHAPE = "<Row=8, Col=16, FP32>"
ROUND = (
    f"TLOAD {SHAPE}, [zero], ->T<512B>",
    f"TADD {SHAPE}, T#1, T#1, ->T<512B>",
    f"TMUL {SHAPE}, T#1, T#1, ->T<512B>",
)


def replayed(tier):
    machine, many = Driver(tile_lifetime=TileLifetime.last_use).machine, []
    with forced(tier):
        assert not machine.dispatch(commands_of(ROUND * 100), id, observe_many=many.extend)
    return len(many)


@pytest.fixture
def no_kernels(monkeypatch, tmp_path):
    """The loop is loaded, but knows no tape, and no cache has a kernel."""
    replayed(Tier.compiled)
    monkeypatch.setenv("PTOSIM_CACHE", str(tmp_path))
    monkeypatch.setattr(kernels, "CODES", {})
    monkeypatch.setattr(Bench, "_idle", [])


def test_a_tape_waits_for_its_kernels_which_one_compiler_makes(no_kernels):
    before = set(threading.enumerate())
    with (
        mock.patch.object(replayer, "tape_of", wraps=replayer.tape_of) as recording,
        mock.patch.object(subprocess, "run", wraps=subprocess.run) as compiler,
    ):
        with tiers._SHORT_JOBS:  # as if the compiler were busy
            assert replayed(Tier.auto) <= 100
            attempts = recording.call_count
            assert replayed(Tier.auto) <= 100
            assert recording.call_count == attempts <= len(ROUND)
        for thread in set(threading.enumerate()) - before:
            thread.join()
        assert replayed(Tier.auto) >= 299
        assert compiler.call_count == 1


@pytest.mark.parametrize("at", range(12, 19))
def test_machine_code_may_take_over_at_any_command_of_a_header(at, monkeypatch):
    commands, left = commands_of(ROUND * 4), []
    monkeypatch.setattr(dividing, "_BETWEEN_LOOKS", at)
    answers = iter([lambda: False, unrolled.is_ready])
    monkeypatch.setattr(unrolled, "is_ready", lambda: next(answers)())
    for tier in Tier.compiled, Tier.python:
        machine, singly, many = Driver(tile_lifetime=TileLifetime.last_use).machine, [], []
        machine.state.memory.write(0, bytes(range(1, 65)))
        with forced(tier):
            assert not machine.dispatch(commands, singly.append, observe_many=many.extend)
        assert singly and bool(many) == (tier is Tier.compiled)
        left.append({"bundles": len(singly + many), **snapshot(machine)})
    assert_same(*left)
