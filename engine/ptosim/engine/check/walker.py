"""A machine that takes one block from what is known before it to what is known after."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import NamedTuple, cast

from attrs import evolve

from ptosim.engine.asm import Assembly
from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.commit import Agent, Step
from ptosim.engine.bundle.compute import ON_PE
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.schema import ATTRIBUTE
from ptosim.engine.check import bundles
from ptosim.engine.check.flow import Block
from ptosim.engine.check.folding import fold
from ptosim.engine.check.knowledge import Knowledge
from ptosim.engine.check.report import Finding, Reason
from ptosim.engine.isa.commands import (
    BlockStart,
    Command,
    DataAttributes,
    Illegal,
    ScalarInstruction,
    Stop,
)
from ptosim.engine.isa.controls import Pad
from ptosim.engine.isa.registers import ALL_PES, PES, PES_OF, T1
from ptosim.engine.run.machine import Machine
from ptosim.engine.scalar.blocks import POST_COMMIT
from ptosim.engine.scalar.op import Reach
from ptosim.engine.state.fault import Fault
from ptosim.engine.state.options import Options, TileLifetime
from ptosim.engine.state.scalars import ScalarRegisters
from ptosim.engine.state.unknown import UNKNOWN_WORD

_UNKNOWN = cast(int, UNKNOWN_WORD)
_PADDING = Stop(16)
"""Its word is zero, which is what linkers put between functions."""
_SURPLUS_PAD = ATTRIBUTE, "B.DATR pad_value"
"""Compilers give every matrix bundle one. No descriptor depends on it, so it need hide nothing."""


def _without_pad(command: Command) -> Command:
    return evolve(command, pad_value=Pad.Zero) if isinstance(command, DataAttributes) else command


class Outcome(NamedTuple):
    after: Knowledge
    findings: tuple[Finding, ...] = ()
    reason: Reason | None = None


class Walker(Machine):
    def __init__(self, program: Assembly) -> None:
        super().__init__(Options(tile_lifetime=TileLifetime.recycle), program.revision)
        self.program = program
        self.known = Knowledge()
        self.reason: Reason | None = None
        self.line = 0
        """Of the command that is running, or of the BSTART once its bundle commits."""

    def walk(self, block: Block, before: Knowledge) -> Outcome:
        findings = []
        fault = self._run(self._commands(block), before)
        if fault and (fault.rule, fault.operand) == _SURPLUS_PAD:
            findings.append(self._finding(block, fault))
            fault = self._run(map(_without_pad, self._commands(block)), before)
        if fault and fault.rule is not POST_COMMIT:
            findings.append(self._finding(block, fault))
            self.reason = Reason.pe if fault.rule is ON_PE else None
            self._abandon(block)
        elif block.opaque:
            self.reason = Reason.instruction
        return Outcome(self.known, tuple(findings), self.reason)

    def _run(self, commands: Iterator[Command], before: Knowledge) -> Fault | None:
        self.reason = None
        self._assume(before)
        return self.dispatch(commands, lambda _: None, "all", close=True)

    def _commands(self, block: Block) -> Iterator[Command]:
        """Those that the machine can run. The others make it forget what they may change."""
        program, first = self.program, block.positions.start
        for position in block.positions:
            command, self.line = program.commands[position], program.lines[position]
            if position in block.inner_entries:
                self._assume(Knowledge())
            if isinstance(command, Stop) and self.bundle:
                break
            elif isinstance(command, ScalarInstruction):
                op = self.revision.instructions[command.mnemonic].op(command)
                scalars = fold(op, self.known.scalars, position not in program.unresolved)
                self._assume(evolve(self.known, scalars=scalars))
                if block.opaque and op.reach is Reach.program:
                    self._assume(Knowledge())
            elif isinstance(command, BlockStart) and not block.opaque:
                yield BlockStart(command.kind)
            elif isinstance(command, Illegal) and position in program.unresolved:
                self._assume(Knowledge())
            elif isinstance(command, Illegal) or not (block.opaque or command == _PADDING):
                yield command
        self.line = program.lines[first]

    def _operate(self, operation: Operation, bundle: Bundle, agent: Agent, position: int) -> Step:
        self.known, self.reason = bundles.judge(
            self.state, operation, bundle, self.known, self.line
        )
        return Step(operation, [], [], 0, [])

    def _abandon(self, block: Block) -> None:
        """The machine stopped at the fault, so what the rest of the block does is not known."""
        commands = [self.program.commands[position] for position in block.positions]
        if block.opaque or block.inner_entries:
            self._assume(Knowledge())
        elif any(isinstance(each, ScalarInstruction) for each in commands):
            self._assume(evolve(self.known, scalars={}))
        if block.outline and not block.opaque:
            self.known = bundles.passed_over(self.known, block.outline)

    def _assume(self, known: Knowledge) -> None:
        gprs = (0, *[known.scalars.get(n, _UNKNOWN) for n in range(1, T1)])
        self.known = known
        self.state.scalars = [cast(ScalarRegisters, SimpleNamespace(gprs=gprs))] * len(PES)

    def _finding(self, block: Block, fault: Fault) -> Finding:
        subject, origin = fault.operation, ""
        if bundle := block.outline:
            # A fault that the first PE does not have is one that only some PEs have.
            if fault.pe not in (None, *PES_OF[bundle.pe_mask or ALL_PES][:1]):
                subject = f"{subject} on PE{fault.pe}"
            origin = self._origin(bundle, str(fault.operand).split(" ")[0])
        message = evolve(fault, tile=None).message + origin
        message = f"{subject}: {message}" if subject else message
        return Finding(self.line, "note" if fault.rule is ON_PE else "error", fault.rule, message)

    def _origin(self, bundle: Bundle, operand: str) -> str:
        for ordinal, name in enumerate(bundle.sources):
            if operand == f"source{ordinal}" and (held := self.known.held(name)) and held.line:
                return f" {operand} is {name}, from line {held.line}."
        return ""
