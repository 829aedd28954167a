"""Matrix operations from 0.58.6."""

import numpy as np
import pytest

from ptosim.engine import asm
from ptosim.engine.revisions import groups
from tests.revisions.driver import M16, N8, Later, upstream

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
    core.put("FP16", [2, 1, 1, 1, 1, 1, 1, 1.5, 1, 1.5], N8)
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
