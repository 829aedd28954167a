"""Tiles on their way between the machine's state and the files of compiled code."""

from collections.abc import Callable, Hashable, Iterator
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from ptosim.engine.isa.datatypes import Bits, Mask
from ptosim.engine.isa.registers import HAND_SIZE, TILE_REGISTERS, Hand, signed
from ptosim.engine.native import pointers
from ptosim.engine.replay.layout import SHARED, SHARED_GENERATIONS
from ptosim.engine.state.descriptor import Descriptor
from ptosim.engine.state.liveness import Liveness
from ptosim.engine.state.shared_file import SharedGeneration, SharedTile
from ptosim.engine.state.site import Site
from ptosim.engine.state.state import State
from ptosim.engine.state.tile import NO_TILE, Tile
from ptosim.engine.state.tile_file import LocalGeneration, TileFile

if TYPE_CHECKING:
    from ptosim.engine.replay.bench import Bench

_KIND_BYTES = 512
_AS_BEFORE = -1
"""The site of a tile that compiled code did not make, though it may have freed it."""
_PLACES = np.arange(TILE_REGISTERS)
_HAND_STARTS, _AGE_SHIFTS = _PLACES[::HAND_SIZE, None], 4 * _PLACES[:HAND_SIZE]


class Held(NamedTuple):
    """What one place of any file holds."""

    tile: Tile
    status: Hashable = None
    """Of a Local parent, its key and what is covered. Of a Shared one, what is covered. Of any
    other Shared tile, whether it is published."""
    site: Site | None = None


def held(state: State, number: int, place: int) -> Held:
    if number == SHARED:
        return Held(*state.shared.tiles.get(place, (NO_TILE,)))
    if number == SHARED_GENERATIONS:
        return Held(*state.shared.generations.get(place, (NO_TILE,)))
    file = state.tiles[number]
    opened = (
        (key, each.covered) for key, each in file.generations.items() if each.register == place
    )
    return Held(file.registers[place], next(opened, None), file.sites[place])


def hold(
    state: State, number: int, place: int, tile: Tile, status: Hashable, site: Site | None
) -> None:
    """Change nothing but that place."""
    if number == SHARED:
        state.shared.tiles[place] = SharedTile(tile, bool(status), site)
    elif number == SHARED_GENERATIONS:
        state.shared.generations[place] = SharedGeneration(tile, cast("int", status))
        if tile is NO_TILE:
            del state.shared.generations[place]
    else:
        file = state.tiles[number]
        file.registers[place], file.sites[place] = tile, site
        if status:
            key, covered = cast("tuple[tuple[Hand, int], int]", status)
            file.generations[key] = LocalGeneration(place, covered)


def charge(tile: Tile, number: int) -> int:
    descriptor = tile.descriptor
    return descriptor.charges[number] if number < SHARED else descriptor.held_bytes


def has_payload(tile: Tile) -> bool:
    return bool(tile.bits.size) and (tile.defined is None or bool(tile.defined.any()))


class Kind(NamedTuple):
    """All of a tile but its payload."""

    descriptor: Descriptor
    shape: tuple[int, ...]
    defined: Mask | None
    status: Hashable


