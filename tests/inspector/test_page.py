"""The inspector in real Chromium, against a real server."""

import numpy as np
import pytest
import requests
from playwright.sync_api import expect

from tests.inspector.inspector import HOSTILE


def api(server, inspector):
    return f"{server.url}/v1/sessions/{inspector.session_id}"


def test_every_example_runs_on_the_first_click(inspector):
    # One element of each result, worked out from the example's own formulas.
    expected = {
        "Sort": (2, 0, "u#1[2, 0] = −∞ (0xff800000) ← source[2, 9]"),
        "Permute": (2, 5, "u#1[2, 5] = 162 (0xa2) ← right[2, 2]"),
        "Matmul": (0, 0, "m#1[0, 0] = -50 (0xc2480000)"),
        "A fault": (2, 5, "t#1[2, 5] = 16 (0x10)"),
        "Four PEs": (1, 1, "u#1[1, 1] = -2 (0xc0000000)"),
    }
    assert inspector["#examples button"].all_inner_texts() == [*expected, "A loop"]
    for title, (row, column, readout) in expected.items():
        inspector.click(title)
        assert ("no fault" in inspector["#verdict"].inner_text()) == (title != "A fault")
        assert inspector.read(row, column) == readout
    assert inspector.slots == ["u#1", "S0", "S1"]
    assert inspector.choose("pe3").read(0, 0) == "u#1[0, 0] = 48 (0x42400000)"
    inspector.click("Keep")
    inspector.run("TMATMUL_ACC <M=64, N=8, K=8, FP16>, U#1, S0, S1, ->M<512B>")
    assert inspector.read(0, 0) == "m#1[0, 0] = 96 (0x42c00000)"
    inspector.scenario()  # it needs each PE's own accumulator


def test_pointing_at_a_result_marks_its_origin(inspector):
    inspector.click("Permute")
    inspector["#tile-grid .scroller"].press("End")
    box = inspector["#tile-grid .mark.cursor"].bounding_box()
    inspector.page.mouse.move(box["x"] - box["width"] / 2, box["y"] + box["height"] / 2)
    inspector.expect_mark("[data-role=left]", "origin", 0, 11)
    expect(inspector[".mark.origin"]).to_have_count(1)

    inspector.new_tile("0x11223344 0x55667788", data_type="U32", layout="CUBE_M16")
    inspector.new_tile("0xaabbccdd 0xeeff0099", data_type="U32", layout="CUBE_M16")
    inspector.run(
        "addi zero, 0x102, ->a0\nBSTART.TEPL TPACK, U32\n"
        "B.IOT t#2, t#1, mask=1111, last, ->n<128B>\nB.IOR [a0]"
    )
    assert inspector.read(0, 1).endswith(
        "(0x00997788) ← bytes 0\N{EN DASH}1: low[0, 1], byte 2: high[0, 1], byte 3: zero"
    )


def test_a_fault_marks_its_line_and_element_and_links_to_its_rule(inspector):
    inspector.click("A fault")
    expect(inspector[".line.fault"]).to_have_attribute("data-line", "3")
    inspector.expect_mark("#tile-grid", "fault", 2, 5)
    assert "rule: tpermute.index-range" in inspector.scenario()
    inspector.page.get_by_role("link", name="tpermute.index-range").click()
    expect(inspector["#entry h2"]).to_have_text("tpermute.index-range")
    inspector["#entry"].get_by_role("link", name="TPERMUTE", exact=True).click()
    expect(inspector["#entry .lead"]).to_contain_text("Pick each byte")
    inspector["#search"].fill("GROUP tsort")
    inspector["#search"].press("Enter")
    expect(inspector["#entry h2"]).to_have_text("TSORT")
    inspector["#search"].press("Escape")
    expect(inspector["#reference"]).to_be_hidden()


def test_the_program_outlives_a_reload(inspector):
    inspector["#assembly"].fill("BSTOP // mine")
    inspector.page.reload()
    expect(inspector.settle()["#assembly"]).to_have_value("BSTOP // mine")


