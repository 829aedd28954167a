"""A bundle's header, from what its operation declares. The engine's own rules size the results."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache, reduce
from typing import Any, NamedTuple

from attrs import evolve

from ptosim.client.building.types import Extent, Sketch, TileType, sketch_of
from ptosim.engine import asm
from ptosim.engine.asm.spellings import size_name
from ptosim.engine.bundle.bundle import Bundle, extend
from ptosim.engine.bundle.call import DESTINATIONS, Call
from ptosim.engine.bundle.operation import Operation, Trait
from ptosim.engine.bundle.review import review
from ptosim.engine.bundle.roles import role
from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.commands import Family
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import CELL_BYTES, DataLayout, StorageKind
from ptosim.engine.isa.registers import LOCAL_SIZE_CODES, SHARED_SIZE_CODES, size_bytes
from ptosim.engine.revisions import DEFAULT
from ptosim.engine.state.descriptor import Descriptor, power_of_two_above, storage_bytes
from ptosim.engine.state.fault import Trap

SIZE_NAMES = {size_bytes(code): size_name(code) for code in SHARED_SIZE_CODES}

_SELECTORS = ("mask", "indices")
"""Sources whose type says nothing of the data's."""
_SCALE_TYPES = (DataType.E8M0, DataType.U32)
_DESCRIBED = ("data_type", "layout", "rows", "columns", "valid_rows", "valid_columns")


class Use(NamedTuple):
    """All of one call that decides its header and its results."""

    operation: Operation
    sources: tuple[Sketch, ...]
    shared: tuple[bool, ...]
    """Whether each source is a Shared tile."""
    out: tuple[TileType, ...]
    to_shared: bool
    data_type: str | None
    dimensions: tuple[Extent, ...] | None
    offsets: tuple[Extent, ...]
    """The inputs that go in dimensions, in order."""
    attributes: str
    registers: int
    """How many B.IOR names."""


class Chosen(NamedTuple):
    """A header, and the results that it gives."""

    text: str
    data_type: DataType
    results: tuple[Sketch, ...]
    types: tuple[TileType, ...]
    """Of the results, as the user has given them or else as they are."""


@lru_cache(maxsize=4096)
def header_of(use: Use) -> Chosen:
    """The first that breaks no rule. If all do, the likeliest, and its run will say why."""
    data_type = DataType.parse(use.data_type) if use.data_type else _typed(use).descriptor.data_type
    bounds = [each for tile in (*use.sources, *map(sketch_of, use.out)) for each in tile.bounds]
    registers = dict(sorted(bounds, key=lambda each: -each[1]))
    drafts = [_Draft(use, data_type, words, registers) for words in _words(use)]
    legal = ((each, sizes) for each in drafts for sizes in each.sizes() if each.passes(sizes))
    draft, sizes = next(legal, None) or (drafts[0], next(drafts[0].sizes()))
    results = draft.results(sizes)
    types = (*use.out, *(each.type for each in results[len(use.out) :]))
    return Chosen(draft.text({}), data_type, results, types[: len(results)])


@cache
def carried(operation: Operation) -> tuple[str, ...]:
    """The roles of the inputs that a bundle gives in its dimensions."""
    return tuple(each for each in operation.dimensions if each in operation.inputs.values())


def _sides(use: Use) -> list[Sketch]:
    """A matrix operation's A and B. Which scales stand among them depends on their types."""
    sources = use.sources[1:] if use.operation.sources[0] == "accumulator" else use.sources
    sides = [each for each in sources if each.descriptor.data_type not in _SCALE_TYPES][:2]
    if len(sides) < 2 <= len(sources):
        return list(sources[:2])
    if len(sides) < 2:
        raise TypeError(f"{use.operation.name} takes {', '.join(use.operation.sources)}")
    return sides


