"""`ptosim why`, `diff` and `trace`, and what they write."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from ptosim.client import connect
from ptosim.client.cli import main
from ptosim.engine.diagnose.history import history

PROGRAM = """\
    .data
x:  .float 1, -2, 0, 4
y:  .zero 16
    .text
_start:
    C.BSTART.STD
    addtpc %tpcrel_hi(x), ->t
    addi t#1, %tpcrel_lo(x), ->a0
    addi a0, 16, ->a1
    TLOAD <Row=1, Col=4, FP32>, [a0, zero], ->t<128B>
again:
    TSQRT <Row=1, Col=4, FP32>, t#1, ->t<128B>
    C.BSTART.STD COND, again
    addi a2, 1, ->a2
    setc.ltui a2, 20
done:
    TSTORE <Row=1, Col=4, FP32>, t#1, [a1, zero]
"""
SCENARIOS = """\
name: right
given: {gprs: {a0: 2.0}}
assembly: TEXPANDS <Row=1, Col=2, FP32>, a0, ->t<128B>
expect: {tiles: [{tile: t#1, values: [2, 2]}]}
---
name: wrong
given: {gprs: {a0: 3.0}}
assembly: TEXPANDS <Row=1, Col=2, FP32>, a0, ->t<128B>
expect: {tiles: [{tile: t#1, values: [3, 4]}]}
"""


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PTOSIM_SERVER", raising=False)
    Path("a.s").write_text(PROGRAM)
    Path("two.yaml").write_bytes(b"\xef\xbb\xbf" + SCENARIOS.replace("\n", "\r\n").encode())


def ptosim(line, status=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return [" ".join(each.split()) for each in result.output.splitlines()]


def test_a_trace_has_a_line_for_each_bundle():
    assert ptosim("trace a.s --pes 1")[:3] == [
        "line 10 PE0 TLOAD a0=x -> t FP32 1×4, -2 to 4",
        "line 12 PE0 TSQRT t#1 (line 10) -> t FP32 1×4, 0 to 2, 1 NaN",
        "line 12 turn 2 PE0 TSQRT t#1 (line 12) -> t FP32 1×4, 0 to 1.41421, 1 NaN",
    ]


@pytest.mark.parametrize(
    ("flags", "count"),
    [
        ("", 88),
        ("--pe 1 --pe 2", 44),
        ("--line 10 --line 13-17", 8),
        ("--symbol again --pe 3", 20),
        ("--symbol y", 4),
        ("--symbol x --line 17", 0),
        ("--commits --line 14 --pe 0", 20),
    ],
)
def test_a_trace_is_filtered(flags, count):
    assert len(ptosim(f"trace a.s {flags}")) == count


def test_pages_join_up(monkeypatch):
    client, whole = connect(), ptosim("trace a.s --commits")
    monkeypatch.setattr(history, "CHAPTER", 50)
    longer = PROGRAM.replace("a2, 20", "a2, 300")
    pages = list(client.trace_pages(longer))
    turns = [line.split()[3] for page in pages for line in page.lines if "PE2" in line][2:-1]
    assert len(pages) > 1 and turns == [str(n) for n in range(2, 301)]
    assert ptosim("trace a.s --commits") == whole


def test_a_trace_says_what_cut_it_short():
    assert ptosim("trace a.s --max-steps 20", 1)[-1] == "The run was stopped after 20 steps."


@pytest.mark.parametrize(
    ("asked", "first"),
    [
        ("a.s y[1] --type fp32", "[y+0x4] = nan (FP32 0x7fc00000)"),
        ("a.s y[2]", "[y+0x8] = 0 (FP32 0x00000000)"),
        ("a.s y+8", "[y+0x8] = 0 (FP32 0x00000000)"),
        ("a.s t#20", None),
        ("a.s T#2[0,2] --pe 1", "t#2[0,2] = 0 (FP32 0x00000000)"),
        ("a.s a2", "a2 = 20"),
        ("a.s [3] --line 12 --turn 1", "t[0,3] = 2 (FP32 0x40000000)"),
        ("a.s [3] --pc again --turn 1", "t[0,3] = 2 (FP32 0x40000000)"),
        ("a.s NaN", "The run's first NaN: t[0,1] = nan (FP32 0x7fc00000)"),
        ("a.s y[1", None),
        ("two.yaml", "t#1[0,1] = 3 (FP32 0x40400000), where 4.0 is expected"),
        ("two.yaml [0,1] --scenario right", "t#1[0,1] = 2 (FP32 0x40000000)"),
        ("two.yaml --scenario 3", None),
        ("two.yaml --pes 2", None),
    ],
)
def test_what_why_is_asked(asked, first):
    printed = ptosim(f"why {asked}", 0 if first else 2)[0]
    assert printed == first if first else printed.startswith("Error: ")


def test_exec_writes_a_trace_that_diff_reads():
    ptosim("exec a.s --commit-trace out/{name}.jsonl")
    assert {json.loads(line)["pe"] for line in Path("out/a.jsonl").read_text().split()} == {
        0,
        1,
        2,
        3,
    }
    assert "agrees" in ptosim("diff a.s --against out/a.jsonl")[0]
    Path("b.s").write_text(PROGRAM.replace("TSQRT", "TABS"))
    assert "differs" in ptosim("diff b.s --against out/a.jsonl", 1)[0]
    answer = json.loads("".join(ptosim("diff a.s b.s --json -", 1)))
    assert (answer["a"]["maker"]["line"], answer["b"]["maker"]["turn"]) == (12, 1)
    ptosim("diff a.s", 2)
