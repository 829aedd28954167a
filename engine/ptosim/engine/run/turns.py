"""One run of a program, in which the PEs take turns in a fixed order."""

from time import perf_counter
from typing import cast

from attrs import evolve

from ptosim.engine.bundle.meeting import Wait
from ptosim.engine.bundle.watcher import Act, Watcher
from ptosim.engine.errors import LimitExceeded
from ptosim.engine.isa.commands import HeaderCommand, Start
from ptosim.engine.isa.departures import Departure
from ptosim.engine.native import tiers
from ptosim.engine.replay import player
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run import services, stepping
from ptosim.engine.run.code import Code, Halted
from ptosim.engine.run.compiled import CompiledLoop, take_turns
from ptosim.engine.run.headers import (
    Headers,
    ManyObserver,
    Observer,
    Waiting,
    at_barrier,
    in_open_bundle,
)
from ptosim.engine.run.linux import Caller, Exit
from ptosim.engine.run.outcome import Kind, Outcome, Standing
from ptosim.engine.run.pauses import Lookout, Pause, Paused, Pauses
from ptosim.engine.run.process import RETURN_ADDRESS, Ending, Process
from ptosim.engine.scalar import causes, loop
from ptosim.engine.scalar.bus import Bus
from ptosim.engine.scalar.cpu import Cpu
from ptosim.engine.scalar.op import Op
from ptosim.engine.state.fault import Fault, Trap
from ptosim.engine.state.notice import Notices
from ptosim.engine.state.scalars import ARRIVED, BLOCKS, BPC, CYCLE, HEADER
from ptosim.engine.state.state import State

_INTERPRETED_STEPS, _COMPILED_STEPS = 1000, 1 << 20
"""The most that each tier takes before the run may pause, or change its tier."""
_FEWEST_STEPS = 100
"""Fewer are done before compiled code could be made ready for them."""


