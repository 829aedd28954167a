"""What goes into a tile, and what is shown of it."""

import numpy as np
import pytest
from playwright.sync_api import expect

_CALL = "async ([file, name, given]) => (await import(`./inspector/${file}`))[name](given)"
_LABELS = """async (info) => {
  const contents = new (await import("./inspector/contents.js")).Contents(info);
  return info.values[0].map((_, column) => contents.label(0, column, false));
}"""


def test_a_pe_outside_the_mask_is_shown_no_values(inspector):
    inspector.new_session(name="My kernel")
    inspector.give({"data_type": "U8", "values": [[7]], "pe_mask": "0011"})
    expect(inspector["#tile-grid"]).to_contain_text("PE0 holds no part of this tile")
    expect(inspector["#tile-grid canvas"]).to_have_count(0)
    expect(inspector["#download"]).to_be_disabled()
    inspector.click("PE2")
    assert inspector.row(1) == ["7"]
    names = [inspector.choose(pe).download("Download .npy") for pe in ("pe2", "pe3")]
    assert [each.suggested_filename for each in names] == [
        "My-kernel-t1-pe2.npy",
        "My-kernel-t1-pe3.npy",
    ]


def test_a_rounded_value_says_so(inspector):
    inspector.new_session()
    for data_type, labels in {
        "FP32": {123456.5: "123456.5", 1.00001: "≈1.00001", 0.1: "≈0.1", 1e-30: "≈1e-30"},
        "FP16": {0.1: "≈0.099976", 0.375: "0.375", 65504: "65504"},
        "FP64": {1 + 2**-52: "1.0000000000000002"},
    }.items():
        inspector.call("POST", "/tiles", data_type=data_type, values=[list(labels)])
        info = inspector.call("GET", "/tiles/t%231?values=true")
        assert inspector.page.evaluate(_LABELS, info) == list(labels.values())


@pytest.mark.full
def test_typed_rows_are_read_whole_or_refused(inspector):
    for text in (
        "1 2\r\n\r\n3 4\r\n",
        "\ufeff1,2\n3 , 4",
        "1\t2; 3\t4",
        "[1 2; 3 4]",
        "[1 2]\n[3 4]",
        "[[1, 2,], [3, 4],]",
        "array([[1, 2],\n       [3, 4]], shape=(2, 2), dtype=int8)",
    ):
        rows = inspector.page.evaluate(_CALL, ["rows.js", "rowsOf", text])
        assert rows == [["1", "2"], ["3", "4"]], text

    inspector.refusals_expected = True
    inspector.click("New tile")
    for text, complaint in {
        "[[1 2] [3 4] [5 6": "A [ is never closed",
        "1 2] [3 4]]": "A ] has no [",
        "[[1 2] 3 4]": "Put each row in brackets",
        "[[1 2] []]": "Row 1 has no values",
        "1,,3": "Row 0, column 1 is empty",
        "1\t\t3": "Row 0, column 1 is empty",
        "1 2\n3": "Row 1 has 1 columns; row 0 has 2.",
        "1 2\n3 x": "Row 1, column 1: ",
    }.items():
        inspector["[name=values]"].fill(text)
        inspector["[name=values]"].evaluate("field => field.form.requestSubmit()")
        assert complaint in inspector.settle()["#tile-dialog .complaint"].inner_text()
    assert inspector.slots == []


@pytest.mark.full
def test_odd_elements_can_be_seen_counted_and_found(inspector):
    values = np.zeros((128, 256), object)
    values[64:] = "-inf"
    values[0, :4] = "nan", "inf", "-inf", None
    values[100, 200] = "nan"
    inspector.new_session().give({"data_type": "FP16", "values": values.tolist()})
    inspector["#modes"].get_by_text("Heat map").click()
    counts = inspector["#counts button"]
    expect(counts).to_contain_text(["NaN: 2", "+∞: 1", "−∞: 16384", "undefined: 1"])

    counts.first.click()
    inspector.settle().expect_mark("#tile-grid", "cursor", 0, 0)
    assert len(set(inspector.colours(0, 1, 2, 3, 20))) == 5
    counts.first.click()
    cursor = inspector["#tile-grid .mark.cursor"]
    small = cursor.bounding_box()["width"]
    inspector.click("+")
    assert cursor.bounding_box()["width"] == 2 * small

    for control in "#modes :text('Hex')", "[data-key=pe1]", "#modes :text('Values')":
        inspector["#tile-grid"].hover()  # on the way there
        inspector[control].click()
        inspector.settle().expect_mark("#tile-grid", "cursor", 100, 200)
        expect(inspector["#readout"]).to_contain_text("t#1[100, 200] = NaN")
