"""A stand-in for an array, which writes what NumPy would do to it as LLVM's vector instructions.

Numba takes half a second over a kernel, and the conformance cases alone need hundreds. A kernel
never branches on data, so to run it once on these is all the translation that it needs.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, NoReturn, ParamSpec, TypeVar, cast

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike

_P = ParamSpec("_P")
_Result = TypeVar("_Result")
Type = np.dtype[np.generic]

_BOOL = np.dtype(np.bool_)

# Each is for a signed integer, an unsigned one, a float and a bool, by NumPy's letters.
_KINDS = "iufb"
_INSTRUCTIONS: dict[np.ufunc, str] = {
    np.add: "add,add,fadd,or",
    np.subtract: "sub,sub,fsub,",
    np.multiply: "mul,mul,fmul,and",
    np.divide: ",,fdiv,",
    np.bitwise_and: "and,and,,and",
    np.bitwise_or: "or,or,,or",
    np.bitwise_xor: "xor,xor,,xor",
    np.left_shift: "shl,shl,,",
    np.right_shift: "ashr,lshr,,",
    np.equal: "icmp eq,icmp eq,fcmp oeq,icmp eq",
    np.not_equal: "icmp ne,icmp ne,fcmp une,icmp ne",
    np.less: "icmp slt,icmp ult,fcmp olt,",
    np.less_equal: "icmp sle,icmp ule,fcmp ole,",
    np.greater: "icmp sgt,icmp ugt,fcmp ogt,",
    np.greater_equal: "icmp sge,icmp uge,fcmp oge,",
    np.minimum: "@smin,@umin,,",
    np.maximum: "@smax,@umax,,",
    np.copysign: ",,@copysign,",
    np.absolute: ",,@fabs,",
    np.negative: ",,fneg,",
    np.sqrt: ",,@sqrt,",
    np.rint: ",,@rint,",
    np.floor: ",,@floor,",
    np.ceil: ",,@ceil,",
    np.trunc: ",,@trunc,",
}


class Untranslatable(TypeError):
    """NumPy can do this, and a stand-in cannot."""


class Listing:
    """The body of a function, in which each value is a vector of `width` lanes."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.lines: list[str] = []
        self.declarations: dict[str, None] = {}

    def emit(self, instruction: str) -> str:
        """Gives the name of its value."""
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {instruction}")
        return name

    def vector(self, dtype: Type) -> str:
        return f"<{self.width} x {scalar(dtype)}>"

    def lanes(self, dtype: Type, instruction: str) -> "Lanes":
        return Lanes(self, dtype, self.emit(instruction))

    def of(self, value: object, dtype: Type) -> "Lanes":
        """Lanes or a constant, as lanes of a type."""
        if isinstance(value, Lanes):
            return value.astype(dtype)
        constant = np.array(value, dtype)
        if dtype.kind == "f":
            bits = np.dtype(f"u{dtype.itemsize}")
            return self.of(constant.view(bits), bits).view(dtype)
        return Lanes(self, dtype, f"splat ({scalar(dtype)} {int(constant)})")

    def call(self, intrinsic: str, *operands: "Lanes") -> "Lanes":
        dtype = operands[0].dtype
        letter = "f" if dtype.kind == "f" else "i"
        head = f"{self.vector(dtype)} @llvm.{intrinsic}.v{self.width}{letter}{8 * dtype.itemsize}"
        self.declarations[f"declare {head}({', '.join(x.type for x in operands)})"] = None
        return self.lanes(dtype, f"call {head}({', '.join(map(str, operands))})")


def scalar(dtype: Type) -> str:
    if dtype.kind not in _KINDS or dtype == np.float16:
        raise Untranslatable(str(dtype))
    if dtype.kind == "f":
        return "float" if dtype.itemsize == 4 else "double"
    return "i1" if dtype.kind == "b" else f"i{8 * dtype.itemsize}"


def loop_types(ufunc: np.ufunc, operands: tuple[object, ...]) -> tuple[Type, ...]:
    """The types in which NumPy takes these operands, and then its result's."""
    given = (_BOOL if type(x) is bool else getattr(x, "dtype", type(x)) for x in operands)
    return ufunc.resolve_dtypes((*given, None))


