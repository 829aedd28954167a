"""A fault names the PE, and names tiles as the program does, wherever it is shown."""

import json

import pytest

from ptosim.client import connect
from ptosim.client.cli import main

UNEVEN = """\
name: uneven
pe: all
given: {gprs: {a2: [8, 8, 8, 5]}}
assembly: |
  TEXPANDS <Row=8, Col=8, FP32>, zero, ->t<256B>
  TEXPANDS <ValidRow=a2, ValidCol=8, Col=8, FP32>, zero, ->t<256B>
  TEXPANDS <Row=8, Col=8, FP32>, zero, ->t<256B>
  TROWSUM <ValidRow=8, ValidCol=8, Col=8, FP32>, t#2, ->u<128B>
"""


def test_text_junit_and_json_name_the_pe_the_tile_and_its_line(tmp_path, capsys):
    scenario, junit, report = (tmp_path / name for name in ("a.yaml", "a.xml", "a.json"))
    scenario.write_text(UNEVEN)
    with pytest.raises(SystemExit, match="1"):
        main(["run", str(scenario), "--junit", str(junit), "--json", str(report)])
    for text in capsys.readouterr().out, junit.read_text():
        assert "source0 in t#2 (made at line 2)" in text
        assert "on PE3" in text
    fault = json.loads(report.read_text())["scenarios"][0]["fault"]
    assert [fault[key] for key in ("pe", "tile", "tile_name", "tile_line")] == [3, 1, "t#2", 2]


FIRST = "TEXPANDS <Row=8, Col=8, FP32>, zero, ->t<256B>\n"
SHARED = "BSTART.TLOAD U8\nC.B.DIMI 8, ->lb0\nC.B.DIMI 8, ->lb1\nC.B.DIMI 8, ->lb2\n"
SHARED += "B.IOS mask=1000, ->S4<{}>\n"


@pytest.mark.parametrize(
    ("names", "program", "says"),
    [
        (
            "relative",
            FIRST + FIRST.replace("FP32", "S32") + "TADD <Row=8, Col=8, FP32>, t#2, t#1, ->u<256B>",
            ["source1 (right) in t#1 (made at line 2)", "source0 is t#2, made at line 1."],
        ),
        (
            "absolute",
            FIRST + "TNEG <Row=8, Col=8, FP16>, t#1, ->u<256B>",
            ["destination0 in hand U", "source0 is register 0, made at line 1."],
        ),
        ("relative", SHARED.format("128B") + SHARED.format("256B"), ["S4 (made at line 1)"]),
        (
            "relative",
            SHARED.format("128B") + "BSTART.TSTORE U16\nB.IOS S4, mask=0100",
            ["S4 (source) (made at line 1)", "on PE1"],
        ),
    ],
)
def test_every_kind_of_operand_is_traced_to_its_line(names, program, says):
    with connect() as client:
        fault = client.create_session(tile_names=names).dispatch(program).fault
    for words in says:
        assert words in str(fault)
