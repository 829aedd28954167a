"""The scenario file. `python -m ptosim.schema.scenarios` prints its JSON Schema."""

import json
import re
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field, ValidatorFunctionWrapHandler, WrapValidator

from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Layout, Location, StorageKind
from ptosim.engine.state.fault import FaultCode
from ptosim.schema.bundles import Bundle
from ptosim.schema.execution import Instruction, QueryRequest
from ptosim.schema.fields import (
    Address,
    Agent,
    AnyTileName,
    Binary,
    Gpr,
    Model,
    Number,
    Pe,
    PeMask,
    Unsigned,
    WordOrSymbol,
    any_case,
    between,
    spelled,
)
from ptosim.schema.options import Bounds, Denials, Name, SessionOptions, Start, WarningName
from ptosim.schema.programs import OUTCOMES
from ptosim.schema.tiles import AllocateTileRequest, DataTypeName, Elements, Extent, Format, Values

_MOST = 4096


def _empty() -> list[Any]:
    """Pydantic takes 5 ms to find the signature of `list`."""
    return []


def _rows(value: object) -> object:
    flat = isinstance(value, list) and value and not isinstance(value[0], list)
    return [value] if flat else value


def _each_pe(value: object) -> object:
    if isinstance(value, list) and len(value) != 4:
        raise ValueError(
            f"expected one value, or a list of four, one for each PE; found {len(value)}"
        )
    return value if isinstance(value, list) else [value]


ValueRows = Annotated[
    Values, BeforeValidator(_rows, json_schema_input_type=Values | list[Number | None])
]
ElementRows = Annotated[
    Elements, BeforeValidator(_rows, json_schema_input_type=Elements | list[Unsigned | None])
]
_Words = Annotated[list[WordOrSymbol], Field(min_length=4, max_length=4)]
PerPe = Annotated[
    list[WordOrSymbol], BeforeValidator(_each_pe, json_schema_input_type=WordOrSymbol | _Words)
]
Tolerance = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Contents(Model):
    """At most one of `values`, `elements`, `data`, `npy` and `file`."""

    data_type: DataTypeName | None = None
    values: ValueRows | None = Field(default=None, description="Rows of numbers, or one row.")
    elements: ElementRows | None = Field(default=None, description="Rows of raw bits, or one row.")
    data: Binary | None = Field(default=None, description="Little-endian bytes, or a .npy file.")
    format: Format = Field(default="raw", description="What `data` holds.")
    npy: str | None = Field(
        default=None, description="A .npy file, which `ptosim run` sends as `data`."
    )
    file: str | None = Field(
        default=None, description="A file of raw bytes, which `ptosim run` sends as `data`."
    )


class GivenTile(Contents, AllocateTileRequest):
    """A tile to allocate, as in POST /v1/sessions/{id}/tiles."""

    session_id: ClassVar[str] = ""  # type: ignore[misc]
    request_id: ClassVar[str] = ""  # type: ignore[misc]


class GivenMemory(Contents):
    """Rows that lie end to end from `address`."""

    address: Address


class GivenFile(Contents):
    """A file that the program can open. With no contents it is empty."""

    name: Name


class Given(Model):
    """The state before the program. A register has one value for all PEs, or a list of four."""

    tiles: Annotated[list[GivenTile], Field(max_length=128, default_factory=_empty)]
    gprs: Annotated[dict[Gpr, PerPe], Field(default_factory=dict)]
    memory: Annotated[list[GivenMemory], Field(max_length=_MOST, default_factory=_empty)]
    files: Annotated[list[GivenFile], Field(max_length=256, default_factory=_empty)]


class ExpectedContents(Contents):
    """With no tolerance the bits must match, except that a NaN value matches any NaN."""

    rtol: Tolerance | None = None
    atol: Tolerance | None = None


class ExpectedTile(ExpectedContents):
    """A tile's contents, with null where undefined, and any fields of its descriptor."""

    tile: AnyTileName
    pe: Pe = 0
    valid_rows: Extent | None = None
    valid_columns: Extent | None = None
    rows: Extent | None = None
    columns: Extent | None = None
    capacity_bytes: Unsigned | None = None
    layout: Annotated[str, *spelled(Layout)] | None = None
    storage_kind: Annotated[str, *spelled(StorageKind)] | None = None
    predicate_basis: Annotated[str, *spelled(DataType)] | None = None
    location: Annotated[str, *spelled(Location)] | None = None
    pe_mask: PeMask | None = None


class ExpectedBytes(ExpectedContents):
    columns: Annotated[int, *between(1, 1 << 32)] | None = Field(
        default=None, description="For raw bytes, the elements in a row. Without it they are one."
    )


class ExpectedMemory(ExpectedBytes):
    """Rows that lie end to end from `address`."""

    address: Address
    length: Unsigned | None = Field(
        default=None, description="In place of contents: bytes to record."
    )


class ExpectedFile(ExpectedBytes):
    """All of a file that the program wrote."""

    name: Name


class ExpectedFault(Model):
    """A fault, by `rule` or `code` or both, and any more of its fields."""

    rule: str | None = None
    code: Annotated[str, *spelled(tuple(FaultCode.__members__))] | None = None
    operation: str | None = None
    operand: str | None = None
    element: list[Unsigned] | None = None
    address: Unsigned | None = None
    pe: Pe | None = None
    line: Unsigned | None = None
    symbol: str | None = None


