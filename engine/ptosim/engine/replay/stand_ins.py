"""Payloads and flags that note what is done to them.

They offer only what can be replayed. Anything else raises, so no value reaches Python unseen.
"""

from collections.abc import Callable, Sequence
from types import EllipsisType
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike, NDArray

from ptosim.engine.isa.datatypes import Mask
from ptosim.engine.native.kernels import Kernel, StandIn, apply, fold
from ptosim.engine.native.lanes import Type, Untranslatable, loop_types
from ptosim.engine.native.routines import Use

if TYPE_CHECKING:
    from ptosim.engine.replay.recording import Buffer, Pass

Values = NDArray[Any]


class Flags:
    """A union of the flags that some passes raise, each under a mask, and of constant ones."""

    def __init__(self, masks: "dict[Pass, int]", constant: int = 0) -> None:
        self.masks, self.constant = masks, constant

    def __or__(self, other: "Flags | int") -> "Flags":
        if isinstance(other, int):
            return Flags(self.masks, self.constant | other)
        both = {each: mask | self.masks.get(each, 0) for each, mask in other.masks.items()}
        return Flags(self.masks | both, self.constant | other.constant)

    __ror__ = __or__

    def __and__(self, kept: int) -> "Flags":
        return Flags({each: mask & kept for each, mask in self.masks.items()}, self.constant & kept)

    def __bool__(self) -> bool:
        """A replay goes on only where it would have the same answer."""
        if self.constant:
            return True
        raised = next((each for each, mask in self.masks.items() if each.flags & mask), None)
        if raised:
            raised.wanted.add(self.masks[raised])
            return True
        for each, mask in self.masks.items():
            each.barred |= mask
        return False

    def __eq__(self, other: object) -> NoReturn:
        raise Untranslatable("a comparison of flags")


class Recorded(NDArrayOperatorsMixin, StandIn):
    """A view of a buffer. `values` are what it holds this time."""

    def __init__(self, buffer: "Buffer", values: Values) -> None:
        self.buffer, self.values = buffer, values
        self.dtype, self.shape, self.ndim = values.dtype, values.shape, values.ndim
        self.size, self.itemsize = values.size, values.itemsize

    def meet(
        self, kernel: Kernel[..., np.generic], arguments: Sequence[object]
    ) -> tuple["Recorded", Flags | int]:
        return self.buffer.recording.run(kernel, arguments)

    def undergo(self, use: Use) -> "Recorded":
        return self.buffer.recording.call(use)

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise Untranslatable("a payload as a plain array")

    def __bool__(self) -> NoReturn:
        raise Untranslatable("an element's value")

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: object) -> "Recorded":
        parts = index if isinstance(index, tuple) else (index,)
        if not all(type(each) in (int, slice, EllipsisType, type(None)) for each in parts):
            raise Untranslatable("an index that is no slice")
        return Recorded(self.buffer, self.values[parts if ... in parts else (*parts, ...)])

    def __setitem__(self, index: object, values: object) -> None:
        if isinstance(values, Recorded) and values.buffer is self.buffer:
            values = values.copy()  # a kernel's result may not overlap what it reads
        elif not isinstance(values, Recorded):
            values = np.asarray(values, self.dtype)
        self.buffer.recording.run(apply(_cast, False), (values, self.dtype), self[index])

    def view(self, dtype: DTypeLike) -> "Recorded":
        return Recorded(self.buffer, self.values.view(dtype))

    def transpose(self, *axes: Any) -> "Recorded":
        return Recorded(self.buffer, self.values.transpose(*axes))

    T = property(transpose)

    def reshape(self, *shape: Any) -> "Recorded":
        values = self.values.reshape(*shape)
        if np.may_share_memory(values, self.values) or not values.size:
            return Recorded(self.buffer, values)
        return self.copy().reshape(*shape)

    def ravel(self) -> "Recorded":
        return self.astype(self.dtype, "C", copy=False).reshape(-1)

    def astype(self, dtype: DTypeLike, order: str = "K", copy: bool = True) -> "Recorded":
        in_order = order == "K" or self.values.flags.c_contiguous
        if np.dtype(dtype) == self.dtype and in_order and not copy:
            return self
        return self.meet(apply(_cast, False), (self, np.dtype(dtype)))[0]

    def copy(self) -> "Recorded":
        return self.astype(self.dtype)

    def repeat(self, count: int, axis: int) -> "Recorded":
        before, (length, *after) = self.shape[:axis], self.shape[axis:]
        spread = np.broadcast_to(
            np.expand_dims(self.values, axis + 1), (*before, length, count, *after)
        )
        return Recorded(self.buffer, spread).reshape(*before, length * count, *after)

    def argmax(self, axis: int, keepdims: bool) -> "Recorded":
        return self._place_of(self._reduced(np.maximum, axis, None, keepdims), axis)

    def argmin(self, axis: int, keepdims: bool) -> "Recorded":
        return self._place_of(self._reduced(np.minimum, axis, None, keepdims), axis)

    def _place_of(self, best: "Recorded", axis: int) -> "Recorded":
        places = np.expand_dims(np.arange(self.shape[axis]), 1 - axis)
        return _where(self, self == best, places, places.size)._reduced(
            np.minimum, axis, None, True
        )

    def any(self) -> bool:
        return bool(self.meet(apply(_is), (self, True))[1])

    def all(self) -> bool:
        return not self.meet(apply(_is), (self, False))[1]

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *given: Any, **options: Any) -> Any:
        if method == "reduce":
            return self._reduced(ufunc, **options)
        (target,) = options.pop("out", (None,))
        if method != "__call__" or options or not isinstance(target, Recorded | None):
            raise Untranslatable(f"this use of {ufunc.__name__}")
        operands = map(_typed, given, loop_types(ufunc, given))
        result, _ = self.meet(apply(_on_host, False), (*operands, ufunc))
        if target is None:
            return result
        target[...] = result
        return target

    def _reduced(
        self, ufunc: np.ufunc, axis: int, dtype: DTypeLike | None = None, keepdims: bool = False
    ) -> "Recorded":
        """Only in integers, where the order makes no difference, and in their own width."""
        widens = ufunc in (np.add, np.multiply) and (dtype is None or dtype != self.dtype)
        if self.dtype.kind not in "iu" or self.ndim != 2 or widens or not keepdims:
            raise Untranslatable(f"this reduction by {ufunc.__name__}")
        steps = self.T if axis else self
        total = steps[0].copy() if len(steps) == 1 else steps[0]
        if len(steps) > 1:
            total, _ = self.meet(fold(_on_host, False), (total, steps[1:], ufunc))
        return total[:, None] if axis else total[None]

    def __array_function__(
        self, function: object, _: object, arguments: tuple[Any, ...], options: dict[str, Any]
    ) -> object:
        if function not in _FUNCTIONS:
            raise Untranslatable(str(function))
        return _FUNCTIONS[function](self, *arguments, **options)


