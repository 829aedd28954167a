"""Operations that make and rearrange cells, in the later revisions."""

import itertools

import numpy as np
import pytest

from ptosim.engine.isa.datatypes import DataType
from tests.revisions.driver import M16, M32, Later, bundle, upstream

BYTES = 0x8877_6655_4433_2211


def on_cells(start, sources, size=128, lb=(), layout=M32, gprs="a0", pad="Zero"):
    binding = f"B.IOT {sources}{', ' * bool(sources)}mask=1111, last, ->u<{size}B>"
    scalars = [f"B.IOR [{gprs}]"] * bool(gprs)
    return bundle(start, lb, binding, *scalars, datr=f"{layout}.normal, DTYPE_NONE, {pad}")


def holding(isa, *tiles, layout=M32, a0=0):
    core = Later(isa)
    for data_type, rows in tiles:
        core.put(data_type, rows, layout)
    core.set_gprs({2: a0})
    return core


@upstream("0.58.7", "tile-exec-tpack-fields-001")
@pytest.mark.parametrize(("layout", "columns"), [(M32, 1), (M16, 2)])
def test_the_low_bytes_of_two_words_are_joined(layout, columns):
    words = (("U32", [[word] * columns] * 2) for word in (0x1234, 0xAB_CDEF))
    core, text = holding("0.58.7", *words, layout=layout), on_cells("TPACK U32", "t#2, t#1")
    joined = {0x202: 0xCDEF_1234, 0x301: 0xABCD_EF34, 0x103: 0xEF00_1234, 0x101: 0xEF34}
    for control, wanted in joined.items():
        core.set_gprs({2: control})
        assert core.gives(text.replace(M32, layout)) == [[wanted] * columns] * 2
    core.set_gprs({2: 0x100})
    core.illegal(text.replace(M32, layout))


@upstream("0.58.7", "block-exec-operation-view-r4-001")
def test_the_bstart_types_the_words_of_a_result():
    core = holding("0.58.7", ("U8", [[0x11], [0x12]]), ("U8", [[0x21], [0x22]]), a0=0x101)
    assert core.gives(on_cells("TPACK U8", "t#2, t#1")) == [[0x11, 0x21, 0, 0], [0x12, 0x22, 0, 0]]
    counts = [[0x3F80, 0x4000], [0x4040, 0x4080]]
    core = holding("0.58.7", ("BF16", counts), a0=0x202)
    assert core.gives(on_cells("TUNPACK U16", "t#1")) == [[0x4000, 0], [0x4080, 0]]
    core = holding("0.58.7", ("U16", counts), ("BF16", [[0x4000, 0x4140], [0x4040, 0x4180]]))
    found = core.gives(on_cells("TROWEXPANDMUL BF16", "t#2, t#1", lb=(2, 2), gprs=""))
    assert found == [[0x4000, 0x4080], [0x4110, 0x4140]]


@upstream("0.58.7", "block-fault-tpack-partial-selected-byte-r4-001")
@upstream("0.58.7", "block-fault-tunpack-partial-selected-byte-r4-001")
@pytest.mark.parametrize(
    ("name", "sources", "control"), [("TPACK", "t#2, t#1", 0x102), ("TUNPACK", "t#1", 0x101)]
)
def test_a_field_ends_with_its_row(name, sources, control):
    core = holding("0.58.7", *[("U8", [[1], [2]])] * 2, a0=control)
    assert core.illegal(on_cells(f"{name} U8", sources)) == "cells.field-undefined"


@upstream("0.58.7", "block-fault-tunpack-derived-capacity-r4-001")
def test_a_part_of_a_word_gives_a_whole_one():
    core = holding("0.58.7", ("U8", [[1] * 9] * 32), a0=0x100)
    core.illegal(on_cells("TUNPACK U8", "t#1"), "TileAllocation")
    assert core.gives(on_cells("TUNPACK U8", "t#1", 512)) == [[1, 0, 0, 0] * 3] * 32


