"""The checks of a bundle's header from which the entries are built."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from attrs import fields, frozen

from ptosim.engine.bundle import header
from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.checks import (
    Check,
    Checks,
    Unmet,
    check,
    equal,
    equal_shapes,
    expect,
    one_of,
    refused,
    tested,
    when,
)
from ptosim.engine.bundle.facts import Fact, derived
from ptosim.engine.bundle.header import DIMENSIONS, LB0, OPERATION, SCALAR_BINDING
from ptosim.engine.bundle.operation import OWN_DESTINATIONS, OWN_SOURCES, Operation
from ptosim.engine.bundle.roles import Role
from ptosim.engine.errors import Unimplemented
from ptosim.engine.isa.commands import DataAttributes, ScalarBinding, SharedBinding, TileBinding
from ptosim.engine.isa.controls import Pad
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.departures import Departure
from ptosim.engine.isa.registers import GPR_NAMES, signed
from ptosim.engine.prose import listed
from ptosim.engine.state.descriptor import in_whole_cells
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


EXTENTS = range(1, 65536)


@check(LOCAL_ONLY, header.SHARED_BINDINGS)
def local_only(bindings: Sequence[SharedBinding]) -> None:
    for binding in bindings:
        raise Unmet("none", f"S{binding.shared_id}")


def _reading(operation: Operation) -> str | None:
    given = [operation.inputs[name] for name in operation.gprs]
    return f"{operation.name} takes {' and '.join(given)} from B.IOR" if given else None


_SOURCES = OWN_SOURCES.because(OPERATION.map(_reading))
_DESTINATION_COUNT = header.field("B.IOT", lambda bundle: len(bundle.sizes))
_LAST = header.field("B.IOT", lambda bundle: all(x.last for x in bundle.tile_bindings[-1:]))


def complete(
    rules: BindingRules = BINDINGS,
    destinations: Fact[tuple[str, ...]] | None = None,
    sources: Fact[tuple[str, ...]] | None = None,
) -> Checks:
    """The B.IOT supply just these roles, which are the operation's own unless given."""
    counts = [
        # Roles that the header decides cannot be matched to a wrong number of tiles.
        tested(rule, _counted, count, roles or own, voids=(roles,) if roles else ())
        for rule, count, roles, own in (
            (rules.destinations, _DESTINATION_COUNT, destinations, OWN_DESTINATIONS),
            (rules.sources, header.SOURCE_COUNT, sources, _SOURCES),
        )
    ]
    return [counts, last(rules.last), scalar_slots(rules.scalars)]


def _counted(count: int, roles: Sequence[str]) -> None:
    if count != len(roles):
        raise Unmet(f"{len(roles)} ({', '.join(roles)})" if roles else "none", count)


def last(rule: Rule) -> Check:
    return tested(rule, expect, _LAST, "`last`", "none")


def scalar_slots(rule: Rule) -> Checks:
    """BundleOperationScalarBindingSchemaLegal."""
    read = header.GPRS.because(derived(_slots, OPERATION, header.GPRS))
    return when(SCALAR_BINDING, tested(rule, _unread_zero, SCALAR_BINDING, read, header.GIVES_GPR))


def _slots(operation: Operation, gprs: Sequence[str]) -> str:
    given = [operation.inputs.get(name, name) for name in gprs]
    return (
        f"this {operation.name} takes {f'just {listed(given)}' if given else 'nothing'} from B.IOR"
    )


def _unread_zero(binding: ScalarBinding, gprs: Sequence[str], gives: bool) -> None:
    for slot, register in list(enumerate(binding.sources))[len(gprs) :]:
        expect(not register, "zero", GPR_NAMES[register], f"B.IOR source {slot}")
    expect(
        gives or not binding.destination,
        "zero",
        GPR_NAMES[binding.destination],
        "B.IOR destination",
    )


@check(FLAG, header.FLAG0, OPERATION, conditions=(SCALAR_BINDING,))
def flag(word: int, operation: Operation) -> None:
    if word > 1:
        raise Unmet((0, 1), signed(word), f"flag0 ({operation.inputs['flag0']})")


@check(DIAGONAL, header.Input("diagonal"), conditions=(SCALAR_BINDING,))
def diagonal(word: int) -> None:
    expect(abs(signed(word)) <= 65535, range(-65535, 65536), signed(word))


