"""How operations reach memory: as a strided rectangle, or with an address for each element."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.bundle import header
from ptosim.engine.bundle.checks import check, expect
from ptosim.engine.bundle.lineage import Loaded
from ptosim.engine.bundle.run import Run, Transfer
from ptosim.engine.isa.datatypes import Bits, DataType, Mask
from ptosim.engine.isa.registers import WORD_MASK, signed
from ptosim.engine.state.access import Access
from ptosim.engine.state.descriptor import Shape, power_of_two_above
from ptosim.engine.state.fault import FaultCode, Rule
from ptosim.engine.state.memory import Addresses, Memory
from ptosim.engine.state.raw import from_bytes, row_bytes, to_bytes

ALIGNED = Rule(
    "memory.alignment",
    "An element's address is a multiple of its size.",
    "ProbeDataAccess",
    FaultCode.DataAlignment,
)
IN_MEMORY = Rule(
    "memory.out-of-range",
    "An element lies within the address space, whose size is the session's memory_bytes.",
    "DataAccessPermitted",
    FaultCode.DataPage,
)
ROW_PITCH = Rule(
    "memory.physical-columns",
    "LB2, or LB0 where there is no LB2, is a power of two and no less than LB0.",
    "BundleMGATHERDimensionsLegal",
)

ADDRESS_RULES = ALIGNED, IN_MEMORY

Locate = Callable[[NDArray[np.uint64], NDArray[np.uint64]], Addresses]
"""The addresses of the elements in these rows and columns."""


@check(ROW_PITCH, header.COLUMNS, header.VALID_COLUMNS)
def row_pitch(columns: int, valid_columns: int) -> None:
    legal = valid_columns <= columns == power_of_two_above(columns)
    expect(legal, f"a power of two in {valid_columns}..32768", columns)


def probe(
    memory: Memory,
    operand: object,
    addresses: Addresses,
    size: int,
    active: Mask | None = None,
    first_row: int = 0,
) -> None:
    """Fault at the first active element, in row order, that is misaligned or out of range."""
    # No address is above the union of their bits, which as a rule vouches for them all.
    union = int(np.bitwise_or.reduce(addresses, axis=None))
    if union % size == 0 and union + size <= memory.size:
        return
    refused = _refused(memory, addresses, size)
    if active is not None:
        refused &= active
    if refused.any():
        row, column = divmod(int(refused.argmax()), refused.shape[1])
        address, where = int(addresses[row, column]), (first_row + row, column)
        if address % size:
            expected, found = f"a multiple of {size}", f"a remainder of {address % size}"
            ALIGNED.fail(operand, expected, found, element=where, address=address)
        expected, found = f"an end of at most {memory.size:#x}", f"{address + size:#x}"
        IN_MEMORY.fail(operand, expected, found, element=where, address=address)


def _refused(memory: Memory, addresses: Addresses, size: int) -> Mask:
    misaligned: Mask = addresses & size - 1 != 0
    return misaligned | (addresses > memory.size - size)


def probe_rows(memory: Memory, operand: object, shape: Shape, size: int, locate: Locate) -> None:
    """Probe rows of adjacent elements. A row's ends vouch for it, unless it wraps."""
    rows, columns = (np.arange(count, dtype=np.uint64) for count in shape)
    first, last = locate(rows, columns[:1]), locate(rows, columns[-1:])
    suspect = _refused(memory, first, size) | _refused(memory, last, size)
    if memory.size <= WORD_MASK:
        suspect |= last < first
    for row in np.flatnonzero(suspect).tolist():
        probe(memory, operand, locate(rows[row : row + 1], columns)[None], size, first_row=row)


def loaded(run: Run, _: int, row: int, column: int) -> list[Loaded]:
    """The lineage of a tile that was loaded from strided rows."""
    return [Loaded(run.scalars["address"] + row * run.scalars["scalar0"] & WORD_MASK, column)]


