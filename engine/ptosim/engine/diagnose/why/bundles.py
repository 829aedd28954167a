"""What a tile bundle wrote, and the link for one element of it."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ptosim.engine import numerics
from ptosim.engine.bundle import lineage, views
from ptosim.engine.bundle.lineage import Elements, Kept, Scalar, Term
from ptosim.engine.bundle.modifiers import latched_offset
from ptosim.engine.bundle.roles import MASK
from ptosim.engine.bundle.run import Run
from ptosim.engine.diagnose.history.events import Bundled
from ptosim.engine.diagnose.history.names import gprs_of, operand_names
from ptosim.engine.diagnose.history.values import Spread, number_of
from ptosim.engine.diagnose.why.links import MEMORY, Element, Ingredient, Link, Maker, Value
from ptosim.engine.diagnose.why.places import InMemory, InRegister, InTile, InTurn, ValuePlace
from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import StorageKind
from ptosim.engine.isa.registers import GPR_NAMES, WORD_MASK, size_bytes
from ptosim.engine.state.access import Access
from ptosim.engine.state.descriptor import Descriptor
from ptosim.engine.state.parent import in_writer
from ptosim.engine.state.tile import Tile

STORED, TO_GPR = -1, -2


class Output(NamedTuple):
    """One element that a run gave."""

    run: Run
    ordinal: int
    """Of a destination, or STORED or TO_GPR."""
    element: Element
    address: int | None = None


def outputs(event: Bundled, place: ValuePlace) -> tuple[list[Output], bool]:
    """What the bundle put in a place, and whether nothing earlier is left there."""
    step = event.step
    match place:
        case InMemory():
            return _stored(event, place), not place.nibbles
        case InTile(pe=None) if place.number in step.shared_destinations:
            found = _in_shared(event, place)
        case InTile(pe=int(pe)) if pe in step.parts and place.number in step.parts[pe].destinations:
            found = _in_local(event, place, pe)
        case InRegister(pe, slot):
            runs = (run for run in step.runs if run.pe == pe and run.gpr and run.gpr[0] == slot)
            found = [Output(run, TO_GPR, (0, 0)) for run in runs]
        case InTurn() if place.is_in(event):
            found = [_asked_for(event, place)]
        case _:
            found = []
    return found, bool(found)


def _run_of(event: Bundled, pe: int) -> Run:
    """Where one PE runs a dispatch, its results stand for the others'."""
    return next((run for run in event.step.runs if run.pe == pe), event.step.runs[0])


def results_of(run: Run) -> Sequence[Tile]:
    return run.tiles[len(lineage.sources_of(run)) :]


def _whole(place: InTile, descriptor: Descriptor) -> Element:
    if place.view:
        place.element, place.view = place.view(descriptor, place.element), None
    return place.element


def _in_local(event: Bundled, place: InTile, pe: int) -> list[Output]:
    part, run = event.step.parts[pe], _run_of(event, pe)
    for ordinal in (n for n, each in enumerate(part.destinations) if each == place.number):
        whole = part.results[ordinal].descriptor
        element: Element | None = _whole(place, whole)
        if part.writers and (writer := part.writers[ordinal]):
            piece = results_of(run)[ordinal].descriptor
            element = in_writer(whole, piece, writer.offset, *place.element)
        if element:
            return [Output(run, ordinal, element)]
    return []


def _in_shared(event: Bundled, place: InTile) -> list[Output]:
    """Readers see no writer before the last. One of those before it may have made the element."""
    step = event.step
    target = step.targets[step.shared_destinations.index(place.number)]
    if bool(target.assemble and not target.assemble.last) != place.building:
        return []
    place.building = bool(target.assemble)
    found = target.author({run.pe: run.tiles[-1] for run in step.runs}, _whole(place, target.whole))
    if not found:
        return []
    run = _run_of(event, found[0])
    return [Output(run, len(results_of(run)) - 1, found[1])]


def _stored(event: Bundled, place: InMemory) -> list[Output]:
    """A later PE's store, and a later row, lies over an earlier one."""
    found: dict[Output, None] = {}
    for run in reversed(event.step.runs):
        for access in (each for each in reversed(run.accesses) if each.kind == "store"):
            start, stop = access.bounds()
            for nibble in [each for each in place.nibbles if 2 * start <= each < 2 * stop]:
                if output := _covering(run, access, nibble):
                    found[output] = None
                    place.nibbles.remove(nibble)
    return list(found)


