"""`ptosim run`, `asm`, `disasm` and `explain`."""

import json
import re
import socket
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner

from ptosim.client.cli import main
from tests.loader.elves import FUNC, executable

SAMPLES = Path(__file__).parents[2] / "examples/scenarios"
NEGATE = """\
given:  # é
  tiles: [{data_type: S8, values: [[1, 2], [3, 4]]}]
assembly: |
  TNEG <S8, Row=2, Col=2>, t#1, ->u<128B>
"""
STORE = NEGATE + "  addi zero, 2, ->a1\n  TSTORE <S8, Row=2, Col=2>, u#1, [a1, a1]\n"
PASSES, FAILS = NEGATE + "expect: {flags: 0}\n", NEGATE + "expect: {flags: 1}\n"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PTOSIM_SERVER", raising=False)


def ptosim(*arguments, status=0, stdin=None, **files):
    for name, text in files.items():
        Path(name.replace("_", ".")).write_bytes(text.encode() if isinstance(text, str) else text)
    result = CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stdout if "-" in arguments else result.output


def test_the_samples_pass_anywhere(url):
    printed = ptosim("run", SAMPLES, "--trace", *(["--server", url] if url else []))
    assert "3 passed" in printed and "(line 9), a1=0x2000, a2=8 -> memory FP16 2×4" in printed


def test_npy_files_are_sent_and_updated(url):
    x, server = np.arange(8, dtype=">f4").reshape(2, 2, 2), ["--server", url] if url else []
    np.save("x.npy", x)
    np.save("y.npy", np.zeros((1, 8), np.float32))
    text = """
        given: {memory: [{address: 0, npy: x.npy}]}
        assembly: TLOAD <FP32, Row=1, Col=8>, ->t<128B>
        expect: {tiles: [{tile: t#1, npy: y.npy}]}
    """
    assert "7 of 8" in ptosim("run", ".", *server, a_yaml=text, status=1)
    ptosim("run", ".", "--update", *server)
    assert np.load("y.npy").tolist() == [list(range(8))]
    assert "also given" in ptosim("run", ".", "--update", a_yaml=text.replace("y.", "x."), status=1)
    assert np.array_equal(np.load("x.npy"), x)


def test_update_makes_an_expected_npy_file():
    text = f"""{STORE}expect:
      tiles: [{{tile: u#1, data_type: S8, npy: tile.npy}}]
      memory: [{{address: 2, data_type: S8, length: 4, npy: memory.npy}}]
    """
    assert "no file tile.npy" in ptosim("run", ".", a_yaml=text, status=2)
    assert "1 updated" in ptosim("run", ".", "--update")
    assert np.load("tile.npy").tolist() == [[-1, -2], [-3, -4]]
    assert np.load("memory.npy").tolist() == [[-1, -2, -3, -4]]
    assert Path("a.yaml").read_text() == text


def test_a_wrong_url_is_not_blamed_on_a_scenario(server):
    printed = ptosim("run", ".", "--server", f"{server.url}/v1", a_yaml=PASSES, status=2)
    assert "no route" in printed and "a.yaml" not in printed


