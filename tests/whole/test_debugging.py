"""Breakpoints, steps and what else a debugger asks of a session."""

import io
from pathlib import Path
from random import Random

import numpy as np
import pytest

from ptosim.client import RequestError, connect
from ptosim.engine.native import tiers

LOOP = """\
_start:
    C.BSTART.SYS
    ssrget 0x26, ->s0
    hl.liu 300, ->a1
.Lagain:
    C.BSTART.STD COND, .Lagain
    ldi [zero, 0], ->t
    add t#1, s0, ->t
    addi t#1, 1, ->t
    sdi t#1, [zero, 0]
    addi a0, 1, ->a0
    setc.ne a0, a1
after:
    FENTRY [ra ~ ra], sp!, 16
    TEXPANDS <Row=1, Col=4, S32>, [s0], ->T<128B>
    TADD <Row=1, Col=4, S32>, T#1, T#1, ->U<128B>
"""
"""Its PEs race on one word, so that any other order of turns leaves another value there."""

LIVES = """\
TEXPANDS <Row=1, Col=4, S32>, [zero], ->T<1KB>
TEXPANDS <Row=1, Col=4, S32>, [zero], ->U<256B>
TEXPANDS <Row=1, Col=4, S32>, [zero], ->M<128B>
TSTORE <Row=1, Col=4, S32>, T#1, [zero]
TEXPANDS <Row=1, Col=4, S32>, [zero], ->N<512B>
"""


@pytest.fixture
def local():
    with connect() as client:
        yield client


@pytest.fixture(params=["python", pytest.param("compiled", marks=pytest.mark.full)])
def looping(request, local):
    session = local.create_session()
    code = session.load(LOOP, with_code=True).code
    session.at = dict(reversed(list(zip(code.lines, code.addresses, strict=True))))
    with tiers.forced(tiers.Tier[request.param]):
        yield session


def stopped(result):
    return [(each.pe, each.line) for each in result.pes if each.state == "stopped"]


def test_pauses_change_no_result(looping):
    whole = looping.fork()
    steps, hits, taken = whole.resume().steps, [0] * 4, 0
    while (result := looping.resume(breakpoints=[looping.at[10]])).outcome == "stopped":
        ((pe, line),), taken = stopped(result), taken + result.steps
        hits[pe] += 1
        assert line == 10
    assert (hits, taken + result.steps) == ([300] * 4, steps)
    assert looping.read_memory(0, 1, np.int64) == whole.read_memory(0, 1, np.int64)


def test_a_breakpoint_after_a_loop_waits_for_the_loops_end(looping):
    assert stopped(looping.resume(breakpoints=["after"])) == [(0, 14)]
    assert looping.read_gprs()["a0"] == 300
    assert stopped(looping.resume(breakpoints=[looping.at[16]])) == [(0, 16)]
    assert [each.name for each in looping.tiles().tiles] == ["t#1"]  # line 15 has committed


def test_a_pe_steps_by_each_unit_while_the_others_take_their_turns(looping):
    result = looping.resume(step="instruction", pe=2, count=3)
    assert [each.steps for each in result.pes] == [1000, 1000, 3, 0]
    assert stopped(looping.resume(step="block", pe=2, count=201)) == [(2, 7)]
    assert looping.read_gprs(pe=2)["a0"] == 200
    result = looping.resume(step="bundle", pe=2, recent=1)
    last = [each.bundles[0].operation for each in result.recent if each.bundles]
    assert (stopped(result), last) == ([(2, 16)], ["TADD", "TADD", "TEXPANDS"])
    assert looping.read("t#1", pe=2).tolist() == [[2] * 4]
    result = looping.resume(step="block", pe=2, count=9)
    assert [each.state for each in result.pes] == ["returned"] * 3 + ["running"]


def test_any_address_is_a_breakpoint_on_any_transport(client):
    with client.create_session(memory_bytes=1 << 20) as session:
        code = session.load(LIVES, pe="all", with_code=True).code
        assert session.resume(step="block", count=0).steps == 0
        third = code.addresses[code.lines.index(3)]
        result = session.resume(breakpoints=[third, third + 1, (1 << 20) - 1, (1 << 64) - 2])
        assert stopped(result) == [(0, 3)]


