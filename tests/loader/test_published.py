"""Published kernels and the reference runner's cases, run as they stand."""

import hashlib
import json
import re

import numpy as np
import pytest

from ptosim.engine import loader
from ptosim.engine.isa.departures import TOOLCHAIN
from ptosim.engine.isa.registers import SP
from ptosim.engine.revisions import DEFAULT
from ptosim.engine.run.machine import Machine
from ptosim.engine.run.process import Launch
from ptosim.engine.state.options import Options, TileLifetime
from tests.loader.elves import DATA, Section, elf
from tests.programs import program

A, B, C = 0x14000, 0x5C000, 0xA4000
KERNEL = "_Z13matmul_sharedIfLi256ELi256ELi256ELi128ELi256ELi128EEvPfPT_S2_"


@pytest.mark.parametrize("turn", [1, 10_000])
@pytest.mark.parametrize(
    ("name", "start", "ending"),
    [
        ("matmul_reuseB.diss", {}, ("exited", 0)),
        ("matmul_shared.diss", {"call": KERNEL, "gprs": {2: C, 3: A, 4: B}}, ("returned", None)),
    ],
)
def test_a_matmul_listing_gives_the_product(name, start, ending, turn):
    """Small integers, so that every order of summation gives the same bits."""
    a, b = np.random.default_rng(turn).integers(-8, 9, (2, 256, 256)).astype(np.float32)
    machine = Machine(Options(tile_lifetime=TileLifetime.last_use, allow=TOOLCHAIN), DEFAULT)
    machine.load(loader.load(program(name).read_bytes(), name, DEFAULT), Launch(turn=turn, **start))
    machine.state.memory.write(A, a.tobytes())
    machine.state.memory.write(B, b.tobytes())
    outcome = machine.resume(10_000)
    assert (outcome.kind, outcome.exit_status) == ending, outcome.fault and outcome.fault.message
    assert machine.state.memory.read(C, a.nbytes) == (a @ b).tobytes()
    assert {each.id for each in outcome.warnings} >= {"departure.peid", "departure.padding"}


@pytest.mark.parametrize(
    "name", ["scalar_stop_pc", "tile_tadd_stop_pc", "block_64_stop_pc", "host_exit_group"]
)
def test_a_case_of_the_reference_runner(name):
    """With no departure. We link the two sections where the case's script puts them."""
    folder = program(f"asl-model/{name}")
    case = json.loads((folder / "case.yaml").read_text())
    run, script = case["execution"], folder / "case.ld"
    placed = re.findall(r"\. = (\w+)", script.read_text()) if script.exists() else ["256", "512"]
    text, result = (int(each, 0) for each in placed)
    source = loader.load((folder / "source.S").read_bytes(), name, DEFAULT, origin=text)
    code, data = (each.data.ljust(each.size, b"\0") for each in source.segments)
    sections = [Section(".text", code, address=text), Section(".result", data, DATA, result)]

    machine = Machine(Options(memory_bytes=case["model"]["memory_bytes"]), DEFAULT)
    request = run["host_request"]
    launch = Launch(pes=(0,), bare=not request, strict=True, gprs={SP: run["stack_top"]})
    machine.load(loader.load(elf(sections, entry=text), name, DEFAULT), launch)
    outcome = machine.resume(run["max_steps"])

    assert outcome.fault is None, outcome.fault.message
    assert outcome.steps == len(case["expected_length_sequence"])
    if request:
        assert outcome.exit_status == request["argument0"]
    else:
        assert outcome.pes[0].pc == source.symbols[run["stop_symbol"]].address
    golden = f"{machine.state.memory.read(result, 4).hex()}\n".encode()
    assert hashlib.sha256(golden).hexdigest() == case["golden"]["sha256"]
