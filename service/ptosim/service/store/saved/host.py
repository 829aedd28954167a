"""A program's host as parts: `host/0` lists its files, and `file/N` is a piece of one."""

from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import Annotated, Any

from pydantic import Field
from pydantic_core import to_json

from ptosim.engine.run.files import FIRST_DESCRIPTOR, MOST_FILES, Files, OpenFile
from ptosim.engine.run.process import Host
from ptosim.schema.fields import Model
from ptosim.service.store.saved import Part, require
from ptosim.service.store.saved.fields import Count, Word

PIECE_BYTES = 1 << 20
PIECES = range(MOST_FILES << 16)
"""Piece `k` of the file in place `n` of the list is number 65536 n + k."""

_Descriptor = Annotated[int, Field(ge=FIRST_DESCRIPTOR, lt=FIRST_DESCRIPTOR + MOST_FILES)]
_Size = Annotated[int, Field(ge=0, le=PIECE_BYTES << 16)]
_Contents = bytes | bytearray


class _Host(Model):
    files: Annotated[list[tuple[str, _Size, bool]], Field(max_length=MOST_FILES)]
    """Each one's name and size, and whether the program has written it."""
    opened: dict[_Descriptor, tuple[Count, Word, Word]]
    """The file's place in that list, the flags and the position."""
    program_break: Word
    next_mapping: Word
    threaded: bool
    max_file_bytes: Word
    max_output_bytes: Word


def _record(host: Host) -> dict[str, Any]:
    files = host.files
    places = {name: place for place, name in enumerate(files.contents)}
    return {
        "files": [(k, len(data), k in files.written) for k, data in files.contents.items()],
        "opened": {n: (places[name], *rest) for n, (name, *rest) in files.opened.items()},
        "program_break": host.program_break,
        "next_mapping": host.next_mapping,
        "threaded": host.threaded,
        "max_file_bytes": files.limit,
        "max_output_bytes": host.max_output_bytes,
    }


def _contents(host: Host | None) -> list[_Contents]:
    return list(host.files.contents.values()) if host else []


def _pieces(place: int, size: int) -> Iterator[tuple[int, slice]]:
    for start in range(0, size, PIECE_BYTES):
        yield (place << 16) + start // PIECE_BYTES, slice(start, start + PIECE_BYTES)


def changed_host(new: Host | None, old: Host | None) -> Iterator[Part]:
    if (record := new and _record(new)) != (old and _record(old)):
        yield "host/0", to_json(record) if record else None
    pairs = zip_longest(_contents(new), _contents(old), fillvalue=b"")
    for place, (ours, theirs) in enumerate(pairs):
        if ours is not theirs:
            for number, span in _pieces(place, max(len(ours), len(theirs))):
                if (piece := ours[span]) != theirs[span]:
                    yield f"file/{number}", bytes(piece) or None


def load_host(data: bytes | None, pieces: Mapping[int, bytes | None], old: Host | None) -> Host:
    """`data` and `pieces` are what differs from `old`."""
    require(data or old, "there are pieces of files, but no host")
    saved = _Host.model_validate_json(data or to_json(old and _record(old)))
    before, contents = dict(enumerate(_contents(old))), dict[str, _Contents]()
    unused = {number for number, piece in pieces.items() if piece is not None}
    for place, (name, size, _) in enumerate(saved.files):
        held, spans = before.get(place, b""), dict(_pieces(place, size))
        if len(held) != size or pieces.keys() & spans:
            held = b"".join([pieces.get(number) or held[span] for number, span in spans.items()])
        require(len(held) == size, f"expected {size} bytes of {name:.80}, found {len(held)}")
        contents[name] = held
        unused -= spans.keys()
    require(not unused, "a piece belongs to no file")
    require(len(contents) == len(saved.files), "two files have one name")
    names = list(contents)
    require(all(n < len(names) for n, _, _ in saved.opened.values()), "an open file is missing")
    files = Files(
        contents,
        saved.max_file_bytes,
        {n: OpenFile(names[place], *rest) for n, (place, *rest) in saved.opened.items()},
        frozenset(name for name, _, written in saved.files if written),
    )
    heap = saved.program_break, saved.next_mapping
    return Host(files, *heap, saved.threaded, saved.max_output_bytes)
