"""The parent that B.ASSEMBLE builds: where each writer's elements land, and the shape it takes."""

from typing import TypeVar

import numpy as np
from attrs import evolve
from numpy.typing import ArrayLike, NDArray

from ptosim.engine.isa.layouts import CELL_BYTES, StorageKind
from ptosim.engine.state.descriptor import MAX_EXTENT, Descriptor, Shape, block_shape
from ptosim.engine.state.fault import Rule
from ptosim.engine.state.storage import logical, stored, whole_blocks
from ptosim.engine.state.tile import Tile

_Element = TypeVar("_Element", bound=np.generic)

_COMMIT = "CommitBundleSharedGenerationCandidateRange"
WRITERS_AGREE = Rule(
    "assemble.writer-mismatch",
    "A generation's writers agree in type, layout and physical columns, or rows if they are CUBE.",
    _COMMIT,
)
SAME_PES = Rule(
    "assemble.writer-pes",
    "A generation's writers give rows to the same PEs, even if they are cooperative products.",
    "BundleLocalGenerationDescriptorMatches",
)
PARENT_SHAPE = Rule(
    "assemble.parent-shape",
    "A parent has at most 65535 rows and columns, in whole fractals if it is ZN or NZ.",
    _COMMIT,
)
WHOLE_STRIPS = Rule(
    "assemble.cube-offset",
    "CUBE writers lie side by side, so each starts at the top of a column of cells.",
    "ValidateBundleLocalGeneration",
)


def empty_parent(writer: Descriptor, capacity_bytes: int) -> Tile:
    """What INIT opens: its writer's descriptor at the parent's size, with nothing valid yet."""
    rows = writer.rows
    if not writer.layout.is_cube and writer.storage_kind is StorageKind.Numeric:
        rows = rows * capacity_bytes // writer.capacity_bytes
    parent = evolve(writer, capacity_bytes=capacity_bytes, rows=rows, valid_rows=0, valid_columns=0)
    return Tile.blank(parent)


def joined(name: str, parent: Tile, writer: Tile, offset: int) -> Tile:
    """The parent with a writer's defined elements at cell `offset`, and a valid region for both."""
    cube = parent.descriptor.layout.is_cube
    masks = (f"PEs {each.descriptor.pe_mask:04b}" for each in (parent, writer))
    SAME_PES.require(parent.descriptor.pe_mask == writer.descriptor.pe_mask, name, *masks)
    for field in "storage_kind", "data_type", "layout", "rows" if cube else "columns":
        expected, found = getattr(parent.descriptor, field), getattr(writer.descriptor, field)
        WRITERS_AGREE.require(found == expected, name, f"{field} {expected}", found)
    return (_beside if cube else _in_storage)(name, parent, writer, offset)


def _in_storage(name: str, parent: Tile, writer: Tile, offset: int) -> Tile:
    whole, part = parent.descriptor, writer.descriptor
    element_bits = 1 if part.storage_kind is StorageKind.Predicate else part.data_type.bits
    start, count = 8 * CELL_BYTES * offset // element_bits, part.rows * part.columns
    # Only a predicate's rows can grow, since they do not follow from its size.
    rows = max(whole.rows, -(-(start + count) // whole.columns))
    PARENT_SHAPE.require(rows <= MAX_EXTENT, name, f"at most {MAX_EXTENT} rows", rows)
    PARENT_SHAPE.require(whole_blocks(part), name, "whole fractals", part.shape)
    whole = evolve(whole, rows=rows)

    def landed(old: NDArray[_Element], new: NDArray[_Element]) -> NDArray[_Element]:
        vector = stored(whole, old)
        pieces = vector[:start], stored(part, new), vector[start + count :]
        return logical(whole, np.concatenate(pieces))

    valid = np.zeros(part.shape, bool)
    valid[: part.valid_rows, : part.valid_columns] = True
    valid = landed(np.zeros(whole.shape, bool), valid)
    whole = evolve(
        whole,
        valid_rows=max(whole.valid_rows, _extent(valid.any(axis=1))),
        valid_columns=max(whole.valid_columns, _extent(valid.any(axis=0))),
    )
    (bits, defined), (new_bits, new_defined) = parent.under(whole).physical(), writer.physical()
    return Tile.holding(whole, landed(bits, new_bits), landed(defined, new_defined))


def _extent(used: ArrayLike) -> int:
    return int(np.flatnonzero(used).max(initial=-1)) + 1


def _beside(name: str, parent: Tile, writer: Tile, offset: int) -> Tile:
    whole, part = parent.descriptor, writer.descriptor
    cell = block_shape(part.layout, part.data_type)
    strip, spare = divmod(offset, part.rows // cell.rows)
    WHOLE_STRIPS.require(not spare, name, f"a multiple of {part.rows // cell.rows} cells", offset)
    start = strip * cell.columns
    shape = Shape(whole.rows, max(whole.columns, start + part.columns))
    PARENT_SHAPE.require(shape.columns <= MAX_EXTENT, name, f"at most {MAX_EXTENT} columns", shape)
    whole = evolve(
        whole,
        columns=shape.columns,
        valid_rows=max(whole.valid_rows, part.valid_rows),
        valid_columns=max(whole.valid_columns, start + part.valid_columns),
    )
    bits, defined = (
        np.concatenate((old[:, :start], new, old[:, start + part.columns :]), 1)
        for old, new in zip(parent.under(whole).physical(), writer.physical(), strict=True)
    )
    return Tile.holding(whole, bits, defined)
