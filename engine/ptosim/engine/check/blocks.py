"""A program's blocks: what each holds, and what is wrong with it whatever path leads there."""

import re
from collections.abc import Collection
from itertools import pairwise
from typing import Any, NamedTuple

from attrs import Factory, define, evolve

from ptosim.engine.asm import Assembly
from ptosim.engine.bundle import header
from ptosim.engine.bundle.bundle import MASKS_AGREE, NOT_OPEN, Bundle, extend, is_void
from ptosim.engine.bundle.facts import Fact
from ptosim.engine.bundle.modifiers import Binding, Modifier
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.check.knowledge import ResultPlace
from ptosim.engine.check.report import Reason
from ptosim.engine.isa.commands import (
    Assemble,
    BlockStart,
    Command,
    ControlAttributes,
    DataAttributes,
    Dimension,
    FixedPointAttributes,
    HeaderCommand,
    Hint,
    Illegal,
    Opening,
    ScalarBinding,
    ScalarInstruction,
    Start,
    Stop,
)
from ptosim.engine.isa.registers import Hand
from ptosim.engine.pace import paced, require
from ptosim.engine.revisions.fetching import AFTER_BODY
from ptosim.engine.revisions.revision import Revision, opened
from ptosim.engine.run.decoding import encoding_fault
from ptosim.engine.run.headers import require_control
from ptosim.engine.scalar.entry import ScalarTrait
from ptosim.engine.state.fault import Fault, Rule, Trap

_RECORDS_PER_BLOCK = 16
"""What is known after each block is kept, and may take 10 KiB."""
_PADDING = Stop(16)
"""Its word is zero, which is what linkers put between functions."""

_GIVEN_BY: dict[type, Collection[Fact[Any]]] = {
    DataAttributes: [*header.ATTRIBUTES.values()],
    FixedPointAttributes: [header.FIXED_POINT],
    ScalarBinding: [header.SCALAR_BINDING, header.SCALAR_BINDING_COUNT],
    ControlAttributes: [],
    Hint: [],
}

# What a line that cannot be read seems to be.
_ONE_LINE = re.compile(r"(?!mask|B\.)[A-Z][\w.]{2,}+\s*+<", re.I)
_BSTART = re.compile(r"(?:\w++\.)?BSTART|\.", re.I)
_HEADER = re.compile(r"(?:C\.)?B\.(?!IOR)|mask=|S\d+,", re.I)
_DESTINATION = re.compile(r"->\s*+(?:([tumn])\b|S(\d{1,2})\s*+<|lb\d|(?=\w*+\s*+<))", re.I)


class Edge(NamedTuple):
    to: int
    taken: bool | None = None
    """The condition under which control goes this way, if the block has one."""
    calls: bool = False
    returns: bool = False
    """It leads to where a call comes back."""


@define
class Block:
    """A BSTART and what follows it, or what stands between a BSTOP and the next BSTART."""

    positions: range
    is_bundle: bool = False
    operation: Operation | None = None
    bundle: Bundle | None = None
    """A tile bundle's header, or if that is `broken` just its bindings, as they are written."""
    header: list[int] = Factory(list)
    """The position of each of the bundle's commands, unless it is broken."""
    broken: bool = False
    doubted: frozenset[Fact[Any]] = frozenset()
    """What a refused command leaves open, where the rest of the header still stands."""
    faults: list[tuple[int, Fault]] = Factory(list)
    """With the position of each."""
    obstacle: Reason | None = None
    opaque: bool = False
    """It has a word that may do anything."""
    spoiled: frozenset[ResultPlace] = frozenset()
    """What a bundle that cannot be read seems to write."""
    edges: list[Edge] = Factory(list)
    leaves: bool = False
    """Control may also go somewhere that the text does not show."""
    ends_loop: bool = False
    """Its branch is the only way out of a loop, so every PE that gets here goes on past it."""
    entry: bool = False
    """Control may come here from somewhere that the text does not show."""
    function: bool = False
    """It is an entry that nothing in the text leads to, and all four PEs are taken to call it."""
    inner_entries: frozenset[int] = frozenset()
    """The positions past its first that control may jump to."""

    @property
    def refused(self) -> bool:
        """What it would do to the tiles is not known, beyond the names that it takes."""
        return self.broken or not self.doubted.issubset(header.DIMENSIONS)

    @property
    def name(self) -> str | None:
        return self.operation.name if self.operation else None


def divide(program: Assembly) -> list[Block]:
    commands, unreadable = program.commands, program.unreadable
    starts = []
    for position, command in enumerate(paced(commands)):
        if position in unreadable:
            opens = _seems_to_open(unreadable[position])
        else:
            opens = _opens(program.revision, command)
        if opens or position == 0 or isinstance(commands[position - 1], Stop):
            starts.append(position)
    require("max_records", _RECORDS_PER_BLOCK * len(starts))
    spans = paced(pairwise([*starts, len(commands)]), 64)
    return [_block(program, range(*span)) for span in spans]


def spares_registers(statement: str) -> bool:
    """Whether a line that cannot be read seems to be part of a tile bundle's header."""
    return bool(_seems_to_open(statement) or _HEADER.match(statement))


def _seems_to_open(statement: str) -> bool:
    return bool(_ONE_LINE.match(statement) or _BSTART.match(statement))


def _opens(revision: Revision, command: Command) -> bool:
    """Compilers let a bundle run straight into a block command, so each of those ends it."""
    return isinstance(command, Opening) or ScalarTrait.own_block in revision.scalar_traits(command)


