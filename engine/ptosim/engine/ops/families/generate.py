"""TCI and TTRI: tiles made from scalars alone."""

from functools import partial

import numpy as np

from ptosim.engine import numerics
from ptosim.engine.bundle import schema
from ptosim.engine.bundle.call import Call, Kernel, Operand, Run
from ptosim.engine.bundle.destination import shaped
from ptosim.engine.bundle.header import Header
from ptosim.engine.isa.datatypes import data_types
from ptosim.engine.isa.layouts import Location
from ptosim.engine.isa.registers import signed
from ptosim.engine.ops import rules
from ptosim.engine.ops.registry import operation
from ptosim.engine.state.descriptor import Descriptor


def _bundle(header: Header, one_row: bool = False) -> list[Descriptor]:
    schema.standard(header)
    schema.grouping(header, "d")
    valid, columns = schema.dimensions(header)
    schema.DIMENSION.require(columns >= valid.columns, "LB2", range(valid.columns, 65536), columns)
    schema.DIMENSION.require(valid.rows == 1 or not one_row, "LB1", 1, valid.rows)
    schema.data_type(header)
    return [shaped(header, valid, columns)]


def _generated(call: Call, destination: Operand) -> Operand:
    rules.legal(destination)
    rules.supported(call, destination)
    rules.not_empty(destination)
    return destination.at(Location.Any)


@operation(
    "TCI",
    0x066,
    sources="",
    inputs={"scalar0": "start", "flag0": "descending"},
    types=data_types("S32 S16 U32 U16"),
    bundle=partial(_bundle, one_row=True),
)
def tci(call: Call, destination: Operand) -> Kernel:
    """Fill one row with consecutive integers, rising or falling from a start, and wrapping."""
    destination, data_type = _generated(call, destination), destination.data_type
    rules.valid_shape(destination, 1, destination.valid_columns)
    rising = np.arange(destination.valid_columns, dtype=data_type.carrier)[None]
    steps = rising, -rising
    return lambda run: run.write(
        destination, steps[run.scalars["flag0"]] + (run.scalars["scalar0"] & data_type.ones)
    )


@operation(
    "TTRI",
    0x067,
    sources="",
    inputs={"flag0": "upper", "diagonal": "diagonal"},
    types=data_types("FP32 FP16 S32 S16 U32 U16"),
    bundle=_bundle,
)
def ttri(call: Call, destination: Operand) -> Kernel:
    """Put ones on and below a diagonal, or on and above it, and zeros elsewhere."""
    destination, carrier = _generated(call, destination), destination.data_type.carrier
    one = np.ones((), numerics.numpy_dtype(destination.data_type)).view(carrier)
    (rows, columns), size = destination.valid_shape, carrier.itemsize

    def kernel(run: Run) -> None:
        # One value to a diagonal, from the bottom left. Each row is a window of them.
        line = np.zeros(rows + columns - 1, carrier)
        edge = rows - 1 + signed(run.scalars["diagonal"])
        line[slice(max(edge, 0), None) if run.scalars["flag0"] else slice(max(edge + 1, 0))] = one
        windows = np.ndarray((rows, columns), carrier, line, (rows - 1) * size, (-size, size))
        run.write(destination, windows.copy())

    return kernel