def _typed(use: Use) -> Sketch:
    """The tile whose type the BSTART names."""
    if use.operation.family is Family.CUBE:
        return _sides(use)[0]
    roles = zip(use.operation.sources, use.sources, strict=False)
    data = [tile for name, tile in roles if name not in _SELECTORS] + list(map(sketch_of, use.out))
    if not data:
        raise TypeError(f"{use.operation.name} has no source of its type, so it needs `out`")
    return data[0]


def _result(use: Use) -> Sketch:
    """What the result is like, as far as can be said without the engine."""
    return sketch_of(use.out[0]) if use.out else _typed(use)


def _words(use: Use) -> Iterator[list[str]]:
    """B.DATR's type, with each conversion that may be needed."""
    operation, layout = use.operation, _result(use).descriptor.layout
    if operation.family is Family.CUBE:
        left, right = (each.descriptor.data_type for each in _sides(use))
        yield [] if right is left else [right.name]
    elif Trait.converts in operation.traits and layout.is_cube:
        yield [f"{layout.value}2ND" if use.sources else f"ND2{layout.value}"]
    else:
        typed = (
            [_result(use).descriptor.data_type.name] if "data_type" in operation.attributes else []
        )
        yield typed
        if "data_layout" in operation.attributes:
            ordinary = (each for each in DataLayout if not each.is_cube_conversion)
            yield from ([*typed, each.name] for each in ordinary if each.destination is layout)


def _dimensions(use: Use) -> list[Extent]:
    operation = use.operation
    if operation.family is Family.CUBE:
        left, right = ([each.valid_rows, each.valid_columns] for each in _sides(use))
        m, k = left[::-1] if "transposea" in use.attributes.lower() else left
        n = right[0] if "transposeb" in use.attributes.lower() else right[1]
        return [use.out[0].valid_rows, use.out[0].valid_columns, k] if use.out else [m, n, k]
    by_role = dict(zip(operation.sources, use.sources, strict=False))
    tile = by_role.get(operation.shaped_by or "") or _result(use)
    values: dict[str, Extent] = {"valid columns": tile.valid_columns, "valid rows": tile.valid_rows}
    if not tile.descriptor.layout.is_cube:
        values["physical columns"] = tile.descriptor.columns
    values |= zip(carried(operation), use.offsets, strict=False)
    given = [n for n, name in enumerate(operation.dimensions, 1) if name in values]
    return [values.get(name, 0) for name in operation.dimensions[: max(given, default=0)]]


