"""Imports, which are most of a short run."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any

_MANY_OBJECTS = 50_000
_deferred: list[str] = []


def defer(package: str, *modules: str) -> None:
    """For a package's `__init__`: these modules are imported when something in them is first used.

    That holds for `from package import module`. To import a name from one is to use it.
    """
    for module in modules:
        _deferred.append(name := f"{package}.{module}")
        setattr(sys.modules[package], module, _proxy(name))


def import_deferred() -> None:
    """For a server, whose callers should not wait."""
    for name in _deferred:  # which grows, as more packages are imported
        import_module(name)


@contextmanager
def uncollected() -> Iterator[None]:
    """Imports make many objects and no garbage, so to collect during them is waste."""
    if not gc.isenabled():  # whoever stopped it, perhaps on another thread, will start it again
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        _age_unvisited()
        gc.enable()


def _age_unvisited() -> None:
    """The collector would visit each new object twice on its way to the oldest generation."""
    if gc.get_count()[0] > _MANY_OBJECTS and not gc.get_freeze_count():
        gc.freeze()
        gc.unfreeze()


def _proxy(name: str) -> object:
    """As importlib's LazyLoader, which threads cannot share before Python 3.12."""
    found: ModuleType | None = None

    def module() -> ModuleType:
        nonlocal found
        if not found:
            with uncollected():
                found = import_module(name)
        return found

    class Deferred:
        def __getattribute__(self, attribute: str) -> Any:
            # To ask its type, as a search through its package does, is not to use it.
            return ModuleType if attribute == "__class__" else getattr(module(), attribute)

        def __setattr__(self, attribute: str, value: object) -> None:
            setattr(module(), attribute, value)

    return Deferred()
