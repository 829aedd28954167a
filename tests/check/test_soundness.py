"""Whatever the linter calls illegal faults when it runs."""

import random

import numpy as np
import pytest

from ptosim.engine import loader
from ptosim.engine.asm import Assembly
from ptosim.engine.check import check
from ptosim.engine.check.knowledge import Held, Local, Scalars, parts
from ptosim.engine.isa.commands import Dimension
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.departures import TOOLCHAIN
from ptosim.engine.isa.layouts import Layout, Location, StorageKind
from ptosim.engine.revisions import DEFAULT
from ptosim.engine.run.machine import Machine
from ptosim.engine.run.process import Launch
from ptosim.engine.state.allocation import describe
from ptosim.engine.state.descriptor import Shape
from ptosim.engine.state.options import Options, TileLifetime
from ptosim.engine.state.scalars import BPC
from ptosim.engine.state.tile import Tile
from tests.asm.tools import read
from tests.check.tools import errors, lint
from tests.conformance import cases


def descriptor(tile):
    described = describe(
        DataType[tile["data_type"]],
        Shape(tile["valid_rows"], tile["valid_columns"]),
        layout=Layout[tile["layout"]],
        storage_kind=StorageKind[tile["storage_kind"]],
        location=Location[tile["location"]],
        **{name: tile.get(name) for name in ("capacity_bytes", "rows", "columns", "pe_mask")},
    )
    return Tile.holding(described, np.zeros(described.valid_shape, np.uint8)).descriptor


def knowledge(case, rng, share):
    """A share of what a case gives. Its register numbers are read as names."""
    names = [Held()] * 64
    for tile in case["given"]["tiles"]:
        if rng.random() < share:
            names[tile["index"]] = Held(parts(descriptor(tile)))
    gprs = {int(n): int(str(value), 0) for n, value in case["given"].get("gprs", {}).items()}
    gprs = {n: gprs.get(n, 0) for n in range(1, 24) if rng.random() < share}
    if share < 1:
        gprs.pop(23, None)
    return Local(Scalars.holding(gprs), tuple(tuple(names[n : n + 16]) for n in range(0, 64, 16)))


def program(case, rng, share):
    """Some dimensions move to a register that the linter does not know."""
    commands = tuple(
        Dimension(each.index, 0, register=23)
        if isinstance(each, Dimension) and rng.random() > (1 + 3 * share) / 4
        else each
        for each in map(DEFAULT.encodings.decode_hex, case["commands"])
    )
    blank, lines = (0,) * len(commands), (1,) * len(commands)
    return Assembly(
        case["id"], DEFAULT, commands, lines, ("",), blank, blank, {}, {}, True, frozenset()
    )


@pytest.mark.parametrize("count", [40, pytest.param(None, marks=pytest.mark.full)])
@pytest.mark.parametrize("file", cases.FILES)
def test_conformance_cases(file, count):
    rng = random.Random(file)
    bundles = [c for c in cases.load(file) if "commands" in c and "fault" in c["expect"]]
    caught = faulty = 0
    for case in rng.sample(bundles, min(count or len(bundles), len(bundles))):
        fault = case["expect"]["fault"]
        for share in 0, 0.5, 1:
            known = knowledge(case, rng, share)
            found = errors(check(program(case, rng, share), known))
            assert fault or not found, (case["id"], share, found)
        faulty += bool(fault)
        caught += bool(found)
    assert caught > 0.6 * faulty  # the others fault on their data