class Turns:
    """It is also the Core of each PE."""

    def __init__(
        self,
        state: State,
        revision: Revision,
        process: Process,
        stop: int | None,
        observe: Observer | None,
        pause: Pause,
        observe_many: ManyObserver | None,
        watcher: Watcher | None,
        pauses: Pauses | None,
    ) -> None:
        self.state, self.revision, self.process = state, revision, process
        self.stop, self.pause, self.observe_many = stop, pause, observe_many
        self.output, self.notices = bytearray(), Notices()
        self.watcher, self.bus = watcher, Bus(state, self._tell if watcher else None)
        self.code = Code(revision, self.bus, process, stop)
        self.lookout = pauses and Lookout(pauses, self.code)
        if self.lookout:
            observe, self.observe_many = self.lookout.counting(observe), None
        self.headers = Headers(revision, self.bus, process, observe, self.notices, watcher)
        self.cpus = {pe: Cpu(pe, self.bus, process.allowed, self._depart) for pe in process.pes}
        for cpu in self.cpus.values():
            cpu.core = self
        if process.host and process.image:
            self.bus.attach(services.devices(self._caller(0), process.image))
        self.pe = process.pes[0]
        """Whose turn it is."""
        self.compiled: CompiledLoop | None = None
        self.compiled_steps = 0
        self._first_step = sum(cpu.r[CYCLE] for cpu in self.cpus.values())
        self._asked = perf_counter()

    @property
    def steps(self) -> int:
        return sum(cpu.r[CYCLE] for cpu in self.cpus.values()) - self._first_step

    def run(self, max_steps: int) -> Outcome:
        kind: Kind
        fault = limit = None
        try:
            kind = self._take_turns(max_steps)
        except Trap as trap:
            kind, fault = "fault", self._placed(trap.fault)
        except LimitExceeded as error:
            kind, limit = "limit", error.limit
        for pc, departure, uses in self.compiled.close() if self.compiled else ():
            self._warn(departure.id, departure.value, pc, uses)
        outcome = self._outcome(kind, fault, limit)
        # With no cycles left, a machine's pages are freed as soon as it is dropped.
        self.cpus.clear()
        self.bus.close()
        return outcome

    def _take_turns(self, max_steps: int) -> Kind:
        process, idle, steps = self.process, 0, 0
        # A PE that arrives at a bundle takes no step, but may let one that was tried before go on.
        while (busy := self._busy()) and idle < 2 * len(process.pes):
            if self.lookout and any(map(self.lookout.reached, process.pes)):
                return "stopped"
            if steps >= max_steps:
                raise LimitExceeded("max_steps", max_steps)
            self.poll()
            before, most = steps, max_steps - steps
            if compiled := self._compiled(max_steps):
                leeway = self.lookout.leeway(busy) if self.lookout else _COMPILED_STEPS
                taken, stuck = compiled.run(busy, min(most, leeway))
                self.compiled_steps, most = self.compiled_steps + taken, int(stuck)
            if most:
                self._interpret(busy, most)
            steps = self.steps
            idle = 0 if steps > before else idle + 1
        if not process.running:
            exited = any(each.how == "exited" for each in process.endings.values())
            return "exited" if exited else "returned"
        return "stopped" if len(busy) < len(process.running) else "deadlock"

    def _compiled(self, max_steps: int) -> CompiledLoop | None:
        """Once its machine code is there, and the run may be long enough to pay for the tables."""
        if max_steps >= _FEWEST_STEPS or tiers.current is tiers.Tier.compiled:
            asked, self._asked = self._asked, perf_counter()
            watcher = None if self.compiled else self.watcher
            port = watcher.port(self._asked - asked, self.headers.site_at) if watcher else 0
            ready = not self.compiled and take_turns.code.ready(self._asked - asked)
            if ready and (port or not watcher):
                self.compiled = CompiledLoop(self.code, port)
            wanted = self.process.headers and (self.observe_many or not self.headers.observe)
            if wanted and player.commit.code.ready(self._asked - asked) and self.compiled:
                self.compiled.replay(self.headers, self.observe_many)
        return self.compiled

    def _interpret(self, busy: list[int], most: int) -> None:
        """Take steps in Python, until the end of this turn at the latest."""
        process = self.process
        index, used = divmod(process.clock, process.turn)
        self.pe, passed = process.pes[index], process.turn - used
        r = self.cpus[self.pe].r
        before = r[CYCLE]
        try:
            if self.pe in busy and self._turn(min(passed, most, _INTERPRETED_STEPS)):
                passed = r[CYCLE] - before
        except (Trap, LimitExceeded):
            passed = r[CYCLE] - before
            raise
        finally:
            process.clock = (process.clock + passed) % (process.turn * len(process.pes))

    def _busy(self) -> list[int]:
        """The PEs that have neither ended nor stopped."""
        process, busy = self.process, []
        for pe in process.running:
            registers = self.state.scalars[pe]
            if (pc := registers.pc) == self.stop:
                continue
            image = process.image
            if image and (pc == RETURN_ADDRESS or (pc == image.end and not registers.in_block)):
                process.endings[pe] = Ending("returned")
            else:
                busy.append(pe)
        return busy

    def _turn(self, steps: int) -> bool:
        """Says whether the PE keeps the rest of its turn."""
        cpu, endings = self.cpus[self.pe], self.process.endings
        try:
            if isinstance(self.watcher, stepping.Stepper):
                stepping.run(self.watcher, self.headers.site_at, cpu, self.code, steps)
            else:
                loop.run(cpu, self.lookout.gate(self.pe) if self.lookout else self.code, steps)
        except Paused:
            cpu.r[CYCLE] -= 1
            return True
        except Exit as end:
            for pe in self.process.running if end.everyone else [self.pe]:
                endings[pe] = Ending("exited", end.status)
        except (Halted, Waiting, LimitExceeded) as reason:
            cpu.r[CYCLE] -= 1  # the step was not taken
            if isinstance(reason, LimitExceeded):
                raise
        else:
            return True
        return False

    def _placed(self, fault: Fault) -> Fault:
        pe = self.pe if fault.pe is None else fault.pe
        registers = self.state.scalars[pe]
        fault = in_open_bundle(fault, self.revision, self.process.headers.get(pe))
        pc = registers.pc if fault.pc is None else fault.pc
        if fault.rule in causes.ON_OPERANDS:
            fault = causes.with_operands(fault, self.code.decoded(pc)[1], registers.words)
        block = registers[BPC] if registers.in_block else fault.block
        fault = evolve(fault, pe=pe, pc=pc, block=block, calls=registers.calls)
        return self.revision.stating(fault)

    def _outcome(self, kind: Kind, fault: Fault | None = None, limit: str | None = None) -> Outcome:
        pes = tuple(map(self._standing, self.process.pes))
        status = next((each.exit_status for each in pes if each.exit_status), 0)
        meetings = (
            at_barrier(self.state, each.pe, self.process.running) or self.headers.meeting(each.pe)
            for each in pes
            if each.state == "waiting"
        )
        waits = tuple(each for each in meetings if isinstance(each, Wait))
        replayed = self.compiled.bundles if self.compiled else 0
        return Outcome(
            kind=kind,
            exit_status=status if kind == "exited" else None,
            steps=self.steps,
            compiled_steps=self.compiled_steps,
            bundles=self.headers.committed + replayed,
            compiled_bundles=replayed,
            stdout=bytes(self.output),
            flags=self.headers.flags,
            warnings=tuple(self.notices),
            pes=pes,
            fault=fault,
            waits=waits,
            limit=limit,
        )

    def _standing(self, pe: int) -> Standing:
        registers = self.state.scalars[pe]
        counts = registers[CYCLE], registers[BLOCKS]
        if ending := self.process.endings.get(pe):
            return Standing(pe, ending.how, registers.pc, ending.status, *counts)
        if registers.pc == self.stop or (self.lookout and self.lookout.reached(pe)):
            return Standing(pe, "stopped", registers.pc, None, *counts)
        waiting = registers[HEADER] == ARRIVED or at_barrier(self.state, pe, self.process.running)
        return Standing(pe, "waiting" if waiting else "running", registers.pc, None, *counts)

    def _caller(self, pe: int) -> Caller:
        assert self.process.host
        return Caller(self.process.host, self.bus, pe, self.output, self._warn)

    def _warn(self, id: str, message: str, pc: int | None = None, count: int = 1) -> None:
        pc, image = self.state.scalars[self.pe].pc if pc is None else pc, self.process.image
        self.notices.add(id, message, self.pe, pc, image.lines.get(pc) if image else None, count)

    def _tell(self, pe: int, act: Act, address: int, length: int) -> None:
        assert self.watcher
        site = self.headers.site_at(self.state.scalars[pe].pc)
        self.watcher.acted(pe, site, act, address, length)

    def _depart(self, pe: int, departure: Departure) -> None:
        self._warn(departure.id, departure.value)
        if self.compiled:
            self.compiled.count(self.state.scalars[pe].pc, departure)

    def begin(self, pe: int, op: Op) -> None:
        self.headers.begin(pe, cast("Start", op.command))

    def extend(self, pe: int, op: Op, value: int) -> None:
        self.headers.extend(pe, cast("HeaderCommand", op.command), value)

    def commit(self, pe: int) -> bool:
        self.poll()
        if self.compiled and self.compiled.headers:
            self.compiled.headers.replayer.surrender()
        return self.headers.commit(pe)

    def control(self, pe: int) -> int:
        given = self.headers.control(pe)
        flags = given.atomic, given.acquire, given.release, given.far, given.dimension_reduction
        return sum(flag << bit for bit, flag in enumerate(flags))

    def gather(self, pe: int) -> None:
        if at_barrier(self.state, pe, self.process.running):
            raise Waiting

    def serve(self, pe: int, request: int) -> bool:
        if request != 1 or not (self.process.host and self.process.image):
            return False
        self.poll()
        services.system_call(self._caller(pe), self.code, self.process.image)
        return True

    def poll(self) -> None:
        if self.pause(self.steps):
            raise LimitExceeded("pause", self.steps)
