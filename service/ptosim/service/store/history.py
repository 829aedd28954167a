"""The parts that a session's latest changes touched. A replica a little behind reads no others.

It is a line for each change, newest first: the version that it replaced, then the parts' names.
"""

from collections.abc import Iterable

_LONGEST = 600
"""With the head, this keeps a session's row within what PostgreSQL stores uncompressed."""


def extended(history: str, replaced: int, names: Iterable[str]) -> str:
    text = f"{replaced:x} {' '.join(names)}\n{history}"
    return text[: text.rfind("\n", 0, _LONGEST) + 1]


def since(history: str, version: int) -> set[str] | None:
    """None if the history does not go back so far."""
    names, wanted = set[str](), f"{version:x}"
    for replaced, *touched in map(str.split, history.splitlines()):
        names.update(touched)
        if replaced == wanted:
            return names
    return None
