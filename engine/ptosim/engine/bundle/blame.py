"""A rule speaks of operands. Only the commit knows the PE, and the tile that an operand was."""

from collections.abc import Callable, Sequence

from attrs import evolve

from ptosim.engine.bundle import parent_rules, shared, shared_rows
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.header import DATA_TYPE, DIMENSIONS, OPERATION, Input
from ptosim.engine.bundle.modifiers import sum_in_words
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.part import Part
from ptosim.engine.bundle.verdicts import cause
from ptosim.engine.isa.registers import GPR_NAMES, TileName, size_bytes
from ptosim.engine.state import parent
from ptosim.engine.state.fault import Fault, Trap
from ptosim.engine.state.site import Site
from ptosim.engine.state.state import State
from ptosim.engine.state.tile_file import TileFile

_ON_WRITERS = (
    *(parent.WRITERS_AGREE, parent.SAME_PES, parent.PARENT_SHAPE, parent_rules.CUBE_WRITER),
    *(shared.SAME_DESCRIPTOR, shared.PES_AGREE, shared.EMPTY_WRITER, shared_rows.ROWS),
)


def on_pe(trap: Trap, part: Part) -> Trap:
    return Trap(evolve(trap.fault, pe=part.pe))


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


def in_views(fault: Fault, call: Call) -> Fault:
    """The program knows only a view's parent, so say what the operation saw of it, and why."""
    bundle = call.bundle
    of_shared = enumerate((view for _, view in bundle.shared_sources), len(bundle.sources))
    views = {**bundle.views, **dict(of_shared)}
    for place in filter(None, (fault.place, *fault.others)):
        if not (view := views.get(place.slot)):
            continue
        if place is fault.place and fault.actual and not place.shared:
            copy = "'s RowMajor copy" if call.is_copied(place.slot, place.role) else ""
            fault = evolve(fault, actual=f"{fault.actual} in its B.SUBVIEW{copy}")
        # A Shared view reads its register when the bundle commits.
        local_word = view.latched[call.pe] if view.latched else None
        word = call.gprs.get(view.register) if place.shared else local_word
        start = str(view.immediate)
        if view.register:
            start = GPR_NAMES[view.register] if word is None else sum_in_words(view, word)
        size = size_bytes(view.size_code)
        fault = fault.because(f"The view of {place.name} has {size} bytes, at cell {start}.")
    return fault


def on_source(fault: Fault, part: Part, ordinal: int) -> Fault:
    return on_tile(fault, part.file, part.bundle.sources[ordinal])


def of_writer(fault: Fault, call: Call) -> Fault:
    """No check finds that a result does not suit its parent, so say how the header shaped it."""
    if fault.rule not in _ON_WRITERS or (fault.rule is shared.PES_AGREE and fault.cause):
        return fault
    return fault.because(cause(call, [OPERATION, *DIMENSIONS, DATA_TYPE]))


def in_commit(fault: Fault, operation: Operation, part: Part) -> Fault:
    """`of_writer`, for the PE that the fault names."""
    return of_writer(fault, _call(operation, part))


def _call(operation: Operation, part: Part, gprs: Sequence[int] = ()) -> Call:
    tiles = [each.descriptor for each in part.tiles]
    return Call(operation, part.pe, part.bundle, tiles, gprs=dict(enumerate(gprs)))


def in_bundle(fault: Fault, state: State, operation: Operation, part: Part) -> Fault:
    fault, bundle = evolve(fault, pe=part.pe), part.bundle
    call = _call(operation, part, state.scalars[part.pe].gprs)
    if fault.address is not None and not fault.cause:
        fault = fault.because(cause(call, [OPERATION, *map(Input, operation.gprs)]))
    fault = in_views(fault, call)
    if part.sources:
        fault = with_others(fault, part.file, bundle.sources)
    if not (operand := fault.place):
        return fault
    slot = operand.slot - len(bundle.sources)
    ordinal = slot - len(bundle.shared_sources)
    if slot < 0:
        return on_source(fault, part, operand.slot) if part.sources else fault
    if ordinal < 0:
        held = state.shared.tiles.get(bundle.shared_ids[0][slot])
        return evolve(fault, made=held and held.site)
    if ordinal < len(part.destinations):
        hand = f"hand {bundle.hands[ordinal]}"
        return evolve(fault, register=part.destinations[ordinal], tile=hand)
    return fault