def random_bundle(rng):
    """Often legal where it stands, and seldom far from it."""
    data_type = rng.choice(["FP32"] * 5 + ["S32"])
    rows = rng.choice([8] * 7 + [4])
    a, b = (f"{rng.choice('tu')}#{rng.choice([1, 1, 2, 3, 16])}" for _ in range(2))
    mask = f"mask={rng.choice(['1111'] * 12 + ['1100', '0000'])}"
    out = f"last, ->{rng.choice('tu')}<{rng.choice(['1KB'] * 9 + ['512B', '2KB'])}>"
    shared = f"S{rng.randrange(2)}"
    shape = f"B.DIM a0, 0, ->lb0; C.B.DIMI {rows}, ->lb1; C.B.DIMI 32, ->lb2"
    load = f"BSTART.TLOAD {data_type}; {shape}"
    assemble = rng.choice(["1, 0, zero, 0, 5", "0, 1, a1, 0, 0", "1, 1, zero, 0, 4"])
    cube = "BSTART.TLOAD FP32; B.DATR {}, Zero; B.DIM a0, 0, ->lb0; C.B.DIMI 8, ->lb1"
    vector = f"BSTART.TEPL {{}}, {data_type}; {shape}"
    return rng.choice(
        [
            f"{load}; B.IOT {mask}, {out}",
            f"{load}; B.IOT {mask}, {out}; B.ASSEMBLE {assemble}",
            f"{load}; B.IOS mask={rng.choice(['1000', '0001'])}, ->{shared}<1KB>",
            f"{load}; B.IOS {mask}, ->{shared}<1KB>; B.ASSEMBLE {assemble}",
            f"BSTART.TMOV {data_type}; {shape}; B.IOS {shared}, {mask}; B.IOT {mask}, {out}",
            f"BSTART.TSTORE {data_type}; {shape}; B.IOT {a}, {mask}, last",
            f"{cube.format('ND2M16')}; B.IOT {mask}, {out}",
            f"{vector.format('TABS')}; B.IOT {a}, {mask}, {out}; B.SUBVIEW 0, a1, 0, 4",
            f"{vector.format(rng.choice(['TADD', 'TAND']))}; B.IOT {a}, {b}, {mask}, {out}",
            f"{vector.format(rng.choice(['TROWMAX', 'TDIVS']))}; B.IOT {a}, {mask}, {out}",
            f"{vector.format('TROWEXPANDMUL')}; B.IOT {a}, {b}, {mask}, {out}",
            f"C.BSTART.STD; addi zero, {rng.choice([32, 32, 32, 16])}, ->a0",
            f"C.BSTART.STD; addi zero, {rng.choice([0, 8, 8])}, ->a1",
        ]
    ).split("; ")


def run(machine, lines):
    return machine.dispatch(read("\n".join(lines)).commands, lambda _: None, "all", close=True)


def legal_blocks(rng, machine, count):
    """Bundles that run in turn, and those that faulted after each number of them."""
    blocks, refused = [], []
    while len(blocks) < count:
        lines, fork = random_bundle(rng), machine.fork()
        if fault := run(fork, lines):
            refused.append((len(blocks), lines, fault))
        else:
            machine = fork
            blocks.append(lines)
    return machine, blocks, refused


def fresh(allow=frozenset(), revision=DEFAULT):
    return Machine(Options(tile_lifetime=TileLifetime.last_use, allow=allow), revision)


def text(blocks):
    return "\n".join(line for lines in blocks for line in lines)


@pytest.mark.parametrize(
    "seeds", [range(4), pytest.param(range(4, 150), marks=pytest.mark.full)], ids=["few", "many"]
)
def test_random_programs(seeds):
    caught = tried = 0
    for seed in seeds:
        rng = random.Random(seed)
        _, blocks, refused = legal_blocks(rng, fresh(), 50)
        for first in 0, *rng.sample(range(50), 3):
            assert not errors(check(read(text(blocks[first:])))), (seed, first)
        for count, lines, _ in rng.sample(refused, 5):
            found = errors(check(read(text([*blocks[:count], lines]))))
            assert all(each.line > sum(map(len, blocks[:count])) for each in found)
            tried, caught = tried + 1, caught + bool(found)
    assert caught > tried / 5  # the others mostly name a tile that may be older than the text


@pytest.mark.parametrize(
    "seeds", [range(8), pytest.param(range(8, 150), marks=pytest.mark.full)], ids=["few", "many"]
)
def test_a_bundle_that_is_legal_on_one_path_is_no_error(seeds):
    """The path that runs skips one stretch of any bundles at all, and goes twice round a loop."""
    for seed in seeds:
        rng = random.Random(seed)
        machine, before, _ = legal_blocks(rng, fresh(), 15)
        skipped = [random_bundle(rng) for _ in range(3)]
        machine, body, _ = legal_blocks(rng, machine, 4)
        again = machine.fork()
        if not run(again, text(body).split("\n")):
            machine = again
        _, after, _ = legal_blocks(rng, machine, 10)
        head = [*before, ["C.BSTART.STD COND, .Lloop"]]
        whole = [*head, *skipped, [".Lloop:"], *body, ["C.BSTART.STD COND, .Lloop"], *after]
        first = sum(map(len, head)) + 1
        not_run = range(first, first + sum(map(len, skipped)))
        assert all(each.line in not_run for each in errors(check(read(text(whole))))), seed