def test_reports():
    files = {"a_yaml": f'name: "<b>&\\x01"\n{PASSES}---\n{FAILS}', "b_YML": "nmae: x"}
    printed = ptosim("run", ".", "--junit", "new/out.xml", "--json", "-", status=2, **files)
    scenarios = json.loads(printed)["scenarios"]
    assert [each["status"] for each in scenarios] == ["passed", "failed", "unusable"]
    assert scenarios[1]["report"] == "a.yaml:12: expect.flags: expected 1, found 0"
    root = ElementTree.parse("new/out.xml").getroot()
    assert [root.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert root.find(".//testcase").get("name") == "<b>&\ufffd"
    assert (
        root.find(".//error").text
        == "b.YML:1: error: nmae: there is no such field; did you mean name?"
    )


def test_junit_names_are_distinct_and_classes_are_files():
    Path("v1.2").mkdir()
    names = "same", "same (2)", "same", "same"
    Path("v1.2/a.b.yaml").write_text(
        "---\n".join(f"name: {name}\n{PASSES}" for name in names), "utf-8"
    )
    Path("v1.2/a.b.yml").write_text(f"name: same\n{FAILS}", "utf-8")
    root = ElementTree.fromstring(ptosim("run", "v1.2", "--junit", "-", status=1))
    assert {case.get("classname") for case in root.iter("testcase")} == {"v1_2.a_b"}
    found = [case.get("name") for case in root.iter("testcase")]
    assert found[:2] == ["same", "same (2)"] and len(set(found)) == 5


@pytest.mark.parametrize("newline", [r"\n", r"\r", r"\u2028", r"\x85"])
def test_no_name_forges_a_line(newline):
    Path("a\nPASS b.yaml").write_text(f'name: "x{newline}PASS y"\n{FAILS}', "utf-8")
    lines = ptosim("run", ".", status=1).splitlines()
    assert lines[0] == "FAIL a PASS b.yaml: x PASS y" and len(lines) == 3


@pytest.mark.full
def test_a_large_array_is_held_about_twice():
    array = np.zeros((1024, 51200), np.float32)
    array[-1, -1] = 1
    np.save("x.npy", array)
    expect = f"{{address: {array.nbytes - 4}, data_type: FP32, values: [1]}}"
    Path("a.yaml").write_text(
        "given: {memory: [{address: 0, npy: x.npy}]}\n"
        f"assembly: ''\nexpect: {{memory: [{expect}]}}"
    )
    code = """import atexit; atexit.register(lambda: print(open('/proc/self/status').read()))
from ptosim.client.cli import main; main(['run', 'a.yaml'])"""
    status = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert int(re.search(r"VmHWM:\s*(\d+)", status)[1]) << 10 < 3 * array.nbytes


def test_jobs_keep_the_order():
    text = "---\n".join([PASSES, FAILS, PASSES] * 5)
    printed = ptosim("run", ".", "--jobs", 2, "--json", "-", a_yaml=text, b_yaml="[", status=2)
    found = [each["status"] for each in json.loads(printed)["scenarios"]]
    assert found == ["passed", "failed", "passed"] * 5 + ["unusable"]


def test_what_goes_wrong_points_at_its_line():
    assert "a.yaml:4: TileLegality" in ptosim(
        "run", ".", a_yaml=PASSES.replace("<S8", "<U8"), status=1
    )
    assert "a.yaml:4: error: " in ptosim(
        "run", ".", a_yaml=PASSES.replace("TNEG", "TNGE"), status=2
    )
    assert "k.s:2: error: " in ptosim(
        "run", ".", a_yaml="assembly_file: k.s", k_s="\nTNGE", status=2
    )
    assert "a.yaml:2: error: " in ptosim("run", ".", a_yaml="\nassembly_file: no.s", status=2)


def test_nothing_to_run_or_nowhere_to_run_it():
    assert "holds no scenario" in ptosim("run", ".", status=2)
    assert "no scenario" in ptosim("run", ".", a_yaml="# to do\n", status=2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert "no answer" in ptosim("run", SAMPLES, "--server", url, status=2)
    assert "a.yaml" in ptosim("run", SAMPLES, "--junit", "a.yaml/report", status=2)


RECORDED = """\
expect:
  tiles:
    - tile: u#1
      data_type: S8
      values:
        - [-1, -2]
        - [-3, -4]
  memory:
    - address: 0x2
      data_type: S8
      values: [[-1, -2, -3, -4]]
"""
ROWS = (
    "expect:\n  tiles:\n  - tile: u#1  # it\n    values:\n    - [-1, -2]  # first\n    - [-3, {}]\n"
)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{STORE}# end\n---\n{PASSES}", f"{STORE}{RECORDED}# end\n---\n{PASSES}"),
        (STORE + "expect:\n", STORE + RECORDED),
        (STORE.rstrip(), STORE + RECORDED),
        (NEGATE + ROWS.format(0), NEGATE + ROWS.format(-4)),
        (
            (NEGATE + ROWS.format(0)).replace("\n", "\r\n"),
            (NEGATE + ROWS.format(-4)).replace("\n", "\r\n"),
        ),
        (
            NEGATE + "expect: {fault: {code: DataPage}} # why",
            NEGATE + "expect: {fault: none} # why",
        ),
        (
            "commands: [0x0000]\n",
            "commands: [0x0000]\nexpect:\n  fault: {rule: header.no-bundle}\n",
        ),
    ],
    ids=range(7),
)
def test_update_keeps_the_rest_of_the_text(before, after):
    assert "UPDATED" in ptosim("run", ".", "--update", a_yaml=before)
    assert Path("a.yaml").read_bytes().decode() == after


