"""Matrix operations from 0.58.6."""

import numpy as np
import pytest

from ptosim.engine import asm
from ptosim.engine.revisions import groups
from tests.revisions.driver import M16, M32, N8, Later, upstream

CONTROLS = "None", "RawAccumulator", "InternalAccHint", "RawAccumulatorInternalAccHint"


def product(core, name, control, fields="0, 0"):
    """2 × 3, plus 1 where the form has an addend."""
    core.put("FP16", [[3.0]], N8)
    core.put("FP16", [[2.0]], M16)
    core.put("FP32", [[1.0]], M16 if "ACC" in name else "RowMajor", "U")
    sources = ["u#1"] * ("ACC" in name) + ["t#1", "t#2"] + ["u#1"] * ("BIAS" in name)
    bindings = "".join(f"B.IOT {each}, mask=1111;" for each in sources)
    spelled = core.machine.revision.spelling(core.machine.revision.find(name))
    return (
        f"BSTART.CUBE {spelled}, FP16; B.DATR FP16, byte0, CCTRL.{CONTROLS[control]};"
        f"B.FPATR {fields}, 0, 0, 0, 0, 0, 0, 0, 0; {bindings} B.IOT mask=1111, last, ->m<128B>"
    )


@upstream("0.58.6", "block-bound-cube-accumulator-cctrl-002")
@pytest.mark.parametrize("name", groups.MATRIX)
def test_only_an_accumulating_form_takes_the_hint(name):
    for control in range(4):
        text = product(core := Later("0.58.6"), name, control)
        if control < 2 or "ACC" in name:
            assert core.gives(text, np.float32) == [[6 + name.endswith(("ACC", "BIAS"))]]
        else:
            assert core.illegal(text) == "cctrl.hint"


@upstream("0.58.6", "block-fault-cube-raw-partial-postprocess-003")
@pytest.mark.parametrize("fields", ["0, 1", "1, 0"])
def test_a_raw_accumulator_is_not_finished(fields):
    core = Later("0.58.6")
    assert core.illegal(product(core, "TMATMUL", 1, fields)) == "cctrl.raw-output"
    core.ok(product(core, "TMATMUL_ACC", 2, fields))


def test_cctrl_is_the_pad_field():
    revision = Later("0.58.6").machine.revision
    for control, pad in zip(CONTROLS, ["Zero", "Max", "Min", "Null"], strict=True):
        texts = (f"B.DATR FP32, byte0, {each}, RNONE, NOSAT" for each in (f"CCTRL.{control}", pad))
        first, second = (asm.assemble(text, revision) for text in texts)
        assert first == second


@upstream("0.58.7", "block-exec-tmatmul-final-d-reduction-001")
def test_the_maxima_are_those_of_the_quantised_result():
    core, scales = Later("0.58.7"), np.array([0.5, 1, 1, 1, 1, 1, 1, 65536, 1, 4], np.float32)
    core.put("U64", scales.view(np.uint32).tolist(), N8)
    core.put("FP16", [[5.0]], M16)
    core.put("FP16", [2.0, 1, 1, 1, 1, 1, 1, 1.5, 1, 1.5], N8)
    core.put("FP16", [[1.0]], M16)
    step = core.ok(
        "BSTART.CUBE TMATMUL, FP16; B.FPATR 33, 0, 1, 1, 1, 1, 1, 0, 0, 0; B.DIM 10, ->lb1;"
        "B.IOT t#1, t#2, mask=1111, ->t<512B>; B.IOT t#3, t#4, mask=1111, ->u<128B>;"
        "B.IOT mask=1111, last, ->m<128B>"
    )
    result, row, groups_ = tiles = [core.local(each) for each in step.destinations]
    assert {(x.descriptor.data_type.name, x.descriptor.layout.name) for x in tiles} == {
        ("FP16", M16)
    }
    assert result.valid[0, [0, 7, 9]].tolist() == [0x3C00, 0x7C00, 0x4600]
    assert (row.valid.tolist(), groups_.valid.tolist()) == ([[0x7C00]], [[0x7C00, 0x4600]])
    assert step.flags == 0x14


@pytest.mark.parametrize(("isa", "flipped"), [("0.58.6", False), ("0.58.7", True)])
@pytest.mark.parametrize("transposed", [False, True])
def test_which_way_a_shared_b_lies(isa, flipped, transposed):
    core, stored = Later(isa), np.array([[1, 2], [3, 4]], np.float32)
    core.share(0, "FP32", stored)
    core.put("FP32", [[1.0, 10.0]], M16)
    text = f"TMATMUL <M=1, N=2, K=2, FP32{', TransposeB' * transposed}>, t#1, S0, ->u<128B>"
    assert core.gives(text, np.float32) == [[21, 43] if flipped != transposed else [31, 42]]


def test_a_shared_operand_has_spare_columns_and_no_spare_rows():
    core, text = Later("0.58.7"), "TMATMUL <M=1, N=2, K=2, FP32>, t#1, S{}, ->u<128B>"
    core.share(0, "FP32", np.ones((2, 2), np.float32), columns=8)
    core.share(1, "FP32", np.ones((3, 2), np.float32))
    core.put("FP32", [[1.0, 10.0]], M16)
    assert core.gives(text.format(0), np.float32) == [[11, 11]]
    assert core.illegal(text.format(1)) == "cooperative.shared-shape"


