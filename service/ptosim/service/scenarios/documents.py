"""YAML or JSON text as plain data, safely and within limits.

YAML 1.1 reads `0110` as 72, `1e-4` as text, and the padding `Null` as nothing. So here a scalar
stays text unless it is one of a few words, and the schema says what it means.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml
from yaml import events

from ptosim.engine.pace import paced, tick

MAX_DEPTH = 32
MAX_YAML_NODES = 500_000
MAX_ALIASED_CHARACTERS = 1 << 20
MAX_DOCUMENTS = 1000

Path = tuple[str | int, ...]

_WORDS: dict[str, object] = {"": None, "~": None, "null": None, "-0": "-0.0"}
for _word, _meaning in {"true": True, "false": False}.items():
    _WORDS |= dict.fromkeys((_word, _word.title(), _word.upper()), _meaning)
for _word in "inf", "Inf", "INF", "nan", "NaN", "NAN":
    _WORDS |= {f"{sign}.{_word}": sign + _word for sign in ("", "+", "-")}


class DocumentError(ValueError):
    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


class Node(NamedTuple):
    """A value, with the events that begin and end its text."""

    value: Any
    first: Any
    last: Any
    children: dict[Any, "Node"]
    keys: dict[Any, "Node"]


class Document(NamedTuple):
    value: Any
    root: Node | None
    """None for JSON."""

    def node(self, path: Path) -> Node | None:
        """The node at a path, or the nearest above it."""
        node = self.root
        for step in path:
            if node is None or step not in node.children:
                break
            node = node.children[step]
        return node

    def line(self, field: str = "") -> int | None:
        *above, last = path_of(field) or ("",)
        node = self.node(tuple(above))
        node = node and node.keys.get(last, node.children.get(last, node))
        return node.first.start_mark.line + 1 if node else None


def path_of(field: str) -> Path:
    steps = re.findall(r"\[(\d{1,9})\]|([^.\[]+)", field)
    return tuple(int(index) if index else key for index, key in steps)


def decode(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise DocumentError("this is not UTF-8 text; save it as that", line) from None


def load(text: str) -> list[Document]:
    """A file's scenarios: each YAML document, or each item of one that is a list."""
    documents: list[Document] = []
    for value, root in _documents(text):
        if isinstance(value, list):
            value = value[: MAX_DOCUMENTS + 1]
            documents += [Document(v, root and root.children[n]) for n, v in enumerate(value)]
        elif value is not None:
            documents.append(Document(value, root))
        if len(documents) > MAX_DOCUMENTS:
            raise DocumentError(f"a file holds at most {MAX_DOCUMENTS} scenarios")
    if not documents:
        raise DocumentError("there is no scenario in it")
    return documents


def _documents(text: str) -> Iterator[Document]:
    # JSON is nearly YAML, but its own parser is far faster and knows surrogate pairs.
    try:
        value = json.loads(text, object_pairs_hook=_unique, parse_constant=str)
    except (ValueError, RecursionError):
        yield from _Reader(text).documents()
    else:
        yield Document(value, None)


def _unique(pairs: list[tuple[str, object]]) -> dict[str, object]:
    tick()
    if len(mapping := dict(pairs)) < len(pairs):
        raise ValueError  # the YAML reader will say where
    return mapping


