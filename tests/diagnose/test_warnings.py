"""Each warning is given where its bug is, and nowhere else."""

import json
import re
from pathlib import Path

import pytest

from ptosim.client import RequestError, connect
from ptosim.engine.diagnose import warner
from ptosim.engine.native.tiers import Tier, forced
from tests.client.conftest import client, session, url  # noqa: F401
from tests.diagnose.cases import CASES, COPY, IN, OUT, OVERLAP, STRAY, UNREAD, UNWRITTEN
from tests.loader.elves import DATA, OBJECT, Section, executable
from tests.shared import shared
from tests.whole.command import ptosim, scratch  # noqa: F401

HERE = connect()
STRAYING = CASES["a store one element past it"][0]


def run(scenario, on=HERE, **options):
    return on.run_scenarios(json.dumps(scenario), **options).scenarios[0]


def places(result):
    return [(each.id, each.line, each.pe, each.count) for each in result.warnings]


@pytest.mark.parametrize("tier", [Tier.python, pytest.param(Tier.compiled, marks=pytest.mark.full)])
@pytest.mark.parametrize("name", CASES)
def test_a_program_gives_just_its_warnings(name, tier):
    scenario, expected = CASES[name]
    with forced(tier):
        result = run(scenario)
    assert result.fault is None, result.fault.message
    assert places(result) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "good": [],
        "rows_all": [(UNWRITTEN, 6, 3, 1), (STRAY, 16, 3, 1)],
        "store_hdr": [("header.ignored", 16, 0, 4)],
        "stride_elems": [(OVERLAP, 16, 0, 4)],
    }.items(),
)
def test_the_planted_bugs(name, expected):
    (result,) = HERE.run_scenarios(shared(f"inputs/wrong-numbers/{name}.yaml")).scenarios
    assert (places(result), result.passed) == (expected, name != "stride_elems")


def test_a_message_names_the_bytes_and_the_other_store():
    assert "holds 4 bytes, the first at 0x2040." in run(STRAYING).warnings[0].message
    (race,) = run(CASES["the later line is blamed"][0]).warnings
    assert "PE1 stored other values at line 2 to 4 bytes, the first at 0x2000" in race.message


def elf_with_two_objects(text):
    data = Section(".data", bytes(range(64)), DATA, address=OUT)
    symbols = [("first", 2, OUT, 32, OBJECT), ("second", 2, OUT + 32, 32, OBJECT)]
    words = HERE.assemble(f"{text}\nC.BSTART.STD RET\nc.setc.tgt ra\nC.BSTOP")
    return executable(" ".join(each[2:] for each in words), data, symbols=symbols)


@pytest.mark.parametrize(
    ("start", "stride", "strays"), [(0, 16, False), (32, 16, False), (4, 16, True), (0, 32, True)]
)
def test_in_an_elf_file_a_store_keeps_to_its_object(client, start, stride, strays):  # noqa: F811
    gprs = {"a0": "first", "a1": OUT + start, "a2": stride}
    result = client.exec(elf_with_two_objects(COPY), pes=1, gprs=gprs, deny="memory")
    assert (result.passed, result.denied) == (not strays, [STRAY] * strays)
    assert ("runs from first into second at 0x2020" in str(result)) == strays


def test_exec_watches_only_if_asked():
    flags = "a.s", "--pes", 1, "--gpr", "a1=0x9000", "--gpr", "a2=16", "--json", "-"
    assert json.loads(ptosim("exec", *flags, a_s=COPY).stdout)["warnings"] == []
    (given,) = json.loads(ptosim("exec", *flags, "--warnings").stdout)["warnings"]
    assert given.items() >= {"id": UNWRITTEN, "line": 1, "pc": 0x10000, "pe": 0, "count": 1}.items()
    ptosim("exec", *flags, "--deny", "all", "--load", "0=x.bin", x_bin=bytes(32))
    assert f"{UNWRITTEN} is denied" in ptosim("exec", *flags, "--deny", UNWRITTEN, status=1).stderr
    assert "did you mean memory.race?" in ptosim("exec", "--deny", "memory.rase", status=2).stderr


def test_a_session_is_watched_if_asked(session):  # noqa: F811
    session.write_memory(IN, bytes(32))
    session.write_gprs(a0=IN, a1=OUT, a2=4)
    assert session.run(COPY).warnings == []
    assert places(session.run(COPY, warnings=True)) == [(OVERLAP, 2, 0, 1)]
    (given,) = session.run(HERE.assemble(f"{COPY}\nBSTOP"), warnings=True).warnings
    assert (given.line, given.command) == (None, len(HERE.assemble(COPY.splitlines()[0])))
    session.load(COPY, pes=1, gprs={"a0": 0x900000, "a2": 16})
    assert places(session.resume(warnings=True)) == [(UNWRITTEN, 1, 0, 1)]


