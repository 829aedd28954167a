"""TIMG2COL: a window of the matrix that turns a convolution into a product."""

from math import prod

import numpy as np
from attrs import evolve

from ptosim.engine.bundle import schema
from ptosim.engine.bundle.call import Call, Kernel, Operand, Run
from ptosim.engine.bundle.destination import shaped
from ptosim.engine.bundle.header import Header
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Location
from ptosim.engine.ops import rules
from ptosim.engine.ops.registry import operation
from ptosim.engine.state.descriptor import Descriptor
from ptosim.engine.state.fault import Rule
from ptosim.engine.state.feature_map import FeatureMap, FeatureMapLayout

FEATURE_MAP = Rule(
    "timg2col.feature-map",
    "The source has a feature map that is not transposed, agrees with itself and fits the tile.",
    "TileFeatureMapDescriptorStructurallyValid",
)
LOCATION = Rule(
    "timg2col.location", "Both tiles have location Matrix.", "TileOperandsLegal_TIMG2COL"
)
WINDOW = Rule(
    "timg2col.window",
    "The destination, placed at posM and posK, lies within the matrix of output pixels by taps.",
    "TileOperandsLegal_TIMG2COL",
)

POSITIONS = {"natural0": "posM", "natural1": "posK"}


def _feature_map(source: Operand) -> FeatureMap:
    image = source.feature_map or FEATURE_MAP.fail(source, "a feature_map", "none")
    FEATURE_MAP.require(not image.transposed, source, "transposed off", "on")
    flat = image.layout is FeatureMapLayout.NC1HWC0
    FEATURE_MAP.require(not flat or image.depth == 1, source, "depth 1 in NC1HWC0", image.depth)
    channels = image.channel_groups * image.channels_per_group
    FEATURE_MAP.require(
        image.logical_channels <= channels,
        source,
        f"at most {channels} channels",
        image.logical_channels,
    )
    FEATURE_MAP.require(
        image.output_height and image.output_width,
        source,
        "a dilated filter that fits the padded image",
        f"{image.output_height}×{image.output_width} output pixels",
    )
    room = prod(source.shape)
    FEATURE_MAP.require(image.elements <= room, source, f"at most {room} elements", image.elements)
    return image


def _bundle(header: Header) -> list[Descriptor]:
    header.gprs = list(POSITIONS)
    schema.standard(header)
    return [evolve(shaped(header, *schema.dimensions(header)), location=Location.Matrix)]


@operation(
    "TIMG2COL",
    0x064,
    sources="feature_map",
    inputs=POSITIONS,
    types=[each for each in DataType if 4 < each.bits < 64],
    bundle=_bundle,
)
def timg2col(call: Call, destination: Operand, source: Operand) -> Kernel:
    """Unfold an image: a row for each output pixel, and a column for each tap and channel."""
    rules.legal(destination, source)
    image = _feature_map(source)
    rules.supported(call, source, destination)
    rules.same_type(source, destination)
    for tile in source, destination:
        LOCATION.require(tile.location is Location.Matrix, tile, Location.Matrix, tile.location)
    pixels = image.batches * image.depth, image.output_height, image.output_width
    taps = image.channel_groups, image.filter_height, image.filter_width, image.channels_per_group
    padding = source.data_type.carrier.type(image.padding & source.data_type.ones)

    def span(run: Run, name: str, length: int, extent: int) -> range:
        start = run.scalars.get(name, getattr(call.controls, name)) & 0xFFFF
        expected = f"a window that ends by {extent}"
        WINDOW.require(start + length <= extent, POSITIONS[name], expected, f"{start} + {length}")
        return range(start, start + length)

    def window(run: Run) -> tuple[range, range]:
        rows = span(run, "natural0", destination.valid_rows, prod(pixels))
        return rows, span(run, "natural1", destination.valid_columns, prod(taps))

    def check(run: Run) -> None:
        window(run)

    def kernel(run: Run) -> None:
        rows, columns = (np.arange(each.start, each.stop) for each in window(run))
        rest, out_x = np.divmod(rows[:, None], image.output_width)
        batch, out_y = np.divmod(rest, image.output_height)
        rest, channel = np.divmod(columns, image.channels_per_group)
        rest, tap_x = np.divmod(rest, image.filter_width)
        group, tap_y = np.divmod(rest, image.filter_height)
        y = out_y * image.stride_height + tap_y * image.dilation_height - image.pad_top
        x = out_x * image.stride_width + tap_x * image.dilation_width - image.pad_left
        inside = (y >= 0) & (y < image.height) & (x >= 0) & (x < image.width)
        inside &= group * image.channels_per_group + channel < image.logical_channels
        pixel = ((batch * image.channel_groups + group) * image.height + y) * image.width + x
        index = (pixel * image.channels_per_group + channel) * inside
        bits, defined = run[source].physical()
        if (missing := index[inside & ~defined.take(index)]).size:
            element = divmod(int(missing[0]), source.columns)
            rules.DEFINED.fail(source, None, "undefined", element=element)
        run.write(destination, np.where(inside, bits.take(index), padding))

    call.defer(check)
    return kernel
