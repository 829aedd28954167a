"""A run is exact however it is reached, and costs nobody any work."""

from urllib.parse import urlencode

import pytest
import requests
from playwright.sync_api import expect

from tests.inspector.inspector import PHONE

TILE = {"data_type": "FP32", "values": [[3, 1, 2, 0]]}
PROGRAM = """TADD <FP32, LB0=4>, t#1, t#1, ->t<128B>
TMUL <FP32, LB0=4>, t#1, t#2, ->u<128B>
TSORT <FP32>, u#1, ->m<128B>, ->n<128B>"""
BROKEN = PROGRAM.replace("t#2", "t#9")
DIVIDE = "TDIV <S32, LB0=2>, t#1, t#1, ->u<128B>"


@pytest.fixture
def ready(inspector):
    inspector.new_session().give(TILE)
    return inspector


def expect_right_result(inspector):
    """Twice the square of each element, sorted, from one run of each line."""
    expect(inspector["#verdict"]).to_contain_text("with no fault.")
    assert inspector.slots == ["t#2", "t#1", "u#1", "m#1", "n#1"]
    assert inspector.row(4) == ["0", "2", "8", "18"]


def lose_replies(inspector, pattern, times):
    """The service gets these calls, and the page hears nothing."""

    def lose(route):
        route.fetch()
        route.abort()

    inspector.refusals_expected = True
    inspector.page.route(pattern, lose, times=times)


def scratch_copies(inspector):
    listed = requests.get(f"{inspector.origin}/v1/sessions?page_size=10000").json()["sessions"]
    return {each["session_id"] for each in listed if each["name"].startswith("Scratch")}


def test_no_line_runs_twice(ready):
    ready.run(BROKEN)
    expect(ready[".line.fault"]).to_have_attribute("data-line", "2")
    ready.run(PROGRAM)
    expect_right_result(ready)

    ready.click("Step")
    ready.run(f"{PROGRAM} // edited while paused")
    ready.double_click("Run")
    expect_right_result(ready)

    ready.click("Step")
    lose_replies(ready, "**/*:resume", times=3)
    ready.click("Step")
    expect(ready["#notice"]).to_contain_text("cannot be reached")
    lose_replies(ready, "**/*:resume", times=1)
    ready.click("Continue")
    expect_right_result(ready)


def test_a_verdict_is_only_ever_of_its_own_program(ready):
    ready.refusals_expected = True
    ready.run(PROGRAM)
    ready["#assembly"].fill("nonsense")
    expect(ready["#edited"]).to_be_visible()
    ready.click("Run")
    ready.choose(0)
    expect(ready["#verdict"]).to_contain_text("Not valid assembly")
    assert ready.slots == ["t#1"]


def test_each_change_is_made_once(ready):
    changes = []

    def note(request):
        if request.method != "GET":
            changes.append(request)

    ready.page.on("request", note)
    ready.click("New tile")
    ready["[name=values]"].fill("1")
    ready.double_click("Create")
    assert ready.slots == ["t#2", "t#1"]

    lose_replies(ready, "**/tiles", times=3)
    ready.new_tile("2")
    expect(ready["#tile-dialog .complaint"]).to_contain_text("Try again")
    ready.click("Create")
    assert ready.slots == ["t#3", "t#2", "t#1"]

    ready.double_click("Release")
    assert ready.slots == ["t#2", "t#1"]
    ready.double_click("Fork")
    assert sum(request.url.endswith(":fork") for request in changes) == 1
    ready.run("TSORT <FP32>, t#2, ->m<128B>, ->n<128B>")
    ready.double_click("Keep")
    assert ready.slots == ["t#2", "t#1", "m#1", "n#1"]
    ready.page.remove_listener("request", note)
    assert all(request.headers.get("idempotency-key") for request in changes)


def test_rewind_spares_another_clients_tile_and_leaves_no_copy(ready):
    others = scratch_copies(ready)
    ready.run(PROGRAM)
    assert scratch_copies(ready) - others
    ready.call("POST", "/tiles", hand="U", **TILE)
    ready.double_click("Rewind")
    assert ready.slots == ["t#1", "u#1"]
    expect(ready["#notice"]).to_be_hidden()
    assert scratch_copies(ready) <= others


