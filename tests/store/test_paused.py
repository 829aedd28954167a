"""A program that is paused anywhere goes on as if it never had been."""

import gzip
import random
import re

import pytest

from ptosim.engine.errors import InvalidInput, LimitExceeded
from ptosim.engine.state.scalars import DISCARD, SLOTS, ScalarRegisters
from ptosim.service.store.saved import host
from ptosim.service.store.saved.export import read_file
from ptosim.service.store.saved.head import save_head
from ptosim.service.store.saved.parts import changed_parts, load, load_head
from ptosim.service.store.saved.scalars import SavedScalars, save_scalars
from ptosim.service.wire.limits import Limits
from tests.engine.pes_driver import Core
from tests.store.states import check_finished, dump, edited, exported, paused

MIDWAY = 120


def imported(data, **limits):
    return read_file(data, Limits(**limits), lambda: None)


def test_every_slot_of_a_pe_is_saved():
    registers = ScalarRegisters()
    for slot in range(DISCARD, SLOTS):
        registers[slot] = -256 * slot
    registers.t, registers.u = (1, 2), (3,)
    saved = SavedScalars.model_validate_json(save_scalars(registers))
    assert saved.registers().words == registers.words


@pytest.mark.parametrize("steps", [7, pytest.param(1, marks=pytest.mark.full)])
def test_an_export_every_few_steps_changes_nothing(steps):
    straight, machine = paused(10_000), paused(0)
    check_finished(straight)
    while machine.resume(steps).kind == "limit":
        before, machine = machine, imported(exported(machine))
        assert dump(machine) == dump(before)
    assert dump(machine) == dump(straight)


def followed(machine, old, replica, stored):
    """A replica's next version, from the parts that changed. `stored` is kept up to date."""
    parts = list(changed_parts(machine, old))
    for name, data in parts:
        if data is None:
            del stored[name]
        else:
            stored[name] = data
    head = load_head(save_head(machine))
    replica = load(head, parts, 1 << 30, replica)
    assert dump(replica) == dump(load(head, stored.items(), 1 << 30)) == dump(machine)
    return replica, [name for name, _ in parts]


def test_a_replica_follows_from_the_parts_that_changed(monkeypatch):
    monkeypatch.setattr(host, "PIECE_BYTES", 4)
    machine, stored, written = paused(0), {}, []
    replica, _ = followed(machine, None, None, stored)
    while machine.process.running:
        old, machine = machine, machine.fork()
        machine.resume(25)
        replica, names = followed(machine, old, replica, stored)
        written += names
    assert [name for name in written if name.startswith(("image", "file"))] == ["file/65537"]
    core = Core()
    for launch in {"files": {"other": b"12345", "log.bin": b"l"}}, {"bare": True}:
        old, core.machine = machine, machine.fork()
        core.load(["C.BSTART.STD"], **launch)
        replica, _ = followed(machine := core.machine, old, replica, stored)
    assert not [name for name in stored if name.startswith(("host", "file"))]


def test_a_fault_in_fetched_code_is_saved_with_its_calls():
    machine = paused(0)
    machine.state.scalars[2].gprs[13] = 9  # s2, its peer
    fault = machine.resume(10_000).fault
    assert (fault.rule.id, len(fault.calls)) == ("gmov.peer", 1)
    assert dump(imported(exported(machine)).last_fault) == dump(fault)


def test_a_large_program_has_a_small_head():
    core = Core()
    lines = [f"label{n}: C.BSTART.STD" for n in range(2000)]
    core.load(lines, files={"input": bytes(3 << 20)})
    assert len(save_head(core.machine)) < 2000
    data = exported(core.machine)
    assert imported(data).process.image.place(0x10000 + 2 * 1999)[1:] == ("label1999", 0, 2000)
    with pytest.raises(LimitExceeded, match="max_file_bytes"):
        imported(data, max_file_bytes=2 << 20)
    assert imported(data, max_file_bytes=4 << 20).process.host.files.limit == 4 << 20


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b'"pes":[0,1,2,3]', b'"pes":[0,1,2,2]', "started twice"),
        (b'"turn":7', b'"turn":0', "turn"),
        (b'"turn":7,"clock":', b'"turn":7,"clock":100', "past the last turn"),
        (b'"kept":1', b'"kept":65', "kept cannot be"),
        (b'"kept":1', b'"kept":2', "more calls"),
        (b'"kind":6', b'"kind":3', "kind cannot be"),
        (b'"kind":6', b'"mood":6', "mood"),
        (b'"host":true', b'"host":false', "lacks a part"),
        (b'["log.bin",4,', b'["log.bin",5,', "expected 5 bytes of log.bin"),
        (b'["empty",', b'["log.bin",', "one name"),
        (b'"3":[1,', b'"3":[2,', "open file is missing"),
        (b"file/65536", b"file/65537", "log.bin"),
        (b"[4,[77]", b"[0,[77]", "overfull"),
        (b'"foreign":{}', b'"foreign":{"2":0}', "no sentence"),
        (b'"tiles":[[0,', b'"tiles":[[1,', "liveness"),
        (b'"last_use"', b'"recycle"', "liveness goes with"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_breaks_an_assumption_is_refused_with_the_cause(old, new, cause):
    with pytest.raises(InvalidInput, match=cause):
        imported(edited(paused(MIDWAY), old, new))


@pytest.mark.parametrize("rounds", [40, pytest.param(1500, marks=pytest.mark.full)])
def test_a_damaged_file_is_refused_or_else_runs_to_some_outcome(rounds):
    rng, plain, kinds = random.Random(6), gzip.decompress(exported(paused(MIDWAY))), []
    digits = [found.start() for found in re.finditer(rb"[0-9]", plain)]
    for _ in range(rounds):
        data = bytearray(plain)
        data[rng.choice(digits)] = rng.choice(b"0123456789")
        try:
            machine = imported(gzip.compress(data, 1))
        except InvalidInput:
            kinds.append("refused")
        else:
            kinds.append(machine.resume(500).kind)
    assert {"refused", "exited"} <= set(kinds)