def test_stepping_marks_what_changed_and_rewind_takes_it_back(inspector, server):
    inspector.new_tile("1 2 3 4", data_type="S32")
    memory = f"{api(server, inspector)}/memory?address=64"
    requests.put(memory, b"before the store")
    inspector.run(
        "TADD <Row=1, Col=4, S32>, T#1, T#1, ->U<128B>\n"
        "TMUL <Row=1, Col=4, S32>, U#1, T#1, ->M<128B>\n"
        "C.BSTART.STD\naddi zero, 64, ->a0\n"
        "TSTORE <Row=1, Col=4, S32>, M#1, [a0]",
        "Step",
    )
    for line, changed in ("1", "u#1"), ("2", "m#1"):
        expect(inspector[".line.ran"]).to_have_attribute("data-line", line)
        expect(inspector[".slot.changed"]).to_have_text([changed])
        inspector["#assembly"].press("Control+Shift+Enter")
        inspector.settle()
    expect(inspector["#verdict"]).to_contain_text("with no fault.")
    expect(inspector[".line.ran"]).to_have_attribute("data-line", "5")
    assert "- [0x2, 0x8, 0x12, 0x20]" in inspector.scenario()

    inspector.click("Rewind")
    assert inspector.slots == ["t#1"]
    assert requests.get(f"{memory}&length=16").content == b"before the store"
    assert inspector.register("a0") == 0

    # Neither a pause's bundles nor the one that it leaves open are part of the next program.
    inspector.click("Step")
    inspector.run("addi zero, 64, ->a0\nTSTORE <Row=1, Col=4, S32>, T#1, [a0]")
    assert inspector.slots == ["t#1"]
    inspector.click("Keep")
    assert requests.get(f"{memory}&length=16").content == np.array([1, 2, 3, 4], "<i4").tobytes()


@pytest.mark.full
def test_typed_values_are_told_apart(inspector):
    inspector.new_tile("[[1.5, NaN, inf],\r\n [-inf, ?, -0]]", data_type="FP16", place="Shared")
    places = (0, 0), (0, 1), (0, 2), (0, 3), (1, 0), (1, 1), (1, 2)
    assert [inspector.read(*place).split(" = ")[1] for place in places] == [
        "1.5 (0x3e00)",
        "NaN (0x7e00)",
        "+∞ (0x7c00)",
        "padding, undefined",
        "−∞ (0xfc00)",
        "undefined",
        "-0 (0x8000)",
    ]
    inspector.new_tile(repr(np.arange(80, dtype=np.float32).reshape(2, 40)))  # its rows wrap
    assert inspector.read(1, 0) == "t#1[1, 0] = 40 (0x42200000)"
    inspector.new_tile("0xffffffffffffffff", data_type="U64", place="N")
    assert inspector.read(0, 0) == "n#1[0, 0] = 18446744073709551615 (0xffffffffffffffff)"


@pytest.mark.full
def test_a_64_kib_npy_file_goes_in_scrolls_and_comes_out(inspector, tmp_path):
    array = np.random.default_rng(1).integers(-128, 128, (256, 256), np.int8)
    np.save(tmp_path / "in.npy", array)
    inspector.new_tile(file=tmp_path / "in.npy")
    for mode in "hex", "heat", "values":
        inspector.tab(mode)
        inspector["#tile-grid .scroller"].press("Control+End")
        inspector.expect_mark("#tile-grid", "cursor", 255, 255)
        expect(inspector["#readout"]).to_contain_text(f"t#1[255, 255] = {array[-1, -1]} ")
    saved = np.load(inspector.download("Download .npy").path())
    np.testing.assert_array_equal(saved, array, strict=True)


def test_hostile_text_stays_text(inspector, server):
    inspector.refusals_expected = True
    inspector.run(f"BSTOP\n{HOSTILE}")
    expect(inspector["#verdict"]).to_contain_text(HOSTILE)
    expect(inspector[".line.fault"]).to_have_attribute("data-line", "2")
    inspector.new_tile("<b>bold</b>")
    expect(inspector["#tile-dialog .complaint"]).to_contain_text("<b>bold</b>")
    inspector.click("Cancel")
    for name, shown in ("operation", "#entry"), ("rule", "#entry"):
        inspector.open(f"{server.url}/#{name}={HOSTILE}")
        expect(inspector[shown]).to_contain_text("<img src=x id=planted")
        expect(inspector["#planted"]).to_have_count(0)
    inspector.new_session(name=HOSTILE)
    expect(inspector["#session :checked"]).to_contain_text(HOSTILE)
    expect(inspector["#planted"]).to_have_count(0)
