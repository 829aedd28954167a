"""Seeded random programs leave the same state, flags and faults on both tiers."""

import random
from collections import Counter

import pytest
from attrs import asdict, evolve

from ptosim.engine import asm, loader
from ptosim.engine.isa.departures import TOOLCHAIN
from ptosim.engine.native import tiers
from ptosim.engine.native.tiers import Tier, forced
from ptosim.engine.replay import bench, replayer
from ptosim.engine.revisions import DEFAULT
from ptosim.engine.run.machine import Machine
from ptosim.engine.run.process import Launch
from ptosim.engine.state.options import Options, TileLifetime
from tests.engine.pes_driver import Core
from tests.engine.random_bundles import prepare, random_bundle
from tests.replay.programs import arithmetic, corners, product

QUICK, FULL = range(3), [pytest.param(n, marks=pytest.mark.full) for n in range(3, 40)]


def contents(tile):
    return tile.descriptor, *(each.tobytes() for each in tile.physical())


def liveness(file):
    kept = file.liveness
    return kept and (kept.clock, kept.load, list(kept.spans.items()), kept.peaks, kept.moments)


def snapshot(machine):
    state, shared = machine.state, machine.state.shared
    pages = {n: bytes(page) for n, page in state.memory.pages.items() if any(page.cast("Q"))}
    return {
        "tiles": [list(map(contents, file.registers)) for file in state.tiles],
        "names": [(file.ages, file.used, file.generations, file.sites) for file in state.tiles],
        "liveness": list(map(liveness, [*state.tiles, shared])),
        "shared": {n: (contents(each.tile), *each[1:]) for n, each in shared.tiles.items()},
        "open": {
            n: (contents(each.parent), each.covered) for n, each in shared.generations.items()
        },
        "scalars": [each.words for each in state.scalars],
        "memory": pages,
        "bundle": (machine.bundle, machine.site, machine.waiting, machine.last_fault),
        "notices": list(machine.notices or ()),
    }


def assert_same(compiled, interpreted):
    for (name, found), wanted in zip(compiled.items(), interpreted.values(), strict=True):
        assert found == wanted, name


def commands_of(lines):
    return asm.read("\n".join(lines), DEFAULT).commands


def fresh(seed, lifetime):
    core = Core(tile_lifetime=lifetime, memory_bytes=1 << 20, allow=TOOLCHAIN)
    prepare(core)
    if seed % 2:
        corners(core, seed)
    return core.machine


def pieces(rng, count):
    return [rng.choice([*[random_bundle] * 8, arithmetic, product])(rng) for _ in range(count)]


def crowded(file):
    """While a hand has several generations open, Python takes every bundle."""
    return len({hand for hand, _ in file.generations}) < len(file.generations)


def dispatched(machine, tier, commands, agent, counts):
    steps = []

    def many(batch):
        steps.extend(batch)
        counts["compiled"] += len(batch)

    with forced(tier):
        machine.dispatch(commands, steps.append, agent, observe_many=many)
    counts[tier.name + " in all"] += len(steps)
    told = [
        (x.operation, *map(tuple, (x.sources, x.destinations)), x.flags, *x[6:10]) for x in steps
    ]
    return {"steps": told, **snapshot(machine)}


@pytest.mark.parametrize("lifetime", TileLifetime)
@pytest.mark.parametrize("seed", [*QUICK, *FULL])
def test_dispatches(seed, lifetime):
    rng, counts = random.Random(seed), Counter()
    one, other, agent = fresh(seed, lifetime), fresh(seed, lifetime), ["all", 0, 2][seed % 3]
    for _ in range(25):
        commands = commands_of(line for piece in pieces(rng, 3) for line in piece)
        interpreted = dispatched(one, Tier.python, commands, agent, counts)
        assert_same(dispatched(other, Tier.compiled, commands, agent, counts), interpreted)
        for machine in one, other:
            machine.bundle = None
            for file in filter(crowded, machine.state.tiles):
                for generation in list(file.generations.values()):
                    file.release(generation.register)
            for file in machine.state.tiles if lifetime is TileLifetime.explicit else ():
                for register in [each for ages in file.ages for each in ages[3:]]:
                    file.release(register)
    assert counts["compiled"] > 0.9 * counts["python in all"] > 20


