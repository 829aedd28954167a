"""The JSON report of `ptosim exec`."""

import json
from collections.abc import Sequence
from typing import Any

from ptosim.client.programs.batch import Run

_LEFT_OUT: dict[str, Any] = {"dumps": True, "files": True, "fault": {"source"}}
_NOT_RUN: dict[str, Any] = {
    "outcome": None, "exit_status": None, "steps": 0, "stdout": "", "fault": None, "warnings": [],
    "gprs": [],
}  # fmt: skip


def as_json(runs: Sequence[Run]) -> str:
    """One program's report, or else a list of such under `programs`."""
    programs = list(map(_report, runs))
    many = {"passed": all(each["passed"] for each in programs), "programs": programs}
    return json.dumps(programs[0] if len(programs) == 1 else many, indent=1) + "\n"


def _report(run: Run) -> dict[str, Any]:
    outcome, result = run.outcome, run.result
    return {
        "file": outcome.file,
        "passed": outcome.status == "passed",
        "status": outcome.status,
        **(result.model_dump(mode="json", exclude=_LEFT_OUT) if result else _NOT_RUN),
        "saved": list(map(str, run.saved)),
        "seconds": round(outcome.seconds, 6),
        "report": "\n".join(outcome.report),
    }
