"""Bundles whose elements go where a payload says. Each meets new payloads, GPRs and faults on one
tape, and leaves the same state, pages and warnings on both tiers."""

from typing import NamedTuple

import numpy as np
import pytest

from ptosim.engine import asm, loader
from ptosim.engine.diagnose.territory import Territory
from ptosim.engine.diagnose.warner import Warner
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.native.tiers import Tier, forced
from ptosim.engine.run.process import Launch
from ptosim.engine.state.options import TileLifetime
from ptosim.engine.state.pages import PAGE_BYTES
from tests.replay.test_tiers import assert_same, snapshot
from tests.revisions.driver import M16, M32, Later, bundle
from tests.revisions.test_indexed import indexed
from tests.revisions.test_masks import LOADED, STORED, cells, masked, transfer
from tests.revisions.test_predicates import TO_A3, compare

BASE, END = 0x20000, 0x20000 + 9 * PAGE_BYTES + 64
ATOMIC = "CAS", "EXCH", "_MAX", "_MIN", "ADD", "INC", "DEC", "XOR", "POPC"
GIVEN, OUTPUTS = range(BASE, BASE + 0x5000), range(BASE + 0x8000, BASE + 0x14000)


class Case(NamedTuple):
    """`tiles` has a type and a way of drawing for each source, oldest first."""

    isa: str
    text: str
    tiles: str
    shape: tuple[int, int] = (4, 8)
    layout: str = "RowMajor"
    address: str = "a0"
    control: int | None = None
    """What a1 holds."""


