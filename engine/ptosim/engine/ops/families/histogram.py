"""THISTOGRAM: one pass of a radix select."""

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.bundle import header, results, schema
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import check, expect, one_of
from ptosim.engine.bundle.facts import choose, computed
from ptosim.engine.bundle.header import LB0, LB1, LB2
from ptosim.engine.bundle.lineage import Elements, having
from ptosim.engine.bundle.roles import DESTINATION, SOURCE, role
from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.isa.datatypes import Bits, DataType
from ptosim.engine.isa.layouts import Location
from ptosim.engine.native.kernels import apply
from ptosim.engine.native.routines import count_up_to
from ptosim.engine.ops import rules
from ptosim.engine.ops.entry import operation
from ptosim.engine.state.descriptor import Shape
from ptosim.engine.state.fault import Rule
from ptosim.engine.state.tile import Tile

BINS = 256
_NO_PREFIX = np.zeros((1, 1), np.uint32)

BYTE = Rule(
    "thistogram.byte-id",
    "The selected byte lies within the source's type.",
    "TileHistogramSelectedByteSupported",
)
FILTER = Rule(
    "thistogram.filter-shape",
    "The filter's first column holds the higher bytes: one per row of U16, or one per byte of U32.",
    "TileHistogramInputsLegal",
)

PREFIX = role("filter")
SELECTED = header.control("selected_byte", header.ATTRIBUTES["pad_value"].map(lambda x: x.value))


@check(BYTE, SELECTED.called("selected_byte"), SOURCE.data_type)
def _byte_exists(byte: int, data_type: DataType) -> None:
    expect(byte < data_type.element_bytes, (0, 1), byte)


@computed(SOURCE.data_type, SELECTED)
def _higher_bytes(data_type: DataType, byte: int) -> int:
    return data_type.element_bytes - 1 - byte


_FILTER_ROWS = _higher_bytes & choose(
    SOURCE.data_type.equals(DataType.U16), SOURCE.valid_rows, _higher_bytes
)
"""How many rows of the filter are read."""


@check(FILTER, PREFIX.valid_shape, _FILTER_ROWS, conditions=(_higher_bytes,))
def _tall_enough(valid: Shape, rows: int) -> None:
    expect(valid.rows >= rows and valid.columns >= 1, f"at least {Shape(rows, 1)}", valid)


@check(
    rules.DEFINED, PREFIX.tile, _FILTER_ROWS, conditions=(_higher_bytes, ~PREFIX.contents_defined)
)
def _filter_defined(prefix: Tile, rows: int) -> None:
    rules.DEFINED.require_all(prefix.valid_defined[:rows, :1], None, None, "undefined")


def _bin(key: Bits, prefix: Bits, byte: int) -> tuple[NDArray[np.uint32], int]:
    """A key that the filter refuses goes in a spare one."""
    high = key.astype(np.uint32) >> 8 * byte
    return np.where(high >> 8 == prefix, high & BINS - 1, BINS), 0


@operation(
    "THISTOGRAM",
    0x068,
    takes=(SOURCE, PREFIX),
    gives=[results.ordinary(DESTINATION, header.shape(SOURCE.valid_rows, BINS), BINS)],
    inputs={"selected_byte": "byte_id"},
    dimensions=(),
    attributes="pad_value data_type",
    types=(DataType.U16, DataType.U32),
    header=[
        schema.STANDARD,
        schema.grouping("ssd"),
        schema.left_out(LB0, LB1, LB2),
        one_of(schema.DATA_TYPE, header.ATTRIBUTES["data_type"].called("B.DATR"), (DataType.U32,)),
        schema.SUPPORTED_TYPE,
    ],
    sources=[
        rules.distinct(DESTINATION, SOURCE, PREFIX),
        rules.legal(DESTINATION),
        rules.readable(SOURCE),
        rules.legal(PREFIX),
        rules.supported(SOURCE),
        rules.numeric(PREFIX),
        rules.data_type(PREFIX, DataType.U8),
        _byte_exists,
        _tall_enough,
        _filter_defined,
    ],
    operands=[
        rules.data_type(DESTINATION, DataType.U32),
        rules.row_major(DESTINATION),
        rules.valid_shape(DESTINATION, SOURCE.valid_rows, BINS),
    ],
)
def thistogram(call: Call, destination: Operand, source: Operand, prefix: Operand) -> Kernel:
    """Count each row's keys by one byte, cumulatively, where their higher bytes match a filter."""
    destination, byte, rows = destination.at(Location.Any), call[SELECTED], call[_FILTER_ROWS]
    # The higher bytes, from the top: one for each row of U16 keys, or else the same for all.
    by_row = source.data_type is DataType.U16 and rows
    higher = [slice(rows)] if by_row else [slice(n, n + 1) for n in range(rows)]

    def kernel(run: Run) -> None:
        prefixes: Bits = _NO_PREFIX
        for each in higher:
            prefixes = np.left_shift(prefixes, 8) | run[prefix].valid[each, :1]
        bins, _ = apply(_bin, False)(run[source].valid, prefixes, byte)
        run.write(destination, count_up_to(bins, BINS))

    def counted(_: Run, __: int, row: int, ___: int) -> list[Elements]:
        filtering = [Elements(prefix.slot, range(rows), 0)] if rows else []
        return [Elements(source.slot, row, range(source.valid_columns)), *filtering]

    return having(kernel, counted)


OPERATIONS = [thistogram]
