"""The facts of a bundle's header, and the controls that a direct instruction gives instead."""

from __future__ import annotations

from collections.abc import Callable
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import fields, frozen

from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.checks import Check, Checks, when
from ptosim.engine.bundle.facts import Fact, Lacking, Live, Reads, Root, choose, derived
from ptosim.engine.bundle.modifiers import sum_in_words
from ptosim.engine.isa.commands import (
    DataAttributes,
    Dimension,
    FixedPointAttributes,
)
from ptosim.engine.isa.controls import Comparison, Pad, Rounding
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import DataLayout, Layout
from ptosim.engine.isa.registers import ALL_PES, GPR_NAMES, WORD_MASK, word_text
from ptosim.engine.state.descriptor import FIRST_FORMS, Shape

if TYPE_CHECKING:
    from ptosim.engine.bundle.call import Call

T = TypeVar("T")

PE = Root("PE", None, lambda call: call.pe)
OPERATION = Root("operation", None, lambda call: call.operation)
TYPES = OPERATION.map(lambda operation: operation.types)
LAYOUTS = OPERATION.map(lambda operation: operation.layouts)
BUNDLED = Root("bundle", None, lambda call: isinstance(call.form, Bundle))
TILE_FORMS = Root("the revision", None, lambda call: FIRST_FORMS)
COPIES_VIEWS = Root("the revision", None, lambda call: True)
"""Whether an operation may see a view as a RowMajor copy."""
GIVES_GPR = Root("B.IOR", None, lambda call: False)
"""Whether B.IOR's destination takes a result."""
RUN = Live("the machine", Reads.state, lambda call: lambda run: run)


def bundled(*checks: Checks) -> list[Check]:
    """Not for a direct instruction. A check that reads the header need not say so."""
    return when(BUNDLED, *checks)


def direct(*checks: Checks) -> list[Check]:
    return when(~BUNDLED, *checks)


def field(name: str, find: Callable[[Bundle], T]) -> Root[T]:
    return Root(name, Reads.header, lambda call: find(call.bundle))


def written(index: int) -> Fact[bool]:
    """Whether a command gives this dimension, which is known even if its value is not."""
    given = field(f"LB{index}", lambda bundle: bundle.dimension(index, 0) is not None)
    title = Root("B.DIM", None, DIMENSIONS[index].title)
    return given.because(choose(given, None, title.map("{} is left out".format)))


def shape(rows: Fact[int] | int, columns: Fact[int] | int) -> Fact[Shape]:
    return derived(Shape, rows, columns)


class DimensionField(Root[int | None]):
    """None where the bundle leaves it out."""

    def __init__(self, index: int) -> None:
        super().__init__(
            f"LB{index}", Reads.header, lambda call: call.bundle.dimension(index, call.pe)
        )
        self.index = index

    def title(self, call: Call) -> str:
        meaning = call.operation.dimensions[self.index : self.index + 1]
        return " ".join([self.name, *(f"({each})" for each in meaning)])

    def remark(self, call: Call, blamed: Fact[Any]) -> str | None:
        name = self.title(call)
        commands = (each for each in call.bundle.commands if isinstance(each, Dimension))
        command = next((each for each in commands if each.index == self.index), None)
        if not command:
            return f"{name} is left out"
        if not command.register:
            return None if blamed.head(call) is self else f"{name} is {call[self]}"
        if not command.latched:  # the linter does not know the register
            return None
        word = command.latched[call.pe]
        how = "from" if word + command.immediate & WORD_MASK == call[self] else "the low 16 bits of"
        return f"{name} is {call[self]}, {how} {sum_in_words(command, word)}"


class _Setting(Root[Any]):
    """A type or a layout, which decides a tile that the header does not name."""

    def __init__(self, name: str, find: Callable[[Bundle], object], wording: str | None) -> None:
        super().__init__(name, Reads.header, lambda call: find(call.bundle))
        self.wording = wording

    def remark(self, call: Call, blamed: Fact[Any]) -> str | None:
        told = blamed.head(call) is self or call[self] is None
        return None if told or not self.wording else self.wording.format(call[self])


LB0, LB1, LB2 = DIMENSIONS = tuple(map(DimensionField, range(3)))
LEFT_OUT: Fact[int | None] = Root("B.DIM", None, lambda call: None)
"""What a dimension that is left out reads as."""
VALID_ROWS, VALID_COLUMNS = LB1 | 1, LB0 | 1
VALID = shape(VALID_ROWS, VALID_COLUMNS)
COLUMNS = LB2 | VALID_COLUMNS
"""The physical ones."""
RESULT_LB2 = LB2.called("LB2")
RESULT_COLUMNS = RESULT_LB2 | VALID_COLUMNS
"""The same two, as they describe a destination."""

