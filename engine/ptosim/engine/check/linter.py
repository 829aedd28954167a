"""Follows what is known along every path of a program, until nothing more changes."""

from collections.abc import Iterator
from heapq import heappop, heappush

from attrs import evolve

from ptosim.engine import pace
from ptosim.engine.asm import Assembly
from ptosim.engine.bundle.plan import Allowed
from ptosim.engine.check import usage
from ptosim.engine.check.blocks import Block, Edge
from ptosim.engine.check.flow import linked_blocks
from ptosim.engine.check.knowledge import Knowledge, Local
from ptosim.engine.check.memory import Constants
from ptosim.engine.check.report import Finding, Report, Verdict
from ptosim.engine.check.walker import Walked, Walker
from ptosim.engine.isa.registers import PES
from ptosim.engine.state.notice import Notices

_NOTHING = Knowledge.alike(Local())


def check(program: Assembly, given: Local | None = None, allowed: Allowed = frozenset()) -> Report:
    """Judge each bundle as all four PEs would run it.

    `given` holds at the start of the text, and of each function that the text does not call.
    """
    blocks, given = linked_blocks(program), evolve(given or Local(), sure=True)
    walker = Walker(program, Constants(program.constants), allowed)
    outcomes = _follow(walker, blocks, given)
    if walker.constants.written:
        outcomes = _follow(evolve(walker, constants=Constants([])), blocks, given)
    read_later = usage.read_later(blocks)
    peak, overflows = usage.measure(walker, blocks, outcomes, read_later)
    findings: list[Finding] = []
    bundles, notices = [], Notices()
    for number, (block, outcome) in enumerate(pace.paced(zip(blocks, outcomes, strict=True))):
        own = (*outcome.findings, *overflows.get(number, ()))
        site = walker.site(block.positions.start)
        findings += sorted(own, key=lambda each: each.line or each.site.pc or 0)
        if block.is_bundle:
            outliving = usage.outliving(block, outcome.before, read_later[number])
            bundles.append(
                Verdict(site, block.name, own, outcome.reason, outcome.reviews, outliving)
            )
        for departure, pe in outcome.departures.items():
            notices.add(departure.id, departure.value, pe, site.pc, site.line)
    return Report(
        program.file,
        program.revision.name,
        tuple(findings),
        tuple(bundles),
        peak,
        tuple(notices),
        program.errors,
        None,
    )


def _follow(walker: Walker, blocks: list[Block], given: Local) -> list[Walked]:
    """Each block's outcome. A block is walked again whenever a new path leaves less known."""
    start = Knowledge.alike(given)
    before = {n: start if x.function else _NOTHING for n, x in enumerate(blocks) if x.entry}
    outcomes: dict[int, Walked] = {}
    _settle(walker, blocks, before, outcomes, sorted(before), frozenset())
    # Code that no path reaches is checked as a fragment, but counts as no path to the rest.
    live = frozenset(outcomes)
    for number in pace.paced(range(len(blocks))):
        if number not in outcomes:
            before[number] = _NOTHING
            _settle(walker, blocks, before, outcomes, [number], live)
    return [outcomes[number] for number in range(len(blocks))]


def _settle(
    walker: Walker,
    blocks: list[Block],
    before: dict[int, Knowledge],
    outcomes: dict[int, Walked],
    pending: list[int],
    final: frozenset[int],
) -> None:
    queued = set(pending)
    while pending:
        pace.tick()
        queued.remove(number := heappop(pending))
        outcome = outcomes[number] = walker.walk(blocks[number], before[number])
        for successor, known in _onward(blocks[number], outcome):
            if successor not in final:
                old = before.get(successor)
                before[successor] = old.join(known) if old else known
                if before[successor] != old and successor not in queued:
                    heappush(pending, successor)
                    queued.add(successor)


def _onward(block: Block, outcome: Walked) -> Iterator[tuple[int, Knowledge]]:
    for edge in block.edges:
        if pes := dict(_travellers(block, edge, outcome)):
            # While the PEs are apart, the others may change a Shared tile at any time.
            together = len(pes) == len(PES) and not edge.returns
            yield edge.to, evolve(outcome.after, pes=pes) if together else Knowledge(pes)


def _travellers(block: Block, edge: Edge, outcome: Walked) -> Iterator[tuple[int, Local]]:
    """The PEs that may take an edge, and what each then knows."""
    everyone = outcome.after.pes
    for pe, local in everyone.items():
        taken = outcome.taken.get(pe)
        if edge.taken is not None and taken is not edge.taken:
            if taken is not None:
                continue
            if local.sure and not (block.ends_loop and not edge.taken):
                local = evolve(local, sure=False)
        if edge.returns:
            # A call that only some PEs make may be their way out of the program.
            local = Local(sure=local.sure and edge.taken is None and len(everyone) == len(PES))
        elif edge.calls:
            local = evolve(local, scalars=local.scalars.called())
        yield pe, local