class _Draft(NamedTuple):
    use: Use
    data_type: DataType
    words: list[str]
    registers: Mapping[str, int]
    """The greatest value of each that gives an extent."""

    def text(self, registers: Mapping[str, int]) -> str:
        """With numbers in place of these registers."""
        dimensions = _dimensions(self.use) if self.use.dimensions is None else self.use.dimensions
        bounds = [f"LB{n}={registers.get(str(x), x)}" for n, x in enumerate(dimensions)]
        return ", ".join(
            filter(None, [*bounds, self.data_type.name, *self.words, self.use.attributes])
        )

    def sizes(self) -> Iterator[list[int]]:
        """From the least that hold the results, doubling those that the user has left open."""
        use = self.use
        largest = size_bytes((SHARED_SIZE_CODES if use.to_shared else LOCAL_SIZE_CODES)[-1])
        count = len(use.operation.destinations) and max(
            len(use.out), len(use.operation.destinations)
        )
        described = self._described([largest] * count, self.registers)
        sizes = [self._least_size(n, each) for n, each in enumerate(described)]
        fixed = [n for n, each in enumerate(use.out) if each.capacity_bytes]
        while True:
            yield sizes
            larger = [size * (1 if n in fixed else 2) for n, size in enumerate(sizes)]
            if larger == sizes or max(larger) > largest:
                return
            sizes = larger

    def passes(self, sizes: Sequence[int]) -> bool:
        layout = _result(self.use).descriptor.layout
        if not (call := self._call(sizes, self.registers)):
            return False
        found = review(call)
        implied = self.use.operation.family is Family.CUBE or not found.results
        return not found.faults and (implied or found.results[0].get("layout", layout) is layout)

    def results(self, sizes: Sequence[int]) -> tuple[Sketch, ...]:
        """An extent that follows a register down to 1 is that register's."""
        found = self._described(sizes, self.registers)
        least = {
            each: self._described(sizes, {**self.registers, each: 1}) for each in self.registers
        }
        results = []
        for n, (whole, size) in enumerate(zip(found, sizes, strict=True)):
            given = sketch_of(self.use.out[n]) if n < len(self.use.out) else None
            if whole is None:
                like = given or _result(self.use)
                results.append(
                    evolve(like, descriptor=evolve(like.descriptor, capacity_bytes=size))
                )
                continue
            extents = {name: getattr(whole, name) for name in ("valid_rows", "valid_columns")}
            for name, most in list(extents.items()):
                for register, described in least.items():
                    if (value := getattr(described[n], name, most)) != most:
                        if (most, value) != (self.registers[register], 1) and not given:
                            raise TypeError(f"the result's {name} depend on {register}; give `out`")
                        extents[name] = getattr(given, name) if given else register
            results.append(Sketch(whole, made=True, **extents))
        return tuple(results)

    def _least_size(self, ordinal: int, found: Descriptor | None) -> int:
        use = self.use
        given = use.out[ordinal] if ordinal < len(use.out) else None
        like = sketch_of(given).descriptor if given else _result(use).descriptor
        if found is None or (given and given.capacity_bytes):
            return like.capacity_bytes
        if found.storage_kind is StorageKind.Predicate:  # its readers want a byte for each element
            needed = found.rows * found.columns
        elif found.layout.is_cube:
            needed = storage_bytes(found.shape, found.data_type.bits)
        else:
            shape = found.shape._replace(rows=found.valid_rows)
            needed = storage_bytes(shape, found.data_type.bits)
        alike = (found.data_type, found.valid_shape) == (like.data_type, like.valid_shape)
        floor = like.capacity_bytes if given or alike else CELL_BYTES
        return min(max(power_of_two_above(needed), floor), max(SIZE_NAMES))

    def _described(
        self, sizes: Sequence[int], registers: Mapping[str, int]
    ) -> list[Descriptor | None]:
        """What the entry makes of each destination, if the call is sound enough to say."""
        described: list[Descriptor | None] = [None] * len(sizes)
        call = self._call(sizes, registers)
        with suppress(Trap):
            for n, place in enumerate((call and call.get(DESTINATIONS)) or ()):
                if call and place.role in self.use.operation.results:
                    known: dict[str, Any] = {p.field: call.get(p) for p in role(place.role).parts}
                    if None not in map(known.get, _DESCRIBED):
                        described[n] = Descriptor(**known)
        return described

    def _call(self, sizes: Sequence[int], registers: Mapping[str, int]) -> Call | None:
        """None if the header cannot be read, or has a register whose value is anyone's guess."""
        use = self.use
        names = [f"S{n + 1}" if shared else f"t#{n + 1}" for n, shared in enumerate(use.shared)]
        if use.registers:
            names.append(f"[{', '.join(['a0'] * use.registers)}]")
        names += [f"->{'S0' if use.to_shared else 't'}<{SIZE_NAMES.get(each)}>" for each in sizes]
        line = ", ".join([f"{use.operation.name} <{self.text(registers)}>", *names])
        try:
            start, *commands = asm.read(line, DEFAULT).commands
            bundle = reduce(extend, commands, Bundle(start))  # type: ignore[arg-type]
        except (ValueError, InvalidInput, asm.AssemblyError, Trap):
            return None
        if not bundle or any(getattr(each, "register", 0) for each in commands):
            return None
        tiles = sorted(zip(use.shared, use.sources, strict=True), key=lambda each: each[0])
        return Call(use.operation, 0, bundle, [tile.known(registers) for _, tile in tiles])
