"""Each revision can be chosen, says what it rests on, and refuses what ptosim does not know."""

import pytest
from attrs import evolve

from ptosim.client import RequestError, connect
from ptosim.engine import revisions
from ptosim.engine.bundle.header import LB0
from ptosim.engine.errors import Unimplemented
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Gap
from tests.engine.driver import Driver


@pytest.fixture(scope="module")
def simulator():
    with connect() as client:
        yield client


@pytest.mark.parametrize(
    ("isa", "count"), [("0.58.5", 107), ("0.58.6", 117), ("0.58.7", 118), ("0.59.0", 119)]
)
def test_the_published_counts_of_operations(simulator, isa, count):
    """The specification counts TIMG2COL from memory among the commands."""
    listed = [(each.name, each.family) for each in simulator.operations(isa=isa)]
    assert len({*listed} - {("TIMG2COL", "TLSU")}) == count


def test_every_change_is_described(simulator):
    changes = simulator.revision(simulator.revisions()[-1]).changes
    assert len({each.id for each in changes}) == len(changes)
    assert [each.id for each in changes if not (each.source and each.touches)] == []
    assert [each.id for each in changes if each.silent and not each.remedy] == []


def test_the_default_rests_on_recorded_cases(simulator):
    bases = {each.name: (each.basis, *each.gaps) for each in simulator.operations()}
    assert bases.pop("TIMG2COL") == ("asl",)
    assert {*bases.values()} == {("cases",)}


@pytest.mark.parametrize(
    ("isa", "reason", "words"),
    [("0.59.1", "UNIMPLEMENTED", "0.59.1 is not"), ("0.60", "INVALID_ARGUMENT", "0.59.0, found")],
)
def test_other_revisions_are_refused(simulator, isa, reason, words):
    with pytest.raises(RequestError, match=words) as refusal:
        simulator.revision(isa)
    assert refusal.value.reason == reason


def test_a_gap_refuses_just_its_case_and_outlasts_later_changes():
    base = revisions.DEFAULT
    gap = Change("odd", "", gaps=[Gap(["TCI"], "of odd width", LB0.map(lambda n: n % 2))])
    again = Change("again", "", basis=Basis.asl, operations=[evolve(base.find("TCI"))])
    driver = Driver()
    driver.machine.revision = last = base.revised("a", gap).revised("b", again)
    assert driver.fault("TCI", "U32", sizes=[128], lb=[4]) is None
    with pytest.raises(Unimplemented, match=r"TCI of odd width \(change odd\) is not"):
        driver.fault("TCI", "U32", sizes=[128], lb=[1])
    assert [each.changes[-1] for each in last.history()] == [gap, again]
    assert (last.basis("TCI"), last.basis("TADD")) == (Basis.asl, Basis.carried)
