"""Two types of scale, and what TCVT takes."""

from functools import partial

from attrs import evolve

from ptosim.engine import numerics
from ptosim.engine.bundle import header, results, schema
from ptosim.engine.bundle.checks import Phase, check, equal, expect, tested, when
from ptosim.engine.bundle.facts import choose, derived
from ptosim.engine.bundle.header import CONVERTS, LB2, bundled
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.roles import DESTINATION, SOURCE, role
from ptosim.engine.isa.controls import Pad, Rounding
from ptosim.engine.isa.datatypes import FIRST_TYPES, SCALE_TYPES, DataType, data_types
from ptosim.engine.isa.forms import Form
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.numerics import reference
from ptosim.engine.numerics.formats import SCALES
from ptosim.engine.ops import rules
from ptosim.engine.ops.families.convert import CANONICALIZE, CONVERSION, IN_MATRIX, TYPE_PAIR
from ptosim.engine.revisions import edits, groups, v0_58_6
from ptosim.engine.revisions.change import Basis, Change, editing
from ptosim.engine.revisions.gaps import Uses
from ptosim.engine.revisions.v0_58_6.conversion import COMMON, PAIR
from ptosim.engine.state import descriptor
from ptosim.engine.state.descriptor import TileForms
from ptosim.engine.state.fault import Rule

ROUNDING = Rule(
    "tcvt.rounding",
    "A conversion to or from E6M2, or from RCPE6M2, rounds by RNE or RNA.",
    "HardwareTCVTRoundingModeSupported",
)

OWN_RULES = *reference.PAIRED, *SCALES
_HALVES = data_types("FP16 BF16")
_PARTNERS = (
    dict.fromkeys(SCALE_TYPES, _HALVES)
    | dict.fromkeys([DataType.E8M0, *reference.PAIRED], (*_HALVES, DataType.FP32))
    | {DataType.HiF4X2: ()}
)
_COPIERS = "TMOV", "GMOV", "TPREFETCH", "TPERMUTE", "TSHUF", "TGATHER", "TSCATTER"


def _with_scales(form: Form) -> Form:
    field = v0_58_6.REVISION.encodings.field(form.mnemonic, "data_type")
    return form.having(data_type=field.accepting(*SCALE_TYPES))


B_DATR = _with_scales(*v0_58_6.REVISION.forms("B.DATR"))


def _transferring(operation: Operation) -> Operation:
    (tile,) = *operation.sources, *operation.destinations
    plain = when(~CONVERTS, rules.data_type(role(tile), *FIRST_TYPES))
    return edits.with_types(operation, *SCALE_TYPES).adding(Phase.operands, plain)


@check(TYPE_PAIR, SOURCE.data_type, DESTINATION.data_type, SOURCE.layout, header.TILE_FORMS)
def _paired(source: DataType, to: DataType, layout: Layout, forms: TileForms) -> None:
    partners = to in _PARTNERS.get(source, [to]) and source in _PARTNERS.get(to, [source])
    held = not layout.is_cube or forms.hold(layout, to)
    expect(partners and held and to is not DataType.RCPE6M2, None, f"{source} to {to}")


@check(ROUNDING, header.ROUNDING, SOURCE.data_type, DESTINATION.data_type)
def _to_nearest(mode: Rounding | None, *types: DataType) -> None:
    if {*types} & {*SCALE_TYPES}:
        expect(mode in (None, Rounding.RNE, Rounding.RNA), "RNE or RNA", mode)


def _pairing(operation: Operation) -> Operation:
    types = tuple(each for each in DataType if each is not DataType.HiF4X2)
    return evolve(operation, types=types).replacing(TYPE_PAIR, _paired, _to_nearest)


def _without_locations(operation: Operation) -> Operation:
    reading = edits.reading_as(operation, edits.bundle_type(SOURCE), SOURCE)
    return reading.reading({IN_MATRIX: SOURCE.is_cube})


def _keeps_rows(rows: int, fitting: int, columns: int) -> None:
    if descriptor.is_odd(columns):
        expect(rows <= fitting, f"room for {rows} rows", f"room for {fitting}", "destination0")
    else:
        expect(rows == fitting, f"{fitting} physical rows, as the destination has", rows)


def _keeping_shape(operation: Operation) -> Operation:
    """An ordinary result has its source's physical shape, and that is tested before it exists."""
    (result,) = operation.results.values()
    whole = results.ordinary().parts["rows"]
    fitting = derived(
        _fitting, DESTINATION.capacity_bytes, LB2, DESTINATION.data_type, header.TILE_FORMS
    )
    rows = choose(SOURCE.is_cube, result.parts["rows"], derived(min, SOURCE.rows, whole))
    early = [
        schema.source_valid_shape(SOURCE),
        equal(schema.SOURCE_SHAPE, SOURCE.columns, LB2, "{} physical columns"),
        tested(rules.SAME_PHYSICAL_SHAPE, _keeps_rows, SOURCE.rows, fitting, LB2),
    ]
    return operation.giving(evolve(result, parts={**result.parts, "rows": rows})).adding(
        Phase.sources, bundled(when(~SOURCE.is_cube, early))
    )