class Lanes(NDArrayOperatorsMixin):
    def __init__(self, listing: Listing, dtype: Type, name: str) -> None:
        self.listing, self.dtype, self.name = listing, dtype, name
        self.type = listing.vector(dtype)

    def __str__(self) -> str:
        return f"{self.type} {self.name}"

    def __bool__(self) -> NoReturn:
        raise Untranslatable("a kernel cannot branch on its elements: use np.where")

    def view(self, dtype: DTypeLike) -> "Lanes":
        return self._cast("bitcast", np.dtype(dtype))

    def astype(self, dtype: DTypeLike, copy: bool = True) -> "Lanes":
        """A float that the integer type cannot hold gives any value, as it does in NumPy."""
        old, new = self.dtype, np.dtype(dtype)
        if scalar(old) == scalar(new):
            return Lanes(self.listing, new, self.name)
        if new.kind == "b":
            return cast("Lanes", self != 0)
        if old.kind == new.kind == "f":
            return self._cast("fpext" if new.itemsize > old.itemsize else "fptrunc", new)
        if old.kind == "f":
            whole = self._cast("fptosi" if new.kind == "i" else "fptoui", new)
            return self.listing.lanes(new, f"freeze {whole}")
        if new.kind == "f":
            return self._cast("sitofp" if old.kind == "i" else "uitofp", new)
        if new.itemsize < old.itemsize:
            return self._cast("trunc", new)
        return self._cast("sext" if old.kind == "i" else "zext", new)

    def if_any(self, then: Callable[[], "Lanes"], otherwise: object) -> "Lanes":
        """A branch, which is seldom taken. Nothing else that `then` makes may be used later."""
        listing, bits = self.listing, f"i{self.listing.width}"
        found = listing.emit(f"icmp ne {bits} {listing.emit(f'bitcast {self} to {bits}')}, 0")
        lines, label = listing.lines, f"any{len(listing.lines)}"
        weights = '!{!"branch_weights", i32 1, i32 2000}'
        lines += f"br i1 {found}, label %{label}, label %{label}.not, !prof {weights}", f"{label}:"
        rare = then()
        lines += f"br label %{label}.end", f"{label}.end:", f"br label %{label}.out"
        lines.append(f"{label}.not:")
        usual = listing.of(otherwise, rare.dtype)
        lines += f"br label %{label}.out", f"{label}.out:"
        ways = f"[{rare.name}, %{label}.end], [{usual.name}, %{label}.not]"
        return listing.lanes(rare.dtype, f"phi {rare.type} {ways}")

    def _cast(self, how: str, dtype: Type) -> "Lanes":
        return self.listing.lanes(dtype, f"{how} {self} to {self.listing.vector(dtype)}")

    def __array_function__(
        self, function: object, _: object, arguments: tuple[object, ...], options: object
    ) -> "Lanes":
        if function is not np.where:
            raise Untranslatable(str(function))
        condition, *choices = arguments
        dtype = np.result_type(*(getattr(x, "dtype", cast("float", x)) for x in choices))
        operands = self.listing.of(condition, _BOOL), *(self.listing.of(x, dtype) for x in choices)
        return self.listing.lanes(dtype, f"select {', '.join(map(str, operands))}")

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, *given: object, **options: object
    ) -> object:
        *types, result = loop_types(ufunc, given)
        if method != "__call__" or options or len(set(types)) > 1:
            raise Untranslatable(f"this use of {ufunc.__name__}")
        listing, dtype = self.listing, types[0]
        first, *others = operands = [listing.of(each, dtype) for each in given]
        instruction = _INSTRUCTIONS.get(ufunc, ",,,").split(",")[_KINDS.index(dtype.kind)]
        if not instruction:
            return _composed(ufunc, *operands)
        if instruction.startswith("@"):
            return listing.call(instruction[1:], *operands)
        plain = listing.lanes(
            result, ", ".join([f"{instruction} {first}", *(x.name for x in others)])
        )
        if ufunc in (np.left_shift, np.right_shift):
            # LLVM leaves a count of the whole width undefined, and NumPy shifts every bit out.
            within = others[0].view(f"u{dtype.itemsize}") < 8 * dtype.itemsize
            return np.where(
                within, plain, -(first < 0).astype(dtype) if instruction == "ashr" else 0
            )  # type: ignore[call-overload]
        return plain


def _composed(ufunc: np.ufunc, x: Any, y: Any = None) -> object:
    if ufunc in (np.fmod, np.remainder, np.floor_divide) and x.dtype.kind in "iu":
        return _divided(ufunc, x, y)
    if ufunc in (np.isnan, np.isinf, np.isfinite) and x.dtype.kind == "f":
        return {np.isnan: x != x, np.isinf: abs(x) == np.inf, np.isfinite: abs(x) < np.inf}[ufunc]
    if ufunc is np.signbit:
        return x.view(f"i{x.dtype.itemsize}") < 0
    if ufunc is np.invert:
        return x ^ np.invert(np.zeros((), x.dtype))
    if ufunc is np.negative:
        return 0 - x
    if ufunc is np.absolute:
        return x.listing.call("smax", x, -x) if x.dtype.kind == "i" else x
    raise Untranslatable(f"{ufunc.__name__} of {x.dtype}")


def _divided(ufunc: np.ufunc, x: Any, y: Any) -> object:
    """LLVM leaves a divisor of 0 undefined, and an overflow by -1. NumPy gives 0, and wraps."""
    signed = x.dtype.kind == "i"
    negating = y == -1 if signed else False
    safe: Any = np.where((y == 0) | negating, 1, y)
    quotient = x.listing.lanes(x.dtype, f"{'sdiv' if signed else 'udiv'} {x}, {safe.name}")
    rest = x - quotient * safe
    floored = (rest != 0) & ((rest < 0) != (y < 0))
    if ufunc is np.floor_divide:
        return np.where(
            y == 0, 0, np.where(negating, -x, np.where(floored, quotient - 1, quotient))
        )
    return rest if ufunc is np.fmod else np.where(floored, rest + y, rest)


def instruction(name: str) -> Callable[[Callable[_P, _Result]], Callable[_P, _Result]]:
    """Mark a function that does the long way what one of LLVM's intrinsics does."""

    def mark(function: Callable[_P, _Result]) -> Callable[_P, _Result]:
        @wraps(function)
        def either(*operands: _P.args, **options: _P.kwargs) -> _Result:
            if isinstance(operands[0], Lanes):
                return cast(
                    "_Result", operands[0].listing.call(name, *cast("list[Lanes]", operands))
                )
            return function(*operands, **options)

        return either

    return mark
