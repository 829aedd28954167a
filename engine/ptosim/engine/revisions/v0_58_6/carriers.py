"""Where the predicate of a CUBE tile is kept: in a predicate cell, or in GPRs."""

from collections.abc import Sequence

import numpy as np

from ptosim.engine.bundle import results
from ptosim.engine.bundle.checks import Check, Checks, equal, expect, one_of, tested
from ptosim.engine.bundle.facts import Fact, Root
from ptosim.engine.bundle.results import Result
from ptosim.engine.bundle.roles import Role
from ptosim.engine.bundle.run import Run
from ptosim.engine.isa.datatypes import Bits, DataType, Mask, data_types
from ptosim.engine.isa.layouts import Layout, StorageKind
from ptosim.engine.ops import rules
from ptosim.engine.state.descriptor import Shape
from ptosim.engine.state.fault import Rule
from ptosim.engine.state.tile import Tile

BASIS = Rule(
    "predicate.basis",
    "A predicate cell was made by comparing the type that it selects.",
    "TilePredicateCellShapeMatchesNumeric",
)
VALUES = Rule(
    "predicate.cell-value",
    "Each element of a predicate cell is 0 or 1.",
    "TilePredicateCellValuesLegal",
)
GPR_SHAPE = Rule(
    "predicate.gpr-shape",
    "A predicate in GPRs covers one block of rows, and 2 columns a word; 4 in CUBE_M16 for a type "
    "of 16 bits or fewer. An 8-bit type has two words.",
    "TileCubePredicateGPRShapeLegal",
)

_WORD_TYPES = data_types("FP32 TF32 HF32 FP16 BF16 S32 S16 U32 U16 U8")
_CELL_TYPES = _WORD_TYPES + data_types("E4M3 E5M2 S8")
CELL_TYPES = Root("the revision", None, lambda call: _CELL_TYPES)
GPR_TYPES = Root("the revision", None, lambda call: _WORD_TYPES)


def cell(role: Role, like: Role) -> Result:
    kind, basis = StorageKind.PredicateCell, like.data_type
    return results.cube(
        DataType.U8, like.layout, like.valid_shape, role, storage_kind=kind, predicate_basis=basis
    )


def cell_for(mask: Role, values: Role) -> Checks:
    return [
        rules.allocated(mask),
        rules.storage_kind(StorageKind.PredicateCell, mask),
        equal(BASIS, mask.predicate_basis, values.data_type),
        rules.same_layout(values, mask),
        rules.same_valid_shape(values, mask),
    ]


def cell_values(mask: Role) -> Checks:
    return [rules.defined(mask), tested(VALUES, _zero_or_one, mask.tile)]


def _zero_or_one(tile: Tile) -> None:
    VALUES.require_all(tile.valid <= 1, None, "0 or 1", tile.valid)


def words(data_type: DataType) -> int:
    return 1 + (data_type.bits == 8)


def word_shape(layout: Layout, data_type: DataType) -> Shape:
    """The elements that one GPR stands for."""
    if layout is Layout.CUBE_M32:
        return Shape(32, 2)
    return Shape(16, 2 if data_type.bits == 32 else 4)


def fits_gprs(valid: Fact[Shape], layout: Fact[Layout], data_type: Fact[DataType]) -> list[Check]:
    fits = tested(GPR_SHAPE, _fits, valid, layout, data_type)
    return [one_of(rules.DATA_TYPE, data_type, GPR_TYPES), fits]


def _fits(valid: Shape, layout: Layout, data_type: DataType) -> None:
    rows, columns = word_shape(layout, data_type)
    most = Shape(rows, columns * words(data_type))
    expect(valid.rows <= most.rows and valid.columns <= most.columns, f"at most {most}", valid)


def unpacked(gprs: list[int], rows: int) -> Mask:
    """The bits of these words, lowest first, in columns of `rows`."""
    bits = np.unpackbits(np.array(gprs, "<u8").view(np.uint8), bitorder="little")
    return bits.reshape(-1, rows).T.view(bool)


def predicate(run: Run, names: Sequence[str], rows: int, valid: Shape) -> Mask:
    """The same for a tile, from one or two operands. A replay of it holds whatever their values."""
    row, column = np.indices(valid, np.uint64)
    word, bit = np.divmod(column * rows + row, 64)
    bits: Mask = np.where(word == 0, run.word(names[0]), run.word(names[-1])) >> bit & 1 != 0
    return bits


def packed(bits: Mask, rows: int) -> Bits:
    """The inverse for one word, as a 1×1 tile of U64. `bits` are its top left, and the rest 0."""
    row, column = np.indices(bits.shape, np.uint64)
    word: Bits = np.where(bits, np.uint64(1) << column * rows + row, 0)
    for axis in 0, 1:
        word = np.bitwise_or.reduce(word, axis, keepdims=True)
    return word
