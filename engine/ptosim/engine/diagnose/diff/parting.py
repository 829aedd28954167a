"""Two runs side by side: whether they differ, at which bundle first, and in what."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from attrs import evolve

from ptosim.engine.asm import format_command
from ptosim.engine.bundle.lineage import sources_of
from ptosim.engine.bundle.run import Run
from ptosim.engine.diagnose.diff import matching, registers
from ptosim.engine.diagnose.diff.flow import Flow, Node
from ptosim.engine.diagnose.diff.outputs import differing
from ptosim.engine.diagnose.history.events import Bundled
from ptosim.engine.diagnose.history.names import gprs_of, operand_names
from ptosim.engine.diagnose.why.bundles import results_of
from ptosim.engine.diagnose.why.links import MEMORY, Element, Ingredient, Link, Value
from ptosim.engine.diagnose.why.places import InMemory, ValuePlace
from ptosim.engine.diagnose.why.walk import Depth, explain
from ptosim.engine.isa.commands import ScalarBinding, SharedBinding, TileBinding
from ptosim.engine.isa.registers import GPR_NAMES, word_text
from ptosim.engine.run.image import symbol_at
from ptosim.engine.state.tile import Tile

_T = TypeVar("_T")

_SCRATCH = "All the memory that differs was loaded again, so it may be only scratch."
NAMES = "A", "B"
_DEPTH = Depth(turns=64, addresses=True, links=1000, tiles=False)


class Parting(NamedTuple):
    cause: str
    links: Sequence[Link | None] = (None, None)
    details: Sequence[str] = ()
    """Sentences."""


def part(flows: Sequence[Flow], only: Sequence[Sequence[range]], tiles: bool) -> Parting | None:
    """Of two flows. With `tiles`, a result that nothing reads is an output too."""
    sides = (1, 0), (0, 1)
    memory = {own: differing(flows[own], flows[other], only[own]) for own, other in sides}
    if any(each and each.final for each in memory.values()):
        memory = {own: each for own, each in memory.items() if each and each.final}
    for own, other in sides:
        stored = memory.get(own)
        outputs = [*(stored.writers if stored else ()), *(flows[own].unread() if tiles else ())]
        if node := matching.first_novel(flows[own], flows[other], outputs):
            found = _at_bundle(flows, own, node)
            scratch = not (tiles or only[own] or any(x and x.final for x in memory.values()))
            return found._replace(details=[*found.details, _SCRATCH]) if scratch else found
    for own, stored in memory.items():
        if stored:
            addresses = _a_then_b(own, stored.address, stored.counterpart)
            links = [_link(x, InMemory.of(at, 8)) for x, at in zip(flows, addresses, strict=True)]
            where = symbol_at(flows[0].image, addresses[0]) or hex(addresses[0])
            cause = f"Memory differs at {where}, but no bundle's result is the cause."
            return Parting(cause, links, ["These are the last stores to it."])
    return None


def _a_then_b(own: int, ours: _T, theirs: _T) -> list[_T]:
    return [ours, theirs] if own == 0 else [theirs, ours]


def _at_bundle(flows: Sequence[Flow], own: int, node: Node) -> Parting:
    ours, theirs = flows[own], flows[1 - own]
    if not (other := matching.match(node, ours, theirs)):
        links = _a_then_b(own, _link(ours, node.place), None)
        cause = f"{NAMES[own]}'s {node.operation} at {node.site} has no match in {NAMES[1 - own]}"
        cause += ", which faults." if theirs.end.machine.last_fault else "."
        return Parting(cause, links)
    pair = node, other
    while (earlier := matching.to_the_root(*pair, ours, theirs)) != pair:
        pair = earlier
    a, b = map(_Side.of, flows, _a_then_b(own, *pair))
    ordinal, element, extent = _first_difference(a, b)
    links = [_link(x.flow, evolve(x.node.place, element=element, ordinal=ordinal)) for x in (a, b)]
    cause = f"The first result that differs is that of {a.node.site} in A and {b.node.site} in B."
    roots = registers.roots(flows, [each for each in links if each]) if all(links) else ()
    return Parting(cause, links, [*_reasons(a, b), *roots, *extent])


def _link(flow: Flow, place: ValuePlace) -> Link | None:
    subject = Ingredient("", Value(MEMORY, None), place)
    return next(iter(explain(flow.history, subject, _DEPTH).links), None)


class _Side(NamedTuple):
    flow: Flow
    node: Node
    event: Bundled
    run: Run

    @classmethod
    def of(cls, flow: Flow, node: Node) -> "_Side":
        place = node.place
        events = flow.history.backward(lambda first, last: bool(place.written(first, last)))
        event = next(x for x in events if isinstance(x, Bundled) and place.is_in(x))
        return cls(flow, node, event, next(x for x in event.step.runs if x.pe == node.pe))

    @property
    def results(self) -> Sequence[Tile]:
        """A store's is what it stores."""
        return results_of(self.run) or self.run.tiles[:1]

    def loops(self, slot: int) -> bool:
        """Whether the line that made a source has several turns."""
        makers = (self.flow.nodes[each] for each in self.node.producers[slot][-1:])
        return any(self.flow.end.turns[each.pe, each.site] > 1 for each in makers)

    def source(self, slot: int, looped: bool) -> str:
        name = operand_names(self.event.step.parts[self.node.pe])[slot]
        if not (makers := self.node.producers[slot]):
            return f"the given {name}"
        maker = self.flow.nodes[makers[-1]]
        turn = f" turn {maker.turn}" if looped else ""
        return f"{name} from {maker.site}{turn} ({maker.operation})"

    def scalars(self) -> dict[str, tuple[str, str]]:
        """By role, a register and its value."""
        return {
            role: (GPR_NAMES[n], symbol_at(self.flow.image, word) or word_text(word))
            for role, n, word in gprs_of(self.event.step, self.run).values()
        }

    def header(self) -> list[str]:
        """Without its bindings, whose names make no difference."""
        bundle, revision = (
            self.event.step.parts[self.node.pe].bundle,
            self.flow.end.machine.revision,
        )
        commands = bundle.start, *bundle.commands
        kept = (
            x for x in commands if not isinstance(x, TileBinding | SharedBinding | ScalarBinding)
        )
        return [format_command(each, revision) for each in kept]