def draw(rng, how, data_type, shape, wrong):
    """With `wrong`, one element is any that the type has."""
    anything = rng.integers(0, data_type.ones, shape, np.uint64, endpoint=True)
    few = rng.integers(0, rng.choice([3, 40, (END - BASE) // 8 - 32]), 12)
    values = {
        "any": anything,
        "few": anything % 3,
        "bit": anything % 2,
        "byte": anything % 8,
        "row": rng.permuted(np.indices(shape)[0], axis=0),
        "offset": 8 * rng.choice(few, shape),
        "element": rng.choice(few, shape) // 2 - 3,
    }[how].astype(object)
    if wrong:
        values[tuple(rng.integers(shape))] = int(anything[0, 0]) >> int(rng.choice([0, 12, 28]))
    return values


def plain(isa, start, tiles, pad="Zero"):
    stride = isa == "0.58.6" and "element" in tiles
    text = indexed(start, len(tiles.split()), (8, 4, 8), pad, stride=stride)
    return Case(isa, text, tiles, control=9 * stride)


def under_mask(start, tiles, columns=2, **flags):
    names = ", ".join(f"t#{n}" for n in range(len(tiles.split()), 0, -1))
    flags = {"to": "u<512B>", "zero": 1} | flags if "GATHER" in start else {"to": ""}
    text = masked(f"TLSU {start}", columns, names, rows=7, gprs="a1, a0", **flags)
    return Case("0.59.0", text.replace("Null", "Zero"), tiles, (7, columns), M16, "a1")


def moved(name, layout, binding, zero, tiles):
    text = transfer(name, layout, 2, binding, zero).replace("a1, zero", "a1, a2")
    return Case("0.59.0", text.replace("lb0;", "lb0; B.DIM 7, ->lb1;"), tiles, (7, 2), M16, "a1")


def by_rows(start, tiles):
    binding = "B.IOT t#2, t#1, mask=1111, last, ->u<256B>"
    return Case("0.58.5", bundle(start, (8, 4), binding), tiles)


PREDICATE = bundle("TCMP U8", (8, 4), "B.IOT t#2, t#1, mask=1111, last, ->t<128B>") + ";"
PERMUTE = "B.IOT t#3, t#2, mask=1111", "B.IOT t#1, mask=1111, last, ->u<512B>"
QUICK = {
    "gather": plain("0.58.5", "MGATHER FP32", "U32:offset"),
    "scatter": plain("0.58.5", "MSCATTER U16", "U16:any S32:offset"),
    "swap": plain("0.58.5", "MGATHER_CAS U32", "U32:offset U32:few U32:few"),
    "strided gather": plain("0.58.6", "MGATHER U8", "S32:element", pad="Max"),
    "masked scatter": plain("0.58.7", "MSCATTER_MASK U64", "U64:any U64:offset U8:bit"),
    "atomic sum": plain("0.58.7", "MSCATTER_ADD FP32", "U32:offset FP32:any"),
    "load under a mask": moved("TLOAD", "ND2M16", LOADED, 1, "U32:any"),
    "store under a mask": moved("TSTORE", "M162ND", STORED, 0, "U32:any"),
    "rows scattered": by_rows("TSCATTER FP16", "FP16:any U16:row"),
    "permute": Case(
        "0.58.5", bundle("TPERMUTE U8", (), *PERMUTE), "U8:any U8:any U8:byte", (5, 8), M32
    ),
    "shuffle": Case(
        "0.58.5",
        bundle("TSHUF U32", (), "B.IOT t#2, t#1, mask=1111, last, ->u<512B>", "B.IOR [a1]"),
        "U32:any U32:any",
        (9, 3),
        M32,
        control=0x10201,
    ),
    "into a GPR": Case(
        "0.58.6", compare("FP16", 3, 9, TO_A3, "Max, LT"), "FP16:any FP16:any", (9, 3), M16
    ),
}
LONG = {
    "gather by a predicate": Case(
        "0.58.5",
        PREDICATE + indexed("MGATHER_MASK U16", 2, (8, 4), "Min").replace("t#2", "t#4"),
        "U32:offset U8:bit U8:bit",
    ),
    "strided scatter": plain("0.58.6", "MSCATTER U32", "U32:any S16:element"),
    "masked gather": plain("0.58.7", "MGATHER_MASK U8", "S64:offset U8:bit", pad="Max"),
    "count": plain("0.58.6", "MSCATTER_POPC U32", "U32:offset"),
    **{
        start: plain("0.58.7", start, f"U32:offset {start.split()[1]}:{how}")
        for start, how in {
            "MGATHER_EXCH U64": "any",
            "MGATHER_MAX S32": "any",
            "MSCATTER_MIN U64": "any",
            "MGATHER_ADD FP64": "any",
            "MGATHER_ADD FP32": "any",
            "MGATHER_ADD BF16": "any",
            "MSCATTER_ADD S32": "any",
            "MGATHER_INC U32": "few",
            "MGATHER_DEC U32": "few",
            "MSCATTER_XOR U32": "any",
        }.items()
    },
    "gather under a mask": under_mask("MGATHER, U32", "U32:offset"),
    "scatter under a mask": under_mask("MSCATTER, U32", "U32:any U32:offset"),
    "sum under a mask": under_mask("MGATHER.ADD, U32", "U32:offset U32:any"),
    "swap under a mask": under_mask("MGATHER.CAS, U32", "U32:offset U32:few U32:few"),
    "rows gathered": by_rows("TGATHER U64", "U64:any S64:row"),
    "ragged permute": QUICK["permute"]._replace(
        shape=(3, 14), layout=M16, tiles="U8:any U8:any U8:few"
    ),
    "permute under a mask": QUICK["permute"]._replace(
        isa="0.59.0",
        text=cells("TPERMUTE, U8", "t#3, t#2, t#1", M32, 1, "a0, a1"),
        shape=(5, 4),
        address="",
    ),
    "pack under a mask": Case(
        "0.59.0", cells("TPACK, U32", "t#2, t#1", M16, 1), "U32:any U32:any", (5, 2), M16, "", 0x202
    ),
    "into a GPR under a mask": Case(
        "0.59.0",
        masked("TEPL TCMP, U32", 2, "t#2, t#1", "NORM", 9, to="", into="->a3").replace(
            "Null", "Zero"
        ),
        "U32:few U32:few",
        (9, 2),
        M16,
        "",
    ),
}


def prepared(case, seed):
    rng = np.random.default_rng(seed)
    core = Later(case.isa, memory_bytes=END, tile_lifetime=TileLifetime.last_use)
    core.poke(BASE, rng.integers(0, 3, len(GIVEN) // 4, np.uint32))
    for each in case.tiles.split():
        data_type, how = each.split(":")
        values = draw(rng, how, DataType[data_type], case.shape, seed % 4 == 3)
        core.put(data_type, values, case.layout)
    for pe in range(4):
        gprs = dict(enumerate(rng.integers(0, 1 << 64, 4, np.uint64).tolist(), 2))
        gprs[4] = int(rng.choice([8, 4, 0x4000, 0x8000] if seed % 4 == 3 else [8, 4, 0x4000]))
        gprs |= {2 + int(case.address[1]): BASE + 64 * pe} if case.address else {}
        core.set_gprs(gprs | ({3: case.control} if case.control else {}), pe)
    return core.machine


def dispatched(machine, text, pes):
    many, commands = [], asm.read(text, machine.revision).commands
    agent = "all" if len(pes) > 1 else pes[0]
    return machine.dispatch(commands, id, agent, observe_many=many.extend), len(many)


def fetched(machine, _, __):
    outcome = machine.resume(1000)
    return outcome.fault, outcome.compiled_bundles


def ending(case, seed, way, pes, tier):
    machine, text = prepared(case, seed), f"{case.text}; BSTOP".replace(";", "\n")
    if way is fetched:
        image = loader.load(text.encode(), "lanes.s", machine.revision)
        machine.load(image, Launch(pes=pes, bare=True))
    warner = Warner(machine, Territory([GIVEN], [OUTPUTS]), pes, way is dispatched)
    with forced(tier), machine.watched(warner):
        fault, replayed = way(machine, text, pes)
    left = {"pages": sorted(machine.state.memory.pages), "warnings": warner.notices(not fault)}
    return {"fault": fault, **left, **snapshot(machine)}, replayed


def check(case, seeds):
    legal = 0
    for seed in seeds:
        way = [dispatched, fetched, dispatched][seed % 3]
        pes = (2,) if seed % 3 == 0 else (0, 1, 2, 3)
        wanted, _ = ending(case, seed, way, pes, Tier.python)
        found, replayed = ending(case, seed, way, pes, Tier.compiled)
        assert_same(found, wanted)
        assert "header.ignored" not in [each.id for each in wanted["warnings"]]
        legal += not wanted["fault"]
        # One PE's atomic must see another's, so Python takes those that PEs make in step.
        shared = seed % 3 == 2 and any(x in case.text for x in ATOMIC)
        assert replayed or wanted["fault"] or shared, seed
    assert legal >= len(seeds) // 2, wanted["fault"].message


@pytest.mark.parametrize("name", QUICK)
def test_a_few_payloads(name):
    check(QUICK[name], range(4))


@pytest.mark.full
@pytest.mark.parametrize("name", [*QUICK, *LONG])
def test_many_payloads(name):
    check((QUICK | LONG)[name], range(4, 40))
