"""A whole run's outcomes as a line of text, as JUnit XML and as JSON."""

import json
from collections import Counter
from itertools import groupby
from xml.etree import ElementTree

from ptosim.client.scenarios.outcomes import Outcome
from ptosim.service.wire.reports import printable

_JUNIT_TAGS = {"failed": "failure", "unusable": "error"}


def counts(outcomes: list[Outcome]) -> str:
    return ", ".join(f"{n} {status}" for status, n in Counter(o.status for o in outcomes).items())


def as_junit(outcomes: list[Outcome]) -> str:
    root = ElementTree.Element("testsuites", _totals(outcomes), name="ptosim")
    for file, group in groupby(outcomes, lambda outcome: printable(outcome.file)):
        cases = list(group)
        suite = ElementTree.SubElement(root, "testsuite", _totals(cases), name=file)
        for each in cases:
            place = {"classname": file, "file": file, "line": str(each.line or 1)}
            name, time = printable(each.name), f"{each.seconds:.3f}"
            case = ElementTree.SubElement(suite, "testcase", place, name=name, time=time)
            if tag := _JUNIT_TAGS.get(each.status):
                text = printable("\n".join(each.report))
                ElementTree.SubElement(case, tag, message=text.partition("\n")[0]).text = text
    ElementTree.indent(root)
    return ElementTree.tostring(root, "unicode") + "\n"


def as_json(outcomes: list[Outcome]) -> str:
    scenarios = [
        (each.result.model_dump(mode="json", exclude_none=True) if each.result else {})
        | {"name": each.name, "passed": each.status not in _JUNIT_TAGS, "status": each.status}
        | {"file": each.file, "line": each.line, "seconds": round(each.seconds, 6)}
        | {"report": "\n".join(each.report)}
        for each in outcomes
    ]
    whole = {"passed": all(each["passed"] for each in scenarios), "scenarios": scenarios}
    return json.dumps(whole, indent=1) + "\n"


def _totals(outcomes: list[Outcome]) -> dict[str, str]:
    count = Counter(each.status for each in outcomes)
    return {
        "tests": str(len(outcomes)),
        "failures": str(count["failed"]),
        "errors": str(count["unusable"]),
        "time": f"{sum(each.seconds for each in outcomes):.3f}",
    }
