"""A run's data flow: each result by a digest of its contents, and what it was made from."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ptosim.engine import pace
from ptosim.engine.bundle.commit import Step
from ptosim.engine.bundle.run import Run
from ptosim.engine.bundle.watcher import Act
from ptosim.engine.diagnose.diff.writers import Writers
from ptosim.engine.diagnose.history.events import BundleRecorder, Turns, count_turn
from ptosim.engine.diagnose.history.history import History
from ptosim.engine.diagnose.why.places import InTurn
from ptosim.engine.errors import LimitExceeded
from ptosim.engine.run.image import symbol_at
from ptosim.engine.run.launch import stacks
from ptosim.engine.run.machine import Machine
from ptosim.engine.state.access import Access
from ptosim.engine.state.site import Site
from ptosim.engine.state.tile import Tile


class Node(NamedTuple):
    """One PE's run of a bundle. Others are given by their places among the flow's nodes."""

    operation: str
    pe: int
    site: Site | None
    turn: int
    results: tuple[int, ...]
    """Digests. A store's is of its data and of where that went."""
    operands: tuple[int, ...]
    """The digests of its sources, and then of where it loads from."""
    producers: tuple[tuple[int, ...], ...]
    """Of each of those."""

    @property
    def place(self) -> InTurn:
        return InTurn(self.pe, self.site, self.turn, (0, 0))


class Flow:
    def __init__(self, history: History) -> None:
        self.history, self.nodes, self.stdout = history, list[Node](), b""
        machine = history.start.machine
        self.writers = Writers(machine.state.memory.limit)
        self.image = machine.image
        hosted = self.image and machine.process and machine.process.host
        self._stacks = (
            stacks(machine.state.memory, self.image) if self.image and hosted else range(0)
        )
        self._held: dict[tuple[int | None, int], tuple[int, ...]] = {}
        self._read: set[int] = set()
        for _, end in history.forward(history.start, partial(_Follower, self)):
            if self.writers.full:  # which the run has taken for a limit of its own
                raise LimitExceeded("max_memory_bytes", machine.state.memory.limit)
            pace.require("max_records", len(self.nodes))
            self.end = end
            self.stdout += end.leg.outcome.stdout if end.leg and end.leg.outcome else b""
        self.digests = {digest for node in self.nodes for digest in node.results}

    def lacks(self, node: Node) -> bool:
        """Whether another run's node gave something that no bundle of this one did."""
        return any(digest not in self.digests for digest in node.results)

    def unread(self) -> Iterator[int]:
        return (number for number in range(len(self.nodes)) if number not in self._read)

    def add(self, step: Step, turns: dict[int, int]) -> None:
        numbers = {run.pe: len(self.nodes) + n for n, run in enumerate(step.runs)}
        for run in step.runs:
            self.nodes.append(self._node(step, run, turns[run.pe]))
        for pe, part in step.parts.items():
            maker = numbers.get(pe, numbers[step.runs[0].pe])
            for register, assemble in zip(part.destinations, part.bundle.assembles, strict=False):
                self._hold((pe, register), (maker,), bool(assemble and not assemble.init))
        for binding, assemble in step.parts[step.runs[0].pe].bundle.shared_destinations:
            adds = bool(assemble and not assemble.init)
            self._hold((None, binding.shared_id), tuple(numbers.values()), adds)

    def _hold(self, place: tuple[int | None, int], makers: tuple[int, ...], adds: bool) -> None:
        self._held[place] = self._held.get(place, ()) + makers if adds else makers

    def _node(self, step: Step, run: Run, turn: int) -> Node:
        part = step.parts[run.pe]
        holders = step.parts.values() if step.operation.collective else [part]
        producers = [
            tuple(n for x in holders for n in self._held.get((x.pe, x.sources[slot]), ()))
            for slot in range(len(part.bundle.sources))
        ]
        producers += (self._held.get((None, each), ()) for each in step.shared_sources)
        digests = list(map(_digest, run.tiles))
        operands, results = digests[: len(part.tiles)], digests[len(part.tiles) :]
        for access in run.accesses:
            if access.kind == "load":
                operands.append(self._where(access))
                producers.append(self.writers.load(access))
            elif access.kind == "store":
                results.append(hash((self._where(access), *operands)))
                self.writers.store(access, len(self.nodes))
        if part.unnamed is not None:
            operands.append(0)
            producers.append(self._held.get((run.pe, part.sources[-1]), ()))
        self._read.update(*producers)
        results += [run.gpr[1]] if run.gpr else []
        found = tuple(results), tuple(operands), tuple(producers)
        return Node(step.operation.name, run.pe, part.site, turn, *found)

    def _where(self, access: Access) -> int:
        """By symbols, since two builds seldom have the same addresses."""
        starts = np.ravel(access.address)
        if not starts.size:
            return 0
        first, stride = int(starts[0]), access.stride if access.rows > 1 else 0
        pattern = (starts - starts[0]).tobytes(), access.length, access.rows, stride
        return hash((symbol_at(self.image, first) or first, *pattern))

    def scalar_store(self, machine: Machine, address: int, length: int) -> None:
        if address not in self._stacks:
            self.writers.scalar_store(machine.state.memory, address, length)


def _digest(tile: Tile) -> int:
    return hash((tile.descriptor.data_type.code, tile.valid.shape, tile.valid.tobytes()))


class _Follower(BundleRecorder):
    def __init__(self, flow: Flow, machine: Machine, turns: Turns) -> None:
        super().__init__(machine, turns)
        self.flow, self.machine = flow, machine

    def committed(self, step: Step) -> None:
        turns = count_turn(self.turns, step)
        if step.runs:
            self.flow.add(step, turns)

    def acted(self, pe: int, site: Site, act: Act, address: int, length: int) -> None:
        if act == "store":
            self.flow.scalar_store(self.machine, address, length)
