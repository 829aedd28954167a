"""The export file. It is gzip around: a line that names the format, the head on a line, then for
each part a line with its name and size followed by its bytes."""

import gzip
import re
import zlib
from collections.abc import Callable, Iterator
from io import BytesIO

from ptosim.engine.errors import InvalidInput, LimitExceeded
from ptosim.engine.run.machine import Machine
from ptosim.service.store.saved import FORMAT, Damaged, Part, invariants, require
from ptosim.service.store.saved.head import Head, save_head
from ptosim.service.store.saved.host import PIECE_BYTES
from ptosim.service.store.saved.parts import BLOCK_BYTES, changed_parts, load, load_head
from ptosim.service.wire.limits import Limits

_LONGEST_HEAD = 256 << 10
_MOST_TILE_BYTES = 64 << 20
"""More than full pools and 64 open Shared generations can take, with their definedness."""
_MOST_WITH_DEAD_TILES = 400 << 20
"""The same for the largest tile in every register, as `last_use` allows."""
_MOST_RECORD_BYTES = {"image": 128 << 20, "host": 32 << 20, "queues": 2 << 20}


def write_file(machine: Machine, limits: Limits, tick: Callable[[], None]) -> bytes:
    packed = BytesIO()
    with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=6, mtime=0) as file:
        file.write(b"ptosim-session %d\n%b\n" % (FORMAT, save_head(machine)))
        for name, data in changed_parts(machine):
            assert data is not None  # nothing is gone from an empty machine
            file.write(b"%b %d\n%b" % (name.encode(), len(data), data))
            limits.require("max_body_bytes", packed.tell())
            tick()
    limits.require("max_body_bytes", packed.tell())
    return packed.getvalue()


def read_file(data: bytes, limits: Limits, tick: Callable[[], None]) -> Machine:
    """Nothing is inflated before its stated size has been found within the limits."""
    try:
        with gzip.GzipFile(fileobj=BytesIO(data)) as file:
            _require_format(file.readline(40))
            head = load_head(file.readline(_LONGEST_HEAD))
            machine = load(head, _parts(file, head, limits, tick), limits.max_memory_bytes)
        invariants.check(machine)
    except (Damaged, gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InvalidInput("data", f"not a sound session file: {error}") from None
    # A file cannot raise this server's limits.
    if machine.process and (host := machine.process.host):
        host.files.limit = min(host.files.limit, limits.max_file_bytes)
        host.max_output_bytes = min(host.max_output_bytes, limits.max_output_bytes)
    return machine


def _require_format(line: bytes) -> None:
    if not (match := re.fullmatch(rb"ptosim-session ([1-9][0-9]*)\n", line)):
        raise Damaged("it does not begin with `ptosim-session`")
    if (found := int(match[1])) > FORMAT:
        cause = f"the file has format {found}, from a newer ptosim; this one reads up to {FORMAT}"
        raise InvalidInput("data", cause)


def _parts(
    file: gzip.GzipFile, head: Head, limits: Limits, tick: Callable[[], None]
) -> Iterator[Part]:
    seen, memory_bytes, tile_bytes, file_bytes = set(), 0, 0, 0
    most = _MOST_WITH_DEAD_TILES if head.shared_liveness else _MOST_TILE_BYTES
    while line := file.readline(60):
        if not (match := re.fullmatch(rb"([a-z]+/[0-9]+) ([0-9]+)\n", line)):
            raise Damaged("expected a part's name and size")
        name, size = match[1].decode(), int(match[2])
        require(name not in seen, f"{name} is given twice")
        seen.add(name)
        if name.startswith("memory/"):
            require(size == BLOCK_BYTES, f"{name}: expected {BLOCK_BYTES} bytes")
            if (memory_bytes := memory_bytes + size) > limits.max_memory_bytes:
                raise LimitExceeded("max_memory_bytes", limits.max_memory_bytes)
        elif name.startswith("file/"):
            require(0 < size <= PIECE_BYTES, f"{name}: expected 1..{PIECE_BYTES} bytes")
            limits.require("max_file_bytes", file_bytes := file_bytes + size)
        elif longest := _MOST_RECORD_BYTES.get(name.partition("/")[0]):
            require(size <= longest, f"{name} is larger than any session's")
        else:
            tile_bytes += size
            require(tile_bytes <= most, "its tiles are larger than any session's")
        tick()
        yield name, file.read(size)