class _Reader:
    def __init__(self, text: str) -> None:
        # Text that is copied from a web page has no-break spaces.
        self._text = text.replace("\xa0", " ")
        self._events: Iterator[Any] = paced(yaml.parse(self._text, yaml.CSafeLoader))
        self._anchors: dict[str, Node] = {}
        self._nodes = self._aliased = 0

    def documents(self) -> Iterator[Document]:
        try:
            for event in self._events:
                if isinstance(event, events.DocumentStartEvent):
                    root = self._node(next(self._events), 0)
                    yield Document(root.value, root)
        except yaml.MarkedYAMLError as error:
            cause = ": ".join(filter(None, (error.context, error.problem)))
            raise self._syntax_error(cause, error.problem_mark) from None
        except yaml.YAMLError as error:
            raise DocumentError(" ".join(str(error).split())) from None

    def _syntax_error(self, cause: str, mark: Any) -> DocumentError:
        """It shows the line, with a caret beneath."""
        if self._text.startswith("\t", mark.index):
            cause = "YAML is indented with spaces, and this is a tab"
        before = min(mark.column, 60)
        line, *_ = re.split("[\r\n]", self._text[mark.index - before : mark.index + 40])
        excerpt = f"\n{line.expandtabs(1)}\n{' ' * before}^" if line.strip() else ""
        return DocumentError(cause + excerpt, mark.line + 1)

    def _node(self, event: Any, depth: int) -> Node:
        self._nodes += 1
        if self._nodes > MAX_YAML_NODES:
            raise _error(event, f"YAML holds at most {MAX_YAML_NODES} values; use .npy or JSON")
        if isinstance(event, events.AliasEvent):
            return self._alias(event)
        if event.tag:
            raise _error(event, f"a scenario takes no tags, such as {event.tag:.40}")
        aliased = self._aliased
        if isinstance(event, events.ScalarEvent):
            value = event.value if event.style else _WORDS.get(event.value, event.value)
            node = Node(value, event, event, _NONE, _NONE)
        else:
            node = self._collection(event, depth + 1)
        if event.anchor:
            if self._aliased > aliased:
                raise _error(event, "a value with an anchor holds no alias")
            self._anchors[event.anchor] = node
        return node

    def _alias(self, event: Any) -> Node:
        if event.anchor not in self._anchors:
            raise _error(event, f"there is no anchor &{event.anchor:.40} before this")
        node = self._anchors[event.anchor]
        self._aliased += node.last.end_mark.index - node.first.start_mark.index
        if self._aliased > MAX_ALIASED_CHARACTERS:
            raise _error(event, f"aliases stand for at most {MAX_ALIASED_CHARACTERS} characters")
        return Node(node.value, event, event, _NONE, _NONE)

    def _collection(self, first: Any, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise _error(first, f"a scenario nests at most {MAX_DEPTH} deep")
        mapping = isinstance(first, events.MappingStartEvent)
        children: dict[Any, Node] = {}
        keys: dict[Any, Node] = {}
        while not isinstance(event := next(self._events), events.CollectionEndEvent):
            node = self._node(event, depth)
            if not mapping:
                children[len(children)] = node
            elif not isinstance(node.value, str):
                raise _error(event, "a key is a word")
            elif node.value in keys:
                raise _error(event, f"{node.value!r:.40} is given twice")
            else:
                keys[node.value] = node
                children[node.value] = self._node(next(self._events), depth)
        if "assembly" in children:
            self._require_own_lines(children["assembly"])
        values = {key: child.value for key, child in children.items()}
        return Node(values if mapping else list(values.values()), first, event, children, keys)

    def _require_own_lines(self, program: Node) -> None:
        """Where YAML has joined two statements, a comment on the first would hide the second."""
        event = program.first
        if getattr(event, "style", None) not in ("", ">"):
            return
        text = self._text[event.start_mark.index : event.end_mark.index]
        # A writer of YAML may wrap a long statement, and then it does so after a comma.
        statements = sum(not line.endswith(",") for line in _lines(text)) - bool(event.style)
        if statements > sum(1 for _ in _lines(event.value)):
            raise _error(event, "YAML joins these lines into one; begin them with `assembly: |`")


_NONE: dict[Any, Node] = {}


def _lines(text: str) -> Iterator[str]:
    """Those that are not blank."""
    return (line[0].rstrip() for line in paced(re.finditer(r"\S[^\r\n]*", text)))


def _error(event: Any, message: str) -> DocumentError:
    return DocumentError(message, event.start_mark.line + 1)