class Kinds(list[Kind]):
    """By number. That of a free register is 0."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self.bytes = 0
        self.number(NO_TILE, None)

    def number(self, tile: Tile, status: Hashable) -> int:
        defined = None if tile.defined is None else np.packbits(tile.defined).tobytes()
        key = tile.descriptor, tile.bits.shape, defined, status
        if key not in self._numbers:
            self._numbers[key] = len(self)
            self.append(Kind(tile.descriptor, tile.bits.shape, tile.defined, status))
            self.bytes += _KIND_BYTES + 9 * len(defined or b"")
        return self._numbers[key]


class Mirror:
    """Compiled code reads the state's payloads where they lie, and makes new ones in its arena.

    A site is an even word that the loop made, or an odd one that stands for a Site from before.
    """

    def __init__(self, bench: "Bench", site_at: Callable[[int], Site]) -> None:
        self.bench, self.files, self.site_at = bench, bench.files, site_at
        self._lent: dict[tuple[Tile, Hashable], tuple[int, int]] = {}
        self._arrays: dict[int, Bits] = {}
        """The state's payloads, by address."""
        self._sites: list[Site | None] = []

    def clear(self) -> None:
        """Only while nothing is loaded."""
        self._lent, self._arrays, self._sites = {}, {}, []

    def word_of(self, site: Site | None) -> int:
        self._sites.append(site)
        return 2 * len(self._sites) - 1

    def site_of(self, word: int) -> Site | None:
        return self._sites[word >> 1] if word & 1 else self.site_at(word)

    def load(self, state: State) -> bool:
        """Says no if a hand has several generations open, for which compiled code has no room."""
        for own in state.tiles:
            if len({hand for hand, _ in own.generations}) < len(own.generations):
                return False
        self.files.view(np.int64)[:] = 0
        self.files["open"] = self.files["newest"] = -1
        self.files["sites"] = _AS_BEFORE
        places = [
            *map(TileFile.allocated, state.tiles),
            state.shared.tiles,
            state.shared.generations,
        ]
        for number, file in enumerate(self.files):
            rows = []
            for place in places[number]:
                tile, status, _ = held(state, number, place)
                key = tile, status
                found = self._lent[key] = self._lent.get(key) or self._lend(*key)
                rows.append((place, found[0], found[1], charge(tile, number)))
            if rows:
                taken, *columns = np.array(rows).T
                file["kinds"][taken], file["payloads"][taken], file["charges"][taken] = columns
                file["used"] = columns[-1].sum()
        for file, own in zip(self.files, state.tiles, strict=False):
            file["named"] = list(map(len, own.ages))
            words = [sum(r % HAND_SIZE << 4 * n for n, r in enumerate(each)) for each in own.ages]
            file["ages"] = np.array(words, np.uint64)
            freed = (1 << r for r, tile in enumerate(own.registers) if tile.descriptor.freed)
            file["freed"] = signed(sum(freed))
            for (hand, _), generation in own.generations.items():
                file["open"][hand.number] = generation.register
        for file, liveness in self._livenesses(state):
            self._load_liveness(file, liveness)
        return True

    def _lend(self, tile: Tile, status: Hashable) -> tuple[int, int]:
        """Gives its kind and its payload."""
        address = 0
        if has_payload(tile):
            bits = np.ascontiguousarray(tile.bits)
            # Two tiles may be views of one array, and an address must stand for one payload.
            if self._arrays.setdefault(pointers.address_of(bits), bits).nbytes != bits.nbytes:
                bits = bits.copy()
            self._arrays.setdefault(address := pointers.address_of(bits), bits)
        return self.bench.kinds.number(tile, status), address

    def _livenesses(self, state: State) -> Iterator[tuple[np.void, Liveness]]:
        kept = *(each.liveness for each in state.tiles), state.shared.liveness
        return ((file, each) for file, each in zip(self.files, kept, strict=False) if each)

    def _load_liveness(self, file: np.void, liveness: Liveness) -> None:
        file["clock"], file["load"] = liveness.clock, liveness.load
        if order := list(liveness.spans):
            places, first = np.array(order), len(self._sites)
            clocks, sites = zip(*liveness.moments, strict=True)
            self._sites += sites
            file["live"], file["newest"] = np.bitwise_or.reduce(1 << places), order[-1]
            file["older"][places], file["newer"][places] = [-1, *order[:-1]], [*order[1:], -1]
            file["born"][places], file["touched"][places] = zip(
                *liveness.spans.values(), strict=True
            )
            file["rises"][places] = np.diff(liveness.peaks, prepend=0)
            file["peak"], file["peak_clocks"][places] = liveness.peaks[-1], clocks
            file["peak_sites"][places] = range(2 * first + 1, 2 * len(self._sites), 2)

    def unload(self, state: State) -> None:
        """Bring the state up to date. The files stay as good as they were."""
        site, tile_of, kinds = cache(self.site_of), cache(self._tile), self.bench.kinds
        for number, file in enumerate(self.files):
            if not (changed := int(file["changed"])):
                continue
            places = np.flatnonzero(changed >> _PLACES & 1)
            if number < SHARED:
                _unload_names(file, state.tiles[number], changed)
            columns = (file[name][places].tolist() for name in ("kinds", "payloads", "sites"))
            for place, kind, payload, word in zip(places.tolist(), *columns, strict=True):
                made = held(state, number, place).site if word == _AS_BEFORE else site(word)
                hold(state, number, place, tile_of(kind, payload), kinds[kind].status, made)
            file["changed"] = 0
        for file, liveness in self._livenesses(state):
            if file["clock"] != liveness.clock:
                _unload_liveness(file, liveness, site)

    def _tile(self, kind: int, payload: int) -> Tile:
        if not kind:
            return NO_TILE
        descriptor, shape, defined, _ = self.bench.kinds[kind]
        carrier = descriptor.data_type.carrier
        if not payload:
            return Tile(descriptor, np.broadcast_to(carrier.type(0), shape), defined)
        if payload in self._arrays:
            return Tile(descriptor, self._arrays[payload].view(carrier).reshape(shape), defined)
        bits = np.ndarray(shape, carrier, self.bench.arena, payload - self.bench.arena_address)
        return Tile(descriptor, bits.copy(), defined)


def _unload_names(file: np.void, own: TileFile, changed: int) -> None:
    own.used = int(file["used"])
    own.generations = {k: g for k, g in own.generations.items() if not changed >> g.register & 1}
    by_age = _HAND_STARTS + (file["ages"][:, None] >> _AGE_SHIFTS & 15)
    for hand, count in enumerate(file["named"].tolist()):
        own.ages[hand] = tuple(by_age[hand, :count].tolist())


def _unload_liveness(file: np.void, liveness: Liveness, site: Callable[[int], Site | None]) -> None:
    order: list[int] = []
    older, place = file["older"].tolist(), int(file["newest"])
    while place >= 0:
        order.append(place)
        place = older[place]
    order.reverse()
    places = np.array(order, np.intp)
    names = "born", "touched", "rises", "peak_clocks", "peak_sites"
    born, touched, rises, clocks, sites = (file[name][places].tolist() for name in names)
    liveness.clock, liveness.load = int(file["clock"]), int(file["load"])
    liveness.peaks = list(accumulate(rises))
    liveness.spans = dict(zip(order, zip(born, touched, strict=True), strict=True))
    liveness.moments = list(zip(clocks, map(site, sites), strict=True))
