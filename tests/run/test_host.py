"""Host services. The numbers and the errors are those of Linux's generic system calls."""

import struct

import pytest

from ptosim.engine.isa.registers import signed
from tests.run.running import Run, address, call

OPENAT, CLOSE, LSEEK, READ, WRITE, WRITEV, FSTAT = 56, 57, 62, 63, 64, 66, 80
EXIT, EXIT_GROUP, BRK, MMAP, HERE = 93, 94, 214, 222, -100
READ_WRITE, CREATE, APPEND = 2, 0o100, 0o2000
DATA = """
.data
input: .asciz "/home/builder/case/src0.bin"
output: .asciz "/home/builder/case/res.bin"
secret: .asciz "/etc/passwd"
hello: .ascii "hello, "
world: .ascii "world\\n"
.p2align 3
vectors: .quad hello, 7, world, 6
buffer: .zero 128
"""


def results(run, *names):
    return [signed(run.gpr(name)) for name in names]


@pytest.mark.parametrize(("code", "status"), [(0, 0), (7, 7), (-1, 255), (256, 256)])
@pytest.mark.parametrize("register", ["x1", "a7"])
def test_an_exit_gives_its_status_whichever_register_has_the_number(code, status, register):
    stale = f"addi zero, {WRITE}, ->x1\naddi zero, {WRITE}, ->a7\n"
    outcome = Run(stale + call(EXIT_GROUP, code, number_in=register)).go()
    assert (outcome.kind, outcome.exit_status) == ("exited", status)


def test_each_pe_exits_for_itself_and_the_first_failure_counts():
    text = "C.BSTART.SYS\nssrget 0x26, ->t\nandi t#1, 2, ->s0\n" + call(EXIT_GROUP, "s0")
    outcome = Run(text, pes=4).go()
    assert (outcome.exit_status, [each.exit_status for each in outcome.pes]) == (2, [0, 0, 2, 2])


def test_with_the_c_library_the_other_pes_are_workers_whom_an_exit_ends():
    worker = "__linx_group_worker_start"
    run = Run(f"_start:\n{call(EXIT_GROUP, 3)}{worker}:\nj {worker}\n", pes=4, turn=1)
    outcome = run.go()
    assert (outcome.kind, outcome.exit_status) == ("exited", 3)
    assert [each.pc for each in outcome.pes[1:]] == [run.address(worker)] * 3


def test_the_stack_begins_as_on_linux():
    run = Run("C.BSTART.STD", pes=2, arguments=("-n", "3"))
    memory, sp = run.machine.state.memory, run.gpr("sp")
    count, *pointers, end, environment = struct.unpack("<6Q", memory.read(sp, 48))
    assert (sp % 16, count, end, environment) == (0, 3, 0, 0)
    assert [memory.read(each, 7).split(b"\0")[0] for each in pointers] == [b"test.s", b"-n", b"3"]
    assert sp - run.gpr("sp", 1) == 128 << 20


@pytest.mark.parametrize(
    ("place", "value", "status"),
    [
        (0x10009000, 0x5555, 0),
        (0x10009000, 0x3333, 1),
        (0x10009000, 0x93333, 9),
        (0x10000004, 5, 5),
    ],
)
def test_the_console_prints_and_the_finisher_ends_every_pe(tier, place, value, status):
    text = f"""
        hl.liu 0x10000000, ->a0
        lwi [a0, 4], ->t
        addi t#1, 64, ->t
        sbi t#1, [a0, 0]
        hl.liu {place}, ->t
        hl.liu {value}, ->t
        swi t#1, [t#2, 0]
    never: j never
    """
    outcome = Run(text, pes=4).go()
    assert (outcome.kind, outcome.exit_status, outcome.stdout) == ("exited", status, b"A")


def test_what_is_written_to_either_stream_is_output():
    run = Run(call(WRITEV, 1, "vectors", 2, keep="s0") + call(WRITE, 2, "hello", 5) + DATA)
    assert (run.go().stdout, run.gpr("s0")) == (b"hello, world\nhello", 13)


