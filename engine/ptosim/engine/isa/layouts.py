"""How tiles are stored, and the conversions that B.DATR can name."""

from functools import cached_property

from ptosim.engine.isa.named import Named

CELL_BYTES = 128


class StorageKind(Named):
    Numeric = 0
    Predicate = 1
    PredicateCell = 2
    """A U8 CUBE tile of zeros and ones."""


class Location(Named):
    Vector = 0
    Matrix = 1
    Memory = 2
    Any = 3


class Layout(Named):
    """TileLayout."""

    RowMajor = "ND"
    ColumnMajor = "DN"
    ZN = "ZN"
    NZ = "NZ"
    CUBE_M16 = "M16"
    CUBE_M32 = "M32"
    CUBE_N8 = "N8"

    @cached_property
    def is_cube(self) -> bool:
        return self.name.startswith("CUBE")


class DataLayout(Named):
    """TileDataLayout: B.DATR's Layout field, in any revision. A member's value is its code."""

    NORM = 0
    ND2DN = 1
    ND2ZN = 3
    ND2NZ = 4
    DN2ND = 6
    DN2ZN = 8
    DN2NZ = 9
    OHWI2NK = 10
    OIHW2NK = 11
    ZN2ND = 17
    ZN2DN = 18
    ZN2NZ = 20
    ND2M32 = 21
    ND2M16 = 22
    ND2N8 = 23
    M322ND = 24
    M162ND = 25
    N82ND = 26
    NZ2ND = 27
    NZ2DN = 28
    CUBE_M32 = 29
    NZ2ZN = 30
    CUBE_M16 = 31

    @cached_property
    def source(self) -> Layout:
        return self._ends[0]

    @cached_property
    def destination(self) -> Layout:
        """CurrentBundleTileLayout."""
        return self._ends[1]

    @cached_property
    def is_cube_conversion(self) -> bool:
        return self.source.is_cube != self.destination.is_cube

    @cached_property
    def cube(self) -> Layout:
        """Of a CUBE conversion, the end that is a CUBE layout."""
        return self.source if self.source.is_cube else self.destination

    @cached_property
    def is_of_weights(self) -> bool:
        return self.name.endswith("NK")

    @cached_property
    def _ends(self) -> tuple[Layout, Layout]:
        if self.name in Layout.__members__:
            return Layout[self.name], Layout[self.name]
        name = "ND2ND" if self is DataLayout.NORM or self.is_of_weights else self.name
        split = name.rindex("2", 0, -1)  # the last character may be the 2 of M32
        return Layout(name[:split]), Layout(name[split + 1 :])
