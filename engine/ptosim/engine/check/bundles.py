"""One tile bundle: what is wrong with it on each PE, and what is known after it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from attrs import evolve

from ptosim.engine.bundle import generations, last_use, shared
from ptosim.engine.bundle.blame import of_writer
from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.call import Known
from ptosim.engine.bundle.operation import Operation, Trait
from ptosim.engine.bundle.part import participants
from ptosim.engine.bundle.plan import Allowed
from ptosim.engine.bundle.review import Review
from ptosim.engine.check import sources, writers
from ptosim.engine.check.knowledge import Held, Knowledge, Local, common, for_each_pe
from ptosim.engine.check.report import Reason
from ptosim.engine.check.sources import Doubted, Visit, offset_of
from ptosim.engine.check.writers import Target
from ptosim.engine.errors import Unimplemented
from ptosim.engine.isa.commands import Family, Start
from ptosim.engine.isa.departures import Departure
from ptosim.engine.isa.registers import Hand, pe_bit
from ptosim.engine.state.descriptor import Shape
from ptosim.engine.state.fault import Fault, Trap
from ptosim.engine.state.site import Site


class Judgement:
    def __init__(
        self,
        known: Knowledge,
        bundle: Bundle,
        site: Site,
        arrivals: Mapping[int, Visit],
        doubted: Doubted,
        allowed: Allowed,
    ) -> None:
        self.known, self.bundle, self.site = known, bundle, site
        self._arrivals, self._doubted, self._allowed = arrivals, doubted, allowed
        self.runners = [pe for pe in participants("all", bundle.pe_mask) if pe in known.pes]
        """The PEs in the mask that may get here."""
        self.faults: list[Fault] = []
        """Each with its PE."""
        self.reasons: set[Reason] = set()
        self.departures: dict[Departure, int] = {}
        """With the first PE that needs each."""
        self.asked = dict.fromkeys(known.pes, 0)
        """By PE, the bytes that its destinations are known to take."""
        self._own_ranges = False
        self._readings: dict[int, sources.Reading] = {}
        self._by_rows = False

    def judge(self, operation: Operation) -> None:
        if self.bundle.pe_mask == 0:
            return
        self._own_ranges = Trait.own_ranges in operation.traits
        self._by_rows = operation.bindings.by_rows(self.bundle)
        try:
            self._readings.update(self._read(operation))
        except Unimplemented:
            self.reasons.add(Reason.unimplemented)
            self.known = Knowledge(self.known.pes)
            for hand in Hand:
                self.known = self.known.without(hand)
            return
        with self._trying(self.runners):
            generations.require_reversible(operation, self.bundle)
        with self._trying(self.runners):
            shared.require_assembly(self.bundle)
        self.reasons |= set() if self.runners else {Reason.pe}
        for pe, (faults, reasons, review) in self._readings.items():
            self.faults += [evolve(each, pe=pe) for each in faults]
            self.reasons |= reasons
            self.departures = dict.fromkeys(review.departures, pe) | self.departures
        self._free()
        self._write({pe: writers.targets(each.bundle) for pe, each in self._arrivals.items()})
        calls = {pe: each.review.call for pe, each in self._readings.items()}
        self.faults = [of_writer(x, c) if (c := calls.get(x.pe or 0)) else x for x in self.faults]

    @property
    def reviews(self) -> tuple[Review, ...]:
        return tuple(each.review for each in self._readings.values())

    def judge_the_rest(self, operation: Operation) -> None:
        """For a header with a command that is refused: the rules that do not depend on it."""
        if self.bundle.pe_mask == 0:
            return
        with suppress(Unimplemented):
            for pe, reading in self._read(operation):
                self.faults += [evolve(each, pe=pe) for each in reading.faults]

    def _read(self, operation: Operation) -> Iterator[tuple[int, sources.Reading]]:
        visits = [self._arrivals[pe] for pe in self.runners]
        return sources.read(operation, visits, self.known.shared, self._doubted, self._allowed)

    def pass_over(self) -> None:
        """For a header that is refused. Its destinations still take names."""
        for target in writers.targets(self.bundle):
            place, pes = target.place, self.known.pes
            if target.assemble or not isinstance(place, Hand) or may_not_push(self.bundle):
                self.known = self.known.without(place)
            else:
                pushed = {pe: each.pushed(place, Held(site=self.site)) for pe, each in pes.items()}
                self.known = evolve(self.known, pes=pushed)

    @contextmanager
    def _trying(self, pes: Sequence[int]) -> Iterator[None]:
        try:
            yield
        except Trap as trap:
            self.faults += [evolve(trap.fault, pe=pe) for pe in pes]

    def _free(self) -> None:
        """A tile that the bundle also names with `.reuse` stays."""
        bundle, pes, tiles = self.bundle, dict(self.known.pes), dict(self.known.shared)
        for pe, reading in self._readings.items() if bundle.last_uses else ():
            spent = [n for n in bundle.last_uses if n != reading.review.kept]
            kept = [name for n, name in enumerate(bundle.sources) if n not in spent]
            for name in {bundle.sources[n] for n in spent}.difference(kept):
                pes[pe] = pes[pe].replaced(name, pes[pe].held(name).freed(self.site))
        for shared_id in last_use.shared(bundle, self.runners):
            # A Shared tile that is not known may be unpublished, and then nothing frees it.
            if "capacity_bytes" in tiles.get(shared_id, Held()).tile:
                tiles[shared_id] = tiles[shared_id].freed(self.site)
        self.known = evolve(self.known, pes=pes, shared=tiles)

    def _write(self, by_pe: Mapping[int, Sequence[Target]]) -> None:
        bundle, before = self.bundle, self.known
        absent = any(
            "capacity_bytes" not in before.shared.get(n, Held()).tile for n in bundle.shared_ids[0]
        )
        for ordinal, target in enumerate(writers.targets(bundle)):
            own = {pe: each[ordinal] for pe, each in by_pe.items()}
            results = self._results(ordinal, target)
            siblings = [
                x
                for hand, x in zip(bundle.hands, bundle.assembles, strict=True)
                if hand is target.place
            ]
            if absent and may_not_push(bundle):
                self.known = self.known.without(target.place)
            elif target.named:
                self._write_named(own, results)
            elif len(siblings) > 1 and not bundle.named_parents and any(siblings):
                self.reasons.add(Reason.generation)
                self.known = self.known.without(target.place)
            elif isinstance(target.place, Hand):
                self._write_local(target.place, own, results)
            else:
                self._write_shared(target.place, own, results)

    def _results(self, ordinal: int, target: Target) -> dict[int, Held]:
        """What each PE is to hold, even one that computes nothing."""
        reviews = {pe: each.review for pe, each in self._readings.items()}
        working = [pe for pe, each in reviews.items() if each.takes_part]
        tiles = {
            pe: each.results[ordinal] for pe, each in reviews.items() if each.results[ordinal:]
        }
        # Each PE of a cooperative product allocates alone, but their fragments are one tile.
        mask: Known = {}
        if any(each.get("pe_mask") == target.mask for each in tiles.values()):
            mask = {"pe_mask": target.mask}
        elif working and len(reviews) == target.mask.bit_count():
            settled = all(each.takes_part is not None for each in reviews.values())
            mask = {"pe_mask": sum(map(pe_bit, working))} if settled else {}
        results, last = {}, None
        for pe in self.known.pes:
            own, charge = tiles.get(pe, {}), target.size if pe in working else 0
            if (own, charge) != last:
                last = own, charge
                tile = {name: part for name, part in own.items() if name != "pe_mask"}
                # Whether an element is defined depends on data, so no rule on that is broken.
                held = Held({**tile, **mask, "contents_defined": True}, charge, self.site)
            results[pe] = held
        return results

    def _write_local(
        self, hand: Hand, targets: Mapping[int, Target], results: Mapping[int, Held]
    ) -> None:
        def write(
            local: Local, target: Target, result: Held, offset: int | None
        ) -> tuple[Local, writers.Written]:
            written = writers.write(local.generations, target, result, offset)
            if written.generations is not local.generations:
                local = evolve(local, generations=written.generations)
            return local.pushed(hand, written.tile) if target.publishes else local, written

        # A PE that computes nothing only follows the life cycle, as its offset means nothing.
        offsets = {
            pe: offset_of(each.assemble, pe) if each.assemble and results[pe].charge else None
            for pe, each in targets.items()
        }
        known, pes = self.known, {}
        for pe, (local, written) in for_each_pe(
            write, known.pes, targets, results, offsets
        ).items():
            pes[pe], result = local, results[pe]
            if result.charge:
                self._count(written, [pe])
                self.asked[pe] += targets[pe].takes if "capacity_bytes" in result.tile else 0
        self.known = Knowledge(pes, known.shared, known.generations)

    def _write_named(self, targets: Mapping[int, Target], results: Mapping[int, Held]) -> None:
        pes, name = {}, self.bundle.parent
        for pe, local in self.known.pes.items():
            target, result = targets[pe], results[pe]
            assert target.assemble and isinstance(target.place, Hand)
            parent = Held() if name is None else local.held(name)
            offset = offset_of(target.assemble, pe) if result.charge else None
            called = target.name if name is None else str(name)
            written = writers.write_named(local.generations, called, parent, target, result, offset)
            if result.charge:
                self._count(written, [pe])
                self.asked[pe] += target.takes if "capacity_bytes" in result.tile else 0
            if name is None:
                pes[pe] = local.pushed(target.place, written.tile)
            else:  # a PE outside the mask keeps its part as it is, until LAST
                changed = result.charge or target.assemble.last
                pes[pe] = local.replaced(name, written.tile) if changed else local
        self.known = evolve(self.known, pes=pes)

    def _write_shared(
        self, shared_id: int, targets: Mapping[int, Target], results: Mapping[int, Held]
    ) -> None:
        known, runners = self.known, self.runners
        if not runners or any(fault.rule is shared.STANDALONE for fault in self.faults):
            self.known = known.without(shared_id)
            return
        if self._own_ranges and len(runners) > 1:
            self._write_in_turn(shared_id, targets, results)
            return
        target, tile, offset = targets[runners[0]], results[runners[0]].tile, None
        for pe in runners[1:]:
            with self._trying([pe] if known.pes[runners[0]].sure else []):
                shared.require_one_descriptor(target.name, {runners[0]: tile, pe: results[pe].tile})
            tile = common(tile, results[pe].tile)
        if target.assemble and self._by_rows:
            # The PEs stand at bundles of their own, in an order that only a run can follow.
            self.known = known.without(shared_id)
            return
        if target.assemble:
            offset = self._common_offset(targets)
            if "valid_rows" in tile and "valid_columns" in tile:
                with self._trying(runners):
                    shared.require_elements(
                        target.name, Shape(tile["valid_rows"], tile["valid_columns"])
                    )
        elif old := known.shared.get(shared_id):
            try:
                shared.require_unchanged(target.name, old.tile, tile)
                if "pe_mask" in old.tile:
                    tile = {**tile, "pe_mask": old.tile["pe_mask"]}
            except Trap as trap:
                self.faults += [evolve(trap.fault, pe=pe, made=old.site) for pe in runners]
        written = writers.write(
            known.generations, target, Held(tile, target.size, self.site), offset
        )
        self._count(written, runners)
        tiles = {**known.shared, shared_id: written.tile} if target.publishes else known.shared
        self.known = Knowledge(known.pes, tiles, written.generations)

    def _write_in_turn(
        self, shared_id: int, targets: Mapping[int, Target], results: Mapping[int, Held]
    ) -> None:
        known, (assemble, *_) = self.known, (each.assemble for each in targets.values())
        self.known, opened = known.without(shared_id), known.generations
        everyone = participants("all", self.bundle.pe_mask)
        if not (assemble and assemble.init and all(known.pes[pe].sure for pe in self.runners)):
            self.reasons.add(Reason.generation)
        elif len(self.runners) == len(everyone):
            for pe, step in zip(everyone, shared.in_turn(assemble, len(everyone)), strict=True):
                own = targets[pe]
                offset = offset_of(own.assemble or assemble, pe)
                written = writers.write(opened, own._replace(assemble=step), results[pe], offset)
                self._count(written, [pe])
                if written.fault:
                    return
                opened = written.generations
            tile = evolve(written.tile, charge=targets[pe].takes)
            tiles = {**known.shared, shared_id: tile} if assemble.last else known.shared
            self.known = Knowledge(known.pes, tiles, opened)

    def _common_offset(self, targets: Mapping[int, Target]) -> int | None:
        modifiers = {pe: each for pe in self.runners if (each := targets[pe].assemble)}
        given = {pe: at for pe, x in modifiers.items() if (at := offset_of(x, pe)) is not None}
        first = next(iter(given), 0)
        for pe, offset in given.items():
            with self._trying([pe] if self.known.pes[first].sure else []):
                pair = {first: given[first], pe: offset}
                shared.require_one_offset(targets[pe].name, modifiers[pe], pair)
        return given[first] if len(set(given.values())) == 1 and first == self.runners[0] else None

    def _count(self, written: writers.Written, pes: Sequence[int]) -> None:
        if written.reason:
            self.reasons.add(written.reason)
        if written.fault:
            self.faults += [evolve(written.fault, pe=pe) for pe in pes]


def may_not_push(bundle: Bundle) -> bool:
    """A move from a Shared tile that is not published has no effect."""
    assert isinstance(bundle.start, Start)
    return bool(bundle.shared_sources) and bundle.start.family is not Family.CUBE
