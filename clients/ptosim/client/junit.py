"""JUnit XML, as GitLab and Jenkins read it."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import PurePath
from typing import Literal, NamedTuple
from xml.etree import ElementTree

from ptosim.service.wire.reports import one_line, printable


class Case(NamedTuple):
    file: str
    name: str
    line: int | None = None
    seconds: float = 0
    problem: Literal["failure", "error"] | None = None
    text: str = ""
    """What went wrong. Its first line is the summary."""


def as_junit(cases: Sequence[Case]) -> str:
    root = ElementTree.Element("testsuites", _totals(cases), name="ptosim")
    uses = Counter[tuple[str, str]]()
    for file, group in groupby(cases, lambda case: one_line(case.file)):
        members, classname = list(group), _classname(file)
        suite = ElementTree.SubElement(root, "testsuite", _totals(members), name=file)
        for each in members:
            name = one_line(each.name)
            while uses[classname, name]:  # GitLab keeps only the first of a name
                uses[classname, name] += 1
                name = f"{name} ({uses[classname, name]})"
            uses[classname, name] = 1
            place = {"classname": classname, "file": file, "line": str(each.line or 1)}
            time = f"{each.seconds:.3f}"
            element = ElementTree.SubElement(suite, "testcase", place, name=name, time=time)
            if each.problem:
                text = printable(each.text)
                summary = text.partition("\n")[0]
                ElementTree.SubElement(element, each.problem, message=summary).text = text
    ElementTree.indent(root)
    return ElementTree.tostring(root, "unicode") + "\n"


def _classname(file: str) -> str:
    """Jenkins takes what follows the last dot for the class, and the rest for its package."""
    path = PurePath(file)
    parts = [part for part in path.parent.parts if part not in (path.anchor, "..")]
    return ".".join(part.replace(".", "_") for part in (*parts, path.stem))


def _totals(cases: Sequence[Case]) -> dict[str, str]:
    count = Counter(each.problem for each in cases)
    return {
        "tests": str(len(cases)),
        "failures": str(count["failure"]),
        "errors": str(count["error"]),
        "time": f"{sum(each.seconds for each in cases):.3f}",
    }
