"""Neither an unknown dimension nor another mistake hides an error, and neither invents one."""

import random

import pytest
from attrs import evolve

from ptosim.engine.check import check
from ptosim.engine.isa.commands import Dimension
from tests.check.test_soundness import knowledge, program
from tests.check.tools import errors, lint, verdict
from tests.conformance import cases

REVISIONS = "0.58.5", "0.59.0"


def cube(rows, columns, conversion):
    return f"TLOAD <LB0={columns}, LB1={rows}, FP16, {conversion}>, [a0, a1], ->t<1KB>"


def shared(number, rows, columns):
    return (
        f"TLOAD <LB0={columns}, LB1={rows}, LB2={columns}, FP16, PE0>, [a0, a1], ->S{number}<2KB>"
    )


def factors(k_of_a, k_of_b):
    return cube(16, k_of_a, "ND2M16"), cube(k_of_b, 8, "ND2N8")


PRODUCT = "TMATMUL <M=16, N=8, K=a3, FP16>, t#2, t#1, ->u<512B>"


@pytest.mark.parametrize("isa", REVISIONS)
def test_two_sources_that_no_k_suits(isa):
    (error,) = errors(lint(*factors(32, 16), PRODUCT, isa=isa))
    assert error.message.endswith(
        "source1 (right) in t#1 (made at line 2): expected 32×8, found 16×8. LB2 (K) is not known, "
        "but must give 32 to suit source0 (left); source0 has 32 valid columns. "
        "source0 is t#2, made at line 1."
    )
    assert verdict(*factors(32, 32), PRODUCT, isa=isa) == ["dimension"]


@pytest.mark.parametrize("isa", REVISIONS)
def test_two_shared_sources_that_no_k_suits(isa):
    product = "TMATMUL <M=16, N=32, K=a3, FP16>, S0, S1, ->u<2KB>"
    loads = shared(0, 16, 32), shared(1, 16, 16)
    assert verdict(*loads, product.replace("N=32", "N=16"), isa=isa) == ["cooperative.shared-shape"]
    assert verdict(loads[0], shared(1, 32, 32), product, isa=isa) == ["dimension"]


def test_a_result_is_known_where_only_one_value_lets_its_bundle_run():
    load = "TLOAD <Row=8, Col=32, FP32>, [a0, a1], ->t<1KB>"
    negate = "TNEG <LB0=32, LB1={}, LB2=32, FP32>, t#1, ->t<1KB>"
    assert verdict(load, negate.format("a3"), negate.format(8)) == ["dimension"]
    wrong = verdict(load, negate.format("a3"), negate.format(4))
    assert wrong == ["operands.valid-shape-mismatch", "dimension"]


def test_no_physical_width_fits_the_size():
    load = "TLOAD <LB0=5, LB1=3, LB2=a3, {}>, [a0], ->t<128B>"
    assert verdict(load.format("FP64")) == ["allocation.size"]
    assert verdict(load.format("FP32")) == ["dimension"]


def product(*commands, k=16):
    dimensions = f"C.B.DIMI 16, ->lb0; C.B.DIMI 8, ->lb1; C.B.DIMI {k}, ->lb2"
    return "\n".join(["BSTART.TMATMUL FP16", *dimensions.split("; "), *commands])


FPATR = "B.FPATR 0, 0, 0, 0, 0, 0, 0, 0, 0, 0"
LOCAL = "B.IOT t#2, t#1, mask=1111, last, ->u<512B>"
MISTAKES = {
    "header.mask-mismatch": [
        FPATR,
        "B.IOT t#2, mask=1100",
        "B.IOT t#1, mask=1111, last, ->u<512B>",
    ],
    "cooperative.mask": [FPATR, "B.IOS S0, mask=1100", "B.IOT t#2, mask=1100, last, ->u<512B>"],
    "header.repeated": [FPATR, "B.IOR [zero]", "B.IOR [zero]", LOCAL],
    "fpatr.transpose": ["B.FPATR 0, 0, 0, 0, 0, 0, 0, 0, 1, 0", LOCAL],
}


@pytest.mark.parametrize("rule", MISTAKES)
def test_a_mistake_in_the_header_hides_no_wrong_source(rule):
    for k_of_a, others in (16, []), (32, ["operand.valid-shape"]):
        found = verdict(shared(0, 16, 8), *factors(k_of_a, 16), product(*MISTAKES[rule]))
        assert sorted(found) == sorted([rule, *others])


def test_masks_that_disagree_are_one_mistake():
    commands = FPATR, "B.IOT t#2, mask=1100, last, ->u<512B>", "B.IOS S0, mask=1111"
    found = verdict(shared(0, 16, 8), *factors(16, 16), product(*commands))
    assert found == ["header.mask-mismatch"]


def test_a_bundle_that_no_pe_runs_breaks_only_the_rules_of_any_header():
    start, binding = "BSTART.VEC TADD, FP32", "B.IOT t#2, t#1, mask=0000, last, ->u<128B>"
    assert verdict(start, binding, "B.IOR [zero]", "B.IOR [zero]") == ["header.repeated"]


ONLY_BY_TRYING = {("v1/TEXTRACT/bundle-113", 1)}
"""Its LB1 is an offset and a number of rows, and each value breaks one of several rules."""


@pytest.mark.parametrize("count", [1, pytest.param(40, marks=pytest.mark.full)])
@pytest.mark.parametrize("file", cases.FILES)
def test_a_hidden_dimension_gives_an_error_just_where_no_value_helps(file, count):
    rng = random.Random(file)
    faulting = [c for c in cases.load(file) if "commands" in c and c["expect"].get("fault")]
    for case in rng.sample(faulting, count):
        whole, known = program(case, rng, 1), knowledge(case, rng, 1)
        registers = {n: word for n, word in known.scalars.registers.items() if n != 23}
        known = evolve(known, scalars=evolve(known.scalars, registers=registers))

        def illegal(at, command, whole=whole, known=known):
            commands = (*whole.commands[:at], command, *whole.commands[at + 1 :])
            return bool(errors(check(evolve(whole, commands=commands), known)))

        tiles = case["given"]["tiles"]
        extents = [x[name] for x in tiles for name in ("valid_rows", "valid_columns")]
        values = dict.fromkeys([*extents, *range(9), *(16 << n for n in range(8))])
        for at, given in enumerate(whole.commands):
            if isinstance(given, Dimension) and (case["id"], given.index) not in ONLY_BY_TRYING:
                tried = given, *(Dimension(given.index, value) for value in values)
                hopeless = all(illegal(at, each) for each in tried)
                assert illegal(at, Dimension(given.index, 0, register=23)) == hopeless, case["id"]
