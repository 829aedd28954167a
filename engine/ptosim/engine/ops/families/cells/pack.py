"""TPACK and TUNPACK: byte fields of 32-bit words."""

import numpy as np

from ptosim.engine.bundle import lineage
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import check, expect
from ptosim.engine.bundle.header import SCALAR0
from ptosim.engine.bundle.roles import SOURCE, role
from ptosim.engine.bundle.run import Kernel, Operand, Origins, Run
from ptosim.engine.isa.datatypes import Bits, DataType
from ptosim.engine.native.kernels import apply
from ptosim.engine.ops import rules
from ptosim.engine.ops.families.cells.operands import (
    CONTROL,
    cell_operation,
    control_fields,
    data,
    narrow_control,
)
from ptosim.engine.state.fault import Rule
from ptosim.engine.state.raw import row_bytes, to_bytes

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


def words_in(columns: int, data_type: DataType) -> int:
    return -(-row_bytes(columns, data_type) // 4)


def _words(run: Run, source: Operand) -> Bits:
    """The 32-bit words of a tile's rows, whatever its type."""
    data = to_bytes(run[source].valid, source.data_type)
    if short := -data.shape[1] % 4:
        data = np.concatenate([data, np.zeros((len(data), short), np.uint8)], 1)
    return data.view(np.uint32)


def _field(word: Bits, offset: int, count: int) -> tuple[Bits, int]:
    shifted = np.right_shift(word, 8 * offset) if offset else word
    return np.bitwise_and(shifted, (1 << 8 * count) - 1), 0


def _packed(low: Bits, high: Bits, first: int, second: int) -> tuple[Bits, int]:
    upper = np.left_shift(_field(high, 0, second)[0], 8 * first)
    return upper | _field(low, 0, first)[0], 0


def _origins(destination: Operand, fields: list[tuple[Operand, int]]) -> Origins:
    """Each word's low bytes are these bytes of the same word of the sources. The rest are zero."""
    rows, columns = destination.valid_shape
    size = destination.data_type.element_bytes
    word, place = np.divmod(np.arange(columns * size).reshape(1, columns, size), 4)
    found = [(source.slot, byte, source.data_type.element_bytes) for source, byte in fields]
    slot, byte, width = np.array([*found, *[(-1, 0, 8)] * 3][:4]).T[:, place]
    return Origins(slot, np.arange(rows)[:, None, None], (4 * word + byte) // width * (slot >= 0))


@check(PACKED_FIELDS, SCALAR0)
def fit_a_word(control: int) -> None:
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
    operands=[data(LOW, HIGH), rules.defined(LOW, HIGH), narrow_control, fit_a_word],
)
def tpack(_: Call, destination: Operand, low: Operand, high: Operand) -> Kernel:
    """Join the low bytes of two 32-bit words into one, zero-extended."""

    def kernel(run: Run) -> None:
        first, second, _ = control_fields(run.scalars["scalar0"])
        packed, _ = apply(_packed, False)(_words(run, low), _words(run, high), first, second)
        run.write(destination, packed.view(destination.data_type.carrier))
        run.origins = lambda: _origins(
            destination, [(low, n) for n in range(first)] + [(high, n) for n in range(second)]
        )

    return lineage.having(kernel, lineage.by_origins())


@check(UNPACKED_FIELD, SCALAR0)
def within_a_word(control: int) -> None:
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
    operands=[data(SOURCE), rules.defined(SOURCE), narrow_control, within_a_word],
)
def tunpack(_: Call, destination: Operand, source: Operand) -> Kernel:
    """Extract a byte field from each 32-bit word, zero-extended."""

    def kernel(run: Run) -> None:
        offset, count, _ = control_fields(run.scalars["scalar0"])
        field, _ = apply(_field, False)(_words(run, source), offset, count)
        run.write(destination, field.view(destination.data_type.carrier))
        run.origins = lambda: _origins(destination, [(source, offset + n) for n in range(count)])

    return lineage.having(kernel, lineage.by_origins())


OPERATIONS = [tpack, tunpack]
