"""Drives a later revision from text, as upstream's tests drive the specification."""

import numpy as np
import pytest
from attrs import evolve

from ptosim.engine import asm
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import StorageKind
from ptosim.engine.isa.registers import Hand
from ptosim.engine.isa.words import Word
from tests.engine.pes_driver import Core

upstream = pytest.mark.upstream
M16, M32, N8 = "CUBE_M16", "CUBE_M32", "CUBE_N8"


class Later(Core):
    def attempt(self, text, agent=0):
        commands = asm.read(text.replace(";", "\n"), self.machine.revision).commands
        return self.machine.dispatch(commands, self.steps.append, agent, close=True)

    def put(self, data_type, rows, layout="RowMajor", hand="T", **descriptor):
        """A tile of raw bits, or of floats, as the newest of its hand."""
        array = np.array(rows, ndmin=2)
        kind = {"FP32": np.float32, "FP16": np.float16, "FP64": np.float64}.get(data_type)
        if not isinstance(np.array(rows, object).flat[0], float | np.floating):
            array, kind = np.array(rows, object, ndmin=2), DataType[data_type].carrier
            array &= DataType[data_type].ones
        forms = self.machine.revision.tile_forms
        return self.tile(
            data_type, array.astype(kind), layout, Hand[hand], forms=forms, **descriptor
        )

    def cell(self, basis, rows, layout=M16, hand="N", **descriptor):
        """A predicate cell, as a comparison of that type leaves it."""
        register = self.put("U8", rows, layout, hand, **descriptor)
        kind = {"storage_kind": StorageKind.PredicateCell, "predicate_basis": DataType[basis]}
        for file in self.state.tiles:
            tile = file.registers[register]
            file.write(register, tile.under(evolve(tile.descriptor, **kind)))
        return register

    def result(self, text, ordinal=0, agent=0):
        return self.local(self.ok(text, agent).destinations[ordinal])

    def gives(self, text, dtype=None):
        """The valid elements of a legal program's last result."""
        bits = np.ascontiguousarray(self.result(text).valid)
        return (bits.view(dtype) if dtype else bits).tolist()

    def illegal(self, text, code="TileLegality"):
        """The rule that a program breaks, which leaves every tile as it was."""
        before = [file.registers[:] for file in self.state.tiles]
        found, rule = self.broken(text)
        assert found == code, rule
        assert before == [file.registers for file in self.state.tiles]
        self.machine.bundle = None
        return rule

    def gpr(self, number):
        return self.state.scalars[0].gprs[number]

    def decoded(self, word):
        return self.machine.revision.encodings.decode(Word(word, 32))

    @property
    def flags(self):
        return self.steps[-1].flags


def bundle(start, lb=(), *commands, datr=None):
    """`start` is as in "TCVT FP32", and `lb` has LB0, LB1 and LB2, of which None is left out."""
    op, data_type = start.split()
    unit = "TLSU" if op[0] in "MG" or op in ("TLOAD", "TSTORE", "TMOV", "TIMG2COL") else "TEPL"
    dimensions = [f"B.DIM zero, {n}, ->lb{index}" for index, n in enumerate(lb) if n is not None]
    attributes = [f"B.DATR {datr}"] if datr else []
    return ";".join([f"BSTART.{unit} {op}, {data_type}", *attributes, *dimensions, *commands])
