"""Plans: all that a header and its operands' descriptors decide, worked out once.

A plan never depends on payloads, GPRs or free capacity. Rules that do are kept in it as checks,
in the specification's order, and so is a refusal: it must wait for the checks that precede it.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache, partial
from itertools import chain, repeat

from attrs import evolve, frozen

from ptosim.engine.bundle import schema
from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.call import Call, Controls, Kernel, Operand, Run
from ptosim.engine.bundle.header import Header
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.views import row_major
from ptosim.engine.isa.commands import Family, SharedBinding, Start
from ptosim.engine.state.descriptor import Descriptor
from ptosim.engine.state.fault import Fault, FaultCode, Rule, Trap
from ptosim.engine.state.tile import Tile
from ptosim.engine.state.unknown import NotKnown

TRANSPORT = Rule(
    "transport.operation",
    "Only TLOAD and TSTORE take a CUBE conversion in B.DATR.",
    "BundleCubeTransportDataAttributesLegal",
)
TRANSPORT_SELECTOR = Rule(
    "transport.selector",
    "Only TLOAD and TSTORE take a CUBE conversion in B.DATR. With one, the selector is read as "
    "a TLSU function, and this one is not assigned.",
    "ExecuteBundleCubeTransportOperation",
    FaultCode.IllegalInstruction,
)
EMPTY_DESTINATION = Rule(
    "destination.no-rows",
    "A bundle's destination has a valid row. The specification leaves one with none undefined.",
    "ConfigureTileForMask",
)


@frozen
class Plan:
    operands: tuple[Operand, ...]
    header_checks: tuple[Kernel, ...] = ()
    """What must hold before destinations are allocated."""
    destinations: tuple[Tile, ...] = ()
    """The new tiles, still blank: the Local ones, then the Shared."""
    operand_checks: tuple[Kernel, ...] = ()
    kernel: Kernel | None = None
    """None where one of the checks always fails, the PE is idle, or a source is unknown."""
    scalars: tuple[tuple[str, int, int], ...] = ()
    """Each operand that a bundle takes from B.IOR: its name, its GPR, and a constant to add."""
    refusal: Fault | None = None
    """What the last of the header checks raises, if the schema refused the header."""
    idle: bool = False
    """The header, legal or refused, leaves this PE nothing Local to read, allocate or compute."""


Planner = Callable[[Operation, Bundle, int, tuple[Descriptor, ...]], Plan]


@lru_cache(maxsize=2048)
def plan_bundle(
    operation: Operation, bundle: Bundle, pe: int, sources: tuple[Descriptor | None, ...]
) -> Plan:
    """`sources` are the Local ones and then the Shared, each narrowed by its view.

    A linter gives None for one that it does not know, and gets NotKnown if the plan needs it.
    """
    assert isinstance(bundle.start, Start)
    count = len(bundle.sources)
    local = _operands("source", operation.sources, sources[:count], 0)
    shared = _shared_operands("source", bundle.shared_sources, sources[count:], count)
    header = Header(operation, pe, bundle, bundle.start, local, shared)
    try:
        if operation.family is not Family.CUBE:
            header.inputs = header.sources = tuple(row_major(header, each) for each in local)
        _require_transport(header)
        plan = _plan_result(header, operation.bundle(header))
    except Trap as trap:
        header.defer(_refusal(trap.fault))
        plan = Plan(local + shared, refusal=trap.fault, idle=not header.pe_mask)
    return evolve(plan, header_checks=tuple(header.checks.values()), scalars=_scalars(header))


def _plan_result(header: Header, described: Sequence[Descriptor]) -> Plan:
    operation, bundle, sources = header.operation, header.bundle, header.sources + header.shared
    if not header.pe_mask:
        return Plan(sources, idle=True)
    first, count = len(sources), len(bundle.hands)
    taken = sum(each.shared for each in header.inputs) + len(described) - count
    if taken < len(bundle.shared_bindings):
        schema.local_only(header)
    blanks = tuple(Tile.blank(evolve(each, pe_mask=header.pe_mask)) for each in described)
    new = [tile.descriptor for tile in blanks]
    outputs = _operands("destination", operation.destinations, new[:count], first)
    outputs += _shared_operands(
        "destination", bundle.shared_destinations, new[count:], first + count
    )
    checked = frozenset(header.checks)
    plan = _plan_call(operation, header.controls, header.pe, outputs, header.inputs, checked)
    if empty := [each for each in outputs[:count] if not each.valid_rows]:
        plan = evolve(plan, operand_checks=(partial(_refuse_empty, empty[0]),))
    return evolve(plan, destinations=blanks)


@lru_cache(maxsize=2048)
def plan_operation(
    operation: Operation,
    controls: Controls,
    pe: int,
    destinations: tuple[Descriptor, ...],
    sources: tuple[Descriptor, ...],
) -> Plan:
    """The direct form."""
    inputs = _operands("source", operation.sources, sources, 0)
    outputs = _operands("destination", operation.destinations, destinations, len(sources))
    return _plan_call(operation, controls, pe, outputs, inputs, frozenset())


@lru_cache(maxsize=2048)
def _plan_call(
    operation: Operation,
    controls: Controls,
    pe: int,
    outputs: tuple[Operand, ...],
    inputs: tuple[Operand, ...],
    checked: frozenset[Hashable],
) -> Plan:
    """The part that a bundle shares with the direct form, less what its schema has `checked`."""
    call = Call(operation, pe, controls, outputs, inputs)
    kernel = None
    try:
        kernel = operation.prepare(call, *outputs, *inputs)
    except Trap as trap:
        call.defer(_refusal(trap.fault))
    except NotKnown:
        pass  # the schema has described the results all the same
    checks = tuple(check for key, check in call.checks.items() if key not in checked)
    return Plan(inputs + outputs, operand_checks=checks, kernel=kernel)


def _operands(
    kind: str, roles: Sequence[str], descriptors: Sequence[Descriptor | None], first_slot: int
) -> tuple[Operand, ...]:
    named = zip(descriptors, chain(roles, repeat(kind)), strict=False)
    return tuple(
        Operand.of(descriptor, f"{kind}{ordinal}", role, first_slot + ordinal)
        for ordinal, (descriptor, role) in enumerate(named)
    )


def _shared_operands(
    kind: str,
    bindings: Sequence[tuple[SharedBinding, object]],
    descriptors: Sequence[Descriptor | None],
    first_slot: int,
) -> tuple[Operand, ...]:
    bound = zip(bindings, descriptors, strict=True)
    return tuple(
        Operand.of(descriptor, f"S{binding.shared_id}", kind, slot, shared=True)
        for slot, ((binding, _), descriptor) in enumerate(bound, first_slot)
    )


def _scalars(header: Header) -> tuple[tuple[str, int, int], ...]:
    if binding := header.scalar_binding:
        slots = zip(header.gprs, binding.sources, strict=False)
        return tuple((name, register, 0) for name, register in slots)
    return tuple((name, 0, header.defaults.get(name, 0)) for name in header.gprs)


def _refusal(fault: Fault) -> Kernel:
    def refuse(_: Run) -> None:
        raise Trap(fault)

    return refuse


def _refuse_empty(destination: Operand, _: Run) -> None:
    EMPTY_DESTINATION.fail(destination, "at least 1 valid row", 0)


def _require_transport(header: Header) -> None:
    operation, conversion = header.operation, header.attributes.data_layout
    if conversion.is_cube_conversion and operation.family is not Family.CUBE:
        found = "B.DATR data_layout", "no CUBE conversion", conversion
        TRANSPORT_SELECTOR.require(operation.tlsu_selector, *found)
        TRANSPORT.require(operation.name in ("TLOAD", "TSTORE"), *found)