def _fitting(size: int, columns: int, data_type: DataType, forms: TileForms) -> int:
    legal = not descriptor.is_odd(columns) or data_type in forms.odd_widths
    return descriptor.whole_rows(size, columns, data_type, forms) if legal else 0


def _padding(pad: Pad, data_type: DataType | None) -> Pad | int:
    if data_type in (*reference.PAIRED, *SCALE_TYPES) and pad in (Pad.Max, Pad.Min):
        form = numerics.FORMATS[data_type]
        return form.largest if pad is Pad.Max else form.lowest
    return pad


_PAD = header.ATTRIBUTES["pad_value"]
_PADDING = choose(header.BUNDLED, derived(_padding, _PAD, header.EFFECTIVE_TYPE), Pad.Null)
_PADDERS = "TCVT", "TLOAD", "MGATHER", "MGATHER_MASK"

CHANGES = (
    Change(
        "scale-types",
        "E6M2 is a new 8-bit scale, and RCPE6M2 reads one as its reciprocal. TLOAD and TSTORE "
        "move them only with a CUBE conversion.",
        basis=Basis.nearby,
        source="arch/data-types/formats/e6m2.asl; tile/model/legality/dtype-layout.asl",
        commands=[
            _with_scales(form)
            for form in v0_58_6.REVISION.command_forms
            if "data_type" in form.fields
        ],
        edits=editing(_COPIERS, lambda each: edits.with_types(each, *SCALE_TYPES))
        | editing(groups.MOVES, _transferring),
        tile_forms={"scale_types": True},
    ),
    Change(
        "conversion-pairs",
        "TCVT converts E6M2 and RCPE6M2 only with FP16 and BF16; E8M0, E2M1X2 and E1M2X2 only "
        "with those and FP32; and HiF4X2 not at all.",
        remedy="Convert by way of FP16 or BF16.",
        basis=Basis.asl,
        source="tile/model/numeric/e8m0-conversion.asl",
        edits={"TCVT": _pairing},
        rules=[
            evolve(
                TYPE_PAIR,
                sentence="E6M2 pairs with FP16 and BF16, and RCPE6M2 only as the source. E8M0, "
                "E2M1X2 and E1M2X2 pair with those and FP32, and HiF4X2 with nothing. A CUBE "
                "result has a type that its layout holds.",
            )
        ],
    ),
    Change(
        "narrow-conversions",
        "Conversions of E2M1X2, E1M2X2 and the scales have rules of their own. What overflows "
        "E2M1X2 becomes ±4, not ±6, and a quiet NaN raises no flag.",
        remedy="Clamp a value to ±6 before it goes to E2M1X2.",
        silent=[
            Uses(
                ["TCVT"],
                "of a value out of the result's range",
                PAIR[1].equals(DataType.E2M1X2)
                | PAIR[0].equals(DataType.E8M0) & PAIR[1].equals(DataType.FP16),
            )
        ],
        basis=Basis.asl,
        source="tile/model/numeric/{tcvt,packed}-conversion.asl",
        numerics={numerics.convert: partial(reference.convert, COMMON, OWN_RULES)},
        concerns=["TCVT"],
    ),
    Change(
        "narrow-padding",
        "Max and Min pad E2M1X2, E1M2X2 and the new scales with their largest and lowest values, "
        "and no longer with all ones and zeros.",
        remedy="Pad with Zero, or do not read the padding.",
        silent=[Uses(_PADDERS, "that pads such a type with Max or Min", ~_PADDING.equals(_PAD))],
        basis=Basis.nearby,
        source="the test tile-fault-tcvt-format-profiles-001",
        edits=editing(_PADDERS, lambda each: each.reading({header.PAD: _PADDING})),
    ),
    Change(
        "no-canonicalize",
        "TCVT ignores a tile's location, and never takes Canonicalize. A CUBE source too may be "
        "of any type as wide as the BSTART's.",
        remedy="Remove Canonicalize.",
        basis=Basis.nearby,
        source="block/model/dispatch/tcvt-schema.asl",
        edits={"TCVT": _without_locations},
        rules=[
            evolve(CANONICALIZE, sentence="Canonicalize is never set."),
            evolve(
                CONVERSION,
                sentence="B.DATR converts from the source's layout, and is NORM for a CUBE tile.",
            ),
        ],
    ),
    Change(
        "conversion-shape",
        "The dimensions of a TCVT of an ordinary tile repeat its source's, LB2 included.",
        remedy="Give LB2, and a size that holds as many physical rows as the source has.",
        basis=Basis.nearby,
        source="block/model/dispatch/tcvt-schema.asl",
        edits={"TCVT": _keeping_shape},
    ),
)
