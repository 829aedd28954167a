"""What a scenario means, through the call that runs it."""

import base64
import io
import json
from pathlib import Path

import jsonschema_rs
import ml_dtypes
import numpy as np
import pytest
import yaml

from ptosim.client import RequestError, connect
from ptosim.schema.scenarios import json_schema

ROOT = Path(__file__).parents[2]
NEGATE = """
given:
  gprs: {a0: [1, 2, 3, 4], a1: 010}
  tiles: [{data_type: FP16, values: [[1, 0, .nan]], columns: 4}]
  memory: [{address: 0x100, data_type: S16, values: [[1, -2], [3, 4]]}]
assembly: TNEG <FP16, ValidRow=1, ValidCol=3, Col=4, Zero>, t#1, ->u<128B>
"""
FAULTS = NEGATE.replace("<FP16", "<FP32")


def run(text):
    (result,) = connect().run_scenarios(text).scenarios
    return result


@pytest.mark.parametrize(
    "expect",
    [
        "tiles: [{tile: u#1, values: [-1, -0, .NaN]}]",
        "tiles: [{tile: 16, elements: [[0xbc00, 0x8000, 0xfe00, 0]]}]",
        "tiles: [{tile: u#1, values: [-1.0001, 0, nan], rtol: 2e-4}]",
        "tiles: [{tile: u#1, data_type: fp16, columns: 4, pe_mask: 1111}]",
        "memory: [{address: 0x102, data_type: U8, elements: [0xfe, 0xff, 3]}]",
        "memory: [{address: 0x104, data: AwA=}]",
        "gprs: {a0: [1, 2, 3, 4], a1: 10}",
        "flags: 0",
        "fault: none",
    ],
)
def test_passes(expect):
    assert run(f"{NEGATE}expect: {{{expect}}}").failures == []


@pytest.mark.parametrize(
    ("expect", "message"),
    [
        ("", "nothing is expected"),
        ("tiles: []", "nothing is expected"),
        ("tiles: [{tile: u#1}]", "nothing is expected"),
        ("tiles: [{tile: u#1, data_type: FP16, rtol: 1}]", "nothing is expected"),
        ("tiles: [{tile: u#2, values: [1]}]", "no tile u#2"),
        ("tiles: [{tile: u#1, values: [-1, 0, nan]}]", "1 of 3"),
        ("tiles: [{tile: u#1, values: [-1, null, 1]}]", "2 of 3"),
        ("tiles: [{tile: u#1, values: [-1, -0]}]", "expected 1×2 elements, found 1×3"),
        ("tiles: [{tile: u#1, values: [-1, 1e9, nan]}]", "outside the range of FP16"),
        ("tiles: [{tile: u#1, values: [-1.0001, 0, nan], rtol: 1e-5}]", "1 of 3"),
        ("tiles: [{tile: u#1, elements: [0xbc00, 0x8000, 0x7e00]}]", "1 of 3"),
        ("tiles: [{tile: t#1, elements: [0x3c00, 0, 0x7e00, 0]}]", "1 of 4"),
        ("tiles: [{tile: u#1, layout: NZ}]", "expected NZ, found RowMajor"),
        ("memory: [{address: 0, data_type: U8, length: 4}]", "nothing is expected"),
        ("gprs: {a0: [1, 2, 4, 3]}", "a0 = 0x4 on PE2, found 0x3"),
        ("flags: 16", "expected 16, found 0"),
        ("fault: {code: TileLegality}", "nothing faulted"),
    ],
)
def test_fails(expect, message):
    result = run(f"{NEGATE}expect: {{{expect}}}")
    assert not result.passed and message in result.failures[0].message


def test_as_people_save_it():
    assert run(f"\ufeffname:\n{NEGATE}expect:\xa0{{flags: 0}}".replace("\n", "\r\n")).passed


@pytest.mark.parametrize("style", [None, "'", '"', ">", "|"])
def test_as_a_program_writes_it(style):
    scenario = yaml.safe_load(f"{NEGATE}expect: {{flags: 0}}")
    for assembly in scenario["assembly"], f"{scenario['assembly']}\nBSTOP\n":
        entry = yaml.dump({"assembly": assembly}, default_style=style, width=40)
        assert run(f"{NEGATE.partition('assembly')[0]}{entry}expect: {{flags: 0}}").passed


def test_machine_code_needs_no_final_bstop():
    for text, passes in (NEGATE, True), (FAULTS, False):
        given, _, assembly = text.partition("assembly:")
        words = connect().assemble(assembly)
        assert run(f"{given}commands: {words}\nexpect: {{fault: none}}").passed == passes


def test_faults():
    assert run(FAULTS + "expect: {fault: {code: tilelegality, operation: TNEG, line: 1}}").passed
    for expect in "{fault: {rule: tmrgsort.unsorted}}", "{fault: none}", "{flags: 0}", "":
        assert not run(f"{FAULTS}expect: {expect}").passed


