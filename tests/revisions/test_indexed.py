"""Gathers, scatters and atomics in the later revisions."""

import re

import numpy as np
import pytest

from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.revisions import groups
from tests.revisions.driver import M16, M32, Later, bundle, upstream

BASE = 0x100
CUBES = pytest.mark.parametrize("layout", [M16, M32])


def indexed(start, count, lb, pad="Null", layout=None, stride=False, controls=""):
    """Of the newest `count` T tiles, oldest first. a0 is the address and a1 the stride."""
    names = [f"t#{n}" for n in range(count, 0, -1)]
    pairs = [f"B.IOT {', '.join(names[n : n + 2])}, mask=1111" for n in range(0, count, 2)]
    pairs[-1] += ", last" + ", ->u<512B>" * start.startswith("MGATHER")
    datr = f"{layout or 'NORM'}.normal, DTYPE_NONE, {pad}{controls}"
    return bundle(start, lb, *pairs, f"B.IOR [a0{', a1' * stride}]", datr=datr)


def machine(isa, stride=0, base=BASE):
    core = Later(isa, memory_bytes=4096)
    core.set_gprs({2: base, 3: stride})
    return core


def predicate(core):
    """True, then false."""
    core.put("U8", [1, 0])
    core.put("U8", [1, 1])
    core.ok(bundle("TCMP U8", (2, 1), "B.IOT t#2, t#1, mask=1111, last, ->m<128B>"))


@upstream("0.58.6", "block-exec-bstart-mgather-gather-001")
def test_a_gather_counts_elements_and_pads():
    core = machine("0.58.6", stride=2)
    core.put("U32", [0, 3])
    core.poke(BASE, np.uint8([0x11, 0, 0, 0x44]))
    result = core.result(indexed("MGATHER U8", 1, [2], "Max", stride=True))
    assert result.valid.tolist() == [[0x11, 0x44]]
    assert result.descriptor.columns == 2
    assert (result.physical()[0][1:] == 0xFF).all()


@upstream("0.58.6", "block-bound-bstart-mgather-stride-002")
def test_a_stride_spans_a_row():
    core = machine("0.58.6", stride=1)
    core.put("U32", [0, 1])
    assert core.illegal(indexed("MGATHER U8", 1, [2], stride=True)) == "indexed.stride"


@upstream("0.58.6", "block-bound-bstart-mgather-signed-001")
@upstream("0.58.6", "block-exec-bstart-mgather-s4-index-002")
@upstream("0.58.6", "block-exec-bstart-mgather-u4-index-003")
@pytest.mark.parametrize(
    ("kind", "indices", "data"),
    [("S32", [-2, -1], "U16"), ("S4X2", [-3], "U8"), ("U4X2", [15], "U8")],
)
def test_an_index_is_extended_by_its_type(kind, indices, data):
    core, counts = machine("0.58.6", len(indices)), np.arange(32, dtype=DataType[data].carrier)
    core.poke(BASE - 16 * counts.itemsize, counts)
    core.put(kind, indices)
    found = core.gives(indexed(f"MGATHER {data}", 1, [len(indices)], stride=True))
    assert found == [[16 + each for each in indices]]


@upstream("0.58.6", "tile-exec-mscatter-bytes-001")
def test_an_index_past_a_row_moves_by_the_stride():
    core = machine("0.58.6", stride=3)
    core.put("U8", [0x21, 0x54])
    core.put("S64", [0, 3])
    core.ok(indexed("MSCATTER U8", 2, [2], "Zero", stride=True))
    assert core.peek(BASE, 5).tolist() == [0x21, 0, 0, 0, 0x54]


@upstream("0.58.6", "tile-exec-mgather-mask-lanes-001")
@upstream("0.58.6", "tile-exec-mscatter-mask-lanes-001")
def test_a_predicate_chooses_among_strided_lanes():
    core = machine("0.58.6", stride=2)
    predicate(core)
    core.poke(BASE, np.uint8([0x62, 0x73]))
    data, indices, mask = core.put("U8", [0x35, 0x46]), core.put("U32", [0, 1]), 32
    gather = indexed("MGATHER_MASK U8", 2, [2], "Zero", stride=True)
    assert core.gives(gather.replace("t#2, t#1", "t#1, m#1")) == [[0x62, 0]]
    operands = {"source0": data, "source1": indices, "source2": mask}
    assert core.direct("MSCATTER_MASK", address=BASE, scalar0=2, **operands) is None
    assert core.peek(BASE, 2).tolist() == [0x35, 0x73]


