"""Python functions that Numba compiles, with all that they call.

Compiled code may call any plain function that Numba understands. It cannot allocate, and the one
exception that it may raise is that of `leave`, which the entry must catch. Signed integers wrap,
and no index may be negative. Numba mixes uint64 with int64 as floats, and cannot type a `:=` that
is a whole condition.
"""

import ctypes
from collections.abc import Callable, Iterator
from functools import cached_property
from types import CodeType, FunctionType, ModuleType
from typing import Generic, ParamSpec, TypeVar

import numpy as np

from ptosim.engine.native import cache
from ptosim.engine.native.cache import Job
from ptosim.engine.native.tiers import Code

_P = ParamSpec("_P")
_Function = TypeVar("_Function", bound=Callable[..., object])

FORMS: dict[object, Callable[..., object]] = {}
"""What compiled code runs in the place of a function."""
INTRINSICS: set[object] = set()
INLINED: set[object] = set()
RARE: set[object] = set()
ENTRIES: "list[Entry[...]]" = []


def compiled_form(primitive: Callable[..., object]) -> Callable[[_Function], _Function]:
    """Compiled code that calls `primitive` calls this function instead."""

    def register(form: _Function) -> _Function:
        FORMS[primitive] = form
        return form

    return register


def intrinsic(primitive: Callable[..., object]) -> Callable[[_Function], _Function]:
    """The same, for a function as `numba.extending.intrinsic` takes it. It imports Numba itself."""
    INTRINSICS.add(primitive)
    return compiled_form(primitive)


def inline(function: _Function) -> _Function:
    """Never leave a call to this function in compiled code."""
    INLINED.add(function)
    return function


def rare(function: _Function) -> _Function:
    """Keep this function, and each way that leads to it, out of the usual path of compiled code."""
    RARE.add(function)
    return function


class Leave(Exception):
    """Compiled code has met work that is Python's."""


@rare
def leave(*_: object) -> None:
    raise Leave


def interpreted(function: _Function) -> _Function:
    """Compiled code leaves in place of calling this function."""
    FORMS[function] = leave
    return function


def is_interpreted(function: object) -> bool:
    return FORMS.get(function) is leave


class Entry(Generic[_P]):
    """A module's function from int64s to an int64, to be called compiled and without the GIL."""

    def __init__(self, function: Callable[_P, int], tight: bool = False) -> None:
        self.function, self.tight = function, tight
        self.code = Code(self.job)
        ENTRIES.append(self)

    def __call__(self, *arguments: _P.args, **_: _P.kwargs) -> int:
        """Only once `code.ready()`."""
        return self._pointer(*arguments)

    @cached_property
    def _pointer(self) -> Callable[..., int]:
        assert self.code.address
        words = [ctypes.c_int64] * self.function.__code__.co_argcount
        return ctypes.CFUNCTYPE(ctypes.c_int64, *words)(self.code.address)

    def job(self) -> Job:
        """The key is of the code as it was loaded, whatever has become of its files since."""
        cpu = cache.cpu(avx512=False)
        key = cache.key_of("\n".join(spell(self.function, {})) + "tight" * self.tight, cpu)
        name = f"{self.function.__module__}:{self.function.__name__}"
        return Job(key, cpu, entry=name, tight=self.tight)


def tight_entry(function: Callable[_P, int]) -> Entry[_P]:
    """An entry that spends its time in short loops over elements."""
    return Entry(function, tight=True)


def spell(value: object, reached: dict[FunctionType, int]) -> Iterator[str]:
    """All that decides what Numba makes of a value. `reached` collects the functions in it."""
    if isinstance(value, FunctionType) and not str(value.__module__).startswith("numpy"):
        if value in reached:
            yield f"function {reached[value]}"
            return
        reached[value] = len(reached)
        yield f"{value in INLINED} {value in RARE} {value in INTRINSICS}"
        yield from spell(FORMS.get(value) or _parts(value), reached)
    elif isinstance(value, CodeType):
        yield f"{value.co_code.hex()} {value.co_argcount} {value.co_names} {value.co_varnames}"
        yield from spell(value.co_consts, reached)
    elif isinstance(value, tuple | list):
        yield f"{len(value)} of {getattr(value, '_fields', None)}"
        for each in value:
            yield from spell(each, reached)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {value.tobytes().hex()}"
    elif isinstance(value, frozenset):
        yield repr(sorted(map(repr, value)))
    elif isinstance(value, type):
        members = getattr(value, "__members__", None)
        yield f"{value} {members} {getattr(value, '_fields', None)}"
    else:
        yield getattr(value, "__name__", None) or repr(value)


def _parts(function: FunctionType) -> list[object]:
    names = sorted(_names(function.__code__))
    found = [cell.cell_contents for cell in function.__closure__ or ()]
    found += [function.__globals__[name] for name in names if name in function.__globals__]
    for each in found:  # which grows, so that `package.module.name` is found too
        if isinstance(each, ModuleType) and each.__name__.startswith("ptosim"):
            members = [vars(each)[name] for name in names if name in vars(each)]
            found += [new for new in members if not any(new is old for old in found)]
    return [function.__code__, function.__defaults__, *found]


def _names(code: CodeType) -> set[str]:
    inner = [_names(each) for each in code.co_consts if isinstance(each, CodeType)]
    return set(code.co_names).union(*inner)
