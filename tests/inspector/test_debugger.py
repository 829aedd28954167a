"""Whole programs: files, breakpoints, steps in both directions, memory, warnings and links."""

import re

import numpy as np
import pytest
import yaml
from playwright.sync_api import expect

from ptosim.client import connect
from tests.inspector.inspector import HOSTILE, PHONE
from tests.loader.elves import FUNC, executable, note

SQUARES = """\
_start:
    C.BSTART.SYS
    ssrget 0x26, ->s0
    addtpc %tpcrel_hi(x), ->t
    addi t#1, %tpcrel_lo(x), ->a0
    addi a0, 32, ->a1
.Lrow:
    TLOAD <Row=1, Col=4, FP32>, [a0], ->T<128B>
    TMUL <Row=1, Col=4, FP32>, T#1, T#1, ->U<128B>
    TSTORE <Row=1, Col=4, FP32>, U#1, [a0]
    C.BSTART.STD COND, .Lrow
    addi a0, 16, ->a0
    setc.ne a0, a1
    C.BSTART.STD
    hl.liu 0x10000000, ->x0
    addi s0, '0', ->t
    sbi t#1, [x0, 0]
    .data
x:  .float 1, 2, 3, 4, 5, 6, 7, 8
"""
"""Each PE squares x in place, and prints its number."""

APART = """\
_start:
    C.BSTART.SYS
    ssrget 0x26, ->s0
    C.BSTART.STD COND, .Lboth
    setc.eq s0, zero
    TEXPANDS <Row=1, Col=2, S32>, [zero], ->T<128B>
.Lboth:
    TEXPANDS <Row=1, Col=2, S32>, [s0], ->T<128B>
    C.BSTART.STD COND, .Lend
    setc.eq s0, zero
    TDIV <Row=1, Col=2, S32>, T#1, T#2, ->U<128B>
.Lend:
    C.BSTART.STD
"""
"""PE0 has its number in register 0. The others have zeros there, and divide by them."""


@pytest.fixture
def squares(inspector, tmp_path):
    """As a Windows editor saves it, and dropped on the page."""
    path = tmp_path / "squares.s"
    path.write_text(SQUARES, "utf-8-sig", newline="\r\n")
    return inspector.drop(path)


def alone(inspector):
    inspector["#start"].select_option("pes=1")
    return inspector


def places(inspector):
    return [each.split(" · ")[0] for each in inspector["#pes .place"].all_inner_texts()]


def test_breakpoints_and_steps_go_both_ways(squares):
    expect(squares["#verdict"]).to_contain_text("Paused at the start.")
    squares.toggle_breakpoint(7)  # a label stands for the line after it
    for _ in range(2):
        squares.click("Continue")
        assert places(squares) == ["line 8", "line 2", "line 2", "line 2"]
    assert squares.slots == ["t#1", "u#1"]
    squares.step("bundle")
    assert (squares.lines("ran"), squares.lines("here"), squares.row(2)) == ([8], [9], ["5", "6"])
    squares.step("bundle", "Back")
    assert (squares.lines("ran"), squares.slots) == ([10], ["t#1", "u#1"])

    before = squares.register("a0")
    squares.step("instruction")
    assert squares.register("a0") == before + 16
    expect(squares["#registers .changed dt"]).to_have_text(["a0"])
    squares.step("instruction", "Back")
    assert squares.register("a0") == before
    squares.step("instruction")
    for line in 12, 10:  # to the start of its own block, and then of the one before
        squares.step("block", "Back")
        assert (squares.lines("here"), squares.register("a0")) == ([line], before)

    squares.choose("pe2").step("block")
    assert places(squares) == ["ended", "ended", "line 3", "line 2"]
    expect(squares["#output"]).to_have_text("01")
    squares.step("instruction")
    assert squares.register("s0") == 2


def test_a_breakpoint_moves_with_its_line(inspector):
    inspector["#assembly"].fill("addi zero, 1, ->a0\naddi zero, 2, ->a0")
    inspector["#assembly"].press("F9")
    inspector["#assembly"].press("Control+Home")
    inspector["#assembly"].press("Enter")
    assert inspector.lines("breakpoint") == [3]
    inspector.toggle_breakpoint(2)
    for button, a0 in ("Run", 0), ("Continue", 1):
        inspector.click(button)
        assert inspector.register("a0") == a0


