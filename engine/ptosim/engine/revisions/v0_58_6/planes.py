"""TGPR2T: predicates from GPRs, as the bits of a tile's bytes."""

import numpy as np

from ptosim.engine.bundle import bundle, header, results, schema
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import check, equal, expect, one_of
from ptosim.engine.bundle.facts import choose
from ptosim.engine.bundle.operation import Trait
from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.isa.controls import Pad
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.ops.entry import operation
from ptosim.engine.revisions import edits
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Gap
from ptosim.engine.revisions.v0_58_6 import carriers
from ptosim.engine.state.descriptor import Shape
from ptosim.engine.state.tile import pad_bits

_WORDS = "word0", "word1", "word2", "word3"
_LAYOUT = choose(header.VALID_ROWS.equals(32), Layout.CUBE_M32, Layout.CUBE_M16)
_PAD = choose(header.HAS_ATTRIBUTES, header.ATTRIBUTES["pad_value"], Pad.Zero)


@check(schema.ATTRIBUTE, header.RAW_ROUNDING)
def _an_offset(code: int) -> None:
    expect(code < 4, "an offset of 0..3", code)


@operation(
    "TGPR2T",
    0x07E,
    takes=(),
    gives=[results.cube(DataType.U8, _LAYOUT, header.VALID)],
    inputs=dict.fromkeys(_WORDS, "bit-planes"),
    gprs=_WORDS,
    dimensions=("valid columns", "valid rows"),
    attributes="pad_value rounding_mode",
    types=[DataType.U8],
    layouts=edits.CUBES,
    traits=Trait.paired,
    header=[
        schema.local_only,
        schema.complete(schema.UNIT_BINDINGS),
        equal(schema.SCALARS, header.SCALAR_BINDING_COUNT, 2),
        schema.attributes(),
        _an_offset,
        one_of(schema.ATTRIBUTE, _PAD, (Pad.Zero, Pad.Max)),
        schema.grouping("d"),
        one_of(schema.DIMENSION, header.VALID, (Shape(32, 4), Shape(16, 8))),
        schema.left_out(header.LB2),
        schema.SUPPORTED_TYPE,
    ],
)
def tgpr2t(call: Call, destination: Operand) -> Kernel:
    """Turn the bit planes in four GPRs into a byte or two of each row, where RMode says."""
    shape, count = destination.valid_shape, 32 // destination.valid_rows
    first, padding = count * call[header.RAW_ROUNDING], pad_bits(destination, call[_PAD])

    def kernel(run: Run) -> None:
        planes = carriers.unpacked([run.scalars[name] for name in _WORDS], shape.rows)
        bits = np.full(shape, padding, np.uint8)
        bits[:, first : first + count] = np.packbits(planes, axis=1, bitorder="little")
        run.write(destination, bits)

    return kernel


CHANGES = (
    Change(
        "tgpr2t",
        "TGPR2T is new, and takes two B.IOR.",
        basis=Basis.asl,
        source="block/model/dispatch/{tgpr2t,scalar}-schema.asl",
        operations=[tgpr2t],
        rules=[bundle.PAIR],
        gaps=[Gap(["TGPR2T"], "as a direct instruction", ~header.BUNDLED)],
    ),
)
