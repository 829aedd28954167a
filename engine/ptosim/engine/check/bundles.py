"""One tile bundle: whether it can be judged, its judgement, and what is known after it."""

from collections.abc import Sequence

from attrs import evolve

from ptosim.engine.bundle import generations, shared
from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.call import PARTS, Call, Known
from ptosim.engine.bundle.commit import commit_bundle
from ptosim.engine.bundle.header import DIMENSIONS
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.part import participants
from ptosim.engine.bundle.review import review
from ptosim.engine.check.blind import blind_plan, staged, stand_in
from ptosim.engine.check.knowledge import Descriptors, Generation, Held, Knowledge, Place
from ptosim.engine.check.report import Reason
from ptosim.engine.isa.commands import Assemble, Dimension, Family, Start
from ptosim.engine.isa.registers import ALL_PES, PES, Hand, pe_bit, size_bytes
from ptosim.engine.state.descriptor import Descriptor
from ptosim.engine.state.fault import Trap
from ptosim.engine.state.state import State
from ptosim.engine.state.tile import Tile
from ptosim.engine.state.unknown import UNKNOWN_WORD, NotKnown


def judge(
    base: State,
    operation: Operation,
    bundle: Bundle,
    known: Knowledge,
    line: int,
) -> tuple[Knowledge, Reason | None]:
    """What is known afterwards, and why the bundle may yet be illegal. Raises Trap if it is."""
    if bundle.pe_mask == 0:
        return known, None
    if not (reason := _obstacle(known, bundle)):
        state = staged(base, known, bundle)
        try:
            step = commit_bundle(state, operation, bundle, "all", 0, None, blind_plan)
            return _committed(known, bundle, state, step.destinations, line), None
        except NotKnown:
            reason = Reason.offset
    generations.require_reversible(operation, bundle)
    shared.require_assembly(bundle)
    results = _from_header(base, operation, bundle, known)
    return passed_over(known, bundle, [Held.described(each, line) for each in results]), reason


def _obstacle(known: Knowledge, bundle: Bundle) -> Reason | None:
    if _unknown_dimensions(bundle):
        return Reason.dimension
    if not all(map(known.descriptors, bundle.sources)):
        return Reason.tile
    if not all(each in known.shared for each in bundle.shared_ids[0]):
        return Reason.shared_tile
    for place, assemble in _writers(bundle):
        listed = place in known.settled or (place, bundle.pe_mask) in known.generations
        if assemble and not (assemble.init or listed):
            return Reason.generation
    return None


def _unknown(value: object) -> bool:
    return value is UNKNOWN_WORD


def _writers(bundle: Bundle) -> list[tuple[Place, Assemble | None]]:
    local = zip(bundle.hands, bundle.assembles, strict=True)
    return [*local, *((each.shared_id, assemble) for each, assemble in bundle.shared_destinations)]


def _described(fragments: Sequence[Tile]) -> Descriptors:
    return tuple(stand_in(tile.descriptor).descriptor for tile in fragments)


def _committed(
    known: Knowledge, bundle: Bundle, state: State, registers: Sequence[int], line: int
) -> Knowledge:
    """Read back what the engine did."""
    files, published, settled = state.tiles, dict(known.shared), set(known.settled)

    def held(register: int) -> Descriptors:
        return _described([file.registers[register] for file in files])

    for hand, assemble, register in zip(bundle.hands, bundle.assembles, registers, strict=False):
        if not assemble or assemble.last:
            known = known.pushed(hand, Held.described(held(register), line))
        if not assemble:
            settled.add(hand)
    for binding, assemble in bundle.shared_destinations:
        shared_id = binding.shared_id
        if assemble:
            settled.add(shared_id)
        if not assemble or assemble.last:
            (new,) = _described([state.shared.tiles[shared_id].tile])
            # A plain write keeps the mask of an older tile, which any PE may be in.
            sure = assemble or shared_id in known.shared
            published[shared_id] = new if sure else evolve(new, pe_mask=ALL_PES)
    still_open: dict[tuple[Place, int], Generation] = {
        key: Generation(held(register), tuple(file.generations[key].covered for file in files))
        for key, (register, _) in files[0].generations.items()
    }
    for shared_id, (parent, covered) in state.shared.generations.items():
        key = shared_id, parent.descriptor.pe_mask
        still_open[key] = Generation(_described([parent]), (covered,))
    return evolve(known, shared=published, generations=still_open, settled=frozenset(settled))


def _from_header(
    base: State, operation: Operation, bundle: Bundle, known: Knowledge
) -> list[Descriptors]:
    """Apply the rules that need nothing unknown. Gives the results, if they need nothing either."""
    unknown = [DIMENSIONS[index] for index in _unknown_dimensions(bundle)]
    results: dict[int, list[Known]] = {}
    whole = True
    for pe in participants("all", bundle.pe_mask):
        gprs = {n: word for n, word in enumerate(base.scalars[pe].gprs) if not _unknown(word)}
        call = Call(operation, pe, bundle, _sources(known, bundle, pe), unknown, gprs)
        found = review(call, base.tiles[pe].options.allow)
        if found.faults:
            raise Trap(evolve(found.faults[0], pe=pe))
        whole &= found.takes_part is not None and all(len(x) == len(PARTS) for x in found.results)
        if found.takes_part:
            results[pe] = found.results
    if not (whole and results):
        return []
    first = next(iter(results.values()))
    mask = sum(map(pe_bit, results))  # less than the bundle's, where a PE has no rows
    return [
        tuple(evolve(Descriptor(**x), pe_mask=mask, contents_defined=True) for x in fragments)
        for fragments in zip(*(results.get(pe, first) for pe in PES), strict=True)
    ]


def _unknown_dimensions(bundle: Bundle) -> list[int]:
    dimensions = (each for each in bundle.commands if isinstance(each, Dimension))
    return [each.index for each in dimensions if each.latched and _unknown(each.latched[0])]


def _sources(known: Knowledge, bundle: Bundle, pe: int) -> list[Descriptor | Known]:
    local = (
        whole[pe] if (whole := known.descriptors(name)) and ordinal not in bundle.views else None
        for ordinal, name in enumerate(bundle.sources)
    )
    others = (
        None if view else known.shared.get(each.shared_id) for each, view in bundle.shared_sources
    )
    return [each or {} for each in (*local, *others)]


def may_not_push(bundle: Bundle) -> bool:
    """A move from a Shared tile that is not published has no effect."""
    assert isinstance(bundle.start, Start)
    return bool(bundle.shared_sources) and bundle.start.family is not Family.CUBE


def passed_over(known: Knowledge, bundle: Bundle, results: Sequence[Held] = ()) -> Knowledge:
    """After a bundle that was illegal or was not judged. Its destinations still take names."""
    mask, before = bundle.pe_mask or 0, known
    written = zip(bundle.hands, bundle.sizes, bundle.assembles, strict=True)
    for ordinal, (hand, size, assemble) in enumerate(written):
        if not assemble:
            known = known.pushed(hand, results[ordinal] if results else Held.sized(size, mask))
        elif assemble.last:
            parent_bytes = size_bytes(assemble.size_code) if assemble.init else size
            known = known.pushed(hand, Held.sized(parent_bytes, mask))
    for place, _ in _writers(bundle):
        known = known.unsettled(place)
        if not isinstance(place, Hand):
            known = evolve(known, shared={k: v for k, v in known.shared.items() if k != place})
    if may_not_push(bundle) and not all(each in before.shared for each in bundle.shared_ids[0]):
        for hand in bundle.hands:
            known = known.with_hand(hand, ())
    return known