def test_a_program_that_waits_has_not_passed(session):
    program = """
        TLOAD <FP16, ND2M16, LB0=16, LB1=16>, ->t<512B>
        TMATMUL <FP16, M=16, N=16, K=16>, t#1, S3, ->u<1KB>
    """
    result = run(json.dumps({"assembly": program, "expect": {"fault": "none"}}))
    assert "line 3 to wait for S3" in result.failures[0].message
    with pytest.raises(RuntimeError, match="S3"):
        session.run(program)


def test_a_difference_has_its_place_bits_and_values(client):
    expect = "expect: {memory: [{address: 0x100, data_type: S16, values: [[1, -2], [3, -4]]}]}"
    reply = client.run_scenarios(f"{NEGATE}{expect}\n---{NEGATE}expect: {{flags: 0}}")
    assert (reply.passed, [each.passed for each in reply.scenarios]) == (False, [False, True])
    assert reply.scenarios[0].failures[0].differences[0].model_dump() == {
        "element": [1, 1], "address": 0x106,
        "expected": "-4", "expected_bits": "0xfffc", "actual": "4", "actual_bits": "0x0004",
    }  # fmt: skip


def test_what_yaml_would_misread():
    assert run("""
        given: {tiles: [{data_type: U8, values: [010], pe_mask: 0110}]}
        bundles:
          - op: TEXPANDS
            data_type: U8
            data_attributes: {pad_value: Null}
            lb0: 1
            lb2: 2
            tile_bindings: [{destination_hand: N, destination_size: 128, pe_mask: 1000}]
        expect:
          tiles:
            - {tile: t#1, values: [10], pe_mask: 6}
            - {tile: n#1, elements: [0, null], pe_mask: 8}
    """).passed


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (NEGATE + "expcet: {flags: 0}", "expcet: there is no such field; did you mean expect"),
        (NEGATE + "expect: {tiles: [{tile: u#1, vaules: [1]}]}", r"\[0\].vaules: .* mean values"),
        (NEGATE + "expect: {rtol: 1}", "expected tiles, gprs, memory, .*, fault$"),
        ("given: {tiles: {data_type: U8}}", "given.tiles: expected a list"),
        ("given: {tiles: [{values: [1 2]}]}", "expected a number, found '1 2'"),
        ("assembly:\n  BSTOP // hides the next\n  BSTOP", "line 2: YAML joins these lines"),
        ("assembly: >\n  BSTOP // hides the next\n  BSTOP", "line 1: YAML joins these lines"),
        ("# é\nname: TADD: x", r"\nname: TADD: x\n {10}\^"),
        ("given:\n\ttiles: []", "line 2: .* this is a tab"),
        (NEGATE + "expect: {fault: {}}", "a rule or a code"),
        (NEGATE + "expect: {fault: }", r"expect\.fault"),
        (NEGATE + "expect: {fault: {rule: tmrgsort.unsortd}}", "did you mean tmrgsort.unsorted"),
        (NEGATE + "expect: {memory: [{address: 0, data_type: U8, values: []}]}", "at least one"),
        (NEGATE + "expect: {memory: [{address: 0, data_type: U8, length: 0x7fffffffff}]}", "max_"),
        (NEGATE + "assembly: ''", "line 7: 'assembly' is given twice"),
        (NEGATE + "---\nname: x", "scenario 2: bundles: expected one of"),
        (NEGATE.replace("S16", "U8"), r"given.memory\[0\].values\[0\]\[1\]"),
        ('{"name": "a", "name": "b"}', "given twice"),
        ('{"name": "\\ud800", "assembly": ""}', "name"),
        ("given: {tiles: [{npy: x.npy}]}", "reads no files"),
        ("given: {memory: [{address: 0, npy: x.npy}]}", "reads no files"),
        (NEGATE + "expect: {tiles: [{tile: t#1, npy: x.npy}]}", "reads no files"),
        ("assembly_file: x.s", "reads no files"),
        ("name: !!python/name:int", "no tags"),
        ("# nothing\n", "no scenario"),
        ("a: [", "line 2"),
        ("\0", "control characters"),
        ("a: " + "[" * 40, "32 deep"),
        ("[" * 100_000, "depth|deep"),
        ("a: &a [*a]", "no anchor"),
        ("a: &a [1]\nb: &b [*a, *a]", "holds no alias"),
        (f"a: &a {'x' * 2000}\nb: [{'*a,' * 600}]", "aliases stand for at most"),
        ("a: 1\n---\n" * 1001, "1000 scenarios"),
    ],
    ids=lambda value: value[-30:],
)
def test_refused(text, message):
    with pytest.raises(RequestError, match=message):
        connect().run_scenarios(text)


