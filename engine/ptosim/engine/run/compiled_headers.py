"""`headers` as compiled code has it, and what Python teaches it when it misses."""

from functools import partial
from typing import Any

import numpy as np

from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.meeting import Wait, fetched_cast
from ptosim.engine.isa.registers import PES, WORD_MASK, signed
from ptosim.engine.native import pointers, tables
from ptosim.engine.native.entries import compiled_form, inline, leave, rare
from ptosim.engine.native.tables import Table
from ptosim.engine.replay import keys, layout
from ptosim.engine.replay.layout import APART, BENCH, NODE, PE_COUNT, REGISTER_SLOTS, WAIT
from ptosim.engine.replay.replayer import Replayer
from ptosim.engine.run import skimming
from ptosim.engine.run.code import Code
from ptosim.engine.run.headers import Headers, ManyObserver, successor
from ptosim.engine.run.patience import PATIENCE
from ptosim.engine.scalar import blocks
from ptosim.engine.scalar.barrier import parked
from ptosim.engine.scalar.native import NativeCpu
from ptosim.engine.state.fault import Trap
from ptosim.engine.state.scalars import (
    ARRIVED,
    BLOCK,
    BODY,
    BPC,
    COMMITTED,
    CORE_STATE,
    CYCLE,
    FLAGS_SHIFT,
    GATHERING,
    HEADER,
    KIND,
    LACKS,
    NO_HEADER,
)
from ptosim.engine.state.site import Site

_EVERYONE = WAIT - 1

SCENE = np.dtype(
    [
        (name, np.int64)
        for name in ("bench", "started", "running", "excused", "parked", "late", "timed", "waited")
    ]
    + [("since", np.int64, PE_COUNT * PE_COUNT)]
)
"""As a Process has them, with a bit for each PE. `timed` are those that have a `since`."""


def _scene(cpu: NativeCpu) -> Any:
    if not cpu.core.scene:
        leave()
    return pointers.record(cpu.core.scene, SCENE)


@inline
def _successor(bench: np.void, node: int, op: Any, latched: int) -> int:
    if not op.after or op.before != node or op.latched != latched:
        op.before, op.latched, op.after = node, latched, _look_up(bench, node, op.word, latched)
    return int(op.after)


@rare
def _look_up(bench: np.void, node: int, word: int, latched: int) -> int:
    node = keys.successor(bench, node, word, latched)
    if not node:
        leave()
    return node


@compiled_form(blocks.start_header)
def _start_header(cpu: NativeCpu, pc: int, offset: int, op: Any) -> int:
    bench = pointers.record(_scene(cpu).bench, BENCH)
    node = _successor(bench, 0, op, 0)
    following = blocks.start(cpu, pc, offset, op)  # type: ignore[arg-type]
    if cpu.r[LACKS] & BLOCK:
        return following
    bench["nodes"][cpu.pe] = node = skimming.skim(cpu, op, node)
    cpu.r[HEADER] = GATHERING
    return pc + int(pointers.record(node, NODE)["length"])


@compiled_form(blocks.extend_header)
def _extend_header(cpu: NativeCpu, value: int, _: int, op: Any) -> int:
    bench, r = pointers.record(_scene(cpu).bench, BENCH), cpu.r
    if r[LACKS] & (BLOCK | BODY) != BODY:
        leave()
    node = bench["nodes"][cpu.pe] if r[HEADER] else ~r[KIND]
    bench["nodes"][cpu.pe], r[HEADER] = _successor(bench, node, op, value), GATHERING
    skimming.follow(cpu, op, node, op.after)
    return 0


@compiled_form(blocks.commit_header)
def _commit_header(cpu: NativeCpu, _: int) -> None:
    _commit_own(cpu)  # a form is inlined, and this is too long for that


def _commit_own(cpu: NativeCpu) -> None:
    scene = _scene(cpu)
    bench = pointers.record(scene.bench, BENCH)
    node = pointers.record(bench["nodes"][cpu.pe], NODE)
    if not node["plain"]:
        leave()
    if node["tile"] and cpu.r[HEADER] != COMMITTED:
        if not bench["loaded"]:
            bench["miss"] = layout.TILES
            leave()
        if node["local"] and scene.started == _EVERYONE:
            _commit(bench, 1 << cpu.pe, APART)
        elif node["local"] and scene.started == 1 << cpu.pe:
            _commit(bench, 1 << cpu.pe, cpu.pe)
        else:
            group = _meet(scene, bench, cpu.pe)
            _commit(bench, group, APART)
            scene.timed &= ~group
            scene.late |= _EVERYONE & ~group if bench["wrote_shared"] else 0
    cpu.r[HEADER] = NO_HEADER


def _registers(bench: np.void, pe: int) -> Any:
    return pointers.words(bench["slots"][REGISTER_SLOTS + pe])