TILE_BINDINGS = field("B.IOT", lambda bundle: bundle.tile_bindings)
SHARED_BINDINGS = field("B.IOS", lambda bundle: bundle.shared_bindings)
SCALAR_BINDING = field("B.IOR", lambda bundle: bundle.scalar_binding)
SCALAR_BINDING_COUNT = field("B.IOR", lambda bundle: len(bundle.scalar_bindings))
SOURCE_NAMES = field("B.IOT", lambda bundle: bundle.sources)
SOURCE_COUNT = field("B.IOT", lambda bundle: len(bundle.sources))
FIXED_POINT = field("B.FPATR", lambda bundle: bundle.only(FixedPointAttributes))
MASK = field("PE mask", lambda bundle: bundle.pe_mask or ALL_PES)
TILE_MASKS = field("B.IOT", lambda bundle: [each.pe_mask for each in bundle.tile_bindings])
SHARED_MASKS = field("B.IOS", lambda bundle: [each.pe_mask for each in bundle.shared_bindings])
MASKS = MASK, TILE_MASKS, SHARED_MASKS
"""A rule on masks reads these and not the bindings, which the linter can then go on trusting."""

HAS_ATTRIBUTES = field("B.DATR", lambda bundle: bundle.only(DataAttributes) is not None)
_NO_ATTRIBUTES = DataAttributes(pad_value=Pad.Null)
_WORDINGS = {"data_type": "B.DATR's type is {}", "data_layout": "the header's data_layout is {}"}


class _Attribute(_Setting):
    def __init__(self, name: str) -> None:
        def find(bundle: Bundle) -> object:
            return getattr(bundle.only(DataAttributes) or _NO_ATTRIBUTES, name)

        super().__init__(f"B.DATR {name}", find, _WORDINGS.get(name))
        self.field = name

    def remark(self, call: Call, blamed: Fact[Any]) -> str | None:
        if call[HAS_ATTRIBUTES]:
            return super().remark(call, blamed)
        matters = self.field in call.operation.attributes or blamed.head(call) is self
        if matters and self.field == "data_layout":
            return "the bundle has no B.DATR, so its data_layout is NORM"
        return "the bundle has no B.DATR" if matters else None


ATTRIBUTES: dict[str, Fact[Any]] = {x.name: _Attribute(x.name) for x in fields(DataAttributes)}
"""The fields of B.DATR, or what stands for them where there is none."""

DATA_TYPE: Fact[DataType] = _Setting(
    "BSTART", attrgetter("start.data_type"), "the BSTART's type is {}"
)
"""None only for an operation with Trait.untyped."""
EFFECTIVE_TYPE: Fact[DataType] = ATTRIBUTES["data_type"] | DATA_TYPE
"""ResolveBundleEffectiveDataType."""
LAYOUT: Fact[Layout] = ATTRIBUTES["data_layout"].map(attrgetter("destination"))
"""CurrentBundleTileLayout."""


@frozen(cache_hash=True)
class Controls:
    """The operands of a direct instruction that a bundle would have in its header."""

    natural0: int = 0
    natural1: int = 0
    positive0: int = 1
    positive1: int = 1
    positive2: int = 1
    sort_width: int = 32
    selected_byte: int = 0
    comparison: Comparison = Comparison.EQ
    rounding: Rounding | None = None
    saturating: bool = False


def control(name: str, in_header: Fact[T]) -> Fact[T]:
    """A field of Controls, and where a bundle has it."""
    return choose(BUNDLED, in_header, Root(name, None, lambda call: getattr(call.form, name)))


COMPARISON: Fact[Comparison] = control("comparison", ATTRIBUTES["comparison_mode"])
ROUNDING: Fact[Rounding | None] = control("rounding", ATTRIBUTES["rounding_mode"])
RAW_ROUNDING = ROUNDING.map(lambda mode: mode.value if mode else 0)
"""The field's code, for an operation that has another use for it."""
SATURATING: Fact[bool] = control("saturating", ATTRIBUTES["saturating"])
PAD: Fact[Pad] = choose(BUNDLED, ATTRIBUTES["pad_value"], Pad.Null)
CONVERSION: Fact[DataLayout] = choose(BUNDLED, ATTRIBUTES["data_layout"], DataLayout.NORM)
CONVERTS = CONVERSION.map(lambda conversion: conversion.is_cube_conversion)
"""B.DATR names a conversion to or from a CUBE layout."""
OF_WEIGHTS = CONVERSION.map(lambda conversion: conversion.is_of_weights)

GPRS: Fact[tuple[str, ...]] = Root("B.IOR", None, lambda call: call[call.operation.bindings.gprs])
"""The input that each slot of B.IOR supplies."""


class Input(Live[int]):
    """An operand from a GPR, as an unsigned word, by its field's name."""

    def __init__(self, name: str) -> None:
        super().__init__(name, Reads.registers, lambda _: lambda run: run.scalars[name])

    def value(self, call: Call) -> int:
        register, constant = call.scalar(self.name)
        if register and register not in call.gprs:
            raise Lacking(self)
        return (call.gprs[register] if register else 0) + constant

    def remark(self, call: Call, blamed: Fact[Any]) -> str | None:
        if not call[BUNDLED]:
            return None
        register, constant = call.scalar(self.name)
        role = call.operation.inputs.get(self.name, self.name)
        if not call[SCALAR_BINDING]:
            return f"the bundle has no B.IOR, so {role} is {constant}"
        taken = f"B.IOR takes {role} from {GPR_NAMES[register]}"
        if not register or register not in call.gprs:
            return taken
        spell = hex if self.name == "address" else word_text
        return f"{taken}, which holds {spell(call.gprs[register])}"


SCALAR0, SCALAR1, FLAG0 = map(Input, ("scalar0", "scalar1", "flag0"))
