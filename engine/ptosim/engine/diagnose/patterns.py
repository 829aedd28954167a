"""What the wrong elements of a matrix have in common. Each pattern is tried on all of them."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from attrs import define
from numpy.typing import NDArray

from ptosim.engine import numerics
from ptosim.engine.diagnose.distances import Values, errors, ulps
from ptosim.engine.isa.datatypes import DataType, Mask
from ptosim.engine.pace import tick
from ptosim.engine.prose import counted

_Places = NDArray[np.intp]
"""Of elements, counted in row order."""

_FEWEST = 3
"""Fewer distinct values than this may fit a pattern by chance."""
_ROUNDING_ULPS = 4
_CANDIDATES, _SAMPLE = 6, 1000


class Pattern(NamedTuple):
    kind: str
    elements: int
    predicate: str
    """It follows "they", as in "are zero"."""


@define
class Compared:
    data_type: DataType
    found: Values
    expected: Values
    agree: Callable[[Values, Values], Mask]
    whole: bool
    """Whether these are all the elements, so that places count from the true first."""


class _Guess(NamedTuple):
    kind: str
    fits: Mask
    predicate: str


def patterns(both: Compared, wrong: Mask) -> list[Pattern]:
    """Each takes its elements, and leaves the rest to the next."""
    left, found = np.flatnonzero(wrong), []
    for guesses, share in _SEARCHES:
        if not len(left):
            break
        with np.errstate(all="ignore"):
            fitting = [x for x in guesses(both, left) if _count(x) >= max(1, share * len(left))]
        if fitting:
            # The simpler guesses come first, and may leave out an edge.
            enough = 0.8 * max(map(_count, fitting))
            best = next(each for each in fitting if _count(each) >= enough)
            found.append(Pattern(best.kind, _count(best), best.predicate))
            left = left[~best.fits]
    return found


def _count(guess: _Guess) -> int:
    tick()
    return int(np.count_nonzero(guess.fits))


def _sides(both: Compared, at: _Places) -> tuple[Values, Values]:
    return both.found.ravel()[at], both.expected.ravel()[at]


def _nans(both: Compared, at: _Places) -> Iterator[_Guess]:
    yield _Guess("nan", np.isnan(_sides(both, at)[0]), "are NaN")


def _infinities(both: Compared, at: _Places) -> Iterator[_Guess]:
    yield _Guess("infinite", np.isinf(_sides(both, at)[0]), "are infinite")


def _roundings(both: Compared, at: _Places) -> Iterator[_Guess]:
    if both.data_type.is_floating and both.data_type.bits >= 16:
        near = ulps(both.data_type, *_sides(both, at)) <= _ROUNDING_ULPS
        cause = "as from another rounding or order of operations"
        yield _Guess("rounding", near, f"are within {_ROUNDING_ULPS} ULPs, {cause}")


def _moves(both: Compared, at: _Places) -> Iterator[_Guess]:
    """Right values in wrong places."""
    found, expected = both.found.ravel()[at], both.expected.ravel()

    def fitting(sources: _Places, step: int) -> Mask:
        inside = (sources[::step] >= 0) & (sources[::step] < expected.size)
        return inside & both.agree(found[::step], expected[sources[::step] * inside])

    for kind, sources, predicate in _routes(both, at):
        promising = fitting(sources, len(at) // _SAMPLE | 1).mean() > 0.25
        if promising and _varied(found[fits := fitting(sources, 1)]):
            yield _Guess(kind, fits, predicate)


def _varied(values: Values) -> bool:
    for _ in range(_FEWEST - 1):
        values = values[values != values[0]] if len(values) else values
    return bool(len(values))


def _routes(both: Compared, at: _Places) -> Iterator[tuple[str, _Places, str]]:
    """For each element, the place that it may have been meant for."""
    if both.whole:
        yield from _transposes(both.found.shape, at)
    columns, pairs = both.found.shape[1], list(_sightings(both, at))
    row, column = np.divmod(at, columns)
    for shift in dict.fromkeys(source - place for place, source in pairs):
        yield "shifted", at + shift, f"hold what is expected {_distance(shift, columns)}"
    for period in sorted({place - source for place, source in pairs if both.whole}):
        if period > 0:
            first = _amount(period, columns, "element")
            yield "repeated", at % period, f"repeat what is expected of the first {first}"
    for place, source in pairs if both.whole else ():
        apart = f"elements apart, not {columns}"
        if stride := _stride(place, source, columns):
            yield "strided", row * stride + column, f"are as if rows were read {stride} {apart}"
        if stride := _stride(source, place, columns):
            sources = np.where(at % stride < columns, at // stride * columns + at % stride, -1)
            yield "strided", sources, f"are as if rows were stored {stride} {apart}"
    for axis, name in enumerate(("row", "column")):
        if both.whole and (twins := _twins(both, axis, (row, column)[axis])) is not None:
            sources = twins * columns + column if axis == 0 else row * columns + twins
            one = int(np.argmax(twins >= 0))
            example = f"{name} {(row, column)[axis][one]} holds {name} {twins[one]}"
            predicate = f"lie in {name}s that are expected elsewhere: {example}"
            yield "reordered", np.where(twins < 0, -1, sources), predicate


def _transposes(shape: tuple[int, ...], at: _Places) -> Iterator[tuple[str, _Places, str]]:
    rows, columns = shape
    if 1 in shape and math.isqrt(rows * columns) ** 2 == rows * columns:
        rows = columns = math.isqrt(rows * columns)
    row, column = np.divmod(at, columns)
    for sources in at % rows * columns + at // rows, column * rows + row:
        yield "transposed", sources, "hold what is expected of the transpose"
    for side in 2, 4, 8, 16, 32, 64, 128:
        if not (rows % side or columns % side):
            sources = at + (column % side - row % side) * (columns - 1)
            yield "transposed", sources, f"are transposed within blocks of {side}×{side}"


def _sightings(both: Compared, at: _Places) -> Iterator[tuple[int, int]]:
    """A few wrong elements, each with the nearest places at which its value is expected."""
    for place in np.unique(at[np.linspace(0, len(at) - 1, 7).astype(int)]).tolist():
        sources = np.flatnonzero(both.agree(both.found.ravel()[[place]], both.expected.ravel()))
        nearest = sources[np.argsort(np.abs(sources - place), kind="stable")[:_CANDIDATES]]
        yield from ((place, source) for source in nearest.tolist())


def _stride(place: int, other: int, columns: int) -> int:
    """That which puts an element's row and column at the other place, or 0."""
    row, column = divmod(place, columns)
    return (other - column) // row if row and other > column and not (other - column) % row else 0


