"""A program's blocks, and the ways in which control may pass between them."""

from bisect import bisect_right
from itertools import pairwise

from attrs import Factory, define

from ptosim.engine.asm import Assembly
from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.isa.commands import (
    Assemble,
    BlockStart,
    Command,
    HeaderCommand,
    Illegal,
    ScalarInstruction,
    SharedBinding,
    Start,
    Stop,
    TileBinding,
    TraceHint,
    Transfer,
)

_OWN_BLOCKS = ("FENTRY", "FEXIT", "FRET.RA", "FRET.STK")
"""Compilers let a bundle run straight into one of these, so each ends it."""
_LEAVE_THE_BLOCK = ("j", "jr", "acrc", "acre", "ebreak", "c.ebreak")


@define
class Block:
    """A BSTART and what follows it, or what stands between a BSTOP and the next BSTART."""

    positions: range
    outline: Bundle | None
    """A tile bundle's bindings as they are written, even if its header is refused."""
    opaque: bool
    """It has a word that may do anything."""
    entry: bool = False
    """Control may come here from somewhere that the text does not show."""
    conditional: bool = False
    successors: list[int] = Factory(list)
    inner_entries: frozenset[int] = frozenset()
    """The positions past its first that control may jump to."""


def blocks(program: Assembly) -> list[Block]:
    commands = program.commands
    starts = [
        position
        for position, command in enumerate(commands)
        if not position or _opens(command) or isinstance(commands[position - 1], Stop)
    ]
    found = [_block(commands, range(*span)) for span in pairwise([*starts, len(commands)])]
    followed = _link(program, found)
    _mark_entries(program, found, followed)
    _isolate_dead_code(found)
    return found


def _link(program: Assembly, found: list[Block]) -> set[int]:
    """Give each block its successors. Returns the positions that their branches name."""
    numbers = {block.positions.start: number for number, block in enumerate(found)}
    followed = set()
    for number, block in enumerate(found):
        first = block.positions.start
        transfer, target = _transfer(program.commands[first]), program.targets.get(first)
        block.conditional = transfer is Transfer.COND
        if transfer in (Transfer.FALL, Transfer.COND) and number + 1 < len(found):
            block.successors.append(number + 1)
        if (
            transfer in (Transfer.DIRECT, Transfer.COND)
            and target is not None
            and target in numbers
        ):
            block.successors.append(numbers[target])
            followed.add(target)
    return followed


def _mark_entries(program: Assembly, found: list[Block], followed: set[int]) -> None:
    """Functions, return addresses, and labels whose branch is not in the text."""
    functions = sorted({0, *program.functions.values()})
    entries, lost = {*functions, *(program.entries - followed)}, set()
    for block in found:
        for position in block.positions:
            command = program.commands[position]
            transfer, mnemonic = _transfer(command), _mnemonic(command)
            if transfer not in (Transfer.DIRECT, Transfer.COND):
                entries.add(program.targets.get(position) or 0)
            if transfer in (Transfer.CALL, Transfer.ICALL) or mnemonic.endswith("setret"):
                entries.add(block.positions.stop)
            if transfer is Transfer.IND or mnemonic == "jr":  # it may land on any block nearby
                lost.add(bisect_right(functions, position))
    for block in found:
        first = block.positions.start
        block.entry = first in entries or bisect_right(functions, first) in lost
        block.inner_entries = frozenset(entries.intersection(block.positions[1:]))


def _isolate_dead_code(found: list[Block]) -> None:
    """It is checked all the same, but does not count among the paths to the rest."""
    pending = [number for number, block in enumerate(found) if block.entry or block.inner_entries]
    reached = set(pending)
    while pending:
        new = set(found[pending.pop()].successors) - reached
        reached |= new
        pending += new
    for number, block in enumerate(found):
        if number not in reached:
            block.successors = [each for each in block.successors if each not in reached]


def _mnemonic(command: Command) -> str:
    return command.mnemonic if isinstance(command, ScalarInstruction) else ""


def _opens(command: Command) -> bool:
    return isinstance(command, Start | BlockStart | TraceHint) or _mnemonic(command) in _OWN_BLOCKS


def _transfer(start: Command) -> Transfer:
    """How the block ends that a command opens."""
    if isinstance(start, BlockStart):
        return start.transfer
    return Transfer.RET if _mnemonic(start).startswith("FRET") else Transfer.FALL


def _block(commands: tuple[Command, ...], positions: range) -> Block:
    own = commands[positions.start : positions.stop]
    opaque = any(isinstance(each, Illegal) or _mnemonic(each) in _LEAVE_THE_BLOCK for each in own)
    return Block(positions, _outline(own), opaque)


def _outline(commands: tuple[Command, ...]) -> Bundle | None:
    if not isinstance(start := commands[0], Start):
        return None
    kept: list[HeaderCommand] = []
    bound = False
    for command in commands:
        if isinstance(command, TileBinding | SharedBinding):
            kept.append(command)
            bound = bool(command.pe_mask)
        elif isinstance(command, Assemble) and bound:
            kept.append(command)
    return Bundle(start, tuple(kept))
