"""`ptosim exec` and `ptosim gfrun`."""

import json
import os
import pty
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from tests.whole import samples
from tests.whole.command import ptosim, scratch  # noqa: F401
from tests.whole.samples import COPY, FOREVER, HELLO, NESTED_FAULT, PE_NUMBER, SUM

SUMMING = (
    "exec",
    "sum.s",
    "--call",
    "sum",
    *["--gpr", "a0=table", "--gpr", "a1=4", "--gpr", "a3=total"],
)
PASS = "Reach the End of Benchmark! R2 = 0\n"


def report(*arguments, **keywords):
    return json.loads(ptosim("exec", *arguments, "--json", "-", **keywords).stdout)


def test_output_and_verdict_go_to_their_own_streams(url):
    done = ptosim("exec", "a.s", *(["--server", url] if url else []), a_s=HELLO)
    assert done.stdout == "hi\n" * 4
    assert done.stderr.startswith("PASS a.s: exited with status 0")


@pytest.mark.parametrize("command", [["exec"], ["run"], ["upgrade", "--to", "0.59.0"]])
def test_a_report_never_takes_the_place_of_a_program(command):
    done = ptosim(*command, "--json", "a.s", "b.s", status=2, a_s=HELLO, b_s=HELLO)
    assert "would overwrite a.s" in done.stderr and Path("a.s").read_text() == HELLO


def test_the_report_of_one_file():
    found = report("a.s", "--pes", 2, "--gpr", "s0=7", a_s=HELLO, status=1)
    assert (found["outcome"], found["exit_status"], found["stdout"]) == ("exited", 7, "hi\nhi\n")
    assert (found["fault"], found["warnings"], found["passed"]) == (None, [], False)
    assert [each["s0"] for each in found["gprs"]] == [7, 7]
    assert found["steps"] == 2 * 11


def test_output_that_is_not_text_arrives_whole():
    done = ptosim("exec", "a.s", "--pes", 1, "--load", "text=x.bin", a_s=HELLO, x_bin=b"\xff\0\x80")
    assert done.stdout_bytes == b"\xff\0\x80"


def test_a_call_with_loads_and_dumps():
    np.save("x.npy", np.array([[10, 20], [30, 40]], ">i4"))
    dumps = "--dump", "total=out/total.bin", "--dump", "table+4:0x8=middle.bin"
    ptosim(*SUMMING, "--load", "table=x.npy", *dumps, sum_s=SUM)
    assert np.fromfile("out/total.bin", "<i4").tolist() == [100]
    assert np.fromfile("middle.bin", "<i4").tolist() == [20, 30]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--call summ", "--call: sum.s has no symbol 'summ'; did you mean sum?"),
        ("--gpr a9=1", "--gpr: expected a register"),
        ("--gpr a0=tabel", "did you mean table?"),
        ("--load total=big.bin", "--load: 5 bytes do not fit in total, which has 4"),
        ("--load total=absent.bin", "absent.bin: No such file"),
        ("--dump 0x100=x.bin", "write 0x100:SIZE"),
        ("--dump 0xffffffffffffffff:2=x.bin", "past the end of memory"),
        ("--dump 0:0x10000000000=x.bin", "max_"),
        ("--allow everything", "--allow: expected one of toolchain, modifiers"),
        ("--file src.bin=absent.bin", "there is no absent.bin, nor was it written"),
    ],
)
def test_unusable_input_is_named_and_leaves_no_stale_output(flags, cause):
    old = {"old_bin": "stale", "old_json": "stale", "big_bin": bytes(5)}
    outputs = "--dump", "table=old.bin", "--json", "old.json"
    assert cause in ptosim(*SUMMING, *flags.split(), *outputs, status=2, sum_s=SUM, **old).stderr
    assert not (Path("old.bin").exists() and Path("old.bin").read_bytes() == b"stale")
    assert json.loads(Path("old.json").read_text())["status"] == "unusable"


