"""TLOAD, TSTORE, TMOV and GMOV in the later revisions."""

import re

import numpy as np
import pytest

from ptosim.engine import asm, revisions
from ptosim.engine.isa.commands import Start
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.departures import Departure
from ptosim.engine.revisions import groups
from tests.revisions.driver import M16, M32, N8, Later, bundle, upstream

MOVE = "B.IOT t#1, mask=1111, last, ->u<128B>"
LOAD, STORE = "B.IOT mask=1111, last, ->t<256B>", "B.IOT t#1, mask=1111, last"


@upstream("0.58.6", "block-bound-source-backing-dest-001")
def test_a_move_keeps_the_stored_type():
    core = Later("0.58.6")
    source = core.local(core.put("BF16", [0x3F80, 0x4000], columns=4))
    moved = core.result(bundle("TMOV U16", (), MOVE))
    assert (moved.descriptor.data_type, moved.descriptor.shape) == (DataType.BF16, (16, 4))
    assert (moved.valid == source.valid).all()


@upstream("0.58.6", "tile-bound-carrier-reinterpret-002")
def test_only_whole_bytes_stand_for_another_type():
    for stored, named, legal in (
        ("BF16", "U16", True),
        ("BF16", "U8", False),
        ("E2M1X2", "E2M1X2", True),
        ("E2M1X2", "E1M2X2", False),
        ("S4X2", "U4X2", False),
    ):
        core = Later("0.58.6")
        core.put(stored, [1, 2])
        assert (core.attempt(bundle(f"TMOV {named}", (2, 1, 2), MOVE)) is None) == legal


@upstream("0.59.1", "block-bound-bstart-tmov-type-extensions-003")
def test_a_move_names_the_new_scales():
    starts = {n: Later("0.59.0").decoded(n << 27 | 0x211181) for n in (15, 21, 22, 23, 29, 30)}
    assert [n for n, each in starts.items() if isinstance(each, Start)] == [15, 21]


def test_a_move_with_no_dimensions_is_a_departure():
    for allowed in frozenset(), frozenset([Departure.copy]):
        core = Later("0.58.7", allow=allowed)
        core.put("U32", [[1, 2], [3, 4]], M16)
        text = bundle("TMOV DTYPE_NONE", (), MOVE)
        assert core.gives(text) == [[1, 2], [3, 4]] if allowed else core.illegal(text)


@upstream("0.58.7", "block-bound-cube-transport-u64-fence-001")
def test_long_elements_only_go_into_n8():
    core = Later("0.58.7")
    for layout in "M16", "M32":
        core.illegal(bundle("TLOAD U64", (1, 1), LOAD, datr=f"ND2{layout}, DTYPE_NONE, Null"))
    loaded = core.result(bundle("TLOAD U64", (1, 1), LOAD, datr="ND2N8, DTYPE_NONE, Null"))
    assert loaded.descriptor.layout.name == N8
    for layout in "M16", "M32", "N8":
        core.illegal(bundle("TSTORE U64", (1, 1), STORE, datr=f"{layout}2ND, DTYPE_NONE, Null"))


def test_layouts_29_and_31_load_no_cells():
    core = Later("0.58.6")
    for layout in M16, M32:
        core.illegal(bundle("TLOAD FP32", (2, 2, 2), LOAD, datr=f"{layout}, DTYPE_NONE, Zero"))


@upstream("0.58.7", "tile-fault-tstore-precise-001")
@pytest.mark.parametrize(("isa", "left"), [("0.58.6", 9), ("0.58.7", 21)])
def test_a_store_keeps_what_came_before_its_fault(isa, left):
    core = Later(isa, memory_bytes=4096)
    core.poke(4088, np.uint64(9))
    fault = core.direct("TSTORE", address=4088, scalar0=16, source0=core.put("U64", [21, 22]))
    assert (fault.rule.code.name, core.peek(4088, 1, np.uint64)) == ("DataPage", left)
    assert core.read(0).tolist() == [[21, 22]]


@upstream("0.58.7", "tile-fault-tload-partial-001")
def test_a_direct_load_does_too():
    core = Later("0.58.7", memory_bytes=4096)
    core.poke(4088, np.uint64(31))
    empty = core.put("U64", [0, 0], defined=np.zeros((1, 2), bool))
    fault = core.direct("TLOAD", destination0=empty, address=4088, scalar0=16)
    assert (fault.rule.code.name, core.read(empty)[0, 0]) == ("DataPage", 31)
    assert core.local(empty).valid_defined.tolist() == [[True, False]]


@pytest.mark.parametrize(
    ("isa", "wanted"), [("0.58.6", [1, 2, 0, 0, 3, 4]), ("0.58.7", [1, 2, 3, 4, 0, 0])]
)
def test_the_stride_of_a_store_with_no_gprs(isa, wanted):
    core = Later(isa)
    core.put("U8", [[1, 2], [3, 4]], columns=4)
    core.ok(bundle("TSTORE U8", (2, 2), STORE))
    assert core.peek(0, 6).tolist() == wanted


@pytest.mark.parametrize(("isa", "waits"), [("0.58.6", False), ("0.58.7", True)])
def test_a_store_of_an_unpublished_tile(isa, waits):
    core = Later(isa)
    core.ok(bundle("TSTORE U8", (2, 2), "B.IOS S3, mask=1000"))
    assert bool(core.machine.bundle) == waits


@upstream("0.58.6", "block-exec-bstart-gmov-collective-001")
@pytest.mark.parametrize(("isa", "layout"), [("0.58.6", "RowMajor"), ("0.58.7", M16)])
def test_each_pe_copies_a_peers_tile(isa, layout):
    core = Later(isa)
    source = core.local(core.put("U8", [0x5A], layout, columns=8))
    core.each_pe(2, [0, 1, 1, 3])
    datr = f"{layout}, DTYPE_NONE, Zero" if layout == M16 else None
    (register,) = core.ok(bundle("GMOV U8", (), MOVE, "B.IOR [a0]", datr=datr)).destinations
    for pe in range(4):
        copy = core.local(register, pe)
        assert (copy.descriptor, copy.valid) == (source.descriptor, 0x5A)


@pytest.mark.parametrize("dialect", asm.Dialect)
@pytest.mark.parametrize("isa", ["0.58.7", "0.59.0"])
def test_the_new_forms_are_printed_by_name(isa, dialect):
    revision = revisions.named(isa)
    lines = [f"BSTART.{name.replace('_', '.')} U32" for name in ("TIMG2COL", *groups.ATOMICS)]
    lines += [
        "B.DATR OHWI2NK, DTYPE_NONE, Zero",
        "B.DATR OIHW2NK, E6M2, Zero",
        "BSTART.TMOV RCPE6M2",
    ]
    words = asm.assemble("\n".join(lines), revision)
    text = asm.disassemble(words, revision, dialect)
    assert list(asm.assemble(text, revision)) == list(words)
    for line, printed in zip(lines, text.splitlines(), strict=True):
        assert re.search(r"(?:BSTART.|DATR )([\w.]+)", line)[1] in printed