@upstream("0.58.6", "tile-exec-memory-completion-and-001")
@pytest.mark.parametrize("lane", range(3))
def test_one_bad_lane_stops_all(lane):
    core, held = machine("0.58.6"), [0x11, 0x22, 0x33]
    core.poke(1024, np.uint64(held))
    data, good = core.put("U64", [7, 8, 9], columns=4), core.put("U64", [0, 1, 2], columns=4)
    bad = core.put("U64", [384 if n == lane else n for n in range(3)], columns=4)
    place = {"address": 1024, "scalar0": 3}
    for fault in (
        core.direct("MGATHER", destination0=data, source0=bad, **place),
        core.direct("MSCATTER", source0=data, source1=bad, **place),
    ):
        assert (fault.rule.code.name, fault.address) == ("DataPage", 4096)
    assert (core.read(data).tolist(), core.peek(1024, 3, np.uint64).tolist()) == ([[7, 8, 9]], held)
    assert core.direct("MGATHER", destination0=data, source0=good, **place) is None
    assert core.read(data).tolist() == [held]


def updating(core, name, data_type, held, *operands, indices=None, layout=None):
    """The text of an atomic on one row of memory at BASE."""
    kind = DataType[data_type]
    core.poke(BASE, np.array(held, kind.carrier))
    indices = indices or [n * kind.element_bytes for n in range(len(held))]
    core.put("S32", indices, layout or "RowMajor")
    for each in operands:
        core.put(data_type, each, layout or "RowMajor")
    columns = core.machine.state.tiles[0].registers[len(operands)].descriptor.columns
    pad = "Null" if name.startswith("MGATHER") else "Zero"
    lb = len(indices), 1, columns
    strided = name == "MGATHER_CAS" and "scalar0" in core.machine.revision.find(name).inputs
    return indexed(f"{name} {data_type}", 1 + len(operands), lb, pad, layout, strided)


def updated(isa, name, data_type, held, *operands, **keywords):
    """What the lanes found, if the operation tells, and what memory holds then."""
    core = machine(isa, stride=len(held))
    step = core.ok(updating(core, name, data_type, held, *operands, **keywords))
    found = [core.read(each)[0].tolist() for each in step.destinations]
    assert not step.flags
    return *found, core.peek(BASE, len(held), DataType[data_type].carrier).tolist()


@pytest.mark.parametrize(
    ("name", "function", "value", "wanted"),
    [
        pytest.param(name, *rest, marks=upstream("0.58.6", f"tile-exec-{file}-semantic-001"))
        for name, *rest in [
            ("MGATHER_EXCH", 9, 9, 9),
            ("MGATHER_MIN", 11, 5, 3),
            ("MGATHER_ADD", 12, 9, 12),
            ("MGATHER_INC", 14, 5, 4),
            ("MGATHER_DEC", 15, 5, 2),
            ("MSCATTER_MAX", 19, 5, 5),
            ("MSCATTER_POPC", 27, None, 4),
        ]
        for file in [name.lower().replace("_", "-")]
    ],
)
def test_what_an_atomic_makes_of_three(name, function, value, wanted):
    assert Later("0.58.6").machine.revision.find(name).selector == function
    assert updated("0.58.6", name, "U32", [3], *[[value]] * bool(value))[-1] == [wanted]


@upstream("0.58.6", "tile-exec-mgather-cas-semantic-001")
def test_a_swap_needs_its_expected_value():
    core = machine("0.58.6", stride=2)
    text = updating(core, "MGATHER_CAS", "U16", [3, 3], [3, 4], [9, 9], indices=[0, 1])
    assert (core.gives(text), core.peek(BASE, 2, np.uint16).tolist()) == ([[3, 3]], [9, 3])


@upstream("0.58.6", "tile-exec-gm-atom-red-family-001")
def test_the_types_and_limits_of_atomics():
    for name, taken, refused in (
        ("MGATHER_CAS", "U16 U32 U64", "S32 U8"),
        ("MGATHER_ADD", "FP32", ""),
        ("MGATHER_INC", "U32", "U64"),
        ("MSCATTER_POPC", "U32", "U64"),
    ):
        for each in taken.split() + refused.split():
            core, count = machine("0.58.6", stride=1), {"CAS": 2, "OPC": 0}.get(name[-3:], 1)
            fault = core.attempt(updating(core, name, each, [0], *[[0]] * count))
            assert bool(fault) == (each in refused.split())
    assert updated("0.58.6", "MGATHER_INC", "U32", [4, 5], [5, 5])[1] == [5, 0]
    assert updated("0.58.6", "MGATHER_DEC", "U32", [3, 0, 6, 1], [5] * 4)[1] == [2, 5, 5, 0]
    assert updated("0.58.6", "MGATHER_ADD", "U32", [10, 20], [3, 7]) == ([10, 20], [13, 27])
    assert updated("0.58.6", "MSCATTER_POPC", "U32", [10, 20]) == ([11, 21],)


