"""Execution masks: a bundle on CUBE tiles may compute only some of its elements.

The mask is a predicate cell after the sources, or GPRs after the operation's own. The operation's
checks are shown the bundle without it.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from attrs import evolve, frozen

from ptosim.engine.bundle import header, lineage, schema
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import (
    Check,
    Checks,
    Phase,
    equal,
    equal_shapes,
    expect,
    one_of,
    refused,
    tested,
    when,
)
from ptosim.engine.bundle.facts import Fact, Lacking, Reads, Root, choose, derived, fact
from ptosim.engine.bundle.header import BUNDLED, RUN
from ptosim.engine.bundle.operation import Effect, Operation, Trait
from ptosim.engine.bundle.roles import INDICES, LEFT, MASK, RIGHT, SOURCE, Role, role
from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.isa.commands import Family
from ptosim.engine.isa.controls import Axis
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.forms import flag
from ptosim.engine.isa.layouts import Layout, StorageKind
from ptosim.engine.ops import rules
from ptosim.engine.ops.families.cells import pack
from ptosim.engine.ops.families.elementwise.arithmetic import SCALAR_DIVISOR
from ptosim.engine.revisions import edits, groups, v0_58_7
from ptosim.engine.revisions.change import Basis, Change, Edit, editing
from ptosim.engine.revisions.gaps import Gap
from ptosim.engine.revisions.v0_58_6 import carriers
from ptosim.engine.revisions.v0_59_0 import masking
from ptosim.engine.state.descriptor import Shape, block_shape
from ptosim.engine.state.fault import Place, Rule

CONTROLS = Rule(
    "mask.controls",
    "PredInv needs an execution mask, and Zero a destination too. A mask needs an operation that "
    "takes one, on CUBE_M16 or CUBE_M32 tiles.",
    "BundleExecutionMaskDataAttributesLegal",
)

_NO_MASK = "neither a B.IOR nor a predicate cell after the other sources gives a mask"
_EVENLY: Fact[Any] = fact(None)
CELL = role("execution_mask")
_WORDS = "execution_low", "execution_high"
_INVERTED, _ZEROES = header.ATTRIBUTES["mask_inverted"], header.ATTRIBUTES["mask_zeroes"]
_COUNT = header.field("B.IOT", lambda bundle: len(bundle.sources))
_HAND = header.field("B.IOT", lambda bundle: bundle.hands[0] if bundle.hands else None)
_GROUPS = header.field("B.IOT", schema.groups_of)
IN_GPRS = BUNDLED & header.field(
    "B.IOR", lambda bundle: any(each.execution_mask for each in bundle.scalar_bindings)
)


@frozen(kw_only=True)
class _Manner:
    """How an operation takes a mask. The defaults are those of an elementwise one."""

    optional_source: bool = False
    """Its last source may come from GPRs, so the mask may stand one place earlier."""
    expands: Axis | None = None
    """The mask has the result's shape, and not that of the line which is spread over it."""
    by_words: bool = False
    """A bit of the mask stands for a word of 32 bits, and not for an element."""
    source_layout: bool = False
    """B.DATR need not name the CUBE layout."""
    blanked: Sequence[Role] | None = None
    """Of one that only moves data, the sources whose inactive elements are made zero."""
    lane_bits: Fact[int | None] = _EVENLY
    under_mask: Effect | None = None
    """What takes the place of its own effect."""


def _last_is_cell(call: Call) -> bool:
    last = call.tiles[call[_COUNT] - 1]
    if "storage_kind" not in last:
        raise Lacking(_LAST_IS_CELL)
    return last["storage_kind"] is StorageKind.PredicateCell


_LAST_IS_CELL = Root("B.IOT", Reads.descriptors, _last_is_cell)


def _in_cell(operation: Operation, optional_source: bool = False) -> Fact[bool]:
    least = len(operation.sources) - 1 if optional_source else len(operation.sources)
    return BUNDLED & ~IN_GPRS & _COUNT.map(lambda count: count > least) & _LAST_IS_CELL