@cache
def attributes(null_padding: Departure | None = None) -> Checks:
    """TileOperationDATRFieldsLegal. FP64 is code 0, and DTYPE_NONE counts as not given."""
    checks: list[Checks] = []
    for field in (each for each in fields(DataAttributes) if not each.name.startswith("mask_")):
        value, unused = header.ATTRIBUTES[field.name], derived(_unused, OPERATION, field.name)
        zero = tested(ATTRIBUTE, _zero, value, field.default, conditions=(unused,))
        if null_padding and field.name == "pad_value":
            null = value.equals(Pad.Null)
            checks += when(null, zero._replace(departure=null_padding)), when(~null, zero)
        else:
            checks.append(zero)
    layout = header.ATTRIBUTES["data_layout"]
    checks.append(when(header.OF_WEIGHTS, refused(ATTRIBUTE, layout, "no layout of weights")))
    return when(header.HAS_ATTRIBUTES, checks)


def _unused(operation: Operation, field: str) -> bool:
    return field not in operation.attributes


def _zero(value: object, zero: object) -> None:
    expect(value == zero or value is DataType.FP64, "none" if zero is None else zero, value)


STANDARD = [local_only, complete(), attributes()]
"""What the general path checks before any operation's own schema."""


def groups_of(bundle: Bundle) -> tuple[str, ...]:
    return tuple(map(_letters, bundle.tile_bindings))


GROUPS = header.field("B.IOT", groups_of)


def grouping(*expected: str, rule: Rule = GROUPING) -> Check:
    """Each B.IOT has these operands: `s` for a source and `d` for a destination, as in "ssd"."""
    # It reads the counts only so that the linter does not report a wrong one again.
    return tested(rule, _grouped, GROUPS, expected, header.SOURCE_COUNT, _DESTINATION_COUNT)


def _grouped(found: tuple[str, ...], expected: tuple[str, ...], *_: int) -> None:
    if found != expected:
        raise Unmet(_spelled(expected), _spelled(found))


def _letters(binding: TileBinding) -> str:
    return "s" * len(binding.sources) + ("d" if binding.hand else "")


def _spelled(groups: tuple[str, ...]) -> str:
    words = {"s": "source", "d": "->destination"}
    return " then ".join(f"[{', '.join(map(words.__getitem__, group))}]" for group in groups)


OWN_SCALARS = SCALAR_BINDING.map(bool)
"""There is a B.IOR for the operation itself."""


def scalar_binding(*, present: bool, rule: Rule = SCALARS) -> Check:
    return equal(rule, OWN_SCALARS.map(_how_many), _how_many(present))


def _how_many(one: object) -> str:
    return "one" if one else "none"


def left_out(*dimensions: Fact[int | None]) -> Checks:
    checks = []
    for each in dimensions:
        written = header.written(DIMENSIONS.index(each))
        unwritten = when(~header.LEFT_OUT, equal(DIMENSION, written.map(_how_many), "none"))
        checks.append(tested(DIMENSION, _left_out, each, header.LEFT_OUT, implies=tuple(unwritten)))
    return checks


def _left_out(value: int | None, default: int | None) -> None:
    expect(value == default, f"none, or {default}" if default else "none", value)


def unimplemented(name: str, condition: Fact[Any] | bool = True) -> list[Check]:
    """No fault: the call gets no answer."""

    def refuse(_: Operation) -> None:
        raise Unimplemented(name)

    return when(condition, tested(DATA_TYPE, refuse, OPERATION))


def needed(dimension: Fact[int | None], expected: object = EXTENTS) -> Checks:
    return when(dimension.equals(None), refused(DIMENSION, dimension, expected))


def nonzero(*dimensions: Fact[int | None]) -> Checks:
    return [tested(DIMENSION, _nonzero, each) for each in dimensions]


def _nonzero(value: int | None) -> None:
    expect(value != 0, EXTENTS, value)


DIMENSIONED = [needed(LB0, "the valid columns"), nonzero(*DIMENSIONS)]
"""LB0 is needed; LB1 defaults to 1, and LB2 to LB0."""

SUPPORTED_TYPE = one_of(DATA_TYPE, header.DATA_TYPE, header.TYPES)


def source_type(*sources: Role, expected: Fact[Any] = header.DATA_TYPE) -> Checks:
    return [equal(SOURCE_TYPE, x.data_type, expected)._replace(terse=True) for x in sources]


def source_valid_shape(source: Role, wording: str = "{}") -> Check:
    return equal_shapes(SOURCE_SHAPE, source.valid_shape, header.VALID, wording)


def source_columns(source: Role) -> Check:
    wanted = derived(in_whole_cells, header.COLUMNS, source.layout, source.data_type)
    return equal(SOURCE_SHAPE, source.columns, wanted, "{} physical columns")


@cache
def described(*sources: Role) -> Checks:
    """They have the header's type and shape."""
    shapes = [[source_valid_shape(each, "{} valid"), source_columns(each)] for each in sources]
    return [source_type(*sources), shapes]
