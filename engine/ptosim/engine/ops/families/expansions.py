"""Expansions: one value for each row or column, spread along it and combined with a tile."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ptosim.engine import numerics
from ptosim.engine.bundle import schema
from ptosim.engine.bundle.call import Call, Kernel, Operand, Origins, Run
from ptosim.engine.bundle.destination import shaped
from ptosim.engine.bundle.header import Header
from ptosim.engine.bundle.operation import Schema
from ptosim.engine.isa.controls import Axis
from ptosim.engine.isa.datatypes import Bits, DataType
from ptosim.engine.numerics import Flagged
from ptosim.engine.ops import payload, rules
from ptosim.engine.ops.families.elementwise import operands
from ptosim.engine.ops.families.elementwise.functions import ADD, DIV, MAX, MIN, MUL, SUB, Binary
from ptosim.engine.state.descriptor import Descriptor
from ptosim.engine.state.fault import Rule

FP32, FP16, BF16 = DataType.FP32, DataType.FP16, DataType.BF16

EXPDIF_TYPES = Rule(
    "expdif.result-type",
    "The exponential of a difference has its sources' type, or is FP32.",
    "TileExpandExpdifTypePairLegal",
)

_combining = partial(operands.padding_operation, sources="source broadcast")


def _bundle(axis: Axis, grouping: str, require: Callable[[Header], None] | None = None) -> Schema:
    def bundle(header: Header) -> list[Descriptor]:
        operands.closed_schema(header, grouping)
        schema.data_type(header)
        *whole, broadcast = header.sources
        operands.require_described(header, *whole)
        operands.require_readable(header, broadcast)
        schema.source_type(header, broadcast)
        operands.require_line(broadcast, axis, *schema.dimensions(header))
        rules.encodings(header, broadcast)
        if require:
            require(header)
        return [shaped(header, *schema.dimensions(header))]

    return bundle


def _require_expandable(call: Call, axis: Axis) -> None:
    """All but the destination's type and the payloads. The last source is the one to spread."""
    (destination,), (*whole, broadcast) = call.destinations, call.sources
    operands.require_readable(call, *call.sources)
    rules.supported(call, *call.sources)
    rules.same_type(*call.sources)
    operands.require_plain(destination)
    rules.not_empty(destination)
    rules.same_shape(*whole, destination)
    operands.require_line(broadcast, axis, destination.valid_shape, destination.columns)


def _copy(name: str, selector: int, axis: Axis, value: str) -> None:
    @operands.padding_operation(
        name,
        selector,
        sources="broadcast",
        bundle=_bundle(axis, "sd"),
        summary=f"Set each element to {value}.",
    )
    def prepare(call: Call, destination: Operand, broadcast: Operand) -> Kernel:
        _require_expandable(call, axis)
        rules.same_type(broadcast, destination)
        pad = call.controls.pad

        def origins() -> Origins:
            return Origins(np.array(0), *np.indices((*broadcast.valid_shape, 1))[:2])

        def kernel(run: Run) -> None:
            bits = run[broadcast].valid
            run.write(destination, np.full(destination.valid_shape, bits, bits.dtype), pad)
            run.origins = origins

        return kernel


def _require_divisor(scope: Header | Call) -> None:
    operands.require_divisor(scope, scope.sources[-1])


def _combine(name: str, selector: int, axis: Axis, value: str, binary: Binary) -> None:
    require = _require_divisor if binary.divides else None

    @_combining(
        name + binary.name,
        selector,
        bundle=_bundle(axis, "ssd", require),
        summary=binary.sentence.format(value),
    )
    def prepare(call: Call, destination: Operand, source: Operand, broadcast: Operand) -> Kernel:
        _require_expandable(call, axis)
        rules.same_type(source, destination)
        rules.encodings(call, source, broadcast)
        if require:
            require(call)
        readers = map(payload.elements, call.sources)
        return operands.applying(call, binary.function, source.data_type, *readers)


def _require_result_type(operand: object, result: DataType, source: DataType) -> None:
    allowed = (FP32,) if source is FP32 else (source, FP32)
    EXPDIF_TYPES.require(result in allowed, operand, allowed, result)


def _require_named_result_type(header: Header) -> None:
    _require_result_type("B.DATR data_type", header.effective_type, header.data_type)


def _exp_difference(data_type: DataType, left: Bits, right: Bits, *, flags: bool) -> Flagged:
    difference, subtracting = numerics.subtract(data_type, left, right, flags=flags)
    result, raising = numerics.exp(data_type, difference, flags=flags)
    return result, subtracting | raising


def _wide_exp_difference(data_type: DataType, *narrow: Bits, flags: bool) -> Flagged:
    if data_type is BF16:
        wide = [np.left_shift(bits, 16, dtype=np.uint32) for bits in narrow]
    else:  # ExactWidenFP16ToFP32 quiets a signaling NaN without raising a flag
        wide = [numerics.convert(FP16, FP32, bits)[0] for bits in narrow]
    return _exp_difference(FP32, *wide, flags=flags)


def _exponential(name: str, selector: int, axis: Axis, value: str) -> None:
    @_combining(
        f"{name}EXPDIF",
        selector,
        types=(FP32, FP16, BF16),
        attributes="data_type pad_value",
        bundle=_bundle(axis, "ssd", _require_named_result_type),
        summary=f"Subtract {value} from each element, and raise e to that power.",
    )
    def prepare(call: Call, destination: Operand, source: Operand, _: Operand) -> Kernel:
        _require_expandable(call, axis)
        _require_result_type(destination, destination.data_type, source.data_type)
        same = destination.data_type is source.data_type
        function = _exp_difference if same else _wide_exp_difference
        readers = map(payload.elements, call.sources)
        return operands.applying(call, function, source.data_type, *readers)


def _expansions(name: str, first: int, axis: Axis, value: str) -> None:
    """Define an axis's eight operations, whose selectors run on from `first`."""
    _copy(name, first, axis, value)
    for selector, binary in enumerate((ADD, SUB, MUL, DIV, MAX, MIN), first + 1):
        _combine(name, selector, axis, value, binary)
    _exponential(name, first + 7, axis, value)


_expansions("TROWEXPAND", 0x044, Axis.Row, "its row's value in a one-column tile")
_expansions("TCOLEXPAND", 0x054, Axis.Column, "its column's value in a one-row tile")
