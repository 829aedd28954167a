"""How operands and operations are spelt."""

from collections.abc import Iterable
from typing import Any

from ptosim.engine.asm.tokens import Vocabulary
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.isa.controls import Comparison, Pad, Rounding
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import DataLayout
from ptosim.engine.isa.named import Named
from ptosim.engine.isa.registers import (
    GPR_NAMES,
    LOCAL_SIZE_CODES,
    PE_MODES,
    SHARED_SIZE_CODES,
    SHARED_TILES,
    TILE_REGISTERS,
    Hand,
    SourceField,
    size_bytes,
)
from ptosim.engine.ops.families.matrix.fixed_point import MODES, RELU_MODES
from ptosim.engine.revisions.revision import Revision


class Dialect(Named):
    """The toolchain's two targets. They encode alike and spell differently."""

    linx64 = "linx64"
    linx64v5 = "linx64v5"
    v5 = "linx64v5"


def names(enumeration: Iterable[Named]) -> dict[str, Any]:
    return {member.name: member for member in enumeration}


def size_name(size_code: int) -> str:
    size = size_bytes(size_code)
    return f"{size}B" if size < 1024 else f"{size // 1024}KB"


def operations(revision: Revision) -> dict[str, Operation]:
    """By the catalog's name and by the toolchain's."""
    every = revision.operations.values()
    return {name: each for each in every for name in (each.name, revision.spelling(each))}


def _sizes(kind: str, codes: range) -> Vocabulary[int]:
    spellings = {size_name(code): code for code in codes}
    in_bytes = {f"{size_bytes(code)}B": code for code in codes}
    as_codes = {str(code): code for code in codes}
    what = f"a {kind} size (128B to {size_name(codes[-1])})"
    return Vocabulary(what, as_codes | in_bytes | spellings)


_GPRS = {name: index for index, name in enumerate(GPR_NAMES)}
_GPRS |= {f"r{index}": index for index in range(len(GPR_NAMES))}
_TYPES: dict[str, DataType | None] = names(DataType) | {"DTYPE_NONE": None}
_MASKS = {f"{mask:04b}": mask for mask in PE_MODES}

GPRS = Vocabulary("a register", _GPRS)
TYPES = Vocabulary("a data type", _TYPES)
TILES = Vocabulary(
    "a tile (t#1 to t#16, or the same in u, m or n)",
    {str(field): field for field in map(SourceField, range(TILE_REGISTERS))},
)
REUSE = ".reuse"
HANDS = Vocabulary("a hand (t, u, m or n)", {hand.name.lower(): hand for hand in Hand})
SHARED = Vocabulary("a Shared tile (S0 to S63)", {f"S{n}": n for n in range(SHARED_TILES)})
MASKS = Vocabulary(f"a mask ({', '.join(_MASKS)})", _MASKS)
LOCAL_SIZES, SHARED_SIZES = _sizes("Local", LOCAL_SIZE_CODES), _sizes("Shared", SHARED_SIZE_CODES)
LOOP_BOUNDS = Vocabulary("lb0, lb1 or lb2", {f"lb{index}": index for index in range(3)})
MATRIX_MODES = {
    "pre_quant_mode": Vocabulary("a PreQuantMode", {x.name: code for code, x in MODES.items()}),
    "relu_mode": Vocabulary("a ReluMode", {name: code for code, name in enumerate(RELU_MODES)}),
}

Settings = dict[str, Any]
"""Some of a command's fields, by name."""


def _setting(field: str, spellings: dict[str, Any], **others: Any) -> dict[str, Settings]:
    return {spelling: {field: value, **others} for spelling, value in spellings.items()}


_LAYOUTS = names(DataLayout) | {f"Layout{layout.value}": layout for layout in DataLayout}
_CCTRL = "None", "RawAccumulator", "InternalAccHint", "RawAccumulatorInternalAccHint"
_ROUNDINGS = {"rmode0": None} | {f"rmode{mode.value}": mode for mode in Rounding}

DATA_ATTRIBUTES = Vocabulary(
    "a layout, type, padding, compare mode, rounding mode or flag",
    _setting("data_layout", _LAYOUTS | {"normal": DataLayout.NORM})
    | _setting("data_layout", {f"{name}.normal": v for name, v in _LAYOUTS.items()})
    | _setting("data_layout", {f"{layout.value}.normal": layout for layout in DataLayout})
    | _setting("data_layout", {f"{n}.canon": v for n, v in _LAYOUTS.items()}, canonicalize=True)
    | _setting("data_type", _TYPES)
    | _setting("pad_value", names(Pad))
    | _setting("pad_value", {f"CCTRL.{name}": Pad(code) for code, name in enumerate(_CCTRL)})
    | _setting("byte_id", {f"byte{pad.value}": pad for pad in Pad})
    | _setting("comparison_mode", names(Comparison) | {f"cmode{c.value}": c for c in Comparison})
    | _setting("rounding_mode", names(Rounding) | _ROUNDINGS | {"RNONE": None})
    | _setting("saturating", {"sat": True, "nosat": False})
    | _setting("canonicalize", dict.fromkeys(["canonicalize", "canon", ".canon"], True)),
)
CONTROL_WORDS = {
    "trap": ("trap_enabled",),
    "atomic": ("atomic",),
    "aqrl": ("acquire", "release"),
    "aq": ("acquire",),
    "rl": ("release",),
    "far": ("far",),
    "dr": ("dimension_reduction",),
}
TEMPERATURES = ("TEMP.none", "TEMP.cool", "TEMP.warm", "TEMP.hot")
BRANCH_HINTS = ("BR.unlikely", "BR.likely")
TRACE_HINTS = ("TRACE.begin", "TRACE.end")
