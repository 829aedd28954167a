"""A mismatch explains itself: where the wrong elements lie, how wrong, and who wrote them."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.diagnose import distances, patterns
from ptosim.engine.diagnose.warner import Warner
from ptosim.engine.isa.datatypes import Mask
from ptosim.engine.prose import listed, plural
from ptosim.engine.run.image import Image, symbol_at
from ptosim.engine.state.site import Site
from ptosim.schema.runs import Author, LargestError, Mismatch, Pattern
from ptosim.service.scenarios.comparison import Comparison, View
from ptosim.service.wire import reports

SEARCHED = 1 << 18
"""Patterns are sought among so many elements, from the first wrong row."""
_LISTED = 4
_NEVER, _UNKNOWN = -1, -2
"""In place of a storer's number."""
_SINGULAR = {"are": "is", "were": "was", "have": "has"}

Maker = tuple[int | None, Site]
"""The PE, if it is one PE's, and the bundle that made a tile."""


def explain(
    comparison: Comparison, image: Image | None, warner: Warner | None, maker: Maker | None
) -> Mismatch:
    """Some element differs. Memory needs the `warner` that watched it, and a tile its `maker`."""
    survey = _Survey(comparison, warner if warner and warner.complete else None)
    for view in comparison.wrong_views():
        survey.add(view)
    rows, columns = _spread(survey.rows, "row"), _spread(survey.columns, "column")
    stores = survey.stores()
    author = None
    if stored := survey.first_stored():
        author = _author(image, *stored)
    elif maker:
        author = _author(image, survey.first, *maker)
    pes, found = sorted({pe for pe, _ in stores}), list(_patterns(comparison, survey))

    lines = []
    if survey.count > 1:
        places = [text for text, n in zip((rows, columns), comparison.shape, strict=True) if n > 1]
        lines.append(f"They lie in {', and in '.join(places)}.")
    lines += [each.message for each in found]
    if survey.largest and survey.largest.size and survey.most_ulps:
        lines.append(_error_text(comparison, survey.largest, survey.most_ulps))
    if len(stores) > 1:
        lines.append(_stores_text(image, stores))
    elif stores.total() == survey.count > 1:
        lines.append(f"PE{pes[0]} stored them all, from one place.")
    if author:
        lines.append(_author_text(author, survey, bool(stored)))
    elif nearest := survey.nearest_stored():
        element, pe, _ = nearest
        place = reports.place_text(_author(image, *nearest))
        stored_by = f"was stored by PE{pe}" + (f" at {place}" if place else "")
        lines.append(f"The nearest element that was written, {element}, {stored_by}.")
    return Mismatch(
        count=survey.count,
        rows=rows,
        columns=columns,
        pes=pes,
        patterns=found,
        largest_error=survey.largest,
        largest_ulps=survey.most_ulps,
        author=author,
        lines=lines,
    )


