"""A call: one use of an operation on one PE, which gives each fact its value."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain, repeat
from typing import Any, TypeVar

from attrs import fields

from ptosim.engine.bundle import views
from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.facts import Absent, Fact, Lacking, Root
from ptosim.engine.bundle.header import COPIES_VIEWS, GPRS, LB2, SCALAR_BINDING, Controls
from ptosim.engine.bundle.operation import Operation, View
from ptosim.engine.bundle.roles import TilePart
from ptosim.engine.isa.registers import size_bytes
from ptosim.engine.state.descriptor import Descriptor
from ptosim.engine.state.fault import Place

T = TypeVar("T")

Known = Mapping[str, Any]
"""Those fields of a Descriptor that are known, by name."""

PARTS = tuple(each.name for each in fields(Descriptor))
_COPIED = frozenset(["layout", "rows", "columns", "location", "feature_map"])


class Call:
    """`call[fact]` is the fact's value. It raises Absent or Lacking where there is none."""

    operation: Operation
    pe: int
    form: Bundle | Controls

    def __init__(
        self,
        operation: Operation,
        pe: int,
        form: Bundle | Controls,
        tiles: Iterable[Descriptor | Known],
        unknown: Iterable[Fact[Any]] = (),
        gprs: Mapping[int, int] | None = None,
    ) -> None:
        """`tiles` are the Local sources and then the Shared, each narrowed by its view, and then
        the destinations of a direct instruction.

        The linter says what it does not know by leaving it out of a tile or of `gprs`, or by
        naming it, such as LB1, in `unknown`.
        """
        self.operation, self.pe, self.form = operation, pe, form
        self.tiles = [vars(each) if isinstance(each, Descriptor) else each for each in tiles]
        self.gprs = gprs or {}
        self._unknown = set(unknown)
        self._values: dict[Fact[Any], Any] = {}

    def __getitem__(self, fact: Fact[T]) -> T:
        values = self._values
        if fact not in values:
            if fact in self._unknown:
                raise Lacking(fact)
            values[fact] = self.operation.meanings.get(fact, fact).value(self)
        return values[fact]  # type: ignore[no-any-return]

    def has_read(self, fact: Fact[Any]) -> bool:
        return fact in self._values

    def meaning(self, fact: Fact[T]) -> Fact[T]:
        return self.operation.meanings.get(fact, fact)

    def get(self, fact: Fact[T]) -> T | None:
        try:
            return self[fact]
        except (Absent, Lacking):
            return None

    def forget(self, facts: Iterable[Fact[Any]]) -> None:
        """From now on these are lacking, and so is all that follows from them."""
        self._unknown.update(facts)
        self._values.clear()

    @property
    def bundle(self) -> Bundle:
        if not isinstance(self.form, Bundle):
            raise Absent
        return self.form

    def has(self, role: str) -> bool:
        return any(place.role == role for place in chain(self[SOURCES], self[DESTINATIONS]))

    def place(self, role: str) -> Place:
        for place in self[SOURCES]:
            if place.role == role:
                return place
        for place in self[DESTINATIONS]:
            if place.role == role:
                return place
        raise Absent

    def definition(self, part: TilePart) -> Fact[Any] | None:
        """What the entry makes this part of a bundle's destination."""
        if self[part.role.place].slot < len(self.tiles):
            return None
        return self.operation.results[part.role.name].parts[part.field]

    def part(self, part: TilePart) -> Any:
        slot = self[part.role.place].slot
        if slot >= len(self.tiles):
            return self[self.operation.results[part.role.name].parts[part.field]]
        known = self.tiles[slot]
        if part.field in _COPIED and self.is_copied(slot, part.role.name):
            known = vars(copy) if (copy := self[COPIES].get(slot)) else {}
        if part.field not in known:
            raise Lacking(part)
        return known[part.field]

    def size(self, role: str) -> int:
        """The bytes that a bundle binds for a destination."""
        shared = (size_bytes(each.size_code) for each, _ in self.bundle.shared_destinations)
        return (*self.bundle.sizes, *shared)[self.place(role).slot - len(self.tiles)]

    def is_view(self, role: str) -> bool:
        bundle, place = self.bundle, self.place(role)
        if place.shared:
            return bundle.shared_sources[place.slot - len(bundle.sources)][1] is not None
        return place.slot in bundle.views

    def scalar(self, name: str) -> tuple[int, int]:
        """The GPR from which a bundle takes an input, and a constant to add to it."""
        if name not in self[GPRS]:
            raise Absent
        if binding := self[SCALAR_BINDING]:
            return binding.sources[self[GPRS].index(name)], 0
        default = self.operation.bindings.defaults.get(name)
        return 0, self[default] if default else 0

    def view(self, role: str) -> View:
        return self.operation.view(role) if self[COPIES_VIEWS] else View.cube

    def is_copied(self, slot: int, role: str) -> bool:
        viewed = isinstance(self.form, Bundle) and slot in self.form.views
        return viewed and self.view(role) is not View.cube


@lru_cache(maxsize=1024)
def _places(
    kind: str, roles: tuple[str, ...], first: int, local: int, shared: tuple[int, ...] = ()
) -> tuple[Place, ...]:
    """A tile that is one too many has its kind for a role."""
    names = [f"{kind}{n}" for n in range(local)] + [f"S{each}" for each in shared]
    return tuple(
        Place(name=name, role=role, slot=first + n, shared=n >= local)
        for n, (name, role) in enumerate(zip(names, chain(roles, repeat(kind)), strict=False))
    )


def _sources(call: Call) -> Sequence[Place]:
    operation, bundle = call.operation, call.form
    if not isinstance(bundle, Bundle):
        return _places("source", operation.sources, 0, len(operation.sources))
    roles = call[operation.bindings.sources]
    return _places("source", roles, 0, len(bundle.sources), bundle.shared_ids[0])


def _destinations(call: Call) -> Sequence[Place]:
    operation, bundle = call.operation, call.form
    if not isinstance(bundle, Bundle):
        roles = operation.destinations
        return _places("destination", roles, len(operation.sources), len(roles))
    roles = call[operation.bindings.destinations]
    return _places("destination", roles, len(call.tiles), len(bundle.hands), bundle.shared_ids[1])


def _copies(call: Call) -> dict[int, Descriptor]:
    copies = {}
    for slot in call.bundle.views:
        place, known = call[SOURCES][slot], call.tiles[slot]
        kind = call.view(place.role)
        if kind is not View.cube and all(name in known for name in PARTS):
            view = Descriptor(*(known[name] for name in PARTS))
            copies[slot] = views.row_major(view, place, kind, call[LB2])
    return copies


SOURCES = Root("B.IOT", None, _sources)
DESTINATIONS = Root("B.IOT", None, _destinations)
COPIES = Root("B.SUBVIEW", None, _copies)
"""The RowMajor copies that stand for Local views, by slot. Working them out may raise a Trap."""