@pytest.mark.parametrize(
    "expect",
    [
        "{}",
        "{tiles: [{tile: u#1}, {tile: t#1, data_type: U8, elements: [1]}], gprs: {3: 9}}",
        "\n  tiles:\n  - tile: u#1\n    values:\n    - [0]\n  - tile: t#1\n  flags: 3",
        "\n  memory:\n  - {address: 2, data_type: S16, length: 4}\n  - {address: 2, data: AAAA}",
        "\n  fault:\n    code: DataPage\n  gprs:\n    A1: [0, 0, 0, 0]",
        "\n  tiles:\n    - tile: u#1\n      values:\n",
    ],
)
def test_whatever_is_updated_then_passes(expect):
    ptosim("run", ".", "--update", a_yaml=f"{STORE}expect: {expect}")
    ptosim("run", ".")


def test_update_in_json():
    ptosim(
        "run", ".", "--update", a_json='[{"assembly": "TEXPANDS <FP16, Row=1, Col=2>, ->t<128B>"}]'
    )
    (tile,) = json.loads(Path("a.json").read_text())[0]["expect"]["tiles"]
    assert tile == {"tile": "t#1", "data_type": "FP16", "values": [[0, 0]]}


def test_update_does_not_bless_a_new_fault():
    text = PASSES.replace("<S8", "<U8")
    ptosim("run", ".", "--update", a_yaml=text, status=1)
    assert Path("a.yaml").read_text() == text


def test_asm_and_disasm():
    text = "\ufeffBSTART.TLOAD FP32\r\nc.b.dimi 64, ->lb2\r\n"
    assert ptosim("asm", stdin=text) == "0x08011181\n0x903c\n"
    ptosim("asm", "k.s", "-o", "k.bin", k_s=text)
    assert Path("k.bin").read_bytes() == bytes.fromhex("81110108 3c90")
    listing = ptosim("disasm", "--binary", "k.bin", "--dialect", "linx64")
    assert listing.split() == ["BSTART.TLOAD", "FP32", "C.B.DIMI", "64,", "->lb2"]
    assert ptosim("disasm", "--dialect", "linx64", stdin="08011181, 0x903c # two") == listing
    assert ptosim("asm", "k.s", k_s="\nBSTART.TLOAD FP61", status=2).startswith("k.s:2:14: error")
    assert "--binary" in ptosim("disasm", "k.bin", status=2)
    assert "ends inside" in ptosim("disasm", "-b", stdin=b"\x81", status=2)


def test_disasm_lists_an_elf_file():
    data = executable("0004 0000", symbols=[("spin", 1, 0x10000, 4, FUNC)])
    listing = ptosim("disasm", "--dialect", "linx64", stdin=data)
    assert "<spin>:\n   10000: 0004         C.BSTART COND, 0x10000 <spin>\n" in listing
    assert ptosim("asm", stdin=listing) == "0x0004\n0x0000\n"
    assert "truncated" in ptosim("disasm", stdin=data[:99], status=2)


def test_explain():
    assert "TileSortSequenceOrdered" in ptosim("explain", "TMRGSORT.unsorted")
    assert "tmrgsort.unsorted: Each source" in ptosim("explain")
    assert "did you mean tmrgsort.unsorted" in ptosim("explain", "tmrgsort.unsortd", status=2)
