"""Keeps the validation of every model in proportion, whatever its fields are.

Left alone, Pydantic words an error for each bad item and each unknown key, and cannot be stopped.
"""

from itertools import islice
from typing import Any

from pydantic_core import core_schema

from ptosim.engine.pace import paced, tick

_MOST_KEYS = 256
"""More than any model has fields."""
_SHORT, _LONG = 32, 1024


def bound(model: Any) -> None:
    """Change a model's core schema in place. The models inside it have had their own turn."""
    while model["type"].startswith("function-"):
        model = model["schema"]
    if model["type"] == "model" and model["schema"].get("function", {}).get("function") is not _few:
        _bound_collections(model["schema"])
        model["schema"] = core_schema.no_info_before_validator_function(_few, model["schema"])


def _bound_collections(schema: Any) -> None:
    kind = schema.get("type") if isinstance(schema, dict) else None
    if kind == "model":
        return
    for key, inner in schema.items() if isinstance(schema, dict) else enumerate(schema):
        if isinstance(inner, dict | list) and key not in ("metadata", "serialization", "default"):
            _bound_collections(inner)
    if kind in ("list", "tuple", "set", "frozenset", "dict"):
        schema["fail_fast"] = True
    if kind == "list" and "max_length" not in schema:
        plain = schema.copy()
        schema.clear()
        schema.update(core_schema.no_info_before_validator_function(_paced, plain))


def _few(fields: object) -> object:
    """So many keys must include unknown ones, and one of those is enough to refuse it."""
    if type(fields) is dict and len(fields) > _MOST_KEYS:
        return dict(islice(fields.items(), _MOST_KEYS))
    return fields


def _paced(items: object) -> object:
    if type(items) is not list or len(items) <= _SHORT:
        return items
    tick()
    return paced(items, _LONG) if len(items) > _LONG else items
