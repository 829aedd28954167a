"""TPACK and TUNPACK: byte fields of U32 words."""

import numpy as np

from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import check, expect
from ptosim.engine.bundle.header import SCALAR0
from ptosim.engine.bundle.roles import SOURCE, role
from ptosim.engine.bundle.run import Kernel, Operand, Origins, Run
from ptosim.engine.isa.datatypes import Bits, DataType
from ptosim.engine.ops import rules
from ptosim.engine.ops.families.cells.operands import (
    CONTROL,
    cell_operation,
    control_fields,
    data,
    narrow_control,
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

LOW, HIGH = role("low"), role("high")


def _word_origins(destination: Operand, sources: list[int]) -> Origins:
    """Each word's low bytes come from the same place in these sources, and the rest are zero."""
    row, column = np.indices((*destination.valid_shape, 1))[:2]
    return Origins(np.array([*sources, -1, -1, -1][:4]), row, column)


def _field(words: Bits, offset: int, count: int) -> Bits:
    shifted = words >> np.uint32(8 * offset) if offset else words
    field: Bits = shifted & np.uint32((1 << 8 * count) - 1)
    return field


@check(PACKED_FIELDS, SCALAR0)
def _fit_a_word(control: int) -> None:
    first, second, _ = control_fields(control)
    expect(1 <= first <= 3, range(1, 4), first, "control bits 7:0 (low bytes)")
    expect(1 <= second <= 4 - first, range(1, 5 - first), second, "control bits 15:8 (high bytes)")


@cell_operation(
    "TPACK",
    0x077,
    (LOW, HIGH),
    "ssd",
    inputs=CONTROL,
    types=[DataType.U32],
    operands=[data(LOW, HIGH), rules.defined(LOW, HIGH), narrow_control, _fit_a_word],
)
def tpack(_: Call, destination: Operand, low: Operand, high: Operand) -> Kernel:
    """Join the low bytes of two U32 words into one, zero-extended."""

    def kernel(run: Run) -> None:
        first, second, _ = control_fields(run.scalars["scalar0"])
        packed = _field(run[high].valid, 0, second)
        packed <<= 8 * first
        packed |= _field(run[low].valid, 0, first)
        run.write(destination, packed)
        run.origins = lambda: _word_origins(destination, [0] * first + [1] * second)

    return kernel


@check(UNPACKED_FIELD, SCALAR0)
def _within_a_word(control: int) -> None:
    offset, count, _ = control_fields(control)
    expect(offset <= 3, range(4), offset, "control bits 7:0 (offset)")
    expect(1 <= count <= 4 - offset, range(1, 5 - offset), count, "control bits 15:8 (count)")


@cell_operation(
    "TUNPACK",
    0x078,
    [SOURCE],
    "sd",
    inputs=CONTROL,
    types=[DataType.U32],
    operands=[data(SOURCE), rules.defined(SOURCE), narrow_control, _within_a_word],
)
def tunpack(_: Call, destination: Operand, source: Operand) -> Kernel:
    """Extract a byte field from each U32 word, zero-extended."""

    def kernel(run: Run) -> None:
        offset, count, _ = control_fields(run.scalars["scalar0"])
        run.write(destination, _field(run[source].valid, offset, count))
        run.origins = lambda: _word_origins(destination, [0] * count)

    return kernel


OPERATIONS = [tpack, tunpack]