@pytest.mark.parametrize(
    ("text", "cause"),
    [(b"\x7fELF\2\1\1" + bytes(20), "a.s: error: "), ("\n  addj a0, 1, ->a0", "a.s:2:3: error: ")],
)
def test_a_bad_file_is_named(text, cause):
    assert ptosim("exec", "a.s", a_s=text, status=2).stderr.startswith(f"ERROR {cause}")


def test_a_dump_over_its_own_input_does_not_lose_it():
    flags = "--load", "table=x.bin", "--dump", "table=x.bin", "--dump", "absent=y.bin"
    ptosim(*SUMMING, *flags, sum_s=SUM, x_bin=b"data", status=2)
    assert Path("x.bin").read_bytes() == b"data"


def test_files_go_in_and_come_out(url):
    flags = "--pes", 1, "--file", "src.bin=x.bin", *(["--server", url] if url else [])
    ptosim("exec", "a.s", *flags, "--file", "res.bin=out/y.bin", a_s=COPY, x_bin=b"\1\2\3")
    assert Path("out/y.bin").read_bytes() == b"\1\2\3"
    assert "res.bin was written, but no --file keeps it" in ptosim("exec", "a.s", *flags).stderr


def test_a_fault_gives_its_pe_place_block_and_calls():
    printed = ptosim("exec", "a.s", a_s=NESTED_FAULT, status=1).stderr
    lines = [" ".join(line.split()) for line in printed.splitlines()]
    assert "<inner+0x6>, line 15\n    on PE0" in printed
    assert [line.split(": ")[1] for line in lines if line.startswith("=>")] == ["lwi [a0, 0], ->a1"]
    assert "addi zero, 1, ->a0" in printed
    callers = re.findall(r"called from \w+ <(\w+)", printed)
    assert callers == ["outer", "_start"]


def test_a_deadlock_says_who_waits_for_what():
    printed = ptosim("exec", "a.s", a_s=samples.DEADLOCK, status=1).stderr
    waits = [line for line in printed.splitlines() if "is waiting at" in line]
    assert len(waits) == 4 and all("S3" in line for line in waits)


def test_each_departure_is_reported_once_with_its_place():
    found = report("a.s", a_s=PE_NUMBER)
    assert [each["s0"] for each in found["gprs"]] == [0, 1, 2, 3]
    warnings = sorted((each["id"], each["line"], each["count"]) for each in found["warnings"])
    assert warnings[:2] == [("departure.peid", 3, 4), ("departure.placement", 3, 4)]


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("--strict", 1),
        ("--allow placement", 1),
        ("--strict --allow placement --allow PEID", 0),
        ("--allow placement,peid", 0),
    ],
)
def test_only_the_departures_that_are_allowed_run(flags, status):
    ptosim("exec", "a.s", *flags.split(), a_s=PE_NUMBER, status=status)


def test_limits_end_an_endless_loop():
    found = report("a.s", "--max-steps", 1000, a_s=FOREVER, status=1)
    assert (found["outcome"], found["limit"], found["steps"]) == ("limit", "max_steps", 1000)
    assert "PE0 is running at 0x100" in found["report"]


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.full)])
def test_many_files(jobs):
    files = {"a_s": HELLO, "b_s": NESTED_FAULT + "text: .word 1\n.size text, 4\n"}
    flags = "--pes", 1, "--jobs", jobs, "--junit", "r.xml", "--dump", "text={name}.bin"
    found = report("a.s", "b.s", "c.s", *flags, **files, status=2)
    assert [each["status"] for each in found["programs"]] == ["passed", "failed", "unusable"]
    assert not found["passed"] and Path("a.bin").read_bytes() == b"hi\n"
    cases = ElementTree.parse("r.xml").findall(".//testcase")
    tags = [[each.tag for each in case if each.tag in ("failure", "error")] for case in cases]
    assert tags == [[], ["failure"], ["error"]] and "PE0" in cases[1].find("failure").text


