"""Exact arithmetic on raw bits, under the ISA's hardware conformance profile.

Operands are arrays in their type's carrier. They broadcast, and are never written to. Call the
arithmetic inside `exact()`; `decode`, `encode` and `convert` need no such care.
"""

from ptosim.engine.native.host import exact
from ptosim.engine.numerics.accumulation import matmul, matrix_operand, ordered_product, ordered_sum
from ptosim.engine.numerics.affine import dequantise, quantise
from ptosim.engine.numerics.arithmetic import (
    add,
    divide,
    fused_multiply_add,
    multiply,
    reciprocal,
    remainder,
    sqrt,
    subtract,
    truncated_remainder,
)
from ptosim.engine.numerics.conversion import convert, encode
from ptosim.engine.numerics.elementary import exp, log, rsqrt
from ptosim.engine.numerics.flags import (
    DIVIDE_BY_ZERO,
    INEXACT,
    INVALID,
    OVERFLOW,
    UNDERFLOW,
    Flagged,
)
from ptosim.engine.numerics.formats import (
    FORMATS,
    Format,
    decode,
    encoding_valid,
    is_nan,
    is_signaling,
    numpy_dtype,
)
from ptosim.engine.numerics.ordering import (
    compare,
    extreme,
    maximum,
    minimum,
    order_key,
    ranks,
    rectify,
)
from ptosim.engine.numerics.rounding import round_to_integral

__all__ = [
    "DIVIDE_BY_ZERO",
    "FORMATS",
    "INEXACT",
    "INVALID",
    "OVERFLOW",
    "UNDERFLOW",
    "Flagged",
    "Format",
    "add",
    "compare",
    "convert",
    "decode",
    "dequantise",
    "divide",
    "encode",
    "encoding_valid",
    "exact",
    "exp",
    "extreme",
    "fused_multiply_add",
    "is_nan",
    "is_signaling",
    "log",
    "matmul",
    "matrix_operand",
    "maximum",
    "minimum",
    "multiply",
    "numpy_dtype",
    "order_key",
    "ordered_product",
    "ordered_sum",
    "quantise",
    "ranks",
    "reciprocal",
    "rectify",
    "remainder",
    "round_to_integral",
    "rsqrt",
    "sqrt",
    "subtract",
    "truncated_remainder",
]
