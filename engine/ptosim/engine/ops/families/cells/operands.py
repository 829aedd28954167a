"""What the CELL rearrangements share: their schema, operand checks, control word and origins."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.bundle import schema
from ptosim.engine.bundle.call import Call, Operand, Origins, Run
from ptosim.engine.bundle.header import Header
from ptosim.engine.bundle.operation import Schema
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.ops import rules
from ptosim.engine.ops.registry import operation
from ptosim.engine.state.descriptor import Descriptor, cube_tile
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

NARROW_TYPES = [each for each in DataType if each.bits < 64]
CONTROL = {"scalar0": "control"}

cell_operation = partial(
    operation, attributes="data_layout", layouts=(Layout.CUBE_M16, Layout.CUBE_M32)
)


def cell_bundle(*grouping: str) -> Schema:
    def bundle(header: Header) -> list[Descriptor]:
        schema.standard(header)
        schema.grouping(header, *grouping, rule=GROUPING)
        schema.scalar_binding(header, present=bool(header.gprs), rule=CONTROL_BINDING)
        first, *others = header.sources
        if len(others) == 2:
            # A view has its parent's name but not its register, and two names can be one tile.
            *data, indices = header.bundle.sources
            INDICES_BINDING.require(indices not in data, others[1], "another tile", "a source")
            rules.distinct(header, others[1], first, others[0], rule=INDICES_BINDING)
        rules.allocated(first)
        if not first.layout.is_cube:  # CUBE_N8 is refused only once the destination exists
            rules.supported(header, first)
        return [cube_tile(first.data_type, first.layout, header.sizes[0], first.valid_shape)]

    return bundle


def require_data(call: Call, destination: Operand, *data: Operand) -> None:
    rules.allocated(*call.sources, destination)
    rules.distinct(call, destination, *call.sources[:2])
    rules.supported(call, *data)
    rules.same_layout(*call.sources, destination)
    rules.same_type(*data, destination)
    rules.same_valid_shape(*data, destination)


def require_selectors(call: Call, selectors: Operand, data_type: DataType) -> None:
    """One defined selector for each byte, or each word, of the data's rows."""
    data = call.sources[0]
    rules.data_type(selectors, data_type)
    columns = -(-row_bytes(data.valid_columns, data.data_type) // data_type.element_bytes)
    rules.valid_shape(selectors, data.valid_rows, columns)
    rules.defined(call, selectors)


def require_control(call: Call, require: Callable[[int, int, int], None]) -> None:
    def check(run: Run) -> None:
        word = run.scalars["scalar0"]
        CONTROL_WIDTH.require(word >> 32 == 0, "scalar0 (control)", "32 bits", hex(word))
        require(*control_fields(run))

    call.defer(check)


def control_fields(run: Run) -> bytes:
    """The control word's three low bytes."""
    return run.scalars["scalar0"].to_bytes(8, "little")[:3]


def byte_origins(destination: Operand, source: Indices, row: Indices, byte: Indices) -> Origins:
    """The origins of each result element, from the origins of each byte of the result's rows."""
    (rows, columns), bits = destination.valid_shape, destination.data_type.bits
    shape = rows, row_bytes(columns, destination.data_type)
    part = min(bits, 8)  # an element has a part for each byte, or one nibble
    first_bit = np.arange(0, columns * bits, part).reshape(columns, -1)
    source, row, byte = (np.broadcast_to(a, shape)[:, first_bit // 8] for a in (source, row, byte))
    column = (8 * byte + first_bit % 8) // bits
    return Origins(np.where(column < columns, source, -1), row, column)