def test_the_published_schema_is_fresh_and_fits_the_samples():
    published = (ROOT / "docs/scenario.schema.json").read_text()
    assert published == json_schema() + "\n", "run `make stubs`"
    validator = jsonschema_rs.validator_for(json.loads(published))
    for sample in yaml.safe_load_all(NEGATE.replace(".nan", "nan") + "---\nexpect: {fault: none}"):
        validator.validate(sample)
        assert not validator.is_valid(sample | {"expcet": {}})


@pytest.mark.parametrize(
    "text",
    [
        "[{assembly: '', expect: {flags: 0}}, {assembly: '', expect: {flags: '0X0'}}]",
        "name: 12\npe: ALL\ncommands: [0x0800]\nexpect: {fault: none, gprs: {A0: 0b0}}",
        "options: {tile_lifetime: RECYCLE}\nassembly: ''\n"
        "given: {tiles: [{data_type: fp32, layout: rowmajor, hand: u, pe_mask: 1100,"
        " values: [1e-4, NaN, -Inf, '0x10']}]}\n"
        "expect: {tiles: [{tile: U#1, values: [1e-4, nan, -inf, 16], rtol: 1e-3}]}",
        "given: {tiles: [{data_type: s8, pe_mask: 0110, values: [1]}]}\nassembly: ''\n"
        "expect: {tiles: [{tile: '0', pe: 1, pe_mask: '0110'}]}",
    ],
)
def test_the_published_schema_admits_what_runs(text):
    validator = jsonschema_rs.validator_for(json.loads(json_schema()))
    assert connect().run_scenarios(text).passed
    validator.validate(yaml.safe_load(text))


@pytest.mark.parametrize(
    "wrong", [[[{}]], [{"expcet": {}}], {"given": {"tiles": [{"data_type": "fp33"}]}}, 3]
)
def test_the_published_schema_refuses_what_does_not_run(wrong):
    assert not jsonschema_rs.validator_for(json.loads(json_schema())).is_valid(wrong)


def with_npy(array, version=None):
    np.lib.format.write_array(file := io.BytesIO(), array, version)
    return {"data": base64.b64encode(file.getvalue()).decode(), "format": "npy"}


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize(
    ("dtype", "given", "elements"),
    [
        (">f4", {}, [0x3F800000, 0xC0400000]),
        (ml_dtypes.float8_e5m2, {}, [0x3C, 0xC2]),
        (ml_dtypes.float8_e5m2, {"data_type": "E4M3"}, [0x38, 0xC4]),
        (ml_dtypes.float8_e5m2, {"data_type": "S8"}, [1, 0xFD]),
        (ml_dtypes.float8_e4m3fn, {"data_type": "E4M3"}, [0x38, 0xC4]),
        (np.dtype(ml_dtypes.bfloat16).newbyteorder(">"), {"data_type": "BF16"}, [0x3F80, 0xC040]),
    ],
)
def test_every_npy_file_that_numpy_writes_is_read(version, dtype, given, elements):
    tile = given | with_npy(np.float32([1, -3]).astype(dtype), version)
    expect = {"tiles": [{"tile": "t#1", "elements": elements}]}
    assert run(json.dumps({"given": {"tiles": [tile]}, "assembly": "", "expect": expect})).passed


@pytest.mark.parametrize("shape", [(3, 70_000), (700, 300)])
def test_a_difference_or_a_refusal_far_into_a_large_array_is_placed(shape):
    array, at = np.zeros(shape, np.float32), (shape[0] - 1, shape[1] - 2)
    array[at] = 1e9
    memory = {"address": 0, **with_npy(array)}
    (failure,) = run(json.dumps({"assembly": "", "expect": {"memory": [memory]}})).failures
    (found,) = failure.differences
    assert (found.element, found.address) == (list(at), array.nbytes - 8)
    for data_type in "FP16", "S16":
        given = {"memory": [memory | {"data_type": data_type}]}
        with pytest.raises(RequestError, match=rf"data\[{at[0]}\]\[{at[1]}\]: 1000000000"):
            run(json.dumps({"assembly": "", "given": given}))


def test_each_pe_can_be_given_its_own_contents():
    text = """
    pe: all
    given:
      tiles:
        - {index: 0, data_type: S32, values: [1, 2]}
        - {index: 0, pe: 2, data_type: S32, values: [3, 4]}
    assembly: TNEG <S32, Row=1, Col=2>, t#1, ->u<128B>
    expect:
      tiles: [{tile: u#1, pe: 1, values: [-1, -2]}, {tile: u#1, pe: 2, values: [-3, -4]}]
    """
    assert run(text).passed
    with pytest.raises(RequestError, match=r"tiles\[1\].data_type: expected S32"):
        run(text.replace("2, data_type: S32", "2, data_type: U32"))
