"""A machine with every kind of state, and a view of any machine that overlooks nothing."""

from array import array
from collections.abc import Mapping
from enum import Enum

import attrs
import numpy as np

from ptosim.engine.isa.commands import TileBinding
from ptosim.engine.isa.layouts import StorageKind
from ptosim.engine.isa.registers import Hand, Relative
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run.machine import Wait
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
    core.machine.waiting = Wait(9, 3)
    return core.machine


def dump(value, fields=None):
    """Plain data from every attribute of every object. `fields` collects their names."""
    if isinstance(value, Rule | Revision):
        return getattr(value, "id", None) or value.name
    if value is None or isinstance(value, int | str | Enum | frozenset | np.integer):
        return value
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, memoryview | array):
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
    names = [name for name in names if name != "limit"]  # the service's, not state
    if fields is not None:
        fields[kind.__name__] = " ".join(sorted(names))
    return kind, {name: dump(getattr(value, name), fields) for name in names}


def exported(machine):
    return write_file(machine, Limits(), lambda: None)


def machine_of(api, session_id):
    return api.service.sessions.find(session_id, api.owner).machine


def count(api, table):
    return api.service.sessions.database.read(f"SELECT count(*) FROM {table}")[0][0]
