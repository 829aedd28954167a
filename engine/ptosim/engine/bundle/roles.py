"""Roles: the tile operands that an entry speaks of, with a fact for each part of a descriptor."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import fields

from ptosim.engine.bundle.facts import Fact, Live, Reads, Root, choose, derived
from ptosim.engine.bundle.header import BUNDLED, DATA_TYPE, LB2, shape
from ptosim.engine.bundle.run import Operand, Run
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Layout, Location, StorageKind
from ptosim.engine.state.descriptor import Descriptor, configured
from ptosim.engine.state.fault import Place
from ptosim.engine.state.feature_map import FeatureMap
from ptosim.engine.state.tile import Tile

if TYPE_CHECKING:
    from ptosim.engine.bundle.call import Call

T = TypeVar("T")

_EXTENTS = {
    "valid_rows": "valid rows",
    "valid_columns": "valid columns",
    "columns": "physical columns",
}


class TilePart(Root[Any]):
    """One field of an operand's descriptor. In a bundle, the entry describes a destination's."""

    def __init__(self, role: Role, field: str) -> None:
        self.name, self.reads = f"{role.name}.{field}", Reads.descriptors
        self.role, self.field = role, field

    def value(self, call: Call) -> Any:
        return call.part(self)

    def basis(self, call: Call) -> Sequence[Fact[Any]]:
        definition = call.definition(self)
        return [definition] if definition else []

    def giver(self, call: Call, value: object) -> Fact[Any] | None:
        return call.definition(self)

    def subject(self, call: Call) -> Place:
        return call[self.role.place]

    def remark(self, call: Call, blamed: Fact[Any]) -> str | None:
        """Of a source's extent, from which some other part of another tile follows."""
        place = call[self.role.place]
        if self.field in ("rows", "columns") and call.is_copied(place.slot, place.role):
            return LB2.remark(call, blamed)  # it is the width of a view's RowMajor copy
        if self.field not in _EXTENTS or self.basis(call) or not isinstance(blamed, TilePart):
            return None
        if blamed.role is self.role or blamed.field == self.field:
            return None
        return f"{place.name} has {call[self]} {_EXTENTS[self.field]}"


class _Held(Live[T]):
    """What a run holds in an operand's slot."""

    def __init__(self, role: Role, name: str, reads: Reads, read: Callable[[Run, int], T]) -> None:
        def reader(call: Call) -> Callable[[Run], T]:
            slot = call[role.place].slot
            return lambda run: read(run, slot)

        super().__init__(f"{role.name}.{name}", reads, reader)
        self.role = role

    def subject(self, call: Call) -> Place:
        return call[self.role.place]


class _Place(Root[Place]):
    def subject(self, call: Call) -> Place:
        return call[self]


class Role:
    data_type: Fact[DataType]
    layout: Fact[Layout]
    capacity_bytes: Fact[int]
    rows: Fact[int]
    columns: Fact[int]
    valid_rows: Fact[int]
    valid_columns: Fact[int]
    storage_kind: Fact[StorageKind]
    location: Fact[Location]
    pe_mask: Fact[int]
    contents_defined: Fact[bool]
    feature_map: Fact[FeatureMap | None]
    predicate_basis: Fact[DataType | None]

    def __init__(self, name: str) -> None:
        self.name = name
        self.parts = tuple(TilePart(self, each.name) for each in fields(Descriptor))
        for part in self.parts:
            setattr(self, part.field, part)
        self.place: Fact[Place] = _Place(name, None, lambda call: call.place(name))
        self.operand = derived(Operand.made, self.place, *self.parts)
        """The whole descriptor, as an effect takes it."""

        self.stored_type: Fact[DataType] = TilePart(self, "data_type")
        """The same as `data_type`, unless the operation reads the bits as another."""
        self.shape = shape(self.rows, self.columns)
        self.valid_shape = shape(self.valid_rows, self.valid_columns)
        self.allocated = self.capacity_bytes.map(bool)
        self.is_cube: Fact[bool] = self.layout.map(attrgetter("is_cube"))
        self.configured = derived(
            configured, self.capacity_bytes, self.shape, self.data_type, self.storage_kind
        )
        self.is_bound = Root(name, None, lambda call: call.has(name))
        self.is_shared: Fact[bool] = self.place.map(attrgetter("shared"))
        self.is_view = Root("B.SUBVIEW", Reads.header, lambda call: call.is_view(name))

        self.tile: Fact[Tile] = _Held(self, "payload", Reads.payload, lambda run, n: run.tiles[n])
        # A new tile may take the register that a source has just been recycled from.
        self.identity = _Held(
            self, "register", Reads.state, lambda run, n: (run.registers[n], run.tiles[n])
        )


role = cache(Role)
"""The one role of this name."""

DESTINATION, SOURCE, LEFT, RIGHT = map(role, ("destination", "source", "left", "right"))
INDICES, MASK = role("indices"), role("mask")

SOURCE_TYPE = choose(BUNDLED, DATA_TYPE, SOURCE.data_type)
"""Where the two must agree, the BSTART's word for it: the linter knows that without the tile."""