@pytest.mark.full
def test_a_register_that_is_used_again_is_not_taken_for_its_old_tile(inspector):
    inspector.new_session(tile_lifetime="recycle").give({"data_type": "S32", "values": [[1, 0]]})
    inspector.run(DIVIDE)
    inspector.click("Keep")
    expect(inspector[".slot.blamed"]).to_have_count(1)
    inspector.click("Release")
    inspector.new_tile("1 1", data_type="S32")
    expect(inspector[".slot.blamed, .mark.fault, #verdict [data-key=blamed]"]).to_have_count(0)

    inspector.run("TADD <S32, LB0=2>, t#1, t#1, ->t<128B>\n" * 17)
    rows = inspector["#bundles .row"]
    expect(rows.nth(0)).to_have_text("1TADDgone→gone")
    rows.nth(1).get_by_role("button").last.click()
    assert inspector.settle().row(1) == ["4"]

    # The destination that breaks a rule here would have taken the oldest tile's register.
    inspector.click("Keep")
    inspector.run("TADD <FP16, LB0=2>, t#1, t#1, ->t<128B>")
    expect(inspector[".fault-card"]).to_contain_text("destination0")
    expect(inspector[".slot.blamed, #verdict [data-key=blamed]"]).to_have_count(0)


@pytest.mark.full
def test_a_scenario_expects_every_gpr(ready):
    for pe in "0", "2":
        ready["#start"].select_option(pe)
        ready.run("addi zero, 5, ->a0\naddi zero, 0, ->a1")
        text = ready.scenario()
        assert not ready.passes(text.replace("zero, 5", "zero, 6"))
        assert not ready.passes(text.replace("zero, 0", "zero, 1"))


@pytest.mark.full
def test_a_scenario_that_fails_gives_the_services_reason(ready):
    ready.call("POST", ":dispatch", assembly="addi zero, 7, ->t")  # no scenario gives a queue
    ready.run("addi t#1, 0, ->a0")
    ready.click("Copy as scenario")
    expect(ready["#copy-note"]).to_contain_text("no fault is expected")
    expect(ready["#copy-note"]).to_contain_text("t#1")


@pytest.mark.full
def test_an_example_costs_no_work(inspector):
    inspector["#assembly"].fill("// typed with no session")
    inspector.click("Sort")
    example = inspector.session_id
    inspector.click("Permute")
    inspector.click("Sort")
    assert inspector.session_id == example
    inspector["#go-back"].click()
    expect(inspector["#assembly"]).to_have_value("// typed with no session")

    inspector.click("Sort")
    inspector.call("POST", "/tiles", hand="N", **TILE)
    inspector.click("Sort")
    assert inspector.session_id != example
    inspector["#assembly"].fill("// mine")
    inspector.click("Sort")
    assert inspector.slots == ["t#1", "u#1", "m#1"]
    inspector["#go-back"].click()
    expect(inspector["#assembly"]).to_have_value("// mine")
    inspector["#session"].select_option(example)
    assert inspector.settle().slots == ["t#1", "n#1"]


def test_a_links_program_runs_and_gives_the_editor_back(ready):
    ready["#assembly"].fill("// mine")
    ready.open(f"{ready.page.url}&{urlencode({'program': PROGRAM})}")
    expect_right_result(ready)
    ready["#go-back"].click()
    expect(ready["#assembly"]).to_have_value("// mine")


def test_a_new_fault_comes_into_sight(ready):
    sound = "TADD <FP32, LB0=4>, t#1, t#1, ->u<128B>\n\n\n" * 15
    ready.run(sound)
    ready["#bundles .row"].last.scroll_into_view_if_needed()
    ready.run(sound + BROKEN)
    expect(ready[".fault-card"]).to_be_in_viewport(ratio=1)
    expect(ready[".line.fault"]).to_be_in_viewport()

    ready.page.set_viewport_size(PHONE)
    ready.click("Rewind")
    ready.page.evaluate("scrollTo(0, 0)")
    ready["#assembly"].press("Control+Enter")
    expect(ready[".fault-card"]).to_be_in_viewport(ratio=0.95)


@pytest.mark.full
def test_a_scenario_gives_a_predicate_cell_its_basis(inspector):
    session = requests.post(f"{inspector.origin}/v1/sessions", json={"isa": "0.58.6"}).json()
    inspector.open(f"{inspector.origin}/#session={session['session_id']}")
    cell = {"storage_kind": "PredicateCell", "predicate_basis": "FP32", "layout": "CUBE_M16"}
    inspector.give({"data_type": "U8", "values": [[1, 0]], **cell})
    inspector.run("addi zero, 5, ->a0")
    assert "predicate_basis: FP32" in inspector.scenario()
