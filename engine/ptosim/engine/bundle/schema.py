"""The header checks from which operations build their bundle schemas."""

from collections.abc import Sequence

from attrs import fields, frozen

from ptosim.engine.bundle.call import Operand, Run, known
from ptosim.engine.bundle.header import Header
from ptosim.engine.isa.commands import DataAttributes, TileBinding
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.registers import GPR_NAMES, signed
from ptosim.engine.state.descriptor import Shape
from ptosim.engine.state.fault import FaultCode, Rule


@frozen
class BindingRules:
    """BundleOperationBindingsComplete, whose fault class depends on who asks."""

    sources: Rule
    destinations: Rule
    last: Rule
    scalars: Rule

    @classmethod
    def named(cls, prefix: str, code: FaultCode, subject: str) -> "BindingRules":
        def rule(name: str, sentence: str) -> Rule:
            return Rule(
                f"{prefix}.{name}", f"{subject} {sentence}", "BundleOperationBindingsComplete", code
            )

        return cls(
            rule("source-count", "binds as many source tiles as its operation reads."),
            rule("destination-count", "binds as many destinations as its operation has."),
            rule("last-missing", "marks its final B.IOT `last`."),
            rule(
                "surplus-register", "leaves zero the B.IOR slots that its operation does not read."
            ),
        )


BINDINGS = BindingRules.named("bindings", FaultCode.BundleControl, "A bundle")
UNIT_BINDINGS = BindingRules.named(
    "unit-bindings", FaultCode.TileLegality, "A memory or matrix bundle"
)
"""The same conditions, where the memory and matrix units check them themselves."""

_CLOSED = "SelectedBundleClosedSchemasLegal"
LOCAL_ONLY = Rule(
    "schema.shared-binding",
    "This operation takes no Shared tile.",
    "BundleSharedBindingsUnconsumed",
)
FLAG = Rule("scalar.flag", "A flag in a GPR is 0 or 1.", "BundleOperationGPRBindingValuesLegal")
DIAGONAL = Rule(
    "scalar.diagonal", "A diagonal lies within ±65535.", "BundleOperationGPRBindingValuesLegal"
)
ATTRIBUTE = Rule(
    "datr.field-not-applicable",
    "The B.DATR fields that an operation does not use are zero.",
    "SelectedBundleTileDataAttributesLegal",
)
GROUPING = Rule(
    "schema.binding-groups",
    "The operands are grouped into B.IOT commands as the operation's schema says.",
    _CLOSED,
)
SCALARS = Rule(
    "schema.scalar-binding",
    "A bundle has a B.IOR where its operation's schema needs one, and none where it forbids one.",
    _CLOSED,
)
DIMENSION = Rule(
    "schema.dimension",
    "A bundle gives the dimensions that its operation needs, each in range, and no others.",
    _CLOSED,
)
DATA_TYPE = Rule(
    "schema.data-type", "The bundle's data type is one that the operation supports.", _CLOSED
)
SOURCE_TYPE = Rule(
    "schema.source-type", "A source has the data type that the BSTART names.", _CLOSED
)
SOURCE_SHAPE = Rule(
    "schema.source-shape",
    "A source has the shape that the bundle gives: LB1×LB0 valid, and LB2 physical columns.",
    "SelectedBundleComparisonShapeMatches",
)


def standard(header: Header) -> None:
    """What the general path checks before any operation's own schema."""
    local_only(header)
    complete(header)
    scalar_values(header)
    attributes(header)


def local_only(header: Header) -> None:
    for binding in header.bundle.shared_bindings:
        LOCAL_ONLY.fail("B.IOS", "none", f"S{binding.shared_id}")


def complete(
    header: Header,
    rules: BindingRules = BINDINGS,
    destinations: Sequence[str] | None = None,
    sources: Sequence[str] | None = None,
) -> None:
    """The bindings supply just these roles, which are the operation's own unless given."""
    destinations = header.operation.destinations if destinations is None else destinations
    sources = header.operation.sources if sources is None else sources
    for rule, roles, bound in (
        (rules.destinations, destinations, len(header.sizes)),
        (rules.sources, sources, len(header.sources)),
    ):
        expected = f"{len(roles)} ({', '.join(roles)})" if roles else "none"
        rule.require(bound == len(roles), "B.IOT", expected, bound)
    rules.last.require(not header.bindings or header.bindings[-1].last, "B.IOT", "`last`", "none")
    scalar_slots(header, rules.scalars)


