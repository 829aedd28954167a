"""The system calls that musl needs, by Linux's generic numbers. None reaches the real host."""

import struct
from collections.abc import Callable
from typing import NamedTuple

from ptosim.engine.errors import LimitExceeded
from ptosim.engine.isa.registers import signed
from ptosim.engine.run.files import MOST_FILES, OpenFile, base_name
from ptosim.engine.run.launch import STACK_BYTES, whole_pages
from ptosim.engine.run.process import STACKS, Host
from ptosim.engine.scalar.bus import Bus
from ptosim.engine.state.scalars import CYCLE

# The program's own numbers, which differ from those of `errno` and `os` on other hosts.
ENOENT, EBADF, ENOMEM, EFAULT, EEXIST, EINVAL, EMFILE = 2, 9, 12, 14, 17, 22, 24
ENOTTY, ESPIPE, ENAMETOOLONG, ENOSYS = 25, 29, 36, 38
_ACCESS, _READ_ONLY, _WRITE_ONLY = 3, 0, 1
_CREATE, _EXCLUSIVE, _TRUNCATE, _APPEND = 0o100, 0o200, 0o1000, 0o2000
_FIXED, _ANONYMOUS = 0x10, 0x20
_STDIN, _CONSOLE = 0, (1, 2)
_LONGEST_PATH, _MOST_VECTORS = 4096, 1024


class Refused(Exception):
    """A system call fails with this errno."""


class Exit(Exception):
    """A PE exits once this step is over."""

    def __init__(self, status: int, everyone: bool) -> None:
        self.status, self.everyone = status, everyone


class Caller(NamedTuple):
    host: Host
    bus: Bus
    pe: int
    output: bytearray
    warn: Callable[[str, str], None]

    def printed(self, length: int) -> bytearray:
        """The output, if it has room for this much more."""
        if len(self.output) + length > self.host.max_output_bytes:
            raise LimitExceeded("max_output_bytes", self.host.max_output_bytes)
        return self.output

    def read(self, address: int, length: int) -> bytes:
        self.probe(address, length)
        return self.bus.state.memory.read(address, length)

    def write(self, address: int, data: bytes) -> None:
        self.probe(address, len(data))
        self.bus.write(self.pe, address, data)

    def file(self, descriptor: int, forbidden: int | None = None) -> OpenFile:
        file = self.host.files.opened.get(_int(descriptor))
        if file is None or file.flags & _ACCESS == forbidden:
            raise Refused(EBADF)
        return file

    def probe(self, address: int, length: int) -> None:
        if address + length > self.bus.state.memory.size:
            raise Refused(EFAULT)


def exit_status(word: int) -> int:
    """The low byte, as on Linux, unless that would turn a failure such as 256 into a pass."""
    return word & 0xFF or word & 0xFFFF_FFFF


def _int(word: int) -> int:
    return signed(word << 32 & (1 << 64) - 1) >> 32


def _openat(caller: Caller, directory: int, address: int, flags: int, *_: int) -> int:
    files, room = caller.host.files, caller.bus.state.memory.size - address
    spelled, ended, _rest = caller.read(address, max(1, min(room, _LONGEST_PATH))).partition(b"\0")
    path = spelled.decode(errors="replace")
    if not ended:
        raise Refused(ENAMETOOLONG)
    if len(files.opened) == MOST_FILES:
        raise Refused(EMFILE)
    found = files.find(path)
    if len(found) > 1:
        caller.warn("host.missing-file", f"{path} could be any of {', '.join(found)}.")
    elif not (found or flags & _CREATE):
        caller.warn("host.missing-file", f"The program opens {path}, which it was not given.")
    if len(found) > 1 or not (found or (flags & _CREATE and base_name(path))):
        raise Refused(ENOENT)
    if found and flags & _CREATE and flags & _EXCLUSIVE:
        raise Refused(EEXIST)
    name = found[0] if found else base_name(path)
    if not found or flags & _TRUNCATE:
        files.resize(name, 0)
    return files.open(name, flags)


def _close(caller: Caller, descriptor: int, *_: int) -> int:
    if _int(descriptor) not in (_STDIN, *_CONSOLE):
        caller.file(descriptor)
        del caller.host.files.opened[_int(descriptor)]
    return 0


def _seek(caller: Caller, descriptor: int, offset: int, whence: int, *_: int) -> int:
    if _int(descriptor) in (_STDIN, *_CONSOLE):
        raise Refused(ESPIPE)
    file, files = caller.file(descriptor), caller.host.files
    origins = 0, file.position, len(files.contents[file.name])
    if whence > 2 or not 0 <= (position := origins[whence] + signed(offset)) < 1 << 63:
        raise Refused(EINVAL)
    files.opened[_int(descriptor)] = file._replace(position=position)
    return position


def _read_at(caller: Caller, descriptor: int, address: int, length: int, at: int, *_: int) -> int:
    name, files = caller.file(descriptor, _WRITE_ONLY).name, caller.host.files
    if length and not files.contents[name] and name in files.written:
        caller.warn("host.missing-file", f"The program reads {name}, which it was not given.")
    data = bytes(files.contents[name][at : at + length])
    caller.write(address, data)
    return len(data)


def _write_at(caller: Caller, descriptor: int, address: int, length: int, at: int, *_: int) -> int:
    name, files = caller.file(descriptor, _READ_ONLY).name, caller.host.files
    if length:
        caller.probe(address, length)
        data = files.resize(name, max(len(files.contents[name]), at + length))
        data[at : at + length] = caller.read(address, length)
    return length


