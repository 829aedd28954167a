"""Binding records: a bundle's header as data, with the specification's field names.

A record becomes the commands that machine words would give, so what no word can say is refused.
A size is a size code, 1..12, or the bytes that it stands for: 128, 256, 512 and so on.
A GPR that is left out is "zero".
"""

from typing import Annotated

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field

from ptosim.engine.isa.controls import Comparison, Pad, Rounding
from ptosim.engine.isa.layouts import DataLayout
from ptosim.engine.isa.registers import ALL_PES, SHARED_SIZE_CODES, size_bytes
from ptosim.schema.fields import Gpr, Model, PeMask, TileName, between, spelled
from ptosim.schema.tiles import DataTypeName, HandName, SharedId

_CODE_OF = {size_bytes(code): code for code in SHARED_SIZE_CODES}


def _size_code(size: int) -> int:
    if size >= SHARED_SIZE_CODES.stop and size not in _CODE_OF:
        raise ValueError(f"expected a size code up to 12, or 128, 256, 512 … bytes; found {size}")
    return _CODE_OF.get(size, size)


Size = Annotated[int, *between(0, max(_CODE_OF)), AfterValidator(_size_code)]
"""A size code, which may be given as the bytes that it stands for."""
RoundingName = Annotated[str, *spelled(Rounding)]
ComparisonName = Annotated[str, *spelled(Comparison)]
CellOffset = Annotated[int, *between(0, 2047)]


class BundleDataAttributes(Model):
    """B.DATR. The defaults are fields of zero, with no data type."""

    data_type: DataTypeName | None = None
    data_layout: Annotated[str, *spelled(DataLayout)] = "NORM"
    """Either "NORM", or a conversion such as "ND2M16"."""
    pad_value: Annotated[str, *spelled(Pad)] | None = None
    """Either "Zero", "Max", "Min" or "Null"."""
    byte_id: Annotated[int, *between(0, 3)] | None = None
    """The same two bits as `pad_value`, as THISTOGRAM reads them. Give at most one of the two."""
    comparison_mode: ComparisonName = "EQ"
    """Either "EQ", "NE", "LT", "GT", "LE" or "GE"."""
    rounding_mode: RoundingName | None = None
    """One of "RNE", "RTZ", "RTM", "RTP", "RNA", "RTO" and "RHB". Without it, the operation's own
    default.
    """
    saturating: bool = False
    canonicalize: bool = False
    mask_inverted: bool = False
    """PredInv. This and the next are for an execution mask, from 0.59.0."""
    mask_zeroes: bool = False


class BundleFixedPointAttributes(Model):
    """B.FPATR."""

    pre_quant_mode: Annotated[int, *between(0, 63)] = 0
    relu_mode: Annotated[int, *between(0, 3)] = 0
    group_n_code: Annotated[int, *between(0, 9)] = 0
    row_max_en: bool = False
    group_max_en: bool = False
    row_max_init: bool = False
    max_abs_en: bool = False
    trans_a: bool = False
    trans_b: bool = False
    c_scale_en: bool = False


class BundleControlAttributes(Model):
    """B.CATR."""

    trap_enabled: bool = False
    atomic: bool = False
    acquire: bool = False
    release: bool = False
    far: bool = False
    dimension_reduction: bool = False


class BundleHintAttributes(Model):
    """B.HINT."""

    branch_valid: bool = False
    branch_likely: bool = False
    temperature: Annotated[int, *between(0, 3)] = 0
    prefetch_size: Annotated[int, *between(0, 4095)] = 0


class BundleDimension(Model):
    """B.DIM: the low 16 bits of a GPR plus a constant. The GPR is read when the bundle is bound.

    In JSON, a register's name or a number alone may stand for the record.
    """

    gpr: Gpr = "zero"
    immediate: Annotated[int, *between(0, (1 << 17) - 1)] = 0


def _dimension(value: object) -> object:
    if isinstance(value, str) and value[:1].isalpha():
        return {"gpr": value}
    return {"immediate": value} if isinstance(value, int | float | str | np.integer) else value


Dimension = Annotated[
    BundleDimension, BeforeValidator(_dimension, json_schema_input_type=int | str | BundleDimension)
]


class BundleSubview(Model):
    """B.SUBVIEW: narrows a source to a size, from an offset of `gpr` plus `immediate` cells."""

    size_code: Size
    gpr: Gpr = "zero"
    immediate: CellOffset = 0


class BundleAssemble(Model):
    """B.ASSEMBLE: makes a destination part of a parent tile, at `gpr` plus `immediate` cells."""

    init: bool = False
    last: bool = False
    size_code: Size = 0
    """The parent's size, which goes with `init`. From 0.58.7, the writer's."""
    gpr: Gpr = "zero"
    immediate: CellOffset = 0


class BundleTileBinding(Model):
    """B.IOT: up to two sources, and a destination if it has a size."""

    source0: TileName | None = None
    """Here "32" is always a register and "t#1" an age, whatever the session's `tile_names`."""
    source1: TileName | None = None
    destination_hand: HandName | None = None
    """By default "T"."""
    destination_size: Size = 0
    pe_mask: PeMask = ALL_PES
    """One of the eight masks that PEMode encodes. 15 by default."""
    last: bool | None = None
    """By default, true on the bundle's final binding only."""
    source0_subview: BundleSubview | None = None
    source1_subview: BundleSubview | None = None
    assemble: BundleAssemble | None = None
    source0_last_use: bool = False
    """From 0.59.0, the bundle frees this source."""
    source1_last_use: bool = False


class BundleSharedBinding(Model):
    """B.IOS: a destination if it has a size, else a source."""

    shared_id: SharedId
    size_code: Size = 0
    pe_mask: PeMask = ALL_PES
    """15 by default."""
    subview: BundleSubview | None = None
    assemble: BundleAssemble | None = None
    last_use: bool = False
    """From 0.59.0, the bundle frees this source."""


class BundleScalarBinding(Model):
    """B.IOR."""

    source0: Gpr = "zero"
    source1: Gpr = "zero"
    source2: Gpr = "zero"
    destination: Gpr = "zero"
    execution_mask: bool = False
    """ExecMaskPresent, from 0.59.0."""


class Bundle(Model):
    """A BSTART and its header commands. A record that is left out is a command that is absent,
    which is not the same as one whose fields are zero.
    """

    op: Annotated[str, Field(max_length=64, examples=["TSORT"])]
    """An operation's name. An open scalar block is shown with its kind here: "STD", "FP", "SYS" or
    "TRACE".
    """
    data_type: DataTypeName | None = None
    """Only TMOV may leave it out."""
    data_attributes: BundleDataAttributes | None = None
    fixed_point_attributes: BundleFixedPointAttributes | None = None
    control_attributes: BundleControlAttributes | None = None
    hint_attributes: BundleHintAttributes | None = None
    lb0: Dimension | None = None
    lb1: Dimension | None = None
    lb2: Dimension | None = None
    tile_bindings: Annotated[tuple[BundleTileBinding, ...], Field(max_length=64)] = ()
    shared_bindings: Annotated[tuple[BundleSharedBinding, ...], Field(max_length=64)] = ()
    scalar_binding: BundleScalarBinding | None = None
    second_scalar_binding: BundleScalarBinding | None = None
    """From 0.58.6, for an operation that takes two B.IOR."""