_STEP = {
    "EXCH": lambda old, value: value,
    "MAX": max,
    "MIN": min,
    "ADD": lambda old, value: old + value,
    "INC": lambda old, limit: 0 if old >= limit else old + 1,
    "DEC": lambda old, limit: old - 1 if 0 < old <= limit else limit,
    "AND": lambda old, value: old & value,
    "OR": lambda old, value: old | value,
    "XOR": lambda old, value: old ^ value,
    "POPC": lambda old, value: old + 1,
}


@pytest.mark.parametrize("name", groups.ATOMICS)
def test_lanes_with_one_address_take_turns(name):
    random = np.random.default_rng(0)
    held, places, values = (
        random.integers(0, *each).tolist() for each in [(9, 4), (4, 32), (9, 32)]
    )
    memory, found = held[:], []
    for place, value in zip(places, values, strict=True):
        found.append(memory[place])
        memory[place] = _STEP[name.split("_")[1]](memory[place], value)
    operands = [values] * ("POPC" not in name)
    answer = updated("0.59.0", name, "U32", held, *operands, indices=[4 * n for n in places])
    assert answer == (found, memory)["SCATTER" in name :]


@upstream("0.59.1", "tile-exec-gm-add-fp16-001")
def test_an_atomic_sum_of_halves():
    held, added, wanted = zip(
        (0x3C00, 0x1000, 0x3C00),
        (0x3C01, 0x1000, 0x3C02),
        (0x0400, 0x83FF, 0x0001),
        (0x0000, 0x8000, 0x0000),
        (0x8000, 0x8000, 0x8000),
        (0x7C00, 0xFC00, 0x7E00),
        (0x7BFF, 0x7BFF, 0x7C00),
        (0x7C01, 0x3C00, 0x7E00),
        strict=True,
    )
    assert updated("0.59.0", "MSCATTER_ADD", "FP16", held, added) == (list(wanted),)


def test_an_atomic_sum_of_singles_knows_no_subnormals():
    held, added = [1, 0x80_0001], [1, 0x8080_0000]
    assert updated("0.58.6", "MSCATTER_ADD", "FP32", held, added) == ([0, 0],)


