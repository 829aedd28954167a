"""What follows from rules being data: the lists, what a plan leaves, and reviews with gaps."""

import importlib
import pkgutil
import random

import numpy as np
import pytest

import ptosim.engine
from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.call import PARTS, Call
from ptosim.engine.bundle.checks import Phase
from ptosim.engine.bundle.facts import Reads
from ptosim.engine.bundle.header import DIMENSIONS, LB0, LB1
from ptosim.engine.bundle.plan import plan_bundle
from ptosim.engine.bundle.review import review
from ptosim.engine.isa.commands import DataAttributes, FixedPointAttributes, Start
from ptosim.engine.isa.controls import Pad
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.departures import Departure
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.revisions import DEFAULT, NAMES, named
from ptosim.engine.state.allocation import describe
from ptosim.engine.state.descriptor import Shape
from ptosim.engine.state.fault import Rule
from tests.conformance.cases import FILES, load, set_up
from tests.engine.driver import Driver
from tests.service.wire import InProcess
from tests.store.states import machine_of


def tile(data_type="FP32", rows=4, columns=8, layout="RowMajor"):
    described = describe(DataType[data_type], Shape(rows, columns), layout=Layout[layout])
    return {name: getattr(described, name) for name in PARTS} | {"contents_defined": True}


def bundle(op, sources, lb=(8, 4, 8), data_type="FP32", sizes=(128,), **more):
    start, *header, _ = Driver().commands(op, data_type, range(sources), sizes, lb, **more)
    return DEFAULT.find(op), 0, Bundle(start, tuple(header))


def broken(found):
    return [fault.rule.id for fault in found.faults]


def test_some_revision_has_every_rule_of_the_engine():
    floors = ("state", "bundle", "ops", "scalar", "revisions", "run")
    modules = pkgutil.walk_packages(ptosim.engine.__path__, "ptosim.engine.")
    names = [each.name for each in modules if each.name.split(".")[2] in floors]
    values = (x for name in names for x in vars(importlib.import_module(name)).values())
    listed = {rule for name in NAMES for rule in named(name).rules}
    assert {each.id for each in values if isinstance(each, Rule)} - listed == set()


@pytest.mark.parametrize(
    ("op", "rule", "listed"),
    [
        ("TMATMUL", "cooperative.mask", True),
        ("TGEMV", "cooperative.mask", False),
        ("TGEMV", "matrix.vector-rows", True),
        ("TMATMUL", "matrix.vector-rows", False),
        ("TMATMUL_ACC", "matrix.accumulator-size", True),
        ("TMATMUL", "matrix.accumulator-size", False),
        ("TDIVS", "scalar.zero-divisor", True),
        ("TADDS", "scalar.zero-divisor", False),
        ("TTRI", "scalar.diagonal", True),
        ("TCI", "scalar.diagonal", False),
    ],
)
def test_an_operation_lists_only_what_it_can_break(op, rule, listed):
    assert (DEFAULT.rules[rule] in DEFAULT.rules_of(DEFAULT.find(op))) == listed


def test_a_check_lists_what_it_reads():
    checks = DEFAULT.find("TDIVS").checks[Phase.sources]
    reads = {check.rule.id: {each.name: each.reads for each in check.reads} for check in checks}
    assert reads["schema.source-type"] == {
        "source.data_type": Reads.descriptors,
        "BSTART": Reads.header,
    }
    assert reads["scalar.zero-divisor"]["scalar0"] is Reads.registers
    assert reads["operand.encoding"]["source.payload"] is Reads.payload


@pytest.mark.parametrize(
    ("op", "data_type", "before", "after"),
    [
        ("TADD", "FP32", [], []),
        ("TROWSUM", "FP32", [], []),
        ("TDIV", "FP32", [], []),
        ("TDIV", "S32", [], ["payload.zero"]),
        ("TDIVS", "S32", ["scalar.zero-divisor"], []),
        ("TMULS", "TF32", ["operand.encoding", "scalar.encoding"], []),
    ],
)
def test_a_plan_keeps_once_each_check_that_needs_a_run(op, data_type, before, after):
    driver, count = Driver(), len(DEFAULT.find(op).sources)
    register = driver.tile(data_type, np.zeros((4, 8), np.uint32))
    source = driver.machine.state.tiles[0].registers[register].descriptor
    operation, pe, header = bundle(op, count, data_type=data_type)
    plan = plan_bundle(operation, header, pe, (source,) * count, frozenset())
    stages = plan.before, plan.after
    left = [[guard.check.rule.id for guard in stage.guards] if stage else [] for stage in stages]
    assert plan.kernel and left == [before, after]