def legal_program(rng, machine, count):
    """Pieces that a dispatch takes in this order, three times over. A later round may fault."""
    lines = []
    for piece in pieces(rng, count):
        attempt = machine.fork()
        attempt.dispatch(commands_of(piece), lambda _: None, "all")
        if not (attempt.last_fault or attempt.waiting or any(map(crowded, attempt.state.tiles))):
            machine, lines = attempt, lines + piece
    blocks = [part for line in lines for part in ["BSTART.STD"] * line.startswith("a") + [line]]
    again = "BSTART.STD COND, top", "addi s1, 1, ->s1", "setc.lti s1, 3"
    return "\n".join(["top:", *blocks, *again])


def resumed(machine, tier, steps, **options):
    with forced(tier):
        outcome = machine.resume(steps, **options)
    process = asdict(machine.process, recurse=False)
    kept = {name: process[name] for name in ("endings", "headers", "patience")}
    plain = evolve(outcome, compiled_steps=0, compiled_bundles=0)
    return outcome, {"outcome": plain, **kept, **snapshot(machine)}


def loaded(seed, lifetime, text, pes, turn):
    machine = fresh(seed, lifetime)
    image = loader.load(text.encode(), "random.s", machine.revision)
    machine.load(image, Launch(pes=pes, bare=True, turn=turn))
    return machine


@pytest.mark.parametrize("lifetime", [TileLifetime.recycle, TileLifetime.last_use])
@pytest.mark.parametrize("seed", [*QUICK, *FULL])
def test_fetched_programs(seed, lifetime):
    rng = random.Random(seed)
    text = legal_program(rng, fresh(seed, lifetime), 30)
    for pes, turn in (
        ((0, 1, 2, 3), rng.choice([1, 7, 1000])),
        (rng.choice([(0,), (3,), (0, 1)]), 50),
    ):
        one, other = (loaded(seed, lifetime, text, pes, turn) for _ in range(2))
        counts = Counter()
        while True:
            steps = rng.choice([33, 400, 3000])
            outcome, compiled = resumed(other, Tier.compiled, steps)
            assert_same(compiled, resumed(one, Tier.python, steps)[1])
            counts.update(all=outcome.bundles, compiled=outcome.compiled_bundles)
            if outcome.kind != "limit":
                break
        fewest = 20 * (len(pes) == 4 and seed in QUICK)  # another seed's program may fault at once
        assert counts["compiled"] >= 0.8 * counts["all"] >= fewest


@pytest.mark.parametrize("seed", QUICK)
def test_machine_code_may_take_over_in_the_middle_of_a_run(seed, monkeypatch):
    lifetime = TileLifetime.last_use
    text = legal_program(random.Random(seed), fresh(seed, lifetime), 30)
    warming, one, other = (loaded(seed, lifetime, text, (0, 1, 2, 3), 50) for _ in range(3))
    resumed(warming, Tier.compiled, 100_000)
    wanted, interpreted = resumed(one, Tier.python, 100_000)

    def compiler_ends(steps):
        if steps > wanted.steps / 3:
            monkeypatch.setattr(tiers, "current", Tier.auto)

    outcome, switched = resumed(other, Tier.python, 100_000, pause=compiler_ends)
    assert_same(switched, interpreted)
    assert 0 < outcome.compiled_bundles < outcome.bundles


def test_a_bench_that_fills_up_or_runs_dry_changes_nothing(monkeypatch):
    monkeypatch.setattr(bench, "_MOST_KEYS", 150)
    monkeypatch.setattr(replayer, "_FUEL", 2000)
    test_dispatches(1, TileLifetime.last_use)
    test_fetched_programs(1, TileLifetime.last_use)


STREAM = """
    C.BSTART.STD
    hl.liu 0x100000, ->a0
    TEXPANDS <Row=8, Col=16, FP32>, [zero], ->T<512B>
1:  TSTORE <Row=8, Col=16, FP32>, T#1, [a0]
    C.BSTART.STD DIRECT, 1b
    hl.addi a0, 6000, ->a0
"""


@pytest.mark.parametrize("limit", [1 << 30, 40 << 14])
def test_pages_that_come_ahead_of_a_stream_of_stores_leave_no_trace(limit):
    ends = []
    for tier in Tier.compiled, Tier.python:
        machine = Machine(Options(), DEFAULT, limit)
        machine.load(loader.load(STREAM.encode(), "stream.s", DEFAULT), Launch(pes=(0,)))
        with forced(tier):
            runs = [machine.resume(steps) for steps in (130, 1000)]
        pages = machine.state.memory.pages
        ends.append(([(x.steps, x.limit) for x in runs], len(pages), sorted(pages)))
    assert ends[0] == ends[1] and ends[0][1] >= 40
