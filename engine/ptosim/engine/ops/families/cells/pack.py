"""TPACK and TUNPACK: byte fields of U32 words."""

import numpy as np

from ptosim.engine.bundle.call import Call, Kernel, Operand, Origins, Run
from ptosim.engine.isa.datatypes import Bits, DataType
from ptosim.engine.ops import rules
from ptosim.engine.ops.families.cells.operands import (
    CONTROL,
    cell_bundle,
    cell_operation,
    control_fields,
    require_control,
    require_data,
)
from ptosim.engine.state.fault import Rule

PACKED_FIELDS = Rule(
    "tpack.fields",
    "Each field has 1..3 bytes, and both fit in one word.",
    "TileOperandsLegal_TPACK",
)
UNPACKED_FIELD = Rule(
    "tunpack.field",
    "The field has at least one byte, and lies within the word.",
    "TileOperandsLegal_TUNPACK",
)


def _word_origins(destination: Operand, sources: list[int]) -> Origins:
    """Each word's low bytes come from the same place in these sources, and the rest are zero."""
    row, column = np.indices((*destination.valid_shape, 1))[:2]
    return Origins(np.array([*sources, -1, -1, -1][:4]), row, column)


def _field(words: Bits, offset: int, count: int) -> Bits:
    shifted = words >> np.uint32(8 * offset) if offset else words
    field: Bits = shifted & np.uint32((1 << 8 * count) - 1)
    return field


@cell_operation(
    "TPACK",
    0x077,
    sources="low high",
    inputs=CONTROL,
    types=[DataType.U32],
    bundle=cell_bundle("ssd"),
)
def tpack(call: Call, destination: Operand, low: Operand, high: Operand) -> Kernel:
    """Join the low bytes of two U32 words into one, zero-extended."""
    require_data(call, destination, low, high)
    rules.defined(call, low, high)

    def require(first: int, second: int, _: int) -> None:
        PACKED_FIELDS.require(1 <= first <= 3, "control bits 7:0 (low bytes)", range(1, 4), first)
        PACKED_FIELDS.require(
            1 <= second <= 4 - first, "control bits 15:8 (high bytes)", range(1, 5 - first), second
        )

    def kernel(run: Run) -> None:
        first, second, _ = control_fields(run)
        packed = _field(run[high].valid, 0, second)
        packed <<= 8 * first
        packed |= _field(run[low].valid, 0, first)
        run.write(destination, packed)
        run.origins = lambda: _word_origins(destination, [0] * first + [1] * second)

    require_control(call, require)
    return kernel


@cell_operation(
    "TUNPACK",
    0x078,
    sources="source",
    inputs=CONTROL,
    types=[DataType.U32],
    bundle=cell_bundle("sd"),
)
def tunpack(call: Call, destination: Operand, source: Operand) -> Kernel:
    """Extract a byte field from each U32 word, zero-extended."""
    require_data(call, destination, source)
    rules.defined(call, source)

    def require(offset: int, count: int, _: int) -> None:
        UNPACKED_FIELD.require(offset <= 3, "control bits 7:0 (offset)", range(4), offset)
        counts = range(1, 5 - offset)
        UNPACKED_FIELD.require(count in counts, "control bits 15:8 (count)", counts, count)

    def kernel(run: Run) -> None:
        offset, count, _ = control_fields(run)
        run.write(destination, _field(run[source].valid, offset, count))
        run.origins = lambda: _word_origins(destination, [0] * count)

    require_control(call, require)
    return kernel