def cooperative(shape, bindings, name="TMATMUL", types="FP16", fields="0, 0"):
    """`fields` are TransA and TransB."""
    left, _, right = types.partition(" ")
    dimensions = "".join(f"B.DIM {each}, ->lb{n};" for n, each in enumerate(shape))
    return (
        f"BSTART.CUBE {name}, {left}; B.DATR {right or left}, byte0, CCTRL.None; {dimensions}"
        f"B.FPATR 0, 0, 0, 0, 0, 0, 0, {fields}, 0; {bindings}"
    )


def ones(*shape, dtype=np.uint16):
    return np.ones(shape, dtype)


BOTH = "B.IOS S0, mask=1111; B.IOS S1, mask=1111;"
D = "B.IOT {}mask=1111, last, ->u<{}>"


@upstream("0.58.7", "block-exec-tmatmul-shared-subview-single-row-037")
def test_a_view_of_one_row_of_b():
    core = Later("0.58.7")
    core.share(0, "U16", ones(2, 64))
    core.share(1, "U16", ones(1, 64))
    bindings = BOTH + "B.SUBVIEW 0, a0, 0, 1;" + D.format("", "256B")
    assert core.gives(cooperative((2, 1, 64), bindings, types="U16")) == [[64], [64]]


@upstream("0.58.7", "block-atomic-tmatmul-shared-subview-preflight-032")
def test_one_pe_s_bad_view_faults_them_all():
    core = Later("0.58.7")
    core.share(0, "U16", ones(2, 8), columns=16)
    core.share(1, "U16", ones(4, 8), capacity_bytes=256)
    text = cooperative(
        (2, 4, 8), BOTH + "B.SUBVIEW 0, a0, 0, 1;" + D.format("", "256B"), types="U16"
    )
    core.ok(text)
    core.state.scalars[3][2] = 16
    assert core.illegal(text) == "view.shared-range"


@upstream("0.58.7", "block-exec-tmatmul-final-d-rowmax-alias-001")
def test_an_earlier_row_maximum_has_the_type_of_d():
    core = Later("0.58.7")
    core.put("FP16", [[1.0], [4.0]], M16)
    core.put("FP16", [[2.0]], N8)
    core.put("FP16", [[1.0], [1.5]], M16)
    step = core.ok(
        "BSTART.CUBE TMATMUL, FP16; B.FPATR 1, 0, 0, 1, 0, 1, 0, 0, 0, 0; B.DIM 2, ->lb0;"
        "B.IOT t#1, t#2, mask=1111, ->u<512B>; B.IOT t#3, mask=1111, last, ->m<128B>"
    )
    results = [core.local(each).valid.tolist() for each in step.destinations]
    assert (results, step.flags) == ([[[0x4000], [0x4200]], [[0x4000], [0x4400]]], 0)


@upstream("0.58.7", "block-exec-tmatmul-effective-d-m32-001")
def test_the_maxima_of_seventeen_rows_lie_in_one_cell():
    core = Later("0.58.7")
    core.put("BF16", [[0]] * 17, M32)
    core.put("FP16", [1.0, 1.0], N8)
    core.put("FP16", [[1.0]] * 16 + [[2.0]], M32)
    step = core.ok(
        "BSTART.CUBE TMATMUL, FP16; B.FPATR 16, 0, 1, 1, 1, 1, 0, 0, 0, 0; B.DIM 17, ->lb0;"
        "B.DIM 2, ->lb1; B.IOT t#1, t#2, mask=1111, ->u<128B>; B.IOT t#3, mask=1111, ->m<128B>;"
        "B.IOT mask=1111, last, ->n<128B>"
    )
    for register, columns in zip(step.destinations, (2, 1, 1), strict=True):
        made, valid = core.local(register).descriptor, core.local(register).valid
        assert (made.data_type.name, made.layout.name, made.cube_storage_bytes) == (
            "BF16",
            M32,
            128,
        )
        assert valid.tolist() == [[0x3F80] * columns] * 16 + [[0x4000] * columns]


@upstream("0.59.0", "block-exec-tmatmul-shared-bstart-nonpower-038")
@pytest.mark.parametrize("name", groups.COOPERATIVE)
def test_any_n_and_k(name):
    a, b = np.arange(10.0).reshape(2, 5), np.arange(15.0).reshape(3, 5)
    addend = {"ACC": np.ones((2, 3)), "BIAS": np.ones((1, 3))}.get(name.split("_")[-1])
    for isa in "0.58.7", "0.59.0":
        core = Later(isa)
        core.share(0, "FP16", a.astype(np.float16), columns=8)
        core.share(1, "FP16", b.astype(np.float16), columns=8)
        if addend is not None:
            core.put("FP32", addend, M16 if "ACC" in name else N8, "M", capacity_bytes=256)
        spelled = core.machine.revision.spelling(core.machine.revision.find(name))
        text = cooperative(
            (2, 3, 5), BOTH + D.format("m#1, " * (addend is not None), "256B"), spelled
        )
        if isa == "0.58.7":
            assert core.illegal(text) == "cooperative.dimension"
    assert core.gives(text, np.float32) == (a @ b.T + (addend is not None)).tolist()


