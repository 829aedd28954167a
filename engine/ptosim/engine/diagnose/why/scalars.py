"""What a scalar instruction wrote, and the link for one of its results."""

from collections.abc import Iterable
from typing import NamedTuple

from ptosim.engine.diagnose.history.commits import accesses
from ptosim.engine.diagnose.history.events import NEWEST, Executed, Moved
from ptosim.engine.diagnose.why.links import MEMORY, Ingredient, Link, Maker, Value
from ptosim.engine.diagnose.why.places import InMemory, InRegister, ValuePlace
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.registers import QUEUE_DEPTH, SOURCE_NAMES, SP, WORD_MASK
from ptosim.engine.scalar.families.agu import ACCESSES
from ptosim.engine.scalar.op import NEXT_PC, Reach
from ptosim.engine.state.scalars import DISCARD, PC


class Output(NamedTuple):
    number: int
    """Among the instruction's `writes`, or among what it `moved`."""
    nibbles: tuple[int, ...] = ()
    """Those that are wanted of a store."""


def outputs(event: Executed, place: ValuePlace) -> tuple[list[Output], bool]:
    """What the instruction put in a place, and whether nothing earlier is left there."""
    if isinstance(place, InRegister) and place.pe == event.pe:
        for number, (destination, _) in reversed(list(enumerate(event.writes()))):
            newest = NEWEST.get(destination, destination)
            if place.slot == newest:
                return [Output(number)], True
            if destination < 0 and newest < place.slot < newest + QUEUE_DEPTH:
                place.slot -= 1
    elif isinstance(place, InMemory) and event.moved:
        found = []
        for number, (act, address, length, _) in reversed(list(enumerate(event.moved))):
            covered = tuple(x for x in place.nibbles if 0 <= x // 2 - address < length)
            if act == "store" and covered:
                found.append(Output(number, covered))
                place.nibbles = [each for each in place.nibbles if each not in covered]
        return found, not place.nibbles
    return [], False


def maker_of(event: Executed) -> Maker:
    return Maker(event.op.command, event.pe, event.site)


def link_of(event: Executed, output: Output, wanted: Value) -> Link:
    """`wanted` is what a later reader made of it. Its type holds for all that was only moved."""
    if output.nibbles:
        return _store(event, output, wanted)
    op, writes = event.op, event.writes()
    (destination, word), last = writes[output.number], output.number == len(writes) - 1
    loads, access = [each for each in event.moved if each.act == "load"], ACCESSES.get(op.meaning)
    if destination in event.frame and loads:
        ingredients = [_loaded(loads[event.frame.index(destination)], wanted.data_type)]
    elif op.destination == NEXT_PC or (op.reach == Reach.program and destination != op.destination):
        ingredients = _registers(event, [SP] if destination == SP else [])
    elif access and access.gives_address and last and destination == op.destination:
        ingredients = _registers(event, (op.left, op.right))
    elif loads:
        load = loads[-1] if last and destination == op.destination else loads[0]
        ingredients = [_loaded(load, wanted.data_type), *_address(event)]
    else:
        ingredients = _registers(event, (op.left, op.right, op.third, op.fourth))
    return Link(maker_of(event), _typed(_name(destination), word, wanted.data_type), ingredients)


def summary_of(event: Executed) -> Link:
    """Any instruction, with all the registers that it read. Its result is its last, if any."""
    op, writes = event.op, event.writes()
    stores = [each for each in accesses(event) if each.act == "store" and each.length <= 8]
    result = Value("pc", event.after[PC] & WORD_MASK)
    if stores:
        result = Value(MEMORY, stores[-1].word, address=stores[-1].address)
    elif writes:
        result = Value(_name(writes[-1][0]), writes[-1][1])
    loads = [_loaded(each, None) for each in event.moved if each.act == "load"]
    ingredients = _registers(
        event, (op.left, op.right, op.third, op.fourth, SP if event.frame else 0)
    )
    return Link(maker_of(event), result, [*loads, *ingredients])


def _name(destination: int) -> str:
    return SOURCE_NAMES[NEWEST.get(destination, destination)].removesuffix("#1")


def _store(event: Executed, output: Output, wanted: Value) -> Link:
    op, store = event.op, event.moved[output.number]
    loads = [each for each in event.moved if each.act == "load"]
    data_type = wanted.data_type if _fits(store, wanted.data_type) else None
    result = Value(MEMORY, store.word, data_type, address=store.address)
    if store.length > 8:  # only the part that is wanted
        whole = wanted.data_type and len(output.nibbles) == wanted.data_type.bits // 4
        part = (wanted.bits, wanted.data_type) if whole else (None, None)
        result = Value(MEMORY, *part, address=output.nibbles[0] // 2)
    if event.frame or op.meaning in ACCESSES:
        register = (event.frame or (op.third, op.fourth))[output.number]
        ingredients = _registers(event, [register], data_type)
        if not event.frame:
            ingredients += _address(event)
    elif loads and loads[0].address != store.address:
        distance = loads[0].address - store.address
        place = InMemory([each + 2 * distance for each in output.nibbles])
        value = Value(MEMORY, result.bits, result.data_type, address=place.address)
        ingredients = [Ingredient(MEMORY, value, place)]
    else:
        ingredients = [_loaded(each, data_type) for each in loads]
        ingredients += _registers(event, (op.left, op.right, op.third, op.fourth))
    return Link(maker_of(event), result, ingredients)


def _fits(moved: Moved, data_type: DataType | None) -> bool:
    return bool(data_type and data_type.bits == 8 * moved.length)


def _typed(name: str, word: int, data_type: DataType | None) -> Value:
    return Value(name, word & data_type.ones if data_type else word, data_type)


def _loaded(load: Moved, data_type: DataType | None) -> Ingredient:
    read_as = data_type if _fits(load, data_type) else None
    value = Value(MEMORY, load.word, read_as, address=load.address)
    return Ingredient(MEMORY, value, InMemory.of(load.address, 8 * min(load.length, 8)))


def _address(event: Executed) -> list[Ingredient]:
    ingredients = _registers(event, (event.op.left, event.op.right))
    for each in ingredients:
        each.role, each.steers = "address", True
    return ingredients


def _registers(
    event: Executed, slots: Iterable[int], data_type: DataType | None = None
) -> list[Ingredient]:
    """Neither `zero` nor the PC came from anywhere."""
    return [
        Ingredient(
            "operand",
            _typed(SOURCE_NAMES[slot], event.before[slot] & WORD_MASK, data_type),
            InRegister(event.pe, slot),
        )
        for slot in dict.fromkeys(slots)
        if 0 < slot < DISCARD
    ]
