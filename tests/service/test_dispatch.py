import pytest

from tests.service.programs import BROKEN_SORT, SORT, SORT_TEXT, sortable
from tests.service.wire import Refused

EVERY_RECORD = {
    "op": "TMATMUL",
    "data_type": "FP16",
    "data_attributes": {"data_type": "FP32", "pad_value": "Max", "rounding_mode": "RTZ"},
    "fixed_point_attributes": {"relu_mode": 1, "trans_b": True},
    "control_attributes": {"atomic": True},
    "hint_attributes": {"temperature": 2},
    "lb0": 300,
    "lb2": {"gpr": "a1", "immediate": 4},
    "shared_bindings": [{"shared_id": 5, "subview": {"size_code": 256, "immediate": 2}}],
    "tile_bindings": [
        {
            "source0": "u#2",
            "source1": "t#1",
            "destination_hand": "N",
            "destination_size": 1024,
            "source1_subview": {"size_code": 1, "gpr": "a0"},
            "assemble": {"init": True, "size_code": 2048},
        }
    ],
    "scalar_binding": {"source0": "a2", "source1": 5},
}
# The same bundle, from the field positions in the ISA's catalog of command forms.
EVERY_WORD = [
    0x31181 | 4 << 27,
    0x1023 | 1 << 20 | 1 << 27 | 2 << 15,
    0x2023 | 1 << 23 | 1 << 8,
    0x23 | 1 << 17,
    0x33 | 2 << 17,
    0x43 | 300 << 20,
    0x2043 | 3 << 15 | 4 << 20,
    0x1013 | 5 << 20 | 7 << 9,
    0x53 | 2 << 20 | 2 << 7,
    0x4013 | 17 << 20 | 0 << 26 | 3 << 7 | 4 << 15 | 7 << 9 | 1 << 19,
    0x53 | 1 << 31 | 2 << 15 | 1 << 7,
    0x1053 | 1 << 31 | 5 << 7,
    0x13 | 4 << 15 | 5 << 20,
]


def test_every_form_of_a_program_sorts(api):
    words = api.assemble(assembly=SORT_TEXT + "BSTOP")["commands"]
    code = b"".join(bytes.fromhex(word[2:])[::-1] for word in words)
    text = api.disassemble(code=code, dialect="linx64")["assembly"]
    assert api.assemble(assembly=text)["commands"] == words
    programs = {"bundles": [SORT], "commands": words, "code": code, "assembly": SORT_TEXT}
    for form, program in programs.items():
        session = sortable(api)
        (bundle,) = session.dispatch(**{form: program})["bundles"]
        assert (bundle["sources"], bundle["destinations"]) == ([0], [16, 32])
        assert (session.values("u#1"), session.values("m#1")) == ([[0, 1, 2, 3]], [[3, 1, 2, 0]])


def test_records_and_words_open_the_same_bundle(api):
    by_words, by_records, again = api.session(), api.session(), api.session()
    assert by_words.dispatch(commands=[f"{word:08x}" for word in EVERY_WORD])["fault"] is None
    shown = by_words.get_bundle()
    assert shown["bundle"]["tile_bindings"][0]["assemble"]["size_code"] == 5
    assert by_records.bind_bundle(bundle=EVERY_RECORD) == shown
    assert again.bind_bundle(bundle=without_nulls(shown["bundle"])) == shown


def without_nulls(value):
    if isinstance(value, dict):
        return {key: without_nulls(each) for key, each in value.items() if each is not None}
    return list(map(without_nulls, value)) if isinstance(value, list) else value


def test_a_bound_bundle_runs_when_it_is_committed(api):
    session = sortable(api)
    session.bind_bundle(bundle=BROKEN_SORT)
    session.drop_bundle()
    assert session.commit_bundle()["fault"]["rule"] == "header.no-bundle"
    session.bind_bundle(bundle=BROKEN_SORT)
    session.bind_bundle(bundle=SORT)
    assert len(session.list_tiles()["tiles"]) == 1
    assert session.commit_bundle()["bundles"][0]["destinations"] == [16, 32]
    assert session.get_bundle()["bundle"] is None


def test_a_fault_is_a_result_and_earlier_bundles_stand(api):
    session = sortable(api)
    result = session.dispatch(bundles=[SORT] * 9 + [BROKEN_SORT, SORT])
    fault = result["fault"]
    assert (fault["code"], fault["operand"], fault["bundle_index"]) == ("TileLegality", "LB0", 9)
    assert fault["bundle"]["lb0"]["immediate"] == 65
    assert [each["destinations"][0] for each in result["bundles"]] == list(range(16, 25))
    assert api.get_rule(id=fault["rule"])["sentence"] in fault["message"]
    assert session.get_fault()["fault"]["message"] == fault["message"]
    session.clear_fault()
    assert session.get_fault()["fault"] is None


