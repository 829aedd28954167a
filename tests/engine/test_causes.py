"""A message says which field of the header, and which register, a wrong value came from."""

import json

import pytest
from click.testing import CliRunner

from ptosim.client.cli import main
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
    "a view that is read": (
        "TLOAD <LB0=8, LB1=16, FP32, ND2M16>, [a0, a0], ->n<512B>\n"
        "BSTART.SFU TEXP, FP16\nB.IOT n#1, mask=1111, last, ->u<128B>\nB.SUBVIEW 0, a3, 0, 1",
        "The view of source0 has 128 bytes, at cell a3, and a3 holds 3",
    ),
    "a B.DATR that is left out": (
        "TLOAD <LB0=2, LB1=2, BF16, ND2N8>, [a0, a0], ->n<128B>\n"
        "BSTART.TMATMUL FP16\nB.FPATR 0, 0, 0, 0, 0, 0, 0, 0, 0, 0\n"
        "C.B.DIMI 32, ->lb0\nC.B.DIMI 2, ->lb1\nC.B.DIMI 2, ->lb2\n"
        "B.IOT t#2, n#1, mask=1111, last, ->u<256B>",
        "he bundle has no B.DATR",
    ),
    "a surplus register": (
        "BSTART.VEC TADD, FP32\nC.B.DIMI 8, ->lb0\nB.IOT t#3, t#3, mask=1111, last, ->u<128B>\n"
        "B.IOR [a3]",
        "This TADD takes nothing from B.IOR",
    ),
    "a writer's size": (
        "BSTART.TLOAD FP32\nC.B.DIMI 8, ->lb0\nB.IOT mask=1111, last, ->u<256B>\n"
        "B.ASSEMBLE 1, 0, a3, 0, 3",
        "size is 256 bytes, at cell 3, and its parent's 512. The offset comes from a3",
    ),
    "a scalar address": ("ldi [a3, 8], ->a0", "Of its operands, a3 holds 3"),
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


def test_a_width_that_is_left_out_is_named_where_dimensions_default_to_one():
    with InProcess() as caller:
        load = "BSTART.TLOAD S32\nC.B.DIMI 12, ->lb0\nB.IOT mask=1111, last, ->t<128B>"
        fault = caller.session(isa="0.58.7").dispatch(assembly=load)["fault"]
    assert "LB2 is left out" in fault["message"]


SHARED_WRITER = """\
C.BSTART.SYS
ssrget 0x26, ->a2
srli a2, 1, ->a2
BSTART.TLOAD FP32
C.B.DIMI 32, ->lb0
B.DIM {rows}, 1, ->lb1
C.B.DIMI 32, ->lb2
B.IOS mask=1111, ->S0<256B>
B.ASSEMBLE 1, 0, {offset}, {cells}, 3
"""


@pytest.mark.parametrize(
    ("rows", "offset", "cells", "rule", "pe"),
    [
        ("zero", "a2", 0, "assemble.pes-disagree", 2),
        ("a2", "zero", 0, "assemble.pes-disagree", 2),
        ("zero", "zero", 3, "assemble.range", 0),
    ],
)
def test_a_fault_of_a_shared_writer_names_its_pe(tmp_path, rows, offset, cells, rule, pe):
    """a2 is 0 on PE0 and PE1, and 1 on the others."""
    text = SHARED_WRITER.format(rows=rows, offset=offset, cells=cells)
    (program := tmp_path / "k.s").write_text(text)
    scenario = {"pe": "all", "given": {"gprs": {"a2": [0, 0, 1, 1]}}}
    scenario["assembly"] = text[text.index("BSTART.TLOAD") :]
    (dispatched := tmp_path / "k.yaml").write_text(json.dumps(scenario))
    for command, file in ("run", dispatched), ("exec", program), ("check", program):
        junit = tmp_path / f"{command}.xml"
        printed = CliRunner().invoke(main, [command, str(file), "--junit", str(junit)]).output
        for report in printed, junit.read_text():
            assert rule in report and f" on PE{pe}" in report.replace("as on PE0", "")
        as_json = ["--json"] if command == "check" else ["--json", "-"]
        assert f'"pe": {pe}' in CliRunner().invoke(main, [command, str(file), *as_json]).stdout
