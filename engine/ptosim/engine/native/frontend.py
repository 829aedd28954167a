"""Numba's part of the compiler's process: from an entry's Python to LLVM's text."""

import pkgutil
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numba
from llvmlite import binding
from numba import extending
from numba.core.itanium_mangler import mangle_identifier
from numba.core.registry import cpu_target
from numba.cpython import slicing

from ptosim.engine.native.cache import SYMBOL, Job
from ptosim.engine.native.entries import FORMS, INLINED, INTRINSICS, RARE, spell

_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}


def lower(job: Job) -> Any:
    entry = pkgutil.resolve_name(job.entry)
    if entry.job().key != job.key:
        raise SystemExit(f"the source of {job.entry} has changed since it was loaded")
    slicing.fix_index = lambda builder, idx, size: idx  # no index counts from the end
    reached: dict[FunctionType, int] = {}
    list(spell(entry.function, reached))
    for function in reached:
        _declare(function)
    signature = numba.int64(*[numba.int64] * entry.function.__code__.co_argcount)
    compiled = numba.cfunc(signature, **_OPTIONS)(entry.function)
    # Numba marks signed arithmetic as never overflowing, and has not yet built on that.
    module = binding.parse_assembly(compiled.inspect_llvm().replace(" nsw ", " "))
    module.get_function(compiled.native_name).name = SYMBOL
    rare = tuple(_prefix(function) for function in reached if function in RARE)
    for each in module.functions:
        if each.name.startswith(rare):
            each.add_function_attribute("cold")
            each.add_function_attribute("noinline")
    # Numba's helpers for raising an exception are not in the process that runs this code.
    for helper in [each for each in module.functions if each.is_declaration]:
        if helper.name.startswith(("numba_", "NRT_")):
            if not any(part in helper.name for part in ("gil", "raise", "pickle", "exc", "Free")):
                raise SystemExit(f"{job.entry} needs Numba's own {helper.name}")
            stub = f'define void @"{helper.name}"() {{ call void @llvm.trap() unreachable }}'
            module.link_in(binding.parse_assembly(stub))
    return module


def _prefix(function: FunctionType) -> str:
    """Of the symbols that Numba gives a function, one for each set of types."""
    return f"_Z{mangle_identifier(f'{function.__module__}.{function.__qualname__}')[:-1]}B"


def _declare(function: FunctionType) -> None:
    form: Callable[..., object] = FORMS.get(function, function)
    if function in INTRINSICS:
        emitter, typing = extending.intrinsic(form), cpu_target.typing_context
        typing.refresh()
        typing.insert_global(function, typing.resolve_value_type(emitter))
        return
    inlined = (function in INLINED or function in FORMS) and form not in RARE
    options: Any = _OPTIONS | {"forceinline": inlined}
    options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    extending.overload(function, jit_options=options, strict=False)(lambda *_, **__: form)
