"""TPREFETCH: it changes nothing, but its addresses can fault."""

from functools import partial

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from ptosim.engine.bundle import schema
from ptosim.engine.bundle.call import Call, Kernel, Run
from ptosim.engine.bundle.header import Header
from ptosim.engine.isa.commands import Family
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.ops.addressing import probe_rows, require_row_pitch
from ptosim.engine.ops.registry import ORDINARY_LAYOUTS, operation
from ptosim.engine.state.access import Access
from ptosim.engine.state.descriptor import Descriptor, Shape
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


def _bundle(header: Header) -> list[Descriptor]:
    data_type = schema.data_type(header)
    schema.local_only(header)
    schema.complete(header, schema.UNIT_BINDINGS)
    schema.grouping(header)
    for index, value in enumerate(header.dimensions):
        schema.DIMENSION.require(value != 0, f"LB{index}", range(1, 65536), value)
    lb0, lb1, lb2 = header.dimensions
    valid, columns = Shape(lb1 or 1, lb0 or 1), lb2 or lb0 or 1
    require_row_pitch(valid, columns)
    schema.attributes(header)
    header.defaults["scalar0"] = columns
    header.controls = evolve(header.controls, data_type=data_type)
    binding, size = header.scalar_binding, data_type.element_bytes

    def probe_every_pe(run: Run) -> None:
        for pe in run.peers:
            gprs = run.state.scalars[pe].gprs
            address, stride = (gprs[n] for n in binding.sources[:2]) if binding else (0, columns)
            end = address + row_bytes((valid.rows - 1) * stride + valid.columns, data_type)
            if address % size or end > run.memory.size:
                locate = partial(_locate, data_type, address, stride)
                probe_rows(run.memory, f"PE{pe}'s rectangle", valid, size, locate)

    header.defer(probe_every_pe)
    return []


@operation(
    "TPREFETCH",
    3,
    family=Family.TLSU,
    destinations="",
    sources="",
    inputs={
        "address": "base-address",
        "scalar0": "row-stride-elements",
        "positive0": "valid-columns",
        "positive1": "valid-rows",
        "positive2": "physical-columns",
    },
    attributes="data_layout",
    types=[each for each in DataType if each.bits < 64],
    layouts=ORDINARY_LAYOUTS,
    bundle=_bundle,
)
def tprefetch(call: Call) -> Kernel:
    """Probe a rectangle of memory for each of the four PEs, at its own address and stride."""
    data_type = call.controls.data_type or NEEDS_BUNDLE.fail()
    rows = np.arange(call.controls.positive1, dtype=np.uint64)
    width = row_bytes(call.controls.positive0, data_type)

    def kernel(run: Run) -> None:
        address, stride = run.scalars["address"], run.scalars["scalar0"]
        starts = _locate(data_type, address, stride, rows, rows[:1])
        run.accesses += (Access("prefetch", starts, width),)
        if data_type.bits == 4 and stride % 2 and call.controls.positive0 % 2 == 0:
            # An odd row starts in a high nibble, and so ends a byte later.
            run.accesses += (Access("prefetch", starts[1::2] + width, 1),)

    return kernel
