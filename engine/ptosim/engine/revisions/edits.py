"""Edits that several revisions make to entries."""

from attrs import evolve

from ptosim.engine.bundle import header, results
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import Phase, one_of, when
from ptosim.engine.bundle.facts import Fact, choose, derived
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.results import Result
from ptosim.engine.bundle.roles import Role, role
from ptosim.engine.bundle.run import Kernel, Operand
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.ops import rules
from ptosim.engine.ops.families.elementwise.operands import HOME

CUBES = Layout.CUBE_M16, Layout.CUBE_M32
VECTOR_LAYOUTS = Layout.RowMajor, *CUBES
ON_CUBE = header.LAYOUT.map(lambda layout: layout.is_cube)


def reading_as(operation: Operation, data_type: Fact[DataType], *sources: Role) -> Operation:
    """TileCarrierWidthCompatible. A source of another width keeps its type, and so is refused."""
    return operation.reading(
        {each.data_type: derived(as_read, each.stored_type, data_type) for each in sources}
    )


def as_read(stored: DataType, wanted: DataType) -> DataType:
    if wanted is DataType.RCPE6M2 and stored is not DataType.E6M2:
        return stored
    return wanted if stored.bits == wanted.bits > 4 else stored


def sources_of(operation: Operation) -> list[Role]:
    return list(map(role, operation.sources))


def bundle_type(direct: Role) -> Fact[DataType]:
    """The BSTART's type. A direct instruction has this operand's instead."""
    return choose(header.BUNDLED, header.DATA_TYPE, direct.stored_type)


def in_layout(result: Result, columns: Fact[int] | None = None) -> Result:
    """The same destination, or a CUBE one if B.DATR's Layout says so."""
    parts = result.parts
    valid = header.shape(parts["valid_rows"], parts["valid_columns"])
    cube = results.cube(parts["data_type"], header.LAYOUT, valid, result.role, columns)
    return results.either(ON_CUBE, cube, result)


def with_types(operation: Operation, *types: DataType) -> Operation:
    return evolve(operation, types=(*operation.types, *types))


def with_form(operation: Operation, chosen: Fact[bool], form: Operation) -> Operation:
    """Where `chosen` holds, a bundle has the checks, results and effect of another entry."""
    own, other = operation.bindings, form.bindings

    def effect(call: Call, *tiles: Operand) -> Kernel:
        return (form if call[chosen] else operation).effect(call, *tiles)

    return evolve(
        operation,
        checks={
            phase: (*when(chosen, form.checks[phase]), *when(~chosen, checks))
            for phase, checks in operation.checks.items()
        },
        results={
            name: results.either(chosen, form.results[name], result)
            for name, result in operation.results.items()
        },
        bindings=evolve(own, gprs=choose(chosen, form.gprs, own.gprs), by_rows=other.by_rows),
        effect=effect,
    )


def taking_layout(operation: Operation) -> Operation:
    """All its tiles have the layout that B.DATR names: RowMajor, CUBE_M16 or CUBE_M32."""
    first = role((*operation.sources, *operation.destinations)[0])
    home = choose(header.BUNDLED, header.LAYOUT, first.layout)
    attributes = *operation.attributes, "data_layout"
    return (
        evolve(operation, attributes=attributes, layouts=VECTOR_LAYOUTS)
        .giving(*map(in_layout, operation.results.values()))
        .reading({HOME: home})
        .adding(Phase.header, one_of(rules.LAYOUT, header.LAYOUT, VECTOR_LAYOUTS))
        .starting(Phase.sources, header.direct(rules.allocated(first), rules.layout(first)))
    )
