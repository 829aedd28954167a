"""TIMG2COL, from memory."""

from typing import NamedTuple

from ptosim.engine.bundle import header, results, schema, shared_rows
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import (
    check,
    equal,
    expect,
    forbidden,
    instead,
    one_of,
    when,
)
from ptosim.engine.bundle.facts import computed, derived
from ptosim.engine.bundle.header import CONVERSION, DATA_TYPE, LAYOUT, LB1, LB2, MASK, Input
from ptosim.engine.bundle.operation import Bindings, Trait
from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.isa.commands import Family, ScalarBinding
from ptosim.engine.isa.datatypes import DataType, Mask
from ptosim.engine.isa.layouts import DataLayout, Layout
from ptosim.engine.isa.registers import ALL_PES, GPR_NAMES, PES, pe_bit
from ptosim.engine.ops.addressing import ADDRESS_RULES
from ptosim.engine.ops.entry import operation
from ptosim.engine.revisions import edits
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.v0_58_6 import windows
from ptosim.engine.revisions.v0_58_6.windows import ASSEMBLE, Indices
from ptosim.engine.state.descriptor import Shape
from ptosim.engine.state.fault import Rule

NEEDS_BUNDLE = Rule(
    "timg2col.direct", "TIMG2COL has no direct form.", "BundleDescriptorSelectsTIMG2COL"
)

_BY_CHANNEL = DataLayout.DN2ND, DataLayout.CUBE_M16, DataLayout.CUBE_M32
_BY_PIXEL = DataLayout.NORM, DataLayout.ND2M16, DataLayout.ND2M32
_LOCAL = edits.ON_CUBE
_BY_FOUR = _LOCAL | ASSEMBLE.map(bool)


