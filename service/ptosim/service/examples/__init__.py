"""A scenario that breaks each rule. They are in the YAML files here, a file to a group of rules."""

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

_EXPECTED_RULE = re.compile(r"^expect: {fault: {rule: ([\w.-]+)}}$", re.MULTILINE)


@cache
def examples() -> Mapping[str, str]:
    """Each scenario's text as it was written, by the rule that it expects."""
    return {
        rule: scenario
        for file in files(__name__).iterdir()
        if file.name.endswith(".yaml")
        for scenario in file.read_text("utf-8").split("---\n")
        for rule in _EXPECTED_RULE.findall(scenario)
    }


@cache
def warning_examples() -> Mapping[str, str]:
    """Likewise a scenario that gives each warning, by its name, which is the warning's id."""
    text = (files(__name__) / "warnings" / "scenarios.yaml").read_text("utf-8")
    return {each.partition("\n")[0].removeprefix("name: "): each for each in text.split("---\n")}