class _Survey:
    """What is gathered of all the wrong elements, window by window."""

    def __init__(self, comparison: Comparison, warner: Warner | None) -> None:
        self._comparison, self._warner = comparison, warner
        self.count = self.undefined = 0
        self.rows, self.columns = (np.zeros(each, bool) for each in comparison.shape)
        self.first: list[int] = []
        self.largest: LargestError | None = None
        self.most_ulps: LargestError | None = None
        self.storers = Counter[int]()
        self._first_stored: tuple[list[int], int] | None = None

    def add(self, view: View) -> None:
        rows, columns = view.places()

        def element(index: int | np.intp) -> list[int]:
            return [int(rows[index]), int(columns[index])]

        self.count, self.first = self.count + len(rows), self.first or element(0)
        self.rows[rows] = self.columns[columns] = True
        self.undefined += int(np.count_nonzero(view.wrong & ~view.found.defined))
        storers = self.storers_of(view)
        numbers, counts = np.unique(storers, return_counts=True)
        self.storers.update(dict(zip(numbers.tolist(), counts.tolist(), strict=True)))
        if not self._first_stored and storers[index := np.argmax(storers >= 0)] >= 0:
            self._first_stored = element(index), int(storers[index])

        found, wanted = view.found.values[view.wrong], view.wanted.values[view.wrong]
        errors = distances.errors(found, wanted)
        measurable = np.isfinite(errors) & (view.found.defined & view.wanted.defined)[view.wrong]
        if len(at := np.flatnonzero(measurable)):
            ulps = distances.ulps(self._comparison.data_type, found[at], wanted[at])
            self.largest, self.most_ulps = (
                before
                if before and before.size >= sizes.max()
                else LargestError(element=element(at[sizes.argmax()]), size=sizes.max())
                for before, sizes in ((self.largest, errors[at]), (self.most_ulps, ulps))
            )

    def storers_of(self, view: View) -> NDArray[np.int64]:
        """For each of its wrong elements."""
        return self._storers_at(*view.places())

    def _storers_at(self, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> NDArray[np.int64]:
        comparison = self._comparison
        if comparison.address is None or not self._warner:
            return np.full(len(rows), _UNKNOWN)
        addresses = comparison.address + comparison.offsets(rows, columns).astype(np.uint64)
        return self._warner.storers(addresses, comparison.data_type.element_bytes)

    def stores(self) -> Counter[tuple[int, Site]]:
        """How many wrong elements each PE stored from each site."""
        stores = Counter[tuple[int, Site]]()
        for number, count in self.storers.items():
            if self._warner and number >= 0:
                stores[self._warner.storer(number)] += count
        return stores

    def first_stored(self) -> tuple[list[int], int, Site] | None:
        if not (self._warner and self._first_stored):
            return None
        return self._first_stored[0], *self._warner.storer(self._first_stored[1])

    def nearest_stored(self) -> tuple[list[int], int, Site] | None:
        """To the first wrong element. The store that stopped short of it is the one to look at."""
        (rows, columns), (row, column) = self._comparison.shape, self.first
        first = row * columns + column
        near = np.arange(max(first - SEARCHED, 0), min(first + SEARCHED, rows * columns))
        storers = self._storers_at(*np.divmod(near, columns))
        if not (self._warner and len(written := np.flatnonzero(storers >= 0))):
            return None
        at = written[np.abs(near[written] - first).argmin()]
        return list(divmod(int(near[at]), columns)), *self._warner.storer(int(storers[at]))


def _patterns(comparison: Comparison, survey: _Survey) -> Iterator[Pattern]:
    (rows, columns), (row, column) = comparison.shape, survey.first
    if whole := rows * columns <= SEARCHED:
        row = 0
    column = column if columns > SEARCHED else 0
    view = comparison.view(
        np.s_[row : row + max(1, SEARCHED // columns), column : column + SEARCHED]
    )
    suspects = view.wrong & view.found.defined & view.wanted.defined
    suspects[view.wrong] &= survey.storers_of(view) != _NEVER
    both = patterns.Compared(
        comparison.data_type, view.found.values, view.wanted.values, comparison.agree, whole
    )
    counted = [
        patterns.Pattern("unwritten", survey.storers[_NEVER], "were never written"),
        patterns.Pattern("undefined", survey.undefined, "are undefined"),
    ]
    partial = int(np.count_nonzero(view.wrong)) < survey.count
    for each in *counted, *patterns.patterns(both, suspects):
        verb, _, rest = each.predicate.partition(" ")
        if each.elements == 1:
            subject, verb = "It" if survey.count == 1 else "One", _SINGULAR[verb]
        elif each.elements == survey.count:
            subject = "They all" if verb not in _SINGULAR else "All"
        elif partial and each not in counted:
            subject = f"At least {each.elements:,} of them"
        else:
            subject = f"{each.elements:,} of them"
        if each.elements:
            message = f"{subject} {verb} {rest}."
            yield Pattern(kind=each.kind, count=each.elements, message=message)


def _spread(wrong: Mask, noun: str) -> str:
    """As in `rows 0 to 7 and 24`."""
    count = int(np.count_nonzero(wrong))
    if count == len(wrong) > 1:
        return f"every {noun}"
    edges = np.flatnonzero(np.diff(wrong, prepend=False, append=False))
    starts, stops = edges[::2], edges[1::2]
    runs = [
        f"{start}" if stop == start + 1 else f"{start} to {stop - 1}"
        for start, stop in zip(starts[:_LISTED], stops, strict=False)
    ]
    if len(starts) <= _LISTED:
        return f"{plural(count, noun)} {listed(runs)}"
    if not (np.ptp(np.diff(starts)) or np.ptp(stops - starts)):
        period = starts[1] - starts[0]
        return f"{noun}s {runs[0]}, {runs[1]} and so on every {period}, up to {stops[-1] - 1}"
    return f"{count:,} {noun}s from {starts[0]} to {stops[-1] - 1}"


def _error_text(comparison: Comparison, error: LargestError, ulps: LargestError) -> str:
    size = f"{error.size:,.0f}" if comparison.data_type.is_integer else f"{error.size:.4g}"
    steps = f"{ulps.size:,.0f}" if ulps.size >= 10 else f"{ulps.size:.2g}"
    steps += " ULP" if steps == "1" else " ULPs"
    if comparison.data_type.is_integer:
        return f"The largest error is {size}, at {error.element}."
    if error.element == ulps.element:
        return f"The largest error is {size}, or {steps}, at {error.element}."
    return f"The largest errors are {size} at {error.element}, and {steps} at {ulps.element}."


def _stores_text(image: Image | None, stores: Counter[tuple[int, Site]]) -> str:
    counts, pes = Counter[Site](), dict[Site, list[str]]()
    for (pe, site), count in sorted(stores.items(), key=lambda each: each[0][0]):
        counts[site] += count
        pes.setdefault(site, []).append(f"PE{pe}")
    parts = [
        f"{listed(pes[site])} stored {count:,} at {reports.place_text(_author(image, [], 0, site))}"
        for site, count in counts.most_common(_LISTED)
    ]
    if others := len(counts) - len(parts):
        parts.append(f"{others:,} more places stored the rest")
    return "; ".join(parts) + "."


def _author(image: Image | None, element: list[int], pe: int | None, site: Site) -> Author:
    return Author(element=element, pe=pe, symbol=symbol_at(image, site.pc), **site._asdict())


def _author_text(author: Author, survey: _Survey, stored: bool) -> str:
    place = reports.place_text(author)
    if not stored:
        return f"The tile was made at {place}."
    first = "The first" if author.element == survey.first else "The first that was written"
    subject = f"{first}, {author.element}," if survey.count > 1 else "It"
    at = f" at {place}" if place else ""
    return f"{subject} was stored by PE{author.pe}{at}."