def test_in_a_session_only_a_recycled_tile_is_unread():
    recycling = HERE.create_session(tile_lifetime="recycle")
    result = recycling.run("TCI <Row=1, Col=4, U32>, a0, ->t<128B>\n" * 17, warnings=True)
    assert places(result) == [(UNREAD, 1, 0, 1)]


@pytest.mark.parametrize("name", ["a lock", "a barrier that PE0 keeps"])
def test_short_resumes_raise_no_false_alarm(name):
    scenario, stepped = CASES[name][0], HERE.create_session()
    stepped.load(scenario["assembly"], memory={0x3000: bytes(32)})
    for pe in range(4):
        each = {
            k: v[pe] if isinstance(v, list) else v for k, v in scenario["given"]["gprs"].items()
        }
        stepped.write_gprs(pe=pe, **each)
    while (result := stepped.resume(max_steps=701, warnings=True)).outcome == "limit":
        assert result.warnings == []
    assert (result.outcome, result.warnings) == ("returned", [])


@pytest.mark.parametrize(
    ("keys", "failure", "count"),
    [
        ({}, None, 1),
        ({"warnings": False}, None, 0),
        ({"deny": STRAY}, f"the warning {STRAY} is denied", 1),
        ({"deny": ["tile", OVERLAP]}, None, 1),
        ({"deny": ["all"], "silence": ["memory"]}, None, 0),
        ({"silence": [{"id": STRAY, "line": 1}]}, None, 1),
        ({"deny": ["all"], "expect": {"warnings": [{"id": STRAY, "line": 2}]}}, None, 1),
        ({"expect": {"warnings": []}}, f"{STRAY} at line 2 is not expected", 1),
        ({"expect": {"warnings": [STRAY, UNREAD]}}, f"expected {UNREAD}, which was not given", 1),
    ],
)
def test_a_scenario_expects_silences_or_denies(keys, failure, count):
    result = run(STRAYING | keys)
    assert [each.message for each in result.failures] == [failure] * bool(failure)
    assert len(result.warnings) == count


def test_a_request_denies(client):  # noqa: F811
    assert not run(STRAYING, client, deny=["tile", STRAY]).passed
    assert run(STRAYING, client, deny=[UNREAD]).passed


@pytest.mark.parametrize(
    ("keys", "field"),
    [
        ({"silence": ["stray"]}, "silence[0].id"),
        ({"deny": "none"}, "deny[0]"),
        ({"scratch": [{"address": 16}]}, "scratch[0].length"),
        ({"scratch": [{"address": "table"}]}, "scratch[0].address"),
    ],
)
def test_bad_keys_are_refused(keys, field):
    with pytest.raises(RequestError, match=re.escape(field)):
        run(STRAYING | keys)


def test_the_command_line_reports_and_denies():
    text = json.dumps(STRAYING | {"assembly_file": "a.s", "assembly": None}).replace(
        '"assembly": null, ', ""
    )
    printed = ptosim("run", "a.json", "--json", "out.json", a_json=text, a_s=COPY).output
    assert f"a.s:2: warning[{STRAY}]" in printed
    (given,) = json.loads(Path("out.json").read_text())["scenarios"][0]["warnings"]
    assert given.items() >= {"id": STRAY, "line": 2, "pe": 0, "count": 1}.items()
    ptosim("run", "a.json", "--deny", STRAY, status=1)


def test_update_records_the_warnings_that_a_scenario_lists():
    text = "assembly: TCI <Row=1, Col=4, U32>, a0, ->t<128B>\nexpect:\n  warnings: {}\n"
    ptosim("run", "--update", "a.yaml", a_yaml=text.format("[memory.race]"))
    assert Path("a.yaml").read_text() == text.format("[{id: tile.unread, line: 1}]")


def test_a_run_says_when_it_outgrows_its_records(monkeypatch):
    monkeypatch.setattr(warner, "ARENA_BYTES", 64)
    assert [each.id for each in run(CASES["a copy"][0]).warnings] == ["memory.unwatched"]


def test_each_example_gives_its_warning(client):  # noqa: F811
    kinds = {each.id: each for each in client.warnings()}
    assert not kinds.keys() & {each.id for each in client.rules()}
    shown = [each for each in kinds.values() if each.example]
    assert {each.id for each in shown} >= {x[0] for _, given in CASES.values() for x in given}
    for kind in shown:
        (result,) = client.run_scenarios(kind.example).scenarios
        assert (result.passed, [each.id for each in result.warnings]) == (True, [kind.id])
    assert client.warning("Memory.Race") == kinds["memory.race"]


def test_explain_knows_warnings():
    assert "This scenario gives it" in ptosim("explain", UNREAD).output
    assert f"{UNREAD}: A result" in ptosim("explain", "--warnings").output
    assert f"did you mean {UNREAD}?" in ptosim("explain", "tile.unred", status=2).output
