"""Comparisons, which make predicate tiles, and the selections that read them."""

from functools import partial

import numpy as np

from ptosim.engine import numerics
from ptosim.engine.bundle import header, lineage, results, schema
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import Checks
from ptosim.engine.bundle.header import bundled
from ptosim.engine.bundle.roles import DESTINATION, LEFT, MASK, RIGHT, SOURCE, Role, role
from ptosim.engine.bundle.run import Kernel, Operand, Origins, Run
from ptosim.engine.isa.datatypes import Bits, DataType
from ptosim.engine.isa.layouts import StorageKind
from ptosim.engine.numerics import Flagged
from ptosim.engine.ops import payload, rules
from ptosim.engine.ops.families.elementwise import operands
from ptosim.engine.ops.payload import Reader

IF_TRUE, IF_FALSE = role("if_true"), role("if_false")

selection = partial(operands.padding_operation, engine="VEC", shaped_by=IF_TRUE)
comparison = partial(
    operands.padding_operation, engine="VEC", attributes="comparison_mode pad_value"
)


def mask_for(values: Role) -> Checks:
    return [
        rules.allocated(MASK),
        rules.storage_kind(StorageKind.Predicate, MASK),
        rules.same_shape(values, MASK),
        rules.legal(MASK),
    ]


def comparing(call: Call, mask: Operand, left: Operand, right: Reader) -> Kernel:
    relation = call[header.COMPARISON]
    if not all(mask.valid_shape):
        return lambda _: None  # a predicate becomes defined only as its last bit is written

    def compare(data_type: DataType, left: Bits, right: Bits, *, flags: bool) -> Flagged:
        holds, raised = numerics.compare(data_type, relation, left, right, flags=flags)
        return holds.view(np.uint8), raised

    return operands.applying(call, mask, compare, left.data_type, payload.elements(left), right)


def _comparable(*sources: Role) -> Checks:
    return [
        operands.readable(*sources),
        schema.described(*sources),
        rules.data_type(sources[0]),
        rules.alike(*sources),
        rules.encodings(*sources),
    ]


@comparison(
    "TCMP",
    0x00D,
    takes=(LEFT, RIGHT),
    gives=[results.predicate(MASK, LEFT)],
    inputs={"comparison": "comparison"},
    header=[operands.closed("ssd"), schema.SUPPORTED_TYPE],
    sources=_comparable(LEFT, RIGHT),
    operands=mask_for(LEFT),
)
def tcmp(call: Call, mask: Operand, left: Operand, right: Operand) -> Kernel:
    """Compare two tiles element by element, and give a predicate. With a NaN only NE holds."""
    return comparing(call, mask, left, payload.elements(right))


@comparison(
    "TCMPS",
    0x02D,
    takes=[SOURCE],
    gives=[results.predicate(MASK, SOURCE)],
    inputs={"scalar0": "scalar", "comparison": "comparison"},
    header=[operands.closed("sd", scalars=True), schema.SUPPORTED_TYPE],
    sources=[_comparable(SOURCE), operands.scalar_encoding],
    operands=mask_for(SOURCE),
)
def tcmps(call: Call, mask: Operand, source: Operand) -> Kernel:
    """Compare each element with a scalar, and give a predicate. With a NaN only NE holds."""
    return comparing(call, mask, source, operands.scalar(source.data_type))


def _selectable(*choices: Role) -> Checks:
    return [
        operands.readable(*choices),
        rules.data_type(IF_TRUE),
        rules.alike(*choices),
        mask_for(IF_TRUE),
        rules.defined(MASK),
        schema.described(IF_TRUE),
    ]


_SELECTED = [rules.allocated(DESTINATION), rules.alike(IF_TRUE, DESTINATION)]


def _select(_: DataType, mask: Bits, if_true: Bits, if_false: Bits, *, flags: bool) -> Flagged:
    # np.where branches on every element, and is several times slower on an irregular mask.
    result = if_true ^ if_false
    result *= mask
    result ^= if_false
    return result, 0


def _bits(mask: Operand) -> Reader:
    return lambda run: run[mask].valid


def selecting(
    call: Call, destination: Operand, mask: Reader, if_true: Operand, if_false: Reader
) -> Kernel:
    readers = mask, payload.elements(if_true), if_false
    return operands.applying(call, destination, _select, destination.data_type, *readers)


@selection(
    "TSEL",
    0x01A,
    takes=(MASK, IF_TRUE, IF_FALSE),
    header=[operands.closed("ss", "sd"), schema.SUPPORTED_TYPE],
    sources=_selectable(IF_TRUE, IF_FALSE),
    operands=_SELECTED,
)
def tsel(
    call: Call, destination: Operand, mask: Operand, if_true: Operand, if_false: Operand
) -> Kernel:
    """Take each element from one tile where a predicate is set, and from another where not."""
    select = selecting(call, destination, _bits(mask), if_true, payload.elements(if_false))

    def kernel(run: Run) -> None:
        select(run)
        run.origins = lambda: Origins(
            2 - run[mask].valid[..., None].astype(int), *np.indices((*mask.valid_shape, 1))[:2]
        )

    return lineage.having(kernel, lineage.by_origins(mask))


@selection(
    "TSELS",
    0x03A,
    takes=(MASK, IF_TRUE),
    inputs={"scalar0": "if_false"},
    header=[operands.closed("ssd", scalars=True), schema.SUPPORTED_TYPE],
    sources=[_selectable(IF_TRUE), bundled(rules.encodings(IF_TRUE))],
    operands=_SELECTED,
)
def tsels(call: Call, destination: Operand, mask: Operand, if_true: Operand) -> Kernel:
    """Take each element from a tile where a predicate is set, and from a scalar where not."""
    return selecting(call, destination, _bits(mask), if_true, operands.scalar(if_true.data_type))


OPERATIONS = [tcmp, tcmps, tsel, tsels]
