"""A message says which field of the header, and which register, a wrong value came from."""

import pytest

from tests.service.wire import InProcess

MATRICES = [
    {"data_type": "FP16", "layout": "CUBE_M32", "valid_rows": 32, "valid_columns": 2},
    {"data_type": "FP16", "layout": "CUBE_N8", "valid_rows": 2, "valid_columns": 2},
]
CASES = {
    "a negative register": (
        "TLOAD <LB0=8, LB1=a2, LB2=8, FP32>, [a0, a0], ->u<1KB>",
        "LB1 (valid rows) is 65472, the low 16 bits of a2, and a2 holds -64",
    ),
    "a register and a constant": (
        "TROWSUM <LB0=8, LB1=a3+2, LB2=8, FP32>, t#3, ->u<128B>",
        "LB1 (valid rows) is 5, from a3 + 2, and a3 holds 3",
    ),
    "a dimension that is left out": (
        "BSTART.VEC TADD, FP32\nC.B.DIMI 8, ->lb0\nB.IOT t#3, t#3, mask=1111, last, ->u<128B>",
        "LB1 (valid rows) is left out",
    ),
    "a size": (
        "TADD <LB0=8, LB1=4, LB2=8, FP32>, t#3, t#3, ->u<512B>",
        "he size of destination0 is 512 bytes",
    ),
    "a type": (
        "TADD <LB0=8, LB1=4, LB2=8, S32>, t#3, t#3, ->u<128B>",
        "The BSTART's type is S32",
    ),
    "K": ("TMATMUL <M=32, N=2, K=a3, FP16>, t#2, t#1, ->u<256B>", "LB2 (K) is 3, from a3"),
    "a share of the rows": (
        "TMATMUL <M=32, N=2, K=2, FP16>, t#2, S0, ->u<256B>",
        "32 rows give each PE 16",
    ),
    "scales": (
        "TMATMULMX <M=32, N=2, K=2, FP16>, t#2, t#3, t#1, t#3, ->u<256B>",
        "FP16 inputs take no scales",
    ),
    "a source that B.FPATR adds": (
        "TMATMUL <M=32, N=2, K=2, FP16, RowMax, RowMaxInit>, t#2, t#1, ->u<256B>, ->m<128B>",
        "RowMaxInit adds row-max-in",
    ),
    "a destination that B.FPATR adds": (
        "TMATMUL <M=32, N=2, K=2, FP16, RowMax>, t#2, t#1, ->u<256B>",
        "RowMaxEn is on",
    ),
    "a scalar given as a tile": (
        "TADDS <LB0=8, LB1=4, LB2=8, FP32>, t#3, t#3, ->u<128B>",
        "TADDS takes scalar from B.IOR",
    ),
    "an address": (
        "TLOAD <LB0=8, LB1=2, LB2=8, FP32>, [a0, a3], ->u<128B>",
        "row-stride-bytes from a3, which holds 3",
    ),
    "a scalar's register": ("TSORT <LB0=8, FP32>, t#3, a2, ->u<128B>, ->m<128B>", "holds -64"),
    "a peer": ("GMOV <FP32>, t#3, a2, ->u<128B>", "found -64 in a2"),
    "one size of two": (
        "TEXPANDS <Row=8, Col=8, FP32>, a0, ->n<256B>\nTSORT <FP32>, n#1, ->u<256B>, ->m<128B>",
        "destination1 is 128 bytes; source0 has 8 valid rows",
    ),
    "a shape that follows from the sources": (
        "TCONCAT <FP32>, t#3, t#3, ->u<128B>",
        "source1 has 8 valid columns",
    ),
    "a Shared tile's other shape": (
        "TLOAD <LB0=2, LB1=a3, LB2=2, FP16, PE0>, [a0, a0], ->S0<128B>",
        "LB1 (valid rows) is 3, from a3",
    ),
    "a missing accumulator": (
        "TMATMUL.ACC <M=32, N=2, K=2, FP16>, t#2, t#1, ->u<256B>",
        "reads the accumulator too",
    ),
    "a view's offset": (
        "BSTART.SFU TEXP, FP16\nB.IOT t#2, mask=1111, last, ->u<128B>\nB.SUBVIEW 0, a3, 0, 1",
        "The offset comes from a3, and a3 holds 3",
    ),
}


def message(assembly):
    with InProcess() as caller:
        session = caller.session()
        session.allocate_tile(data_type="FP32", values=[[1] * 8] * 4)
        for each in MATRICES:
            session.allocate_tile(**each, values=[[1, 1]] * each["valid_rows"])
        session.allocate_tile(data_type="FP16", shared_id=0, values=[[1, 1]] * 2, columns=2)
        session.write_gprs(gprs={"a2": str((1 << 64) - 64), "a3": "3"})
        return session.dispatch(assembly=assembly)["fault"]["message"]


@pytest.mark.parametrize("name", CASES)
def test_the_cause_is_named(name):
    assembly, cause = CASES[name]
    assert cause in message(assembly)


def test_a_dimension_that_is_right_is_not_blamed():
    assert "LB0" not in message(CASES["a register and a constant"][0]).partition("found")[2]
