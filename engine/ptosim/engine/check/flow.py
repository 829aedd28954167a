"""The ways in which control may pass between a program's blocks."""

from bisect import bisect_right

from ptosim.engine.asm import Assembly
from ptosim.engine.check.blocks import Block, Edge, divide
from ptosim.engine.isa.commands import BlockStart, Command, Transfer
from ptosim.engine.pace import paced
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.scalar.entry import ScalarTrait

_AIMED = (Transfer.DIRECT, Transfer.COND, Transfer.CALL)


def linked_blocks(program: Assembly) -> list[Block]:
    blocks = divide(program)
    numbers = {block.positions.start: number for number, block in enumerate(blocks)}
    followed: set[int] = set()
    for number, block in enumerate(paced(blocks)):
        followed.update(_link(program, block, number, numbers))
    _mark_entries(program, blocks, followed)
    _mark_functions(program, blocks)
    for number, block in enumerate(paced(blocks, 16)):
        block.ends_loop = _ends_loop(blocks, number)
    return blocks


def _link(program: Assembly, block: Block, number: int, numbers: dict[int, int]) -> list[int]:
    """Give a block its edges. Returns the positions of the commands whose targets they follow."""
    first, commands = block.positions.start, program.commands
    transfer, followed = _transfer(program.revision, commands[first]), []
    setrets = [
        each
        for each in paced(block.positions)
        if ScalarTrait.sets_return in program.revision.scalar_traits(commands[each])
    ]
    jumps = transfer not in (Transfer.FALL, Transfer.RET)
    calls = transfer in (Transfer.CALL, Transfer.ICALL) or bool(setrets and jumps)
    taken = True if transfer is Transfer.COND else None
    following = [number + 1] if number + 1 < len(numbers) else []
    if transfer in (Transfer.FALL, Transfer.COND):
        block.edges += [Edge(each, taken and False) for each in following]
        block.leaves = not following
    if transfer in _AIMED and (target := program.targets.get(first)) in numbers:
        block.edges.append(Edge(numbers[target or 0], taken, calls=calls))
        followed.append(first)
    elif transfer is not Transfer.FALL:
        block.leaves = True
    if calls:
        named = {n: numbers[at or 0] for n in setrets if (at := program.targets.get(n)) in numbers}
        block.edges += [Edge(each, taken, returns=True) for each in {*following, *named.values()}]
        followed += named
    block.leaves |= calls or block.opaque
    return followed


def _mark_entries(program: Assembly, blocks: list[Block], followed: set[int]) -> None:
    """Labels that no edge explains, and each block that an indirect jump may land on."""
    explained = {program.targets[each] for each in followed}
    others = (at for each, at in program.targets.items() if each not in followed and at is not None)
    entries = {0, *(program.entries - explained), *others}
    branching = (each for each in paced(blocks) if not any(edge.returns for edge in each.edges))
    branched_to = {program.targets.get(each.positions.start) for each in branching}
    functions = sorted({0, *program.functions.values()} - branched_to)
    lost = set()
    for block in paced(blocks):
        own = program.commands[block.positions.start : block.positions.stop]
        returns = any(edge.returns for edge in block.edges)
        jumps = any(ScalarTrait.indirect in program.revision.scalar_traits(each) for each in own)
        if jumps or (_transfer(program.revision, own[0]) is Transfer.IND and not returns):
            lost.add(bisect_right(functions, block.positions.start))
    for block in paced(blocks):
        first = block.positions.start
        block.inner_entries = frozenset(entries.intersection(block.positions[1:]))
        block.entry = bool(block.inner_entries) or first in entries
        block.entry |= bisect_right(functions, first) in lost


def _mark_functions(program: Assembly, blocks: list[Block]) -> None:
    """Padding runs into many a function, so an edge counts only from code that can be reached."""
    pending = [number for number, block in enumerate(blocks) if block.entry]
    seen, reached = set(pending), set()
    while pending:
        successors = {edge.to for edge in blocks[pending.pop()].edges}
        reached |= successors
        pending += successors - seen
        seen |= successors
    functions = set(program.functions.values())
    for number, block in enumerate(paced(blocks)):
        named = block.entry and block.positions.start in functions and number not in reached
        block.function = (named or not number) and not block.inner_entries


def _ends_loop(blocks: list[Block], number: int) -> bool:
    back = [edge.to for edge in blocks[number].edges if edge.taken and edge.to <= number]
    if not back or any(edge.returns for edge in blocks[number].edges):
        return False
    body = range(back[0], number + 1)
    return all(
        not blocks[each].leaves and all(edge.to in body for edge in blocks[each].edges)
        for each in paced(body[:-1])
    )


def _transfer(revision: Revision, start: Command) -> Transfer:
    """How the block ends that a command opens."""
    if isinstance(start, BlockStart):
        return start.transfer
    return Transfer.RET if ScalarTrait.returns in revision.scalar_traits(start) else Transfer.FALL
