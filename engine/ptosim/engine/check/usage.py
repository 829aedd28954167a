"""How much of the pools a program uses.

The ISA has no instruction that frees a tile, and compilers take a tile to be free after its last
read. So only live tiles that overflow a pool are an error. That dead ones would is worth a note.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from ptosim.engine.asm import Assembly
from ptosim.engine.check.bundles import may_not_push
from ptosim.engine.check.flow import Block
from ptosim.engine.check.knowledge import Held, Knowledge, name_value
from ptosim.engine.check.report import Finding, Usage
from ptosim.engine.isa.registers import HAND_SIZE, PES, Hand
from ptosim.engine.state.claim import POOL_FULL


def measure(
    program: Assembly, blocks: Sequence[Block], after: Sequence[Knowledge], pool_bytes: int
) -> tuple[Usage, dict[int, Finding]]:
    """The peaks, and by block where a pool begins to overflow."""
    nothing = (0,) * len(PES)
    peak, findings, was_over, noted = Usage(nothing, nothing, 0), {}, False, False
    for number, (block, known, read) in enumerate(zip(blocks, after, _live(blocks), strict=True)):
        if not block.outline:
            continue
        new = {HAND_SIZE * hand + age for hand, n in _pushes(block).items() for age in range(n)}
        parents = [
            Held.described(generation.parent)
            for (place, _), generation in known.generations.items()
            if isinstance(place, Hand)
        ]
        names = (divmod(name, HAND_SIZE) for name in read | new)
        tiles = parents + [known.hands[h][age] for h, age in names if age < len(known.hands[h])]
        live = _total(tiles)
        held = _total([*parents, *(tile for hand in known.hands for tile in hand)])
        shared = sum(each.capacity_bytes for each in known.shared.values())
        peak = Usage(_most(peak.live, live), _most(peak.held, held), max(peak.shared, shared))

        line = program.lines[block.positions.start]
        certain = _total(tile for tile in tiles if tile.descriptors)
        over = max(certain) > pool_bytes
        if over and not was_over:
            message = f"{_excess(certain, pool_bytes)}, in tiles that are still to be read."
            findings[number] = Finding(line, "error", POOL_FULL, message)
        elif max(held) > pool_bytes and not (over or noted):
            message = (
                f"{_excess(held, pool_bytes)}, unless tiles are free after their last read. "
                "A session that recycles keeps the last sixteen of each hand."
            )
            findings[number], noted = Finding(line, "note", POOL_FULL, message), True
        was_over = over
    return peak, findings


def _excess(used: tuple[int, ...], pool_bytes: int) -> str:
    return f"PE{used.index(max(used))} needs {max(used)} bytes of a pool of {pool_bytes}"


def _total(tiles: Iterable[Held]) -> tuple[int, ...]:
    return tuple(map(sum, zip((0,) * len(PES), *(tile.charges for tile in tiles), strict=True)))


def _most(first: tuple[int, ...], second: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(map(max, first, second))


def _pushes(block: Block) -> Counter[int]:
    """How many new names each hand gets."""
    if not (bundle := block.outline):
        return Counter()
    written = zip(bundle.hands, bundle.assembles, strict=True)
    return Counter(hand.value for hand, assemble in written if not assemble or assemble.last)


def _live(blocks: Sequence[Block]) -> list[set[int]]:
    """The names that some path from the end of each block reads."""
    predecessors: list[list[int]] = [[] for _ in blocks]
    for number, block in enumerate(blocks):
        for successor in block.successors:
            predecessors[successor].append(number)
    live: list[set[int]] = [set() for _ in blocks]
    pending = dict.fromkeys(range(len(blocks)))
    while pending:
        number, _ = pending.popitem()
        names = _live_before(blocks[number], live[number])
        for other in predecessors[number]:
            if not names <= live[other]:
                live[other] |= names
                pending[other] = None
    return live


def _live_before(block: Block, after: set[int]) -> set[int]:
    bundle, pushes = block.outline, _pushes(block)
    if block.opaque or (bundle and bundle.hands and may_not_push(bundle)):
        return set()
    aged = ((name, pushes[name // HAND_SIZE]) for name in after)
    older = {name - count for name, count in aged if name % HAND_SIZE >= count}
    return older.union(map(name_value, bundle.sources if bundle else ()))