def random_piece(rng, label):
    """Control that depends on the PE's number or on a7, round dimensions that do too."""
    rows = rng.choice(["8", "8", "a3", "a3", "a4"])
    shape = f"ValidRow={rows}, Col=32, {rng.choice(['FP32'] * 9 + ['S32'])}"
    test = rng.choice(["s0", "s0", "a7"]), rng.randrange(4)
    value = rng.choice([8, 8, 8, 5, 9])
    simple = [
        f"TLOAD <{shape}>, [a0, a1], ->{rng.choice('tu')}<1KB>",
        f"TLOAD <{shape}>, [a0, a1], ->t<1KB>",
        f"TNEG <{shape}>, {rng.choice(['t#1', 't#1', 't#2', 'u#1'])}, ->{rng.choice('tu')}<1KB>",
        f"C.BSTART.STD; addi zero, {value}, ->{rng.choice(['a3', 'a4'])}",
        f"C.BSTART.STD; addi s0, {rng.choice([5, 6])}, ->a3",
        f"C.BSTART.STD; {rng.choice(['sdi a3, [sp, 0]', 'ldi [sp, 0], ->a4', 'c.movr s0, ->a7'])}",
        "C.BSTART.STD; ssrget 0x26, ->s0",
    ]
    if len(label) > 4 or rng.random() < 0.6:
        return rng.choice(simple)
    first, second = (random_piece(rng, label + each) for each in "ab")
    count = f"s{len(label)}"
    return rng.choice(
        [
            f"C.BSTART COND, {label}; setc.lti {test[0]}, {test[1]}; {first}; {second}; {label}:",
            f"C.BSTART COND, {label}; setc.eqi {test[0]}, {test[1]}; {first}; "
            f"C.BSTART DIRECT, {label}_; {label}:; {second}; {label}_:",
            f"C.BSTART.STD; c.movi 2, ->{count}; {label}:; {first}; {second}; "
            f"C.BSTART COND, {label}; subi {count}, 1, ->{count}; setc.nei {count}, 0",
            f"C.BSTART DIRECT, {label}; setret {label}_; {label}:; {first}; "
            f"C.BSTART.STD RET; {label}_:",
        ]
    )


def fetched(lines, a7):
    """The line at which four PEs fault, if any, and those of the bundles that they commit."""
    machine, image = fresh(TOOLCHAIN), loader.load("\n".join(lines).encode(), "k", DEFAULT)
    machine.load(image, Launch(gprs={9: a7}))
    ran = set()

    def observe(step):
        ran.update(image.lines[machine.state.scalars[each.pe][BPC]] for each in step.runs)

    fault = machine.resume(5000, observe=observe).fault
    return fault and image.lines[fault.pc], ran


@pytest.mark.parametrize(
    "seeds", [range(5), pytest.param(range(5, 80), marks=pytest.mark.full)], ids=["few", "many"]
)
def test_four_pes_that_branch_loop_and_call(seeds):
    """A program grows by each piece with which it still runs."""
    caught = refused = 0
    for seed in seeds:
        rng = random.Random(seed)
        start = "C.BSTART.STD; ssrget 0x26, ->s0; subi sp, 16, ->sp; c.movi 8, ->a3; c.movi 8, ->a4"
        lines = [*start.split("; "), *["TLOAD <Row=8, Col=32, FP32>, [a0, a1], ->t<1KB>"] * 2]
        for label in "ABCDEFGHIJKLMN":
            longer = [*lines, *random_piece(rng, f"L{label}").split("; ")]
            (faulty, ran), report = fetched(longer, seed % 4), lint(*longer)
            assert not report.unreadable
            if not faulty:
                assert not ran & {each.line for each in errors(report)}, (seed, label)
                lines = longer
            else:
                (verdict,) = (each for each in report.bundles if each.site.line == faulty)
                assert verdict.illegal or verdict.reason, (seed, label)
                refused, caught = refused + 1, caught + verdict.illegal
    assert 0 < caught < refused


def test_a_result_in_its_source_s_recycled_register_is_no_alias():
    loads = ["TLOAD <Row=8, Col=32, FP32>, [a0, a1], ->T<1KB>"] * 16
    assert run(fresh(), [*loads, "TROWMAX <Row=8, Col=32, FP32>, T#16, ->T<128B>"]) is None