def test_a_file_is_found_by_its_base_name_and_another_is_made_beside_it():
    text = call(OPENAT, HERE, "input", READ_WRITE | CREATE, keep="s0")
    text += call(LSEEK, "s0", -4, 2, keep="s1") + call(READ, "s0", "buffer", 100, keep="s2")
    text += call(OPENAT, HERE, "output", READ_WRITE | CREATE | APPEND, keep="s3")
    text += call(WRITE, "s3", "buffer", 4) + call(LSEEK, "s3", 0, 0) + call(WRITE, "s3", "hello", 2)
    text += call(FSTAT, "s3", "buffer") + call(CLOSE, "s0") + call(CLOSE, "s0", keep="s4")
    run = Run(text + DATA, files={"data/src0.bin": b"0123456789"})
    before = run.machine.fork()
    assert not run.go().warnings
    assert results(run, "s0", "s1", "s2", "s3", "s4") == [3, 6, 4, 4, -9]
    files = run.machine.process.host.files
    assert {name: files.contents[name] for name in files.written} == {"res.bin": b"6789he"}
    assert struct.unpack_from("<q", run.read("buffer", 56), 48) == (6,)
    assert before.process.host.files.contents == {"data/src0.bin": b"0123456789"}


def test_a_file_that_was_not_given_is_not_there_and_is_warned_of():
    text = call(OPENAT, HERE, "secret", 0, keep="s0")
    text += call(OPENAT, HERE, "input", READ_WRITE | CREATE, keep="s1")
    run = Run(text + call(READ, "s1", "buffer", 8, keep="s2") + call(999, keep="s3") + DATA)
    warnings = run.go().warnings
    assert results(run, "s0", "s2", "s3") == [-2, 0, -38]
    assert [each.id for each in warnings] == ["host.missing-file"] * 2 + ["host.unknown-call"]
    assert "/etc/passwd" in warnings[0].message and "src0.bin" in warnings[1].message


def test_a_heap_and_mappings_cost_nothing_until_they_are_touched():
    text = call(BRK, 0, keep="s0") + "hl.lui 16, ->s1\nadd s0, s1, ->s2\n"
    text += call(BRK, "s2", keep="s3") + call(MMAP, 0, "s1", 3, 0x22, -1, 0, keep="s4")
    run = Run(text + call(MMAP, 0, 1, 3, 0x22, -1, 0, keep="s5"), memory_limit=1 << 20)
    assert run.go().kind == "returned"
    assert run.gpr("s3") - run.gpr("s0") == run.gpr("s5") - run.gpr("s4") == 64 << 30


@pytest.mark.parametrize(
    ("work", "limit"),
    [
        (call(WRITE, 1, "hello", 7), "max_output_bytes"),
        (call(WRITE, "s0", "hello", 7), "max_file_bytes"),
        (call(LSEEK, "s0", "s1", 0) + call(WRITE, "s0", "hello", 1), "max_file_bytes"),
        ("lui 4, ->t\nadd s1, t#1, ->s1\nsdi s1, [s1, 0]\n", "max_memory_bytes"),
        ("c.movi 1, ->a0\nMSET [s1, a0, s1]\n", "max_memory_bytes"),
        (address("hello", "a0") + "slli s1, 1, ->a1\nMCOPY [a1, a0, s1]\n", "max_memory_bytes"),
    ],
)
def test_an_endless_appetite_ends_at_a_named_limit(tier, work, limit):
    text = call(OPENAT, HERE, "output", READ_WRITE | CREATE, keep="s0") + "hl.lui 4096, ->s1\n"
    limits = {"memory_limit": 1 << 20, "max_output_bytes": 100, "max_file_bytes": 100}
    outcome = Run(f"{text}again:\n{work}j again\n{DATA}", **limits).go()
    assert (outcome.kind, outcome.limit) == ("limit", limit)
    assert len(outcome.stdout) == (98 if limit == "max_output_bytes" else 0)
