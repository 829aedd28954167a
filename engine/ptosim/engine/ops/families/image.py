"""TIMG2COL: a window of the matrix that turns a convolution into a product."""

from math import prod

import numpy as np

from ptosim.engine.bundle import header, results, schema
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import Unmet, check, equal, expect, tested
from ptosim.engine.bundle.facts import computed
from ptosim.engine.bundle.roles import DESTINATION, role
from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.isa.datatypes import FIRST_TYPES
from ptosim.engine.isa.layouts import Location
from ptosim.engine.ops import rules
from ptosim.engine.ops.entry import operation
from ptosim.engine.state.descriptor import Shape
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

IMAGE = role("feature_map")
POSITIONS = {"natural0": "posM", "natural1": "posK"}


@check(FEATURE_MAP, IMAGE.feature_map, IMAGE.shape)
def _consistent(image: FeatureMap | None, physical: Shape) -> None:
    if not image:
        raise Unmet("a feature_map", "none")
    expect(not image.transposed, "transposed off", "on")
    flat = image.layout is FeatureMapLayout.NC1HWC0
    expect(not flat or image.depth == 1, "depth 1 in NC1HWC0", image.depth)
    channels = image.channel_groups * image.channels_per_group
    expect(
        image.logical_channels <= channels, f"at most {channels} channels", image.logical_channels
    )
    expect(
        image.output_height and image.output_width,
        "a dilated filter that fits the padded image",
        f"{image.output_height}×{image.output_width} output pixels",
    )
    expect(image.elements <= prod(physical), f"at most {prod(physical)} elements", image.elements)


@computed(IMAGE.feature_map)
def _pixels(image: FeatureMap) -> int:
    return image.batches * image.depth * image.output_height * image.output_width


@computed(IMAGE.feature_map)
def _taps(image: FeatureMap) -> int:
    filter_size = image.filter_height * image.filter_width
    return image.channel_groups * filter_size * image.channels_per_group


def _ends_by(word: int, length: int, extent: int, name: str) -> None:
    start = word & 0xFFFF
    expect(start + length <= extent, f"a window that ends by {extent}", f"{start} + {length}", name)


@operation(
    "TIMG2COL",
    0x064,
    takes=[IMAGE],
    gives=[results.ordinary(location=Location.Matrix)],
    inputs=POSITIONS,
    gprs=list(POSITIONS),
    shaped_by=None,
    types=[each for each in FIRST_TYPES if 4 < each.bits < 64],
    header=[schema.STANDARD, schema.DIMENSIONED],
    operands=[
        rules.legal(DESTINATION, IMAGE),
        _consistent,
        rules.supported(IMAGE, DESTINATION),
        rules.same_type(IMAGE, DESTINATION),
        [equal(LOCATION, each.location, Location.Matrix) for each in (IMAGE, DESTINATION)],
        tested(WINDOW, _ends_by, header.Input("natural0"), DESTINATION.valid_rows, _pixels, "posM"),
        tested(
            WINDOW, _ends_by, header.Input("natural1"), DESTINATION.valid_columns, _taps, "posK"
        ),
    ],
    raises=[rules.DEFINED],
)
def timg2col(_: Call, destination: Operand, source: Operand) -> Kernel:
    """Unfold an image: a row for each output pixel, and a column for each tap and channel."""
    image = source.feature_map
    assert image
    padding = source.data_type.carrier.type(image.padding & source.data_type.ones)

    def kernel(run: Run) -> None:
        rows = (run.scalars["natural0"] & 0xFFFF) + np.arange(destination.valid_rows)
        columns = (run.scalars["natural1"] & 0xFFFF) + np.arange(destination.valid_columns)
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

    return kernel


OPERATIONS = [timg2col]
