"""Finding an operation or a rule."""

from playwright.sync_api import expect

from tests.inspector.inspector import PHONE


def test_search_takes_assembly_spellings_and_puts_names_first(inspector):
    inspector.open(f"{inspector.origin}/#operation=TADD")
    names = inspector["#entries b"]
    for query, first in {
        "TMATMUL.ACC": "TMATMUL_ACC",
        "mgather.mask": "MGATHER_MASK",
        "tmatmul": "TMATMUL",
        "index-range": "index-range",
    }.items():
        inspector["#search"].fill(query)
        assert names.first.inner_text().endswith(first)
    inspector["#search"].fill("E4M3")
    assert "TADD" in names.all_inner_texts()


def test_the_list_takes_arrow_keys_and_leaves_a_phone_room_to_read(inspector):
    inspector.page.set_viewport_size(PHONE)
    inspector.open(f"{inspector.origin}/#operation=TADD")
    inspector["#search"].fill("tmatmul")
    second = inspector["#entries b"].nth(1).inner_text()
    for key in "ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp", "Enter":
        inspector.page.keyboard.press(key)
    expect(inspector["#entry h2"]).to_have_text(second)
    box = inspector["#entry"].bounding_box()
    assert box["width"] > 0.85 * PHONE["width"] and box["height"] > PHONE["height"] / 2


def test_the_reference_is_that_of_the_sessions_revision(inspector):
    for isa, entry in ("0.58.5", "There is no operation TLEA in 0.58.5"), ("0.59.0", "rests on"):
        inspector.new_session(isa=isa).open(f"{inspector.page.url}&operation=TLEA")
        expect(inspector["#entry"]).to_contain_text(entry)
        inspector.click("Close")
