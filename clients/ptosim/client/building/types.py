"""A tile's type as a user gives it, and as much of its descriptor as a Program knows."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from attrs import field, frozen

from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.state.allocation import describe
from ptosim.engine.state.descriptor import Descriptor, Shape
from ptosim.engine.state.shared_file import LARGEST_SHARED_TILE

Extent = int | str
"""A number, or the register that will hold it."""


@frozen(cache_hash=True)
class TileType:
    """What a result is. It gets the smallest size that holds it, unless `capacity_bytes` is set.

    The valid rows or columns may be a register, such as "a3", if the room for them is given.
    """

    data_type: str
    valid_rows: Extent
    valid_columns: Extent
    layout: str = "RowMajor"
    columns: int | None = field(default=None, kw_only=True)
    capacity_bytes: int | None = field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        for extent, room in ("valid_rows", "capacity_bytes"), ("valid_columns", "columns"):
            if isinstance(register := getattr(self, extent), str) and not getattr(self, room):
                cause = f"{extent} is in {register}, which is not known until the program runs"
                raise ValueError(f"{cause}; give {room}= to say how much room the tile needs")


@frozen(cache_hash=True)
class Sketch:
    """A tile's descriptor, with a register's extent at its greatest."""

    descriptor: Descriptor
    valid_rows: Extent
    valid_columns: Extent
    made: bool = False
    """By this program, so that its storage kind and its location are known too."""

    @property
    def type(self) -> TileType:
        """With the physical columns and the size only if they are not the least."""
        whole = self.descriptor
        kind = whole.data_type.name, self.valid_rows, self.valid_columns, whole.layout.name
        with suppress(ValueError, InvalidInput):
            least = sketch_of(plain := TileType(*kind)).descriptor
            if (least.columns, least.capacity_bytes) == (whole.columns, whole.capacity_bytes):
                return plain
        return TileType(*kind, columns=whole.columns, capacity_bytes=whole.capacity_bytes)

    @property
    def bounds(self) -> list[tuple[str, int]]:
        """The most that each of its registers may hold."""
        extents = zip(
            (self.valid_rows, self.valid_columns), self.descriptor.valid_shape, strict=True
        )
        return [(each, most) for each, most in extents if isinstance(each, str)]

    def known(self, registers: Mapping[str, int]) -> dict[str, Any]:
        """The fields of its descriptor, if the registers hold these values."""
        names = ["data_type", "layout", "capacity_bytes", "rows", "columns"]
        if self.made:
            names += ["storage_kind", "location"]
        known = {name: getattr(self.descriptor, name) for name in names}
        for name in "valid_rows", "valid_columns":
            known[name] = registers.get(extent := getattr(self, name), extent)
        return known


@lru_cache(maxsize=1024)
def sketch_of(given: TileType) -> Sketch:
    if not (isinstance(given, TileType) and isinstance(given.data_type, str)):
        raise TypeError(f'expected a type such as TileType("FP32", 8, 16), found {given!r}')
    rows, columns = given.valid_rows, given.valid_columns
    widest = (given.columns or 1) if isinstance(columns, str) else columns
    for tallest in [1 << n for n in range(15, 0, -1)] if isinstance(rows, str) else ():
        with suppress(InvalidInput):
            return Sketch(_described(given, Shape(tallest, widest)), rows, columns)
    valid = Shape(1 if isinstance(rows, str) else rows, widest)
    return Sketch(_described(given, valid), rows, columns)


def _described(given: TileType, valid: Shape) -> Descriptor:
    return describe(
        DataType.parse(given.data_type),
        valid,
        layout=Layout.parse(given.layout),
        columns=given.columns,
        capacity_bytes=given.capacity_bytes,
        largest=LARGEST_SHARED_TILE,
    )
