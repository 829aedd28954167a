"""The linter: what can be said of a program with no data."""

from ptosim.schema.fields import Model, Unsigned
from ptosim.schema.options import Source


class CheckRequest(Source):
    """Assembly or a listing. It may be a fragment, and name symbols that it does not define."""


class Finding(Model):
    line: int
    severity: str
    """Either "error" or "note"."""
    code: str
    rule: str
    message: str


class PeakBytes(Model):
    """The most bytes in use at once, counting the tiles that the text is known to make."""

    live: list[Unsigned]
    """By PE: the tiles that are being written, or that a later bundle reads."""
    held: list[Unsigned]
    """By PE: the last sixteen of each hand, which a session that recycles keeps."""
    shared: Unsigned


class CheckResult(Model):
    findings: list[Finding]
    legal: int
    """How many bundles are."""
    illegal: int
    not_judged: dict[str, list[int]]
    """The lines of the other bundles, by the reason."""
    peak_bytes: PeakBytes
