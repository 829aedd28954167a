"""Gathers and scatters count elements."""

import numpy as np
from attrs import evolve

from ptosim.engine.bundle import header
from ptosim.engine.bundle.checks import Phase, at_least
from ptosim.engine.bundle.facts import fact
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.roles import INDICES
from ptosim.engine.bundle.run import Operand, Run
from ptosim.engine.isa.datatypes import data_types
from ptosim.engine.numerics import decode
from ptosim.engine.ops.families.indexed_memory import DISPLACEMENTS
from ptosim.engine.revisions import groups
from ptosim.engine.revisions.change import Basis, Change, editing
from ptosim.engine.revisions.gaps import Uses
from ptosim.engine.state.fault import Rule
from ptosim.engine.state.memory import Addresses
from ptosim.engine.state.raw import as_numeric

STRIDE = Rule(
    "indexed.stride",
    "B.IOR's second source is a stride in elements, no less than the valid columns.",
    "ExecuteBundleMGATHEROperation",
)


def _in_elements(run: Run, indices: Operand, size: int) -> Addresses:
    """TileMemoryIndexedStridedAddress. A negative index lies in a row before the first."""
    index = decode(indices.data_type, as_numeric(run[indices]).valid)
    columns = indices.valid_columns or 1
    row, column = (
        each.astype(np.uint64, order="C") for each in (index // columns, index % columns)
    )
    displacements: Addresses = (row * run.word("scalar0") + column) * size
    return displacements


def _strided(old: Operation) -> Operation:
    inputs = {**old.inputs, "scalar0": "row-stride-elements"}
    return (
        evolve(old, inputs=inputs, gprs=("address", "scalar0"), summary=_reworded(old.summary))
        .reading({DISPLACEMENTS: fact(_in_elements)})
        .adding(Phase.sources, at_least(STRIDE, header.SCALAR0, INDICES.valid_columns))
    )


def _reworded(summary: str) -> str:
    return summary.replace("a displacement in bytes", "which counts elements in strided rows")


CHANGES = (
    Change(
        "element-indices",
        "The indices of gathers and scatters count elements, in rows whose stride B.IOR gives.",
        remedy="Divide the indices by the element's size, and give the stride as B.IOR's second "
        "source.",
        silent=[Uses(groups.INDEXED, "once it has a stride")],
        basis=Basis.asl,
        source="tile/model/memory/addressing.asl; block/model/dispatch/tlsu-mgather{,-cas}.asl",
        edits=editing(groups.INDEXED, _strided),
    ),
    Change(
        "unsigned-swap",
        "MGATHER.CAS takes only U16, U32 and U64.",
        remedy="Load the operands as the unsigned type of their width.",
        basis=Basis.asl,
        source="tile/model/memory/gm-atom-red.asl",
        edits={"MGATHER_CAS": lambda each: evolve(each, types=data_types("U64 U32 U16"))},
    ),
)