class _Axis(NamedTuple):
    extent: int
    kernel: int
    before: int
    after: int
    dilation: int
    stride: int

    @property
    def outputs(self) -> int:
        span = (self.kernel - 1) * self.dilation + 1
        return max((self.before + self.extent + self.after - span) // self.stride + 1, 0)

    def place(self, output: Indices, tap: Indices) -> tuple[Indices, Mask]:
        at = output * self.stride + tap * self.dilation - self.before
        return at, (at >= 0) & (at < self.extent)


def _parameters(image: int, steps: int) -> tuple[_Axis, _Axis, int]:
    """Down the image, across it, and its channels."""
    height, width, channels, *kernel = windows.split(image, 16, 16, 16, 8)
    *fields, reserved = windows.split(steps, 8, 8, 8, 8, 5, 5, 6, 6)
    down, across = _Axis(height, kernel[0], *fields[::2]), _Axis(width, kernel[1], *fields[1::2])
    names = "H", "W", "Cin", "KH", "KW", "dilation H", "dilation W", "stride H", "stride W"
    for name, value in zip(names, [height, width, channels, *kernel, *fields[4:]], strict=True):
        windows.PARAMETERS.require(value > 0, name, "at least 1", value)
    windows.PARAMETERS.require(not reserved, "bits 63:54 of the steps", 0, hex(reserved))
    return down, across, channels


@check(
    windows.PARAMETERS,
    *map(Input, ("image", "steps", "start")),
    header.VALID,
    DATA_TYPE,
    also=(windows.CROP,),
)
def _within(image: int, steps: int, start: int, valid: Shape, data_type: DataType) -> None:
    down, across, channels = _parameters(image, steps)
    columns = down.kernel * across.kernel * windows.padded(channels, data_type)
    windows.require_within(valid, start, Shape(down.outputs * across.outputs, columns), data_type)


@check(schema.SCALARS, header.SCALAR_BINDING)
def _only_an_address(binding: ScalarBinding) -> None:
    for slot in 1, 2:
        register = binding.sources[slot]
        expect(not register, "zero", GPR_NAMES[register], f"the first B.IOR's source {slot}")


def _share(pe: int, rows: int, layout: Layout) -> range:
    """The rows of the window that a PE takes, where four share them."""
    each = 16 if layout is Layout.CUBE_M16 or (rows <= 64 and not layout.is_cube) else 32
    return range(rows)[pe * each : (pe + 1) * each]


@computed(LB1, LAYOUT)
def _holders(rows: int, layout: Layout) -> int:
    return sum(pe_bit(pe) for pe in PES if _share(pe, rows, layout))


_SHARE = derived(_share, header.PE, LB1, LAYOUT)
_FRAGMENT = results.cube(
    DATA_TYPE, LAYOUT, header.shape(_SHARE.map(len), header.VALID_COLUMNS), pe_mask=_holders
)
_MOST_ROWS = LAYOUT.map(lambda layout: range(1, 65 if layout is Layout.CUBE_M16 else 129))


@operation(
    "TIMG2COL",
    28,
    family=Family.TLSU,
    takes=(),
    gives=[
        results.either(
            _LOCAL, _FRAGMENT.checked(instead(windows.SIZE, _FRAGMENT.checks)), windows.SHARED
        )
    ],
    inputs={
        "address": "base-address",
        "spare0": "zero",
        "spare1": "zero",
        "image": "image-and-kernel",
        "steps": "padding-dilation-stride",
        "start": "first-row-and-column",
    },
    gprs=("address", "spare0", "spare1", "image", "steps", "start"),
    attributes="data_layout",
    types=windows.TYPES,
    layouts=edits.VECTOR_LAYOUTS,
    traits=Trait.paired | Trait.converts | Trait.moves,
    bindings=Bindings(takes_part=~_LOCAL | _SHARE.map(bool), by_rows=windows.by_rows),
    header=[
        windows.HEADER,
        one_of(schema.ATTRIBUTE, CONVERSION, _BY_PIXEL + _BY_CHANNEL),
        one_of(schema.DIMENSION, LB1, _MOST_ROWS),
        windows.whole_groups(LB2),
        when(
            _LOCAL,
            schema.local_only,
            schema.grouping("d"),
            schema.last(schema.UNIT_BINDINGS.last),
        ),
        when(~_LOCAL, windows.SHARED_HEADER),
        when(_BY_FOUR, equal(windows.TURN, MASK.map("{:04b}".format), f"{ALL_PES:04b}")),
        equal(schema.SCALARS, header.SCALAR_BINDING_COUNT, 2),
        _only_an_address,
    ],
    sources=[
        header.direct(forbidden(NEEDS_BUNDLE)),
        windows.same_words,
        header.bundled(_within),
    ],
    raises=[*ADDRESS_RULES, shared_rows.ROWS],
)
def timg2col(call: Call, destination: Operand) -> Kernel:
    """Unfold an image in memory into a window of the matrix that a convolution multiplies."""
    window, by_channel = call[header.VALID], call[CONVERSION] in _BY_CHANNEL

    def unfold(run: Run, rows: Indices, columns: Indices) -> tuple[Indices, Mask]:
        down, across, channels = _parameters(run.scalars["image"], run.scalars["steps"])
        top, left = windows.split(run.scalars["start"], 32)
        tap, channel = divmod(left + columns, windows.padded(channels, destination.data_type))
        pixels, taps = divmod(top + rows, across.outputs), divmod(tap, across.kernel)
        (y, in_height), (x, in_width) = map(_Axis.place, (down, across), pixels, taps)
        pixel = y * across.extent + x
        if by_channel:
            index = channel * down.extent * across.extent + pixel
        else:
            index = pixel * channels + channel
        return index, in_height & in_width & (channel < channels)

    own = call[_SHARE] if call[_BY_FOUR] else range(window.rows)
    return windows.loading(destination, window, own, unfold)


CHANGES = (
    Change(
        "timg2col-from-memory",
        "TIMG2COL reads its image from memory, and writes a Shared tile or a CUBE tile on each PE.",
        remedy="Pass the image's address and its three parameter words in two B.IOR.",
        basis=Basis.asl,
        source="block/model/dispatch/timg2col-{schema,execution}.asl",
        operations=[timg2col],
    ),
)
