"""The parent that B.ASSEMBLE builds: where each writer's elements land, and the shape it takes."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ptosim.engine.isa.layouts import CELL_BYTES, Layout, StorageKind
from ptosim.engine.state.descriptor import MAX_EXTENT, Descriptor, Shape, block_shape, changed
from ptosim.engine.state.fault import Rule
from ptosim.engine.state.storage import logical, stored, whole_blocks
from ptosim.engine.state.tile import Tile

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


def opened(writer: Descriptor, capacity_bytes: int) -> Descriptor:
    """What INIT opens: its writer's descriptor at the parent's size, with nothing valid yet."""
    rows = writer.rows
    if not writer.layout.is_cube and writer.storage_kind is StorageKind.Numeric:
        rows = rows * capacity_bytes // writer.capacity_bytes
    return changed(writer, capacity_bytes=capacity_bytes, rows=rows, valid_rows=0, valid_columns=0)


def empty_parent(writer: Descriptor, capacity_bytes: int) -> Tile:
    return Tile.blank(opened(writer, capacity_bytes))


def common_fields(layout: Layout | None) -> tuple[str, ...]:
    """Those in which a parent and all its writers agree."""
    extent = () if layout is None else ("rows" if layout.is_cube else "columns",)
    return "storage_kind", "data_type", "layout", *extent


def require_alike(name: str, parent: Mapping[str, Any], writer: Mapping[str, Any]) -> None:
    """Of the fields of two descriptors, as far as both are given."""
    if "pe_mask" in parent and "pe_mask" in writer:
        masks = (f"PEs {each['pe_mask']:04b}" for each in (parent, writer))
        SAME_PES.require(parent["pe_mask"] == writer["pe_mask"], name, *masks)
    for field in common_fields(parent.get("layout")):
        if field in parent and field in writer:
            expected, found = parent[field], writer[field]
            WRITERS_AGREE.require(found == expected, name, f"{field} {expected}", found)


@lru_cache(maxsize=1024)
def grown(name: str, whole: Descriptor, part: Descriptor, offset: int) -> Descriptor:
    """The parent's descriptor with a writer at cell `offset`, and a valid region for both."""
    require_alike(name, vars(whole), vars(part))
    return (_widened if whole.layout.is_cube else _filled)(name, whole, part, offset)


def joined(name: str, parent: Tile, writer: Tile, offset: int) -> Tile:
    """The parent with a writer's defined elements at cell `offset`."""
    part = writer.descriptor
    whole = grown(name, parent.descriptor, part, offset)
    land = _beside if whole.layout.is_cube else _in_storage
    bits, defined = (
        land(whole, part, offset, old, new)
        for old, new in zip(parent.under(whole).physical(), writer.physical(), strict=True)
    )
    return Tile.holding(whole, bits, defined)


def in_writer(
    whole: Descriptor, part: Descriptor, offset: int, row: int, column: int
) -> tuple[int, int] | None:
    """Which element of a writer at cell `offset` became this one of its parent, if any did."""
    numbers = np.arange(part.rows * part.columns).reshape(part.shape)
    land = _beside if whole.layout.is_cube else _in_storage
    landed = land(whole, part, offset, np.full(whole.shape, -1), numbers)[row:, column:]
    return divmod(int(landed[0, 0]), part.columns) if landed.size and landed[0, 0] >= 0 else None


def _span(part: Descriptor, offset: int) -> range:
    """Where a writer's elements are stored."""
    start = 8 * CELL_BYTES * offset // part.element_bits
    return range(start, start + part.rows * part.columns)


def _filled(name: str, whole: Descriptor, part: Descriptor, offset: int) -> Descriptor:
    # Only a predicate's rows can grow, since they do not follow from its size.
    rows = max(whole.rows, -(-_span(part, offset).stop // whole.columns))
    PARENT_SHAPE.require(rows <= MAX_EXTENT, name, f"at most {MAX_EXTENT} rows", rows)
    PARENT_SHAPE.require(whole_blocks(part), name, "whole fractals", part.shape)
    whole = changed(whole, rows=rows)
    valid = np.zeros(part.shape, bool)
    valid[: part.valid_rows, : part.valid_columns] = True
    valid = _in_storage(whole, part, offset, np.zeros(whole.shape, bool), valid)
    return changed(
        whole,
        valid_rows=max(whole.valid_rows, _extent(valid.any(axis=1))),
        valid_columns=max(whole.valid_columns, _extent(valid.any(axis=0))),
    )


def _extent(used: ArrayLike) -> int:
    return int(np.flatnonzero(used).max(initial=-1)) + 1


def _in_storage(
    whole: Descriptor, part: Descriptor, offset: int, old: NDArray[Any], new: NDArray[Any]
) -> NDArray[Any]:
    vector, span = stored(whole, old), _span(part, offset)
    pieces = vector[: span.start], stored(part, new), vector[span.stop :]
    return logical(whole, np.concatenate(pieces))


def _strip(part: Descriptor) -> int:
    """The cells that lie one above another, with both halves of 64-bit elements."""
    return part.rows // part.cube_cell_rows * part.cells_per_block


def _first_column(part: Descriptor, offset: int) -> int:
    cell = block_shape(part.layout, part.data_type)
    return offset // _strip(part) * cell.columns


def _widened(name: str, whole: Descriptor, part: Descriptor, offset: int) -> Descriptor:
    strip = _strip(part)
    WHOLE_STRIPS.require(not offset % strip, name, f"a multiple of {strip} cells", offset)
    start = _first_column(part, offset)
    shape = Shape(whole.rows, max(whole.columns, start + part.columns))
    PARENT_SHAPE.require(shape.columns <= MAX_EXTENT, name, f"at most {MAX_EXTENT} columns", shape)
    return changed(
        whole,
        columns=shape.columns,
        valid_rows=max(whole.valid_rows, part.valid_rows),
        valid_columns=max(whole.valid_columns, start + part.valid_columns),
    )


def _beside(
    _: Descriptor, part: Descriptor, offset: int, old: NDArray[Any], new: NDArray[Any]
) -> NDArray[Any]:
    start = _first_column(part, offset)
    return np.concatenate((old[:, :start], new, old[:, start + part.columns :]), 1)
