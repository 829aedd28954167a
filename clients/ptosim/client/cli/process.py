"""What the command does to its own process, to start and end quickly."""

import atexit
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

from ptosim.engine.imports import uncollected


def prepare() -> None:
    # NumPy's BLAS would start a spinning thread for each core, and no result comes from it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Pydantic would read the metadata of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    atexit.register(gc.freeze)  # the system frees what is left, much sooner than the collector


def collect_seldom() -> None:
    """For a command that keeps most of the objects that it makes."""
    gc.set_threshold(200_000)


@contextmanager
def importing() -> Iterator[None]:
    """What is imported stays to the end, so the collector need never visit it."""
    with uncollected():
        yield
        gc.freeze()
