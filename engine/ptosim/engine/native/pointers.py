"""Memory by address, in Python and in compiled code alike. Nothing checks an address."""

import ctypes
from collections.abc import Iterable, MutableSequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ptosim.engine.native.entries import intrinsic

_FUNCTION = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)
_DATA = ctypes.cast(object.__basicsize__, ctypes.POINTER(ctypes.c_int64))
"""By an array's own address in words, its first field: PyArray_DATA of NumPy's C interface.
`ctypes.data` takes ten times as long, and a kernel's call needs it for each array."""
_WORDS = ctypes.c_int64 * (1 << 40)


def address_of(values: NDArray[np.generic] | memoryview) -> int:
    """Of the first element. It holds for as long as the array lives."""
    held = np.asarray(values)
    return _DATA[id(held) // 8]  # type: ignore[no-any-return]


def put_addresses(
    arrays: Iterable[NDArray[np.generic]], words: MutableSequence[int], at: int, step: int = 1
) -> None:
    """The same for each of several, into the words of a call."""
    for each in arrays:
        words[at] = _DATA[id(each) // 8]
        at += step


def array(address: int, kind: DTypeLike, count: int) -> NDArray[Any]:
    """`kind` is a constant: a type such as `np.int64`, or a dtype."""
    data = (ctypes.c_char * (count * np.dtype(kind).itemsize)).from_address(address)
    return np.frombuffer(memoryview(data), kind)


def record(address: int, kind: np.dtype[np.void]) -> np.void:
    """Compiled code passes a record as a bare pointer, the cheapest way to hand on state."""
    found: np.void = array(address, kind, 1)[0]
    return found


def words(address: int) -> Any:
    """As many int64s as there are."""
    return _WORDS.from_address(address)


def load(address: int, kind: type[np.integer[Any]]) -> int:
    """An integer at any alignment, extended to an int64. So a uint64 may come out negative."""
    return int(array(address, kind, 1).astype(np.int64)[0])


def store(address: int, kind: type[np.integer[Any]], value: int) -> None:
    """The low bits of an int64."""
    array(address, kind, 1)[:] = np.int64(value).astype(kind)


def copy(destination: int, source: int, length: int) -> None:
    ctypes.memmove(destination, source, length)


def prefetch(address: int) -> None:
    """Say that these bytes will soon be wanted. Any address will do."""


def call(function: int, argument: int) -> int:
    """Call machine code from an int64 to an int64."""
    return int(_FUNCTION(function)(argument))


@intrinsic(array)
def _array(_: Any, address: Any, kind: Any, count: Any) -> Any:
    from numba import types
    from numba.np.arrayobj import populate_array

    result = types.Array(kind.dtype, 1, "C")

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        made, element = (
            context.make_array(result)(context, builder),
            context.get_data_type(kind.dtype),
        )
        size = context.get_constant(types.intp, context.get_abi_sizeof(element))
        data = builder.inttoptr(arguments[0], element.as_pointer())
        return populate_array(made, data, [arguments[2]], [size], size, None)._getvalue()

    return result(types.int64, kind, types.int64), emit


@intrinsic(record)
def _record(_: Any, address: Any, kind: Any) -> Any:
    from numba import types

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(kind.dtype))

    return kind.dtype(types.int64, kind), emit


@intrinsic(words)
def _words(_: Any, address: Any) -> Any:
    from numba import types

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

    return types.CPointer(types.int64)(types.int64), emit


@intrinsic(load)
def _load(_: Any, address: Any, kind: Any) -> Any:
    from numba import types

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        pointer = builder.inttoptr(arguments[0], context.get_value_type(kind.dtype).as_pointer())
        return context.cast(builder, builder.load(pointer, align=1), kind.dtype, types.int64)

    return types.int64(types.int64, kind), emit


@intrinsic(store)
def _store(_: Any, address: Any, kind: Any, value: Any) -> Any:
    from numba import types

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        pointer = builder.inttoptr(arguments[0], context.get_value_type(kind.dtype).as_pointer())
        builder.store(
            context.cast(builder, arguments[2], types.int64, kind.dtype), pointer, align=1
        )

    return types.void(types.int64, kind, types.int64), emit


@intrinsic(copy)
def _copy(_: Any, destination: Any, source: Any, length: Any) -> Any:
    from numba import types
    from numba.core import cgutils

    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> None:
        ends = [builder.inttoptr(each, cgutils.voidptr_t) for each in arguments[:2]]
        cgutils.raw_memmove(builder, ends[0], ends[1], arguments[2], 1)

    return types.void(types.int64, types.int64, types.int64), emit


@intrinsic(prefetch)
def _prefetch(_: Any, address: Any) -> Any:
    from llvmlite import ir
    from numba import types
    from numba.core import cgutils

    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> None:
        pointer, word = builder.inttoptr(arguments[0], cgutils.voidptr_t), cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, word(0), word(2), word(1)])  # to read, from L2, as data

    return types.void(types.int64), emit


@intrinsic(call)
def _call(_: Any, function: Any, argument: Any) -> Any:
    from llvmlite import ir
    from numba import types

    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.IntType(64), [ir.IntType(64)])
        return builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), arguments[1:])

    return types.int64(types.int64, types.int64), emit
