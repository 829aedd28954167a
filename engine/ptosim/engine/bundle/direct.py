"""The direct form, whose destinations exist already."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from operator import attrgetter

from attrs import evolve

from ptosim.engine.bundle import blame
from ptosim.engine.bundle.commit import Step
from ptosim.engine.bundle.compute import Failed, compute
from ptosim.engine.bundle.header import Controls
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.part import Agent, participants
from ptosim.engine.bundle.plan import plan_direct
from ptosim.engine.bundle.run import Run
from ptosim.engine.isa.registers import PES, TileName, pe_bit
from ptosim.engine.state.claim import Claim, require_room
from ptosim.engine.state.fault import Fault, Trap
from ptosim.engine.state.state import State
from ptosim.engine.state.tile import Tile
from ptosim.engine.state.tile_file import TileFile

_Takers = list[tuple[TileFile, Run]]
"""Each file that takes results, with the run that has them: its own, or else the first."""

_DESCRIPTOR = attrgetter("descriptor")


class _Operands:
    """One PE's tiles of these names: the sources, then the destinations."""

    __slots__ = ("file", "registers", "tiles")
    gprs = None

    def __init__(self, file: TileFile, names: Sequence[TileName], count: int) -> None:
        """A destination that is missing is blamed before any of the `count` sources."""
        self.file = file
        destinations = [*map(file.resolve, names[count:])]
        self.registers = [*map(file.resolve, names[:count]), *destinations]
        self.tiles = [file.registers[register] for register in self.registers]

    def stands_for(self, other: TileFile) -> bool:
        """Whether the names mean the same tiles to a PE that does not run."""
        for register in self.registers:
            ours, theirs = self.file.registers[register], other.registers[register]
            if ours is not theirs and _size(ours) != _size(theirs):
                return False
        return other.in_step_with(self.file)


def _size(tile: Tile) -> int:
    return tile.descriptor.capacity_bytes


class _Company:
    def __init__(self, files: Sequence[TileFile], names: Sequence[TileName], count: int) -> None:
        self.files, self.names, self.count = files, names, count

    @cached_property
    def parts(self) -> dict[int, _Operands]:
        parts = {}
        for file in self.files:
            with suppress(Trap):  # a PE that has run other code may lack these names
                parts[file.pe] = self.of(file.pe)
        return parts

    def of(self, pe: int) -> _Operands:
        return _Operands(self.files[pe], self.names, self.count)

    def runners(self, agent: Agent) -> list[_Operands]:
        """With "all", the mask is that of the first destination, or else of the first source."""
        if agent != "all":
            return [self.of(agent)]
        mask, slot = 0, self.count if self.names[self.count :] else 0
        for pe, part in self.parts.items() if self.names else ():
            mask |= part.tiles[slot].descriptor.pe_mask & pe_bit(pe)
        return [self.parts.get(pe) or self.of(pe) for pe in participants(agent, mask)]


def commit_direct(
    state: State,
    operation: Operation,
    destinations: Sequence[TileName],
    sources: Sequence[TileName],
    controls: Controls,
    scalars: Mapping[str, int],
    agent: Agent,
) -> Step:
    count = len(sources)
    company, runs = _Company(state.tiles, (*sources, *destinations), count), []
    for pe in PES if operation.collective else ():
        company.parts.get(pe) or company.of(pe)
    runners = company.runners(agent)
    for each in runners:
        pe = each.file.pe
        plan = plan_direct(operation, controls, pe, tuple(map(_DESCRIPTOR, each.tiles)))
        runs.append(Run(state, pe, plan, each.tiles[:], each.registers, scalars, company))
    takers = _takers(state.tiles, runners[0], runs)
    claims = _require_room(takers)
    try:
        flags = compute(state, runs, agent)
    except Failed as failure:
        fault = _blamed(failure, company)
        if destinations and any(run.keeps_stores for run in runs):
            _publish(takers, claims, count)
        raise Trap(fault) from None
    _publish(takers, claims, count)
    registers = runners[0].registers
    return Step(operation, registers[:count], registers[count:], flags, runs)


def _takers(files: Sequence[TileFile], lead: _Operands, runs: Sequence[Run]) -> _Takers:
    takers, own = [], {run.pe: run for run in runs}
    for file in files:
        if file.pe in own:
            takers.append((file, own[file.pe]))
        elif lead.stands_for(file):
            takers.append((file, runs[0]))
    return takers


def _require_room(takers: _Takers) -> list[Claim]:
    """It asks for none. But all its operands are live, and may prove that a pool is too full."""
    claims = []
    for file, run in takers:
        if file.liveness or file.used > file.pool_bytes:
            claims.append(claim := Claim(file))
            claim.sources = run.registers
    if claims:
        require_room(claims)
    return claims


def _publish(takers: _Takers, claims: Sequence[Claim], count: int) -> None:
    for claim in claims:
        claim.settle()
    for file, run in takers:
        for slot in range(count, len(run.registers)):
            file.write(run.registers[slot], run.tiles[slot])
            file.sites[run.registers[slot]] = None


def _blamed(failure: Failed, company: _Company) -> Fault:
    fault, pe = failure.fault, failure.run.pe
    file, operand = company.files[pe], fault.place
    fault = blame.with_others(evolve(fault, pe=pe), file, company.names[: company.count])
    return blame.on_tile(fault, file, company.names[operand.slot]) if operand else fault