def _read(caller: Caller, descriptor: int, address: int, length: int, *_: int) -> int:
    if _int(descriptor) == _STDIN:
        return 0
    count = _read_at(caller, descriptor, address, length, caller.file(descriptor).position)
    _seek(caller, descriptor, count, 1)
    return count


def _write(caller: Caller, descriptor: int, address: int, length: int, *_: int) -> int:
    if _int(descriptor) in _CONSOLE:
        caller.probe(address, length)
        caller.printed(length).extend(caller.read(address, length))
        return length
    position = _seek(caller, descriptor, 0, 2 if caller.file(descriptor).flags & _APPEND else 1)
    _seek(caller, descriptor, _write_at(caller, descriptor, address, length, position), 1)
    return length


def _vectored(transfer: Callable[[Caller, int, int, int], int]) -> Callable[..., int]:
    def call(caller: Caller, descriptor: int, vectors: int, count: int, *_: int) -> int:
        if count > _MOST_VECTORS:
            raise Refused(EINVAL)
        pieces = struct.iter_unpack("<2Q", caller.read(vectors, 16 * count))
        return sum(transfer(caller, descriptor, address, length) for address, length in pieces)

    return call


def _truncate(caller: Caller, descriptor: int, size: int, *_: int) -> int:
    caller.host.files.resize(caller.file(descriptor, _READ_ONLY).name, size)
    return 0


def _status(caller: Caller, descriptor: int, address: int, *_: int) -> int:
    mode, size = 0o020666, 0  # a character device
    if _int(descriptor) not in (_STDIN, *_CONSOLE):
        mode, size = 0o100666, len(caller.host.files.contents[caller.file(descriptor).name])
    caller.write(address, struct.pack("<16xII24xqi4xq56x", mode, 1, size, 4096, -(-size // 512)))
    return 0


def _brk(caller: Caller, address: int, *_: int) -> int:
    host, size = caller.host, caller.bus.state.memory.size
    if host.program_break < address <= STACKS - 4 * STACK_BYTES < size:
        caller.bus.tell(caller.pe, "map", host.program_break, address - host.program_break)
        host.program_break = address
    return host.program_break


def _map(
    caller: Caller, address: int, length: int, _: int, flags: int, descriptor: int, offset: int
) -> int:
    """Addresses are never used twice, so a mapping is zeros that cost nothing."""
    host, memory, size = caller.host, caller.bus.state.memory, whole_pages(length)
    start = address if flags & _FIXED else host.next_mapping
    if not length:
        raise Refused(EINVAL)
    if start + size > min(memory.size, 1 << 63):
        raise Refused(ENOMEM)
    memory.fill(start, size, 0)
    caller.bus.written(start, size)
    caller.bus.tell(caller.pe, "map", start, size)
    if not flags & _ANONYMOUS:
        _read_at(caller, descriptor, start, length, offset)
    host.next_mapping += 0 if flags & _FIXED else size
    return start


def _time(caller: Caller, clock: int, address: int, *_: int) -> int:
    """A step takes a nanosecond, so that every run is the same."""
    steps = caller.bus.state.scalars[caller.pe][CYCLE]
    caller.write(address, struct.pack("<2Q", *divmod(steps, 10**9)))
    return 0


def _exit(caller: Caller, status: int, *_: int) -> int:
    raise Exit(exit_status(status), caller.host.threaded and not caller.pe)


def _exit_group(caller: Caller, status: int, *_: int) -> int:
    """Without the C library, each PE makes this call for itself."""
    raise Exit(exit_status(status), caller.host.threaded)


def _signal(caller: Caller, thread: int, signal: int, *_: int) -> int:
    """As abort makes it. The status is that which a shell would show."""
    if signal:
        raise Exit(128 + (signal & 127), True)
    return 0


def _succeed(caller: Caller, *_: int) -> int:
    return 0


def _failing(errno: int) -> Callable[..., int]:
    return lambda *_: -errno


def _thread(caller: Caller, *_: int) -> int:
    return caller.pe + 1


CALLS: dict[int, tuple[str, Callable[..., int]]] = {
    25: ("fcntl", _succeed),
    29: ("ioctl", _failing(ENOTTY)),
    46: ("ftruncate", _truncate),
    56: ("openat", _openat),
    57: ("close", _close),
    62: ("lseek", _seek),
    63: ("read", _read),
    64: ("write", _write),
    65: ("readv", _vectored(_read)),
    66: ("writev", _vectored(_write)),
    67: ("pread64", _read_at),
    68: ("pwrite64", _write_at),
    80: ("fstat", _status),
    82: ("fsync", _succeed),
    93: ("exit", _exit),
    94: ("exit_group", _exit_group),
    96: ("set_tid_address", _thread),
    98: ("futex", _succeed),
    113: ("clock_gettime", _time),
    124: ("sched_yield", _succeed),
    130: ("tkill", _signal),
    134: ("rt_sigaction", _succeed),
    135: ("rt_sigprocmask", _succeed),
    172: ("getpid", lambda *_: 1),
    178: ("gettid", _thread),
    214: ("brk", _brk),
    215: ("munmap", _succeed),
    216: ("mremap", _failing(ENOMEM)),
    222: ("mmap", _map),
    226: ("mprotect", _succeed),
    233: ("madvise", _succeed),
}
