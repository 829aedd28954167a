"""`ptosim upgrade`. Each expectation is a change as upstream's release describes it."""

import json
import random
from base64 import b64encode
from pathlib import Path
from xml.etree import ElementTree

import pytest

from ptosim.client import connect
from ptosim.client.errors import RequestError
from ptosim.engine import revisions
from tests.check.tools import executable
from tests.conformance.cases import FILES, load
from tests.loader import elves
from tests.programs import program
from tests.whole.command import ptosim, scratch  # noqa: F401

KERNEL = """\
TLOAD <Row=2, Col=4, FP32>, [a0], ->t<128B>
TREM <Row=2, Col=4, FP32>, t#1, t#1, ->u<128B>
TLOAD <Row=2, Col=4, S32>, [a0], ->m<128B>
TREM <Row=2, Col=4, S32>, m#1, m#1, ->u<128B>
TSORT <Row=2, Col=4, FP32>, t#1, ->u<128B>, ->u<128B>
TADD <FP32>, t#1, t#1, ->u<128B>
"""
REMAINDER = """\
name: remainder
given:
  tiles:
    - {hand: t, data_type: FP32, values: [[3, 3]]}
    - {hand: t, data_type: FP32, values: [[7, -7]]}
assembly: |
  TREM <Row=1, Col=2, FP32>, t#1, t#2, ->t<128B>
"""
HARMLESS = "TLOAD <Row=2, Col=4, FP32>, [a0], ->t<128B>\nTSTORE <FP32>, t#1, [a1]\n"


@pytest.fixture(scope="module")
def client():
    with connect() as connected:
        yield connected


def breaks(result):
    return [(x.line or x.pc, x.kind, x.change) for x in result.findings if x.kind != "note"]


def test_each_kind_of_break_names_its_change(client):
    result = client.upgrade(KERNEL)
    assert breaks(result) == [
        (2, "silent", "last-use"),
        (2, "silent", "truncated-remainder"),
        (5, "assembly", "retired-operations"),
        (6, "fault", "last-use"),
    ]
    assert (result.status, result.run) == (1, None)
    assert all(each.remedy for each in result.findings)


def test_only_the_changes_between_the_two_revisions_count(client):
    assert not breaks(client.upgrade(KERNEL, to_isa="0.58.5"))
    later = client.upgrade(KERNEL, from_isa="0.58.6", to_isa="0.58.7")
    assert (breaks(later), later.status, later.unreadable[0].line) == ([], 2, 5)


def test_what_a_later_release_mends_is_no_break(client):
    text = (
        "TLOAD <Row=32, Col=32, FP32>, [a0], ->t<4KB>\n"
        "TROWSUM <Row=32, Col=32, FP32>, t#1, ->t<128B>"
    )
    assert breaks(client.upgrade(text, to_isa="0.58.6")) == [(2, "fault", "reduction-size-limit")]
    assert not breaks(client.upgrade(text, to_isa="0.58.7"))


def test_gather_indices_count_bytes_again_by_0_58_7(client):
    text = (
        "TLOAD <Row=1, Col=2, U32>, [a0], ->t<128B>\n"
        "MGATHER <Row=1, Col=2, U32>, [a0], t#1, ->t<128B>"
    )
    assert (2, "fault", "element-indices") in breaks(client.upgrade(text, to_isa="0.58.6"))
    assert not breaks(client.upgrade(text, to_isa="0.58.7"))


def test_a_tile_that_a_loop_reads_again_must_be_kept(client):
    text = """\
    TLOAD <Row=2, Col=4, FP32>, [a0], ->t<128B>
    again: TADD <Row=2, Col=4, FP32>, t#1, t#1, ->u<128B>
    BSTART COND, again
    addi a1, 1, ->a1
    setc.ne a1, a2
    """
    assert (2, "silent", "last-use") in breaks(client.upgrade(text, from_isa="0.58.7"))


def test_a_run_gives_the_first_result_that_differs(client):
    run = client.upgrade(scenario=REMAINDER).run
    assert (run.outcome, run.line, run.change) == ("differs", 1, "truncated-remainder")
    assert "[0, 1]" in run.message
    assert (run.before[:3], run.after[:4]) == ("2.0", "-1.0")