@pytest.mark.full
@pytest.mark.parametrize("tier", ["python", "compiled"])
def test_pes_that_wait_for_each_other_are_found_again_at_any_pause(local, tier):
    start, random = local.create_session(tile_lifetime="last_use"), Random(1)
    code = start.load(Path(__file__).parents[2] / "examples/gemm_four_pes.s", with_code=True).code
    session, steps, result = start.fork(), 0, None
    with tiers.forced(tiers.Tier[tier]):
        while not result or result.outcome == "stopped":
            result = session.resume(
                breakpoints=random.sample(code.addresses, 2),
                step=random.choice(["instruction", "block", "bundle"]),
                count=random.randint(1, 9),
                pe=random.randrange(4),
            )
            steps += result.steps
            with start.fork() as again:
                found = again.resume(max_steps=steps)
            assert [each.steps for each in found.pes] == [each.steps for each in result.pes]
    assert (result.outcome, steps) == ("exited", start.resume().steps)


def test_a_traced_bundles_steps_lead_back_to_it(session):
    session.load(LIVES, pe=1)
    start, (recent,) = session.fork(), session.resume(recent=3).recent
    assert (recent.pe, [each.trace.line for each in recent.bundles]) == (1, [3, 4, 5])
    start.resume(max_steps=recent.bundles[0].trace.steps)
    assert [each.name for each in start.tiles(pe=1).tiles] == ["t#1", "u#1", "m#1"]
    with pytest.raises(RequestError, match="PE0 was not started"):
        start.resume(step="block")


@pytest.mark.parametrize(
    ("lifetime", "used"),
    [("explicit", [1024, 1280, 1408, 1408, 1920]), ("last_use", [1024, 1280, 1152, 1024, 512])],
)
def test_a_pools_use_counts_the_tiles_that_are_live(local, lifetime, used):
    session = local.create_session(tile_lifetime=lifetime)
    session.load(LIVES, pe=0)
    own, shared = session.resume(pool_use=True).pool_use
    assert [(each.line, each.used_bytes) for each in own.samples] == list(enumerate(used, 1))
    assert (own.pe, shared.pe, shared.samples) == (0, None, [])


def test_a_long_runs_samples_keep_its_peak(local):
    session = local.create_session(tile_lifetime="last_use")
    small = LIVES.splitlines(keepends=True)[2] * 301
    session.load(small + LIVES.splitlines(keepends=True)[0] + small, pe=0)
    samples = session.resume(pool_use=True).pool_use[0].samples
    assert len(samples) == 500
    assert [(each.line, each.used_bytes) for each in samples if each.used_bytes > 128] == [
        (302, 1024)
    ]


def test_a_fragment_leaves_only_its_results(session):
    session.write_gprs(sp=8, a0=4)
    pasted = "  112aa: addi a0, 1, ->a0\n  ...\n  11300: addi a0, 2, ->a0"
    for _ in range(2):
        entry = session.load(pasted, pe=0).entry
        assert session.resume().outcome == "returned"
    session.unload()
    assert [session.read_gprs()[name] for name in ("sp", "a0")] == [8, 10]
    assert not session.read_memory(entry, 8).any()
    session.run("1: BSTART.STD COND, 1b\nsetc.ne zero, zero")  # refused while one is loaded


def test_bytes_and_files_are_decoded(client):
    decoded = client.decode_array(bytes.fromhex("803f 00c0 807f 0000"), "bf16", columns=2)
    assert decoded.values == [[1, -2], [np.inf, 0]]
    np.save(file := io.BytesIO(), np.full((2, 2, 3), 0.1))
    decoded = client.decode_array(file.getvalue(), "FP16")
    assert decoded.elements == [[int(np.float16(0.1).view(np.uint16))] * 3] * 4
    with pytest.raises(RequestError, match="contents: 3 elements of U8 fill no rows of 2"):
        client.decode_array(b"abc", "U8", columns=2)