class Scattered:
    """A lane for each element, with an address of its own. They go in row order.

    To make one is to probe the active lanes. With `active` None, all are. Faults name `operand`.
    """

    __slots__ = ("active", "addresses", "run")

    def __init__(
        self, run: Run, operand: object, addresses: Addresses, size: int, active: Mask | None
    ) -> None:
        self.run, self.addresses, self.active = run, addresses, active
        if not run.recorder:
            probe(run.memory, operand, addresses, size, active)

    def load(self, carrier: np.dtype[Any], padding: int = 0) -> Bits:
        """An inactive lane gives `padding`."""
        run, shape, active = self.run, self.addresses.shape, self.active
        if run.recorder:
            into = np.broadcast_to(carrier.type(padding), shape)
            return run.recorder.gather(run.pe, self.addresses, active, into)
        addresses = self._of_active(self.addresses)
        values = run.memory.gather(addresses, carrier)
        run.accesses += (Access("load", addresses, carrier.itemsize),)
        if active is None:
            return values.reshape(shape)
        valid = np.full(shape, padding, carrier)
        valid[active] = values
        return valid

    def store(self, values: Bits, atomic: bool = False) -> None:
        run = self.run
        if run.recorder:
            return run.recorder.scatter(run.pe, self.addresses, self.active, values, atomic)
        addresses, values = self._of_active(self.addresses), self._of_active(values)
        run.memory.scatter(addresses, values)
        data = None if atomic else values
        run.accesses += (Access("store", addresses, values.itemsize, data=data),)
        return None

    def narrow(self, kept: Mask) -> None:
        self.active = kept if self.active is None else kept & self.active

    def _of_active(self, values: Bits) -> Bits:
        return values.ravel() if self.active is None else values[self.active]


class Rectangle:
    """The elements of a valid region as rows of memory. Made once, for any address and stride.

    Addresses and strides are unsigned 64-bit words, in bytes. Faults name `operand`. The region
    starts `top` rows and `left` columns from the address.
    """

    __slots__ = ("data_type", "operand", "rows", "shape", "size", "transfer", "width")

    def __init__(
        self, operand: object, data_type: DataType, shape: Shape, top: int = 0, left: int = 0
    ) -> None:
        self.operand, self.data_type, self.shape = operand, data_type, shape
        self.rows, self.width = shape.rows, row_bytes(shape.columns, data_type)
        self.size = data_type.element_bytes
        self.transfer = Transfer(self.rows, self.width, self.size, row_bytes(left, data_type), top)

    def probe(self, memory: Memory, address: int, stride: int) -> None:
        last = address + (self.rows - 1) * stride
        if (address | stride) % self.size == 0 and last + self.width <= memory.size:
            return

        def locate(rows: NDArray[np.uint64], columns: NDArray[np.uint64]) -> Addresses:
            return address + rows * stride + columns * self.data_type.bits // 8

        if all(self.shape):
            probe_rows(memory, self.operand, self.shape, self.size, locate)

    def load(self, run: Run) -> Bits:
        if run.recorder:
            packed = run.recorder.load(run.scalars, self.transfer)
        else:
            address, stride = self._probed(run)
            data = run.memory.read_rows(address, self.rows, self.width, signed(stride))
            run.accesses += (Access("load", address, self.width, self.rows, stride),)
            packed = np.ndarray((self.rows, self.width), np.uint8, data)
        return from_bytes(packed, self.data_type, self.shape.columns)

    def store(self, run: Run, bits: Bits) -> None:
        """Probe every address, then store the rows in order."""
        packed = to_bytes(bits, self.data_type)
        ragged = self.data_type.bits * self.shape.columns % 8
        if run.recorder and not ragged:
            return run.recorder.store(run.scalars, self.transfer, packed)
        address, stride = self._probed(run)
        if ragged:
            packed[:, -1] |= self._spare_nibbles(run.memory, address, stride, packed)
        run.memory.write_rows(address, self.rows, self.width, signed(stride), packed.ravel().data)
        run.accesses += (Access("store", address, self.width, self.rows, stride, packed),)
        return None

    def _probed(self, run: Run) -> tuple[int, int]:
        stride, transfer = run.scalars["scalar0"], self.transfer
        address = run.scalars["address"] + transfer.top * stride + transfer.left & WORD_MASK
        self.probe(run.memory, address, stride)
        return address, stride

    def _spare_nibbles(self, memory: Memory, address: int, stride: int, packed: Bits) -> Bits:
        """The high half of each row's last byte, which keeps what memory or another row gave it."""
        last = self.width - 1
        old = memory.read_rows(address + last & WORD_MASK, self.rows, 1, signed(stride))
        nibbles = np.frombuffer(old, np.uint8)
        # Where a row's last byte falls in the row before it, the row before that, and so on.
        columns = last + np.arange(1, self.rows, dtype=np.uint64) * stride
        if (covered := columns < last).any():
            nearest = int(covered.argmax())
            nibbles[nearest + 1 :] = packed[: -nearest - 1, int(columns[nearest])]
        nibbles &= 0xF0
        return nibbles
