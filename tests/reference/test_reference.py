"""Every rule has an example that breaks it, and the reference pages say what the registry does."""

import re
import runpy
from pathlib import Path

import pytest
from click.testing import CliRunner

from ptosim.client import connect
from ptosim.client.cli import main
from ptosim.engine.revisions import DEFAULT
from ptosim.service import examples

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def simulator():
    with connect() as client:
        yield client


@pytest.fixture(scope="module")
def own_rules(simulator):
    return {operation.name: operation.rules for operation in simulator.operations()}


@pytest.fixture(scope="module")
def later_rules(simulator):
    """Those that the default revision lacks."""
    known = {rule.id for rule in simulator.rules()}
    every = (rule for isa in simulator.revisions() for rule in simulator.rules(isa=isa))
    return {rule.id: rule for rule in every if rule.id not in known}


@pytest.fixture(scope="module")
def faults(simulator, later_rules):
    """What each rule's example meets, by the rule's id."""
    rules = [*simulator.rules(), *later_rules.values()]
    missing = [rule.id for rule in rules if not rule.example]
    assert not missing, "add an example to service/ptosim/service/examples, then `make docs`"
    run = simulator.run_scenarios("---\n".join(rule.example for rule in rules))
    assert {each.name: each.failures for each in run.scenarios if not each.passed} == {}
    return {rule.id: each.fault for rule, each in zip(rules, run.scenarios, strict=True)}


def test_every_example_breaks_its_rule(faults):
    assert [fault.rule for fault in faults.values()] == list(faults)


def test_no_example_is_spare(faults):
    files = Path(examples.__file__).parent.glob("*.yaml")
    assert sum(len(file.read_text("utf-8").split("---\n")) for file in files) == len(faults)


def test_messages_are_free_of_python(faults):
    python = re.compile(r"\b(True|False|None)\b|np\.|range\(|<\w+[. ]")
    assert [fault.message for fault in faults.values() if python.search(fault.message)] == []


def test_an_operation_lists_the_rules_that_it_broke(faults, own_rules, later_rules):
    general = {rule.id for rule in DEFAULT.general_rules}
    unlisted = {
        name
        for name, fault in faults.items()
        if name not in {*general, *later_rules} and name not in own_rules.get(fault.operation, ())
    }
    assert unlisted == {"payload.byte-offset", "payload.index-range"}  # only queries have these


def test_general_rules_belong_to_no_operation(own_rules):
    general = {rule.id for rule in DEFAULT.general_rules}
    groups = "assemble.", "catr.", "modifier.", "name.", "view."
    assert not any(name.startswith(groups) for names in own_rules.values() for name in names)
    assert {"allocation.pool-full", "assemble.shared-order", "view.shared-range"} <= general
    assert not any(name.startswith(("memory.", "matrix.", "operands.")) for name in general)


def test_a_scalar_rule_needs_its_operand(own_rules):
    def having(rule):
        return {name for name, rules in own_rules.items() if rule in rules}

    assert having("scalar.flag") == {"TCI", "TTRI", "TSORT", "TMRGSORT"}
    assert having("scalar.diagonal") == {"TTRI"}


def test_what_explain_shows_runs_as_it_stands(tmp_path):
    shown = CliRunner().invoke(main, ["explain", "assemble.overlap"]).output
    (file := tmp_path / "example.yaml").write_text(shown.partition("breaks it:")[2], "utf-8")
    result = CliRunner().invoke(main, ["run", str(file)])
    assert (result.exit_code, "1 passed" in result.output) == (0, True)


@pytest.mark.parametrize(("start", "fault"), [(0, "none"), (1, "{rule: payload.index-range}")])
def test_a_query_is_asked_after_the_program(simulator, start, fault):
    scenario = f"""
    given: {{gprs: {{a0: {start}}}}}
    assembly: TCI <Row=1, Col=4, U32>, a0, ->t<128B>
    query: {{check: index_within, tile: t#1, extent: 4}}
    expect: {{fault: {fault}}}
    """
    assert simulator.run_scenarios(scenario).passed


def test_the_pages_are_current():
    pages = runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]()
    stale = [path.name for path, text in pages.items() if path.read_text("utf-8") != text]
    assert not stale, "run `make docs`"
