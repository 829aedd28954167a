"""From a commit on stand-ins to the arrays that the player reads."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np
from attrs import astuple, evolve

from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.cast import Cast
from ptosim.engine.bundle.commit import Step, commit_cast
from ptosim.engine.bundle.ignored import ignored
from ptosim.engine.bundle.part import Part
from ptosim.engine.bundle.run import Transfer
from ptosim.engine.isa.datatypes import Bits
from ptosim.engine.isa.registers import HAND_SIZE, PES, TILE_REGISTERS, TileName, signed
from ptosim.engine.native.kernels import code_of
from ptosim.engine.native.lanes import Untranslatable
from ptosim.engine.native.loops import COUNTS, WORDS_OF_ARRAY, Loop
from ptosim.engine.native.pointers import address_of
from ptosim.engine.native.routine_loops import ADDRESSES
from ptosim.engine.native.tiers import Code
from ptosim.engine.replay import layout, scattered
from ptosim.engine.replay.heap import LINE_BYTES, Heap
from ptosim.engine.replay.layout import (
    FREED,
    KERNEL,
    PARENT,
    RESULT_SLOTS,
    SHARED,
    SHARED_GENERATIONS,
)
from ptosim.engine.replay.mirror import Held, Kinds, charge, has_payload, held, hold
from ptosim.engine.replay.recording import Buffer, Pass, Place, Recording, Routine, Scattering
from ptosim.engine.replay.stand_ins import Flags, Recorded, Values
from ptosim.engine.state.memory import Memory
from ptosim.engine.state.state import State
from ptosim.engine.state.tile import Tile
from ptosim.engine.state.tile_file import TileFile

Caster = Callable[[State], Cast]
"""Gives the PEs at the bundle, as they stand in this state."""

_BUNDLE_COST = 256
_Row = tuple[object, ...]


class Uncompiled(Exception):
    """Its arguments are the code that is still with the compiler."""


class Tape(NamedTuple):
    playback: np.ndarray[tuple[int], np.dtype[np.void]]
    arrays: list[Values]
    """All that it points at."""
    step: Step
    """Without its runs."""
    pe: int
    """The first that ran."""
    unnamed: dict[Bundle, TileName]
    """A tile that a header reads without naming it, such as the base of a masked result."""


class _NoMemory(NamedTuple):
    """A recording reaches memory through its Recorder only."""

    size: int

    def fork(self) -> "_NoMemory":
        return self


def tape_of(
    state: State, caster: Caster, places: Sequence[int], kinds: Kinds, heap: Heap, scratch: Values
) -> Tape:
    """Changes nothing. `places` are those of the key. Raises whatever keeps it from being made."""
    recording = Recording(state)
    shadow = evolve(
        state,
        tiles=list(map(TileFile.fork, state.tiles)),
        scalars=list(map(recording.registers, PES)),
        memory=cast("Memory", _NoMemory(state.memory.size)),
        shared=state.shared.fork(),
    )
    for place in {*places} - {-1}:
        at = divmod(place, TILE_REGISTERS)
        tile = (found := held(state, *at)).tile
        if has_payload(tile):
            bits = cast("Bits", recording.given(tile.bits, places.index(place)))
            hold(shadow, *at, Tile(tile.descriptor, bits, tile.defined), *found[1:])
    before, present = shadow.shared.fork(), caster(shadow)
    present.recorder = recording
    bundle = next(iter(present.parts.values())).bundle
    step = commit_cast(shadow, present, bundle)
    if bundle.shared_destinations and shadow.shared.crowded:
        raise Untranslatable("room that depends on which Shared tiles have an open parent")

    parts = list(present.parts.values())
    first = step.runs[0].pe if step.runs else parts[0].pe
    if bundle.pe_mask == 0 or (present.runners and not step.runs):
        if any(part.taken for part in parts):
            raise Untranslatable("a view that nothing reads")
        parts = []
    results = [each for part in parts for each in _local_results(shadow, part)]
    for n, shared_id in enumerate(bundle.shared_ids[0]):
        if (new := held(shadow, SHARED, shared_id)).tile.descriptor.freed:
            results.append(_Result(SHARED, n, FREED, True, new, first))
    for shared_id in bundle.shared_ids[1]:
        for number in SHARED, SHARED_GENERATIONS:
            new, old = (
                held(each, number, shared_id) for each in (shadow, evolve(shadow, shared=before))
            )
            if new.tile is not old.tile:
                results.append(_Result(number, shared_id, -1, number == SHARED, new, first))

    writer = _Writer(recording, heap, scratch)
    payloads = [writer.whole(each.held.tile) for each in results]
    rows = writer.rows(step, payloads)
    rows["claims"] = list(map(_claim, parts))
    rows["pins"] = [
        (layout.REGISTER_SLOTS + pe, 8 * register, signed(value))
        for (pe, register), value in recording.pins.items()
    ]
    rows["results"] = [
        (*each[:4], kinds.number(*new[:2]), charge(new.tile, each.file), writer.slot(bits), each.pe)
        for each, bits in zip(results, payloads, strict=True)
        for new in [each.held]
    ]
    playback = heap.place(np.zeros(1, layout.PLAYBACK))
    for name, kind in layout.TAPE_PARTS.items():
        playback[name] = writer.kept(np.array(rows[name], kind)), len(rows[name])
    playback["flags"] = sum((Flags({}) | run.flags).constant << 8 * run.pe for run in step.runs)
    playback["first"], playback["sources"] = first, len(step.sources)
    playback["reads_shared"] = len(step.shared_sources) if step.runs else 0
    playback["writes_shared"] = bool(step.shared_destinations and step.runs)
    playback["cost"] = _BUNDLE_COST + sum(each.cost for each in recording.passes)
    playback["departs"] = bool(step.departures)
    playback["meets"], playback["ignores"] = step.meets, bool(ignored(step))
    unnamed = {part.bundle: part.unnamed for part in parts if part.unnamed is not None}
    bare = step._replace(flags=0, runs=[], cast=None)
    return Tape(playback, writer.arrays, bare, first, unnamed)


class _Result(NamedTuple):
    file: int
    place: int
    taken: int
    named: bool
    held: Held
    pe: int
    """Whose site it has."""


def _registers(part: Part) -> list[int]:
    """Those that it takes, but for views that need none."""
    return [register for register in part.taken if register < TILE_REGISTERS]


def _claim(part: Part) -> _Row:
    hands = [register // HAND_SIZE for register in _registers(part)]
    padded = hands + [0] * (layout.CLAIM["hands"].shape[0] - len(hands))
    return part.pe, len(part.sources), part.asked, bool(part.bundle.views), len(hands), padded


def _local_results(state: State, part: Part) -> Iterator[_Result]:
    taken, hands = _registers(part), [hand for hand, _ in part.file.generations]
    assembled = [
        hand for hand, each in zip(part.bundle.hands, part.bundle.assembles, strict=True) if each
    ]
    if len(set(hands)) < len(hands) or any(part.bundle.hands.count(hand) > 1 for hand in assembled):
        raise Untranslatable("several writers in a hand")
    if part.spent.keys() & {*part.destinations}:
        raise Untranslatable("a source whose register is recycled")
    for register, ordinal in part.spent.items():
        yield _Result(part.pe, ordinal, FREED, True, held(state, part.pe, register), part.pe)
    if part.bundle.parent is not None:
        new = held(state, part.pe, part.destinations[0])
        yield _Result(part.pe, len(part.bundle.sources), PARENT, True, new, part.pe)
        return
    for register in part.destinations:
        new, index = (
            held(state, part.pe, register),
            taken.index(register) if register in taken else -1,
        )
        yield _Result(part.pe, register // HAND_SIZE, index, not new.status, new, part.pe)


class _Writer:
    """Gives each buffer its place: in a slot if it is a tile's, else in the scratch space."""

    def __init__(self, recording: Recording, heap: Heap, scratch: Values) -> None:
        self.recording, self.heap, self.scratch, self.used = recording, heap, scratch, 0
        self.arrays: list[Values] = []
        self.patches: list[_Row] = []
        self.same: dict[Buffer, Buffer] = {}
        self.addresses: dict[Buffer, int] = {}
        self.awaited: list[Code] = []

    def kept(self, array: Values) -> int:
        self.arrays.append(self.heap.place(array))
        return address_of(self.arrays[-1])

    def whole(self, tile: Tile) -> Buffer | None:
        """A buffer that holds just this tile's payload."""
        if not has_payload(tile):
            return None
        if tile.bits.dtype != tile.descriptor.data_type.carrier:
            raise Untranslatable(f"a payload of {tile.bits.dtype}")
        bits: Recorded = self.recording.recorded(tile.bits)
        alone = bits.values.flags.c_contiguous and bits.values.nbytes == bits.buffer.values.nbytes
        return (bits if alone and not bits.buffer.constant else bits.copy()).buffer

    def slot(self, buffer: Buffer | None) -> int:
        return cast("int", self.same.get(buffer, buffer).slot) if buffer else -1

    def rows(self, step: Step, payloads: Sequence[Buffer | None]) -> dict[str, Sequence[object]]:
        kept = dict.fromkeys(self.recording.passes, 0)
        for run in step.runs:
            for each, mask in (Flags({}) | run.flags).masks.items():
                kept[each] |= mask << 8 * run.pe
        self._merge_repeats(kept)
        orders: list[int] = []
        for buffer in dict.fromkeys(self.same.get(each, each) for each in payloads if each):
            if buffer.slot is None:
                buffer.slot = RESULT_SLOTS + len(orders)
                orders.append((max(buffer.values.nbytes, LINE_BYTES) - 1).bit_length())
        passes = [self._row(*each) for each in kept.items()]
        if self.awaited:
            raise Uncompiled(*self.awaited)
        return {"orders": orders, "passes": passes, "patches": self.patches}

    def _merge_repeats(self, kept: dict[Pass, int]) -> None:
        """PEs that read one Shared tile all decode it, and once is enough."""
        seen: dict[object, Pass] = {}
        for each in list(kept):
            each.places = [Place(self.same.get(x.buffer, x.buffer), x.offset) for x in each.places]
            result, *operands = each.places
            rewritten = any(place.buffer.writes > 1 for place in each.places)
            if each.kind == KERNEL and not (rewritten or each.barred or each.wanted):
                key = each.what, result.buffer.values.nbytes, result.offset, *operands
                if (earlier := seen.setdefault(key, each)) is not each:
                    self.same[result.buffer] = earlier.places[0].buffer
                    kept[earlier] |= kept.pop(each)

    def _function(self, code: Code | Loop) -> int:
        code = code_of(code) if isinstance(code, Loop) else code
        if not code.ready(math.inf):
            self.awaited.append(code)
        return code.address

    def _row(self, each: Pass, kept: int) -> tuple[int, ...]:
        what, function, positions = each.what, 0, range(len(each.places))
        numbers: Sequence[int] = 0, 0
        if isinstance(what, Transfer):
            numbers = 0, 0, 0, *astuple(what)
        elif isinstance(what, Scattering):
            function, numbers = self._function(scattered.step.code), (0, 0, 0, 0, *what, 0, 0, 0)
        elif isinstance(what, Routine):
            sizes = (self._function(x) if isinstance(x, Loop) else x for x in what.sizes)
            function, numbers = self._function(what.code), (*[0] * ADDRESSES, *sizes)
        elif what:
            function, numbers = self._function(what.loop), what.words
            positions = range(COUNTS, len(numbers), WORDS_OF_ARRAY)
        address, words = self.kept(np.array(numbers, np.int64)), self.arrays[-1]
        for position, (buffer, offset) in zip(positions, each.places, strict=True):
            if buffer.slot is None:
                words[position] = self._address(buffer) + offset
            else:
                self.patches.append((address + 8 * position, buffer.slot, offset))
        (wanted,) = each.wanted or {0}
        return each.kind, function, address, each.barred, wanted, kept, each.pe

    def _address(self, buffer: Buffer) -> int:
        if buffer.constant and buffer not in self.addresses:
            self.addresses[buffer] = self.kept(buffer.values)
        if buffer not in self.addresses:
            self.addresses[buffer] = address_of(self.scratch) + self.used
            self.used += buffer.values.nbytes + -buffer.values.nbytes % LINE_BYTES
            if self.used > self.scratch.nbytes:
                raise Untranslatable("more than the scratch space holds")
        return self.addresses[buffer]