def _without_mask(found: tuple[str, ...]) -> tuple[str, ...]:
    """Sources go in pairs, and a destination with the last of them."""

    def packed(count: int) -> tuple[str, ...]:
        *pairs, last = ["ss"] * (count // 2) + ["s"] * (count % 2) or [""]
        return *pairs, last + "d" if "d" in found[-1] else last

    count = "".join(found).count("s")
    return packed(count - 1) if found == packed(count) else found


def _why_counted(count: int, own: int, in_cell: bool) -> str | None:
    if in_cell:
        return "the last source is an execution mask, and is not counted"
    return "only a predicate cell may follow them, as a mask" if count > own else None


def _words(data_type: DataType) -> tuple[str, ...]:
    return _WORDS[: carriers.words(data_type)]


def _domain(operation: Operation, manner: _Manner) -> tuple[Fact[Shape], Fact[Layout]]:
    """The elements that the mask stands for."""
    if Trait.converts in operation.traits:
        return header.VALID, header.CONVERSION.map(lambda conversion: conversion.cube)
    if not (tiles := [each for each in edits.sources_of(operation) if each is not MASK]):
        return header.VALID, header.LAYOUT
    if manner.by_words:
        words = derived(pack.words_in, tiles[0].valid_columns, tiles[0].data_type)
        return header.shape(tiles[0].valid_rows, words), tiles[0].layout
    first = next(
        (each for each in tiles if each is INDICES and operation.family is Family.TLSU), tiles[0]
    )
    return header.VALID if manner.expands is not None else first.valid_shape, first.layout


def _from_cell(run: Run, place: Place, inverted: bool) -> None:
    run.active = (run.tiles[place.slot].valid != 0) ^ inverted


def _from_gprs(
    run: Run, names: Sequence[str], valid: Shape, layout: Layout, inverted: bool
) -> None:
    rows = 16 if layout is Layout.CUBE_M16 else 32
    run.active = carriers.predicate(run, names, rows, valid) ^ inverted


def _sparing_divisor(operation: Operation, masked: Fact[bool]) -> Operation:
    """Where nothing is active, nothing is divided. Only a run knows that."""
    for _, own in operation.ordered():
        if own.rule is SCALAR_DIVISOR:
            spared = own._replace(test=partial(_if_active, own), facts=(*own.facts, RUN))
            return operation.replacing(own.rule, when(~masked, own), when(masked, spared))
    return operation


def _if_active(divisor: Check, word: int, data_type: DataType, run: Run) -> None:
    if run.active is None or run.active.any():
        divisor.test(word, data_type)
    else:
        run.scalars = {**run.scalars, "scalar0": 1}


def _a_bit_each(words: Shape, layout: Layout, data_type: DataType) -> None:
    most = 64 * carriers.words(data_type) // block_shape(layout, data_type).rows
    expect(words.columns <= most, f"at most {most} words in a row", words.columns)


def _reading(operation: Operation, manner: _Manner, in_cell: Fact[bool], gprs: Fact[Any]) -> Checks:
    """The mask's own checks. The last of them, which test nothing, give it to the run."""
    valid, layout = _domain(operation, manner)
    named = manner.source_layout or Trait.converts in operation.traits
    fits: Checks = carriers.fits_gprs(valid, layout, header.DATA_TYPE)
    if manner.by_words:
        fits = tested(carriers.GPR_SHAPE, _a_bit_each, valid, layout, header.DATA_TYPE)
    return [
        when(
            in_cell | IN_GPRS,
            one_of(CONTROLS, layout, edits.CUBES),
            when(not named, one_of(CONTROLS, header.LAYOUT, edits.CUBES)),
        ),
        when(
            in_cell,
            rules.in_layout(CELL, layout),
            equal_shapes(rules.SHAPE, CELL.valid_shape, valid),
            carriers.cell_values(CELL),
            tested(CONTROLS, _from_cell, RUN, CELL.place, _INVERTED),
        ),
        when(
            IN_GPRS,
            equal(
                schema.SCALARS,
                header.SCALAR_BINDING_COUNT,
                gprs.map(lambda names: 1 + (len(names) > 3)),
            ),
            fits,
            tested(
                CONTROLS, _from_gprs, RUN, header.DATA_TYPE.map(_words), valid, layout, _INVERTED
            ),
        ),
    ]


def _maskable(operation: Operation, manner: _Manner) -> Operation:
    own, in_cell = operation.bindings, _in_cell(operation, manner.optional_source)
    masked = in_cell | IN_GPRS
    operation = _sparing_divisor(operation, masked)
    counted = in_cell.because(derived(_why_counted, _COUNT, len(operation.sources), in_cell))
    words = choose(IN_GPRS, header.DATA_TYPE.map(_words), ())
    gprs = derived(tuple.__add__, own.gprs, words)
    roles = derived(tuple.__add__, own.sources, choose(in_cell, (CELL.name,), ()))
    hand = choose(_ZEROES, None, _HAND)
    kept = choose(in_cell, _COUNT.map(lambda count: count - 1), None)
    merged = choose(masked & hand, derived(masking.newest, hand), None)
    slots, by_columns = header.SOURCE_COUNT.map(range), manner.expands is Axis.Column
    hiding: Checks = tested(CONTROLS, masking.hide_inactive, RUN, slots, by_columns)
    if manner.blanked is not None:
        hiding = [
            tested(CONTROLS, masking.blank_inactive, RUN, x.place, manner.lane_bits)
            for x in manner.blanked
        ]
    bases = [
        tested(masking.MERGE_BASE, masking.require_base, RUN, hand, each.role.operand)
        for each in operation.results.values()
    ]

    def effect(call: Call, *tiles: Operand) -> Kernel:
        own_effect = manner.under_mask if manner.under_mask and call[masked] else operation.effect
        inner = own_effect(call, *(each for each in tiles if each.role != CELL.name))
        if call[masked] and call[header.GIVES_GPR]:
            return _into_gpr(call, inner, tiles[0])
        if not (call[masked] and call[_HAND]):
            return inner
        base, bits = call[hand], call[manner.lane_bits]

        def kernel(run: Run) -> None:
            inner(run)
            masking.blend(run, tiles[0], base, bits)

        return lineage.having(kernel, masking.lineage_of(inner, base, CELL.name, _WORDS))

    preparing = [each for each in operation.checks[Phase.sources] if each.prepares]
    rest = tuple(each for each in operation.checks[Phase.sources] if not each.prepares)
    return (
        evolve(
            operation,
            bindings=evolve(own, sources=roles, gprs=gprs, kept=kept, unnamed=merged),
            checks={**operation.checks, Phase.sources: rest},
            effect=effect,
        )
        .reading(
            {
                header.SOURCE_COUNT: derived(int.__sub__, _COUNT, counted),
                schema.GROUPS: choose(in_cell, _GROUPS.map(_without_mask), _GROUPS),
                schema.OWN_SCALARS: choose(IN_GPRS, own.gprs, header.SCALAR_BINDING_COUNT).map(
                    bool
                ),
            }
        )
        .adding(Phase.header, _controls(masked, operation))
        .starting(
            Phase.sources,
            _reading(operation, manner, in_cell, gprs),
            preparing,
            when(masked, hiding),
        )
        .adding(Phase.operands, when(masked & hand, bases))
    )


def _into_gpr(call: Call, inner: Kernel, source: Operand) -> Kernel:
    """Inactive bits keep the register's old ones. Sat chooses an 8-bit type's second word."""
    rows, width = carriers.word_shape(source.layout, source.data_type)
    columns = np.s_[:, width:] if call[header.SATURATING] else np.s_[:, :width]
    half = np.arange(source.valid_shape.columns) // width == call[header.SATURATING]
    slots, zeroes = range(call[header.SOURCE_COUNT]), call[_ZEROES]

    def kernel(run: Run) -> None:
        assert run.active is not None
        run.active = active = run.active & half
        masking.hide_inactive(run, slots, False)
        inner(run)
        assert run.gpr
        (register, word), kept = run.gpr, carriers.packed(~active[columns], rows)
        old = 0 if zeroes else run.register(register)
        run.give(register, np.bitwise_or(word & ~kept, old & kept))
        if not active.any():
            run.flags = 0

    return kernel


def _controls(masked: Fact[bool], operation: Operation) -> Checks:
    masked = masked.because(choose(masked, None, _NO_MASK))
    zeroing = masked if operation.destinations else False
    return [
        when(_INVERTED, tested(CONTROLS, expect, masked, "an execution mask", "none", "PredInv")),
        when(_ZEROES, tested(CONTROLS, expect, zeroing, "a masked result", "none", "Zero")),
    ]


def _unmaskable(operation: Operation) -> Operation:
    asked = (IN_GPRS | _INVERTED | _ZEROES).map(lambda asks: asks and "an execution mask")
    return operation.starting(
        Phase.header, when(asked, refused(CONTROLS, asked.called("B.IOR"), "none"))
    )


_BEFORE = v0_58_7.REVISION
_BY_ELEMENT = *groups.ELEMENTWISE, "TEXPANDS", "TEXPDIF", "TLEA", "TMOV", "TCI"
_ROW_EXPANSIONS, _COLUMN_EXPANSIONS = groups.by_axis(groups.EXPANSIONS)


def _taking(manner: _Manner) -> Edit:
    return partial(_maskable, manner=manner)


def _moving(operation: Operation, under_mask: Effect | None = None) -> Operation:
    return _maskable(operation, _Manner(blanked=edits.sources_of(operation), under_mask=under_mask))


def _packing(operation: Operation) -> Operation:
    sources = edits.sources_of(operation)
    return _maskable(operation, _Manner(by_words=True, blanked=sources, lane_bits=fact(32)))


def _permuting(operation: Operation) -> Operation:
    sources = edits.sources_of(operation)
    bits = sources[0].data_type.map(lambda each: each.bits)
    return _maskable(operation, _Manner(blanked=sources[-1:], lane_bits=bits))


def _gap(name: str, case: str, condition: Fact[Any] = BUNDLED) -> Gap:
    asked = _INVERTED | _ZEROES | IN_GPRS | _in_cell(_BEFORE.find(name))
    return Gap([name], f"{case} under an execution mask".lstrip(), asked & condition)


CHANGES = (
    Change(
        "execution-masks",
        "Most operations on CUBE tiles take an execution mask, from GPRs or a predicate cell. "
        "Inactive elements become zero, or keep those of the hand's newest tile.",
        basis=Basis.nearby,
        source="block/model/dispatch/{execution-mask-schema,command-data-attributes}.asl",
        commands=[
            _BEFORE.forms("B.IOR")[0].having(execution_mask=flag("ExecMaskPresent", 26)),
            _BEFORE.forms("B.DATR")[0].having(
                mask_inverted=flag("PredInv", 14), mask_zeroes=flag("Zero", 13)
            ),
        ],
        edits=editing([x for x in _BEFORE.operations if x != "TGPR2T"], _unmaskable)
        | editing(_BY_ELEMENT, _taking(_Manner()))
        | editing(["TCMP", "TCMPS", "TCVT"], _taking(_Manner(source_layout=True)))
        | editing(groups.SELECTIONS, _taking(_Manner(source_layout=True, optional_source=True)))
        | editing(_ROW_EXPANSIONS, _taking(_Manner(expands=Axis.Row)))
        | editing(_COLUMN_EXPANSIONS, _taking(_Manner(expands=Axis.Column)))
        | editing(["TPACK", "TUNPACK"], _packing)
        | editing(["TPERMUTE", "TSHUF"], _permuting)
        | editing([*groups.INDEXED, *groups.ATOMICS], _moving)
        | editing(["TLOAD"], partial(_moving, under_mask=masking.load))
        | editing(["TSTORE"], partial(_moving, under_mask=masking.store)),
        gaps=[
            _gap("TGPR2T", ""),
            _gap("TSTORE", "of a four-bit type", header.DATA_TYPE.map(lambda each: each.bits == 4)),
            _gap("TSHUF", "of undefined elements", ~SOURCE.contents_defined),
            _gap(
                "TPERMUTE",
                "of undefined elements",
                ~(LEFT.contents_defined & RIGHT.contents_defined),
            ),
        ],
    ),
)
