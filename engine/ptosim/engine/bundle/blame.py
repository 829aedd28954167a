"""A rule speaks of operands. Only the commit knows the PE, and the tile that an operand was."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from attrs import evolve

from ptosim.engine.bundle.operation import Operation, View
from ptosim.engine.bundle.part import Part
from ptosim.engine.isa.registers import TileName
from ptosim.engine.state.fault import Fault, Trap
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
    """Say which tiles the other sources are, if the finding compares the operand with them."""
    sentences = [fault.cause] if fault.cause else []
    for ordinal in (each.slot for each in fault.others if each.slot < len(sources)):
        site = file.sites[file.resolve(sources[ordinal])]
        made = f", made at {site}" if site else ""
        sentences.append(f"source{ordinal} is {file.spelled(sources[ordinal])}{made}.")
    return evolve(fault, cause=" ".join(sentences) or None)


def on_source(fault: Fault, part: Part, ordinal: int) -> Fault:
    return on_tile(fault, part.file, part.bundle.sources[ordinal])


def in_bundle(fault: Fault, state: State, operation: Operation, part: Part) -> Fault:
    fault, bundle = evolve(fault, pe=part.pe), part.bundle
    if part.sources:
        fault = with_others(fault, part.file, bundle.sources)
    if not (operand := fault.place):
        return fault
    slot = operand.slot - len(bundle.sources)
    ordinal = slot - len(bundle.shared_sources)
    if slot < 0:
        if operand.slot in bundle.views and fault.actual:
            # The program knows only the view's parent, so say what the operation saw of it.
            copy = "" if operation.view(operand.role) is View.cube else "'s RowMajor copy"
            fault = evolve(fault, actual=f"{fault.actual} in its B.SUBVIEW{copy}")
        return on_source(fault, part, operand.slot) if part.sources else fault
    if ordinal < 0:
        held = state.shared.tiles.get(bundle.shared_ids[0][slot])
        return evolve(fault, made=held and held.site)
    if ordinal < len(part.destinations):
        hand = f"hand {bundle.hands[ordinal]}"
        return evolve(fault, register=part.destinations[ordinal], tile=hand)
    return fault
