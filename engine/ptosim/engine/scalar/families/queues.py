"""The general queue manager. A result has a count in its low bits, and a status in its top two."""

from functools import partial

from ptosim.engine.errors import LimitExceeded
from ptosim.engine.native.entries import interpreted
from ptosim.engine.scalar.cpu import Cpu, put
from ptosim.engine.scalar.entry import bits, define, long
from ptosim.engine.scalar.op import Op, Reach
from ptosim.engine.state.fault import FaultCode, Rule
from ptosim.engine.state.queue import MOST_QUEUES, Queue
from ptosim.engine.state.scalars import NO_REQUEST

SUSPENSION = Rule(
    "queue.flags",
    "hl.qmt suspends a queue or restores it, but not both.",
    "ExecuteDecodedBundleCommand",
    FaultCode.IllegalInstruction,
)

_REFUSED, _UNKNOWN = 1 << 62, 2 << 62
_RESTORE, _SUSPEND, _INITIALISE = 1, 2, 4


@interpreted
def _manage(cpu: Cpu, address: int, capacity: int, op: Op) -> int:
    SUSPENSION.require(not (op.mode & _SUSPEND and op.mode & _RESTORE))
    queues = cpu.bus.state.queues
    if op.mode & _INITIALISE:
        if address not in queues and len(queues) == MOST_QUEUES:
            raise LimitExceeded("queues", MOST_QUEUES)
        queues[address] = Queue(capacity & 0x3FF)
    elif address not in queues:
        return _REFUSED
    if op.mode & (_SUSPEND | _RESTORE):
        queues[address] = queues[address]._replace(suspended=bool(op.mode & _SUSPEND))
    return queues[address].room * (8 if op.mode & _INITIALISE else 1)


@interpreted
def _push(cpu: Cpu, address: int, value: int, op: Op) -> int:
    queues = cpu.bus.state.queues
    if (queue := queues.get(address)) is None:
        return _UNKNOWN
    if queue.suspended or not queue.room:
        return _REFUSED | queue.room
    entries = (value, *queue.entries) if op.mode else (*queue.entries, value)
    queues[address] = queue._replace(entries=entries)
    cpu.bus.tell(cpu.pe, "signal", address, 8)
    return queue.room - 1


@interpreted
def _pop(cpu: Cpu, address: int, _: int, op: Op) -> int:
    queues = cpu.bus.state.queues
    if (queue := queues.get(address)) is None or not queue.entries:
        put(cpu, op.first, 0)
        return _UNKNOWN if queue is None else _REFUSED
    put(cpu, op.first, queue.entries[0])
    queues[address] = queue._replace(entries=queue.entries[1:])
    cpu.bus.tell(cpu.pe, "signal", address, 8)
    return len(queue.entries) - 1


_command = partial(define, reach=Reach.memory, needs=NO_REQUEST)
_EVENT, _R = bits("e", (41, 1)), bits("r", (42, 1))

FORMS = (
    _command("hl.qmt{.i e s r} {SrcL}{, SrcR}, ->{RegDst}", long(0x007D), _manage,
             _EVENT, _R, bits("s", (43, 1)), bits("i", (44, 1)),
             right=lambda fields: fields["SrcR"] * fields["i"],
             mode=lambda fields: fields["r"] | fields["s"] << 1 | fields["i"] << 2),
    _command("hl.qpush{.h e r} {SrcL}, {SrcR}, ->{RegDst}", long(0x107D), _push,
             _EVENT, _R, bits("h", (43, 1)), mode="h"),
    _command("hl.qpop{.e r} {SrcL}, ->{RegDst0}, {RegDst1}", long(0x207D), _pop, _EVENT, _R),
)  # fmt: skip
