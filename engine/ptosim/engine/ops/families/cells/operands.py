"""What the CELL rearrangements share: their schema, operand checks, control word and origins."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.bundle import results, schema
from ptosim.engine.bundle.checks import Checks, check, expect, when
from ptosim.engine.bundle.facts import derived
from ptosim.engine.bundle.header import SCALAR0, bundled
from ptosim.engine.bundle.operation import Effect, Operation
from ptosim.engine.bundle.roles import DESTINATION, Role
from ptosim.engine.bundle.run import Operand, Origins
from ptosim.engine.isa.datatypes import FIRST_TYPES, DataType
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.ops import rules
from ptosim.engine.ops.entry import operation
from ptosim.engine.state.fault import FaultCode, Rule
from ptosim.engine.state.raw import row_bytes

Indices = NDArray[np.integer[Any]]

_SCHEMA = "SelectedBundleCellRearrangementSchemaLegal"
GROUPING = Rule(
    "cells.binding-groups",
    "The sources come two to a B.IOT, and the last B.IOT has the destination.",
    _SCHEMA,
    FaultCode.BundleControl,
)
CONTROL_BINDING = Rule(
    "cells.scalar-binding",
    "TSHUF, TPACK and TUNPACK take their control word from a B.IOR, and TPERMUTE has no B.IOR.",
    _SCHEMA,
    FaultCode.BundleControl,
)
INDICES_BINDING = Rule(
    "tpermute.indices-aliased",
    "A TPERMUTE bundle's indices are neither of its sources.",
    _SCHEMA,
    FaultCode.BundleControl,
)
CONTROL_WIDTH = Rule(
    "cells.control-width",
    "Bits 63:32 of a control word are zero.",
    "TileRearrangementControlWordLegal",
)

NARROW_TYPES = [each for each in FIRST_TYPES if each.bits < 64]
CONTROL = {"scalar0": "control"}


def cell_operation(
    name: str,
    selector: int,
    takes: Sequence[Role],
    groups: str,
    inputs: dict[str, str] | None = None,
    names: Checks = (),
    **more: Any,
) -> Callable[[Effect], Operation]:
    """`names` are checks of which tiles a bundle binds."""
    first = takes[0]
    return operation(
        name,
        selector,
        takes=takes,
        gives=[results.cube(first.data_type, first.layout, first.valid_shape)],
        inputs=inputs,
        dimensions=(),
        attributes="data_layout",
        layouts=(Layout.CUBE_M16, Layout.CUBE_M32),
        header=[
            schema.STANDARD,
            schema.grouping(*groups.split(), rule=GROUPING),
            schema.scalar_binding(present=bool(inputs), rule=CONTROL_BINDING),
            names,
        ],
        # CUBE_N8 is refused only once the destination exists.
        sources=[rules.allocated(first), bundled(when(~first.is_cube, rules.supported(first)))],
        **more,
    )


def data(*tiles: Role, selectors: Sequence[Role] = ()) -> Checks:
    """The tiles that are rearranged, and any that says how."""
    sources = *tiles, *selectors
    return [
        rules.allocated(*sources, DESTINATION),
        rules.distinct(DESTINATION, *sources[:2]),
        rules.supported(*tiles),
        rules.same_layout(*sources, DESTINATION),
        rules.same_type(*tiles, DESTINATION),
        rules.same_valid_shape(*tiles, DESTINATION),
    ]


def selecting(selectors: Role, data_type: DataType, of: Role) -> Checks:
    """One defined selector for each byte, or each word, of a tile's rows."""
    columns = derived(_selectors, of.valid_columns, of.data_type, data_type)
    return [
        rules.data_type(selectors, data_type),
        rules.valid_shape(selectors, of.valid_rows, columns),
        rules.defined(selectors),
    ]


def _selectors(columns: int, data_type: DataType, selector: DataType) -> int:
    return -(-row_bytes(columns, data_type) // selector.element_bytes)


@check(CONTROL_WIDTH, SCALAR0)
def narrow_control(word: int) -> None:
    expect(word >> 32 == 0, "32 bits", hex(word), "scalar0 (control)")


def control_fields(word: int) -> bytes:
    """The control word's three low bytes."""
    return word.to_bytes(8, "little")[:3]


def byte_origins(destination: Operand, source: Indices, row: Indices, byte: Indices) -> Origins:
    """The origins of each result element, from the origins of each byte of the result's rows."""
    (rows, columns), bits = destination.valid_shape, destination.data_type.bits
    shape = rows, row_bytes(columns, destination.data_type)
    part = min(bits, 8)  # an element has a part for each byte, or one nibble
    first_bit = np.arange(0, columns * bits, part).reshape(columns, -1)
    source, row, byte = (np.broadcast_to(a, shape)[:, first_bit // 8] for a in (source, row, byte))
    column = (8 * byte + first_bit % 8) // bits
    return Origins(np.where(column < columns, source, -1), row, column)
