"""TCI and TTRI: tiles made from scalars alone."""

from functools import partial

import numpy as np

from ptosim.engine import numerics
from ptosim.engine.bundle import header, lineage, results, schema
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import check, equal, expect
from ptosim.engine.bundle.roles import DESTINATION
from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.isa.datatypes import data_types
from ptosim.engine.isa.layouts import Location
from ptosim.engine.isa.registers import signed
from ptosim.engine.ops import rules
from ptosim.engine.ops.entry import operation


@check(schema.DIMENSION, header.RESULT_COLUMNS, header.VALID_COLUMNS)
def _wide_enough(columns: int, valid_columns: int) -> None:
    expect(columns >= valid_columns, range(valid_columns, 65536), columns)


_SHAPED = [schema.grouping("d"), schema.DIMENSIONED, _wide_enough]
_GENERATED = [rules.legal(DESTINATION), rules.supported(DESTINATION), rules.not_empty(DESTINATION)]

generator = partial(operation, takes=(), gives=[results.ordinary()])


@generator(
    "TCI",
    0x066,
    inputs={"scalar0": "start", "flag0": "descending"},
    types=data_types("S32 S16 U32 U16"),
    header=[
        schema.STANDARD,
        schema.flag,
        _SHAPED,
        equal(schema.DIMENSION, header.VALID_ROWS, 1),
        schema.SUPPORTED_TYPE,
    ],
    operands=[_GENERATED, rules.valid_shape(DESTINATION, 1, DESTINATION.valid_columns)],
)
def tci(_: Call, destination: Operand) -> Kernel:
    """Fill one row with consecutive integers, rising or falling from a start, and wrapping."""
    destination, data_type = destination.at(Location.Any), destination.data_type
    rising = np.arange(destination.valid_columns, dtype=data_type.carrier)[None]
    steps = rising, -rising

    def kernel(run: Run) -> None:
        start = run.scalars["scalar0"] & data_type.ones
        run.write(destination, steps[run.scalars["flag0"]] + start)

    return lineage.having(kernel, lineage.by_element(data_type))


@generator(
    "TTRI",
    0x067,
    inputs={"flag0": "upper", "diagonal": "diagonal"},
    types=data_types("FP32 FP16 S32 S16 U32 U16"),
    header=[schema.STANDARD, schema.flag, schema.diagonal, _SHAPED, schema.SUPPORTED_TYPE],
    operands=_GENERATED,
)
def ttri(_: Call, destination: Operand) -> Kernel:
    """Put ones on and below a diagonal, or on and above it, and zeros elsewhere."""
    destination, carrier = destination.at(Location.Any), destination.data_type.carrier
    one = np.ones((), numerics.numpy_dtype(destination.data_type)).view(carrier)
    (rows, columns), size = destination.valid_shape, carrier.itemsize

    def kernel(run: Run) -> None:
        # One value to a diagonal, from the bottom left. Each row is a window of them.
        line = np.zeros(rows + columns - 1, carrier)
        edge = rows - 1 + signed(run.scalars["diagonal"])
        line[slice(max(edge, 0), None) if run.scalars["flag0"] else slice(max(edge + 1, 0))] = one
        windows = np.ndarray((rows, columns), carrier, line, (rows - 1) * size, (-size, size))
        run.write(destination, windows.copy())

    return lineage.having(kernel, lineage.by_element())


OPERATIONS = [tci, ttri]