def test_a_run_that_ptosim_cannot_finish_is_not_called_a_difference(client):
    result = client.upgrade(scenario=REMAINDER.replace("FP32", "TF32").replace("TREM", "TSUB"))
    assert (result.status, result.run.outcome) == (1, "incomplete")


def test_an_elf_file_is_placed_by_address_and_its_note_outranks_from(client):
    body = KERNEL.splitlines()[:2]
    file = executable("\n".join(body), elves.note("0.58.5", "f1d27469" + "0" * 56))
    result = client.upgrade(file, from_isa="0.58.7", run=False)
    (finding,) = result.findings  # Its words keep their tiles, which its text would not.
    assert (finding.change, finding.symbol[:7]) == ("truncated-remainder", "kernel+")
    assert (result.from_isa, result.warnings[0].id) == ("0.58.5", "load.other-revision")


def test_a_word_that_a_release_has_moved(client):
    file = executable("C.BSTART.STD\nlw.or [a0], a1, ->a3\nC.BSTOP")
    assert [x[2] for x in breaks(client.upgrade(file, run=False))] == ["atomic-encodings"]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"from_isa": "0.59.0", "to_isa": "0.58.5"}, "INVALID_ARGUMENT"),
        ({"to_isa": "0.59.1"}, "UNIMPLEMENTED"),
        ({"scenario": REMAINDER}, "INVALID_ARGUMENT"),
    ],
)
def test_refusals(client, options, reason):
    with pytest.raises(RequestError) as caught:
        client.upgrade(HARMLESS, **options)
    assert caught.value.reason == reason


def test_the_reports_and_the_exit_status():
    assert "no break found" in ptosim("upgrade", "a.s", a_s=HARMLESS).output
    arguments = "upgrade", "a.s", "k.s", "r.yaml", "--json", "out.json", "--junit", "out.xml"
    text = ptosim(*arguments, status=1, k_s=KERNEL, r_yaml=REMAINDER).output
    assert "k.s:5: stops assembling[retired-operations]" in text
    assert "r.yaml:7: differs[truncated-remainder]" in text
    assert [x["status"] for x in json.loads(Path("out.json").read_text())["files"]] == [0, 1, 1]
    assert len(ElementTree.parse("out.xml").findall(".//failure")) == 4 + 3
    assert "k.s:5:" in ptosim("upgrade", "missing.s", "k.s", status=2).output


@pytest.mark.full
def test_a_compiled_matmul_must_set_cctrl_and_transb(client):
    found = {x[2] for x in breaks(client.upgrade(program("matmul_reuseB.diss"), run=False))}
    assert found == {"matrix-cctrl", "shared-b-transposed"}


@pytest.mark.full
@pytest.mark.parametrize("name", FILES)
def test_reading_foretells_what_running_shows(client, name):
    """Of recorded bundles that succeed. Only a run can see that the flags alone differ."""
    cases = [x for x in load(name) if "commands" in x and not x["expect"].get("fault")]
    for case in random.Random(name).sample(cases, 60):
        data = b64encode(bytes.fromhex(case["given"].get("memory", "00"))).decode()
        given = case["given"] | {"memory": [{"address": 0, "data": data}]}
        options = {"tile_names": "absolute", "memory_bytes": 4096}
        scenario = {"options": options, "given": given, "commands": case["commands"]}
        result = client.upgrade(scenario=json.dumps(scenario))
        kinds, run = {each.kind for each in result.findings}, result.run
        assert run.outcome == "same" or kinds or result.not_judged or "flags" in run.message, case
        assert "fault" not in kinds or run.outcome == "differs", case


def test_the_changes_between_two_revisions_leave_out_what_is_taken_back():
    def between(old, new):
        return {x.changes[-1].id for x in revisions.named(new).changes_since(revisions.named(old))}

    assert "byte-indices" in between("0.58.6", "0.59.0")
    assert not {"element-indices", "byte-indices", "tnot-row-major"} & between("0.58.5", "0.59.0")
