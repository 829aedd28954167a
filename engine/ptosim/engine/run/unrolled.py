"""A dispatch in compiled code. Its commands have no addresses, and all PEs stay in step."""

import math
from collections.abc import Callable, Generator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from ptosim.engine import pace
from ptosim.engine.bundle.cast import lockstep_cast
from ptosim.engine.bundle.commit import Agent
from ptosim.engine.errors import Unimplemented
from ptosim.engine.isa.commands import (
    Command,
    HeaderCommand,
    Latching,
    Opening,
    ScalarInstruction,
    Start,
    Stop,
)
from ptosim.engine.native import pointers
from ptosim.engine.native.entries import Entry, inline, leave
from ptosim.engine.replay import keys, layout, player
from ptosim.engine.replay.layout import BENCH, NODE, PE_COUNT, REGISTER_SLOTS, TOGETHER, WAIT
from ptosim.engine.replay.repeats import Repeats
from ptosim.engine.replay.replayer import Replayer
from ptosim.engine.run import straight
from ptosim.engine.run.compiled import PageTables, calculate, op_row
from ptosim.engine.run.headers import ManyObserver
from ptosim.engine.scalar.bus import Bus
from ptosim.engine.scalar.loop import interpreter
from ptosim.engine.scalar.native import CORE, OP, NativeCpu
from ptosim.engine.scalar.op import Op
from ptosim.engine.state.fault import Trap
from ptosim.engine.state.scalars import LACKS
from ptosim.engine.state.site import Site

if TYPE_CHECKING:
    from ptosim.engine.run.machine import Machine

_FOREIGN, _OPENING, _HEADER, _STOP, _CALCULATION = range(5)
_ITEM = np.dtype([(name, np.int64) for name in ("kind", "word", "register")])
_CURSOR = np.dtype(
    [(name, np.int64) for name in ("items", "ops", "order", "count", "node", "site")]
)
_OP_BYTES = OP.itemsize
_LENT = 1
"""The low bit of a site that is no position among these commands."""


@inline
def _given(op: Any, _: int) -> Any:
    return op


def _refused(number: int, cpu: NativeCpu, left: int, right: int, op: Any) -> int:
    leave()
    return 0


_run = interpreter(_given, calculate, _refused)


@Entry
def run_commands(bench_address: int, cursor_address: int, at: int, first: int) -> int:
    """Gives the index of the command at which it has stopped. Index 0 is position `first`."""
    bench, cursor = pointers.record(bench_address, BENCH), pointers.record(cursor_address, _CURSOR)
    items = pointers.array(cursor["items"], _ITEM, cursor["count"])
    while at < cursor["count"]:
        number = pointers.load(cursor["order"] + 4 * at, np.int32)
        item, node = items[number], 0
        if item["kind"] == _CALCULATION:
            if not _calculate(bench, pointers.record(cursor["ops"] + number * _OP_BYTES, OP)):
                break
        elif item["kind"] == _HEADER and cursor["node"]:
            node = keys.successor_in_step(bench, cursor["node"], item["word"], item["register"])
            if not node:
                break
            cursor["node"] = node
        elif item["kind"] == _OPENING:
            node = keys.successor_in_step(bench, 0, item["word"], 0)
            if not node or (cursor["node"] and not _commit(bench, cursor)):
                break
            cursor["node"], cursor["site"] = node, first + at << 1
        elif item["kind"] == _STOP and cursor["node"] and _commit(bench, cursor):
            cursor["node"] = 0
        else:
            break
        at += 1
    return at


def _calculate(bench: np.void, op: Any) -> bool:
    """On all the PEs that run, or on none."""
    alone = bench["manner"] != TOGETHER
    first, end = (bench["manner"], bench["manner"] + 1) if alone else (0, PE_COUNT)
    for pe in range(first, end):
        if pointers.words(bench["slots"][REGISTER_SLOTS + pe])[LACKS] & op.needs:
            return False
    for pe in range(first, end):
        r = pointers.words(bench["slots"][REGISTER_SLOTS + pe])
        _run(NativeCpu(r, pe, 0, pointers.record(0, CORE)), op, 1)
    return True


def _commit(bench: np.void, cursor: np.void) -> bool:
    node = pointers.record(cursor["node"], NODE)
    if not (node["plain"] and node["tile"]):
        return bool(node["plain"])
    if not bench["loaded"]:
        bench["miss"] = layout.TILES
        return False
    for pe in range(PE_COUNT):
        bench["nodes"][pe], bench["sites"][pe] = cursor["node"], cursor["site"]
    return bool(pointers.call(bench["commit"], bench["address"]))


def is_ready() -> bool:
    """To ask is to have the machine code sought."""
    return player.commit.code.ready(math.inf) & run_commands.code.ready(math.inf)


