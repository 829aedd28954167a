"""A machine with every kind of state, and a view of any machine that overlooks nothing."""

import gzip
import re
from array import array
from collections.abc import Mapping
from enum import Enum

import attrs
import numpy as np

from ptosim.engine.isa.commands import TileBinding
from ptosim.engine.isa.departures import TOOLCHAIN
from ptosim.engine.isa.layouts import StorageKind
from ptosim.engine.isa.registers import GPR_NAMES, Hand, Relative
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run.machine import SharedWait
from ptosim.engine.state.fault import Rule
from ptosim.engine.state.feature_map import FeatureMap
from ptosim.engine.state.options import TileLifetime
from ptosim.service.store.saved.export import write_file
from ptosim.service.wire.limits import Limits
from tests.engine.pes_driver import A0, Core, assemble, bundle, counting, subview

TOP = (1 << 64) - 4
IMAGE = FeatureMap(
    height=2, width=2, channels_per_group=4, logical_channels=3, filter_height=1, filter_width=2
)


def local_writer(value, modifier):
    lines = "B.IOT mask=1111, last, ->n<128B>", modifier, "B.IOR [a1]"
    return [f"addi zero, {value}, ->a1", *bundle("TEXPANDS U16", *lines, lb=(8, 8))]


def shared_writer(modifier):
    return bundle("TLOAD U16", "B.IOS mask=1000, ->S7<128B>", modifier, lb=(8, 8, 8))


def everything():
    core = Core(tile_lifetime=TileLifetime.recycle)
    core.poke(0, counting(8, 8))
    core.poke(TOP, np.frombuffer(b"last", np.uint8))
    core.tile("U16", counting(2, 3), place=5, defined=counting(2, 3) != 2)
    core.tile("U16", counting(4, 4), place=2, feature_map=IMAGE)
    core.tile("U16", counting(16, 4), "CUBE_M16", place=3, pe_mask=0b1100)
    core.tile("U8", counting(1, 8, np.uint8) % 2, place=4, storage_kind=StorageKind.Predicate)
    core.tile("U16", counting(2, 2), place=6, defined=np.zeros((2, 2), bool))
    core.share(1, "U16", counting(4, 8))
    core.share(2, "U16", counting(4, 8), defined=counting(4, 8) > 1)
    core.each_pe(A0, [3, 4, 5, 6])
    lines = "B.DATR NORM, Max", "B.IOT mask=1111, last, ->u<128B>", "B.IOR [a0]"
    core.ok(bundle("TEXPANDS U16", *lines, lb=(2, 1, 4)), agent="all")
    core.ok(local_writer(7, assemble(0, 256)) + shared_writer(assemble(0, 256)))
    core.ok(["C.BSTART.STD", "addi a0, 8, ->t", "addi a0, 9, ->u", "BSTOP"], agent=2)
    fault = core.attempt(bundle("TSTORE U16", "B.IOT t#5, mask=1111, last"))
    lines = "B.DIM a0, 1, ->lb0", "B.IOT u#1, mask=1111, ->m<128B>", subview(0, 1, register="a0")
    core.ok(bundle("TMOV U16", *lines, stop=False))
    core.dispatch([TileBinding((5, Relative(Hand.T, 2)))])
    core.machine.last_fault = fault  # as a direct instruction leaves one beside an open bundle
    core.machine.waiting = SharedWait(9, 3)
    return core.machine


PROGRAM = """\
_start:
    C.BSTART.SYS
    addi zero, 77, ->a5
    ssrset a5, 0                    // the thread pointer
    BSTART.STD DIRECT, work
    c.setret done, ->ra
done:
    C.BSTART.SYS
    ssrget 0, ->a0
    addi zero, 93, ->x1
    acrc 1
    C.BSTOP
work:
    C.BSTART.STD COND, tiles
    setc.ne s0, zero
    C.BSTART.SYS                    // PE0 opens a file, and later writes to it
    addi zero, 0x100, ->a1
    addi zero, 0x402, ->a2
    addi zero, 56, ->x1
    acrc 1
    C.BSTART.STD
    addi zero, 4, ->a1
    hl.qmt.i a1, a1, ->a2
    hl.qpush a1, a5, ->a2
    lr.d [s1], ->a2
tiles:
    TLOAD <Row=8, Col=8, U16, PE3>, [zero, a3], ->S0<128B>
    TEXPANDS <Row=8, Col=8, U16, PE0_1>, s0, ->u<128B>
    TEXPANDS <Row=8, Col=8, U16>, s0, ->t<128B>
    GMOV <U16>, t#1, [s2], ->t<128B>
    TSTORE <ValidRow=a4, ValidCol=8, Col=8, U16>, t#1, [s3, a3]
    TSTORE <Row=8, Col=8, U16, PE1>, S0, [s1, a3]
    C.BSTART.STD COND, back
    setc.ne s0, zero
    C.BSTART.SYS
    addi s3, 0, ->a1
    addi zero, 2, ->a2
    addi zero, 64, ->x1
    acrc 1
back:
    C.BSTART.STD RET
    c.setc.tgt ra
"""


