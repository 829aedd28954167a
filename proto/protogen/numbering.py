"""Field numbers, which must outlive any change to the models."""

import tomllib
from itertools import count

_HEAD = """\
# Every field number that was ever given out. `make stubs` adds to this file and takes nothing away,
# so that the number of a removed field is never used again.
"""


class Numbering:
    def __init__(self, text: str) -> None:
        self._messages: dict[str, dict[str, int]] = tomllib.loads(text)

    def number(self, message: str, field: str) -> int:
        """The number that a field has always had, or else the lowest free one."""
        taken = self._messages.setdefault(message, {})
        if field not in taken:
            taken[field] = next(each for each in count(1) if each not in taken.values())
        return taken[field]

    def __str__(self) -> str:
        return _HEAD + "".join(
            f"{message} = {{ {', '.join(f'{name} = {n}' for name, n in fields.items())} }}\n"
            for message, fields in sorted(self._messages.items())
            if fields
        )
