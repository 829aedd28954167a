"""Comparisons and selections, which now take CUBE tiles too."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ptosim.engine import numerics
from ptosim.engine.bundle import header, results, schema
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import Checks, equal, instead, one_of, when
from ptosim.engine.bundle.facts import Fact, choose, derived, fact
from ptosim.engine.bundle.header import BUNDLED, SATURATING, SCALAR_BINDING, bundled
from ptosim.engine.bundle.operation import Bindings, Operation
from ptosim.engine.bundle.roles import DESTINATION, LEFT, MASK, RIGHT, SOURCE, Role
from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.isa.controls import Pad
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.ops import payload, rules
from ptosim.engine.ops.families.elementwise import operands, predicates
from ptosim.engine.ops.families.elementwise.predicates import IF_FALSE, IF_TRUE
from ptosim.engine.ops.payload import Reader
from ptosim.engine.revisions import edits
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.v0_58_6 import carriers
from ptosim.engine.state.fault import Rule

SIZE = Rule(
    "predicate.size",
    "The destination of TCMP, TCMPS or TSELS on CUBE tiles has room for its cells.",
    "SelectedBundleClosedTCMPSchemaLegal",
)

_MASK_WORDS = "mask_low", "mask_high"
TO_GPR = BUNDLED & SCALAR_BINDING & header.field("B.IOT", lambda bundle: not bundle.hands)
_GPR_OR_TILE = "the result goes to one tile, or with no destination to a B.IOR's"
_MASK_OR_GPR = "the mask is the first source, unless a B.IOR gives it"


def _values(*sources: Role) -> Checks:
    first = sources[0]
    return [
        rules.allocated(*sources),
        rules.numeric(*sources),
        rules.layout(first),
        rules.defined(*sources),
        schema.source_type(*sources),
        rules.data_type(first),
        when(
            first.is_cube,
            [one_of(rules.DATA_TYPE, x.stored_type, carriers.CELL_TYPES) for x in sources],
        ),
        rules.alike(*sources),
    ]


def _in_gprs(values: Role) -> Checks:
    shape = carriers.fits_gprs(values.valid_shape, values.layout, values.data_type)
    return [rules.layout(values, *edits.CUBES), shape]


def _mask_for(values: Role) -> Checks:
    return [
        when(values.is_cube, carriers.cell_for(MASK, values)),
        when(~values.is_cube, predicates.mask_for(values)),
    ]


def _entry(old: Operation, **more: Any) -> Callable[[Callable[..., Kernel]], Operation]:
    more |= {"engine": old.engine, "summary": old.summary, "inputs": old.inputs}
    takes = edits.sources_of(old)
    return operands.padding_operation(
        old.name, old.selector, takes=takes, layouts=edits.VECTOR_LAYOUTS, **more
    )


def _comparison(old: Operation, first: Role, *rest: Role) -> Operation:
    cell, sources = carriers.cell(MASK, first), "ss" if rest else "s"
    cell = cell.checked(instead(SIZE, cell.checks))
    destinations = choose(TO_GPR, (), (MASK.name,)).because(fact(_GPR_OR_TILE))
    halved = TO_GPR & first.data_type.map(lambda data_type: carriers.words(data_type) == 2)

    @_entry(
        old,
        gives=[results.either(first.is_cube, cell, results.predicate(MASK, first))],
        attributes="comparison_mode pad_value saturating",
        bindings=Bindings(destinations=destinations),
        header=[
            schema.local_only,
            schema.complete(destinations=destinations),
            schema.attributes(),
            when(TO_GPR, schema.grouping(sources)),
            when(~TO_GPR, schema.grouping(sources + "d")),
            when(~TO_GPR, when(bool(rest), schema.scalar_binding(present=False))),
            schema.DIMENSIONED,
            schema.SUPPORTED_TYPE,
        ],
        sources=[
            _values(first, *rest),
            schema.described(first),
            rules.encodings(first, *rest),
            when(not rest, operands.scalar_encoding),
            when(TO_GPR, _in_gprs(first)),
            bundled(when(first.is_cube & ~halved, equal(schema.ATTRIBUTE, SATURATING, False))),
        ],
        operands=_mask_for(first),
    )
    def entry(call: Call, *tiles: Operand) -> Kernel:
        left = call[first.operand]
        right = payload.elements(tiles[-1]) if rest else operands.scalar(left.data_type)
        if call[TO_GPR]:
            return _comparing_to_gpr(call, left, right)
        return predicates.comparing(call, tiles[0], left, right)

    return entry.reading({header.GIVES_GPR: TO_GPR})


def _comparing_to_gpr(call: Call, left: Operand, right: Reader) -> Kernel:
    """An 8-bit type's columns need two words, and Sat chooses the second."""
    rows, width = carriers.word_shape(left.layout, left.data_type)
    columns = np.s_[:, width:] if call[SATURATING] else np.s_[:, :width]
    relation, binding = call[header.COMPARISON], call[SCALAR_BINDING]
    compared = np.ones(left.valid_shape, bool)[columns]
    padding = ~carriers.packed(compared, rows) * (call[header.PAD] is Pad.Max)
    assert binding

    def kernel(run: Run) -> None:
        word = padding
        if compared.size:
            pair = run[left].valid, np.broadcast_to(right(run), left.valid_shape)
            holds, run.flags = numerics.compare(
                left.data_type, relation, *(x[columns] for x in pair)
            )
            word = word | carriers.packed(holds, rows)
        run.give(binding.destination, word)

    return kernel


