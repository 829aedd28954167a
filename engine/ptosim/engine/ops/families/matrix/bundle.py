"""The schema of a matrix bundle, whose operands depend on its types and on B.FPATR."""

from collections.abc import Callable, Sequence

import numpy as np
from attrs import evolve

from ptosim.engine.bundle import header, results, schema
from ptosim.engine.bundle.checks import Check, Checks, Unmet, equal, expect, tested, when
from ptosim.engine.bundle.facts import Fact, choose, derived
from ptosim.engine.bundle.header import LB0, LB1, LB2
from ptosim.engine.bundle.operation import Bindings, View
from ptosim.engine.bundle.results import Result
from ptosim.engine.bundle.roles import Role, role
from ptosim.engine.bundle.run import Run
from ptosim.engine.isa.commands import ScalarBinding
from ptosim.engine.isa.datatypes import Mask
from ptosim.engine.isa.departures import Departure
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.isa.registers import GPR_NAMES, Hand, Relative, TileName, pe_bit, value_of
from ptosim.engine.ops.families.matrix import cooperative, fixed_point, operands, product, terms
from ptosim.engine.ops.families.matrix.fixed_point import Mode
from ptosim.engine.ops.families.matrix.operands import ACCUMULATOR, BIAS, C_SCALE
from ptosim.engine.ops.families.matrix.terms import MODE, Terms, setting
from ptosim.engine.state.fault import FaultCode, Place, Rule, Trap
from ptosim.engine.state.options import TileNames

FPATR_MISSING = Rule(
    "fpatr.missing",
    "A matrix bundle has a B.FPATR, even if all its fields are zero.",
    "ExecuteBundleTMATMULOperation",
    FaultCode.BundleControl,
)
HAND_ALIAS = Rule(
    "matrix.hand-alias",
    "The register number of C or CScale is not the number of a destination's hand: T is 0, N is 3.",
    "BundleMatrixAccumulatorDestinationIndicesDistinct",
)
GROUP_COUNT = Rule(
    "fpatr.group-count",
    "GroupMaxOut has a column for each group and none to spare, so the groups are a power of two.",
    "ResolveBundleTMATMULCubeDestinationGroup",
    FaultCode.TileAllocation,
)

ROW_MAX_OUT, GROUP_MAX_OUT = role(product.ROW_MAX_OUT), role(product.GROUP_MAX_OUT)


def bindings(of: Terms) -> Bindings:
    return Bindings(
        sources=of.source_roles,
        destinations=terms.DESTINATION_ROLES,
        gprs=terms.gprs,
        views={BIAS.name: View.matrix},
        takes_part=of.has_rows,
    )


def header_checks(of: Terms) -> Checks:
    """ExecuteBundleTMATMULOperation, up to where a PE turns to its Local tiles."""
    m, n, k = LB0.called("LB0 (M)"), LB1.called("LB1 (N)"), LB2.called("LB2 (K)")
    return [
        tested(FPATR_MISSING, expect, header.FIXED_POINT, "one", "none"),
        operands.types(of),
        schema.nonzero(m, n, k),
        when(of.form.vector, equal(operands.ONE_ROW, m | 1, 1)),
        cooperative.header_checks(of),
        operands.c_scale_allowed(of),
        schema.complete(schema.UNIT_BINDINGS, terms.DESTINATION_ROLES, of.local_roles),
        schema.attributes(null_padding=Departure.padding),
        when(not of.form.vector, cooperative.shared_sources(of)),
    ]


def _parameter(rule: Rule, name: str, test: Callable[[int, Mode], tuple[Mask, str]]) -> Checks:
    """BundleOperationGPRBindingValuesLegal. Without a B.IOR it is zero, and goes unchecked."""

    def legal(word: int, mode: Mode, binding: ScalarBinding, gprs: tuple[str, ...]) -> None:
        holds, expected = test(word, mode)
        if not holds:
            slot = gprs.index(name)
            operand = f"B.IOR source {slot} ({GPR_NAMES[binding.sources[slot]]})"
            raise Unmet(expected, hex(word), operand)

    read = header.SCALAR_BINDING & terms.gprs.map(lambda gprs: name in gprs)
    facts = header.Input(name), MODE, header.SCALAR_BINDING, terms.gprs
    return when(read, tested(rule, legal, *facts))


