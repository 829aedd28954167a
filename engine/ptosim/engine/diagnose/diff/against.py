"""A run beside a commit trace that something else wrote, instruction by instruction."""

import io
import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from ptosim.engine.diagnose.history.commits import Commit, CommitRecorder, accesses, written
from ptosim.engine.diagnose.history.events import Executed
from ptosim.engine.diagnose.history.history import Checkpoint, History
from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.commands import ScalarInstruction
from ptosim.engine.isa.registers import GPR_NAMES, TO_T, TO_U, WORD_MASK, word_text
from ptosim.engine.pace import paced
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.scalar.entry import ScalarTrait
from ptosim.engine.scalar.families.agu import ACCESSES
from ptosim.engine.scalar.op import NEXT_PC, Reach

_PE = re.compile(rb'"pe"\s*:\s*(\d+)')
_WIDER = {"dst0_valid": "wb_valid", "dst0_value": "wb_rd", "dst0_data": "wb_data"}
"""What `LINX_MINST_TRACE` and linx-model call the same fields. They also count `len` in bits."""
_DESTINATIONS = {**dict(enumerate(GPR_NAMES)), TO_T: "t", TO_U: "u"}


class Record(NamedTuple):
    line: int
    fields: dict[str, int]
    """One that is left out is not compared."""


class Verdict(NamedTuple):
    matched: int
    """How many records agree."""
    cause: str | None = None
    record: Record | None = None
    event: Executed | None = None
    step: int = 0
    """How many came before the event."""
    end: Checkpoint | None = None
    """If the run was taken that far."""


def compare(history: History, trace: bytes, pe: int) -> Verdict:
    """Records that name no PE are those of `pe`. Each PE's are compared in their own order."""
    named = {int(each) for each in set(_PE.findall(trace))}
    revision = history.start.machine.revision
    streams = {each: _Stream(trace, each, pe, revision) for each in named or {pe}}
    if not any(each.next for each in streams.values()):
        raise InvalidInput("against", "it has no record")
    point = history.start
    for chapter, point in history.forward(history.start, CommitRecorder):
        for step, event, ours in chapter.commits:
            if (stream := streams.get(event.pe)) and (cause := stream.differs(event, ours)):
                end = point if event.end else None
                return Verdict(_matched(streams), cause, stream.next, event, step, end)
    for each in streams.values():
        if each.next:
            cause = f"the trace goes on, at {each.next.fields['pc']:#x}, where the run has ended"
            return Verdict(_matched(streams), cause, each.next, end=point)
    return Verdict(_matched(streams), end=point)


def _matched(streams: dict[int, "_Stream"]) -> int:
    return sum(each.matched for each in streams.values())


class _Stream:
    """One PE's records."""

    def __init__(self, trace: bytes, pe: int, default: int, revision: Revision) -> None:
        self._revision = revision
        self._records, self.matched = _records(trace, pe, default), 0
        self.next = next(self._records, None)

    def differs(self, event: Executed, ours: Commit) -> str | None:
        """Take the records of one instruction, up to the first that is not as ours."""
        while self.next:
            theirs = self.next.fields
            start, stop = theirs["pc"], theirs["pc"] + theirs.get("len", 0)
            # QEMU takes a BSTART and the c.setret after it as one instruction.
            fused = stop - start > ours.len and not isinstance(event.op.command, ScalarInstruction)
            if start == ours.pc and fused and ours.next_pc == start + ours.len:
                self.next = self.next._replace(fields=_rest(theirs, ours.len))
                return _other_word(theirs, ours)
            # It writes a record for each step of a frame or a copy, and for the end of a block.
            repeats = theirs.get("next_pc") == start != ours.next_pc
            if cause := _difference(theirs, event, ours, repeats, self._revision):
                return cause
            self.next, self.matched = next(self._records, None), self.matched + 1
            if not repeats:
                return None
        return "the trace ends, where the run goes on"


def _rest(fields: dict[str, int], length: int) -> dict[str, int]:
    word = {"insn": fields["insn"] >> 8 * length} if "insn" in fields else {}
    return fields | word | {"pc": fields["pc"] + length, "len": fields["len"] - length}


def _records(trace: bytes, pe: int, default: int) -> Iterator[Record]:
    for number, line in enumerate(paced(io.BytesIO(trace.removeprefix(b"\xef\xbb\xbf"))), 1):
        named = _PE.search(line)
        if line.strip() and (int(named[1]) if named else default) == pe:
            try:
                if fields := _fields(json.loads(line)):
                    yield Record(number, fields)
            except (ValueError, RecursionError) as error:
                cause = (
                    "expected a JSON object" if isinstance(error, json.JSONDecodeError) else error
                )
                raise InvalidInput("against", f"line {number}: {cause}") from None