@pytest.mark.full
def test_an_endless_program_can_be_paused(inspector):
    inspector.page.route("**/*:resume", shorten_the_survey)
    inspector["#assembly"].fill("1: C.BSTART.STD DIRECT, 1b\naddi a0, 1, ->a0")
    inspector["#run"].click()
    inspector.click("Pause")
    expect(inspector["#verdict"]).to_contain_text("Paused after")
    expect(inspector.tab("warnings")["#warnings"]).to_contain_text("Only the first 10 steps")


def shorten_the_survey(route):
    fields = route.request.post_data_json
    route.continue_(post_data=fields | ({"max_steps": 10} if fields.get("warnings") else {}))


def test_each_pe_shows_its_own_tiles_and_only_one_is_blamed(inspector):
    inspector.run(APART)
    assert places(inspector)[:2] == ["ended", "faulted at line 11"]
    expect(inspector[".slot.blamed"]).to_have_text(["t#2"])
    assert inspector.choose(1).row(1) == ["1"]
    assert (inspector.choose("pe0").slots, inspector.row(1)) == (["t#1"], ["0"])
    expect(inspector[".slot.blamed, .mark.fault"]).to_have_count(0)
    inspector.click("Keep")
    inspector.choose("pe0").click("Release")
    assert inspector.slots == []
    assert inspector.choose("pe1").slots == ["t#2", "t#1"]


def test_memory_is_shown_by_symbol_and_compared_with_a_file(squares, tmp_path):
    alone(squares).click("Run")
    squares["#symbols"].select_option("x")
    assert squares.settle().row(8) == [str(n * n) for n in range(1, 9)]
    squares.look_at(where="x+4", data_type="U16", columns=2)
    assert re.fullmatch(r"x\+4\[1, 1\] = 16656 \(0x4110\) at 0x\w+a", squares.read(1, 1))
    squares.look_at(where="nowhere")
    expect(squares["#tile-grid"]).to_contain_text("neither an address nor a symbol")

    golden = np.arange(1.0, 9).reshape(2, 4) ** 2
    golden[0, 1], golden[1, 2] = np.nextafter(np.float32(4), 5, dtype="f4"), 50
    np.save(tmp_path / "golden.npy", golden)
    squares.look_at(where="x", data_type="FP32")
    squares.drop(tmp_path / "golden.npy")
    expect(squares["#comparison"]).to_contain_text("golden.npy: 2 of 8 elements differ.")
    squares.click("Largest error: -1 (262,144 ULP) at [1, 2]")
    squares.expect_mark("#tile-grid", "cursor", 1, 2)
    squares.click("Next")
    expect(squares["#readout"]).to_contain_text("4, expected ≈4.0000005, off by -4.77e-7 (1 ULP)")
    assert len(set(squares.colours(-1, 0, 1))) == 2

    squares.tab("tile").drop(tmp_path / "golden.npy")
    expect(squares["#comparison"]).to_contain_text("golden.npy is 2×4, and this is 1×4.")


@pytest.mark.full
def test_inputs_reach_the_program_and_its_scenario(squares, tmp_path):
    np.save(tmp_path / "in.npy", np.float32([[-3, 0.5]]))
    alone(squares).click("Inputs")
    squares["[name=gprs]"].fill("a5 = x, a6=0x10")
    squares["#inputs-form [name=file]"].set_input_files(tmp_path / "in.npy")
    squares["#inputs-form [name=where]"].fill("x")
    squares.click("Save")
    squares.click("Run")
    assert squares.tab("memory").row(3) == ["9", "0.25", "9"]
    assert (squares.register("a5"), squares.register("a6")) == (squares.register("a1") - 32, 16)
    assert not squares.passes(squares.scenario().replace("TMUL", "TADD"))


def test_the_whole_runs_warnings_mark_their_lines_from_the_start(inspector):
    inspector["#assembly"].fill(SQUARES.replace("0x26", "0x802"))
    alone(inspector).step("instruction")
    inspector.tab("warnings")
    assert inspector.lines("warning") == [3]
    inspector["#warnings"].get_by_role("link", name="departure.peid").click()
    expect(inspector["#entry h2"]).to_have_text("departure.peid")
    inspector.click("Close")
    inspector.run("hl.liu 0x100000, ->a0\nTLOAD <Row=1, Col=4, FP32>, [a0], ->T<128B>")
    expect(inspector["#line-labels [data-line='2']"]).to_have_text("memory.unwritten-read")


def test_the_pools_chart_leads_to_its_peak(squares):
    squares.tab("pools")
    expect(squares["#charts figcaption"]).to_have_text([f"PE{pe}peak 256 B" for pe in range(4)])
    squares["[data-pool=PE1] button"].click()
    assert places(squares.settle()) == ["ended", "line 10", "line 2", "line 2"]
    expect(squares["#file-title"]).to_have_text("Tiles of PE1")


