"""What `why`, `diff` and `trace` take, from Python's values to a request's fields."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict, cast

from ptosim.client.launch import Bounds, ExecOptions, Loadable, Where, launch_fields, source_fields
from ptosim.client.scenarios import files
from ptosim.engine.loader import is_elf

Subject = Loadable | Mapping[str, Any]
"""A whole program, or a scenario: as the Path of a .yaml, .yml or .json file, or as plain data."""

Fields = dict[str, Any]

_FORMS = "program", "assembly", "bundles", "commands", "code"


class Question(TypedDict, total=False):
    address: Where | None
    data_type: str | None
    tile: int | str | None
    gpr: str | None
    line: int | None
    pc: Where | None
    turn: int | None
    nan: bool
    element: Sequence[int]
    pe: int | None
    turns: int | None
    addresses: bool
    full: bool


class WhyOptions(Question, ExecOptions, total=False):
    pass


class SessionWhyOptions(Question, Bounds, total=False):
    agent: int | str


class Filters(TypedDict, total=False):
    only_pes: Sequence[int]
    symbols: Sequence[str] | str
    lines: Sequence[str] | str
    commits: bool


class TraceOptions(Filters, ExecOptions, total=False):
    pass


def is_scenario(subject: object) -> bool:
    named = isinstance(subject, os.PathLike) and Path(subject).suffix.lower() in files.SUFFIXES
    return named or isinstance(subject, Mapping)


def subject_fields(subject: Subject, options: Mapping[str, Any]) -> Fields:
    if not (isinstance(subject, Mapping) or is_scenario(subject)):
        return {"exec": _given(launch_fields(subject, options))}
    if options:
        raise TypeError(f"a scenario says itself how it runs, and takes no {min(options)}")
    return {"scenario": files.as_json(_scenarios(subject))}


def _scenarios(subject: Any) -> list[Any]:
    return [subject] if isinstance(subject, Mapping) else files.scenarios_in(Path(subject))


def _given(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _with_subject(own: Collection[str], subject: Subject, options: Mapping[str, Any]) -> Fields:
    rest = {name: value for name, value in options.items() if name not in own}
    return {name: options[name] for name in options if name in own} | subject_fields(subject, rest)


def why_fields(subject: Subject, options: Mapping[str, Any]) -> Fields:
    return _with_subject(Question.__annotations__, subject, options)


def trace_fields(subject: Subject, options: Mapping[str, Any]) -> Fields:
    return _with_subject(Filters.__annotations__, subject, options)


def diff_fields(a: Subject, b: Subject | None, options: Mapping[str, Any]) -> Fields:
    """A program beside a scenario takes the place of the scenario's own."""
    fields = {"a": subject_fields(a, options)}
    if b is None:
        return fields
    if is_scenario(a) and not is_scenario(b):
        both = [_running(each, cast(Loadable, b)) for each in _scenarios(a)]
        return fields | {"b": {"scenario": files.as_json(both)}}
    return fields | {"b": subject_fields(b, {} if is_scenario(b) else options)}


def _running(scenario: Mapping[str, Any], program: Loadable) -> Fields:
    source = source_fields(program)
    data = source.get("program") or source.get("assembly", "").encode()
    whole = "program" in scenario or is_elf(data)
    kept = {name: value for name, value in scenario.items() if name not in _FORMS}
    return kept | ({"program": data} if whole else {"assembly": files.assembly_text(data)})
