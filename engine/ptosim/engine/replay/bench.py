"""What compiled code has been taught. One run has it at a time, and leaves it to the next."""

from collections import Counter
from collections.abc import Hashable
from contextlib import suppress
from itertools import count
from typing import ClassVar

import numpy as np

from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.commit import Step
from ptosim.engine.bundle.meeting import Arrival
from ptosim.engine.isa.commands import Command, Start
from ptosim.engine.isa.registers import TILE_REGISTERS, SourceField, TileName
from ptosim.engine.native.lanes import Untranslatable
from ptosim.engine.native.pointers import address_of, record
from ptosim.engine.native.tables import Table
from ptosim.engine.native.tiers import Code
from ptosim.engine.replay import layout
from ptosim.engine.replay.heap import Heap, aligned
from ptosim.engine.replay.mirror import Kinds
from ptosim.engine.replay.stand_ins import Values
from ptosim.engine.replay.tapes import Tape
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.state.options import Options, TileLifetime, TileNames
from ptosim.engine.state.site import Site

_ARENA_BYTES, _SCRATCH_BYTES = 1 << 26, 1 << 24
"""Of addresses. Only what is used takes memory."""
_MOST_KEYS, _MOST_BYTES, _MOST_STEPS = 1 << 15, 1 << 25, 1 << 14
_MOST_IDLE = 4
_NUMBERS = count()
"""Never used twice, since a dispatch keeps its numbers when its bench forgets."""


