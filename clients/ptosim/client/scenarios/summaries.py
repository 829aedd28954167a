"""A whole run's outcomes as a line of text, as JUnit XML and as JSON."""

import json
from collections import Counter
from typing import Literal

from ptosim.client import junit
from ptosim.client.outcome import Outcome

_PROBLEMS: dict[str, Literal["failure", "error"]] = {"failed": "failure", "unusable": "error"}


def counts(outcomes: list[Outcome]) -> str:
    return ", ".join(f"{n} {status}" for status, n in Counter(o.status for o in outcomes).items())


def exit_status(outcomes: list[Outcome]) -> int:
    statuses = {each.status for each in outcomes}
    return 2 if "unusable" in statuses else 1 if "failed" in statuses else 0


def as_junit(outcomes: list[Outcome]) -> str:
    return junit.as_junit(
        [
            junit.Case(
                o.file, o.name, o.line, o.seconds, _PROBLEMS.get(o.status), "\n".join(o.report)
            )
            for o in outcomes
        ]
    )


def as_json(outcomes: list[Outcome]) -> str:
    scenarios = [
        (each.result.model_dump(mode="json", exclude_none=True) if each.result else {})
        | {"name": each.name, "passed": each.status not in _PROBLEMS, "status": each.status}
        | {"file": each.file, "line": each.line, "seconds": round(each.seconds, 6)}
        | {"report": "\n".join(each.report)}
        for each in outcomes
    ]
    whole = {"passed": all(each["passed"] for each in scenarios), "scenarios": scenarios}
    return json.dumps(whole, indent=1) + "\n"