def _typed(operand: object, dtype: Type) -> object:
    """A Python number takes the type that NumPy would give it here."""
    if isinstance(operand, Recorded):
        return operand
    return np.asarray(operand, getattr(operand, "dtype", dtype))


def _cast(values: Values, dtype: Type) -> tuple[Values, int]:
    return values.astype(dtype), 0


def _is(values: Values, truth: bool) -> tuple[Mask, NDArray[np.integer]]:
    found = values.astype(bool) == truth
    return found, found.astype(np.int32)


def _on_host(*arguments: Any) -> tuple[Values, int]:
    *operands, function = arguments
    return function(*operands), 0


def _where(own: Recorded, condition: object, *choices: Any) -> Recorded:
    dtype = np.result_type(*(getattr(each, "dtype", each) for each in choices))
    operands = _typed(condition, np.dtype(bool)), *(_typed(each, dtype) for each in choices)
    return own.meet(apply(_on_host, False), (*operands, np.where))[0]


def _full_like(
    own: Recorded, _: object, value: object, order: str = "C", shape: Sequence[int] | None = None
) -> Recorded:
    result = own.buffer.recording.new(np.empty(own.shape if shape is None else shape, own.dtype))
    result[...] = value
    return result


def _concatenate(own: Recorded, given: Sequence[Recorded | Values], axis: int = 0) -> Recorded:
    parts, start = list(map(own.buffer.recording.recorded, given)), 0
    whole = own.buffer.recording.new(np.concatenate([each.values for each in parts], axis))
    for part in parts:
        whole[(*[slice(None)] * axis, slice(start, start := start + part.shape[axis]))] = part
    return whole


def _clip(own: Recorded, _: object, low: int, high: int) -> Recorded:
    if own.dtype.kind in "iu":
        low, high = max(low, np.iinfo(own.dtype).min), min(high, np.iinfo(own.dtype).max)
    return _where(own, own < low, low, _where(own, own > high, high, own))


_FUNCTIONS: dict[object, Callable[..., object]] = {
    np.where: _where,
    np.clip: _clip,
    np.concatenate: _concatenate,
    np.full_like: _full_like,
    np.zeros_like: lambda own, like, **options: _full_like(own, like, 0, **options),
    np.broadcast_to: lambda own, _, shape: Recorded(own.buffer, np.broadcast_to(own.values, shape)),
}
