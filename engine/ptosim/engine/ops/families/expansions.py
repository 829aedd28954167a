"""Expansions: one value for each row or column, spread along it and combined with a tile."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ptosim.engine import numerics
from ptosim.engine.bundle import header, lineage, schema
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import Checks, one_of, when
from ptosim.engine.bundle.facts import choose
from ptosim.engine.bundle.header import BUNDLED, PAD, bundled
from ptosim.engine.bundle.operation import Bindings, Effect, Operation, View
from ptosim.engine.bundle.roles import DESTINATION, SOURCE, Role, role
from ptosim.engine.bundle.run import Kernel, Operand, Origins, Run
from ptosim.engine.isa.controls import Axis
from ptosim.engine.isa.datatypes import Bits, DataType
from ptosim.engine.numerics import Flagged
from ptosim.engine.ops import payload, rules
from ptosim.engine.ops.families.elementwise import operands
from ptosim.engine.ops.families.elementwise.functions import ADD, DIV, MAX, MIN, MUL, SUB, Binary
from ptosim.engine.state.fault import Rule

FP32, FP16, BF16 = DataType.FP32, DataType.FP16, DataType.BF16

EXPDIF_TYPES = Rule(
    "expdif.result-type",
    "The exponential of a difference has its sources' type, or is FP32.",
    "TileExpandExpdifTypePairLegal",
)

BROADCAST = role("broadcast")


def _expansion(
    name: str,
    selector: int,
    axis: Axis,
    whole: Sequence[Role],
    before: Checks,
    after: Checks,
    **more: Any,
) -> Callable[[Effect], Operation]:
    """`whole` is any tile to combine with. Its own checks come `before` and `after` allocation."""
    takes = *whole, BROADCAST
    return operands.padding_operation(
        name,
        selector,
        takes=takes,
        shaped_by=whole[0] if whole else None,
        bindings=Bindings(views={BROADCAST.name: View.column} if axis is Axis.Row else {}),
        header=[operands.closed("s" * len(takes) + "d"), schema.SUPPORTED_TYPE],
        sources=lambda: [
            [[operands.readable(each), schema.described(each)] for each in whole],
            operands.readable(BROADCAST),
            schema.source_type(BROADCAST),
            rules.supported(*takes),
            rules.same_type(*takes),
            operands.plain(DESTINATION),
            rules.not_empty(DESTINATION),
            rules.same_valid_shape(*whole, DESTINATION),
            operands.line(BROADCAST, axis, DESTINATION),
            before,
        ],
        operands=[rules.same_physical_shape(*whole, DESTINATION), after],
        **more,
    )


def _copy(name: str, selector: int, axis: Axis, value: str) -> Operation:
    @_expansion(
        name,
        selector,
        axis,
        whole=(),
        before=bundled(rules.encodings(BROADCAST)),
        after=rules.same_type(BROADCAST, DESTINATION),
        summary=f"Set each element to {value}.",
    )
    def entry(call: Call, destination: Operand, broadcast: Operand) -> Kernel:
        pad = call[PAD]

        def origins() -> Origins:
            return Origins(np.array(0), *np.indices((*broadcast.valid_shape, 1))[:2])

        def kernel(run: Run) -> None:
            bits = run[broadcast].valid
            run.write(destination, np.broadcast_to(bits, destination.valid_shape).copy(), pad)
            run.origins = origins

        return lineage.having(kernel, lineage.by_element())

    return entry


def _combine(name: str, selector: int, axis: Axis, value: str, binary: Binary) -> Operation:
    @_expansion(
        name + binary.name,
        selector,
        axis,
        whole=[SOURCE],
        before=[
            rules.encodings(SOURCE, BROADCAST),
            when(binary.divides, operands.nonzero_divisor(BROADCAST)),
        ],
        after=rules.same_type(SOURCE, DESTINATION),
        summary=binary.sentence.format(value),
    )
    def entry(call: Call, destination: Operand, *sources: Operand) -> Kernel:
        readers, data_type = map(payload.elements, sources), destination.data_type
        return operands.applying(call, destination, binary.function, data_type, *readers)

    return entry


def _result_types(source: DataType) -> tuple[DataType, ...]:
    return (source,) if source.bits >= FP32.bits else (source, FP32)


def result_type(source: Role) -> Checks:
    named = choose(BUNDLED, header.EFFECTIVE_TYPE, DESTINATION.data_type)
    return one_of(EXPDIF_TYPES, named, source.data_type.map(_result_types))


def _exp_difference(data_type: DataType, left: Bits, right: Bits, *, flags: bool) -> Flagged:
    difference, subtracting = numerics.subtract(data_type, left, right, flags=flags)
    result, raising = numerics.exp(data_type, difference, flags=flags)
    return result, subtracting | raising


def _wide_exp_difference(data_type: DataType, *narrow: Bits, flags: bool) -> Flagged:
    if data_type is BF16:
        wide = [np.left_shift(bits.astype(np.uint32), 16) for bits in narrow]
    else:  # ExactWidenFP16ToFP32 quiets a signaling NaN without raising a flag
        wide = [numerics.convert(FP16, FP32, bits)[0] for bits in narrow]
    return _exp_difference(FP32, *wide, flags=flags)


def exponential(call: Call, destination: Operand, left: Operand, right: Operand) -> Kernel:
    function = _exp_difference if destination.data_type is left.data_type else _wide_exp_difference
    readers = payload.elements(left), payload.elements(right)
    return operands.applying(call, destination, function, left.data_type, *readers)


def _exponential(name: str, selector: int, axis: Axis, value: str) -> Operation:
    return _expansion(
        f"{name}EXPDIF",
        selector,
        axis,
        whole=[SOURCE],
        before=result_type(SOURCE),
        after=(),
        types=(FP32, FP16, BF16),
        attributes="data_type pad_value",
        summary=f"Subtract {value} from each element, and raise e to that power.",
    )(exponential)


def _expansions(name: str, first: int, axis: Axis, value: str) -> Iterator[Operation]:
    """An axis's eight operations, whose selectors run on from `first`."""
    yield _copy(name, first, axis, value)
    for selector, binary in enumerate((ADD, SUB, MUL, DIV, MAX, MIN), first + 1):
        yield _combine(name, selector, axis, value, binary)
    yield _exponential(name, first + 7, axis, value)


OPERATIONS = [
    *_expansions("TROWEXPAND", 0x044, Axis.Row, "its row's value in a one-column tile"),
    *_expansions("TCOLEXPAND", 0x054, Axis.Column, "its column's value in a one-row tile"),
]
