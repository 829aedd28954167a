"""A run as lines of text."""

import re
from collections.abc import Iterator

from ptosim.engine.diagnose.history import traces
from ptosim.engine.diagnose.history.courses import Fetched
from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.registers import PES
from ptosim.engine.run.image import Image
from ptosim.schema.diagnosis import TracePage, TraceRunRequest
from ptosim.service.diagnosis import subjects
from ptosim.service.lab.context import Context
from ptosim.service.wire import reports
from ptosim.service.wire.symbols import symbol_of

_LONGEST_PAGE = 1 << 20
"""In steps, so that a filter which passes little still answers in time."""


def trace_run(call: Context, request: TraceRunRequest) -> TracePage:
    """List what a scenario or a program does, a line for each bundle and a page at a time."""
    return next(pages(call, request))


def pages(call: Context, request: TraceRunRequest) -> Iterator[TracePage]:
    """In one process, the next page goes on from the last. A call has to run up to it first."""
    run = subjects.prepare(call, request)
    history, spans = run.history, [_span(run.image, each) for each in request.symbols]
    if request.commits and not isinstance(history.course, Fetched):
        raise InvalidInput("commits", "it needs a whole program, which this scenario's is not")
    only = traces.Filter(request.only_pes or PES, spans, list(map(_lines, request.lines)))
    point = history.after(history.start, request.first_step)
    chapters = (traces.commits if request.commits else traces.bundles)(history, point, only)
    lines, first = list[str](), point.step
    for chapter, point in chapters:
        lines += map(reports.one_line, chapter)
        full = len(lines) >= request.page_size or point.step - first >= _LONGEST_PAGE
        if full and not point.last:
            yield TracePage.model_construct(lines=lines, next_step=point.step)
            lines, first = [], point.step
    yield TracePage.model_construct(lines=lines, ending=subjects.trouble(point))


def _span(image: Image | None, name: str) -> range:
    """A label with no size reaches to the next."""
    address, size, _ = symbol_of(image, name, "symbols")
    assert image
    starts = (each.address for each in image.symbols.values() if each.kind != "absolute")
    ends = (x for x in (*starts, *(each.span.stop for each in image.segments)) if x > address)
    return range(address, address + size if size else min(ends, default=address + 1))


def _lines(text: str) -> range:
    if not (found := re.fullmatch(r"([0-9]{1,10})(?:-([0-9]{1,10}))?", text)):
        raise InvalidInput(
            "lines", f"expected a line or a range, as 12 or 40-52; found {text!r:.40}"
        )
    first, last = int(found[1]), int(found[2] or found[1])
    if last < first:
        raise InvalidInput("lines", f"{text} runs backward")
    return range(first, last + 1)
