"""Gathers and scatters count bytes again, and take CUBE tiles."""

from attrs import evolve

from ptosim.engine.bundle import header, results, schema
from ptosim.engine.bundle.checks import Checks, Phase, check, equal, expect, one_of, tested, when
from ptosim.engine.bundle.facts import derived
from ptosim.engine.bundle.header import DATA_TYPE, LAYOUT, LB0, LB2, bundled
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.roles import DESTINATION, INDICES, MASK, SOURCE, Role
from ptosim.engine.isa.datatypes import DataType, data_types
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.ops import rules
from ptosim.engine.ops.addressing import ROW_PITCH, row_pitch
from ptosim.engine.ops.families import indexed_memory
from ptosim.engine.revisions import edits, groups, v0_58_5
from ptosim.engine.revisions.change import Basis, Change, editing
from ptosim.engine.revisions.gaps import Uses
from ptosim.engine.revisions.v0_58_6 import atomics
from ptosim.engine.revisions.v0_58_6.indexed import STRIDE
from ptosim.engine.state.descriptor import in_whole_cells
from ptosim.engine.state.fault import Rule
from ptosim.engine.state.tile import Tile

MASK_VALUES = Rule(
    "indexed.mask-value", "Each element of a mask is 0 or 1.", "IndexedTLSUPredicateValuesLegal"
)

_INDEX_TYPES = data_types("S64 S32 U64 U32")


def _in_bytes(old: Operation) -> Operation:
    first = v0_58_5.REVISION.operations[old.name]
    meanings = {k: v for k, v in old.meanings.items() if k is not indexed_memory.DISPLACEMENTS}
    plain = evolve(old.replacing(STRIDE), meanings=meanings, summary=first.summary)
    return evolve(plain, inputs=first.inputs, gprs=first.gprs)


@check(ROW_PITCH, LB2, LB0, LAYOUT, DATA_TYPE)
def _just_its_cells(columns: int, valid: int, layout: Layout, data_type: DataType) -> None:
    fewest = in_whole_cells(valid, layout, data_type)
    expect(columns == fewest, fewest, columns)


def _zero_or_one(tile: Tile) -> None:
    MASK_VALUES.require_all(tile.valid <= 1, None, "0 or 1", tile.valid)


def _spanned(lanes: int, data_type: DataType) -> int:
    """A lane of a four-bit type is a byte."""
    return lanes * 2 if data_type.bits == 4 else lanes


def _holds_lanes(data: Role) -> Checks:
    columns = derived(_spanned, INDICES.valid_columns, data.data_type)
    return [
        rules.data_type(data),
        rules.valid_shape(data, INDICES.valid_rows, columns),
        rules.same_layout(INDICES, data),
    ]


def _on_any_layout(old: Operation) -> Operation:
    sources = edits.sources_of(old)
    data = [each for each in sources if each not in (INDICES, MASK)]
    plain = not {*data} - {SOURCE} and old.name in groups.INDEXED
    lanes = header.shape(INDICES.valid_rows, derived(_spanned, INDICES.valid_columns, DATA_TYPE))
    early = [
        rules.allocated(*sources, DESTINATION),
        rules.numeric(*sources),
        [[rules.layout(x), bundled(rules.in_layout(x, LAYOUT))] for x in sources],
        rules.defined(*sources),
        rules.data_type(INDICES, *_INDEX_TYPES),
        schema.SUPPORTED_TYPE,
        schema.source_type(*data),
        bundled(equal(schema.SOURCE_SHAPE, lanes, header.VALID)),
        [_holds_lanes(each) for each in data],
        when(
            SOURCE in data, equal(schema.SOURCE_SHAPE, SOURCE.columns, LB2, "{} physical columns")
        ),
        when(
            MASK in sources,
            rules.data_type(MASK, DataType.U8),
            rules.same_layout(INDICES, MASK),
            rules.same_valid_shape(INDICES, MASK),
            tested(MASK_VALUES, _zero_or_one, MASK.tile),
        ),
    ]
    late = [
        rules.numeric(DESTINATION),
        _holds_lanes(DESTINATION),
        rules.same_type(DESTINATION, *data),
    ]
    result = edits.in_layout(results.ordinary(columns=header.COLUMNS, data_type=DATA_TYPE))
    return (
        evolve(
            old,
            types=tuple(DataType) if plain else old.types,
            layouts=edits.VECTOR_LAYOUTS,
            checks={**old.checks, Phase.sources: (), Phase.operands: ()},
        )
        .giving(*[result] * len(old.results))
        .replacing(
            ROW_PITCH,
            one_of(rules.LAYOUT, LAYOUT, edits.VECTOR_LAYOUTS),
            when(~edits.ON_CUBE, row_pitch),
            when(edits.ON_CUBE, _just_its_cells),
        )
        .adding(Phase.sources, early)
        .adding(Phase.operands, when(bool(old.results), late))
    )


CHANGES = (
    Change(
        "byte-indices",
        "The indices of gathers and scatters count bytes again, with no stride.",
        remedy="Multiply the indices by the element's size, and remove the stride from B.IOR.",
        silent=[Uses(groups.INDEXED, "once it has no stride")],
        undoes=["element-indices"],
        basis=Basis.nearby,
        source="tile/model/memory/gather-scatter.asl; ADR-MEM-0009",
        edits=editing(groups.INDEXED, _in_bytes),
    ),
    Change(
        "indexed-operands",
        "The tiles of gathers, scatters and atomics are all RowMajor, CUBE_M16 or CUBE_M32. "
        "Indices have 32 or 64 bits, and a mask is a U8 tile of zeros and ones. Except in atomics, "
        "an index may name a byte of two four-bit elements.",
        remedy="Widen narrow indices with TCVT, and turn a predicate into U8 with TSELS.",
        basis=Basis.nearby,
        source="block/model/dispatch/tlsu-{mgather,mscatter,gm-atom-red}.asl; "
        "tile/model/legality/{memory-schema,indexed-layout}.asl",
        edits=editing(groups.INDEXED + groups.ATOMICS, _on_any_layout),
        rules=[
            evolve(
                ROW_PITCH,
                sentence="LB2 is a power of two and no less than LB0. For a CUBE tile it is LB0 "
                "in whole cells.",
            )
        ],
        closes=[atomics.OTHER_VALUES],
    ),
)
