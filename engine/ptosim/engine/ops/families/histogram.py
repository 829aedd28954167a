"""THISTOGRAM: one pass of a radix select."""

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.bundle import schema
from ptosim.engine.bundle.call import Call, Kernel, Operand, Run, Scope
from ptosim.engine.bundle.destination import shaped
from ptosim.engine.bundle.header import Header
from ptosim.engine.isa.datatypes import Bits, DataType
from ptosim.engine.isa.layouts import Location
from ptosim.engine.native.kernels import apply
from ptosim.engine.ops import rules
from ptosim.engine.ops.registry import operation
from ptosim.engine.state.descriptor import Descriptor, Shape
from ptosim.engine.state.fault import Rule

BINS = 256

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


def _filter_rows(scope: Scope, source: Operand, prefix: Operand, byte: int) -> int:
    """TileHistogramInputsLegal. Gives how many rows of the filter are read."""
    rules.readable(scope, source)
    rules.legal(prefix)
    rules.supported(scope, source)
    rules.numeric(prefix)
    rules.data_type(prefix, DataType.U8)
    higher = source.data_type.element_bytes - 1 - byte
    BYTE.require(higher >= 0, "selected_byte", (0, 1), byte)
    if not higher:
        return 0
    rows = source.valid_rows if source.data_type is DataType.U16 else higher
    tall_enough = prefix.valid_rows >= rows and prefix.valid_columns >= 1
    FILTER.require(tall_enough, prefix, f"at least {Shape(rows, 1)}", prefix.valid_shape)

    def check(run: Run) -> None:
        rules.DEFINED.require_all(run[prefix].valid_defined[:rows, :1], prefix, None, "undefined")

    if not prefix.contents_defined:
        scope.defer(check)
    return rows


def _bin(
    key: Bits, prefix: Bits, first: NDArray[np.intp], byte: int
) -> tuple[NDArray[np.intp], int]:
    """Counted from the row's `first`. A key that the filter refuses goes in a spare one."""
    high = key.astype(np.uint32) >> 8 * byte
    return first + np.where(high >> 8 == prefix, high & BINS - 1, BINS).astype(np.intp), 0


def _bundle(header: Header) -> list[Descriptor]:
    schema.standard(header)
    schema.grouping(header, "ssd")
    schema.no_dimensions(header)
    counts = header.attributes.data_type
    schema.DATA_TYPE.require(counts is DataType.U32, "B.DATR", DataType.U32, counts or "none")
    schema.data_type(header)
    source, prefix = header.sources
    _filter_rows(header, source, prefix, header.controls.selected_byte)
    return [shaped(header, Shape(source.valid_rows, BINS))]


@operation(
    "THISTOGRAM",
    0x068,
    sources="source filter",
    inputs={"selected_byte": "byte_id"},
    attributes="pad_value data_type",
    types=(DataType.U16, DataType.U32),
    bundle=_bundle,
)
def thistogram(call: Call, destination: Operand, source: Operand, prefix: Operand) -> Kernel:
    """Count each row's keys by one byte, cumulatively, where their higher bytes match a filter."""
    rules.distinct(call, destination, source, prefix)
    rules.legal(destination)
    filter_rows = _filter_rows(call, source, prefix, call.controls.selected_byte)
    rules.data_type(destination, DataType.U32)
    rules.row_major(destination)
    rules.valid_shape(destination, source.valid_rows, BINS)
    destination, rows = destination.at(Location.Any), source.valid_rows
    byte, firsts = call.controls.selected_byte, (BINS + 1) * np.arange(rows)[:, None]

    def kernel(run: Run) -> None:
        prefixes = np.zeros(rows, np.uint32)
        if filter_rows:
            higher = run[prefix].valid[:filter_rows, 0]
            by_row = source.data_type is DataType.U16
            prefixes[:] = higher if by_row else int.from_bytes(higher.tobytes())
        bins, _ = apply(_bin, False)(run[source].valid, prefixes[:, None], firsts, byte)
        counts = np.bincount(bins.ravel(), minlength=rows * (BINS + 1)).reshape(rows, BINS + 1)
        run.write(destination, counts[:, :BINS].cumsum(axis=1, dtype=np.uint32))

    return kernel