def _quant(word: int, mode: Mode) -> tuple[Mask, str]:
    return mode.legal_words(np.array(word, np.uint64)), mode.word_format


def _slope(word: int, _: Mode) -> tuple[Mask, str]:
    return fixed_point.legal_slopes(np.array(word, np.uint64)), fixed_point.SLOPE_FORMAT


PARAMETERS = [
    _parameter(fixed_point.QUANT_WORD, product.QUANT_GPR, _quant),
    _parameter(fixed_point.RELU_WORD, product.SLOPE_GPR, _slope),
]

_HANDS = header.field("B.IOT", lambda bundle: bundle.hands)


def not_aliased(of: Terms) -> Checks:
    """C is held to the first destination, and CScale to all three."""
    return [
        when(of.form.addend == ACCUMULATOR.name, _not_aliased(ACCUMULATOR, 1)),
        when(of.form.scales_c, _not_aliased(C_SCALE, 3)),
    ]


def _not_aliased(source: Role, destinations: int) -> Checks:
    name = derived(_name, source.place, header.SOURCE_NAMES)
    hand = derived(_hand_numbered, name, _HANDS, destinations)
    return when(hand, tested(HAND_ALIAS, _relative, name, hand, header.RUN))


def _name(source: Place, names: Sequence[TileName]) -> TileName:
    return names[source.slot]


def _hand_numbered(name: TileName, hands: Sequence[Hand], count: int) -> Hand | None:
    """A relative name is exempt: which register it stands for is no choice of the program's."""
    if isinstance(name, Relative):
        return None
    return next((hand for hand in hands[:count] if hand.value == value_of(name)), None)


def _relative(name: TileName, hand: Hand, run: Run) -> None:
    if isinstance(name, int) or run.state.tiles[run.pe].options.tile_names is TileNames.absolute:
        raise Unmet("another register or hand", f"a destination in hand {hand}")


def destinations(of: Terms) -> list[Result]:
    """ResolveBundleTMATMULCubeDestinationGroup: D, then the maxima."""
    mask = choose(of.b_shared, header.PE.map(pe_bit), header.MASK)
    groups = derived(_groups, of.n, setting("group_n_code"))

    def maxima(tile: Role, columns: Fact[int] | int, *first: Check) -> Result:
        valid = header.shape(of.m, columns)
        result = results.ordinary(
            tile, valid, columns, of.accumulator_type, Layout.RowMajor, pe_mask=mask
        )
        cube = results.cube(of.output_type, of.layout, valid, tile, pe_mask=mask)
        result = results.either(terms.CUBE_SIDES, cube, result.checked([first, result.checks]))
        return result.checked(when(tile.is_bound, result.checks))

    whole = tested(GROUP_COUNT, _whole_groups, GROUP_MAX_OUT.columns, of.n, setting("group_n_code"))
    described = [
        results.cube(of.output_type, of.layout, header.shape(of.m, of.n), pe_mask=mask),
        maxima(ROW_MAX_OUT, 1),
        maxima(GROUP_MAX_OUT, groups, whole),
    ]
    return [each.checked([_naming(each.role, x) for x in each.checks]) for each in described]


def _groups(n: int, code: int) -> int:
    return -(-n // fixed_point.GROUP_COLUMNS[code])


def _whole_groups(count: int, n: int, code: int) -> None:
    found = f"{count} groups of {fixed_point.GROUP_COLUMNS[code]} in N = {n}"
    GROUP_COUNT.require(count.bit_count() == 1, "columns", "a power of two", found)


def _naming(destination: Role, inner: Check) -> Check:
    """With three destinations, a fault must say which of them is meant."""

    def test(*values: object) -> None:
        try:
            inner.test(*values[:-1])
        except Trap as trap:
            raise Trap(evolve(trap.fault, operand=f"{values[-1]} {trap.fault.operand}")) from None

    return inner._replace(test=test, facts=(*inner.facts, destination.place))
