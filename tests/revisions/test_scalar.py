"""Scalar instructions from 0.58.6."""

import pytest

from ptosim.engine import asm, revisions
from ptosim.engine.isa.commands import BlockKind, Illegal
from ptosim.engine.isa.words import Word
from ptosim.engine.native.tiers import Tier, forced
from ptosim.engine.state.scalars import BODY, CONDITION_UNSET, KIND, LACKS, TAKEN
from tests.revisions.driver import Later, upstream

BARRIER = ["BSTART.SYS", "sync.core", "BSTOP"]


@pytest.fixture
def core():
    return Later("0.59.0")


def words(text, isa="0.59.0"):
    return [each.value for each in asm.assemble(text, revisions.named(isa))]


def case(name, *values):
    return pytest.param(*values, marks=upstream("0.59.0", name))


@pytest.mark.parametrize(
    ("text", "word"),
    [
        case("scalar-decode-lr-d-canonical-001", "lr.d [zero], ->zero", 0x1800000B),
        case("scalar-decode-sc-h-canonical-001", "sc.h zero, [zero], ->zero", 0x0800100B),
        case("scalar-decode-swapw-canonical-001", "swapw [zero], zero, ->zero", 0x1000600B),
        ("ld.umin.f [zero], zero, ->zero", 0xB800400B),
        ("sw.sub [zero], zero", 0x4000300B),
        ("sd.sub.rl [zero], zero", 0x4200500B),
        ("sb.add [zero], zero", 0x8000300B),
        ("sh.add [zero], zero", 0x8000500B),
        ("sh.sub [zero], zero", 0xC000500B),
    ],
)
def test_the_words_of_the_atomics(core, text, word):
    assert words(text) == [word]
    assert core.decoded(word).mnemonic == text.split()[0].removesuffix(".f").removesuffix(".rl")


def test_an_old_word_is_another_atomic(core):
    (word,) = words("lw.and [a0], a1, ->a2", "0.58.7")
    assert core.decoded(word).mnemonic == "lw.or"
    assert words("hl.casw.f [a0], a1, a2, ->a3") == words("hl.casw.f [a0], a1, a2, ->a3", "0.58.7")


@upstream("0.59.0", "scalar-bound-sb-sub-underflow-001")
@pytest.mark.parametrize(("size", "width"), [("b", 1), ("h", 2), ("w", 4), ("d", 8)])
def test_subtraction_wraps_at_its_width(core, size, width):
    core.state.memory.write(256 + width, b"\xa5")
    core.set_gprs({2: 256, 3: 1})
    core.ok(f"s{size}.sub [a0], a1")
    assert core.state.memory.read(256, width + 1) == b"\xff" * width + b"\xa5"
    core.ok(f"s{size}.add [a0], a1")
    assert core.state.memory.read(256, width + 1) == bytes(width) + b"\xa5"
    assert (core.gpr(2), core.gpr(3)) == (256, 1)


@upstream("0.59.0", "scalar-bound-sb-sub-forms-001")
def test_a_narrow_atomic_reads_the_queues_and_spares_another_line(core):
    core.state.memory.write(256, b"\5")
    core.set_gprs({2: 512})
    core.ok("lr.b [a0], ->a1; addi zero, 256, ->t; addi zero, 3, ->u; sb.sub [t#1], u#1")
    core.ok("sc.b zero, [a0], ->a1; add t#1, u#1, ->a2")
    assert (core.state.memory.read(256, 1), core.gpr(3), core.gpr(4)) == (b"\2", 0, 259)


@upstream("0.59.0", "scalar-fault-sb-sub-precise-001")
def test_a_narrow_atomic_that_faults_changes_nothing():
    core = Later("0.59.0", memory_bytes=4096)
    core.set_gprs({2: 4096, 3: 3, 4: 512})
    fault = core.attempt("lr.b [a2], ->a3; sb.sub [a0], a1")
    assert (fault.rule.code.name, fault.address) == ("DataPage", 4096)
    core.ok("sc.b zero, [a2], ->a3")
    assert [core.gpr(n) for n in (2, 3, 5)] == [4096, 3, 0]


@upstream("0.59.0", "scalar-decode-sync-core-near-neighbor-001")
def test_sync_core_is_one_word(core):
    assert words("sync.core") == [0x0330A02B]
    for word in 0x1330A02B, 0x0330A0AB, 0x0330802B, 0x0330A03B, 0x202B, 0x1000202B:
        assert getattr(core.decoded(word), "mnemonic", None) != "sync.core"
    assert isinstance(revisions.named("0.58.7").encodings.decode(Word(0x0330A02B, 32)), Illegal)


