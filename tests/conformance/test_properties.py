"""What must hold of any program, tried on conformance cases that are damaged at random."""

import random

import pytest

from ptosim.engine.bundle import bundle, plan
from ptosim.service.wire.errors import Reason, ServiceError
from tests.conformance.cases import FILES, load, set_up
from tests.service.wire import InProcess

SCALARS = 0, 1, 2, 257, 4092, 0x3F800000, 2**63, 2**64 - 1


def damaged(rng, case):
    """The case with its payloads shuffled, and perhaps with a GPR or some command bits changed."""
    words = case["commands"][:]
    for _ in range(rng.choice([0, 0, 1, 2])):
        at = rng.randrange(len(words))
        digits = len(words[at]) - 2
        words[at] = f"0x{int(words[at], 16) ^ 1 << rng.randrange(7, 4 * digits):0{digits}x}"
    tiles = [
        tile | {"elements": [rng.sample(row, len(row)) for row in tile["elements"]]}
        for tile in case["given"]["tiles"]
    ]
    gprs = {
        name: rng.choice([value] * 12 + [*SCALARS])
        for name, value in case["given"].get("gprs", {}).items()
    }
    return {"commands": words, "given": case["given"] | {"tiles": tiles, "gprs": gprs}}


def contents(session):
    indices = [tile["index"] for tile in session.list_tiles()["tiles"]]
    tiles = [session.get_tile(index=index, elements=True) for index in indices]
    return tiles, session.read_memory(address=0, length=4096), session.read_gprs()


def outcome(caller, case, pe):
    session = set_up(caller, case)
    before = contents(session)
    try:
        result = session.dispatch(commands=case["commands"], pe=pe)
    except ServiceError as error:  # a changed bit can make a scalar instruction or a branch
        assert error.reason is Reason.UNIMPLEMENTED
        result = {"fault": error.reason, "bundles": []}
    after = contents(session)
    if result["fault"] and not result["bundles"]:
        assert after == before, "a fault changed something"
    session.delete_session()
    return result, after


def forget_plans():
    """Not what these modules import: `role` looks like a cache, but it keeps roles unique."""
    for module in bundle, plan:
        for value in vars(module).values():
            if hasattr(value, "cache_clear") and value.__module__ == module.__name__:
                value.cache_clear()


@pytest.mark.parametrize("count", [40, pytest.param(1500, marks=pytest.mark.full)])
@pytest.mark.parametrize("name", FILES)
def test_a_fault_changes_nothing_and_cached_runs_agree_with_fresh_ones(name, count):
    rng, caller = random.Random(name), InProcess()
    for case in rng.choices([case for case in load(name) if "commands" in case], k=count):
        pe, variant = rng.choice([0, 0, "all"]), damaged(rng, case)
        outcome(caller, case, pe)  # leaves plans that were made for other data
        cached = outcome(caller, variant, pe)
        forget_plans()
        assert cached == outcome(caller, variant, pe), case["id"]


@pytest.mark.parametrize("name", FILES)
def test_binding_records_do_what_the_words_do(name):
    caller = InProcess()
    cases = [case for case in load(name) if "commands" in case and not case["expect"].get("fault")]
    for case in random.Random(name).sample(cases, 25):
        by_words, by_records = set_up(caller, case), set_up(caller, case)
        *header, stop = case["commands"]
        by_words.dispatch(commands=header)
        record = by_words.get_bundle()["bundle"]
        expected = by_words.dispatch(commands=[stop])
        assert by_records.dispatch(bundles=[record]) == expected, case["id"]
        assert contents(by_records) == contents(by_words)
