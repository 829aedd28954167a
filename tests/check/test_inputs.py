"""Each `# status:` and `# says:` line of the inputs in ../shared, and real programs."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from ptosim.client.cli import main
from tests.programs import program
from tests.shared import FOLDER, shared

EXAMPLES = Path(__file__).parents[2] / "examples"
_EXPECTATION = re.compile(r"^# *(status|says): *(.*?)\s*$", re.M)


def ptosim(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def inputs(pattern):
    """Without the folder there is one name, so that a test fails or skips."""
    files = sorted((FOLDER / "inputs").rglob(pattern))
    marked = [each for each in files if _EXPECTATION.search(each.read_text(encoding="utf-8"))]
    return [each.relative_to(FOLDER).as_posix() for each in marked] or [f"inputs/{pattern}"]


@pytest.mark.parametrize("name", inputs("*.s"))
def test_check_gives_what_an_input_expects(name):
    result = ptosim("check", path := shared(name))
    for kind, expected in _EXPECTATION.findall(path.read_text(encoding="utf-8")):
        if kind == "status":
            assert str(result.exit_code) in expected.split(" or ")
        else:
            assert re.search(expected, result.stdout.replace(str(path), ""))


@pytest.mark.parametrize("name", inputs("*.yaml"))
def test_a_fault_says_what_its_scenario_expects(name):
    result = ptosim("run", "--json", "-", path := shared(name))
    documents = re.split(r"^---.*$", path.read_text(encoding="utf-8"), flags=re.M)
    scenarios = json.loads(result.stdout)["scenarios"]
    for text, scenario in zip(documents, scenarios, strict=True):
        for _, expected in _EXPECTATION.findall(text):
            assert re.search(expected, scenario["fault"]["message"])


@pytest.mark.parametrize(
    ("name", "bundles"), [("matmul_reuseB.diss", 14), ("matmul_shared.diss", 14)]
)
def test_a_compiler_s_listing_is_judged_whole(name, bundles):
    (strict,) = json.loads(ptosim("check", "--json", program(name)).stdout)["files"]
    assert {each["rule"] for each in strict["findings"]} == {"datr.field-not-applicable"}
    result = ptosim("check", "--allow", "toolchain", "--deny", "not-judged", program(name))
    assert (result.exit_code, f"{bundles} legal" in result.stdout) == (0, True)


@pytest.mark.parametrize("name", ["softmax.s", "flash_attention.s", "gemm_four_pes.s"])
def test_the_examples_are_judged_whole(name):
    assert ptosim("check", "--deny", "not-judged", EXAMPLES / name).exit_code == 0