class Bench:
    _idle: ClassVar[list["Bench"]] = []

    @classmethod
    def borrow(cls, revision: Revision, options: Options) -> "Bench":
        for bench in cls._idle[::-1]:
            if bench.revision is revision and bench.options == options:
                with suppress(ValueError):  # another thread was quicker
                    cls._idle.remove(bench)
                    return bench
        return cls(revision, options)

    def give_back(self) -> None:
        self._idle.append(self)
        del self._idle[:-_MOST_IDLE]

    def __init__(self, revision: Revision, options: Options) -> None:
        self.revision, self.options = revision, options
        self.files = np.zeros(layout.FILES, layout.FILE)
        self.log = np.zeros(layout.LOG_SIZE, np.int32)
        self.entries = np.zeros(layout.LOG_SIZE, layout.ENTRY)
        self._latest = np.zeros(layout.LOG_PLACES, np.int32)
        self.arena, self.scratch = aligned(_ARENA_BYTES), aligned(_SCRATCH_BYTES)
        self._record = np.zeros(1, layout.BENCH)
        self.address, self.fields = address_of(self._record), self._record[0]
        fields = self.fields
        fields["address"] = self.address
        fields["files"], fields["log"] = address_of(self.files), address_of(self.log)
        fields["entries"], fields["latest"] = address_of(self.entries), address_of(self._latest)
        fields["arena_start"] = self.arena_address = address_of(self.arena)
        fields["arena_end"] = address_of(self.arena) + _ARENA_BYTES
        fields["memory_bytes"] = min(options.memory_bytes, np.iinfo(np.int64).max)
        fields["pool_bytes"] = revision.pool_bytes
        fields["explicit"] = options.tile_lifetime is TileLifetime.explicit
        fields["last_use"] = options.tile_lifetime is TileLifetime.last_use
        self.forget()

    def forget(self) -> None:
        """Only while no node is in use, and no tile is loaded."""
        self.kinds, self.heap, self._table = Kinds(), Heap(), Table()
        self.fields["table"] = self._table.address
        self.bundles: dict[int, Bundle] = {}
        """By node."""
        self.tapes: list[Tape] = []
        self.steps = _Steps(self.tapes)
        self._failures: Counter[int] = Counter()
        """To make a tape, by the hash of its key."""
        self.variants: Counter[int] = Counter()
        """The tapes that have been made, likewise."""
        self.awaited: dict[int, tuple[Code, ...]] = {}
        """What the latest attempt lacked, if that was all."""
        self._nodes: dict[Bundle, int] = {}
        self._unnamed: dict[Bundle, TileName] = {}
        self._words: dict[Hashable, int] = {}
        self._answers: dict[int, Values] = {}
        self._arrays: list[Values] = []
        self._keys = 0
        self.full = False

    def _count(self) -> None:
        """One more thing is kept."""
        self._keys += 1
        self.full = self._keys > _MOST_KEYS or self.heap.bytes + self.kinds.bytes > _MOST_BYTES

    def failed(self, key: int) -> int:
        """Count an attempt to make a tape, until `add` says otherwise. Gives those before it."""
        if key not in self._failures:
            self._count()
        self._failures[key] += 1
        return self._failures[key] - 1

    def word(self, command: Command) -> int:
        """A number for a command that may have come without a word."""
        if command not in self._words:
            self._words[command] = next(_NUMBERS)
            self._count()
        return self._words[command]

    def node(self, bundle: Bundle | None) -> int:
        if bundle and bundle not in self._nodes:
            self._arrays.append(node := self.heap.place(np.zeros(1, layout.NODE)))
            self._describe(bundle, node[0])
            self._nodes[bundle] = address_of(node)
            self.bundles[address_of(node)] = bundle
            self._count()
        return self._nodes[bundle] if bundle else 0

    def _describe(self, bundle: Bundle, node: np.void) -> None:
        start, control = bundle.start, bundle.control
        node["plain"] = bundle.may_reduce and not control.trap_enabled
        if not isinstance(start, Start):
            return
        node["tile"] = True
        node["local"] = Arrival(self.revision.select(start), bundle, Site()).local
        reads, writes = bundle.shared_ids
        node["shared_reads"], node["shared_count"] = len(reads), len(reads + writes)
        node["shared_ids"][: len(reads + writes)] = reads + writes
        unnamed = [self._unnamed[bundle]] if bundle in self._unnamed else []
        names = list(map(self._name, [*bundle.names, *unnamed]))
        hands = [each.number for each in bundle.hands]
        # With names of both sorts, a header would not say which of its sources are one tile.
        alike = len({name < TILE_REGISTERS for name in names}) < 2
        few = len(names) <= layout.MOST_SOURCES and len(hands) <= layout.MOST_DESTINATIONS
        node["playable"] = alike and few
        if node["playable"]:
            node["source_count"], node["hand_count"] = len(names), len(hands)
            node["names"][: len(names)], node["hands"][: len(hands)] = names, hands

    def _name(self, name: TileName) -> int:
        if isinstance(name, int):
            return name
        absolute = self.options.tile_names is TileNames.absolute and isinstance(name, SourceField)
        return name.value if absolute else TILE_REGISTERS + name.value

    def _missed(self) -> tuple[int, list[int]]:
        return int(self.fields["hash"]), self.fields["key"][: self.fields["length"]].tolist()

    def answer(self, value: int) -> None:
        """For the key that was last missed."""
        mixed, key = self._missed()
        self._answers[mixed] = self.heap.place(np.array([value, len(key), *key], np.int64))
        self._arrays.append(self._answers[mixed])
        self._table[mixed] = address_of(self._answers[mixed])
        self._count()

    def add(self, tape: Tape) -> None:
        """The same, before any tapes that the key has.

        If the key lacks a tile that was read, the tape is dropped, and the next key has that tile.
        """
        if lacking := tape.unnamed.items() - self._unnamed.items():
            for bundle, name in lacking:
                if bundle in self._unnamed or len(bundle.names) > len(bundle.sources):
                    raise Untranslatable("an unnamed source that has no place in the key")
                self._unnamed[bundle] = name
                self._describe(bundle, record(self._nodes[bundle], layout.NODE))
            return
        mixed, key = self._missed()
        tape.playback["number"], address = len(self.tapes), address_of(tape.playback)
        self.tapes.append(tape)
        del self._failures[mixed]
        self.variants[mixed] += 1
        if (known := self._answers.get(mixed)) is not None and known[2:].tolist() == key:
            tape.playback["next"], known[0] = known[0], address
            self._count()
        else:
            self.answer(address)


class _Steps(dict[tuple[int, int], Step]):
    """By the first two words of the log's entry."""

    def __init__(self, tapes: list[Tape]) -> None:
        self.tapes = tapes

    def __missing__(self, key: tuple[int, int]) -> Step:
        what, sources = key
        step = self.tapes[what >> 40].step
        if len(self) == _MOST_STEPS:
            self.clear()
        self[key] = step._replace(
            sources=tuple(sources.to_bytes(len(step.sources))),
            destinations=tuple((what & 0xFFFF_FFFF).to_bytes(len(step.destinations))),
            flags=what >> 32 & 0xFF,
        )
        return self[key]
