"""Follows what is known along every path of a program, until nothing more changes."""

from heapq import heappop, heappush

from ptosim.engine import pace
from ptosim.engine.asm import Assembly
from ptosim.engine.check import flow, usage
from ptosim.engine.check.knowledge import Knowledge
from ptosim.engine.check.report import Reason, Report
from ptosim.engine.check.walker import Outcome, Walker


def check(program: Assembly, given: Knowledge | None = None) -> Report:
    """Judge each bundle as all four PEs would run it. By default nothing is known at the start."""
    walker, blocks = Walker(program), flow.blocks(program)
    outcomes = _follow(walker, blocks, given or Knowledge())
    after = [outcome.after for outcome in outcomes]
    peak, overflows = usage.measure(program, blocks, after, walker.revision.pool_bytes)
    findings, legal, illegal = [], 0, 0
    not_judged: dict[Reason, list[int]] = {}
    for number, (block, outcome) in enumerate(zip(blocks, outcomes, strict=True)):
        own = [each for each in (*outcome.findings, overflows.get(number)) if each]
        findings += own
        if not block.outline:
            continue
        if any(each.severity == "error" for each in own):
            illegal += 1
        elif outcome.reason:
            not_judged.setdefault(outcome.reason, []).append(program.lines[block.positions.start])
        else:
            legal += 1
    findings.sort(key=lambda each: each.line)
    return Report(program.file, tuple(findings), legal, illegal, not_judged, peak)


def _follow(walker: Walker, blocks: list[flow.Block], given: Knowledge) -> list[Outcome]:
    """Each block's outcome. A block is walked again whenever a new path leaves less known."""
    before = {number: Knowledge() for number, block in enumerate(blocks) if block.entry}
    before |= {0: given} if blocks else {}
    outcomes: dict[int, Outcome] = {}
    pending = sorted(before)
    queued = set(pending)
    # Code that no path reaches is taken up last, as if it were a fragment.
    unreached = (number for number in range(len(blocks)) if number not in outcomes)
    while (number := heappop(pending) if pending else next(unreached, None)) is not None:
        pace.tick()
        queued.discard(number)
        block = blocks[number]
        outcomes[number] = walker.walk(block, before.setdefault(number, Knowledge()))
        after = outcomes[number].after
        if block.conditional:
            after = after.after_branch()
        for successor in block.successors:
            old = before.get(successor)
            before[successor] = old.join(after) if old else after
            if before[successor] != old and successor not in queued:
                heappush(pending, successor)
                queued.add(successor)
    return [outcomes[number] for number in range(len(blocks))]