def paused(steps, turn=7):
    """A program on four PEs with every kind of state. PE k stores k + 1 mod 4 at 0x2000 + 128 k."""
    core = Core(tile_lifetime=TileLifetime.last_use, allow=TOOLCHAIN)
    core.poke(0, counting(8, 8))
    core.poke(0x100, np.frombuffer(b"/build/log.bin\0", np.uint8))
    values = {"s0": range(4), "s1": [0x1000] * 4, "s2": [1, 2, 3, 0], "a3": [16] * 4, "a4": [8] * 4}
    for name, each in (values | {"s3": range(0x2000, 0x2200, 128)}).items():
        core.each_pe(GPR_NAMES.index(name), each)
    core.load([PROGRAM], turn=turn, files={"empty": b"", "log.bin": b"log:"})
    core.machine.resume(steps)
    return core.machine


def check_finished(machine):
    assert [machine.process.endings[pe] for pe in range(4)] == [("exited", 77)] * 4
    memory = machine.state.memory
    assert [memory.read(0x2000 + 128 * pe, 2)[0] for pe in range(4)] == [1, 2, 3, 0]
    assert memory.read(0x1000, 128) == counting(8, 8).tobytes()
    assert machine.process.host.files.contents == {"empty": b"", "log.bin": b"log:\1\0"}
    assert machine.state.queues[4].entries == (77,)
    assert str(machine.process.image.place(0x10002)) == "0x10002 <_start+0x2>"


PASSING = {
    "Memory": ["limit"],
    "ScalarRegisters": ["_gprs"],
    "Host": ["max_output_bytes"],
    "Files": ["limit", "_own"],
    "Machine": ["notices", "watcher"],
    "Fault": ["place", "others"],
}
"""No state: the service's limits, and what serves only within one call."""


def dump(value, fields=None):
    """Plain data from every attribute of every object. `fields` collects their names."""
    if isinstance(value, Rule | Revision):
        return getattr(value, "id", None) or value.name
    if value is None or isinstance(value, int | str | Enum | frozenset | np.integer):
        return value
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, memoryview | array | bytes | bytearray):
        return bytes(value)
    if isinstance(value, Mapping):
        return {key: dump(item, fields) for key, item in value.items()}
    kind = type(value)
    if kind in (list, tuple):
        return [kind, *(dump(item, fields) for item in value)]
    if attrs.has(kind):
        names = [field.name for field in attrs.fields(kind)]
    else:
        names = getattr(kind, "_fields", None) or getattr(kind, "__slots__", None) or vars(value)
    names = [name for name in names if name not in PASSING.get(kind.__name__, ())]
    if fields is not None:
        fields[kind.__name__] = " ".join(sorted(names))
    return kind, {name: dump(getattr(value, name), fields) for name in names}


def exported(machine):
    return write_file(machine, Limits(), lambda: None)


def edited(machine, old, new):
    """The file with one change, and its parts' sizes put right."""
    first, *rest = re.split(rb"([a-z]+/[0-9]+) [0-9]+\n", gzip.decompress(exported(machine)))
    pieces = [first, *rest]
    at = next(number for number, piece in enumerate(pieces) if old in piece)
    pieces[at] = pieces[at].replace(old, new, 1)
    parts = zip(pieces[1::2], pieces[2::2], strict=True)
    return gzip.compress(pieces[0] + b"".join(b"%b %d\n%b" % (n, len(d), d) for n, d in parts), 1)


def machine_of(api, session_id):
    return api.service.sessions.find(session_id, api.owner).machine


def count(api, table):
    return api.service.sessions.database.read(f"SELECT count(*) FROM {table}")[0][0]
