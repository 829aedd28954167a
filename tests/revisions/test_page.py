"""The examples of docs/revisions.md."""

import re
from pathlib import Path

from tests.revisions.driver import Later

PAGE = Path(__file__).parents[2] / "docs" / "revisions.md"


def example(heading):
    section = PAGE.read_text().partition(f"## {heading}")[2]
    return re.findall(r"```asm\n(.*?)```", section, re.DOTALL)[0]


def test_an_assembled_tile():
    assert Later("0.58.7").result(example("Assembled tiles")).descriptor.valid_shape == (2, 128)


def test_last_uses_leave_nothing():
    core = Later("0.59.0")
    core.ok(example("Last use"))
    assert core.used == [0] * 4


def test_an_execution_mask():
    assert Later("0.59.0").gives(example("Execution masks")) == [[7, 0]]
