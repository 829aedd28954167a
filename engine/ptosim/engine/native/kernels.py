"""The one way to write a kernel: a NumPy function that treats every element alike.

It takes arrays and constants, and gives each element's result and flags. It may branch on the
constants only. `apply` runs it over arrays that broadcast, and `fold` along their first axis.
"""

import ctypes
import math
from array import array
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from time import perf_counter
from typing import Any, Generic, NamedTuple, ParamSpec, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.native import tiers
from ptosim.engine.native.cache import AVX512, Job, cpu, key_of
from ptosim.engine.native.lanes import Lanes, Type
from ptosim.engine.native.loops import COUNTS, WORDS_OF_ARRAY, Array, Loop, Spacing, translate
from ptosim.engine.native.pointers import put_addresses
from ptosim.engine.native.tiers import Code, Tier

_P = ParamSpec("_P")
_Element = TypeVar("_Element", bound=np.generic, covariant=True)
_Usual = TypeVar("_Usual")

Raised = NDArray[np.integer] | int
"""The flags of each element, or of all alike."""
Guess = Callable[..., NDArray[Any]]
"""From a fold's arguments, what the total is likely to be at first and after each step."""

_CALL_SECONDS = 4e-6
"""What it takes to call machine code. A kernel that NumPy does in less stays with NumPy."""
_BETWEEN_LOOKS = 0.005
"""The seconds that NumPy spends on a kernel before it looks for machine code again."""
_WIDTH = 8
_PRODUCT_BLOCK = 4, 16
"""Enough totals to hide the latency of a multiply-add, and few enough to stay in registers.
AVX-512 has room for twice either width."""
_PYTHON, _COMPILED = Tier.python, Tier.compiled  # an Enum is slow to look into
_callable = cache(ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p))


class StandIn:
    """An array that wants to know of the kernels that it meets. An ABC is too slow to ask."""

    def meet(
        self, kernel: "Kernel[..., np.generic]", arguments: Sequence[object]
    ) -> tuple[Any, Any]:
        raise NotImplementedError

    def undergo(self, use: Any) -> object:
        """A `Use` of one of the `routines`."""
        raise NotImplementedError


class Strided(NamedTuple):
    """An array, but for its address."""

    dtype: Type
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    @classmethod
    def of(cls, values: NDArray[np.generic]) -> "Strided":
        return cls(values.dtype, values.shape, values.strides)

    def spread(self, axes: int) -> list[int]:
        """Its strides when it is broadcast to this many axes."""
        own = zip(self.shape, self.strides, strict=True)
        return [0] * (axes - len(self.shape)) + [stride * (size > 1) for size, stride in own]


class Launch(NamedTuple):
    """A loop, and the words that it is called with. Each array's address is left as 0."""

    loop: Loop
    words: tuple[int, ...]


class _Prepared(NamedTuple):
    """The call of a loop, but for the arrays' addresses."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    """These two are the result's."""
    words: "array[int]"
    code: Code


class Kernel(Generic[_P, _Element]):
    def __init__(
        self,
        function: Callable[_P, tuple[NDArray[_Element], Raised]],
        flags: bool,
        folds: bool = False,
        guess: Guess | None = None,
    ) -> None:
        self.function: Callable[..., tuple[NDArray[_Element], Raised]] = function
        self.flags, self.folds, self.guess = flags, folds, guess
        self._hot = False
        """One of its loops has machine code, so it pays to find out which a call needs."""
        self._spent = 0.0
        """By NumPy, since the last look. The loop of the call that looks is charged with it all."""

    def __call__(self, *arguments: _P.args, **_: _P.kwargs) -> tuple[NDArray[_Element], int]:
        """The result, in a new array, and the union of the flags."""
        # Each bundle that Python takes comes this way, so it makes no call that it can spare.
        for each in arguments:
            if isinstance(each, StandIn):
                return each.meet(self, arguments)
        if (tier := tiers.current) is _PYTHON:
            return self.interpret(arguments)
        if self._hot or tier is _COMPILED:
            found, arrays = self._prepared(arguments)
            if found and (found.code.address or found.code.ready()):
                shape, dtype, usual, code = found
                self._hot, result, words = True, np.empty(shape, dtype), usual[:]
                put_addresses((result, *arrays), words, COUNTS, WORDS_OF_ARRAY)
                return result, _callable(code.address)(words.buffer_info()[0])
        start, interpreted = perf_counter(), self.interpret(arguments)
        if (lost := perf_counter() - start - _CALL_SECONDS) > 0:
            self._spent += lost
        if self._spent >= _BETWEEN_LOOKS:
            spent, self._spent = self._spent, 0.0
            if (found := self._prepared(arguments)[0]) and found.code.ready(spent):
                self._hot = True
        return interpreted

    def _prepared(self, arguments: Sequence[object]) -> tuple[_Prepared | None, list[NDArray[Any]]]:
        """With the arrays among the arguments."""
        forms, arrays = [], []
        for each in arguments:
            if isinstance(each, np.ndarray):
                arrays.append(each)
                each = Strided, each.dtype, each.shape, each.strides  # to make one takes longer
            forms.append(each)
        return _prepare(self, *forms), arrays

    def interpret(self, arguments: Sequence[object]) -> tuple[NDArray[_Element], int]:
        if self.folds:
            result, raised = self._guessed(*arguments) or self._stepped(*arguments)
        else:
            result, raised = self.function(*arguments)
        flags = int(np.bitwise_or.reduce(raised, axis=None)) if self.flags else 0
        return np.asarray(result, order="C"), flags

    def _guessed(self, start: Any, *others: Any) -> tuple[NDArray[_Element], Raised] | None:
        """Take all the steps at once, each from its guess. They prove the guesses right, or not."""
        if not self.guess:
            return None
        guesses = self.guess(start, *others)
        totals, raised = self.function(guesses[:-1], *others)
        proved = len(totals) and np.array_equal(guesses[:-1], np.vstack([start, totals[:-1]]))
        return (totals[-1].copy(), raised) if proved else None

    def _stepped(self, total: Any, *others: object) -> tuple[NDArray[_Element], Raised]:
        raised: Raised = 0
        for step in range(max(len(each) for each in others if isinstance(each, np.ndarray))):
            elements = [each[step] if isinstance(each, np.ndarray) else each for each in others]
            total, flags = self.function(total, *elements)
            raised = raised | flags
        return np.array(total), raised

    def launch(self, result: Strided, arguments: Sequence[object]) -> Launch | None:
        """For arguments that are Strided or constants. None if the result is no matrix."""
        arrays = [result, *(each for each in arguments if isinstance(each, Strided))]
        if len(result.shape) > 2 or not all(math.prod(each.shape) for each in arrays):
            return None
        steps, strides = 1, [[0, *each.spread(2)] for each in arrays]
        for n, each in enumerate(arrays[2:] if self.folds else (), 2):
            element = Strided(each.dtype, each.shape[1:], each.strides[1:])
            steps, strides[n] = each.shape[0], [each.strides[0], *element.spread(2)]
        rows, columns = (1, 1, *result.shape)[-2:]
        if columns < min(rows, _WIDTH):
            rows, columns, strides = columns, rows, [[k, j, i] for k, i, j in strides]
        if all(i == columns * j for _, i, j in strides):
            rows, columns = 1, rows * columns
        height, width = 1, _WIDTH if columns >= _WIDTH else 1
        if self.folds and rows >= _PRODUCT_BLOCK[0] and columns >= _PRODUCT_BLOCK[1]:
            height, width = _PRODUCT_BLOCK
        if width > 1 and columns >= 2 * width:
            width *= 2
        first, *others = (
            Array(each.dtype, _spacing(each.dtype, j), height > 1 and not i)
            if width > 1
            else Array(each.dtype)
            for each, (_, i, j) in zip(arrays, strides, strict=True)
        )
        given = tuple(others.pop(0) if isinstance(each, Strided) else each for each in arguments)
        loop = Loop(self.function, first, given, self.flags, self.folds, height, width)
        return Launch(loop, (steps, rows, columns, *(n for each in strides for n in (0, *each))))


