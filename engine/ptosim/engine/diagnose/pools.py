"""How full each pool was at each bundle of a run."""

from array import array
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from ptosim.engine.bundle.commit import Step
from ptosim.engine.run.machine import Machine
from ptosim.engine.state.liveness import Liveness
from ptosim.engine.state.site import Site


class Sample(NamedTuple):
    steps: int
    pc: int
    used_bytes: int


class Pool:
    """Under `last_use`, a read shows that its tile took room ever since it was last touched."""

    def __init__(self, sizes: Mapping[int, int]) -> None:
        self._touched = {place: (-1, size) for place, size in sizes.items()}
        """By register: the number of the last bundle to touch its tile, and the tile's size."""
        self._steps, self._pcs, self._loads = array("Q"), array("Q"), array("q")
        self._rises = array("q")
        """By bundle: how the bytes of live tiles that it does not touch differ from the last's."""

    def add(self, steps: int, site: Site | None, used: int, liveness: Liveness | None) -> None:
        self._steps.append(steps)
        self._pcs.append((site and site.pc) or 0)
        self._loads.append(liveness.load if liveness else used)
        self._rises.append(0)

    def touch(self, read: Iterable[int], made: Mapping[int, int]) -> None:
        """By the bundle that was added last."""
        now = len(self._rises) - 1
        for place in self._touched.keys() & read:
            before, size = self._touched[place]
            self._rises[before + 1] += size
            self._rises[now] -= size
            self._touched[place] = now, size
        self._touched |= {place: (now, size) for place, size in made.items()}

    def samples(self, most: int) -> list[Sample]:
        """The fullest bundle of each of so many stretches."""
        used = np.cumsum(self._rises) + self._loads
        stretches = np.array_split(np.arange(len(used)), min(most, len(used))) if len(used) else ()
        fullest = (each[used[each].argmax()] for each in stretches)
        return [Sample(self._steps[n], self._pcs[n], int(used[n])) for n in fullest]


class Pools:
    def __init__(self, machine: Machine) -> None:
        self._machine, files = machine, machine.state.tiles
        self.local = {
            pe: Pool({each: files[pe].charge(each) for each in files[pe].allocated()})
            for pe in machine.pes
        }
        self.shared = Pool(self._shared_sizes(machine.state.shared.tiles))

    def observe(self, step: Step) -> None:
        steps, shared = self._machine.steps, self._machine.state.shared
        for pe in self.local.keys() & step.parts:
            part, pool = step.parts[pe], self.local[pe]
            pool.add(steps, part.site, part.file.used, part.file.liveness)
            if part.file.liveness:
                pool.touch(part.sources, {n: part.file.charge(n) for n in part.destinations})
        if step.runs and (step.shared_sources or step.shared_destinations):
            self.shared.add(steps, step.parts[step.runs[0].pe].site, shared.used, shared.liveness)
            if shared.liveness:
                self.shared.touch(step.shared_sources, self._shared_sizes(step.shared_destinations))

    def _shared_sizes(self, ids: Iterable[int]) -> dict[int, int]:
        tiles = self._machine.state.shared.tiles
        return {each: tiles[each].tile.descriptor.held_bytes for each in ids if each in tiles}