def in_turns(
    machine: "Machine",
    script: Sequence[Command],
    observe: ManyObserver,
    agent: Agent,
    first: int,
    site_at: Callable[[int], Site],
    port: int,
    at: int,
) -> Generator[tuple[int, Command]]:
    """Take the script from index `at`, and give the commands that are left to Python."""
    unrolled = _Unrolled(machine, Repeats.of(script), observe, agent, first, site_at)
    unrolled.replayer.fields["watch"] = port
    try:
        while at < len(script):
            pace.tick()
            at, stuck = unrolled.run(at)
            while stuck and at < len(script):
                commits = isinstance(script[at], Opening | Stop) and machine.bundle
                if commits:
                    unrolled.replayer.surrender()
                yield first + at, script[at]
                unrolled.follow(script[at], first + at)
                at, stuck = at + 1, unrolled.replayer.rests(bool(commits))
                pace.tick()
    finally:
        unrolled.replayer.close()


@lru_cache(maxsize=4096)
def _row_of(op: Op) -> tuple[int, ...] | None:
    """Only of a calculation, which cannot fail half-way through the PEs."""
    row = op_row(op)
    return row if row[0] and not (op.reach or op.departure) else None


class _Unrolled:
    def __init__(
        self,
        machine: "Machine",
        script: Repeats[Command],
        observe: ManyObserver,
        agent: Agent,
        first: int,
        site_at: Callable[[int], Site],
    ) -> None:
        self.machine, self.script, self.observe, self.agent = machine, script, observe, agent
        self.first = first
        self.replayer = Replayer(machine.revision, machine.state, site_at)
        self._take_memory()
        fields = self.replayer.fields
        fields["logging"], fields["group"] = True, WAIT - 1
        fields["manner"] = TOGETHER if agent == "all" else agent
        self.items = np.zeros(len(script.distinct), _ITEM)
        self.ops = np.zeros(len(script.distinct), OP)
        for number, command in enumerate(pace.paced(script.distinct)):
            self._prepare(number, command)
        self.record = np.zeros(1, _CURSOR)
        arrays = self.items, self.ops, script.order
        self.record[0] = *map(pointers.address_of, arrays), len(script), 0, _LENT
        self.cursor, self.address = self.record[0], pointers.address_of(self.record)

    def _prepare(self, number: int, command: Command) -> None:
        machine, word = self.machine, self.replayer.bench.word
        if isinstance(command, ScalarInstruction):
            try:
                op = straight.in_place(machine.revision, machine.options.allow, command)
            except Unimplemented:
                return
            if row := _row_of(op):
                self.items[number], self.ops[number] = (_CALCULATION, 0, 0), row
        elif isinstance(command, Opening):
            self.items[number] = _OPENING, word(command), 0
        elif isinstance(command, Stop):
            self.items[number] = _STOP, 0, 0
        elif isinstance(command, HeaderCommand):
            register = command.register if isinstance(command, Latching) else 0
            self.items[number] = _HEADER, word(command), register

    def _take_memory(self) -> None:
        self.bus = Bus(self.machine.state)
        pages = PageTables(self.bus)
        self.replayer.reach(self.bus, pages.readable, pages.writable)

    def follow(self, command: Command, position: int) -> None:
        """Python has run it. A scalar instruction has its own Bus, which tells ours nothing."""
        if isinstance(command, Opening):
            self.cursor["site"] = position << 1
        if not isinstance(command, ScalarInstruction):
            self.bus.refresh()
        elif self.bus.readable:
            self._take_memory()

    def run(self, at: int) -> tuple[int, bool]:
        """Gives where it has got to, and whether that command is one for Python."""
        machine, replayer, cursor = self.machine, self.replayer, self.cursor
        replayer.refuel()
        cursor["node"] = replayer.bench.node(machine.bundle)
        if cursor["site"] & _LENT:
            cursor["site"] = replayer.site(machine.site)
        while True:
            at = run_commands(replayer.bench.address, self.address, at, self.first)
            miss = replayer.take_miss()
            if not replayer.supply(miss):
                machine.bundle = replayer.bench.bundles.get(cursor["node"])
                machine.site = replayer.site_of(int(cursor["site"]))
                if not self._learn(miss, at):
                    break
        replayer.pager.settle()
        steps = replayer.steps()
        for tape, site, count in replayer.departures():
            for departure in tape.step.departures:
                machine.depart(site and site.line, tape.pe, departure, count)
        self.observe(steps)
        return at, miss != layout.BREATH

    def _learn(self, miss: int, at: int) -> bool:
        machine, bench, bundle = self.machine, self.replayer.bench, self.machine.bundle
        if miss == layout.TAPE:
            assert bundle and isinstance(bundle.start, Start)
            operation = machine.revision.select(bundle.start)
            return self.replayer.record(
                lambda state: lockstep_cast(state, operation, bundle, self.agent)
            )
        if miss != layout.HEADER:
            return False
        try:
            bench.answer(bench.node(machine.successor(self.script[at])))
        except (Trap, Unimplemented):
            return False
        return True