def _block(program: Assembly, positions: range) -> Block:
    own = program.commands[positions.start : positions.stop]
    block = Block(positions, isinstance(own[0], Start))
    if isinstance(own[0], Start):
        block.operation = program.revision.selectors.get((own[0].family, own[0].selector))
    unreadable = [
        program.unreadable[each] for each in paced(positions) if each in program.unreadable
    ]
    for position, command in paced(zip(positions, own, strict=True)):
        if position in program.unreadable or isinstance(command, ScalarInstruction):
            block.opaque |= ScalarTrait.leaves in program.revision.scalar_traits(command)
        elif position in program.unresolved:
            block.opaque |= not isinstance(command, BlockStart)
        elif isinstance(command, Illegal):
            block.opaque = True
            block.faults.append((position, encoding_fault(command)))
    if unreadable:
        _guess(block, own, unreadable)
        block.opaque |= positions.start in program.unreadable and not block.is_bundle
    elif block.opaque:
        block.obstacle = Reason.instruction
    else:
        _gather(block, program)
    return block


def _guess(block: Block, commands: tuple[Command, ...], unreadable: list[str]) -> None:
    """A line that cannot be read is taken to write just what follows its arrows."""
    spoiled: set[ResultPlace] = set()
    for command in paced(commands):
        if isinstance(command, Binding):
            block.is_bundle = True
            bundle = Bundle(BlockStart(), (command,))
            spoiled |= {*bundle.hands, *bundle.shared_ids[1]}
    for statement in filter(spares_registers, paced(unreadable, 16)):
        block.is_bundle |= bool(_ONE_LINE.match(statement))
        for found in _DESTINATION.finditer(statement):
            if found[1] or found[2]:
                spoiled.add(Hand.parse(found[1]) if found[1] else int(found[2]))
            elif "lb" not in found[0].lower():
                spoiled.update(Hand)
    block.obstacle, block.spoiled = Reason.unreadable, frozenset(spoiled)


def _gather(block: Block, program: Assembly) -> None:
    """Admit each header command as a run does, and go on past those that are refused."""
    first, commands = block.positions.start, program.commands
    start, in_body = commands[first], False
    is_open = _opens(program.revision, start)
    refused: dict[object, tuple[int, Fault]] = {}
    bundle = None
    if isinstance(start, Opening):
        bundle = opened(program.revision, start) if block.operation else Bundle(start)
    for position in paced(block.positions):
        command = commands[position]
        try:
            if isinstance(command, Start):
                program.revision.select(command)
            elif isinstance(command, ScalarInstruction):
                in_body = not program.straight  # a dispatch lets the header go on
            elif isinstance(command, Stop) and not (is_open or command == _PADDING):
                NOT_OPEN.fail("BSTOP", "a BSTART first", "no open bundle")
            elif isinstance(command, HeaderCommand):
                AFTER_BODY.require(not (bundle and in_body) or is_void(command))
                if bundle and (fault := _other_mask(bundle, command)):
                    refused.setdefault(fault.rule, (position, fault))
                    block.doubted |= {*header.MASKS}
                    bundle, command = _with_one_mask(bundle, command)
                old, bundle = bundle, extend(bundle, command)
                if old and bundle and bundle != old:
                    block.header.append(position)
        except Trap as trap:
            # A modifier has nothing to stand on if its binding was refused.
            if not (block.broken and isinstance(command, Modifier)):
                refused.setdefault((trap.fault.rule, trap.fault.operand), (position, trap.fault))
            doubts = _doubts(command, trap.fault.rule)
            block.doubted |= {*(doubts or ())}
            block.broken |= doubts is None
    block.faults += refused.values()
    try:
        if bundle:
            require_control(bundle)
    except Trap as trap:
        block.faults.append((first, trap.fault))
    if isinstance(start, Start):
        block.bundle = (
            _outline(start, commands[first : block.positions.stop]) if block.broken else bundle
        )


def _doubts(command: Command, rule: Rule) -> Collection[Fact[Any]] | None:
    """The facts that a refused command was to give. None if no operand can be trusted after it."""
    if rule is AFTER_BODY:
        return None
    if isinstance(command, Dimension):
        return [header.DIMENSIONS[command.index]]
    return _GIVEN_BY.get(type(command))


def _other_mask(bundle: Bundle, command: HeaderCommand) -> Fault | None:
    try:
        extend(bundle, command)
    except Trap as trap:
        return trap.fault if trap.fault.rule is MASKS_AGREE else None
    return None


def _with_one_mask(bundle: Bundle, binding: HeaderCommand) -> tuple[Bundle, HeaderCommand]:
    """That of the PEs which are meant in either case, if there are any."""
    assert isinstance(binding, Binding) and bundle.pe_mask
    mask = bundle.pe_mask & binding.pe_mask or bundle.pe_mask
    *before, last = (
        evolve(each, pe_mask=mask) if isinstance(each, Binding) and each.pe_mask else each
        for each in (*bundle.commands, binding)
    )
    return evolve(bundle, commands=tuple(before)), last


def _outline(start: Start, commands: tuple[Command, ...]) -> Bundle:
    kept: list[HeaderCommand] = []
    bound = False
    for command in paced(commands):
        if isinstance(command, Binding):
            kept.append(command)
            bound = bool(command.pe_mask)
        elif isinstance(command, Assemble) and bound:
            kept.append(command)
    return Bundle(start, tuple(kept))
