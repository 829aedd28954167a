"""The examples of docs/assembly.md."""

import re
from pathlib import Path

import pytest

from ptosim.engine import asm, revisions
from ptosim.engine.asm import AssemblyError
from tests.asm.tools import assemble, read
from tests.engine.driver import Driver

PAGE = (Path(__file__).parents[2] / "docs/assembly.md").read_text()


def block(language, heading=""):
    return re.search(f"{heading}\n.*?```{language}\n(.*?)\n```", PAGE, re.DOTALL)[1]


def test_the_program_runs():
    driver = Driver()
    assert (
        driver.machine.dispatch(read(block("asm")).commands, driver.steps.append, 0, True) is None
    )
    assert [step.operation.name for step in driver.steps] == ["TLOAD", "TMUL"]


@pytest.mark.parametrize("heading", ["Commands", "Scalar instructions"])
def test_each_spelling_in_the_table_is_one_word(heading):
    table = re.search(rf"## {heading}\n.*?\n(\|.*?)\n\n", PAGE, re.DOTALL)[1]
    spellings = [text for text in re.findall("`(.*?)`", table) if " " in text or "BST" in text]
    assert {len(assemble(text)) for text in spellings} == {1}


def test_the_error_is_as_shown():
    with pytest.raises(AssemblyError) as caught:
        read(block("text", "## Errors").splitlines()[1], "k.s")
    assert str(caught.value) == block("text", "## Errors")


def test_each_later_spelling_needs_its_revision():
    rows = re.findall(r"^\| (0\.5[\d.]+) \| `(.*?)`", PAGE, re.MULTILINE)
    assert rows
    for isa, text in rows:
        assert len(asm.assemble(text, revisions.named(isa))) == 1
        with pytest.raises(AssemblyError):
            asm.assemble(text, revisions.named(revisions.NAMES[revisions.NAMES.index(isa) - 1]))
