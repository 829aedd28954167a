"""A machine as bytes, for the store and for export files. What a format means never changes.

A saved machine is a small JSON *head* and some named *parts*: its tiles, its blocks of memory,
and all else that may be large.
"""

from ptosim.engine.imports import defer

defer(__name__, "export")

FORMAT = 2

Part = tuple[str, bytes | None]
"""A name, and its contents or None if it is gone."""


class Damaged(ValueError):
    """Bytes that are no saved machine."""


def require(holds: object, cause: str) -> None:
    if not holds:
        raise Damaged(cause)
