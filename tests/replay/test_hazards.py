"""A loop whose lanes now and then reach a word that is more than memory, or that is not there."""

import numpy as np
import pytest

from ptosim.engine import loader, revisions
from ptosim.engine.native.tiers import Tier
from ptosim.engine.run.machine import Machine
from ptosim.engine.run.process import Launch
from ptosim.engine.run.services import CONSOLE
from ptosim.engine.state.options import Options, TileLifetime
from ptosim.engine.state.pages import PAGE_BYTES
from tests.replay.test_tiers import assert_same, resumed
from tests.revisions.test_indexed import indexed

ROUNDS, LANES = 24, 32
TABLE, LOCK, DATA = 0x200000, 0x300000, 0x400000

LOOP = """
    C.BSTART.STD
    hl.liu {table}, ->a4
    hl.liu {lock}, ->a2
    lwu.pcr [twice], ->a3
    C.BSTART.STD DIRECT, top
    C.BSTOP
    .balign 4
twice:
    addi s2, 2, ->s2
    .balign {page}
top:
    C.BSTART.STD
    lr.w [a2], ->a5
    TLOAD <Row=4, Col=8, U64>, [a4, a1], ->t<256B>
    TEXPANDS <Row=4, Col=8, U32>, [a3], ->t<128B>
    {store}
    {gather}
    BSTART.STD
    sc.w s1, [a2], ->t
    add s3, t#1, ->s3
    C.BSTART.STD DIRECT, patched
    C.BSTOP
    .balign 4
patched:
    BSTART.STD COND, top
    addi s2, 1, ->s2
    addi a4, 256, ->a4
    addi s1, 1, ->s1
    setc.lti s1, {rounds}
"""
"""s3 counts the reservations that were lost. The lanes store the word at `twice`."""

STORES = {
    "0.58.5": indexed("MSCATTER U32", 2, (8, 4, 8), "Zero").replace("t#2, t#1", "t#1, t#2"),
    "0.58.7": indexed("MGATHER_EXCH U32", 2, (8, 4, 8), "Zero"),
}


def loaded(isa, seed, hazards, pes=(0,), pages=1 << 20):
    """`hazards` has the address of one lane, or a symbol before it, for some of the rounds."""
    gather = indexed("MGATHER U32", 1, (8, 4, 8), "Zero").replace("t#1", "t#2")
    sizes = {"table": TABLE, "lock": LOCK, "page": PAGE_BYTES, "rounds": ROUNDS}
    text = LOOP.format(store=STORES[isa], gather=gather, **sizes).replace(";", "\n")
    options = Options(tile_lifetime=TileLifetime.last_use)
    machine = Machine(options, revisions.named(isa), pages * PAGE_BYTES)
    image, rng = (
        loader.load(text.encode(), "lanes.s", machine.revision),
        np.random.default_rng(seed),
    )
    machine.load(image, Launch(pes=pes, gprs={2: 0, 3: 64}, turn=int(rng.choice([3, 11, 1000]))))
    spans = PAGE_BYTES // 4 * np.arange(1, ROUNDS + 1)[:, None]
    addresses = (DATA + 4 * rng.integers(0, spans, (ROUNDS, LANES))).astype(np.uint64)
    for at, address in hazards.items():
        known = image.symbols.get(address)
        addresses[at, rng.integers(LANES)] = known.address + 4 if known else address
    machine.state.memory.write(TABLE, addresses.tobytes())
    return machine


def on_both_tiers(*setting, **more):
    ends = []
    for tier in Tier.compiled, Tier.python:
        machine = loaded(*setting, **more)
        outcome, left = resumed(machine, tier, 100_000)
        ends.append((machine, outcome, left | {"pages": sorted(machine.state.memory.pages)}))
    assert_same(ends[0][2], ends[1][2])
    machine, outcome, _ = ends[0]
    assert outcome.compiled_bundles > outcome.bundles / 2
    return machine, outcome


@pytest.mark.parametrize("isa", STORES)
def test_a_lane_ends_a_reservation_and_rewrites_code(isa):
    hazards = {5: LOCK + 60, 6: LOCK + 64, 9: CONSOLE, 11: LOCK, 14: (1 << 64) - 4, 20: "patched"}
    machine, outcome = on_both_tiers(isa, 0, hazards)
    s2, s3 = machine.state.scalars[0].gprs[13:15]
    assert (outcome.kind, outcome.stdout, s2, s3) == ("returned", b"", 20 + 2 * 4, 2)


@pytest.mark.parametrize("isa", STORES)
def test_a_lane_that_faults_or_lacks_a_page_leaves_no_new_page(isa):
    _, outcome = on_both_tiers(isa, 1, {20: DATA + 2})
    assert (outcome.fault.rule.id, outcome.fault.address) == ("memory.alignment", DATA + 2)
    assert on_both_tiers(isa, 1, {}, pages=20)[1].limit == "max_memory_bytes"


@pytest.mark.full
@pytest.mark.parametrize("isa", STORES)
@pytest.mark.parametrize("seed", range(30))
def test_any_of_them_on_several_pes(isa, seed):
    rng = np.random.default_rng(seed)
    kinds = LOCK, LOCK + 64, CONSOLE, 1 << 63, (1 << 63) - 4, "patched", TABLE + 0x3000
    hazards = {int(at): kinds[rng.integers(len(kinds))] for at in rng.integers(0, ROUNDS, 5)}
    hazards |= {ROUNDS - 3: DATA + 1} if seed % 4 == 0 else {}
    on_both_tiers(isa, seed, hazards, (0, 1, 2, 3), pages=[1 << 20, 28][seed % 2])
