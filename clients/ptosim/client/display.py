"""Tiles and faults as HTML, for notebooks. Every piece of text goes through `_tag`."""

from html import escape

import numpy as np

from ptosim.client.arrays import Array
from ptosim.schema.execution import Fault
from ptosim.schema.tiles import TileInfo
from ptosim.service.wire import reports

_TABLE_ROWS, _TABLE_COLUMNS = 8, 12
_MAP_ROWS, _MAP_COLUMNS = 32, 64
_LEFT = "text-align:left"


def tile_html(info: TileInfo, values: Array) -> str:
    """A heat map of the whole tile, and a table of its first rows and columns."""
    shown = values[:_TABLE_ROWS, :_TABLE_COLUMNS]
    more = _tag("td", "…") if values.shape[1] > _TABLE_COLUMNS else ""
    rows = [_tag("th", "") + "".join(_tag("th", column) for column in range(shown.shape[1]))]
    for number, row in enumerate(shown.tolist()):
        rows.append(_tag("th", number) + "".join(_tag("td", _cell(each)) for each in row) + more)
    if len(values) > _TABLE_ROWS:
        rows.append(_tag("th", "…"))
    return f"<div>{_tag('p', reports.tile_text(info))}{_heat_map(values)}{_table(rows)}</div>"


def fault_html(fault: Fault, source: str | None) -> str:
    rows = [
        _tag("th", name, _LEFT) + _tag("td", value, _LEFT)
        for name, value in reports.fault_facts(fault, source).items()
    ]
    head = _tag("strong", f"{fault.code}[{fault.rule}]") + _tag("p", fault.message)
    return f'<div style="border-left:4px solid #d33;padding-left:1em">{head}{_table(rows)}</div>'


def _heat_map(values: Array) -> str:
    """Blue below zero and orange above. Undefined elements are dots; NaN and infinities, rings."""
    row_step, column_step = -(-len(values) // _MAP_ROWS), -(-values.shape[1] // _MAP_COLUMNS)
    sample = values[:: row_step or 1, :: column_step or 1]
    numbers, undefined = np.asarray(sample, float), np.ma.getmaskarray(sample)
    finite = np.isfinite(numbers) & ~undefined
    largest = np.abs(numbers[finite]).max(initial=0) or 1
    marks = []
    for (y, x), number in np.ndenumerate(numbers):
        if finite[y, x]:
            fill = (
                f'fill="{"#27c" if number < 0 else "#e71"}" opacity="{abs(number) / largest:.2f}"'
            )
            marks.append(f'<rect x="{x}" y="{y}" width="1" height="1" {fill}/>')
        else:
            radius = 0.05 if undefined[y, x] else 0.35
            marks.append(f'<circle cx="{x}.5" cy="{y}.5" r="{radius}" stroke="#888"/>')
    rows, columns = numbers.shape
    scale = min(24, 512 // max(2 * rows, columns, 1))
    return (
        f'<svg width="{scale * columns}" height="{scale * rows}" viewBox="0 0 {columns} {rows}" '
        'role="img" aria-label="heat map" fill="none" stroke-width="0.12" '
        f'style="outline:1px solid #888">{"".join(marks)}</svg>'
    )


def _cell(value: float | None) -> str:
    return "·" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)


def _table(rows: list[str]) -> str:
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def _tag(name: str, text: object, style: str = "") -> str:
    attribute = f' style="{style}"' if style else ""
    return f"<{name}{attribute}>{escape(str(text))}</{name}>"
