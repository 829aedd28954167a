"""Two builds, and a run beside a commit trace."""

import json
import re

import pytest

from ptosim.client import RequestError, connect
from tests.diagnose import planted
from tests.diagnose.planted import BUGS

CLIENT = connect()
LABELS = {"a maximum that starts at -inf": "[lowest]", "a wrong constant": "[scale]"}
UNSEEN_BY_WHY = {
    "a missing bundle",
    "a loop that ends early",
    "PEs whose rows overlap",
    "scratch that PEs share",
}


def names(text, name):
    return LABELS[name] in text if name in LABELS else re.search(rf"line {BUGS[name].line}\b", text)


@pytest.mark.parametrize(
    "name",
    [
        x if BUGS[x].example != "flash_attention" else pytest.param(x, marks=pytest.mark.full)
        for x in BUGS
    ],
)
def test_planted_bugs_are_found_as_the_guide_says(name):
    bug = BUGS[name]
    result = CLIENT.diff(planted.scenario(bug.example), bug.scenario())
    assert not result.same
    if name == "a loop that ends early":
        assert re.search("line 50 turn 2 .* in A, .* line 50 turn 1 .* in B", result.cause)
    else:
        assert names(result.cause, name)
    if name not in UNSEEN_BY_WHY:
        assert names(CLIENT.why(bug.scenario()).text, name)


ROW = "<Row=1, Col=4, S32>"
DATA = "x: .word 1, 2, 3, 4\ny: .word 5, 6, 7, 8\nz: .zero 16\n"
POINTERS = "C.BSTART.STD\n" + "".join(
    f"addtpc %tpcrel_hi({name}), ->t\naddi t#1, %tpcrel_lo({name}), ->a{n}\n"
    for n, name in enumerate(["x", "y", "z", "spill"])
)
ONE = f""".data\n{DATA}spill: .zero 16\n.text\n{POINTERS}
    TLOAD {ROW}, [a0, zero], ->t<128B>
    TLOAD {ROW}, [a1, zero], ->t<128B>
    TMUL {ROW}, t#2, t#2, ->u<128B>
    TSUB {ROW}, u#1, t#1, ->u<128B>
    TSTORE {ROW}, u#1, [a2, zero]
"""
OTHER = f""".data\nspill: .zero 80\n{DATA}.text\n{POINTERS}
    TLOAD {ROW}, [a1, zero], ->n<128B>
    TSTORE {ROW}, n#1, [a3, zero]
    TNEG {ROW}, n#1, ->u<128B>
    TLOAD {ROW}, [a0, zero], ->m<128B>
    TMUL {ROW}, m#1, m#1, ->m<128B>
    TLOAD {ROW}, [a3, zero], ->t<128B>
    TSUB {ROW}, m#1, t#1, ->t<128B>
    TSTORE {ROW}, t#1, [a2, zero]
"""
"""The same sum, with another order, other names and addresses, a spill and a dead result."""


def test_scheduling_names_and_layout_are_no_difference():
    assert CLIENT.diff(ONE, OTHER, pes=1).same and CLIENT.diff(OTHER, ONE, pes=1).same


def test_a_wrong_result_that_leaves_a_later_operand_unchanged_is_still_the_first():
    steps = f"TADD {ROW}, t#1, t#1, ->m<128B>\nTSUB {ROW}, u#1, m#1"
    right = ONE.replace(f"TSUB {ROW}, u#1, t#1", steps)
    result = CLIENT.diff(right, right.replace("TADD", "TXOR"), pes=1)
    assert "The operation is TADD in A and TXOR in B." in result.cause


def test_past_all_those_the_first_difference_is_found():
    wrong = OTHER.replace("TSUB", "TADD")
    result = CLIENT.diff(ONE, wrong, pes=1)
    texts = [text.split("\n")[x.maker.line - 1] for text, x in ((ONE, result.a), (wrong, result.b))]
    assert [each.split()[0] for each in texts] == ["TSUB", "TADD"]
    assert (result.a.result.value, result.b.result.value) == ("-4", "6")
    assert CLIENT.diff(ONE, wrong, pes=1, outputs="x,y").same


def test_a_store_that_is_missing_or_scalar_or_an_ending_is_a_difference():
    unstored = CLIENT.diff(ONE, ONE.replace(f"TSTORE {ROW}, u#1, [a2, zero]", ""), pes=1)
    assert (unstored.a.maker.operation, unstored.b) == ("TSTORE", None)
    scalar = CLIENT.diff(ONE, ONE + "C.BSTART.STD\nswi zero, [a2, 4]", pes=1)
    assert "z+0x4" in scalar.cause and scalar.b.maker.operation.startswith("swi")
    faulting = CLIENT.diff(ONE, ONE + "C.BSTART.STD\nlwi [a2, 0], ->t\nadd t#1, u#4, ->a0", pes=1)
    assert not faulting.same and "B: The program faulted" in faulting.text


