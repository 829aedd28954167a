"""The files that a program sees: those that its user passed, and those that it made."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from attrs import Factory, define, evolve

from ptosim.engine.errors import LimitExceeded

MOST_FILES = 1024
"""And as many may be open."""
FIRST_DESCRIPTOR = 3


class OpenFile(NamedTuple):
    name: str
    flags: int
    position: int = 0


@define
class Files:
    contents: dict[str, bytes | bytearray]
    """By name. A changed file is a new object."""
    limit: int
    """On their bytes in all."""
    opened: dict[int, OpenFile] = Factory(dict)
    """By descriptor."""
    written: frozenset[str] = frozenset()
    """Those that the program has made or changed."""
    _own: set[str] = Factory(set)

    @classmethod
    def given(cls, contents: Mapping[str, bytes], limit: int) -> "Files":
        files = cls(dict(contents), limit)
        files._require_room(0, 0)
        return files

    def fork(self) -> "Files":
        self._own = set()
        return evolve(self, contents=self.contents.copy(), opened=self.opened.copy(), own=set())

    def find(self, path: str) -> list[str]:
        """The file of this path, or else all of its base name: binaries hold their builder's."""
        if path in self.contents:
            return [path]
        return [name for name in self.contents if base_name(name) == base_name(path)]

    def open(self, name: str, flags: int) -> int:
        descriptor = min(set(range(FIRST_DESCRIPTOR, MOST_FILES + 4)).difference(self.opened))
        self.opened[descriptor] = OpenFile(name, flags)
        return descriptor

    def resize(self, name: str, size: int) -> bytearray:
        """Make a file of this size, which may then be written in place."""
        old = self.contents.get(name, b"")
        self._require_room(name not in self.contents, size - len(old))
        data = old if name in self._own and isinstance(old, bytearray) else bytearray(old)
        data[size:] = b""
        data += bytes(size - len(data))
        self.contents[name] = data
        self._own.add(name)
        self.written |= {name}
        return data

    def _require_room(self, files: int, size: int) -> None:
        if len(self.contents) + files > MOST_FILES:
            raise LimitExceeded("files", MOST_FILES)
        if size >= 0 and sum(map(len, self.contents.values())) + size > self.limit:
            raise LimitExceeded("max_file_bytes", self.limit)


def base_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]