def _covering(run: Run, access: Access, nibble: int) -> Output | None:
    source, starts = run.plan.operands[0], access.starts()
    bits = source.data_type.bits if access.data is not None else 8 * access.length
    offsets = np.uint64(nibble // 2) - starts
    for row in reversed(np.flatnonzero(offsets < access.length).tolist()):
        column = (2 * int(offsets[row]) + nibble % 2) * 4 // bits
        if column < source.valid_columns:  # a row of four-bit elements may end in half a byte
            return Output(run, STORED, (row, column), int(starts[row]) + column * bits // 8)
    return None


def _asked_for(event: Bundled, place: InTurn) -> Output:
    run, (row, column) = _run_of(event, place.pe), place.element
    stores = [each for each in run.accesses if each.kind == "store"]
    if results := results_of(run):
        rows, columns = results[place.ordinal].descriptor.valid_shape
        output = Output(run, place.ordinal, place.element)
    elif stores:
        starts, bits = stores[0].starts(), run.plan.operands[0].data_type.bits
        rows, columns = len(starts), 8 * stores[0].length // bits
        address = int(starts[row]) + column * bits // 8 if row < rows else None
        output = Output(run, STORED, place.element, address)
    elif run.gpr:
        return Output(run, TO_GPR, (0, 0))
    else:
        raise InvalidInput("line", f"that {event.step.operation.name} has no result")
    if row >= rows or column >= columns:
        raise InvalidInput("element", f"that result is {rows}×{columns}, with no [{row},{column}]")
    return output


def maker_of(event: Bundled, run: Run) -> Maker:
    site = event.step.parts[run.pe].site
    return Maker(event.step.operation.name, run.pe, site, event.turns[run.pe])


def link_of(event: Bundled, output: Output) -> Link:
    run, ordinal, element, address = output
    reader = _Reader(event, run, element)
    if ordinal == TO_GPR:
        assert run.gpr
        result, terms = Value(GPR_NAMES[run.gpr[0]], run.gpr[1]), None
    elif ordinal == STORED:
        result, terms = Value(MEMORY, None, address=address), reader.terms(0)
    else:
        slot = len(lineage.sources_of(run)) + ordinal
        result = value_in(reader.names[slot], run.tiles[slot], element)
        made = result.bits is not None and _is_valid(run.tiles[slot], element)
        terms = reader.terms(ordinal) if made else []
    link = reader.link(result, terms)
    if ordinal == STORED and terms:
        stored = link.ingredients[0].value
        link.result = Value(MEMORY, stored.bits, stored.data_type, address=address)
    return link


def _is_valid(tile: Tile, element: Element) -> bool:
    return all(n < end for n, end in zip(element, tile.valid.shape, strict=True))


def value_in(name: str, tile: Tile, element: Element, read_as: DataType | None = None) -> Value:
    inside = all(n < end for n, end in zip(element, tile.bits.shape, strict=True))
    defined = inside and (tile.defined is None or tile.defined[element])
    bits = int(tile.bits[element]) if defined else None
    return Value(name, bits, read_as or tile.descriptor.data_type, element)


class _Reader:
    """Turns the terms of a lineage into ingredients."""

    def __init__(self, event: Bundled, run: Run, element: Element) -> None:
        self.event, self.run, self.element = event, run, element
        self.part, self.sources = event.step.parts[run.pe], lineage.sources_of(run)
        self.names, self.gprs = operand_names(self.part), gprs_of(event.step, run)
        self.exact = True

    def terms(self, ordinal: int) -> Sequence[Term] | None:
        """Only a mask reads a predicate bit by bit."""
        packed = (each for each in self.sources if each.storage_kind is StorageKind.Predicate)
        if any(each.role != MASK.name for each in packed):
            return None
        return lineage.of(self.run.plan.kernel)(self.run, ordinal, *self.element)

    def link(self, result: Value, terms: Sequence[Term] | None) -> Link:
        self.result, self.exact, products = result, terms is not None, None
        terms = list(self._everything() if terms is None else terms)
        if factors := [each for each in terms if isinstance(each, Elements) and each.factor]:
            with np.errstate(all="ignore"):
                left, right = (self._numbers(each).ravel().astype(float) for each in factors)
                products = Spread.of(multiplied := left * right)
            deciding = _deciding(multiplied)
            for each in factors:
                terms[terms.index(each)] = each._replace(chosen=deciding)
        ingredients = [each for each in map(self._ingredient, terms) if each]
        followed = {each.name for each in terms if isinstance(each, Scalar)}
        ingredients += (self._word(name, None, True) for name in self.gprs if name not in followed)
        if not self.exact and self.part.unnamed is not None:
            ingredients.append(Ingredient("kept", Value(str(self.part.unnamed), None), None))
        if not self.exact:
            loads = (each.bounds()[0] for each in self.run.accesses if each.kind == "load")
            ingredients += (Ingredient(MEMORY, Value(MEMORY, None, address=x), None) for x in loads)
        return Link(maker_of(self.event, self.run), result, ingredients, self.exact, products)

    def _everything(self) -> Iterator[Term]:
        for source in self.sources:
            rows, columns = self.run[source].valid.shape
            yield Elements(source.slot, range(rows), range(columns))
        yield from (Scalar(name) for name in self.run.scalars if name != "address")

    def _ingredient(self, term: Term) -> Ingredient | None:
        result, pe = self.result, self.run.pe
        match term:
            case Elements():
                return self._elements(term)
            case Scalar(name, data_type):
                return self._word(name, data_type, False) if name in self.gprs else None
            case Kept():
                value = Value(str(self.part.unnamed), result.bits, result.data_type, self.element)
                return Ingredient("kept", value, InTile(pe, self.part.sources[-1], self.element))
        assert result.data_type
        place = InMemory.of(term.address, result.data_type.bits, term.offset)
        value = Value(MEMORY, result.bits, result.data_type, address=place.address)
        return Ingredient(MEMORY, value, place)

    def _word(self, name: str, data_type: DataType | None, steers: bool) -> Ingredient:
        role, register, word = self.gprs[name]
        value = Value(GPR_NAMES[register], word & data_type.ones if data_type else word, data_type)
        # A dimension is read when its command runs, and the block's body may change it afterwards.
        held = name in self.run.scalars or self.event.registers[self.run.pe][register] == word
        place = InRegister(self.run.pe, register) if register and held else None
        return Ingredient(role, value, place, steers, origin="unknown" if register else "start")

    def _tile(self, term: Elements) -> Tile:
        if term.pe is None:
            return self.run.tiles[term.slot]
        return self.event.step.parts[term.pe].tiles[term.slot]

    def _numbers(self, term: Elements) -> NDArray[Any]:
        bits = self._tile(term).valid[np.ix_(*_region(term))]
        return numerics.decode(self.sources[term.slot].data_type, bits)

    def _elements(self, term: Elements) -> Ingredient | None:
        source, tile, (rows, columns) = self.sources[term.slot], self._tile(term), _region(term)
        if not (rows and columns):
            return None
        element, region, spread = (rows[0], columns[0]), None, None
        if len(rows) * len(columns) > 1:
            numbers, chosen = self._numbers(term), term.chosen
            if chosen is None:
                chosen = _deciding(numbers.ravel(), self.result)
            element = rows[chosen // len(columns)], columns[chosen % len(columns)]
            region, spread = (rows, columns), Spread.of(numbers)
        value = value_in(self.names[term.slot], tile, element, source.data_type)
        return Ingredient(source.role, value, self._place(term, element), False, region, spread)

    def _place(self, term: Elements, element: Element) -> InTile | None:
        pe = self.run.pe if term.pe is None else term.pe
        part, tile = self.event.step.parts[pe], self._tile(term)
        if (bound := part.tiles[term.slot].valid).shape != tile.valid.shape:
            if not (found := _locate(tile.valid, bound, element)):
                return None
            element = found
        bundle, number = part.bundle, term.slot - len(part.bundle.sources)
        if number < 0:
            place = InTile(pe, part.sources[term.slot], element)
            if view := bundle.views.get(term.slot):
                cut = latched_offset(view, pe), size_bytes(view.size_code)
                place.view = partial(views.in_local_parent, *cut)
            return place
        binding, view = bundle.shared_sources[number]
        place = InTile(None, binding.shared_id, element)
        if view:
            offset = self.event.registers[pe][view.register] + view.immediate & WORD_MASK
            place.view = partial(views.in_shared_parent, offset, size_bytes(view.size_code))
        return place


def _region(term: Elements) -> tuple[range, range]:
    rows, columns = (x if isinstance(x, range) else range(x, x + 1) for x in term[1:3])
    return rows, columns


def _deciding(numbers: NDArray[Any], result: Value | None = None) -> int:
    """One that equals the result, as a maximum does. Else the first NaN, or else the largest."""
    if result and result.bits is not None and result.data_type:
        equal = numbers == number_of(result.bits, result.data_type)
        if equal.any():
            return int(equal.argmax())
    return int(np.abs(numbers.astype(float)).argmax())


def _locate(piece: NDArray[Any], whole: NDArray[Any], element: Element) -> Element | None:
    """Where a check has cut one line from a source: the element in the source, if that is plain."""
    windows = np.lib.stride_tricks.sliding_window_view(whole, piece.shape)
    corners = np.argwhere((windows == piece).all(axis=(2, 3))).tolist()
    return (element[0] + corners[0][0], element[1] + corners[0][1]) if len(corners) == 1 else None