def test_an_unknown_dimension_hides_only_the_rules_that_read_it():
    found = review(Call(*bundle("TROWSUM", 1), [tile("FP16", rows=8)], [LB1]))
    assert broken(found) == ["schema.source-type"]
    assert "data_type" not in found.results[0]  # either type may be the mistake
    found = review(Call(*bundle("TROWSUM", 1), [tile(rows=8)], [LB1]))
    assert (found.results[0]["data_type"], found.results[0]["valid_columns"]) == (DataType.FP32, 1)
    assert "valid_rows" not in found.results[0]


def test_the_known_half_of_a_shape_is_judged():
    source = tile(columns=5)
    assert broken(review(Call(*bundle("TROWSUM", 1), [source], [LB1]))) == ["schema.source-shape"]
    assert broken(review(Call(*bundle("TROWSUM", 1), [source], [LB0]))) == []


def test_each_independent_error_is_reported_once():
    wrong = bundle("TADDS", 2, (8, 64, 8), extra=[DataAttributes(saturating=True)])
    assert broken(review(Call(*wrong, [tile("FP16", 64), tile()]))) == [
        "bindings.source-count",
        "datr.field-not-applicable",
        "schema.source-type",
        "allocation.size",
    ]


def test_a_known_register_is_judged():
    call = *bundle("TDIVS", 1, data_type="S32", scalars=[0]), [{}]
    assert broken(review(Call(*call, gprs={2: 1 << 32}))) == ["scalar.zero-divisor"]
    assert broken(review(Call(*call, gprs={2: 1}))) == broken(review(Call(*call))) == []


@pytest.mark.parametrize("pad", Pad)
@pytest.mark.parametrize("allow", [frozenset(), frozenset({Departure.padding})])
def test_the_padding_departure_excuses_null_alone(pad, allow):
    driver, ones = Driver(allow=allow), np.ones((2, 2), np.float32)
    sources = [driver.tile("FP32", ones, layout) for layout in ("CUBE_M16", "CUBE_N8")]
    extra = DataAttributes(pad_value=pad), FixedPointAttributes()
    fault = driver.fault("TMATMUL", "FP32", sources, [128], (2, 2, 2), extra=extra)
    excused = bool(allow) and pad is Pad.Null
    assert [each.id for each in driver.machine.notices or ()] == ["departure.padding"] * excused
    if excused or pad is Pad.Zero:
        assert driver.read(driver.steps[-1].destinations[0], np.float32).tolist() == [[2, 2]] * 2
    else:
        assert fault.rule.id == "datr.field-not-applicable"


def recorded_bundles(rng, count):
    """A sample of the cases' bundles with whole Local sources, and each one's fault class."""
    caller = InProcess()
    cases = [case for name in FILES for case in load(name) if "commands" in case]
    for case in rng.sample(cases, min(count, len(cases))):
        session = set_up(caller, case)
        result = session.dispatch(commands=case["commands"][:-1])
        machine = machine_of(caller, session.id)
        session.delete_session()
        header, file = machine.bundle, machine.state.tiles[0]
        if result["fault"] or result["bundles"] or case["expect"].get("unspecified"):
            continue
        if header and isinstance(header.start, Start) and header.plain and header.pe_mask != 0:
            tiles = [file.registers[file.resolve(name)].descriptor for name in header.sources]
            if all(each.allocated for each in tiles):
                yield DEFAULT.select(header.start), header, tiles, case["expect"]["fault"]


@pytest.mark.parametrize("count", [300, pytest.param(10_000, marks=pytest.mark.full)])
def test_no_gap_makes_a_review_find_an_error_in_a_legal_bundle(count):
    rng = random.Random(count)
    recorded = list(recorded_bundles(rng, count))
    pool = [each for _, _, tiles, _ in recorded for each in tiles]
    assert len(recorded) > 200
    for operation, header, tiles, fault in recorded:
        for strangers in 0, 0, 0.5, 0.5:
            chosen = [rng.choice(pool) if rng.random() < strangers else each for each in tiles]
            known = [{k: getattr(x, k) for k in PARTS if rng.random() < 0.85} for x in chosen]
            unknown = [each for each in DIMENSIONS if rng.random() < 0.3]
            found = review(Call(operation, 0, header, known, unknown))
            assert fault or chosen != tiles or not found.faults, (operation.name, found.faults)
