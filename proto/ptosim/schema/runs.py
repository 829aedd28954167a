"""Scenarios: given state, a program and expectations, run in one call on a throw-away session."""

from ptosim.schema.execution import BundleResult, Fault
from ptosim.schema.fields import Binary, Isa, Model, Unsigned
from ptosim.schema.options import Denials
from ptosim.schema.places import WarningInfo
from ptosim.schema.programs import ProgramResult


class RunScenariosRequest(Model):
    """A scenario file, in YAML or JSON. Over REST it is the whole body."""

    data: Binary
    """A scenario file, in YAML or JSON, as UTF-8. It can name no other file."""
    trace: bool = False
    """List each bundle's operands and effects. It takes one scenario a call, as does `record`."""
    isa: Isa | None = None
    """The revision for the scenarios that name none."""
    record: bool = False
    """Give each failure's `recorded`."""
    deny: Denials = []
    """Warnings that fail a scenario, unless it expects or silences them: ids, groups such as
    "memory", or "all".
    """


class Difference(Model):
    """One element. Its bits, in hex, are absent if it is undefined or was expected as a number."""

    element: list[int]
    """Row and column."""
    address: Unsigned | None = None
    """For an element in memory."""
    expected: str
    expected_bits: str | None = None
    actual: str
    actual_bits: str | None = None


class Pattern(Model):
    """What some of the wrong elements have in common. None is counted twice."""

    kind: str
    """One of "unwritten", "undefined", "nan", "infinite", "transposed", "shifted", "repeated",
    "strided", "reordered", "sign", "rounding", "zero", "constant", "scaled" and "offset".
    """
    count: Unsigned
    message: str


class LargestError(Model):
    """Among the wrong elements that are finite on both sides."""

    element: list[int]
    size: float


class Author(Model):
    """The instruction or bundle that last stored an element, or that made its tile."""

    element: list[int]
    pe: int | None = None
    line: int | None = None
    pc: Unsigned | None = None
    symbol: str | None = None
    command: int | None = None


class Mismatch(Model):
    """What can be said of all the elements that differ."""

    count: Unsigned
    rows: str
    """Those that hold any, as in "rows 0 to 7 and 24"."""
    columns: str
    pes: list[int]
    """Those that stored any."""
    patterns: list[Pattern]
    largest_error: LargestError | None = None
    largest_ulps: LargestError | None = None
    """In steps between neighbouring values of the type."""
    author: Author | None = None
    """Of the first wrong element that the program wrote."""
    lines: list[str]
    """All of this, in sentences."""


class Failure(Model):
    """An expectation that was not met."""

    field: str
    """Its place in the scenario, such as "expect.tiles[0].values"."""
    message: str
    differences: list[Difference] = []
    """The first few."""
    recorded: str | None = None
    """As JSON, what `field` would have to hold for it to be met."""
    mismatch: Mismatch | None = None


class ScenarioResult(Model):
    name: str
    passed: bool
    failures: list[Failure]
    fault: Fault | None = None
    """The fault that stopped the program, whether expected or not."""
    trace: list[BundleResult]
    warnings: list[WarningInfo] = []
    run: ProgramResult | None = None
    """How a program ended that was fetched from memory. Its fault and warnings are those above."""


class RunResult(Model):
    passed: bool
    """Whether every scenario passed."""
    scenarios: list[ScenarioResult]