def _mask_words(data_type: DataType, others: tuple[str, ...]) -> tuple[str, ...]:
    return *_MASK_WORDS[: carriers.words(data_type)], *others


def _selection(old: Operation, *choices: Role) -> Operation:
    scalar = len(choices) == 1
    from_gpr: Fact[bool] = BUNDLED & SCALAR_BINDING & header.SOURCE_COUNT.equals(len(choices))
    roles = choose(from_gpr, old.sources[1:], old.sources).because(fact(_MASK_OR_GPR))
    gprs = choose(from_gpr, derived(_mask_words, header.DATA_TYPE, old.gprs), old.gprs)
    cube = results.cube(header.DATA_TYPE, IF_TRUE.layout, IF_TRUE.valid_shape)
    cube = cube.checked(instead(SIZE, cube.checks)) if scalar else cube

    @_entry(
        old,
        shaped_by=IF_TRUE,
        gives=[results.either(IF_TRUE.is_cube, cube, results.ordinary())],
        bindings=Bindings(sources=roles, gprs=gprs),
        header=[
            schema.local_only,
            schema.complete(sources=roles),
            schema.attributes(),
            when(from_gpr, schema.grouping("sd" if scalar else "ssd")),
            when(~from_gpr, schema.grouping("ssd") if scalar else schema.grouping("ss", "sd")),
            when(~from_gpr, when(not scalar, schema.scalar_binding(present=False))),
            schema.DIMENSIONED,
            schema.SUPPORTED_TYPE,
        ],
        sources=[
            _values(*choices),
            when(from_gpr, _in_gprs(IF_TRUE)),
            _mask_for(IF_TRUE),
            rules.defined(MASK),
            when(MASK.is_cube, carriers.cell_values(MASK)),
            when(~IF_TRUE.is_cube | (not scalar), schema.described(IF_TRUE)),
        ],
        operands=[rules.allocated(DESTINATION), rules.alike(IF_TRUE, DESTINATION)],
    )
    def entry(call: Call, destination: Operand, *sources: Operand) -> Kernel:
        if not call[from_gpr]:
            return old.effect(call, destination, *sources)
        if_true = sources[0]
        data_type, valid = if_true.data_type, if_true.valid_shape
        names, height = _mask_words(data_type, ()), if_true.cube_cell_rows

        def mask(run: Run) -> Any:
            return carriers.predicate(run, names, height, valid).view(np.uint8)

        if_false = operands.scalar(data_type) if scalar else payload.elements(sources[1])
        return predicates.selecting(call, destination, mask, if_true, if_false)

    return entry


CHANGES = (
    Change(
        "cube-predicates",
        "Comparisons and selections take CUBE_M16 and CUBE_M32 tiles, whose predicate is a "
        "predicate cell or lies in GPRs.",
        basis=Basis.asl,
        source="block/model/dispatch/comparison-schema.asl; "
        "tile/model/{legality,execution}/predicate-carriers.asl",
        operations=[
            _comparison(predicates.tcmp, LEFT, RIGHT),
            _comparison(predicates.tcmps, SOURCE),
            _selection(predicates.tsel, IF_TRUE, IF_FALSE),
            _selection(predicates.tsels, IF_TRUE),
        ],
        tile_forms={"predicate_cells": True},
    ),
)
