"""B.SUBVIEW and B.ASSEMBLE in a header: the binding that each modifies, and where it may stand."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from attrs import Factory, define, evolve

from ptosim.engine.bundle import parent_rules
from ptosim.engine.isa.commands import (
    Assemble,
    Dimension,
    HeaderCommand,
    SharedBinding,
    Subview,
    TileBinding,
)
from ptosim.engine.isa.registers import (
    GPR_NAMES,
    HAND_SIZE,
    LOCAL_SIZE_CODES,
    WORD_MASK,
    Hand,
    TileName,
    signed,
    value_of,
)
from ptosim.engine.state.fault import Fault, FaultCode, Rule, Trap

Binding = TileBinding | SharedBinding
Modifier = Subview | Assemble

NO_GROUP = Rule(
    "modifier.no-binding",
    "B.SUBVIEW and B.ASSEMBLE follow a B.IOT or B.IOS, with only other modifiers between.",
    "BundleRangeRoleLegal",
    FaultCode.BundleControl,
)
ROLE = Rule(
    "modifier.role",
    "A modifier applies to an operand that its binding has.",
    "BundleRangeRoleLegal",
    FaultCode.BundleControl,
)
ORDER = Rule(
    "modifier.order",
    "A binding's modifiers go in the order source 0, source 1, destination, each at most once.",
    "BundleRangeRoleLegal",
    FaultCode.BundleControl,
)
PARENT_SIZE = Rule(
    "modifier.parent-size",
    "B.ASSEMBLE gives the parent's size with INIT, and only then.",
    "BundleRangeAssembleLegal",
    FaultCode.BundleControl,
)
LOCAL_SIZE = Rule(
    "modifier.local-size",
    "After a B.IOT, a modifier's size is at most 64 KiB.",
    "ExecuteDecodedBundleCommand",
)


_ROLES = ("source 0", "source 1", "a destination")


@define
class Group:
    """A binding, and the modifiers that follow it."""

    binding: Binding
    views: dict[int, Subview] = Factory(dict)
    """By the source that each narrows."""
    assemble: Assemble | None = None
    parent: TileName | None = None
    """The open Local parent that it names."""


def groups(commands: Sequence[HeaderCommand]) -> list[Group]:
    found = []
    for command in commands:
        if isinstance(command, Binding) and command.pe_mask:
            found.append(Group(command))
        elif isinstance(command, Subview):
            found[-1].views[command.source_select] = command
        elif isinstance(command, Assemble):
            found[-1].assemble = command
    return found


def latched_offset(modifier: Modifier, pe: int) -> int:
    """In cells, from the GPR as it was when the command ran."""
    return (modifier.latched[pe] if modifier.latched else 0) + modifier.immediate & WORD_MASK


def sum_in_words(command: Modifier | Dimension, word: int) -> str:
    """Its register plus its immediate, where the register holds `word`."""
    register = GPR_NAMES[command.register]
    total = f"{register} + {command.immediate}" if command.immediate else register
    return f"{total}, and {register} holds {signed(word)}"


@contextmanager
def tracing(modifier: Modifier, offset: int) -> Iterator[None]:
    """Tell a fault in a modifier's range which register its offset came from."""
    try:
        yield
    except Trap as trap:
        raise Trap(traced(trap.fault, modifier, offset)) from None


def traced(fault: Fault, modifier: Modifier, offset: int) -> Fault:
    if not modifier.register:
        return fault
    total = sum_in_words(modifier, offset - modifier.immediate & WORD_MASK)
    return fault.because(f"The offset comes from {total}.")


def admit(commands: Sequence[HeaderCommand], modifier: Modifier, named_parents: bool) -> None:
    name = f"B.{type(modifier).__name__.upper()}"
    NO_GROUP.require(
        commands and isinstance(commands[-1], Binding | Modifier),
        name,
        "a binding just before it",
        "none",
    )
    binding, size, role = groups(commands)[-1].binding, modifier.size_code, _role(modifier)
    if isinstance(binding, TileBinding):
        LOCAL_SIZE.require(size <= LOCAL_SIZE_CODES[-1], name, "size code 10 or less", size)
        sources = len(binding.sources)
    else:
        sources = int(not binding.size_code)
    bound = role < sources if isinstance(modifier, Subview) else binding.size_code
    if named_parents and isinstance(modifier, Assemble) and not modifier.init:
        _admit_later_writer(groups(commands), sources)
    else:
        ROLE.require(bound, name, f"a binding with {_ROLES[role]}", "none")
    if isinstance(previous := commands[-1], Modifier):
        found = f"{_ROLES[role]} after {_ROLES[_role(previous)]}"
        ORDER.require(_role(previous) < role, name, None, found)
    if isinstance(modifier, Assemble) and named_parents:
        parent_rules.WRITER_SIZE.require(size, name, "a size code", size)
    elif isinstance(modifier, Assemble):
        expected = "a size code" if modifier.init else "size code 0"
        PARENT_SIZE.require(modifier.init == bool(size), name, expected, size)


def _admit_later_writer(found: Sequence[Group], sources: int) -> None:
    final = found[-1]
    writing = any(each.binding.size_code or each.assemble for each in found)
    parent_rules.PARENT_REFERENCE.require(not writing, "B.ASSEMBLE", "no destination", "one")
    whole = sources - 1 not in final.views
    parent_rules.PARENT_REFERENCE.require(whole, "B.ASSEMBLE", "a parent", "a view")
    parent_rules.PARENT_KEPT.require(
        not final.binding.last_use >> sources - 1, "parent", ".reuse", "a last use"
    )


def admit_after_writer(commands: Sequence[HeaderCommand], binding: Binding) -> None:
    for each in groups(commands):
        if each.assemble and not each.assemble.init:
            legal = not binding.size_code and type(binding) is not type(each.binding)
            parent_rules.PARENT_REFERENCE.require(legal, "B.ASSEMBLE", "no such binding after it")


def with_writers_as_destinations(found: list[Group]) -> list[Group]:
    """Where parents have names: each binding with its writer's size, and INIT with the parent's."""
    restated: list[Group] = []
    for group in found:
        if assemble := group.assemble:
            binding = evolve(group.binding, size_code=assemble.size_code)
            group = Group(binding, group.views, evolve(assemble, size_code=group.binding.size_code))
            if isinstance(binding, TileBinding) and not assemble.init:
                *sources, group.parent = binding.sources
                hand = Hand(value_of(group.parent) // HAND_SIZE)
                group.binding = evolve(binding, sources=tuple(sources), hand=hand)
                before = restated[-1].binding if restated else None
                if not sources and isinstance(before, TileBinding) and len(before.sources) == 2:
                    group.views = restated.pop().views
                    group.binding = evolve(
                        group.binding, sources=before.sources, last_use=before.last_use
                    )
        restated.append(group)
    return restated


def _role(modifier: Modifier) -> int:
    return modifier.source_select if isinstance(modifier, Subview) else 2
