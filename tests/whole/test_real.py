"""Compiled programs, through the command line with its default flags."""

import hashlib
import json
from pathlib import Path

import pytest

from tests.programs import program
from tests.shared import present, records, shared
from tests.whole.command import ptosim, scratch  # noqa: F401

CASES = "programs/cases.jsonl"
RUNS = records(CASES) if present(CASES) else [{"name": "missing"}]


@pytest.mark.parametrize("run", RUNS, ids=lambda run: run["name"])
def test_a_run_gives_its_answer(run):
    shared(CASES)
    expect, flags = run["expect"], []
    for flag in run.keys() & {"pes", "call"}:
        flags += f"--{flag}", run[flag]
    for name, value in run.get("gprs", {}).items():
        flags += "--gpr", f"{name}={value}"
    for address, data in run.get("memory", {}).items():
        Path(address).write_bytes(bytes.fromhex(data))
        flags += "--load", f"{address}={address}"
    wanted = {f"{at}:{len(data) // 2}": data for at, data in expect.get("memory", {}).items()}
    for where in *wanted, *expect.get("sha256", ()):
        flags += "--dump", f"{where}=out/{where}"

    report = json.loads(
        ptosim("exec", program(f"{run['program']}.elf"), *flags, "--json", "-").stdout
    )

    assert report["outcome"] == ("exited" if "exit" in expect else "returned")
    assert report["exit_status"] == expect.get("exit")
    assert report["stdout"] == expect.get("stdout", "")
    for name, value in expect.get("gprs", {}).items():
        assert int(report["gprs"][0][name]) == int(value, 16), name
    for where, data in wanted.items():
        assert Path("out", where).read_bytes().hex() == data
    for symbol, digest in expect.get("sha256", {}).items():
        assert hashlib.sha256(Path("out", symbol).read_bytes()).hexdigest() == digest, symbol


def test_gfrun_ends_as_its_log_does():
    printed = ptosim("gfrun", "-s", "softcore.multiThreadNum=1", "-f", program("group_token.elf"))
    lines = printed.stdout.splitlines()
    assert lines[0] == "Starting from 0x112a4"
    assert lines[-3] == "Total Block number = 12311"
    assert lines[-1] == "Suaccelss to Reach the End of Benchmark! R2 = 0"


def test_a_binary_of_an_older_revision_is_refused_as_such():
    printed = ptosim("exec", program("group_token_vec_mt.elf"), status=1).stderr
    assert "[fetch.other-revision]" in printed and "older revision" in printed


def test_strict_lets_no_real_binary_finish():
    flags = "--strict", "--max-steps", 100_000
    ptosim("exec", program("group_token.elf"), *flags, status=1)


def test_a_mangled_name_is_suggested():
    printed = ptosim("exec", program("group_token.elf"), "--dump", "topkIndex=out", status=2).stderr
    assert "did you mean _ZZ4mainE9topkIndex?" in printed


def test_a_scenario_calls_a_function_of_an_elf_file():
    text = f"""
        program_file: {program("musl.elf")}
        launch: {{call: printf}}
        given:
          gprs: {{a0: 0x100000, a1: -42}}
          memory: [{{address: 0x100000, data_type: U8, values: [37, 100, 10, 0]}}]
        expect: {{stdout: "-42\\n", gprs: {{a0: 4}}}}
    """
    ptosim("run", "a.yaml", a_yaml=text)
