"""Every case in-process, and a sample over each transport."""

import random
import re
from itertools import zip_longest

import pytest

from ptosim.engine.native.tiers import Tier, forced
from ptosim.engine.replay.replayer import Replayer
from ptosim.engine.revisions import DEFAULT
from tests.conformance.cases import FILES, load, program, set_up
from tests.service.wire import InProcess, Rest, Stream, Unary

STEERED = re.compile("[MT]GATHER|[MT]SCATTER|TPERMUTE|TSHUF|TSORT|TMRGSORT")
"""The operations whose payloads say where elements go. The loop takes each legal case of them."""


def defined(rows):
    return [
        (row, column, cell if cell == "any" else int(str(cell), 0))
        for row, cells in enumerate(rows or ())
        for column, cell in enumerate(cells)
        if cell is not None
    ]


def check_state(session, given, expect):
    tiles = {tile["index"]: tile for tile in given["tiles"] + expect["tiles"]}
    assert [tile["index"] for tile in session.list_tiles()["tiles"]] == sorted(tiles)
    for index, wanted in tiles.items():
        got = session.get_tile(index=index, elements=True)
        assert {key: got[key] for key in wanted} == wanted | {"elements": got["elements"]}
        if got["elements"] != wanted["elements"]:
            for have, want in zip_longest(defined(got["elements"]), defined(wanted["elements"])):
                assert have and want in (have, (*have[:2], "any"))
    if "memory" in given:
        memory = bytes.fromhex(expect.get("memory", given["memory"]))
        assert session.read_memory(address=0, length=len(memory)) == memory


def check(session, case):
    expect = case["expect"]
    if "query" in case:
        assert session.query(**case["query"])["answer"] == expect["answer"]
        return
    result = session.dispatch(**program(case))
    if expect.get("unspecified"):
        return
    fault = result["fault"] or {}
    assert fault.get("code") == expect["fault"], fault
    assert fault.get("command") == expect.get("fault_command")
    assert expect["flags"] in (None, result["flags"])
    if fault.get("operation"):
        documented = *DEFAULT.find(fault["operation"]).rules, *DEFAULT.general_rules
        assert fault["rule"] in [rule.id for rule in documented]
    check_state(session, case["given"], expect)


def run(caller, cases):
    assert cases
    for case in cases:
        try:
            session = set_up(caller, case)
            check(session, case)
            session.delete_session()
        except Exception as error:
            error.add_note(case["id"])
            raise


def is_legal_bundle(case):
    expect = case["expect"]
    return "commands" in case and not (expect.get("fault") or expect.get("unspecified"))


@pytest.mark.parametrize("tier", [Tier.python, Tier.compiled], ids=lambda tier: tier.name)
@pytest.mark.parametrize("name", FILES)
def test_every_case(name, tier, monkeypatch):
    replayed, close, cases = [], Replayer.close, load(name)
    monkeypatch.setattr(Replayer, "close", lambda self: replayed.append(close(self)))
    caller, kept = InProcess(), set()
    with forced(tier):
        for case in cases:
            before = sum(replayed)
            run(caller, [case])
            if is_legal_bundle(case) and sum(replayed) == before:
                kept.add(case["op"])
    # On either tier Python takes faults, direct instructions and a few operations.
    legal = sum(map(is_legal_bundle, cases))
    assert tier is Tier.python or not list(filter(STEERED.match, kept))
    assert sum(replayed) > legal / 2 if tier is Tier.compiled else not replayed


@pytest.mark.parametrize("transport", [Rest, Unary, Stream])
def test_a_sample_over_the_network(server, transport):
    sample = random.Random(transport.__name__).sample
    with transport(server) as caller:
        for name in FILES:
            run(caller, sample(load(name), 30 if name == "core" else 5))
