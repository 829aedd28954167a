"""Drives a Machine as the tests need: tiles from arrays, bundles from a few arguments."""

import numpy as np

from ptosim.engine import revisions
from ptosim.engine.isa.commands import Dimension, ScalarBinding, Start, Stop, TileBinding
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.isa.registers import Hand
from ptosim.engine.run.instruction import DirectInstruction
from ptosim.engine.run.machine import Machine
from ptosim.engine.state.allocation import describe
from ptosim.engine.state.descriptor import Shape
from ptosim.engine.state.options import Options
from ptosim.engine.state.tile import Tile


class Driver:
    def __init__(self, isa="0.58.5", **options):
        self.machine = Machine(Options(**options), revisions.named(isa))
        self.steps = []

    def tile(self, data_type, array, layout="RowMajor", place=Hand.T, defined=None, **descriptor):
        """Allocate a tile whose raw bits are those of `array`. Gives its register."""
        data_type = DataType[data_type]
        descriptor = describe(data_type, Shape(*array.shape), layout=Layout[layout], **descriptor)
        bits = np.ascontiguousarray(array).view(data_type.carrier)
        return self.machine.allocate(Tile.holding(descriptor, bits, defined), place)

    def read(self, register, dtype=None, pe=0):
        bits = self.machine.state.tiles[pe].registers[register].valid
        return bits if dtype is None else np.ascontiguousarray(bits).view(dtype)

    @property
    def used(self):
        return [file.used for file in self.machine.state.tiles]

    def release(self, register):
        for file in self.machine.state.tiles:
            file.release(register)

    def set_gprs(self, values, pe=0):
        scalars = self.machine.state.scalars
        for register, value in values.items():
            scalars[pe][register] = value

    def commands(self, op, data_type, sources=(), sizes=(), lb=(), scalars=(), extra=(), mask=15):
        """A bundle with two sources to a B.IOT. `scalars` are put in PE0's a0, a1 and a2."""
        operation = self.machine.revision.find(op)
        commands = [Start(operation.family, operation.selector, DataType[data_type]), *extra]
        commands += [Dimension(index, value) for index, value in enumerate(lb) if value is not None]
        pairs = [tuple(sources[n : n + 2]) for n in range(0, len(sources), 2)] or [()] * bool(sizes)
        groups = [(pair, None) for pair in pairs[:-1]]
        groups += zip([*pairs[-1:], (), ()], sizes or [None] * bool(pairs), strict=False)
        for number, (pair, size) in enumerate(groups, 1):
            destination = (Hand.U, size.bit_length() - 7) if size else (None, 0)
            commands.append(TileBinding(pair, *destination, mask, last=number == len(groups)))
        if scalars:
            self.set_gprs(dict(enumerate(scalars, 2)))
            commands.append(ScalarBinding((*range(2, 2 + len(scalars)), 0, 0)[:3]))
        return [*commands, Stop()]

    def dispatch(self, commands, agent=0):
        return self.machine.dispatch(commands, self.steps.append, agent)

    def fault(self, *arguments, agent=0, **keywords):
        """Run a bundle, and give its fault or None."""
        return self.dispatch(self.commands(*arguments, **keywords), agent)

    def run(self, *arguments, **keywords):
        """Run a bundle that must be legal, and give its destinations' registers."""
        fault = self.fault(*arguments, **keywords)
        assert fault is None, fault.message
        return self.steps[-1].destinations

    def direct(self, op, agent=0, **operands):
        instruction = DirectInstruction.of(self.machine.revision, op, operands)
        return self.machine.execute(instruction, self.steps.append, agent)