def scalar_slots(header: Header, rule: Rule) -> None:
    """BundleOperationScalarBindingSchemaLegal."""
    if binding := header.scalar_binding:
        for slot, register in list(enumerate(binding.sources))[len(header.gprs) :]:
            rule.require(not register, f"B.IOR source {slot}", "zero", GPR_NAMES[register])
        register = binding.destination
        rule.require(not register, "B.IOR destination", "zero", GPR_NAMES[register])


def scalar_values(header: Header) -> None:
    """BundleOperationGPRBindingValuesLegal, for flags and diagonals."""

    def flag(run: Run) -> None:
        if (word := run.scalars["flag0"]) > 1:
            FLAG.fail(f"flag0 ({header.operation.inputs['flag0']})", (0, 1), signed(word))

    def diagonal(run: Run) -> None:
        value = signed(run.scalars["diagonal"])
        DIAGONAL.require(abs(value) <= 65535, "diagonal", range(-65535, 65536), value)

    for name, check in ("flag0", flag), ("diagonal", diagonal):
        if header.scalar_binding and name in header.gprs:
            header.defer(check)


def attributes(header: Header) -> None:
    """TileOperationDATRFieldsLegal. FP64 is code 0, and DTYPE_NONE counts as not given."""
    given = header.bundle.only(DataAttributes) or DataAttributes()
    for field in fields(DataAttributes):
        value = getattr(given, field.name)
        if field.name not in header.operation.attributes and value is not DataType.FP64:
            zero = "none" if field.default is None else field.default
            ATTRIBUTE.require(value == field.default, f"B.DATR {field.name}", zero, value)


def grouping(header: Header, *expected: str, rule: Rule = GROUPING) -> None:
    """Each B.IOT has these operands: `s` for a source and `d` for a destination, as in "ssd"."""
    found = tuple(map(_letters, header.bindings))
    rule.require(found == expected, "B.IOT", _spelled(expected), _spelled(found))


def _letters(binding: TileBinding) -> str:
    return "s" * len(binding.sources) + "d" * bool(binding.hand)


def _spelled(groups: tuple[str, ...]) -> str:
    words = {"s": "source", "d": "->destination"}
    return " then ".join(f"[{', '.join(map(words.__getitem__, group))}]" for group in groups)


def scalar_binding(header: Header, *, present: bool, rule: Rule = SCALARS) -> None:
    found = header.scalar_binding is not None
    rule.require(
        found == present, "B.IOR", "one" if present else "none", "one" if found else "none"
    )


def no_dimensions(header: Header, *indices: int) -> None:
    """The bundle leaves out these dimensions, or all three."""
    for index in indices or range(3):
        value = header.dimensions[index]
        DIMENSION.require(value is None, f"LB{index}", "none", value)


def dimensions(header: Header) -> tuple[Shape, int]:
    """The valid shape and the physical columns. LB0 is needed; LB1 defaults to 1, LB2 to LB0."""
    lb0, lb1, lb2 = header.dimensions
    if lb0 is None:
        DIMENSION.fail("LB0", "the valid columns", "none")
    for index, value in enumerate(header.dimensions):
        DIMENSION.require(value != 0, f"LB{index}", range(1, 65536), value)
    return Shape(lb1 or 1, lb0), lb2 or lb0


def data_type(header: Header) -> DataType:
    """The BSTART's type, which must be one of the operation's."""
    types = header.operation.types
    DATA_TYPE.require(header.data_type in types, "BSTART", types, header.data_type)
    return header.data_type


def source_type(header: Header, *sources: Operand) -> None:
    for source in known(*sources):
        expected = header.data_type
        SOURCE_TYPE.require(source.data_type is expected, source, expected, source.data_type)


def source_shape(header: Header, source: Operand) -> None:
    valid, columns = dimensions(header)
    if not source.known:
        return
    SOURCE_SHAPE.require(source.valid_shape == valid, source, f"{valid} valid", source.valid_shape)
    SOURCE_SHAPE.require(
        source.columns == columns, source, f"{columns} physical columns", source.columns
    )
