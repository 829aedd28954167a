"""A rule speaks of operands. Only the commit knows the PE, and the tile that an operand was."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from attrs import evolve

from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.facts import Fact
from ptosim.engine.bundle.header import OPERATION, Input
from ptosim.engine.bundle.operation import Operation, View
from ptosim.engine.bundle.part import Part
from ptosim.engine.bundle.verdicts import cause
from ptosim.engine.isa.registers import TileName
from ptosim.engine.state.fault import Fault, Trap
from ptosim.engine.state.site import Site
from ptosim.engine.state.state import State
from ptosim.engine.state.tile_file import TileFile


@contextmanager
def blaming(part: Part) -> Iterator[None]:
    try:
        yield
    except Trap as trap:
        raise Trap(evolve(trap.fault, pe=part.pe)) from None


def on_tile(fault: Fault, file: TileFile, name: TileName) -> Fault:
    register = file.resolve(name)
    return evolve(fault, register=register, tile=file.spelled(name), made=file.sites[register])


def with_others(fault: Fault, file: TileFile, sources: Sequence[TileName]) -> Fault:
    def source(ordinal: int) -> tuple[str, Site | None]:
        return file.spelled(sources[ordinal]), file.sites[file.resolve(sources[ordinal])]

    return naming_others(fault, len(sources), source)


def naming_others(
    fault: Fault, count: int, source: Callable[[int], tuple[str, Site | None]]
) -> Fault:
    """If it compares its operand with other sources, add the name and maker that `source` gives."""
    sentences = [fault.cause] if fault.cause else []
    for ordinal in (each.slot for each in fault.others if each.slot < count):
        name, site = source(ordinal)
        made = f", made at {site}" if site else ""
        sentences.append(f"source{ordinal} is {name}{made}.")
    return evolve(fault, cause=" ".join(sentences) or None)


def in_view(fault: Fault, operation: Operation, bundle: Bundle) -> Fault:
    """The program knows only a view's parent, so say what the operation saw of it."""
    if not (fault.place and fault.place.slot in bundle.views and fault.actual):
        return fault
    copy = "" if operation.view(fault.place.role) is View.cube else "'s RowMajor copy"
    return evolve(fault, actual=f"{fault.actual} in its B.SUBVIEW{copy}")


def on_source(fault: Fault, part: Part, ordinal: int) -> Fault:
    return on_tile(fault, part.file, part.bundle.sources[ordinal])


def with_cause(
    fault: Fault, state: State, operation: Operation, part: Part, facts: Sequence[Fact[Any]]
) -> Fault:
    """Say where the header got these values, for a fault that no check has found."""
    gprs = dict(enumerate(state.scalars[part.pe].gprs))
    call = Call(operation, part.pe, part.bundle, [x.descriptor for x in part.tiles], gprs=gprs)
    return evolve(fault, cause=fault.cause or cause(call, [OPERATION, *facts]))


def in_bundle(fault: Fault, state: State, operation: Operation, part: Part) -> Fault:
    fault, bundle = evolve(fault, pe=part.pe), part.bundle
    if fault.address is not None:
        fault = with_cause(fault, state, operation, part, [*map(Input, operation.gprs)])
    if part.sources:
        fault = with_others(fault, part.file, bundle.sources)
    if not (operand := fault.place):
        return fault
    slot = operand.slot - len(bundle.sources)
    ordinal = slot - len(bundle.shared_sources)
    if slot < 0:
        fault = in_view(fault, operation, bundle)
        return on_source(fault, part, operand.slot) if part.sources else fault
    if ordinal < 0:
        held = state.shared.tiles.get(bundle.shared_ids[0][slot])
        return evolve(fault, made=held and held.site)
    if ordinal < len(part.destinations):
        hand = f"hand {bundle.hands[ordinal]}"
        return evolve(fault, register=part.destinations[ordinal], tile=hand)
    return fault
