"""Scenarios whose programs branch, print, exit and use files."""

import json
from pathlib import Path
from textwrap import dedent

import pytest

from tests.shared import shared
from tests.whole.command import ptosim, scratch  # noqa: F401
from tests.whole.samples import COPY, DEADLOCK, FOREVER, HELLO, NESTED_FAULT, PE_NUMBER, SUM

SUMMING = """\
launch: {call: sum}
given:
  gprs: {a0: table, a1: 4, a3: total}
  memory: [{address: table+8, data_type: S32, values: [30, 40]}]
"""


def run(program, text, *flags, status=0, **files):
    scenario = "program_file: a.s\n" + dedent(text)
    return ptosim("run", "a.yaml", *flags, a_s=program, a_yaml=scenario, status=status, **files)


@pytest.mark.parametrize("name", ["snb-86-function", "snb-51-accumulate-loop", "snb-55-addtpc"])
def test_the_inputs_from_bug_reports_pass(name):
    ptosim("run", shared(f"inputs/{name}.yaml"))


def test_symbols_stand_for_addresses(url):
    expect = "expect: {gprs: {a3: total}, memory: [{address: total, data_type: S32, values: [73]}]}"
    run(SUM, SUMMING + expect, *(["--server", url] if url else []))


@pytest.mark.parametrize(
    ("program", "text", "message"),
    [
        (HELLO, 'expect: {stdout: "hi\\nho\\n"}', 'in line 2, expected "ho\\n", found "hi\\n"'),
        (HELLO, "expect: {exit_status: 1}", "expected 1, but the program exited with status 0"),
        (HELLO, "given: {gprs: {s0: 2}}\nexpect: {fault: none}", "no exit_status is expected"),
        (HELLO, "expect: {outcome: returned}", "expected returned, found exited"),
        (HELLO, "expect: {files: [{name: x, data: AA==}]}", "the program wrote no x"),
        (FOREVER, "launch: {max_steps: 9}\nexpect: {fault: none}", "reached the limit max_steps"),
        (DEADLOCK, "expect: {fault: none}", "PE3 is waiting at"),
        (NESTED_FAULT, "expect: {exit_status: 0}", "a.s:15: DataAlignment"),
        (PE_NUMBER, "launch: {strict: true}\nexpect: {exit_status: 0}", "a.s:3: "),
        (PE_NUMBER, "options: {allow: [peid]}\nexpect: {exit_status: 0}", "a.s:3: "),
    ],
)
def test_a_wrong_ending_fails(program, text, message):
    assert message in run(program, text, status=1).output


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("launch: {call: summ}", "a.yaml:2: error: launch.call: "),
        ("given: {gprs: {a0: tabel}}", "did you mean table?"),
        ("pe: 1", "launch.pes"),
        ("assembly: BSTOP", "expected one of program"),
    ],
)
def test_a_malformed_one_is_named(text, message):
    assert message in run(SUM, text + "\nexpect: {fault: none}", status=2).output


def test_an_ending_can_be_expected():
    run(FOREVER, "launch: {max_steps: 9}\nexpect: {outcome: limit}")
    run(NESTED_FAULT, "expect: {fault: {code: DataAlignment, symbol: inner+0x6, line: 15}}")


def test_warnings_are_in_the_report():
    printed = run(PE_NUMBER, "expect: {gprs: {s0: [0, 1, 2, 3]}}", "--json", "-").stdout
    (scenario,) = json.loads(printed)["scenarios"]
    assert "departure.peid" in {each["id"] for each in scenario["warnings"]}


def test_files_are_given_compared_and_recorded():
    text = """
        launch: {pes: 1}
        given: {files: [{name: src.bin, data_type: FP32, values: [1, 2]}, {name: res.bin}]}
        expect: {files: [{name: res.bin, data_type: FP32, file: golden.bin, atol: 0.5}]}
    """
    assert "2 of 2 FP32 elements differ" in run(COPY, text, status=1, golden_bin=bytes(8)).output
    ptosim("run", "a.yaml", "--update")
    assert Path("golden.bin").read_bytes().hex() == "0000803f00000040"


def test_update_records_the_output_and_a_whole_symbol():
    run(HELLO, "launch: {pes: 1}\n", "--update")
    assert "hi\\n" in Path("a.yaml").read_text() and "exit_status: 0" in Path("a.yaml").read_text()
    run(SUM, SUMMING + "expect: {memory: [{address: table, data_type: S32}]}\n", "--update")
    assert "[1, 2, 30, 40]" in Path("a.yaml").read_text()


def test_text_that_branches_keeps_clear_of_given_memory():
    text = """
        options: {memory_bytes: 4096}
        given: {gprs: {a1: 3}, memory: [{address: %d, data_type: U32, values: [7]}]}
        assembly: |
          .Lagain:
          BSTART.STD COND, .Lagain
          lwi [zero, 0], ->t
          add a0, t#1, ->a0
          subi a1, 1, ->a1
          setc.ne a1, zero
        expect: {gprs: {a0: 21}}
    """
    ptosim("run", "a.yaml", a_yaml=text % 0)
    assert "overlap" in ptosim("run", "a.yaml", a_yaml=text % 4032, status=2).output
