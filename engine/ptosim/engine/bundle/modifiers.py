"""B.SUBVIEW and B.ASSEMBLE in a header: the binding that each modifies, and where it may stand."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from attrs import Factory, define, evolve

from ptosim.engine.isa.commands import (
    Assemble,
    Dimension,
    HeaderCommand,
    SharedBinding,
    Subview,
    TileBinding,
)
from ptosim.engine.isa.registers import GPR_NAMES, LOCAL_SIZE_CODES, WORD_MASK, signed
from ptosim.engine.state.fault import FaultCode, Rule, Trap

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
        if not modifier.register:
            raise
        total = sum_in_words(modifier, offset - modifier.immediate & WORD_MASK)
        raise Trap(evolve(trap.fault, cause=f"The offset comes from {total}.")) from None


def admit(commands: Sequence[HeaderCommand], modifier: Modifier) -> None:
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
    ROLE.require(bound, name, f"a binding with {_ROLES[role]}", "none")
    if isinstance(previous := commands[-1], Modifier):
        found = f"{_ROLES[role]} after {_ROLES[_role(previous)]}"
        ORDER.require(_role(previous) < role, name, None, found)
    if isinstance(modifier, Assemble):
        expected = "a size code" if modifier.init else "size code 0"
        PARENT_SIZE.require(modifier.init == bool(size), name, expected, size)


def _role(modifier: Modifier) -> int:
    return modifier.source_select if isinstance(modifier, Subview) else 2
