"""The direct form, whose destinations exist already."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from attrs import evolve

from ptosim.engine.bundle import blame
from ptosim.engine.bundle.commit import Step
from ptosim.engine.bundle.compute import compute
from ptosim.engine.bundle.header import Controls
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.part import Agent, participants
from ptosim.engine.bundle.plan import Plan, plan_direct
from ptosim.engine.bundle.run import Run
from ptosim.engine.isa.registers import TileName, pe_bit
from ptosim.engine.state.claim import Claim, require_room
from ptosim.engine.state.fault import Fault, Trap
from ptosim.engine.state.state import State
from ptosim.engine.state.tile_file import TileFile


class _Operands(Claim):
    """One PE's tiles of these names: the sources, then the destinations. All of them are live."""

    gprs = None

    def __init__(self, file: TileFile, destinations: Sequence[TileName], *sources: TileName):
        super().__init__(file)
        self.destinations = list(map(file.resolve, destinations))
        self.sources = [*map(file.resolve, sources), *self.destinations]
        self.tiles = [file.registers[register] for register in self.sources]

    @property
    def sizes(self) -> list[int]:
        return [tile.descriptor.capacity_bytes for tile in self.tiles]


def commit_direct(
    state: State,
    operation: Operation,
    destinations: Sequence[TileName],
    sources: Sequence[TileName],
    controls: Controls,
    scalars: Mapping[str, int],
    agent: Agent,
) -> Step:
    names, count, peers = [*sources, *destinations], len(sources), {}
    for file in state.tiles:
        with suppress(Trap):  # a PE that has run other code may lack these names
            peers[file.pe] = _Operands(file, destinations, *sources)
    first = count if destinations else 0
    mask = sum(p.tiles[first].descriptor.pe_mask & pe_bit(pe) for pe, p in peers.items() if names)
    pes, work = participants(agent, mask), []
    for pe in participants("all", None) if operation.collective else pes:
        peers[pe] = peers.get(pe) or _Operands(state.tiles[pe], destinations, *sources)
    for pe in pes:
        own = peers[pe]
        descriptors = tuple([tile.descriptor for tile in own.tiles])
        plan = plan_direct(operation, controls, pe, descriptors)
        work.append((plan, Run(state, pe, own.tiles[:], own.sources, scalars, peers)))
    lead = peers[pes[0]]
    alike = {pe: each for pe, each in peers.items() if pe in pes or _follows(each, lead)}
    require_room(alike.values())

    def blamed(fault: Fault, plan: Plan, run: Run) -> Fault:
        file, operand = state.tiles[run.pe], fault.place
        fault = blame.with_others(evolve(fault, pe=run.pe), file, sources)
        return blame.on_tile(fault, file, names[operand.slot]) if operand else fault

    def publish() -> None:
        results = {run.pe: run.tiles[count:] for run in runs}
        for pe, each in alike.items():
            each.settle()
            tiles = results.get(pe, results[pes[0]])
            for register, tile in zip(each.destinations, tiles, strict=True):
                each.file.write(register, tile)
                each.file.sites[register] = None

    runs = [run for _, run in work]
    try:
        flags = compute(state, work, agent, blamed)
    except Trap:
        if destinations and any(run.keeps_stores for run in runs):
            publish()
        raise
    publish()
    return Step(operation, lead.sources[:count], lead.destinations, flags, runs)


def _follows(other: _Operands, lead: _Operands) -> bool:
    """Whether the names mean the same tiles to a PE that does not run, so it takes the results."""
    return other.file.in_step_with(lead.file) and other.sizes == lead.sizes