@pytest.mark.parametrize(
    ("ending", "line"),
    [("", 4), ("BSTOP", 4), (SORT_TEXT, 4), ("C.B.DIMI 1, ->lb0", 8), (".word 0xffff6f81", 8)],
)
def test_a_fault_in_text_gives_its_line(rest, ending, line):
    text = f"{SORT_TEXT}{SORT_TEXT}C.B.DIMI 65, ->lb0\n{ending}"
    assert sortable(rest).dispatch(assembly=text)["fault"]["line"] == line


def test_check_only_and_an_unimplemented_instruction_change_nothing(api):
    session = sortable(api)
    before = session.state()
    result = session.dispatch(bundles=[SORT, BROKEN_SORT], check_only=True)
    assert len(result["bundles"]) == 1 and result["fault"]
    words = api.assemble(assembly=f"{SORT_TEXT}BSTOP\naddtpc 0, ->a0")["commands"]
    with pytest.raises(Refused) as refused:
        session.dispatch(commands=words)
    error = refused.value.error
    assert refused.value.status in (501, "UNIMPLEMENTED", None)
    assert (error["reason"], error["command"]) == ("UNIMPLEMENTED", len(words) - 1)
    assert session.state() == before


def test_a_trace_gives_operands_and_origins(api):
    (bundle,) = sortable(api).dispatch(assembly=f"\n{SORT_TEXT}", origins=True)["bundles"]
    (run,) = bundle["trace"]["runs"]
    assert (bundle["trace"]["line"], run["scalars"]) == (2, {"flag0": 0})
    assert [each["tile"]["data_type"] for each in run["destinations"]] == ["FP32", "U32"]
    assert run["origins"]["column"] == [3, 1, 2, 0]


def test_all_pes_run_on_their_own_registers(api):
    session = api.session()
    session.write_memory(address=0, data=bytes(range(64)))
    for pe in range(4):
        session.write_gprs(pe=pe, gprs={"a0": 8 * pe, "a1": 4})
    load = {"op": "TLOAD", "data_type": "U8", "lb0": 2, "lb1": 1, "lb2": 2}
    load["tile_bindings"] = [{"destination_size": 128}]
    load["scalar_binding"] = {"source0": "a0", "source1": "a1"}
    (bundle,) = session.dispatch(bundles=[load], pe="all", trace=True)["bundles"]
    assert [session.values(0, pe=pe) for pe in range(4)] == [[[n, n + 1]] for n in (0, 8, 16, 24)]
    assert bundle["trace"]["runs"][3]["accesses"] == [{"kind": "load", "address": 24, "length": 2}]


def test_a_matrix_bundle_waits_for_its_shared_tile(api):
    session = api.session()
    session.allocate_tile(data_type="FP16", layout="CUBE_M16", values=[[1] * 16] * 16)
    bundle = {"op": "TMATMUL", "data_type": "FP16", "lb0": 16, "lb1": 16, "lb2": 16}
    bundle["fixed_point_attributes"] = {}
    bundle["shared_bindings"] = [{"shared_id": 7}]
    bundle["tile_bindings"] = [{"source0": "t#1", "destination_size": 1024}]
    result = session.dispatch(bundles=[bundle, SORT])
    assert (result["fault"], result["bundles"]) == (None, [])
    assert (result["waiting"]["shared_id"], result["waiting"]["bundle_index"]) == (7, 0)
    session.allocate_tile(shared_id=7, data_type="FP16", values=[[2] * 16] * 16)
    (done,) = session.commit_bundle(trace=True)["bundles"]
    assert done["shared_sources"] == [7]
    assert [each["name"] for each in done["trace"]["runs"][0]["sources"]] == ["source0", "S7"]
    assert session.values("t#1") == [[32] * 16] * 16


def test_the_direct_form_takes_named_controls(api):
    session = api.session()
    session.allocate_tile(data_type="FP32", values=[[1.75, 300]], capacity_bytes=512)
    session.allocate_tile(data_type="U8", valid_rows=1, valid_columns=2, capacity_bytes=128)
    operands = {"destination0": "t#1", "source0": 0}
    operands["numeric_control"] = {"rounding_mode": "rtz", "saturating": True}
    assert session.dispatch(instruction={"op": "tcvt", "operands": operands})["fault"] is None
    assert session.values(1) == [[1, 255]]


def test_a_false_query_gives_the_first_offending_element(api):
    result = sortable(api).query(check="nonzero", tile="t#1")
    assert (result["answer"], result["cause"]["element"]) == (False, [0, 3])


def test_the_reference_lists_each_operation_with_its_rules(api):
    operations = {each["name"]: each for each in api.list_operations()["operations"]}
    rules = {rule["id"] for rule in api.list_rules()["rules"]}
    assert operations["TUNPACK"]["selector"] == 0x78
    assert "tmrgsort.unsorted" in operations["TMRGSORT"]["rules"]
    assert all(set(each["rules"]) <= rules for each in operations.values())
