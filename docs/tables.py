"""Markdown tables, and pages that are written by hand around generated parts."""

import re
from collections.abc import Iterable, Mapping

_PART = re.compile(r"(<!-- generated: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(heads: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    heads = [*heads]
    lines = [f"| {' | '.join(map(str, cells))} |" for cells in (heads, *rows)]
    return "\n".join([lines[0], "|---" * len(heads) + "|", *lines[1:]])


def filled(page: str, parts: Mapping[str, str]) -> str:
    """The page with each part between its `<!-- generated: NAME -->` and `<!-- end -->`."""
    return _PART.sub(lambda found: f"{found[1]}\n{parts[found[2]]}\n\n{found[3]}", page)
