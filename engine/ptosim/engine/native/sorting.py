"""A short sort for compiled code, in vector registers and with no branch on a key."""

from typing import Any

import numpy as np

from ptosim.engine.native.entries import intrinsic
from ptosim.engine.native.pointers import array

_LANES = 8, 16, 32, 64
_AS_FLOAT = 1 << 62
"""With this added, words are in the same order as floats, of which AVX2 has a minimum."""


def order(places: int, keys: int, count: int) -> None:
    """Write the stable argsort of up to 64 int32s, as uint32s."""
    array(places, np.uint32, count)[:] = array(keys, np.int32, count).argsort(kind="stable")


@intrinsic(order)
def _order(_: Any, places: Any, keys: Any, count: Any) -> Any:
    from numba import types

    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> None:
        count = arguments[2]
        for fewer, lanes in zip((0, *_LANES), _LANES, strict=False):
            above = builder.icmp_signed(">", count, count.type(fewer))
            within = builder.icmp_signed("<=", count, count.type(lanes))
            with builder.if_then(builder.and_(above, within)):
                _emit(builder, lanes, *arguments)

    return types.void(types.int64, types.int64, types.int64), emit


def _emit(builder: Any, lanes: int, places: Any, keys: Any, count: Any) -> None:
    """A bitonic network. Each key has its place in its low bits, and spare lanes sort last."""
    from llvmlite import ir

    narrow, wide = (ir.VectorType(ir.IntType(bits), lanes) for bits in (32, 64))
    every = list(range(lanes))

    def call(name: str, result: Any, *operands: Any, **options: Any) -> Any:
        kind = ir.FunctionType(result, [each.type for each in operands])
        declared = builder.module.globals.get(name) or ir.Function(builder.module, kind, name)
        return builder.call(declared, operands, **options)

    word = ir.IntType(32)
    counts = builder.insert_element(narrow(None), builder.trunc(count, word), word(0))
    used = builder.icmp_signed(
        "<", narrow(every), builder.shuffle_vector(counts, counts, narrow(0))
    )
    places, keys = (builder.inttoptr(each, narrow.as_pointer()) for each in (places, keys))
    given = call(
        f"llvm.masked.load.v{lanes}i32.p0",
        narrow,
        keys,
        word(4),
        used,
        narrow(np.iinfo(np.int32).max),
    )
    placed = builder.shl(builder.sext(given, wide), wide(8))
    placed = builder.add(placed, wide([_AS_FLOAT + n for n in every]))
    floats = builder.bitcast(placed, ir.VectorType(ir.DoubleType(), lanes))
    for stage in range(1, lanes.bit_length()):
        for bit in reversed(range(stage)):
            flipped = (1 << stage) - 1 if bit == stage - 1 else 1 << bit
            others = builder.shuffle_vector(floats, floats, narrow([n ^ flipped for n in every]))
            low, high = (
                call(f"llvm.{name}.v{lanes}f64", floats.type, floats, others, fastmath=["nnan"])
                for name in ("minnum", "maxnum")
            )
            chosen = narrow([n + lanes * (n >> bit & 1) for n in every])
            floats = builder.shuffle_vector(low, high, chosen)
    found = builder.and_(builder.trunc(builder.bitcast(floats, wide), narrow), narrow(0xFF))
    with builder.if_else(builder.icmp_signed("==", count, count.type(lanes))) as (whole, part):
        with whole:  # some processors are slow to store under a mask
            builder.store(found, places, align=4)
        with part:
            call(f"llvm.masked.store.v{lanes}i32.p0", ir.VoidType(), found, places, word(4), used)
