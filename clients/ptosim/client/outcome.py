"""What one scenario or one program came to."""

from typing import Literal

from attrs import define, field

from ptosim.schema.runs import ScenarioResult

Status = Literal["passed", "updated", "failed", "unusable"]

FATAL = "UNAVAILABLE", "UNAUTHENTICATED", "ROUTE_NOT_FOUND"
"""Refusals that no scenario causes, and that every one would meet."""


@define
class Outcome:
    file: str
    name: str
    line: int | None
    status: Status
    seconds: float = 0
    report: list[str] = field(factory=list)
    """What went wrong, in compiler style."""
    result: ScenarioResult | None = None