@pytest.mark.full
@pytest.mark.parametrize(
    ("send", "number", "said"),
    [(os.killpg, signal.SIGINT, "Aborted!"), (os.kill, signal.SIGKILL, "")],
    ids=["ctrl-c", "kill"],
)
def test_jobs_end_with_their_command(send, number, said):
    Path("a.s").write_text(HELLO)
    Path("b.s").write_text(FOREVER)
    for name in "cdef":
        Path(f"{name}.s").symlink_to("b.s")
    command = [Path(sys.executable).with_name("ptosim"), "exec", *sorted(Path().glob("*.s")), "-j2"]
    pipes = dict.fromkeys(["stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, text=True, start_new_session=True, **pipes) as process:
        try:
            assert process.stderr.readline().startswith("PASS a.s")
            send(process.pid, number)
            assert process.communicate(timeout=20)[1].strip() == said
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def test_many_files_cannot_share_a_dump():
    done = ptosim("exec", "a.s", "b.s", "--dump", "text=x.bin", status=2)
    assert "{name}" in done.stderr


def test_a_terminal_sees_progress_until_the_time_is_up():
    Path("a.s").write_text(FOREVER)
    ours, theirs = pty.openpty()
    command = [Path(sys.executable).with_name("ptosim"), "exec", "a.s", "--max-seconds", "1"]
    with subprocess.Popen(command, stderr=theirs) as process, open(ours, "rb", 0) as terminal:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # which is how a terminal ends
            while piece := terminal.read(4096):
                shown += piece
    assert process.returncode == 1
    assert b"] running a.s" in shown and b"reached the limit max_seconds" in shown


def test_gfrun_passes_and_dumps():
    dump = "--dump-force", "--dump-memory", "0x200000:0x4:out/x.bin"
    printed = ptosim("gfrun", "-f", "a.s", "-s", "softcore.multiThreadNum=2", *dump, a_s=HELLO)
    assert printed.stdout.count("hi\n") == 2 and printed.stdout.endswith(PASS)
    assert "Thread:1Total Inst number = 11\n" in printed.stdout
    assert "\nTotal Inst number = 22\n" in printed.stdout
    assert Path("out/x.bin").read_bytes() == bytes(4)


def test_gfrun_gives_r2_in_hex_with_status_0():
    text = "_start:\n" + samples.system_call(94, "addi zero, 26, ->a0") + "BSTOP\n"
    assert ptosim("gfrun", "-f", "a.s", a_s=text).stdout.endswith("R2 = 1a\n")


@pytest.mark.parametrize(("text", "flags"), [(NESTED_FAULT, ()), (FOREVER, ("-c", 50))])
def test_gfrun_never_passes_an_unfinished_run(text, flags):
    printed = ptosim("gfrun", "-f", "a.s", *flags, a_s=text, status=1).stdout
    assert "Reach the End" not in printed
    assert not flags or "\nTotal Block number = 50\n" in printed


def test_gfrun_traces_from_one_address_to_another():
    flags = "-t", 1, "-X", "0x10004", "-r", "0x1000c", "-s", "softcore.multiThreadNum=1"
    text = "_start:\n" + "".join(f"addi zero, {n}, ->a{n}\n" for n in range(1, 5))
    printed = ptosim("gfrun", "-f", "a.s", *flags, a_s=text).stdout
    traced = [line for line in printed.splitlines() if "addi" in line]
    assert traced == [
        "Thread:0 0x10004: addi zero, 2, ->a2",
        "Thread:0 0x10008: addi zero, 3, ->a3",
    ]
    assert printed.endswith(PASS)


def test_gfrun_reads_and_writes_the_files_that_it_is_given():
    files = "--file", "src.bin=x.bin", "--file", "res.bin=y.bin"
    ptosim("gfrun", "-f", "a.s", "-s", "softcore.multiThreadNum=1", *files, a_s=COPY, x_bin="abc")
    assert Path("y.bin").read_text() == "abc"
