"""Drives four PEs and the Shared tiles from assembly text."""

import numpy as np

from ptosim.engine import loader
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.run.process import Launch
from ptosim.engine.state.allocation import describe
from ptosim.engine.state.descriptor import Shape
from ptosim.engine.state.shared_file import LARGEST_SHARED_TILE
from ptosim.engine.state.tile import Tile
from tests.asm.tools import read
from tests.engine.driver import Driver

A0, A1, A2 = 2, 3, 4


def bundle(start, *commands, lb=(), stop=True):
    """The lines of a bundle. `start` is as in "TLOAD U8", and `lb` has LB0, LB1 and LB2."""
    op, data_type = start.split()
    unit = "CUBE" if "MATMUL" in op else "TLSU" if op in _TLSU else "TEPL"
    dimensions = [f"B.DIM zero, {n}, ->lb{index}" for index, n in enumerate(lb) if n is not None]
    return [f"BSTART.{unit} {op}, {data_type}", *dimensions, *commands, *["BSTOP"] * stop]


_TLSU = {"TLOAD", "TSTORE", "TMOV", "TPREFETCH", "GMOV"}


def size(count):
    return f"{count // 1024}KB" if count >= 1024 else f"{count}B"


def assemble(offset, parent=0, last=False, register="zero"):
    """B.ASSEMBLE, which is INIT if it gives the parent's size in bytes."""
    code = parent.bit_length() - 7 if parent else 0
    return f"B.ASSEMBLE {int(bool(parent))}, {int(last)}, {register}, {offset}, {code}"


def subview(offset, cells, source=0, register="zero"):
    return f"B.SUBVIEW {source}, {register}, {offset}, {cells.bit_length()}"


def counting(rows, columns, dtype=np.uint16):
    return np.arange(1, rows * columns + 1).astype(dtype).reshape(rows, columns)


class Core(Driver):
    @property
    def state(self):
        return self.machine.state

    def attempt(self, lines, agent=0):
        return self.dispatch(read("\n".join(lines)).commands, agent)

    def ok(self, lines, agent=0):
        """Run a legal program, and give its last step."""
        fault = self.attempt(lines, agent)
        assert fault is None, f"{fault.rule.id}: {fault.message}"
        return self.steps[-1] if self.steps else None

    def load(self, lines, **launch):
        image = loader.load("\n".join(lines).encode(), "test.s", self.machine.revision)
        self.machine.load(image, Launch(**launch))

    def broken(self, lines, agent=0):
        """The class of the fault that a program raises, and its rule."""
        fault = self.attempt(lines, agent)
        assert fault, "the program is legal"
        return fault.rule.code.name, fault.rule.id

    def share(self, shared_id, data_type, array, layout="RowMajor", defined=None, **given):
        data_type, shape = DataType[data_type], Shape(*array.shape)
        given |= {"layout": Layout[layout], "largest": LARGEST_SHARED_TILE}
        bits = np.ascontiguousarray(array).view(data_type.carrier)
        tile = Tile.holding(describe(data_type, shape, **given), bits, defined)
        self.state.shared.allocate(shared_id, tile)

    def shared(self, shared_id):
        return self.state.shared.tiles[shared_id].tile

    def local(self, register, pe=0):
        return self.state.tiles[pe].registers[register]

    def each_pe(self, register, values):
        for pe, value in enumerate(values):
            self.set_gprs({register: value}, pe)

    def poke(self, address, array):
        self.state.memory.write(address, np.ascontiguousarray(array).tobytes())

    def peek(self, address, count, dtype=np.uint8):
        data = self.state.memory.read(address, count * np.dtype(dtype).itemsize)
        return np.frombuffer(data, dtype)
