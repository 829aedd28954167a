"""Writing recorded expectations into a file, and leaving the rest of its text as it is."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ptosim.service.scenarios.documents import Node, Path, load

_PLAIN = re.compile(r"(?!(null|true|false)$)-?\w[\w.#-]*", re.ASCII | re.IGNORECASE)
_WIDTH = 100


class Change(NamedTuple):
    scenario: int
    path: Path
    value: Any


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


def updated(text: str, changes: list[Change]) -> str:
    documents = load(text)
    if documents[0].root is None:
        whole = json.loads(text)
        for change in changes:
            *above, last = (
                (change.scenario, *change.path) if isinstance(whole, list) else change.path
            )
            parent = whole
            for step in above:
                parent = parent[step]
            parent[last] = change.value
        return _json(whole, "") + "\n"
    edits: list[_Edit] = []
    for number, path, value in changes:
        node = documents[number].root
        while node and path and path[0] in node.children:
            node, path = node.children[path[0]], path[1:]
        if node is None or len(path) > 1 or (path and not node.keys):
            raise ValueError("--update cannot write through an alias")
        edits += [_insert(text, node, path[0], value)] if path else _replace(text, node, value)
    newline = "\r\n" if "\r\n" in text else "\n"
    pieces, position = [], 0
    for edit in sorted(edits):
        pieces += [text[position : edit.start], edit.text.replace("\n", newline)]
        position = edit.end
    return "".join([*pieces, text[position:]])


def _replace(text: str, node: Node, value: Any) -> Iterator[_Edit]:
    """Only what differs is rewritten, so comments between rows stay."""
    if getattr(node.first, "anchor", None) and node.first is not node.last:
        raise ValueError("--update cannot rewrite an anchor, which other scenarios may use")
    if node.children and isinstance(value, list) and isinstance(node.value, list):
        if len(value) == 1 and not isinstance(node.value[0], list) and isinstance(value[0], list):
            value = value[0]
        if len(value) == len(node.value):
            for child, item in zip(node.children.values(), value, strict=True):
                yield from _replace(text, child, item)
            return
    if node.keys and isinstance(value, dict) and value.keys() == node.keys.keys():
        for key, item in value.items():
            yield from _replace(text, node.children[key], item)
    elif not _same(node.value, value):
        start, end = node.first.start_mark.index, _end(node)
        line = text[text.rfind("\n", 0, start) + 1 : start]
        indent = " " * len(re.split(r"[^ -]", line)[0])
        if line.strip(" -"):
            new = _after_key(value, indent) if start == end else _flow(value, indent + "  ")
        else:  # a block sequence may stand at its key's indentation, but a flow one may not
            new = "  " + _flow(value, indent + "  ")
        yield _Edit(start, end, new)


def _insert(text: str, parent: Node, key: object, value: Any) -> _Edit:
    if parent.first.flow_style:
        end = _end(list(parent.children.values())[-1])
        return _Edit(
            end, end, f", {key}: {_flow(value, ' ' * (parent.first.start_mark.column + 1))}"
        )
    indent = " " * next(iter(parent.keys.values())).first.start_mark.column
    rest = re.compile(r"(?<=\n)|[^\n]*\n?").match(text, _end(parent))
    assert rest
    start = "" if text[: rest.end()].endswith("\n") else "\n"
    return _Edit(rest.end(), rest.end(), f"{start}{indent}{key}:{_after_key(value, indent)}\n")


def _end(node: Node) -> int:
    """A block collection ends where the next token starts, which is after any comments."""
    while node.children and not node.first.flow_style:
        node = list(node.children.values())[-1]
    end: int = node.last.end_mark.index
    return end


def _same(old: object, new: object) -> bool:
    try:
        return old == new or (isinstance(old, str) and repr(float(old)) == repr(new))
    except ValueError:
        return False


def _after_key(value: Any, indent: str) -> str:
    """A value after `key:`, in block style down to its rows."""
    inner = indent + "  "
    if isinstance(value, dict) and any(isinstance(each, list | dict) for each in value.values()):
        return "".join(f"\n{inner}{k}:{_after_key(v, inner)}" for k, v in value.items())
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "".join(f"\n{inner}- {_after_key(each, inner).lstrip()}" for each in value)
    if isinstance(value, list) and len(value) > 1 and isinstance(value[0], list):
        return "".join(f"\n{inner}- {_flow(row, inner + '  ')}" for row in value)
    return f" {_flow(value, inner)}"


def _flow(value: Any, indent: str) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{k}: {_flow(v, indent)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        items = [_flow(each, indent + " ") for each in value]
        if value and isinstance(value[0], list):
            return "[" + f",\n{indent} ".join(items) + "]"
        per_line = max(1, _WIDTH // (max(map(len, items), default=0) + 2))
        lines = (", ".join(items[n : n + per_line]) for n in range(0, len(items), per_line))
        return "[" + f",\n{indent} ".join(lines) + "]"
    return value if isinstance(value, str) and _PLAIN.fullmatch(value) else json.dumps(value)


def _json(value: Any, indent: str) -> str:
    """As `json.dumps` would indent it, but with each row on one line."""
    items = value.values() if isinstance(value, dict) else value
    if not (isinstance(value, dict | list) and any(isinstance(v, dict | list) for v in items)):
        return json.dumps(value, ensure_ascii=False)
    inner = indent + "  "
    if isinstance(value, list):
        return "[" + ",".join(f"\n{inner}{_json(v, inner)}" for v in value) + f"\n{indent}]"
    lines = (f"\n{inner}{json.dumps(k)}: {_json(v, inner)}" for k, v in value.items())
    return "{" + ",".join(lines) + f"\n{indent}}}"
