"""Elementwise bundles on CUBE tiles, TEXPDIF, and comparisons of reinterpreted sources."""

from ptosim.engine.bundle import results, schema
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.roles import DESTINATION, LEFT, MASK, RIGHT
from ptosim.engine.bundle.run import Kernel, Operand
from ptosim.engine.isa.datatypes import data_types
from ptosim.engine.ops import rules
from ptosim.engine.ops.families import expansions
from ptosim.engine.ops.families.elementwise import operands
from ptosim.engine.revisions import edits, groups
from ptosim.engine.revisions.change import Basis, Change, editing
from ptosim.engine.revisions.v0_58_6 import carriers
from ptosim.engine.revisions.v0_58_7.dimensions import GIVEN_WIDTH


def _from_header(operation: Operation) -> Operation:
    """Those with no closed schema took what the header left out from their source."""
    return edits.taking_layout(operation.giving(results.ordinary()))


@operands.padding_operation(
    "TEXPDIF",
    0x01D,
    takes=(LEFT, RIGHT),
    types=data_types("FP32 FP16 BF16"),
    attributes="data_type pad_value",
    header=[
        operands.closed("ssd"),
        GIVEN_WIDTH,
        schema.SUPPORTED_TYPE,
    ],
    sources=[
        operands.readable(LEFT, RIGHT),
        schema.source_type(LEFT, RIGHT),
        rules.data_type(LEFT),
        rules.same_type(LEFT, RIGHT),
        expansions.result_type(LEFT),
        rules.same_valid_shape(LEFT, RIGHT),
    ],
    operands=[operands.plain(DESTINATION), rules.same_valid_shape(LEFT, DESTINATION)],
)
def _texpdif(call: Call, destination: Operand, left: Operand, right: Operand) -> Kernel:
    """Subtract a second tile element by element, and raise e to that power."""
    return expansions.exponential(call, destination, left, right)


def _comparing(operation: Operation) -> Operation:
    values = [each for each in edits.sources_of(operation) if each is not MASK]
    typed = DESTINATION if operation.name in groups.SELECTIONS else values[0]
    reading = edits.reading_as(operation, edits.bundle_type(typed), *values)
    return reading.reading({carriers.GPR_TYPES: carriers.CELL_TYPES.called("the revision")})


CHANGES = (
    Change(
        "cube-elementwise",
        "Elementwise bundles take CUBE_M16 and CUBE_M32 tiles, through B.DATR's Layout. A "
        "dimension of 0 no longer stands for the source's.",
        remedy="Give the source's dimension in place of 0.",
        undoes=["tnot-row-major"],
        basis=Basis.nearby,
        source="block/model/dispatch/{tile-schema,tile-scalar-schema,destination-shape}.asl",
        edits=editing(groups.ELEMENTWISE, _from_header),
    ),
    Change(
        "texpdif",
        "TEXPDIF is new.",
        basis=Basis.nearby,
        source="block/model/dispatch/tile-schema.asl; ADR-TILE-0008",
        operations=[
            edits.reading_as(edits.taking_layout(_texpdif), edits.bundle_type(LEFT), LEFT, RIGHT)
        ],
    ),
    Change(
        "reinterpreted-predicates",
        "Comparisons and selections take sources of any type as wide as the BSTART's, and every "
        "8-bit type's predicate may lie in GPRs.",
        basis=Basis.nearby,
        source="block/model/dispatch/{comparison,tile-scalar}-schema.asl",
        edits=editing(groups.PREDICATES, _comparing),
    ),
)
