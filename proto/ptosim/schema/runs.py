"""Scenarios: given state, a program and expectations, run in one call on a throw-away session."""

from ptosim.schema.execution import BundleResult, Fault
from ptosim.schema.fields import Binary, Model, Unsigned
from ptosim.schema.places import WarningInfo
from ptosim.schema.programs import ProgramResult


class RunScenariosRequest(Model):
    """A scenario file, in YAML or JSON. Over REST it is the whole body."""

    data: Binary
    """A scenario file, in YAML or JSON, as UTF-8. It can name no other file."""
    trace: bool = False
    """List each bundle's operands and effects. It takes one scenario a call, as does `record`."""
    record: bool = False
    """Give each failure's `recorded`."""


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


class Failure(Model):
    """An expectation that was not met."""

    field: str
    """Its place in the scenario, such as "expect.tiles[0].values"."""
    message: str
    differences: list[Difference] = []
    """The first few."""
    recorded: str | None = None
    """As JSON, what `field` would have to hold for it to be met."""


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