@upstream("0.58.7", "tile-exec-operation-view-r4-001")
def test_an_expansion_reads_one_line_of_its_broadcast():
    def expanded(start, *tiles, layout=M32):
        core, sources = holding("0.58.7", *tiles, layout=layout), "t#2, t#1"[-5 * len(tiles) + 2 :]
        return core, on_cells(start, sources, 256, (2, 2, 2), layout, gprs="")

    counts, factors = [[0x3F80, 0x4000], [0x4040, 0x4080]], [[0x4000, 0x4040], [0x4040, 0x4140]]
    for name, layout, wanted in (
        ("TROWEXPANDMUL", M16, [[0x4000, 0x4080], [0x4110, 0x4140]]),
        ("TCOLEXPANDMUL", M32, [[0x4000, 0x40C0], [0x40C0, 0x4140]]),
    ):
        core, text = expanded(f"{name} BF16", ("U16", counts), ("BF16", factors), layout=layout)
        assert core.gives(text) == wanted
    one, ragged = 0x3F80_0000, 0x3F80_0001
    spoilt = [[one, ragged], [one, ragged]]
    for name, second in itertools.product(
        ("TROW", "TCOL"), (spoilt, np.transpose(spoilt).tolist())
    ):
        core, text = expanded(f"{name}EXPANDMUL TF32", ("U32", [[one] * 2] * 2), ("U32", second))
        assert (core.attempt(text) is None) == ((name == "TROW") == (second is spoilt))
    raw = [[0xFFFF, 0x1234], [0xDEAD, 0x5678]]
    for name, wanted in ("TROW", [[0xFFFF] * 2, [0xDEAD] * 2]), ("TCOL", [raw[0]] * 2):
        core, text = expanded(f"{name}EXPAND BF16", ("U16", raw))
        assert (core.gives(text), core.flags) == (wanted, 0)
    core, text = expanded("TROWEXPANDMUL BF16", ("U32", counts), ("U16", factors))
    core.illegal(text)


@upstream("0.59.0", "tile-exec-tpack-unpack-local64-002")
def test_two_packed_words_make_a_long_element():
    core = holding("0.59.0", ("U32", [0x2211, 0x6655]), ("U32", [0x4433, 0x8877]), a0=0x202)
    assert core.gives(on_cells("TPACK U64", "t#2, t#1", 256)) == [[BYTES]]
    core = holding("0.59.0", ("U32", [0, 0, 0]), a0=0x400)
    assert core.illegal(on_cells("TUNPACK U64", "t#1", 512)) == "cells.word-count"
    for word in 0x2211, 0x4433:
        core.put("U32", [word, 0], M32, defined=np.array([[True, False]]))
    core.put("U64", [0xDEAD_BEEF << 32], M32, "U")
    core.set_gprs({2: 0x202, 3: 1})
    text = on_cells("TPACK U64", "t#2, t#1", 256, gprs="a0, a1") + ", [], ExecMaskPresent"
    assert core.gives(text) == [[0xDEAD_BEEF_4433_2211]]


@upstream("0.59.0", "tile-exec-tunpack-local64-002")
def test_both_words_of_a_long_element_are_unpacked():
    core = holding("0.59.0", ("U64", [BYTES]), a0=0x400)
    assert core.gives(on_cells("TUNPACK U64", "t#1", 256)) == [[BYTES]]


def directly(name, *tiles, **scalars):
    """Into a tile like the first."""
    core = holding("0.59.0", tiles[0], *tiles)
    sources = {f"source{n}": n + 1 for n in range(len(tiles))}
    assert core.direct(name, destination0=0, **sources, **scalars) is None
    return core.read(0).tolist()


@upstream("0.59.0", "tile-exec-tpermute-local64-002")
def test_bytes_are_permuted_within_each_word():
    tiles = ("U64", [BYTES]), ("U64", [0xFFEE_DDCC_BBAA_0099]), ("U8", [3, 2, 1, 0, 7, 6, 5, 4])
    assert directly("TPERMUTE", *tiles) == [[0xCCDD_EEFF_1122_3344]]


@upstream("0.59.0", "tile-exec-tshuf-local64-002")
def test_each_word_is_shuffled_by_its_own_control():
    rows = [[0xAAAA_BBBB_1111_2222], [0xCCCC_DDDD_3333_4444]]
    found = directly("TSHUF", ("U64", rows), ("U32", [[0, 0], [1, 0]]))
    assert found[1] == [0xCCCC_DDDD_1111_2222]


def steps(down, along):
    return (down << 32 | along & 0xFFFF_FFFF) % (1 << 64)


def counting(lb, size=128, data_type="U16", layout=M16, start=0x1000, by=0, isa="0.58.7"):
    core = Later(isa)
    core.each_pe(2, [start] * 4)
    core.each_pe(3, [by] * 4)
    return core, on_cells(f"TCI {data_type}", "", size, lb, layout, "a0, a1")


def counted(*arguments, **keywords):
    core, text = counting(*arguments, **keywords)
    return core.result(text)


