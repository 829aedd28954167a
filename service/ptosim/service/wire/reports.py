"""Tiles, faults and traces as text for people."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from ptosim.engine.prose import counted
from ptosim.engine.revisions import DEFAULT
from ptosim.schema.execution import Fault, Wait
from ptosim.schema.places import Place, WarningInfo
from ptosim.schema.programs import ProgramResult
from ptosim.schema.runs import Author
from ptosim.schema.tiles import TileInfo

_PLACES_SHOWN = 3
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def tile_text(info: TileInfo) -> str:
    """As in `t#1 (register 0): FP32 8×16 RowMajor, 512 B`."""
    place = f"register {info.index}" if info.shared_id is None else f"S{info.shared_id}"
    if info.name and info.name != place:
        place = f"{info.name} ({place})"
    kind = "predicate" if info.storage_kind == "Predicate" else info.data_type
    shape = f"{info.valid_rows}×{info.valid_columns}"
    return f"{place}: {kind} {shape} {info.layout}, {info.capacity_bytes} B"


def line_of(text: str | None, line: int | None) -> str | None:
    if not (text and line):
        return None
    found = re.split(r"\r\n?|\n", text, maxsplit=line)[line - 1]
    return printable(" ".join(found.split()))


def printable(text: str) -> str:
    """Control characters would act on a terminal, and XML cannot hold them."""
    return _UNPRINTABLE.sub("\ufffd", text)


def one_line(name: str) -> str:
    """With a line break, a name could pass for a line of the report."""
    return printable(" ".join(name.splitlines()))


def fault_facts(fault: Fault, source: str | None = None) -> dict[str, str]:
    """What a fault knows beside its message."""
    place = {"line": fault.line, "bundle": fault.bundle_index, "command": fault.command}
    at = next((f"{kind} {number}" for kind, number in place.items() if number is not None), None)
    if fault.pc is not None:
        at = place_text(fault)
    facts = {
        "at": f"{at}: {source}" if source else at,
        "operation": fault.operation,
        "operand": fault.operand,
        "element": fault.element,
        "address": None if fault.address is None else hex(fault.address),
        "PE": fault.pe,
        "expected": fault.expected,
        "found": fault.actual,
    }
    return {name: str(value) for name, value in facts.items() if value is not None}


def fault_text(fault: Fault, source: str | None = None) -> str:
    """The message already holds the operand, the element and the values."""
    lines = [f"{fault.code}[{fault.rule}]: {fault.message}"]
    if at := fault_facts(fault, source).get("at"):
        lines.append(f"  at {at}")
    if fault.pe is not None:
        lines.append(f"  on PE{fault.pe}")
    lines += (f"  called from {place_text(each)}" for each in fault.calls or ())
    for each in fault.block or ():
        lines.append(f"  {'=>' if each.pc == fault.pc else '  '} {each.pc:x}: {each.text}")
    return "\n".join([*lines, f"  see: ptosim explain {fault.rule}"])


def place_text(place: Place | Fault | WarningInfo | Author) -> str:
    """As in `0x10024 <main+0x1c>, line 12`, less what is not known."""
    if isinstance(place, WarningInfo | Author) and place.command is not None:
        return f"command {place.command}"
    symbol = f" <{place.symbol}>" if place.symbol else ""
    address = "" if place.pc is None else f"{place.pc:#x}{symbol}"
    return ", ".join(filter(None, [address, f"line {place.line}" if place.line else ""]))


def _times(warning: WarningInfo) -> str:
    return f", {warning.count:,} times" if warning.count > 1 else ""


def warning_text(warning: WarningInfo, source: str | None = None) -> str:
    lines = [f"warning[{warning.id}]: {warning.message}"]
    if at := place_text(warning):
        lines.append(f"  at {at}{_times(warning)}" + (f": {source}" if source else ""))
    return "\n".join([*lines, f"  see: ptosim explain {warning.id}"])


def warning_lines(warnings: Iterable[WarningInfo]) -> Iterator[str]:
    """Each thing is said once, with the first few of its places."""
    alike = defaultdict[tuple[str, str], list[WarningInfo]](list)
    for each in warnings:
        alike[each.id, each.message].append(each)
    for (name, message), places in alike.items():
        yield f"warning[{name}]: {message}"
        for each in filter(place_text, places[:_PLACES_SHOWN]):
            yield f"  at {place_text(each)}{_times(each)}"
        if more := len(places[_PLACES_SHOWN:]):
            yield f"  and at {more} more, which the JSON report lists"


def denial_text(warning_id: str) -> str:
    return f"the warning {warning_id} is denied"


def ending_text(result: ProgramResult) -> str:
    ending = {
        "exited": f"exited with status {result.exit_status}",
        "fault": "faulted",
        "limit": f"reached the limit {result.limit}",
        "deadlock": "deadlocked",
    }.get(result.outcome, result.outcome)
    return f"{ending} after {counted(result.steps, 'step')}{under(result.isa)}"


def under(isa: str) -> str:
    """The default goes without saying."""
    return "" if isa in ("", DEFAULT.name) else f" under {isa}"


def ending_lines(result: ProgramResult) -> Iterator[str]:
    """How a run ended, and where each PE stands if it is unfinished."""
    yield ending_text(result)
    for pe in result.pes if result.outcome in ("limit", "deadlock") else ():
        verb = "is" if pe.state in ("running", "waiting") else "has"
        cause = f": {pe.waits_for}" if pe.waits_for else ""
        yield f"PE{pe.pe} {verb} {pe.state} at {place_text(pe)}{cause}"


def program_lines(result: ProgramResult) -> Iterator[str]:
    yield from ending_lines(result)
    yield from warning_lines(result.warnings)
    if result.fault:
        yield fault_text(result.fault)


def wait_text(wait: Wait) -> str:
    place = f"line {wait.line}" if wait.line else f"command {wait.command}"
    return f"the program stopped at {place} to wait for S{wait.shared_id}, which is not published"
