"""The direct form, whose destinations exist already."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property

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
from ptosim.engine.state.tile_file import TileFile


class _Operands:
    """One PE's tiles of these names: the sources, then the destinations."""

    __slots__ = ("descriptors", "file", "pe", "places", "takers", "tiles")
    gprs = None

    def __init__(self, file: TileFile, names: Sequence[TileName], count: int) -> None:
        """A destination that is missing is blamed before any of the `count` sources."""
        self.file, self.pe = file, file.pe
        destinations = [*map(file.resolve, names[count:])]
        self.places = [*map(file.resolve, names[:count]), *destinations]
        self.takers: list[TileFile] = []
        """The files that take its results: its own, and those of the PEs that it stands for."""
        self.tiles, self.descriptors = [], []
        for register in self.places:
            self.tiles.append(tile := file.registers[register])
            self.descriptors.append(tile.descriptor)

    def stands_for(self, other: TileFile) -> bool:
        """Whether the names mean the same tiles to a PE that does not run."""
        if other.registers != self.file.registers:
            for register, ours in zip(self.places, self.descriptors, strict=True):
                if other.registers[register].descriptor.capacity_bytes != ours.capacity_bytes:
                    return False
        return other.in_step_with(self.file)


class _Company:
    """The PEs at one instruction."""

    def __init__(self, files: Sequence[TileFile], names: Sequence[TileName], count: int) -> None:
        self.files, self.names, self.count = files, names, count

    @cached_property
    def parts(self) -> dict[int, _Operands]:
        parts = {}
        for file in self.files:
            with suppress(Trap):  # a PE that has run other code may lack these names
                parts[file.pe] = _Operands(file, self.names, self.count)
        return parts

    def among(self, pes: Sequence[int]) -> dict[int, _Operands]:
        """Raises Trap if one of them lacks a name."""
        found = self.parts
        return {n: found.get(n) or _Operands(self.files[n], self.names, self.count) for n in pes}

    def runners(self, agent: Agent) -> dict[int, _Operands]:
        """With "all", the mask is that of the first destination, or else of the first source."""
        if agent != "all":
            return {agent: _Operands(self.files[agent], self.names, self.count)}
        mask, slot = 0, self.count if self.names[self.count :] else 0
        for pe, part in self.parts.items() if self.names else ():
            mask |= part.descriptors[slot].pe_mask & pe_bit(pe)
        return self.among(participants(agent, mask))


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
    company = _Company(state.tiles, (*sources, *destinations), count)
    if operation.collective:
        company.among(PES)
    runners, runs = company.runners(agent), []
    for each in runners.values():
        plan = plan_direct(operation, controls, each.pe, tuple(each.descriptors))
        runs.append(Run(state, each, plan, each.tiles[:], scalars, company))
    lead, claims = runners[runs[0].pe], []
    for file in state.tiles:
        if taken := runners.get(file.pe) or (lead if lead.stands_for(file) else None):
            taken.takers.append(file)
            # It asks for no room. But its operands are live, and may prove a pool too full.
            if file.liveness or file.used > file.pool_bytes:
                claims.append(claim := Claim(file))
                claim.sources = taken.places
    if claims:
        require_room(claims)
    try:
        flags = compute(state, runs, agent)
    except Failed as failure:
        fault = _blamed(failure, company)
        if destinations and any(run.keeps_stores for run in runs):
            _publish(runners, runs, claims, count)
        raise Trap(fault) from None
    _publish(runners, runs, claims, count)
    return Step(operation, lead.places[:count], lead.places[count:], flags, runs)


def _publish(
    runners: Mapping[int, _Operands], runs: Sequence[Run], claims: Sequence[Claim], count: int
) -> None:
    for claim in claims:
        claim.settle()
    for run in runs:
        own = runners[run.pe]
        for slot in range(count, len(own.places)):
            register, tile = own.places[slot], run.tiles[slot]
            for file in own.takers:
                file.write(register, tile)
                file.sites[register] = None


def _blamed(failure: Failed, company: _Company) -> Fault:
    fault, pe = failure.fault, failure.run.pe
    file, operand = company.files[pe], fault.place
    fault = blame.with_others(evolve(fault, pe=pe), file, company.names[: company.count])
    return blame.on_tile(fault, file, company.names[operand.slot]) if operand else fault
