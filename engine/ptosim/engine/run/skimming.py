"""Taking a header's commands in one go, where its bytes are those that made it before.

They are compared at every use, so code that changes needs no care. A BSTART skims only commands
that compiled code has fetched one by one in this run, so it passes no address at which to halt.
"""

from typing import Any

import numpy as np

from ptosim.engine.native import pointers
from ptosim.engine.native.entries import inline, rare
from ptosim.engine.replay.layout import NODE, TEXT_WORDS
from ptosim.engine.scalar.native import OP, NativeCpu, is_of, place_of
from ptosim.engine.state.pages import PAGE_BYTES
from ptosim.engine.state.scalars import BPC, CYCLE, DISCARD, PC

_TEXT_BYTES = 8 * TEXT_WORDS
_TEXT, _MASK = (NODE.fields[name][1] for name in ("text", "text_mask"))  # type: ignore[index]


@inline
def skim(cpu: NativeCpu, op: Any, opened: int) -> int:
    """After a BSTART that made the node `opened`. Counts further steps, and gives their node."""
    if not (op.whole and _stands_at(op.whole, op.source)):
        _restart(cpu, op, opened)
        return opened
    commands = pointers.record(op.whole, NODE)["commands"]
    if not commands or cpu.r[CYCLE] + commands > cpu.core.last_step:
        return opened
    cpu.r[CYCLE] += commands
    cpu.r[DISCARD] = 0
    return int(op.whole)


@inline
def _stands_at(node: int, source: int) -> bool:
    header, found, differences = pointers.record(node, NODE), pointers.words(source), 0
    for n in range(TEXT_WORDS):
        differences |= found[n] & header["text_mask"][n] ^ header["text"][n]
    return not differences


@rare
def _restart(cpu: NativeCpu, op: Any, opened: int) -> None:
    _spell(opened, 0, op)
    if cpu.r[PC] & PAGE_BYTES - 1 <= PAGE_BYTES - _TEXT_BYTES:  # all that is compared
        op.whole = opened


@inline
def follow(cpu: NativeCpu, op: Any, before: int, after: int) -> None:
    """A command has taken its own step from one node to another. Skim it too, if that can be."""
    length = pointers.record(before, NODE)["length"] if before > 0 and not op.left else 0
    if length and length + op.length <= _TEXT_BYTES:
        _lengthen(cpu, op, before, after)


@rare
def _lengthen(cpu: NativeCpu, op: Any, before: int, after: int) -> None:
    _spell(after, before, op)
    start, at = cpu.r[BPC], place_of(cpu.core, cpu.r[BPC])
    old, new = pointers.record(before, NODE), pointers.record(after, NODE)
    adjoins = cpu.r[PC] - start == old["length"] == new["length"] - op.length
    if adjoins and is_of(cpu.core, at, start) and pointers.record(at, OP)["whole"] == before:
        pointers.record(at, OP)["whole"] = after


def _spell(node: int, before: int, op: Any) -> None:
    """A node keeps the first text that made it."""
    header = pointers.record(node, NODE)
    if header["length"]:
        return
    if before:
        header["length"] = pointers.record(before, NODE)["length"]
        header["commands"] = pointers.record(before, NODE)["commands"] + 1
        pointers.copy(node + _TEXT, before + _TEXT, _TEXT_BYTES)
        pointers.copy(node + _MASK, before + _MASK, _TEXT_BYTES)
    for n in range(op.length):
        pointers.store(node + _TEXT + header["length"] + n, np.uint8, op.word >> 8 * n)
        pointers.store(node + _MASK + header["length"] + n, np.uint8, 0xFF)
    header["length"] += op.length