def _meet(scene: Any, bench: np.void, pe: int) -> int:
    """Gives the group. A PE that has to wait leaves, and the turn passes on."""
    r, arrived = _registers(bench, pe), 1 << pe
    excused = tables.find(scene.excused, r[BPC])
    if excused >> pe & 1 and r[HEADER] != ARRIVED:
        leave()
    for each in range(PE_COUNT):
        arrived |= int(_registers(bench, each)[HEADER] == ARRIVED) << each & scene.running
    excused |= scene.parked
    answer = keys.meeting(
        bench, pe, arrived, scene.started | scene.running << 8 | excused << 16 | scene.late << 24
    )
    if not answer:
        leave()
    if answer & WAIT:
        for each in range(PE_COUNT if answer >> 8 else 0):
            steps = _registers(bench, each)[CYCLE]
            if not scene.timed >> pe & 1:
                scene.since[PE_COUNT * pe + each] = steps
            elif answer >> 8 + each & 1 and steps - scene.since[PE_COUNT * pe + each] >= PATIENCE:
                leave()
        scene.timed |= int(answer > WAIT) << pe
        r[HEADER], scene.waited = ARRIVED, 1
        leave()
    return answer


@inline
def _commit(bench: np.void, group: int, manner: int) -> None:
    """A PE that is alone commits for all four files, as in a dispatch."""
    files = group if manner == APART else _EVERYONE
    bench["group"], bench["manner"] = files, manner
    while files:
        pe, files = keys.first_of(files)
        own = pe if manner == APART else manner
        bench["nodes"][pe], bench["sites"][pe] = bench["nodes"][own], _registers(bench, own)[BPC]
    if not pointers.call(bench["commit"], bench["address"]):
        leave()
    while group:
        pe, group = keys.first_of(group)
        r = _registers(bench, pe)
        r[CORE_STATE] |= (bench["raised"] >> 8 * pe & 0xFF) << FLAGS_SHIFT
        r[HEADER] = COMMITTED


def _bits(pes: Any) -> int:
    return sum(1 << pe for pe in pes)


class CompiledHeaders:
    """Between `enter` and `leave`, compiled code has the open headers and the PEs' patience."""

    def __init__(
        self, headers: Headers, observe: ManyObserver | None, readable: Table, writable: Table
    ) -> None:
        self.headers, self.process, self.observe = headers, headers.process, observe
        self.replayer = Replayer(headers.revision, headers.bus.state, headers.site_at)
        self.replayer.reach(headers.bus, readable, writable)
        self.replayer.fields["logging"] = bool(observe)
        self._excused, self._record = Table(), np.zeros(1, SCENE)
        self.address, self._scene = pointers.address_of(self._record), self._record[0]
        self._scene["bench"], self._scene["excused"] = (
            self.replayer.bench.address,
            self._excused.address,
        )
        self._scene["started"] = _bits(self.process.pes)
        self._nodes = self.replayer.fields["nodes"]
        self._since = self._scene["since"].reshape(PE_COUNT, PE_COUNT)

    def enter(self) -> bool:
        """Says whether the nodes from before are void."""
        process, replayer = self.process, self.replayer
        void = replayer.refuel()
        for pe, bundle in process.headers.items():
            self._nodes[pe] = replayer.bench.node(bundle)
        self._scene["late"] = _bits(process.patience.late)
        self._scene["parked"] = _bits(parked(self.headers.bus.state, process.running))
        for pc, pes in process.patience.excused.items():
            self._excused[signed(pc)] = _bits(pes)
        for pe, steps in process.patience.since.items():
            self._since[pe] = steps
        self._scene["running"], self._scene["timed"] = (
            _bits(process.running),
            _bits(process.patience.since),
        )
        return void

    def leave(self) -> None:
        headers, process, replayer = self.headers, self.process, self.replayer
        nodes, timed, late = (
            self._nodes.tolist(),
            int(self._scene["timed"]),
            int(self._scene["late"]),
        )
        replayer.pager.settle()
        process.headers.clear()
        for pe in process.pes:
            if headers.scalars[pe].words[HEADER]:
                process.headers[pe] = replayer.bench.bundles[nodes[pe]]
        process.patience.since = {
            pe: tuple(self._since[pe].tolist()) for pe in PES if timed >> pe & 1
        }
        process.patience.late = frozenset(pe for pe in PES if late >> pe & 1)
        headers.flags |= int(replayer.fields["flags"])
        if self.observe:
            self.observe(replayer.steps())
        for tape, site, count in replayer.departures():
            headers.depart(tape.step.departures, tape.pe, site or Site(), count)

    def learn(self, miss: int, pe: int, code: Code) -> bool:
        """Says whether compiled code may now get further with this PE's step."""
        replayer, fields = self.replayer, self.replayer.fields
        if miss == layout.HEADER:
            _, node, _, latched = fields["key"][:4].tolist()
            before: Bundle | int = replayer.bench.bundles.get(node, ~node)
            command = code.decoded(self.headers.scalars[pe].pc)[1].command
            try:
                after = successor(self.headers.revision, before, command, latched & WORD_MASK)
            except Trap:
                return False
            replayer.bench.answer(replayer.bench.node(after))
            return True
        if miss in (layout.MEETING, layout.TAPE):
            self.leave()
            return self._learn_meeting(pe) if miss == layout.MEETING else self._learn_tape()
        return replayer.supply(miss)

    def _learn_meeting(self, pe: int) -> bool:
        self.replayer.update()
        group = self.headers.meeting(pe)
        if isinstance(group, Wait):
            self.replayer.bench.answer(WAIT | (0 if group.required else _bits(group.pes) << 8))
        else:
            self.replayer.bench.answer(_bits(group))
        return True

    def _learn_tape(self) -> bool:
        bits = self.replayer.fields["group"]
        group = {k: self.headers.arrival(k) for k in self.process.pes if bits >> k & 1}
        return self.replayer.record(partial(fetched_cast, group=group, started=self.process.pes))
