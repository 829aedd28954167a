"""The results of a run, one after another, and how two runs of one program differ.

Both runs take the same steps until they part, so a PE's results are paired by their order, scalar
stores too, and a word for each is all that is kept. Any difference counts, even one that no output
shows. `diagnose.diff` compares two programs, so it pairs bundles by contents and needs their graph.
"""

from array import array
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from ptosim.engine import numerics
from ptosim.engine.bundle.commit import Step
from ptosim.engine.bundle.watcher import Act, Watcher
from ptosim.engine.isa.registers import GPR_NAMES, PES
from ptosim.engine.pace import paced
from ptosim.engine.run.machine import Machine
from ptosim.engine.state.memory import Memory
from ptosim.engine.state.pages import PAGE_BYTES
from ptosim.engine.state.site import Site
from ptosim.engine.state.tile import Tile, is_elsewhere


class Result(NamedTuple):
    """What one bundle or one scalar store did on one PE."""

    pe: int
    number: int
    """How many results the PE had before it."""
    site: Site
    maker: str
    stores: Sequence[tuple[int, bytes]]
    tiles: Sequence[Tile] = ()
    gpr: tuple[int, int] | None = None

    @property
    def digest(self) -> int:
        tiles = (
            (x.valid.shape, x.descriptor.data_type, x.valid.tobytes(), x.valid_defined.tobytes())
            for x in self.tiles
        )
        return hash((self.site, *self.stores, *tiles, self.gpr))


Journal = list["array[int]"]
"""By PE, the digest of each result."""
Rerun = Callable[[Callable[[Machine], Watcher]], object]
"""Runs the program afresh, under the watcher that is made for its machine."""


class _Found(Exception):
    def __init__(self, result: Result) -> None:
        self.result = result


class _Results(Watcher):
    def __init__(self, machine: Machine, each: Callable[[Result], None]) -> None:
        self.machine, self.each, self.counts = machine, each, [0] * len(PES)

    def committed(self, step: Step) -> None:
        made = len(step.destinations) + len(step.shared_destinations)
        for run in step.runs:
            part = step.parts.get(run.pe)
            ranges = [x for each in run.accesses if each.kind == "store" for x in each.ranges()]
            tiles = run.tiles[len(run.tiles) - made :]
            site = part.site if part else None
            self._tell(run.pe, site, step.operation.name, ranges, tiles, run.gpr)

    def acted(self, pe: int, site: Site, act: Act, address: int, length: int) -> None:
        if act == "store":
            self._tell(pe, site, "a store", [(address, length)], (), None)

    def _tell(
        self,
        pe: int,
        site: Site | None,
        maker: str,
        ranges: list[tuple[int, int]],
        tiles: Sequence[Tile],
        gpr: tuple[int, int] | None,
    ) -> None:
        stores = [(each[0], self.machine.state.memory.read(*each)) for each in ranges]
        self.counts[pe] += 1
        self.each(Result(pe, self.counts[pe] - 1, site or Site(), maker, stores, tiles, gpr))


def journal(rerun: Rerun) -> Journal:
    digests: Journal = [array("q") for _ in PES]
    rerun(lambda machine: _Results(machine, lambda x: digests[x.pe].append(x.digest)))
    return digests


def first(rerun: Rerun, wanted: Callable[[Result], bool]) -> Result | None:
    """The run ends there."""

    def look(result: Result) -> None:
        if wanted(result):
            raise _Found(result)

    try:
        rerun(lambda machine: _Results(machine, look))
    except _Found as found:
        return found.result
    return None


def departs(digests: Journal, result: Result) -> bool:
    """From a run that got as far."""
    own = digests[result.pe]
    return result.number < len(own) and own[result.number] != result.digest


class Contrast(NamedTuple):
    what: str
    before: str
    after: str