@upstream("0.59.0", "scalar-state-sync-core-rendezvous-001")
def test_no_pe_passes_until_the_last_has_come(core):
    core.load(BARRIER, turn=2)
    entry = core.state.scalars[0].pc
    core.machine.resume(max_steps=4)
    assert [each.pc - entry for each in core.state.scalars] == [4, 4, 4, 4]
    outcome = core.machine.resume(max_steps=10_000)
    assert (outcome.kind, outcome.steps) == ("returned", 8)


@upstream("0.59.0", "scalar-fault-sync-core-envelope-001")
@pytest.mark.parametrize(
    "lines",
    [
        ["BSTART.STD FALL", *BARRIER[1:]],
        ["BSTART.SYS", "fence.i", *BARRIER[1:]],
        [*BARRIER[:2], "fence.i", "BSTOP"],
        [*BARRIER[:2], "C.BSTOP"],
    ],
)
def test_sync_core_has_a_block_to_itself(core, lines):
    core.load(lines)
    fault = core.machine.resume(max_steps=10_000).fault
    assert (fault.rule.code.name, fault.pe) == ("BundleControl", 0)


def test_a_barrier_that_cannot_open_says_whom_it_lacks(core):
    core.load(BARRIER, pes=(0, 1, 2))
    outcome = core.machine.resume(max_steps=10_000)
    assert outcome.kind == "deadlock"
    assert outcome.waits[0].message == "PE0 waits at sync.core for PE3 (not running)."


ROUNDS = [
    "C.BSTART.SYS", "ssrget 0x26, ->a1",
    "again:", "C.BSTART", "addi zero, 256, ->a0", "sd.add [a0], a1", "addi a3, 1, ->a3",
    "BSTART COND, others", "setc.ne a1, zero",
    "TLOAD <Row=1, Col=1, U64, PE0>, [a0], ->S1<128B>",
    "others:", *BARRIER,
    "C.BSTART", "ldi [a0, 0], ->t", "add a2, t#1, ->a2",
    *BARRIER,
    "BSTART COND, again", "setc.ltui a3, 20",
]  # fmt: skip


@pytest.mark.parametrize("turn", [1, 7, 1000])
@pytest.mark.parametrize("tier", [Tier.python, Tier.compiled])
def test_barriers_order_the_rounds_of_a_loop(core, tier, turn):
    """Each round adds 0 + 1 + 2 + 3, and PE0 alone meets a Shared bundle on the way."""
    core.load(ROUNDS, turn=turn)
    with forced(tier):
        outcome = core.machine.resume(max_steps=10_000)
    assert (outcome.kind, outcome.warnings) == ("returned", ())
    assert [each.gprs[4] for each in core.state.scalars] == [6 * sum(range(21))] * 4


def fetched(code, steps):
    """Under 0.58.6: the fault, whether the header is still open, and the registers."""
    core = Later("0.58.6")
    core.state.memory.write(0x100, bytes.fromhex(code))
    registers = core.state.scalars[0]
    registers.pc = 0x100
    core.set_gprs({3: 7})
    fault = core.machine.resume(max_steps=steps).fault
    assert registers.in_block
    return fault and fault.rule.code.name, bool(registers[LACKS] & BODY), registers


@upstream("0.58.6", "scalar-fault-body-entry-decoded-001")
def test_an_instruction_that_is_out_of_place_still_ends_the_header():
    assert fetched("0400 2b301000", 2)[:2] == ("BundleControl", False)


@upstream("0.58.6", "scalar-fault-body-entry-undecoded-001")
def test_a_word_that_does_not_decode_leaves_the_header_open():
    assert fetched("0400 0f00000000000000", 2)[:2] == ("IllegalInstruction", True)


@upstream("0.58.6", "scalar-exec-body-entry-setc-ltui-001")
def test_a_condition_follows_the_instruction_that_ended_the_header():
    assert fetched("0400 0618", 1)[:2] == (None, True)
    fault, gathering, registers = fetched("0400 0618 75600000", 3)
    assert (fault, gathering, registers[TAKEN]) == (None, False, 0)
    assert registers[LACKS] & CONDITION_UNSET


@upstream("0.58.6", "scalar-exec-body-entry-tile-block-002")
def test_a_scalar_instruction_may_follow_a_tile_header():
    fault, gathering, registers = fetched("81910100 0618", 2)
    assert (fault, gathering, registers.gprs[3]) == (None, False, 0)
    assert registers[KIND] == BlockKind.TEPL.value
