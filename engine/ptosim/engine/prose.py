"""Pieces of sentences that many messages share."""

from collections.abc import Iterable
from difflib import get_close_matches


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    """As in `a, b and c`. There is at least one."""
    *most, last = items
    return f"{', '.join(most)} {conjunction} {last}" if most else last


def plural(count: int, noun: str) -> str:
    """The noun as it stands after this number."""
    return noun if count == 1 else f"{noun}s"


def counted(count: int, noun: str) -> str:
    """As in `1 row` and `1,024 rows`."""
    return f"{count:,} {plural(count, noun)}"


def did_you_mean(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A clause that names the nearest of the known words, or nothing if none is near."""
    return "".join(f"; did you mean {x}?" for x in get_close_matches(word, known, 1, cutoff))