def _fields(record: object) -> dict[str, int]:
    if not isinstance(record, dict) or not record.keys() & {"pc", "type"}:
        raise ValueError("expected a JSON object with a pc")
    fields = {}
    for key, value in record.items() if "pc" in record else ():
        if (name := _WIDER.get(key, key)) in Commit._fields:
            if isinstance(value, str) and re.fullmatch("0[xX][0-9a-fA-F]{1,16}", value):
                value = int(value, 16)
            if not isinstance(value, int):
                raise ValueError(f"{key}: expected an integer, found {value!r:.40}")
            fields[name] = value & WORD_MASK
    if fields.get("len", 0) > 8:
        fields["len"] //= 8
    return fields


def _other_word(theirs: dict[str, int], ours: Commit) -> str | None:
    word = _low(theirs.get("insn", ours.insn), ours.len)
    cause = f"the word is {ours.insn:#x}, and {word:#x} in the trace, which is of another file"
    return None if word == ours.insn else cause


def _difference(
    theirs: dict[str, int], event: Executed, ours: Commit, repeats: bool, revision: Revision
) -> str | None:
    if theirs["pc"] != ours.pc:
        return f"the run is at {ours.pc:#x}, and the trace at {theirs['pc']:#x}"
    if cause := _other_word(theirs, ours):
        return cause
    if ScalarTrait.requests in revision.scalar_traits(event.op.command):
        return None  # elsewhere a system call is a trap, and here the host answers it
    if bool(theirs.get("trap_valid", ours.trap_valid)) != ours.trap_valid:
        return (
            "it faults, but not in the trace" if ours.trap_valid else "it traps in the trace only"
        )
    if ours.trap_valid:
        return None
    if cause := _other_access(theirs, event) or _other_result(theirs, event):
        return cause
    following = theirs.get("next_pc", ours.next_pc)
    if following != ours.next_pc and not (repeats or event.end):
        return f"it goes on to {ours.next_pc:#x}, and to {following:#x} in the trace"
    return None


def _other_result(theirs: dict[str, int], event: Executed) -> str | None:
    results, register = written(event), theirs.get("wb_rd", 0)
    own = " and ".join(f"{_DESTINATIONS[x]} = {word_text(word)}" for x, word in results)
    if not (theirs.get("wb_valid") and register in _DESTINATIONS and register):
        # Only a GPR that the instruction names is sure to be traced. Older QEMUs omit temporaries.
        to_gpr = any(place < len(GPR_NAMES) for place, _ in results)
        named = "wb_valid" in theirs and to_gpr and event.op.reach < Reach.program
        return f"it gives {own}, and nothing in the trace" if named else None
    word = theirs.get("wb_data")
    if register < len(GPR_NAMES) and event.op.destination == NEXT_PC:
        results = [(register, event.after[register] & WORD_MASK)]
    if any(place == register and word in (None, value) for place, value in results):
        return None
    other = _DESTINATIONS[register] + ("" if word is None else f" = {word_text(word)}")
    return f"it gives {own or 'nothing'}, and {other} in the trace"


def _other_access(theirs: dict[str, int], event: Executed) -> str | None:
    moved, plain = accesses(event), event.op.meaning in ACCESSES
    own = " and ".join(_access_text(*each) for each in moved[:2]) or "touches no memory"
    if not theirs.get("mem_valid"):
        return f"it {own}, and nothing in the trace" if plain and "mem_valid" in theirs else None
    if "mem_addr" not in theirs or "mem_size" not in theirs:
        return None
    address, size = theirs["mem_addr"], min(theirs["mem_size"], 8)
    words = {"load": theirs.get("mem_rdata"), "store": theirs.get("mem_wdata")}
    acts = list(words)
    if "mem_is_store" in theirs:
        acts = ["store" if theirs["mem_is_store"] else "load"]
    for act, start, length, word in moved:
        inside = 0 <= address - start <= length - size and (size == length or not plain)
        if inside and act in acts:
            if word is None or (other := words[act]) is None:
                return None
            if _low(word >> 8 * (address - start), size) == _low(other, size):
                return None
    kind = next(iter(acts)) if len(acts) == 1 else moved[0].act if moved else "load"
    return f"it {own}, and in the trace it {_access_text(kind, address, size, words[kind])}"


def _low(word: int, size: int) -> int:
    return word & (1 << 8 * size) - 1


def _access_text(act: str, address: int, size: int, word: int | None) -> str:
    what = "" if word is None or size > 8 else f", {_low(word, size):#x},"
    return f"{act}s {size} bytes{what} at {address:#x}"
