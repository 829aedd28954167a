"""A machine as bytes, for the store and for export files. What a format means never changes.

A saved machine is a small JSON *head* and some named *parts*: its tiles and its blocks of memory.
"""

FORMAT = 2


class Damaged(ValueError):
    """Bytes that are no saved machine."""


def require(holds: object, cause: str) -> None:
    if not holds:
        raise Damaged(cause)
