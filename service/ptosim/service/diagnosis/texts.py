"""Chains and links as text for people."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from ptosim.engine.prose import plural
from ptosim.schema.diagnosis import Ingredient, Link, Maker, Spread, Value

_LATEST, _EARLIEST = 2, 1
"""The turns of a line that are shown, where it has many."""
_ORIGINS = {"given": "as given", "unwritten": "never given or written", "unknown": "not traced"}


def place_text(maker: Maker) -> str:
    """As in `line 12 turn 3`."""
    if maker.line is not None:
        place = f"line {maker.line}"
    elif maker.pc is not None:
        place = f"{maker.pc:#x}" + (f" <{maker.symbol}>" if maker.symbol else "")
    else:
        place = "the open bundle" if maker.command is None else f"command {maker.command}"
    return f"{place} turn {maker.turn}" if _looped(maker) else place


def _looped(maker: Maker) -> bool:
    return (maker.turns or 0) > 1


def name_text(value: Value) -> str:
    if value.address is not None:
        return f"[{value.symbol or hex(value.address)}]"
    return value.name + (f"[{value.element[0]},{value.element[1]}]" if value.element else "")


def value_text(value: Value) -> str:
    pointer = f" <{value.symbol}>" if value.symbol and value.address is None else ""
    return f"{name_text(value)} = {value.value}{pointer}"


def headline(subject: Ingredient, expected: str | None) -> str:
    value = subject.value
    text = value_text(value)
    if value.data_type and value.bits:
        text += f" ({value.data_type} {value.bits})"
    if expected:
        text += f", where {expected} is expected"
    if subject.origin in ("given", "unwritten"):
        text += f". Nothing in the run {'changed it (?)' if subject.doubtful else 'wrote it'}."
    elif subject.origin == "unknown":
        text += ". What wrote it was not traced."
    return text


def link_lines(link: Link) -> Iterator[str]:
    maker = link.maker
    of = f" of {maker.turns}" if _looped(maker) else ""
    mark = f"   <- the {kind_of(link.result)} arises here" if link.arose else ""
    what = f"{maker.operation} gives {value_text(link.result)}"
    yield f"{place_text(maker)}{of}, PE{maker.pe}: {what}{mark}"
    if not link.exact:
        yield "    from somewhere in these; which elements is not known for this operation:"
    if link.products:
        yield f"    it adds up {_spread_text(link.products, 'products')}"
    for each in (each for each in link.ingredients if not each.steers):
        if each.spread:
            rows, columns = (_span_text(*span) for span in (each.rows, each.columns))
            many = f"{each.value.name}[{rows},{columns}]: {_spread_text(each.spread, 'values')}"
            yield f"    {each.role}: {many}"
            yield f"      of them {value_text(each.value)}, {_origin_text(each, maker)}"
        else:
            role = "" if each.role in ("memory", "operand") else f"{each.role}: "
            yield f"    {role}{value_text(each.value)}, {_origin_text(each, maker)}"
    # A dimension that was given matters only where it says how much of memory is reached.
    steering = [each for each in link.ingredients if each.steers]
    if any(each.makers or not each.role.startswith("LB") for each in steering):
        told = (f"{x.role} {value_text(x.value)}, {_origin_text(x, maker)}" for x in steering)
        yield from (f"      {each}" for each in told)


def kind_of(value: Value) -> str:
    return "NaN" if value.value == "nan" else "infinity"


def _span_text(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}..{last}"


def _spread_text(spread: Spread, noun: str) -> str:
    if spread.nans == spread.count or (spread.least == spread.greatest and not spread.nans):
        return f"{spread.count} {noun}, all {spread.least}"
    counts = {"zero": spread.zeros, "NaN": spread.nans, "infinite": spread.infinities}
    text = f"{spread.count} {noun} from {spread.least} to {spread.greatest}, sum {spread.sum}"
    return ", ".join([text, *(f"{n} {kind}" for kind, n in counts.items() if n)])


def _origin_text(ingredient: Ingredient, reader: Maker) -> str:
    makers = []
    for maker in ingredient.makers:
        whose = "" if maker.pe == reader.pe else f" on PE{maker.pe}"
        makers.append(f"{place_text(maker)}{whose} ({maker.operation})")
    text = f"from {' and '.join(dict.fromkeys(makers))}" if makers else _ORIGINS[ingredient.origin]
    return f"{text} (?)" if ingredient.doubtful else text


def chain_lines(links: Sequence[Link], full: bool) -> Iterator[str]:
    """A line that comes up in many turns is shown in its latest and its earliest."""
    runs = defaultdict[object, dict[int, list[int]]](dict)
    for number, link in enumerate(links):
        maker = link.maker
        line = maker.pe, maker.line, maker.pc, maker.command
        runs[line].setdefault(maker.turn or number, []).append(number)
    left_out: set[int] = set()
    for turns in runs.values():
        if len(turns) > _LATEST + _EARLIEST + 1 and not full:
            middle = list(turns.values())[_LATEST:-_EARLIEST]
            left_out.update(n for turn in middle for n in turn if not links[n].arose)
    for hidden, numbers in groupby(range(len(links)), left_out.__contains__):
        group = [links[number] for number in numbers]
        if hidden:
            count = f"{len(group)} {plural(len(group), 'link')}"
            yield f"... {count} in other turns of the same lines, which --full shows"
        else:
            yield from (line for link in group for line in link_lines(link))
