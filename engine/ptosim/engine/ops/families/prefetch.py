"""TPREFETCH: it changes nothing, but its addresses can fault."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.bundle import header, schema
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import check, forbidden
from ptosim.engine.bundle.header import LB0, LB1, LB2, direct
from ptosim.engine.bundle.operation import Bindings, Trait
from ptosim.engine.bundle.run import Kernel, Run
from ptosim.engine.isa.commands import Family, ScalarBinding
from ptosim.engine.isa.datatypes import FIRST_TYPES, DataType
from ptosim.engine.ops.addressing import ALIGNED, IN_MEMORY, probe_rows, row_pitch
from ptosim.engine.ops.entry import ORDINARY_LAYOUTS, operation
from ptosim.engine.state.access import Access
from ptosim.engine.state.descriptor import Shape
from ptosim.engine.state.fault import Rule
from ptosim.engine.state.memory import Addresses
from ptosim.engine.state.raw import row_bytes

NEEDS_BUNDLE = Rule(
    "tprefetch.direct",
    "TPREFETCH takes its data type from a BSTART. The specification leaves the direct form "
    "undefined.",
    "CurrentBundleTileOperationDataTypeCode",
)


def _locate(
    data_type: DataType, address: int, stride: int, rows: NDArray[np.uint64], columns: Addresses
) -> Addresses:
    """TileMemoryIndexedAddress. The stride counts elements, so a row may start within a byte."""
    index = rows * stride + columns
    return address + (index >> 1 if data_type.bits == 4 else index * data_type.element_bytes)


@check(
    ALIGNED,
    header.RUN,
    header.SCALAR_BINDING,
    header.DATA_TYPE,
    header.VALID,
    header.COLUMNS,
    also=(IN_MEMORY,),
)
def _probed_on_every_pe(
    run: Run, binding: ScalarBinding | None, data_type: DataType, valid: Shape, columns: int
) -> None:
    size = data_type.element_bytes
    for pe in run.peers:
        gprs = run.state.scalars[pe].gprs
        address, stride = (gprs[n] for n in binding.sources[:2]) if binding else (0, columns)
        end = address + row_bytes((valid.rows - 1) * stride + valid.columns, data_type)
        if address % size or end > run.memory.size:
            locate = partial(_locate, data_type, address, stride)
            probe_rows(run.memory, f"PE{pe}'s rectangle", valid, size, locate)


@operation(
    "TPREFETCH",
    3,
    family=Family.TLSU,
    takes=(),
    gives=(),
    inputs={
        "address": "base-address",
        "scalar0": "row-stride-elements",
        "positive0": "valid-columns",
        "positive1": "valid-rows",
        "positive2": "physical-columns",
    },
    attributes="data_layout",
    types=[each for each in FIRST_TYPES if each.bits < 64],
    layouts=ORDINARY_LAYOUTS,
    traits=Trait.irreversible,
    bindings=Bindings(defaults={"scalar0": header.COLUMNS}),
    header=[
        schema.SUPPORTED_TYPE,
        schema.local_only,
        schema.complete(schema.UNIT_BINDINGS),
        schema.grouping(),
        schema.nonzero(LB0, LB1, LB2),
        row_pitch,
        schema.attributes(),
    ],
    sources=[direct(forbidden(NEEDS_BUNDLE)), _probed_on_every_pe],
)
def tprefetch(call: Call) -> Kernel:
    """Probe a rectangle of memory for each of the four PEs, at its own address and stride."""
    data_type, valid = call[header.DATA_TYPE], call[header.VALID]
    rows, width = np.arange(valid.rows, dtype=np.uint64), row_bytes(valid.columns, data_type)

    def kernel(run: Run) -> None:
        address, stride = run.scalars["address"], run.scalars["scalar0"]
        starts = _locate(data_type, address, stride, rows, rows[:1])
        run.accesses += (Access("prefetch", starts, width),)
        if data_type.bits == 4 and stride % 2 and valid.columns % 2 == 0:
            # An odd row starts in a high nibble, and so ends a byte later.
            run.accesses += (Access("prefetch", starts[1::2] + width, 1),)

    return kernel


OPERATIONS = [tprefetch]