def _fault_or_none(value: object, validate: ValidatorFunctionWrapHandler) -> Any:
    if value != "none" and not isinstance(value, dict):
        raise ValueError("expected {rule: …}, {code: …} or none")
    return None if value == "none" else validate(value)


class WarningMatch(Model):
    """The warnings that have all these fields."""

    id: WarningName
    line: Unsigned | None = None
    pc: Unsigned | None = None
    symbol: str | None = None
    pe: Pe | None = None
    count: Unsigned | None = None


def _by_id(value: object) -> object:
    return {"id": value} if isinstance(value, str) else value


def _listed(value: object) -> object:
    if isinstance(value, str):
        return [] if value == "none" else [each.strip() for each in value.split(",", 256)]
    return [value] if isinstance(value, dict) else value


_Match = Annotated[
    WarningMatch, BeforeValidator(_by_id, json_schema_input_type=WarningMatch | WarningName)
]
_Matches = Annotated[list[_Match], Field(max_length=256)]
Matches = Annotated[
    _Matches, BeforeValidator(_listed, json_schema_input_type=_Matches | WarningMatch | str)
]


class Scratch(Model):
    """Memory that the program may store to, although nothing is expected of it."""

    address: Address
    length: Unsigned | None = Field(default=None, description="In bytes. A symbol has its own.")


class Expect(Model):
    """What must hold at the end. A fault that is not expected is a failure.

    A register has one value, which is PE0's, or a list of four.
    """

    tiles: Annotated[list[ExpectedTile], Field(max_length=256, default_factory=_empty)]
    gprs: Annotated[dict[Gpr, PerPe], Field(default_factory=dict)]
    memory: Annotated[list[ExpectedMemory], Field(max_length=_MOST, default_factory=_empty)]
    files: Annotated[list[ExpectedFile], Field(max_length=256, default_factory=_empty)]
    stdout: str | None = Field(default=None, description="All that the program prints.")
    exit_status: Unsigned | None = Field(default=None, description="Without it, any but 0 fails.")
    outcome: Annotated[str, *spelled(OUTCOMES)] | None = None
    flags: Unsigned | None = None
    warnings: Matches | None = Field(default=None, description="All, but for those silenced.")
    fault: Annotated[
        ExpectedFault | None,
        WrapValidator(_fault_or_none, json_schema_input_type=ExpectedFault | Literal["none"]),
    ] = None


class Query(QueryRequest):
    """A payload predicate. If it is false, its cause stands as the scenario's fault."""

    session_id: ClassVar[str] = ""  # type: ignore[misc]


class ScenarioLaunch(Start, Bounds):
    """How to run a whole program, as `ptosim exec` does."""


class Scenario(Model):
    """Given state, a program in one of its forms, and expectations."""

    schema_url: str | None = Field(default=None, alias="$schema", description="For editors.")
    name: Annotated[str, Field(max_length=200)] | None = None
    options: SessionOptions | None = None
    given: Given | None = None
    pe: Agent = Field(default=0, description="The PE that issues the program, or all.")
    assembly: str | None = None
    assembly_file: str | None = Field(
        default=None, description="`ptosim run` sends it as `assembly`."
    )
    program: Binary | None = Field(
        default=None, description="An ELF file, a listing or assembly, to run whole."
    )
    program_file: str | None = Field(
        default=None, description="`ptosim run` sends it as `program`."
    )
    launch: ScenarioLaunch | None = None
    bundles: list[Bundle] | None = None
    commands: list[str] | None = None
    code: Binary | None = None
    instruction: Instruction | None = None
    query: Query | None = None
    expect: Expect | None = None
    scratch: Annotated[list[Scratch], Field(max_length=_MOST, default_factory=_empty)]
    warnings: bool = Field(default=True, description="Whether to watch for bugs with no fault.")
    silence: Annotated[Matches, Field(default_factory=_empty, description="Warnings to leave out.")]
    deny: Annotated[Denials, Field(default_factory=_empty, description="Warnings that fail it.")]


def json_schema() -> str:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    one_or_many = {"type": ["object", "array"], "items": {"$ref": "#", "type": "object"}}
    plain = json.dumps(dialect | Scenario.model_json_schema() | one_or_many)
    text = json.dumps(json.loads(plain, object_hook=_as_typed), indent=2)
    return re.sub(r"\n {9,}|\n {8}(?=})", " ", text)  # a line for each field


_MASKS = sorted({int(f"{mask:b}", base) for mask in range(16) for base in (8, 10)})
_UNQUOTED: dict[str, dict[str, Any]] = {
    "pe_mask": {"type": "integer", "enum": _MASKS},
    "name": {"type": "number"},
    "commands": {"type": "array", "items": {"type": ["string", "number"]}},
    **{
        name: {"type": "string", "pattern": "^[0-9.]+[eE][-+]?[0-9]+$"} for name in ("rtol", "atol")
    },
}
"""What an editor's YAML makes of values such as 0110, 0x0800 and 1e-4, which we read as text."""


def _as_typed(schema: dict[str, Any]) -> dict[str, Any]:
    """Admit a name in any letter case. The names stay listed too, for an editor to offer."""
    if schema.get("type") == "string" and (names := schema.pop("enum", None)):
        schema["anyOf"] = [{"enum": names}, {"pattern": f"^({any_case('|'.join(names))})$"}]
    for name, field in schema.get("properties", {}).items():
        if name in _UNQUOTED and "anyOf" in field:
            field["anyOf"].append(_UNQUOTED[name])
    return schema


if __name__ == "__main__":
    print(json_schema())
