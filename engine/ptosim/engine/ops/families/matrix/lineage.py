"""Which elements make one of a product's."""

from collections.abc import Iterator

from ptosim.engine.bundle.lineage import Elements, Lineage, Scalar, Term
from ptosim.engine.bundle.run import Operand, Run
from ptosim.engine.ops.families.matrix.product import (
    ACCUMULATOR,
    BIAS,
    C_SCALE,
    QUANT,
    SLOPES,
    Product,
    Side,
)


def lineage_of(product: Product) -> Lineage:
    """Of D alone, not of the maxima."""
    left, right = product.left, product.right

    def lineage(run: Run, ordinal: int, row: int, column: int) -> list[Term] | None:
        if ordinal:
            return None
        others = map(product.operands.get, (ACCUMULATOR, C_SCALE, BIAS, QUANT, SLOPES))
        return [
            *_side(product, left, row + product.rows.start if left.shared else row),
            *_side(product, right, column),
            *(Elements(x.slot, row % x.valid_rows, column % x.valid_columns) for x in others if x),
            *map(Scalar, run.scalars),
        ]

    return lineage


def _side(product: Product, side: Side, line: int) -> Iterator[Term]:
    flip, flip_scale = product.flips(side)
    yield _line(product.operands[side.role], line, product.k, flip)._replace(factor=True)
    if scale := side.scale:
        yield _line(product.operands[side.scale_role], line, scale.groups(product.k), flip_scale)


def _line(tile: Operand, line: int, length: int, flip: bool) -> Elements:
    return Elements(tile.slot, *((range(length), line) if flip else (line, range(length))))
