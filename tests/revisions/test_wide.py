"""64-bit elements in CUBE_M32, from 0.59.0."""

import numpy as np
import pytest

from tests.revisions.driver import M16, M32, Later, upstream

WIDE = {"FP64": np.float64, "S64": np.int64, "U64": np.uint64}
ARITHMETIC = {"ADD": 10, "SUB": 6, "MUL": 16, "DIV": 4, "REM": 0, "MIN": 2, "MAX": 8}
BITWISE = {"AND": 0, "OR": 10, "XOR": 10, "SHL": 32, "SHR": 2}


@pytest.fixture
def core():
    return Later("0.59.0")


def bundle(name, data_type, bindings, layout=M32, columns=1, rows=1):
    shape = f"B.DIM {columns}, ->lb0; B.DIM {rows}, ->lb1; B.DIM {columns}, ->lb2"
    return f"BSTART.TEPL {name}, {data_type}; B.DATR {layout}, Null; {shape}; {bindings}"


@upstream("0.59.0", "PTO-AVS-TILE-M32-B64-DOUBLE-CELL-001")
@pytest.mark.parametrize("data_type", WIDE)
def test_a_column_takes_two_cells(core, data_type):
    def fill(size, layout=M32):
        return bundle("TEXPANDS", data_type, f"B.IOT mask=1111, last, ->t<{size}>", layout, rows=16)

    made = core.result(fill("256B")).descriptor
    assert (made.shape, made.cube_cell_count) == ((32, 1), 2)
    assert core.broken(fill("128B"))
    assert Later("0.59.0").broken(fill("256B", M16))
    assert Later("0.58.7").broken(fill("256B"))


@upstream("0.59.0", "PTO-AVS-TILE-LOCAL64-FAMILIES-001")
@pytest.mark.parametrize("data_type", WIDE)
def test_each_family_computes(data_type):
    """From 8, 2 and 1."""
    integral, one, two = data_type != "FP64", "B.IOT t#3, {}", "B.IOT t#3, t#2, {}"
    cases = [("TFMA", "B.IOT t#3, t#2, mask=1111; B.IOT t#1, {}", 17)]
    for name, value in (ARITHMETIC | (BITWISE if integral else {})).items():
        cases += [(f"T{name}", two, value), (f"T{name}S", one + "; B.IOR [a0]", value)]
    cases += [
        ("TABS", one, 8),
        ("TRELU", one, 8),
        ("TNEG", one, -8),
        *[("TNOT", one, -9)] * integral,
    ]
    lines = (f"T{a}{b}" for a in ("ROW", "COL") for b in ("SUM", "PROD", "MIN", "MAX"))
    for name, bindings, value in cases + [(name, one, 8) for name in lines]:
        core, kind = Later("0.59.0"), np.int64 if integral else np.float64
        for each in 8, 2, 1:
            core.put(data_type, [kind(each).item()], M32)
        core.set_gprs({2: int(kind(2).view(np.uint64))})
        text = bundle(name, data_type, bindings.format("mask=1111, last, ->u<256B>"))
        assert core.gives(text, kind) == [[value]], name


@upstream("0.59.0", "PTO-AVS-TILE-EXPDIF-LOCAL64-DECODED-001")
@pytest.mark.parametrize("name", ["TEXPDIF", "TROWEXPANDEXPDIF", "TCOLEXPANDEXPDIF"])
def test_expdif(core, name):
    core.put("FP64", [1.0], M32)
    text = bundle(name, "FP64", "B.IOT t#1, t#1, mask=1111, last, ->u<256B>")
    assert core.gives(text, np.float64) == [[1.0]]


@upstream("0.59.0", "block-bound-subview-m32-b64-pairs-001")
def test_a_view_has_both_cells_of_its_columns(core):
    def view(offset, code):
        bindings = (
            f"B.IOT t#1.reuse, mask=1111, last, ->u<256B>; B.SUBVIEW 0, zero, {offset}, {code}"
        )
        return bundle("TABS", "U64", bindings, rows=32)

    core.put("U64", [[10, 11, 12, 13]] * 32, M32)
    assert [core.gives(view(offset, 2))[31] for offset in (0, 2, 6)] == [[10], [11], [13]]
    assert (core.illegal(view(1, 2)), core.illegal(view(0, 1))) == ("view.offset", "view.size")


@upstream("0.59.0", "block-exec-assemble-cube-m32-b64-pairs-001")
def test_a_writer_has_both_cells_of_its_columns(core):
    def writer(binding, place):
        bindings = f"B.IOT {binding}; B.ASSEMBLE {place}; B.IOR [a0]"
        return bundle("TEXPANDS", "U64", bindings, rows=32)

    core.set_gprs({2: 5})
    core.ok(writer("mask=1111, last, ->t<1KB>", "1, 0, zero, 0, 2"))
    core.set_gprs({2: 6})
    later = "t#1.reuse, mask=1111, last"
    assert core.illegal(writer(later, "0, 1, zero, 3, 2")) == "assemble.cube-offset"
    assert core.broken(writer(later, "0, 1, zero, 2, 1"))
    core.machine.bundle = None
    parent = core.result(writer(later, "0, 1, zero, 2, 2"))
    assert parent.valid.tolist() == [[5, 6]] * 32
    assert (parent.descriptor.shape, parent.descriptor.cube_cell_count) == ((32, 2), 4)
