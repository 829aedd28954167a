"""How much of the pools a program uses.

The ISA has no instruction that frees a tile, and compilers take a tile to be free after its last
read. So only live tiles that overflow a pool are an error. That dead ones would is worth a note.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial, reduce
from itertools import chain
from operator import and_, attrgetter, or_

from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.part import participants
from ptosim.engine.check.blocks import Block
from ptosim.engine.check.bundles import may_not_push
from ptosim.engine.check.knowledge import Held, Knowledge, Local, for_each_pe
from ptosim.engine.check.report import Finding, Severity, Usage, named
from ptosim.engine.check.walker import Walked, Walker
from ptosim.engine.check.writers import targets
from ptosim.engine.isa.registers import HAND_SIZE, PES, TILE_REGISTERS, Hand, SourceField, value_of
from ptosim.engine.pace import paced, tick
from ptosim.engine.state import claim, shared_file
from ptosim.engine.state.fault import Rule
from ptosim.engine.state.site import Site

Names = int
"""A bit for each Local name, by its value, and above those one for each Shared id."""

_HAND = (1 << HAND_SIZE) - 1
_LOCAL_NAMES = [str(SourceField(value)) for value in range(TILE_REGISTERS)]
_UNLESS = "unless tiles are free after their last read, as with tile_lifetime last_use"


def read_later(blocks: Sequence[Block]) -> list[Names]:
    """After each block, the names that some path reads."""
    return _live(blocks, [0] * len(blocks), or_, None)


def outliving(block: Block, before: Knowledge, later: Names) -> frozenset[str]:
    """The sources of a block that may be read after it, in the text or outside."""
    if not (bundle := block.bundle):
        return frozenset()
    read, pes = _renamed(bundle, later), before.pes.values()
    local = (
        str(name)
        for name in bundle.names
        if read >> value_of(name) & 1 or not all(each.held(name).site for each in pes)
    )
    shared = (
        f"S{n}"
        for n in bundle.shared_ids[0]
        if read >> TILE_REGISTERS + n & 1 or not before.shared.get(n, Held()).site
    )
    return frozenset([*local, *shared])


def measure(
    walker: Walker, blocks: Sequence[Block], outcomes: Sequence[Walked], later: list[Names]
) -> tuple[Usage, dict[int, list[Finding]]]:
    """The peaks, and by block where a pool begins to overflow."""
    pools = _Pools(walker, blocks, later)
    live, held, shared = [0] * len(PES), [0] * len(PES), 0
    findings = {}
    for number, (block, outcome) in enumerate(paced(zip(blocks, outcomes, strict=True), 64)):
        if not block.bundle:
            continue
        names, pes = pools.maybe_read[number] | _made(block.bundle), outcome.after.pes
        in_all, in_use = for_each_pe(_all_bytes, pes), for_each_pe(partial(_bytes_of, names), pes)
        for pe in pes:
            live[pe], held[pe] = max(live[pe], in_use[pe]), max(held[pe], in_all[pe])
        shared = max(shared, in_shared := _bytes(_shared_tiles(outcome.after, -1)))
        findings[number] = [
            *pools.local(number, outcome, in_all),
            *pools.shared(number, outcome.after, in_shared),
        ]
    return Usage(tuple(live), tuple(held), shared), findings


class _Pools:
    """Goes through the bundles in order, and speaks only where a pool begins to overflow."""

    def __init__(self, walker: Walker, blocks: Sequence[Block], later: list[Names]) -> None:
        self.walker, self.blocks, self.size = walker, blocks, walker.program.revision.pool_bytes
        self.maybe_read = later
        self._surely_read: dict[int | None, list[Names]] = {}
        self._over: set[Rule] = set()
        self._noted: set[Rule] = set()

    def surely_read(self, number: int, pe: int | None) -> Names:
        if pe not in self._surely_read:
            self._surely_read[pe] = _live(self.blocks, self.maybe_read, and_, pe)
        return self._surely_read[pe][number]

    def local(self, number: int, outcome: Walked, held: dict[int, int]) -> Iterator[Finding]:
        block, rule, needs = self.blocks[number], claim.POOL_FULL, {}
        if not (block.bundle and any(outcome.asked.values())):
            return
        before = for_each_pe(_all_bytes, outcome.before.pes)
        for pe, asked in outcome.asked.items():
            if asked and asked + before[pe] > self.size:
                local, names = outcome.before.pes[pe], self.surely_read(number, pe)
                names = _live_before(block, names, pe) & ~_recycled(block.bundle)
                if asked + _bytes(tiles := _certain(_tiles(local, names))) > self.size:
                    needs[pe] = asked, tiles
        asking = [pe for pe, asked in outcome.asked.items() if asked]
        if needs and outcome.before.certain(needs, asking):
            yield from self._error(number, rule, tuple(needs), *needs[min(needs)])
        else:
            pes = tuple(pe for pe in held if held[pe] > self.size)
            yield from self._note(number, rule, pes, max(held.values()))

    def shared(self, number: int, after: Knowledge, held: int) -> Iterator[Finding]:
        block, rule = self.blocks[number], shared_file.POOL_FULL
        if block.refused or not (
            block.bundle and (new := _made(block.bundle) >> TILE_REGISTERS << TILE_REGISTERS)
        ):
            return
        pes = tuple(participants("all", block.bundle.pe_mask))
        if held > self.size:
            asked = _bytes(_certain(_shared_tiles(after, new)))
            tiles = _certain(_shared_tiles(after, self.surely_read(number, None) & ~new))
            if asked + _bytes(tiles) > self.size:
                yield from self._error(number, rule, pes, asked, tiles)
                return
        yield from self._note(number, rule, pes, held)

    def _error(
        self,
        number: int,
        rule: Rule,
        pes: tuple[int, ...],
        asked: int,
        tiles: list[tuple[str, Held]],
    ) -> Iterator[Finding]:
        if rule not in self._over:
            self._over.add(rule)
            listed = ", ".join(
                f"{name} ({each.charge} bytes{_made_at(each.site)})" for name, each in tiles
            )
            message = (
                f"It asks for {asked} bytes, and {_bytes(tiles)} of the pool's {self.size} are in "
                f"tiles that are still to be read: {listed}."
            )
            yield self._finding(number, "error", rule, message, pes)

    def _note(self, number: int, rule: Rule, pes: tuple[int, ...], held: int) -> Iterator[Finding]:
        self._over.discard(rule)
        if held > self.size and rule not in self._noted:
            self._noted.add(rule)
            message = f"The program needs {held} bytes of a pool of {self.size}, {_UNLESS}."
            yield self._finding(number, "note", rule, message, pes)

    def _finding(
        self, number: int, severity: Severity, rule: Rule, message: str, pes: tuple[int, ...]
    ) -> Finding:
        block, rule = self.blocks[number], self.walker.program.revision.rules[rule.id]
        subject = f"{block.name} on {named(pes)}"
        return Finding(
            self.walker.site(block.positions.start), severity, rule, f"{subject}: {message}", pes
        )


def _made_at(site: Site | None) -> str:
    return f", made at {site}" if site else ""


def _tiles(local: Local, names: Names) -> Iterator[tuple[str, Held]]:
    """Those of these names, and the open generations."""
    for hand, tiles in enumerate(local.hands):
        oldest = (names >> HAND_SIZE * hand & _HAND).bit_length()
        for value, tile in enumerate(tiles[:oldest], HAND_SIZE * hand):
            if names >> value & 1:
                yield _LOCAL_NAMES[value], tile
    for (place, _), generation in local.generations.opened.items():
        yield f"the open generation of hand {place}", generation.parent


def _shared_tiles(known: Knowledge, names: Names) -> Iterator[tuple[str, Held]]:
    return (
        (f"S{n}", each)
        for n, each in sorted(known.shared.items())
        if names >> TILE_REGISTERS + n & 1
    )


def _certain(tiles: Iterable[tuple[str, Held]]) -> list[tuple[str, Held]]:
    """The size of a result is in doubt if its bundle was blamed for it."""
    return [(name, each) for name, each in tiles if each.charge and "capacity_bytes" in each.tile]


def _bytes(tiles: Iterable[tuple[str, Held]]) -> int:
    return sum(each.charge for _, each in tiles)


def _bytes_of(names: Names, local: Local) -> int:
    return _bytes(_tiles(local, names))


def _all_bytes(local: Local) -> int:
    parents = (each.parent for each in local.generations.opened.values())
    return sum(map(attrgetter("charge"), chain(*local.hands, parents)))


@lru_cache(maxsize=4096)
def _pushes(bundle: Bundle) -> Counter[Hand]:
    """How many new names each hand gets."""
    published = (each.place for each in targets(bundle) if each.publishes)
    return Counter(place for place in published if isinstance(place, Hand))


@lru_cache(maxsize=4096)
def _made(bundle: Bundle) -> Names:
    pushes = _pushes(bundle).items()
    names = sum((1 << min(n, HAND_SIZE)) - 1 << HAND_SIZE * hand.number for hand, n in pushes)
    for target in targets(bundle):
        if target.publishes and not isinstance(target.place, Hand):
            names |= 1 << TILE_REGISTERS + target.place
    return names


def _recycled(bundle: Bundle) -> Names:
    """The oldest names, whose tiles a full hand frees to make room."""
    pushes = _pushes(bundle).items()
    return sum((_HAND ^ _HAND >> n) << HAND_SIZE * hand.number for hand, n in pushes)


def _live(
    blocks: Sequence[Block], start: Sequence[Names], meet: Callable[[int, int], int], pe: int | None
) -> list[Names]:
    """The names that are read after each block: on some path with `or_`, on all with `and_`."""
    predecessors: list[list[int]] = [[] for _ in blocks]
    for number, block in enumerate(paced(blocks)):
        for edge in block.edges:
            predecessors[edge.to].append(number)
    after = list(start)
    before = [
        _live_before(block, names, pe) for block, names in paced(zip(blocks, after, strict=True))
    ]
    pending = dict.fromkeys(range(len(blocks)))
    while pending:
        tick()
        block = blocks[number := pending.popitem()[0]]
        paths = [before[edge.to] for edge in block.edges if not edge.returns]
        if block.leaves:
            paths.append(0)
        if (names := reduce(meet, paths or [0])) != after[number]:
            after[number], before[number] = names, _live_before(block, names, pe)
            pending |= dict.fromkeys(predecessors[number])
    return after


def _live_before(block: Block, after: Names, pe: int | None) -> Names:
    bundle = block.bundle
    if block.obstacle or block.refused or (bundle and bundle.hands and may_not_push(bundle)):
        return 0
    if not bundle:
        return after
    reads = pe is None or pe in participants("all", bundle.pe_mask)
    return _renamed(bundle, after) | (_read(bundle) if reads else 0)


def _renamed(bundle: Bundle, after: Names) -> Names:
    """The same tiles by their names before the bundle, less those that it makes."""
    names = after & ~_made(bundle)
    for hand, count in _pushes(bundle).items():
        shift = HAND_SIZE * hand.number
        names = names & ~(_HAND << shift) | (after >> shift & _HAND) >> count << shift
    return names


@lru_cache(maxsize=4096)
def _read(bundle: Bundle) -> Names:
    read = {*map(value_of, bundle.names), *(TILE_REGISTERS + n for n in bundle.shared_ids[0])}
    return sum(1 << each for each in read)
