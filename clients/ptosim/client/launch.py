"""A whole program and what it starts with, from Python's values to a request's fields."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict

import numpy as np

from ptosim.client import arrays
from ptosim.client.arrays import Array
from ptosim.client.program import Program

Loadable = Program | str | bytes | os.PathLike[str]
"""A Program, assembly text, or an ELF file, a listing or assembly as its bytes or its Path."""
Where = int | str
"""An address, or a symbol as in `table` or `table+8`."""


class LaunchOptions(TypedDict, total=False):
    name: str
    pes: int | None
    call: str | None
    arguments: Sequence[str]
    strict: bool
    gprs: Mapping[str, Where | np.generic]
    memory: Mapping[Where, bytes | Array] | Iterable[tuple[Where, bytes | Array]]
    files: Mapping[str, bytes | Array]


class Bounds(TypedDict, total=False):
    max_steps: int | None
    max_seconds: int | None
    stop: Where | None


class LoadOptions(LaunchOptions, total=False):
    pe: int | Literal["all"] | None
    with_code: bool


class ResumeOptions(Bounds, total=False):
    warnings: bool
    breakpoints: Sequence[Where]
    step: Literal["instruction", "block", "bundle"] | None
    count: int
    pe: int
    recent: int
    pool_use: bool


class ExecOptions(LaunchOptions, Bounds, total=False):
    dump: Sequence[str]
    warnings: bool
    deny: Sequence[str] | str
    allow: Sequence[str] | str | None
    isa: str | None
    tile_names: str
    tile_lifetime: str
    memory_bytes: int | None


class UpgradeOptions(LaunchOptions, Bounds, total=False):
    from_isa: str | None
    to_isa: str | None
    allow: Sequence[str] | str | None
    tile_lifetime: str
    run: bool | None


def source_fields(program: Loadable) -> dict[str, Any]:
    if isinstance(program, Program | str):
        return {"assembly": str(program)}
    if isinstance(program, bytes):
        return {"program": program}
    name = os.fsencode(Path(program).name).decode(errors="replace")
    return {"program": Path(program).read_bytes(), "name": name}


def launch_fields(program: Loadable, options: Mapping[str, Any]) -> dict[str, Any]:
    fields = source_fields(program) | dict(options)
    memory = options.get("memory", ())
    pieces = memory.items() if isinstance(memory, Mapping) else memory
    fields["memory"] = [{"address": at, "data": bytes_of(data)} for at, data in pieces]
    fields["files"] = {name: bytes_of(data) for name, data in options.get("files", {}).items()}
    fields["gprs"] = gpr_fields(options.get("gprs", {}))
    return fields


def gpr_fields(gprs: Mapping[str, Where | np.generic]) -> dict[str, Where]:
    return {name: x if isinstance(x, str) else arrays.word_of(x) for name, x in gprs.items()}


def bytes_of(contents: bytes | Array) -> bytes:
    """Bytes as they are, or an array in row order."""
    if isinstance(contents, list | tuple | int | float | str) or np.ma.is_masked(contents):
        raise TypeError("memory takes bytes, or an array that has a dtype and no mask")
    if isinstance(contents, bytes):
        return contents
    array = arrays.matrix(contents)
    return array.view(arrays.memory_dtype(array.dtype)).tobytes()
