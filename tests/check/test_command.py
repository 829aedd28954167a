"""`ptosim check`, and the example of its page."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from ptosim.client.cli import main
from ptosim.engine.check import Reason
from tests.check.tools import executable

PAGE = (Path(__file__).parents[2] / "docs/check.md").read_text(encoding="utf-8")
BLOCKS = dict(re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("kernel.s").write_text(BLOCKS["asm"])


def check(*arguments, **keywords):
    return CliRunner().invoke(main, ["check", *arguments], catch_exceptions=False, **keywords)


def test_the_page_shows_what_is_printed():
    result = check("kernel.s")
    assert (result.exit_code, result.stdout) == (1, BLOCKS["text"])
    assert json.loads(check("--json", "kernel.s").stdout) == json.loads(BLOCKS["json"])
    assert all(f"| `{reason.name}` |" in PAGE for reason in Reason)


def test_a_legal_listing_as_windows_saves_it():
    text = BLOCKS["asm"].replace("FP16", "FP32").replace("\n", "\r\n")
    result = check("-", input=text.encode("utf-8-sig"))
    assert result.exit_code == 0
    assert result.stdout.startswith("<stdin>: 4 bundles: 3 legal, 0 illegal, 1 not judged")


def test_an_unusable_file_does_not_stop_the_others():
    Path("typo.s").write_text("\nBSTART.TLOAD FP61\n")
    files = "typo.s", "absent.s", ".", "kernel.s"
    result = check(*files)
    assert result.exit_code == 2
    assert result.stdout.startswith("typo.s:2:14: error: expected a data type")
    assert "absent.s: error: No such file" in result.stdout
    assert result.stdout.endswith(BLOCKS["text"])
    typo, absent, folder, kernel = json.loads(check("--json", *files).stdout)["files"]
    assert (typo["unusable"]["line"], typo["unusable"]["column"]) == (2, 14)
    assert "unusable" in absent.keys() & folder.keys() - kernel.keys()


def test_an_unreadable_line_costs_only_its_bundle():
    Path("typo.s").write_text(BLOCKS["asm"].replace(".Lloop:", "TNGE <FP32>, T#1, ->N<1KB>"))
    (file,) = json.loads((result := check("--json", "typo.s")).stdout)["files"]
    assert (result.exit_code, file["unusable"]["line"], file["not_judged"]["unreadable"]) == (
        2,
        5,
        [5],
    )
    assert [(each["line"], each["rule"]) for each in file["findings"]] == [
        (6, "schema.source-type")
    ]


BY_A3 = "TLOAD <ValidCol=a3, ValidRow=8, Col=32, FP32>, [a0, a1], ->T<1KB>"
FROM_A_TABLE = f"C.BSTART.STD\nldi [a2, 0], ->a3\n{BY_A3}\n.section .rodata\nwidths: .quad 8, 64"


@pytest.mark.parametrize(
    ("text", "flags", "status", "says"),
    [
        (BY_A3, "", 0, "1 not judged"),
        (BY_A3, "--deny not-judged", 1, "not every bundle is judged"),
        (BY_A3, "--deny not-judged --gpr a3=8", 0, "1 legal"),
        (BY_A3, "--gpr A3=0x40", 1, "a3 holds 64"),
        (BY_A3, "--gpr a3=-64", 1, "a3 holds -64"),
        (BY_A3, "--gpr q9=1", 2, "q9"),
        (BY_A3, "--gpr a3=eight", 2, "no symbol 'eight'"),
        (BY_A3, "--gpr a3=BF16:0.5", 1, "a3 holds 16128"),
        (f".equ WIDE, 60\n{BY_A3}", "--gpr a3=WIDE+4", 1, "a3 holds 64"),
        (FROM_A_TABLE, "", 0, "1 not judged"),
        (FROM_A_TABLE, "--gpr a2=widths", 0, "1 legal"),
        (FROM_A_TABLE, "--gpr a2=widths+8", 1, "a3 holds 64"),
        (BY_A3, "--allow paddin", 2, "padding"),
        (BY_A3, "--isa 0.1", 2, "0.58.5"),
        ("addi zero, 1, ->a0", "", 0, "0 bundles"),
        ("addi zero, 1, ->a0", "--deny not-judged", 1, "it has no bundle"),
        ("", "--deny not-judged", 1, "it has no bundle"),
        ("TMATMUL <M=8, N=8, K=8, FP16, Null>, t#1, t#2, ->u<1KB>", "", 1, "pad_value"),
        (
            "TMATMUL <M=8, N=8, K=8, FP16, Null>, t#1, t#2, ->u<1KB>",
            "--allow toolchain",
            0,
            r"warning\[departure.padding",
        ),
    ],
)
def test_flags(text, flags, status, says):
    result = check("-", *flags.split(), input=text)
    assert result.exit_code == status
    assert re.search(says, result.output)


def test_an_elf_file_is_placed_by_address_and_symbol():
    Path("k.elf").write_bytes(executable(BLOCKS["asm"]))
    result = check("k.elf")
    assert result.exit_code == 1
    place = re.match(r"k.elf:0x100(..) <kernel\+0x(..)>: error\[schema.source-type", result.stdout)
    assert place[1] == place[2]
    assert "(made at 0x10006)" in result.stdout


def test_junit_has_each_problem_as_the_text_words_it():
    Path("clean.s").write_text(BY_A3.replace("a3", "8"))
    result = check(
        "--junit", "out/j.xml", "--deny", "not-judged", "kernel.s", "clean.s", "absent.s"
    )
    root = ElementTree.parse("out/j.xml").getroot()
    assert [root.get(each) for each in ("tests", "failures", "errors")] == ["4", "2", "1"]
    assert root.find(".//failure").text == result.stdout.splitlines()[0]
    assert [each.get("line") for each in root.find("testsuite")] == ["6", "7"]