def test_a_refusal_says_which_build_it_is_of():
    with pytest.raises(RequestError) as refused:
        CLIENT.diff(ONE, "nonsense")
    assert (refused.value.detail.field, refused.value.detail.line) == ("b.assembly", 1)


SCALARS = """
    C.BSTART.STD
    lui 32, ->a0
    subi zero, 2, ->t
    shi t#1, [a0, 2]
    lhi [a0, 2], ->a1
    addi zero, 16, ->a2
    MSET [a0, a1, a2]
    C.BSTART.STD COND, 1f
    setc.ne a1, zero
    C.BSTART.STD
1:  C.BSTART.STD
    hl.liu 0x10009000, ->a3
    hl.liu 0x5555, ->u
    swi u#1, [a3, 0]
"""
MINUS_TWO = 2**64 - 2


def records():
    return [json.loads(line) for line in CLIENT.trace(SCALARS, commits=True, pes=1)]


def against(trace, **options):
    lines = (each if isinstance(each, str) else json.dumps(each) for each in trace)
    return CLIENT.diff(SCALARS, against="\r\n".join(lines).encode(), **{"pes": 1} | options)


def test_a_commit_trace_has_each_instruction():
    found = records()
    assert [each["cycle"] for each in found] == list(range(14))
    assert [each["next_pc"] for each in found[:-1]] == [each["pc"] for each in found[1:]]
    assert (found[0]["insn"], found[0]["len"], found[1]["insn"]) == (0x0800, 2, 0x0002_0117)
    assert found[9]["next_pc"] == found[9]["pc"] + 2 == found[10]["pc"]
    results = [(x["wb_rd"], x["wb_data"]) for x in found if x["wb_valid"]]
    assert results == [
        (2, 0x20000),
        (31, MINUS_TWO),
        (3, MINUS_TWO),
        (4, 16),
        (5, 0x10009000),
        (30, 0x5555),
    ]
    fields = "mem_is_store", "mem_addr", "mem_size", "mem_wdata", "mem_rdata"
    assert [tuple(map(x.get, fields)) for x in found if x["mem_valid"]] == [
        (1, 0x20002, 2, 0xFFFE, 0),
        (0, 0x20002, 2, 0, MINUS_TWO),
        (1, 0x10009000, 4, 0x5555, 0),
    ]


def test_what_qemu_writes_otherwise_is_no_difference():
    trace = records()
    trace[2] |= {"wb_valid": 0, "wb_rd": 0, "wb_data": 0}
    trace[3] |= {"mem_wdata": MINUS_TWO, "block_kind": "scalar"}
    trace[4] = {"pc": hex(trace[4]["pc"]), "len": 32, "dst0_valid": 1, "dst0_value": 3}
    step = {"mem_valid": 1, "mem_is_store": 1, "mem_size": 8, "mem_wdata": 0xFEFE_FEFE_FEFE_FEFE}
    first = trace[6] | step | {"mem_addr": 0x20000, "next_pc": trace[6]["pc"]}
    trace[6:7] = first, "", trace[6] | step | {"mem_addr": 0x20008}
    assert against(["\ufeff" + json.dumps({"type": "META"}), *trace]).same
    assert against(records(), pes=4, pe=0).same


@pytest.mark.parametrize(
    ("number", "change", "line", "cause"),
    [
        (4, {"wb_data": 0xFFFE}, 6, "it gives a1 = -2, and a1 = 65534 in the trace"),
        (4, {"wb_valid": 0}, 6, "it gives a1 = -2, and nothing"),
        (4, {"mem_rdata": 0}, 6, "in the trace it loads 2 bytes, 0x0,"),
        (3, {"mem_addr": 0x20004}, 5, "in the trace it stores 2 bytes, 0xfffe, at 0x20004"),
        (3, {"mem_size": 1}, 5, "in the trace it stores 1 bytes"),
        (3, {"trap_valid": 1}, 5, "it traps in the trace only"),
        (9, {"next_pc": 0}, 11, "and to 0x0 in the trace"),
        (1, {"insn": 0x117}, 3, "of another file"),
        (1, {"pc": 4}, 3, "the trace at 0x4"),
    ],
)
def test_the_first_record_that_differs_is_found(number, change, line, cause):
    trace = records()
    trace[number] |= change
    result = against(trace)
    assert (result.same, result.record, result.a.maker.line) == (False, number + 1, line)
    assert cause in result.cause


def test_a_trace_of_another_length_differs_and_a_bad_one_is_refused():
    trace = records()
    assert "the trace ends" in against(trace[:5]).cause
    assert against([*trace, trace[0]]).record == 15
    for bad, cause in (
        ([trace[0], "{"], "line 2"),
        ([{"pc": 1.5}], "pc: expected"),
        ([""], "no record"),
    ):
        with pytest.raises(RequestError, match=cause):
            against(bad)
