"""Takes one block from what is known before it to what is known after."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from attrs import evolve, frozen

from ptosim.engine.asm import Assembly
from ptosim.engine.bundle import shared
from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.compute import ON_PE
from ptosim.engine.bundle.operation import Trait
from ptosim.engine.bundle.plan import Allowed
from ptosim.engine.bundle.review import Review
from ptosim.engine.check.blocks import Block, spares_registers
from ptosim.engine.check.bundles import Judgement
from ptosim.engine.check.folding import Folder
from ptosim.engine.check.knowledge import Knowledge, Local, for_each_pe
from ptosim.engine.check.memory import Constants
from ptosim.engine.check.report import Finding, Reason, named
from ptosim.engine.check.sources import Visit
from ptosim.engine.isa.commands import Latching, ScalarInstruction
from ptosim.engine.isa.departures import Departure
from ptosim.engine.isa.registers import PES
from ptosim.engine.pace import paced
from ptosim.engine.state.fault import Fault
from ptosim.engine.state.site import Site

_LAST_USE = "A session with tile_lifetime last_use, as in `ptosim exec`, allows this."
_ONLY_NOTES = {ON_PE.id: "", shared.SAME_DESCRIPTOR.id: _LAST_USE, shared.PRODUCERS.id: _LAST_USE}
"""The rules that only some kinds of run enforce."""
_MAYBE_AWAY = "A branch that is not known may keep that PE away."


class Walked(NamedTuple):
    before: Knowledge
    after: Knowledge
    taken: Mapping[int, bool | None]
    """By PE, the block's condition."""
    findings: tuple[Finding, ...]
    reason: Reason | None
    departures: Mapping[Departure, int]
    asked: Mapping[int, int]
    reviews: tuple[Review, ...] = ()


@frozen
class Walker:
    program: Assembly
    constants: Constants
    allowed: Allowed

    def site(self, position: int) -> Site:
        lines = self.program.lines
        return Site(lines[position]) if lines else Site(pc=self.program.addresses[position])

    def walk(self, block: Block, before: Knowledge) -> Walked:
        arrivals, scalars, taken, folder = {}, {}, {}, None
        for pe, local in before.pes.items():
            if not folder or folder.personal or folder.before is not local.scalars:
                folder = Folder(self.program.revision, self.constants, pe, local.scalars)
                latched = self._fold(block, folder)
                if bundle := block.bundle:
                    header, gprs = _latching(block, bundle, latched), folder.gprs()
                    _commit(block, bundle, folder)
                known = folder.known()
            if block.bundle:
                arrivals[pe] = Visit(pe, header, gprs, local)
            scalars[pe], taken[pe] = known, folder.taken
        pes = for_each_pe(Local.with_scalars, before.pes, scalars)
        after = Knowledge(pes, before.shared, before.generations)
        site = self.site(block.positions.start)
        findings = [self._finding(block, self.site(at), fault) for at, fault in block.faults]
        outcome = Walked(before, after, taken, tuple(findings), block.obstacle, {}, {})
        if block.opaque:
            return outcome._replace(after=Knowledge(dict.fromkeys(pes, Local())), taken={})
        for place in block.spoiled:
            after = after.without(place)
        if not block.bundle:
            return outcome._replace(after=after)

        judgement = Judgement(after, block.bundle, site, arrivals, block.doubted, self.allowed)
        if block.operation and not block.refused:
            judgement.judge(block.operation)
        else:
            if block.operation and not block.broken:
                judgement.judge_the_rest(block.operation)
            judgement.pass_over()
        findings += self._findings(block, site, judgement)
        # While the PEs are apart, the others may change a Shared tile at any time.
        after = judgement.known if len(pes) == len(PES) else Knowledge(judgement.known.pes)
        reason = next((each for each in Reason if each in judgement.reasons), None)
        return Walked(
            before,
            after,
            taken,
            tuple(findings),
            reason,
            judgement.departures,
            judgement.asked,
            judgement.reviews,
        )

    def _fold(self, block: Block, folder: Folder) -> dict[int, int]:
        """Run the scalar instructions. Gives the word that each header command latches."""
        program, latched = self.program, {}
        for position in paced(block.positions):
            command = program.commands[position]
            if position in block.inner_entries:
                folder.forget()
            if position in program.unreadable:
                if not spares_registers(program.unreadable[position]):
                    folder.forget()
            elif isinstance(command, ScalarInstruction):
                folder.run(command, program.addresses[position], position not in program.unresolved)
            elif isinstance(command, Latching) and command.register:
                latched[position] = folder.word(command.register)
        return {position: word for position, word in latched.items() if word is not None}

    def _findings(self, block: Block, site: Site, judgement: Judgement) -> Iterator[Finding]:
        """One for each mistake, however many PEs or operands show it."""
        kinds: dict[object, dict[int, Fault]] = {}
        for fault in judgement.faults:
            assert fault.pe is not None
            kinds.setdefault((fault.rule, fault.operand), {}).setdefault(fault.pe, fault)
        faulty = {fault.pe for fault in judgement.faults if fault.rule.id not in _ONLY_NOTES}
        certain = judgement.known.certain([pe for pe in PES if pe in faulty], judgement.runners)
        for by_pe in kinds.values():
            first = by_pe[min(by_pe)]
            pes = tuple(pe for pe in sorted(by_pe) if evolve(by_pe[pe], pe=first.pe) == first)
            remark = _ONLY_NOTES.get(first.rule.id, None if certain else _MAYBE_AWAY)
            finding = self._finding(block, site, first, pes)
            if others := [pe for pe in sorted(by_pe) if pe not in pes]:
                also = f"{finding.message} It is also broken on {named(others)}."
                finding = evolve(finding, message=also, pes=tuple(sorted(by_pe)))
            if remark is not None:
                finding = evolve(
                    finding, severity="note", message=f"{finding.message} {remark}".strip()
                )
                judgement.reasons |= set() if remark is _LAST_USE else {Reason.pe}
            yield finding

    def _finding(
        self, block: Block, site: Site, fault: Fault, pes: tuple[int, ...] = ()
    ) -> Finding:
        fault, name = self.program.revision.stating(fault), block.name
        subject = f"{name} on {named(pes)}" if pes else name
        message = f"{subject}: {fault.message}" if subject else fault.message
        return Finding(site, "error", fault.rule, message, pes)


def _latching(block: Block, bundle: Bundle, words: Mapping[int, int]) -> Bundle:
    if block.broken or not words:
        return bundle
    commands = list(bundle.commands)
    for index, (position, command) in enumerate(zip(block.header, commands, strict=True)):
        if position in words and isinstance(command, Latching):
            commands[index] = evolve(command, latched=(words[position],) * len(PES))
    return evolve(bundle, commands=tuple(commands))


def _commit(block: Block, bundle: Bundle, folder: Folder) -> None:
    """What a bundle may do to registers and memory."""
    stores = block.refused or not block.operation or Trait.irreversible in block.operation.traits
    bindings = bundle.scalar_bindings
    inputs = [folder.registers.get(n) for each in bindings for n in each.sources]
    folder.memory.leak(*inputs)
    if stores:
        folder.memory.overwrite(inputs[0] if inputs and not block.refused else None, 1)
    for each in bindings:
        folder.put(each.destination, None)