def _first_difference(a: _Side, b: _Side) -> tuple[int, Element, list[str]]:
    for ordinal, (one, other) in enumerate(zip(a.results, b.results, strict=False)):
        kinds = [f"{x.descriptor.data_type} {x.descriptor.valid_shape}" for x in (one, other)]
        rows, columns = map(min, one.valid.shape, other.valid.shape)
        unlike = np.argwhere(one.valid[:rows, :columns] != other.valid[:rows, :columns])
        row, column = unlike[0].tolist() if len(unlike) else (0, 0)
        if kinds[0] != kinds[1]:
            return ordinal, (row, column), [f"The result is {kinds[0]} in A and {kinds[1]} in B."]
        if len(unlike):
            return (
                ordinal,
                (row, column),
                [f"{len(unlike)} of its {rows * columns} elements differ."],
            )
    return 0, (0, 0), []


def _reasons(a: _Side, b: _Side) -> Iterator[str]:
    if a.node.operation != b.node.operation:
        yield f"The operation is {a.node.operation} in A and {b.node.operation} in B."
    else:
        ours, theirs = a.header(), b.header()
        unlike = [[x for x in p if x not in q] for p, q in ((ours, theirs), (theirs, ours))]
        if any(unlike):
            one, other = (f"`{'; '.join(each)}`" if each else "nothing" for each in unlike)
            yield f"The header has {one} in A, and {other} in B."
    slots = {each.role: each.slot for each in sources_of(b.run)}
    for source in sources_of(a.run):
        slot, other_slot = source.slot, slots.get(source.role)
        if other_slot is not None and a.node.operands[slot] != b.node.operands[other_slot]:
            looped = a.loops(slot) or b.loops(other_slot)
            one, other = a.source(slot, looped), b.source(other_slot, looped)
            yield f"Its {source.role} is {one} in A, and {other} in B."
    theirs_by_role = b.scalars()
    for role, (register, value) in a.scalars().items():
        if (found := theirs_by_role.get(role)) and found[1] != value:
            yield f"Its {role} is {register} = {value} in A, and {found[0]} = {found[1]} in B."
