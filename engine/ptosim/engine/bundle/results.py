"""Results: the descriptor that a bundle gives each destination, as a fact for each of its parts."""

from collections.abc import Mapping
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from attrs import frozen

from ptosim.engine.bundle import header
from ptosim.engine.bundle.checks import Check, Checks, flat, tested, when
from ptosim.engine.bundle.facts import Fact, Reads, Root, choose, derived, fact
from ptosim.engine.bundle.header import LB0, LB1
from ptosim.engine.bundle.roles import DESTINATION, Role
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Layout, Location, StorageKind
from ptosim.engine.state import descriptor
from ptosim.engine.state.descriptor import (
    COLUMNS,
    CUBE_SHAPE,
    SIZE,
    Shape,
    TileForms,
    power_of_two_above,
)

if TYPE_CHECKING:
    from ptosim.engine.bundle.call import Call


@frozen
class Result:
    role: Role
    parts: Mapping[str, Fact[Any]]
    """By the field of Descriptor."""
    checks: tuple[Check, ...]
    """What allocation asks of them."""

    def checked(self, *checks: Checks) -> "Result":
        """With these checks in place of its own."""
        return Result(self.role, self.parts, tuple(flat(checks)))


class _Size(Root[int]):
    def __init__(self, role: Role) -> None:
        super().__init__("size", Reads.header, lambda call: call.size(role.name))
        self.role = role

    def remark(self, call: "Call", blamed: Fact[Any]) -> str | None:
        return f"the size of {call[self.role.place].name} is {call[self]} bytes"


def _result(role: Role, checks: Checks, **parts: object) -> Result:
    usual = {
        "capacity_bytes": _Size(role),
        "storage_kind": StorageKind.Numeric,
        "location": Location.Any,
        "pe_mask": header.MASK,
        "contents_defined": False,
        "feature_map": None,
        "predicate_basis": None,
        "freed": False,
        "covered": None,
    }
    facts = {name: fact(value) for name, value in (usual | parts).items()}
    return Result(role, facts, tuple(flat(checks)))


def ordinary(
    role: Role = DESTINATION,
    valid: Fact[Shape] = header.VALID,
    columns: Fact[int] | int | None = header.RESULT_COLUMNS,
    data_type: Fact[DataType] | DataType = header.EFFECTIVE_TYPE,
    layout: Fact[Layout] | Layout = header.LAYOUT,
    **parts: object,
) -> Result:
    """ConfigureTile. By default it is as the header says; `columns` of None are the fewest."""
    size, kind = role.capacity_bytes, (role.data_type, header.TILE_FORMS)
    bits = role.data_type.map(attrgetter("bits"))

    def wide(valid_columns: object) -> Check:
        return tested(COLUMNS, descriptor.require_columns, role.columns, valid_columns, *kind)

    def tall(valid_rows: object) -> Check:
        return tested(SIZE, descriptor.require_rows, size, valid_rows, role.columns, *kind)

    fewest = derived(_fewest_columns, role.valid_columns, *kind)
    least = header.shape(role.valid_rows, fewest), header.shape(1, fewest), _edges(role)[1]
    fits = (tested(SIZE, descriptor.require_size, size, each, bits) for each in least)
    checks = [
        wide(role.valid_columns)._replace(implies=(wide(1),)),
        tall(role.valid_rows)._replace(implies=(tall(1), *fits)),
    ]
    return _result(
        role,
        checks,
        data_type=data_type,
        layout=layout,
        rows=derived(descriptor.whole_rows, size, role.columns, *kind),
        columns=role.valid_columns.map(power_of_two_above) if columns is None else columns,
        valid_rows=valid.parts[0],
        valid_columns=valid.parts[1],
        **parts,
    )


def _fewest_columns(valid_columns: int, data_type: DataType, forms: TileForms) -> int:
    return valid_columns if data_type in forms.odd_widths else power_of_two_above(valid_columns)


def _edges(role: Role) -> tuple[Fact[Shape], Fact[Shape]]:
    """One row, and one column, of the valid region."""
    return header.shape(1, role.valid_columns), header.shape(role.valid_rows, 1)


def inherited(source: Role, data_type: Fact[DataType] = header.EFFECTIVE_TYPE) -> Result:
    """ResolveBundleTileDestinations: what the dimensions leave out comes from the first source."""
    rows = LB1 | choose(source.configured, source.valid_rows, 1)
    columns = LB0 | choose(source.configured, source.valid_columns, 1)
    physical = header.RESULT_LB2 | choose(source.configured, source.columns, LB0 | 1)
    return ordinary(DESTINATION, header.shape(rows, columns), physical, data_type)


def cube(
    data_type: Fact[DataType] | DataType,
    layout: Fact[Layout],
    valid: Fact[Shape],
    role: Role = DESTINATION,
    columns: Fact[int] | None = None,
    **parts: object,
) -> Result:
    """ConfigureCubeTile. By default it has the fewest cells that hold the valid region."""
    kind = role.layout, role.data_type, header.TILE_FORMS
    least, *edges = (derived(_cube_shape, x, *kind) for x in (role.valid_shape, *_edges(role)))
    rows, fewest = least.map(attrgetter("rows")), least.map(attrgetter("columns"))
    shape = least if columns is None else header.shape(rows, columns)
    bits = role.data_type.map(attrgetter("bits"))
    shaped = [tested(CUBE_SHAPE, _cube_shape, *each.parts) for each in (least, *edges)]
    sized = [
        tested(SIZE, descriptor.require_size, role.capacity_bytes, each, bits)
        for each in (shape, *edges)
    ]
    checks = [
        shaped[0]._replace(implies=tuple(shaped[1:])),
        when(columns is not None, tested(CUBE_SHAPE, _whole_cells, role.columns, *least.parts)),
        sized[0]._replace(implies=tuple(sized[1:])),
    ]
    return _result(
        role,
        checks,
        data_type=data_type,
        layout=layout,
        rows=rows,
        columns=fewest if columns is None else columns,
        valid_rows=valid.parts[0],
        valid_columns=valid.parts[1],
        location=Location.Matrix,
        **parts,
    )


def _cube_shape(valid: Shape, layout: Layout, data_type: DataType, forms: TileForms) -> Shape:
    return descriptor.cube_shape(layout, data_type, valid, forms)


def _whole_cells(
    columns: int, valid: Shape, layout: Layout, data_type: DataType, _: object
) -> None:
    width = descriptor.block_shape(layout, data_type).columns
    expected = f"a multiple of {width}, no less than {valid.columns}"
    CUBE_SHAPE.require(
        columns >= valid.columns and not columns % width, "columns", expected, columns
    )


def predicate(role: Role, like: Role) -> Result:
    """ConfigurePredicateTile: a bit for each physical element of a source."""
    return _result(
        role,
        tested(SIZE, descriptor.require_size, role.capacity_bytes, role.shape, 1),
        data_type=DataType.U8,
        layout=Layout.RowMajor,
        rows=like.rows,
        columns=like.columns,
        valid_rows=like.valid_rows,
        valid_columns=like.valid_columns,
        storage_kind=StorageKind.Predicate,
    )


def either(condition: Fact[Any], then: Result, otherwise: Result) -> Result:
    """One destination, for an operation with two forms."""
    parts = {
        name: choose(condition, part, otherwise.parts[name]) for name, part in then.parts.items()
    }
    checks = [*when(condition, then.checks), *when(~condition, otherwise.checks)]
    return Result(then.role, parts, tuple(checks))