@upstream("0.59.0", "block-exec-tmatmul-shared-right-nonpower-043")
@pytest.mark.parametrize(("pe", "rows"), [(0, 16), (1, 1)])
def test_the_last_pe_with_rows_has_what_is_left(pe, rows):
    core = Later("0.59.0")
    core.put("U16", ones(rows, 192).tolist(), M16)
    core.share(1, "U16", ones(3, 192), columns=256)
    text = cooperative(
        (17, 3, 192), "B.IOS S1, mask=1111;" + D.format("t#1, ", "256B"), types="U16"
    )
    made = core.state.tiles[pe].registers[core.ok(text, pe).destinations[0]]
    assert (made.descriptor.data_type.name, made.valid.tolist()) == ("U32", [[192] * 3] * rows)


@upstream("0.59.0", "block-exec-tmatmul-shared-local-packed-a-042")
def test_a_local_packed_a_may_have_an_odd_k():
    core = Later("0.59.0")
    core.put("E2M1X2", [[2] * 17] * 16, M16)
    core.share(1, "FP16", ones(3, 17, dtype=np.float16), columns=32)
    bindings = "B.IOS S1, mask=1111;" + D.format("t#1, ", "512B")
    text = cooperative((17, 3, 17), bindings, types="E2M1X2 FP16")
    assert core.gives(text, np.float32) == [[17.0] * 3] * 16


@pytest.mark.parametrize(
    ("isa", "expected"), [("0.58.7", [32 + 128, 64 + 256]), ("0.59.0", [96, 384])]
)
def test_a_square_scale_no_longer_turns_with_its_matrix(isa, expected):
    """B is all ones, and its scales are 1, 2, 4 and 8."""
    core = Later(isa)
    core.put("FP16", [1.0] * 64, M16)
    core.share(0, "E4M3", np.full((64, 2), 0x38, np.uint8))
    core.share(1, "E8M0", np.array([[127, 128], [129, 130]], np.uint8))
    text = cooperative(
        (1, 2, 64), BOTH + D.format("t#1, ", "128B"), "TMATMULMX", "FP16 E4M3", "0, 1"
    )
    assert core.gives(text, np.float32) == [expected]


@upstream("0.59.0", "block-atomic-tmatmul-shared-packed-subview-052")
@pytest.mark.parametrize(
    ("k", "valid", "pitch", "offsets", "rule"),
    [
        (194, 194, 256, (0, 1, 2, 3), None),
        (194, 194, 256, (0, 1, 2, 8), "view.shared-range"),
        (192, 194, 256, (0, 1, 2, 3), "cooperative.shared-shape"),
    ],
)
def test_a_view_of_packed_rows(k, valid, pitch, offsets, rule):
    core = Later("0.59.0")
    core.share(0, "E2M1X2", np.full((17, k), 2, np.uint8), columns=256)
    core.share(1, "E2M1X2", np.full((8, valid), 2, np.uint8), columns=pitch)
    for pe, offset in enumerate(offsets):
        core.state.scalars[pe][2] = offset
    bindings = BOTH + "B.SUBVIEW 0, a0, 0, 1;" + D.format("", "128B")
    text = cooperative((17, 1, k), bindings, types="E2M1X2")
    if rule:
        assert core.illegal(text) == rule
        assert core.state.shared.used == 4096 + 1024
    else:
        assert core.gives(text, np.float32) == [[194]] * 16


def test_a_packed_tile_with_an_odd_pitch_is_no_matrix():
    core = Later("0.59.0")
    core.put("FP16", [1.0] * 194, M16)
    core.ok("TLOAD <Row=1, Col=257, ValidCol=194, E2M1X2, PE0>, [zero], ->S1<1KB>")
    bindings = "B.IOS S1, mask=1111;" + D.format("t#1, ", "128B")
    text = cooperative((1, 1, 194), bindings, types="FP16 E2M1X2")
    assert core.illegal(text) == "cooperative.packed-pairs"


@upstream("0.59.0", "block-exec-tmatmul-shared-transpose-030")
@pytest.mark.parametrize("trans_a", [0, 1])
@pytest.mark.parametrize("trans_b", [0, 1])
def test_every_way_round_gives_one_product(trans_a, trans_b):
    core, a, b = Later("0.59.0"), np.zeros((2, 5), np.uint16), np.zeros((3, 5), np.uint16)
    a[:, 0], b[:, 0] = [8, 16], [1, 2, 3]
    for shared_id, (matrix, turned) in enumerate([(a, trans_a), (b, trans_b)]):
        core.share(shared_id, "U16", matrix.T if turned else matrix, columns=4 if turned else 8)
    bindings, fields = BOTH + D.format("", "256B"), f"{trans_a}, {trans_b}"
    text = cooperative((2, 3, 5), bindings, types="U16", fields=fields)
    assert core.gives(text) == [[8, 16, 24], [16, 32, 48]]
