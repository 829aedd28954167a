"""A revision is a value: everything follows the one it is given, beside others in one process."""

import re
from pathlib import Path

import numpy as np
import pytest
from attrs import evolve

from ptosim.engine import asm, revisions
from ptosim.engine.check import check
from ptosim.engine.isa.commands import Illegal
from ptosim.engine.revisions import DEFAULT
from ptosim.engine.revisions.change import Change
from ptosim.engine.run.machine import Machine
from ptosim.engine.state.options import Options
from ptosim.service.wire.errors import ServiceError
from tests.engine.driver import Driver
from tests.engine.toy_revision import TOY, WIDTH
from tests.service.wire import InProcess, Session
from tests.store.states import exported

SUBTRACT = "TSUB <LB0=4, FP32>, t#1, t#1, ->u<128B>"
SORT = "TSORT <LB0=8, FP32>, t#1, ->u<128B>, ->m<128B>"
ADD = "TADDS <LB0=4, LB1=1, LB2=4, S32>, t#1, [a0], ->u<128B>"


@pytest.fixture
def sessions(monkeypatch):
    """One of the toy, which comes from a saved file, and one of 0.58.5."""
    named = revisions.named
    monkeypatch.setattr(revisions, "NAMES", (*revisions.NAMES, TOY.name))
    monkeypatch.setattr(revisions, "named", lambda name: TOY if name == TOY.name else named(name))
    with InProcess() as caller:
        yield reopened(caller, exported(Machine(Options(), TOY))), caller.session()


def reopened(caller, data):
    return Session(caller, caller.import_session(data=data)["session_id"])


def words(text, revision):
    return [str(word) for word in asm.assemble(text, revision)]


def rule(session, **program):
    return (session.dispatch(**program)["fault"] or {}).get("rule")


def test_a_removed_operation(sessions):
    for session in sessions:
        session.allocate_tile(data_type="FP32", values=[[1, 2, 3, 4]])
    commands = [*words(SUBTRACT, DEFAULT), *words("BSTOP", DEFAULT)]
    assert [rule(each, commands=commands) for each in sessions] == ["start.selector", None]
    with pytest.raises(asm.AssemblyError, match="TSUB"):
        asm.assemble(SUBTRACT, TOY)
    assert "TSUB" in DEFAULT.operations and "TSUB" not in TOY.operations


def test_a_changed_rule(sessions):
    for session in sessions:
        session.allocate_tile(data_type="FP32", values=[[4, 3, 2, 1]])
    assert [rule(each, assembly=SORT) for each in sessions] == ["tsort.width", None]
    reports = [check(asm.read(SORT, revision)) for revision in (TOY, DEFAULT)]
    assert [[each.rule for each in report.findings] for report in reports] == [[WIDTH], []]
    listed = [{each.id for each in x.rules_of(x.find("TSORT"))} for x in (TOY, DEFAULT)]
    assert listed[0] ^ listed[1] == {"tsort.width", "schema.dimension"}
    assert WIDTH.id in TOY.rules and WIDTH.id not in DEFAULT.rules


def test_a_re_encoded_command(sessions):
    (new,), (old,) = (asm.assemble("B.IOR [a0]", revision) for revision in (TOY, DEFAULT))
    assert new.value ^ old.value == 0x7023 ^ 0x13
    assert isinstance(TOY.encodings.decode(old), Illegal)
    assert isinstance(DEFAULT.encodings.decode(new), Illegal)
    for session, own, other in zip(sessions, (TOY, DEFAULT), (DEFAULT, TOY), strict=True):
        session.allocate_tile(data_type="S32", values=[[1, 2, 3, 4]])
        session.write_gprs(gprs={"a0": "10"})
        assert rule(session, commands=words(ADD, other)) == "command.encoding"
        assert rule(session, commands=words(f"{ADD}\nBSTOP", own)) is None
        assert session.values("u#1") == [[11, 12, 13, 14]]


def test_a_saved_session_keeps_its_revision(sessions):
    toy, _ = sessions
    toy.allocate_tile(data_type="S32", values=[[1, 2, 3, 4]])
    toy.write_gprs(gprs={"a0": "10"})
    assert rule(toy, assembly=SORT) == "tsort.width"
    assert reopened(toy.caller, toy.export_session()).get_fault() == toy.get_fault()
    toy.dispatch(commands=words(ADD, TOY))
    again = reopened(toy.caller, toy.export_session())
    again.commit_bundle()
    assert again.values("u#1") == [[11, 12, 13, 14]]


def test_a_session_of_an_unknown_revision_is_refused_by_name():
    with InProcess() as caller, pytest.raises(ServiceError, match="it follows ISA toy"):
        caller.import_session(data=exported(Machine(Options(), TOY)))


def test_a_class_a_spelling_and_a_numeric_choice(sessions):
    few = "TADD <LB0=2, LB1=1, FP32>, t#1, ->u<128B>"
    for session in sessions:
        for values in [1, 4], [3, 2]:
            session.allocate_tile(data_type="FP32", values=[values])
        session.dispatch(assembly="TMAX <LB0=2, LB1=1, FP32>, t#1, t#2, ->u<128B>")
    assert [each.values("u#1") for each in sessions] == [[[1, 2]], [[3, 4]]]
    classes = [each.dispatch(assembly=few)["fault"]["code"] for each in sessions]
    assert classes == ["TileLegality", "BundleControl"]
    assert words("BSTART.VEC TTIMES, FP32", TOY) == words("BSTART.VEC TMUL, FP32", DEFAULT)


@pytest.fixture(scope="module")
def troll():
    """The made-up operation of the architecture page."""
    page = Path(__file__).parents[2] / "docs/architecture.md"
    (source,) = re.findall(r'```python\n("""TROLL.*?)```', page.read_text(), re.DOTALL)
    exec(source, module := {})
    return module["troll"]


def test_one_entry_adds_an_operation(troll):
    driver, revision = Driver(), DEFAULT.revised("next", Change("troll", "", operations=[troll]))
    driver.machine = Machine(Options(), revision)
    source = driver.tile("FP32", np.float32([[1, 2, 3, 4]]))
    (rolled,) = driver.run("TROLL", "FP32", [source], [128], scalars=[1])
    assert driver.read(rolled, np.float32).tolist() == [[4, 1, 2, 3]]
    assert driver.fault("TROLL", "FP32", [source], [128], scalars=[4]).rule.id == "troll.distance"
    assert asm.assemble("BSTART.SFU TROLL, FP32", revision) and "troll.distance" in revision.rules


def test_an_operation_cannot_take_the_selector_of_another(troll):
    clash = Change("troll", "", operations=[evolve(troll, selector=0x078)])
    with pytest.raises(ValueError, match="TROLL and TUNPACK are both TEPL 0x078"):
        assert DEFAULT.revised("next", clash).selectors