def _spacing(dtype: Type, stride: int) -> Spacing:
    return {dtype.itemsize: Spacing.adjacent, 0: Spacing.repeated}.get(stride, Spacing.apart)


@lru_cache(maxsize=4096)
def _prepare(kernel: Kernel[..., np.generic], *forms: object) -> _Prepared | None:
    arguments = [Strided(*x[1:]) if type(x) is tuple and x[0] is Strided else x for x in forms]
    first, *others = (each for each in arguments if isinstance(each, Strided))
    shape = np.broadcast_shapes(first.shape, *(each.shape[kernel.folds :] for each in others))
    sample = [np.zeros(1, x.dtype) if isinstance(x, Strided) else x for x in arguments]
    dtype = kernel.function(*sample)[0].dtype
    launch = kernel.launch(Strided.of(np.empty(shape, dtype)), arguments)
    return launch and _Prepared(shape, dtype, array("q", launch.words), code_of(launch.loop))


CODES: dict[Loop, Code] = {}
"""Of every loop that has been wanted."""


def code_of(loop: Loop) -> Code:
    describe = partial(job_of, loop, cpu(avx512=True))
    return CODES.get(loop) or CODES.setdefault(loop, Code(describe, kernel=True))


def job_of(loop: Loop, cpu: str) -> Job:
    """The key is of the text, and so of the code that was loaded."""
    if cpu != AVX512:
        loop = loop._replace(
            width=min(loop.width, _PRODUCT_BLOCK[1] if loop.height > 1 else _WIDTH)
        )
    text = translate(loop)
    return Job(key_of(text, cpu), cpu, text)


_kernel = cache(Kernel)


def apply(
    function: Callable[_P, tuple[NDArray[_Element], Raised]], flags: bool = True
) -> Kernel[_P, _Element]:
    """With `flags=False` they read 0, and compiled code does not work them out."""
    return _kernel(function, flags)  # type: ignore[return-value]


def fold(
    function: Callable[_P, tuple[NDArray[_Element], Raised]],
    flags: bool = True,
    guess: Guess | None = None,
) -> Kernel[_P, _Element]:
    """The first argument is a total. It meets each step of the other arrays in turn.

    A good `guess` spares NumPy those turns. A bad one costs time, and changes no result.
    """
    return _kernel(function, flags, True, guess)  # type: ignore[return-value]


def anywhere(mask: NDArray[np.bool_]) -> bool:
    """`mask.any()`, in a third of the time."""
    return 1 in mask.tobytes() if type(mask) is np.ndarray else bool(mask.any())


def seldom(
    condition: NDArray[np.bool_], then: int | Callable[[], Any], otherwise: _Usual
) -> _Usual:
    """`np.where`, for a condition that as a rule holds nowhere. It gives `otherwise` as it is then.

    `then` may be a function, whose work either tier does only if an element needs it.
    """
    if type(condition) is np.ndarray and not anywhere(condition):
        return otherwise

    def chosen() -> Any:
        return np.where(condition, then() if callable(then) else then, cast("Any", otherwise))

    lanes: object = condition
    return cast("_Usual", lanes.if_any(chosen, otherwise) if isinstance(lanes, Lanes) else chosen())