def _twins(both: Compared, axis: int, numbers: _Places) -> _Places | None:
    """For each of these rows or columns, one that is expected to hold just that, or -1."""
    found, expected = (each.T if axis else each for each in (both.found, both.expected))
    if min(found.shape) == 1 or found.shape[1] < _FEWEST or len(found) > 1 << 14:
        return None
    known = {line.astype(float).tobytes(): number for number, line in enumerate(expected)}
    return np.array([known.get(line.astype(float).tobytes(), -1) for line in found])[numbers]


def _distance(shift: int, columns: int) -> str:
    return f"{_amount(abs(shift), columns, 'element')} {'later' if shift > 0 else 'earlier'}"


def _amount(elements: int, columns: int, unit: str) -> str:
    if columns > 1 and not elements % columns:
        elements, unit = elements // columns, "row"
    return counted(elements, unit)


def _zeros(both: Compared, at: _Places) -> Iterator[_Guess]:
    found = _sides(both, at)[0]
    yield _Guess("zero", found == 0, "are zero")
    if len(at) >= _FEWEST:
        value = found[len(at) // 2]
        same = found == value
        if same.sum() >= _FEWEST:
            yield _Guess("constant", same, f"are {value}")


def _signs(both: Compared, at: _Places) -> Iterator[_Guess]:
    found, expected = (each.astype(float) for each in _sides(both, at))
    yield _Guess("sign", both.agree(-found, expected), "have the wrong sign")


def _shuffles(both: Compared, at: _Places) -> Iterator[_Guess]:
    if len(at) > 1 and both.agree(*map(np.sort, _sides(both, at))).all():
        yield _Guess("reordered", np.ones(len(at), bool), "are expected at each other's places")


def _laws(both: Compared, at: _Places) -> Iterator[_Guess]:
    """One factor or offset for all, for each row, or for each column. The simplest will do."""
    found, expected = (each.astype(float) for each in _sides(both, at))
    binary = numerics.FORMATS[both.data_type].binary
    noise = max(2.0 ** (1 - binary.fraction_bits), 1e-5) if binary else 1e-12
    scale, size = np.abs(found), np.maximum(np.abs(found), np.abs(expected))
    if not (_varied(expected) and np.median(errors(*_sides(both, at)) / size) > 2 * noise):
        return
    row, column = np.divmod(at, both.found.shape[1])
    for name, groups in ("", row * 0), ("row", row), ("column", column):
        ratio, gap = (_medians(each, groups) for each in (found / expected, found - expected))
        if ratio is None or gap is None:
            continue
        factor, offset = f"{ratio[0]:.4g}", f"{gap[0]:.4g}"
        if name:
            factor = f"a factor for each {name}, {factor} in {name} {groups[0]}"
            offset = f"an offset for each {name}, {offset} in {name} {groups[0]}"
        scaled = (np.abs(found - ratio * expected) <= noise * scale) & (found != 0)
        moved = np.abs(found - gap - expected) <= noise * size
        for guess in (
            _Guess("scaled", scaled, f"are the expected value times {factor}"),
            _Guess("offset", moved, f"are the expected value plus {offset}"),
        ):
            if _count(guess) >= _NEARLY_ALL * len(at):
                yield guess
                return


def _medians(values: Values, groups: _Places) -> Any:
    """For each element, that of its group. None if the groups are too small to prove anything."""
    _, members, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(values) < _FEWEST * len(sizes):
        return None
    return values[np.lexsort((values, groups))][np.cumsum(sizes) - (sizes + 1) // 2][members]


_NEARLY_ALL = 0.9
_SEARCHES = (
    (_nans, 0),
    (_infinities, 0),
    (_moves, 0.5),
    (_signs, _NEARLY_ALL),
    (_roundings, _NEARLY_ALL),
    (_zeros, 0.5),
    (_shuffles, 1),
    (_laws, _NEARLY_ALL),
)
"""Each with the share of the remaining elements that its best guess must fit."""