@pytest.mark.full
def test_a_link_carries_the_program_to_its_pause_with_no_session(squares):
    squares.toggle_breakpoint(12)
    squares.click("Continue")
    squares.click("Link")
    link, verdict = squares["#copy-text"].input_value(), squares["#verdict .next"].inner_text()
    squares.click("Done")
    squares.call("DELETE")
    squares.refusals_expected = True
    squares.page.goto("about:blank")
    squares.open(link)
    expect(squares["#verdict .next"]).to_have_text(verdict)
    expect(squares["#notice"]).to_contain_text("runs on an empty one")
    assert (squares.lines("breakpoint"), squares.lines("here")) == ([12], [12])
    assert squares.call("GET")["tile_lifetime"] == "last_use"
    squares.open(link[:-20])
    expect(squares["#notice"]).to_contain_text("Was the link cut short?")


@pytest.mark.full
def test_a_phone_has_nothing_out_of_reach(squares):
    squares.page.set_viewport_size(PHONE)
    squares.step("bundle")
    for view in "tile", "memory", "pools":
        squares.tab(view)
        assert squares.page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_an_elf_file_is_listed_and_debugged_under_its_own_revision(inspector, tmp_path):
    with connect() as client:
        words = client.assemble("C.BSTART.STD\naddi zero, 1, ->a0\nC.BSTART.STD\nlwi [a0, 0], ->a1")
    symbols = [("_start", 1, 0x10000, 6, FUNC), (HOSTILE, 1, 0x10006, 6, FUNC)]
    text = " ".join(word[2:] for word in words)
    (tmp_path / "a.out").write_bytes(executable(text, note("0.58.7"), symbols=symbols))
    inspector["#open-file-input"].set_input_files(tmp_path / "a.out")
    assert inspector.settle().call("GET")["isa"] == "0.58.7"
    expect(inspector["#assembly"]).not_to_be_editable()
    listing = inspector["#assembly"].input_value().split("\n")
    inspector["#symbols"].select_option(HOSTILE)
    inspector["#assembly"].press("F9")
    inspector.click("Continue")
    assert places(inspector)[0] == f"{HOSTILE}+0x2"
    inspector.click("Continue")
    (line,) = inspector.lines("fault")
    assert listing[line - 1].endswith("lwi [a0, 0], ->a1")
    assert "rule: " in inspector.scenario()
    inspector.page.reload()
    inspector.settle().click("Run")
    expect(inspector["#verdict"]).to_contain_text("Paused at a breakpoint after 3 steps.")
    expect(inspector["#planted"]).to_have_count(0)

    inspector.refusals_expected = True
    (tmp_path / "cut.elf").write_bytes(executable()[:70])
    expect(inspector.drop(tmp_path / "cut.elf")["#notice"]).to_be_visible()
    assert inspector["#assembly"].input_value().split("\n") == listing


def test_a_click_on_an_element_says_why_it_is_what_it_is(inspector):
    inspector.click("A loop")
    expect(inspector["#output"]).to_have_text("done")
    inspector.look_at(where="y")
    inspector.read(1, 2)
    inspector["#tile-grid .mark.cursor"].click(force=True)
    chain = inspector.settle()["#why"].inner_text()
    assert re.search(r"(?s)\b12\b.*TSTORE.*TADD.*TMUL.*TLOAD.*\b3\b", chain), chain
    inspector["#why"].get_by_role("button", name="line 20").first.click()
    selection = "field => field.value.slice(field.selectionStart, field.selectionEnd)"
    assert inspector["#assembly"].evaluate(selection).split()[0] == "TMUL"

    inspector.tab("tile").step("bundle", "Back")
    inspector.step("bundle", "Back")
    inspector["#tile-grid .scroller"].press("Enter")
    expect(inspector["#why"]).to_contain_text("-0.25")


@pytest.mark.full
@pytest.mark.parametrize("printed", ["1\n2", "1 \n2 \n", " 1\n\n", "\n"])
def test_a_scenario_keeps_the_end_of_what_was_printed(inspector, printed):
    stores = "".join(f"addi zero, {ord(each)}, ->t\nsbi t#1, [x0, 0]\n" for each in printed)
    inspector["#assembly"].fill(f"_start:\nC.BSTART.STD\nhl.liu 0x10000000, ->x0\n{stores}")
    alone(inspector).click("Run")
    assert yaml.safe_load(inspector.scenario())["expect"]["stdout"] == printed