@upstream("0.58.7", "tile-exec-tci-cube-001")
def test_counting_along_both_axes():
    for data_type, (layout, rows) in itertools.product(
        ("S32", "U32", "S16", "U16"), [(M16, 16), (M32, 32)]
    ):
        columns = 2 * 1024 // rows // DataType[data_type].bits
        tile = counted((columns - 1, rows, columns), 256, data_type, layout)
        assert (tile.descriptor.cube_cell_count, tile.descriptor.columns) == (2, columns)
        assert (tile.valid == 0x1000).all() and not tile.physical()[1][0, -1]
    assert counted((1, 1)).descriptor.columns == 4
    assert counted((1, 1, 1024), 32768).descriptor.cube_cell_count == 256
    for down, along in itertools.product((-1, 0, 1), repeat=2):
        tile = counted((5, 2, 8), 256, by=steps(down, along))
        assert tile.valid[1, 4] == 0x1000 + down + 4 * along
    assert counted((2, 2, 4), start=0xFFFF, by=steps(0, 1)).valid[0].tolist() == [0xFFFF, 0]
    tile = counted((2, 2, 2), 256, "U32", M32, 0xFFFF_FFFF, steps(1, 0))
    assert tile.valid[:, 0].tolist() == [0xFFFF_FFFF, 0]


@upstream("0.58.7", "tile-fault-tci-cube-001")
@pytest.mark.parametrize("by", [steps(2, 0), steps(-2, 0), steps(0, 3)])
def test_a_step_is_at_most_one_in_the_pes_that_count(by):
    core, text = counting((2, 2, 4), start=1, by=by)
    assert core.illegal(text) == "tci.steps"
    assert not core.ok(text.replace("1111", "0000")).destinations
    assert core.illegal(text.replace("1111", "1000")) == "tci.steps"
    core.set_gprs({3: 0})
    assert core.gives(text.replace("1111", "1000")) == [[1, 1]] * 2


@upstream("0.58.7", "tile-fault-tci-cube-shape-001")
def test_the_shapes_that_cannot_be_counted():
    for lb in (0, 2, 4), (2, 2, 1), (2, 2, 3), (2, 17, 4):
        Later.illegal(*counting(lb))
    Later.illegal(*counting((1, 1, 65532), 65536))
    Later.illegal(*counting((5, 2, 8)), "TileAllocation")
    core, text = counting((2, 2, 4))
    core.illegal(text.replace("DTYPE_NONE", "U16"))
    core.illegal(text.replace(";B.IOR [a0, a1]", ""), "BundleControl")
    core.illegal(f"{text}; B.IOR [a0, a1]", "BundleControl")


@upstream("0.58.7", "tile-fault-tci-dim-required-001")
def test_counting_needs_its_columns():
    Later("0.58.7").illegal(bundle("TCI U16", (), "B.IOT mask=1111, last, ->u<128B>"))
    Later.illegal(*counting((None, 2, 4)))


@upstream("0.58.7", "tile-exec-tci-sparsefa-address-pipeline-002")
@pytest.mark.parametrize(("pages", "burst"), [([0x420, 0x720, 0xA20], 2), ([0xC80, 0xE80], 4)])
def test_counted_offsets_gather_a_burst_from_each_page(pages, burst):
    lb = burst, len(pages), burst
    core, text = counting(lb, 512, "U32", M32, 0, steps(0, 1))
    core.put("U32", [[each] for each in pages], M32)
    core.poke(0, np.arange(2048, dtype=np.uint16))
    core.set_gprs({4: 2})
    core.ok(text)
    core.ok(on_cells("TMULS U32", "u#1", 512, lb, gprs="a2"))
    core.ok(on_cells("TROWEXPANDADD U32", "u#1, t#1", 512, lb, gprs=""))
    found = core.gives(on_cells("MGATHER U16", "u#1", 256, lb))
    assert found == [[page // 2 + n for n in range(burst)] for page in pages]


@upstream("0.59.0", "tile-exec-tci-local64-002")
def test_a_long_count_wraps():
    core = holding("0.59.0", ("U64", [0, 0]), layout="RowMajor")
    assert core.direct("TCI", destination0=0, scalar0=-1) is None
    assert core.read(0).tolist() == [[(1 << 64) - 1, 0]]


def triangle(isa, data_type, lb):
    return Later(isa).result(bundle(f"TTRI {data_type}", lb, "B.IOT mask=1111, last, ->u<128B>"))


@upstream("0.58.7", "tile-exec-ttri-lb2-default-001")
def test_a_triangle_is_as_wide_as_its_valid_columns():
    tile = triangle("0.58.7", "FP16", (4, 2))
    assert tile.descriptor.columns == 4
    assert (tile.valid.view(np.float16) == np.tri(2, 4)).all()


@upstream("0.59.0", "tile-exec-ttri-local64-002")
@pytest.mark.parametrize(("data_type", "one"), [("FP64", 0x3FF << 52), ("S64", 1), ("U64", 1)])
def test_a_triangle_of_long_ones(data_type, one):
    assert triangle("0.59.0", data_type, (2, 2)).valid.tolist() == [[one, 0], [one, one]]