def contrast(old: Result, new: Result) -> Contrast:
    """Of two results whose digests differ."""
    if old.site != new.site:
        return Contrast("what comes next", *(f"{x.maker} at {x.site}" for x in (old, new)))
    for ordinal, pair in enumerate(zip(old.tiles, new.tiles, strict=False)):
        name = f"{new.maker}'s result {ordinal}" if ordinal else f"{new.maker}'s result"
        if found := _in_tiles(name, *pair):
            return found
    for ours, theirs in zip_longest(old.stores, new.stores, fillvalue=(0, b"")):
        if (ours[0], len(ours[1])) != (theirs[0], len(theirs[1])):
            spans = (f"{len(data)} bytes at {at:#x}" for at, data in (ours, theirs))
            return Contrast(f"what {new.maker} writes", *spans)
        if found := _in_bytes(ours[0], ours[1], theirs[1]):
            return found
    words = (f"{x.gpr[1]:#x}" if x.gpr else f"{len(x.tiles)} tiles" for x in (old, new))
    return Contrast(f"{new.maker}'s result", *words)


def contrasts(old: Machine, new: Machine, code: Sequence[range]) -> Iterator[Contrast]:
    """What two runs leave behind, but for their code and for the tiles that either has freed."""
    for pe in PES:
        gprs = zip(GPR_NAMES, old.state.scalars[pe].gprs, new.state.scalars[pe].gprs, strict=False)
        for name, before, after in gprs:
            if before != after:
                yield Contrast(f"PE{pe}'s {name}", f"{before:#x}", f"{after:#x}")
        ours, theirs = old.state.tiles[pe], new.state.tiles[pe]
        for pair in zip(ours.ages, theirs.ages, strict=True):
            for was, now in zip(*pair, strict=False):
                name = f"PE{pe}'s {theirs.name_of(now)}"
                yield from _left(name, ours.registers[was], theirs.registers[now])
    for number in old.state.shared.tiles.keys() & new.state.shared.tiles.keys():
        yield from _left(f"S{number}", *(x.state.shared.tiles[number].tile for x in (old, new)))
    memories = old.state.memory, new.state.memory
    for page in paced(sorted({*memories[0].pages, *memories[1].pages})):
        if found := _in_bytes(page * PAGE_BYTES, *(_data(x, page, code) for x in memories)):
            yield found


def _left(name: str, old: Tile, new: Tile) -> list[Contrast]:
    gone = any(each.descriptor.freed or is_elsewhere(each) for each in (old, new))
    return [found] if not gone and (found := _in_tiles(name, old, new)) else []


def _data(memory: Memory, page: int, code: Sequence[range]) -> bytes:
    data, start = bytearray(memory.pages.read(page)), page * PAGE_BYTES
    for span in code:
        low, high = (min(max(at - start, 0), PAGE_BYTES) for at in (span.start, span.stop))
        data[low:high] = bytes(high - low)
    return bytes(data)


def _in_bytes(address: int, old: bytes, new: bytes) -> Contrast | None:
    if old == new:
        return None
    at = int(np.argmax(np.frombuffer(old, np.uint8) != np.frombuffer(new, np.uint8)))
    return Contrast(f"the byte at {address + at:#x}", f"{old[at]:#04x}", f"{new[at]:#04x}")


def _in_tiles(name: str, old: Tile, new: Tile) -> Contrast | None:
    before, after = (f"{x.descriptor.valid_shape} {x.descriptor.data_type}" for x in (old, new))
    if before != after:
        return Contrast(name, before, after)
    wrong = (old.valid != new.valid) | (old.valid_defined != new.valid_defined)
    if not wrong.any():
        return None
    row, column = map(int, np.unravel_index(wrong.argmax(), wrong.shape))
    values = (_element(each, row, column) for each in (old, new))
    return Contrast(f"element [{row}, {column}] of {name}", *values)


def _element(tile: Tile, row: int, column: int) -> str:
    if not tile.valid_defined[row, column]:
        return "undefined"
    bits = tile.valid[row : row + 1, column]
    return f"{numerics.decode(tile.descriptor.data_type, bits)[0]} ({int(bits[0]):#x})"