@upstream("0.58.7", "tile-exec-mgather-cube-layouts-001")
@CUBES
def test_every_form_takes_cells_and_counts_bytes(layout):
    def after(name, data_type, *operands):
        held = [0] * (4 // DataType[data_type].element_bytes) + [10]
        answer = updated("0.58.7", name, data_type, held, *operands, indices=[4], layout=layout)
        return [each[-1] for each in answer]

    assert after("MGATHER", "U32") == [10, 10]
    assert after("MGATHER_CAS", "U16", [10], [9]) == [10, 9]
    assert after("MGATHER_ADD", "U32", [5]) == [10, 15]
    assert after("MSCATTER_ADD", "U32", [5]) == [15]
    assert after("MSCATTER_POPC", "U32") == [11]
    core = machine("0.58.7")
    data = core.put("U16", [0x1234], layout, capacity_bytes=256)
    indices = core.put("S32", [4], layout)
    core.put("U8", [1], layout)
    assert core.direct("MSCATTER", address=BASE, source0=data, source1=indices) is None
    lb = 1, 1, core.local(data).descriptor.columns
    assert core.gives(indexed("MGATHER_MASK U16", 2, lb, layout=layout)) == [[0x1234]]
    other = core.put("U32", [5], M32 if layout == M16 else M16)
    operands = {"destination0": other, "source0": indices, "source1": other}
    assert core.direct("MGATHER_ADD", address=BASE, **operands).rule.code.name == "TileLegality"


@upstream("0.58.7", "tile-exec-mgather-packed-001")
@upstream("0.58.7", "tile-bound-mscatter-packed-shape-001")
def test_an_index_names_a_whole_byte_of_nibbles():
    core = machine("0.58.7")
    core.poke(BASE + 4, np.uint8(0xA5))
    core.put("U4X2", [5], columns=2)
    core.put("S32", [4])
    assert core.gives(indexed("MGATHER U4X2", 1, (2, 1, 2), "Max")) == [[5, 10]]
    assert core.direct("MSCATTER", address=0, source0=0, source1=1).rule.code.name == "TileLegality"
    assert core.direct("MSCATTER", address=0, source0=16, source1=1) is None
    assert core.peek(4, 1) == 0xA5


@upstream("0.58.7", "tile-bound-mgather-mask-predicate-values-001")
@pytest.mark.parametrize(("layout", "value"), [("RowMajor", 2), ("RowMajor", 0x80), (M16, 0xFF)])
def test_a_mask_holds_zeros_and_ones(layout, value):
    core = machine("0.58.7")
    tiles = [core.put(*each, layout) for each in (("U32", [0x11]), ("S32", [4]), ("U8", [value]))]
    operands = dict(zip(("destination0", "source0", "source1"), tiles, strict=True))
    assert core.direct("MGATHER_MASK", address=BASE, **operands).rule.id == "indexed.mask-value"
    assert core.read(0) == 0x11


@upstream("0.58.7", "tile-bound-mscatter-add-dtype-001")
@pytest.mark.parametrize("kind", ["U4X2", "U8"])
def test_narrow_values_are_not_added(kind):
    core = machine("0.58.7")
    operands = {"source0": core.put("S32", [4]), "source1": core.put(kind, [5], columns=2)}
    assert core.direct("MSCATTER_ADD", address=0, **operands).rule.code.name == "TileLegality"


@upstream("0.59.0", "tile-exec-mgather-cube-physical-slack-002")
def test_each_tile_may_have_spare_cells():
    core = machine("0.59.0")
    core.poke(BASE + 4, np.uint32(10))
    result = core.put("U32", [0], M32, columns=3, capacity_bytes=512)
    indices = core.put("S32", [4], M32, columns=5, capacity_bytes=1024)
    mask = core.put("U8", [1], M32, columns=12, capacity_bytes=512)
    five = core.put("U32", [5], M32, columns=3, capacity_bytes=512)
    for name, more, found in (
        ("MGATHER", {}, 10),
        ("MGATHER_MASK", {"source1": mask}, 10),
        ("MGATHER_ADD", {"source1": five}, 10),
        ("MGATHER_CAS", {"source1": five, "source2": five}, 15),
    ):
        assert core.direct(name, destination0=result, address=BASE, source0=indices, **more) is None
        assert (core.read(result), core.local(result).descriptor.shape) == (found, (32, 3))


ZEROING = ", EQ, RNONE, nosat, 0, 1"


@upstream("0.59.0", "block-exec-masked-atom-red-decoded-002")
def test_an_inactive_lane_is_not_updated():
    core = machine("0.59.0")
    core.poke(BASE, np.uint32([10, 20]))
    core.put("U32", [0, 4], M16)
    core.put("U32", [3, 7], M16)
    core.cell("U32", [1, 0], hand="T")
    gather = indexed("MGATHER_ADD U32", 3, (2, 1, 2), "Zero", M16, controls=ZEROING)
    scatter = indexed("MSCATTER_ADD U32", 3, (2, 1, 2), "Zero", M16)
    core.illegal(gather.replace(", ->u<512B>", ""))
    core.illegal(scatter.replace("last", "last, ->u<128B>"))
    assert core.gives(re.sub(r"(t#.)", r"\1.reuse", gather)) == [[10, 0]]
    core.ok(scatter)
    assert core.peek(BASE, 2, np.uint32).tolist() == [16, 20]


@upstream("0.59.0", "tile-exec-mask-mgather-mask-packed-003")
@pytest.mark.parametrize(("controls", "rest"), [(ZEROING, [0, 0]), ("", [3, 4])])
def test_an_inactive_lane_stands_for_two_nibbles(controls, rest):
    core = machine("0.59.0")
    core.poke(BASE, np.uint8(0x7E))
    core.put("S4X2", [1, 2, 3, 4], M16, "U", capacity_bytes=512)
    core.put("U32", [0, 4096], M16)
    core.put("U8", [1, 1], M16)
    core.cell("U8", [1, 0], hand="T")
    text = indexed("MGATHER_MASK S4X2", 3, (4, 1, 16), "Max", M16, controls=controls)
    assert core.gives(text) == [[14, 7, *rest]]


@upstream("0.59.1", "block-exec-bstart-mgather-stage2-width-001")
def test_a_displacement_has_64_bits():
    for base, kind, index in (
        (BASE, "U64", 0),
        (1 << 63, "U64", 1 << 63 | BASE),
        (BASE + 8, "S32", -8),
    ):
        core = machine("0.59.0", base=base)
        core.poke(BASE, np.uint64(0x1122_3344_5566_7788))
        core.put(kind, [index])
        assert core.gives(indexed("MGATHER U64", 1, [1])) == [[0x1122_3344_5566_7788]]
    core.put("U64", [1 << 32])
    assert core.attempt(indexed("MGATHER U64", 1, [1])).address == (1 << 32) + BASE + 8
