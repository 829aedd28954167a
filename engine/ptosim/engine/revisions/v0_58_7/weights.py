"""TLOAD of a convolution's weights, as the N×K matrix that goes with TIMG2COL's."""

from attrs import evolve

from ptosim.engine.bundle import header, schema, shared_rows
from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import Phase, check, expect, tested, when
from ptosim.engine.bundle.facts import computed
from ptosim.engine.bundle.header import CONVERSION, DATA_TYPE, LB1, LB2, MASK, OF_WEIGHTS, Input
from ptosim.engine.bundle.operation import Bindings, Operation
from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.isa.commands import DataAttributes
from ptosim.engine.isa.datatypes import DataType, Mask
from ptosim.engine.isa.layouts import DataLayout
from ptosim.engine.isa.registers import PES_OF
from ptosim.engine.ops.entry import operation
from ptosim.engine.revisions import edits, v0_58_6
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.v0_58_6 import windows
from ptosim.engine.revisions.v0_58_6.windows import ASSEMBLE, Indices
from ptosim.engine.revisions.v0_58_7 import conversion
from ptosim.engine.revisions.v0_58_7.dimensions import ASSEMBLES
from ptosim.engine.state.descriptor import Shape, is_odd


def _parameters(word: int) -> list[int]:
    *extents, reserved = windows.split(word, 16, 16, 8, 8)
    for name, value in zip(("Cin", "Cout", "KH", "KW"), extents, strict=True):
        windows.PARAMETERS.require(value > 0, name, "at least 1", value)
    windows.PARAMETERS.require(not reserved, "bits 63:48 of the shape", 0, hex(reserved))
    return extents


@check(
    windows.PARAMETERS,
    Input("shape"),
    Input("start"),
    header.VALID,
    DATA_TYPE,
    also=(windows.CROP,),
)
def _within(shape: int, start: int, valid: Shape, data_type: DataType) -> None:
    channels, outputs, height, width = _parameters(shape)
    whole = Shape(outputs, height * width * windows.padded(channels, data_type))
    windows.require_within(valid, start, whole, data_type)


@check(schema.DIMENSION, LB2)
def _a_power_of_two(columns: int) -> None:
    expect(not is_odd(columns), "a power of two", columns)


@computed(header.PE, LB1, MASK)
def _share(pe: int, rows: int, mask: int) -> range:
    """The PEs of the mask take the rows in order, and the first of them one more."""
    each, more = divmod(rows, len(PES_OF[mask]))
    rank = PES_OF[mask].index(pe)
    return range(rank * each + min(rank, more), (rank + 1) * each + min(rank + 1, more))


@check(windows.SIZE, windows.BOUND_SIZE, _share, LB2, DATA_TYPE)
def _just_its_rows(size: int, rows: range, columns: int, data_type: DataType) -> None:
    needed = len(rows) * columns * data_type.element_bytes
    expect(needed in (0, size), f"{needed} bytes, for its {len(rows)} rows", size, "B.ASSEMBLE")


def _by_rows(bundle: Bundle) -> bool:
    attributes = bundle.only(DataAttributes)
    return bool(attributes and attributes.data_layout.is_of_weights) and windows.by_rows(bundle)


@operation(
    "TLOAD",
    0,
    takes=(),
    gives=[windows.SHARED],
    gprs=("address", "shape", "start"),
    types=windows.TYPES,
    bindings=Bindings(by_rows=_by_rows),
    header=[
        windows.HEADER,
        _a_power_of_two,
        windows.SHARED_HEADER,
        schema.scalar_binding(present=True),
        schema.scalar_slots(schema.UNIT_BINDINGS.scalars),
        when(ASSEMBLE, _just_its_rows),
    ],
    sources=[windows.same_words, _within],
)
def _weights(call: Call, destination: Operand) -> Kernel:
    """A row is an output channel. Columns go by tap, and then by input channel."""
    by_tap = call[CONVERSION] is DataLayout.OHWI2NK

    def unfold(run: Run, rows: Indices, columns: Indices) -> tuple[Indices, Mask]:
        channels, _, height, width = _parameters(run.scalars["shape"])
        top, left = windows.split(run.scalars["start"], 32)
        tap, channel = divmod(left + columns, windows.padded(channels, destination.data_type))
        within = tap * channels + channel if by_tap else channel * height * width + tap
        return (top + rows) * channels * height * width + within, channel < channels

    return windows.loading(destination, call[header.VALID], call[_share], unfold)


def _loading_weights(old: Operation) -> Operation:
    both = edits.with_form(old, OF_WEIGHTS, _weights)
    return evolve(both, raises=(*old.raises, shared_rows.ROWS))


def _unassembled(old: Operation) -> Operation:
    writer = edits.ON_CUBE & ASSEMBLES
    return evolve(
        old.adding(Phase.header, tested(windows.TURN, expect, ~writer, "none", "one")),
        bindings=evolve(old.bindings, takes_part=writer | old.bindings.takes_part),
    )


_LAYOUT = v0_58_6.REVISION.encodings.field("B.DATR", "data_layout").accepting(
    DataLayout.OHWI2NK, DataLayout.OIHW2NK
)

CHANGES = (
    Change(
        "weight-load",
        "TLOAD builds a Shared matrix from convolution weights, with B.DATR Layout OHWI2NK or "
        "OIHW2NK.",
        basis=Basis.nearby,
        source="block/model/dispatch/weight-to-shared-{schema,execution}.asl",
        commands=[conversion.B_DATR.having(data_layout=_LAYOUT)],
        edits={"TLOAD": _loading_weights},
    ),
    Change(
        "whole-local-windows",
        "A TIMG2COL into Local tiles takes no B.ASSEMBLE.",
        remedy="Write the window to a tile of its own.",
        basis=Basis.nearby,
        source="tests/asl/block/model/dispatch/timg2col-execution",
        edits={"TIMG2COL": _unassembled},
    ),
)
