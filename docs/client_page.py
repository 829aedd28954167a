"""client.md: the signature and the docstring of each public name in ptosim.client."""

import ast
import inspect
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import pairwise
from textwrap import fill

import attrs
from pydantic import BaseModel

from docs.tables import table
from ptosim import client

OPENING = """\
# Python client reference

This page gives the signature of everything that `ptosim.client` exports. [Python](python.md) shows
how the pieces fit together. The arguments mean what the fields of the same names mean in the
[API](api.md). The [.proto files](../proto/ptosim/v1) describe each field of a reply, including
replies that are not listed here, such as `TileInfo`.

`**options: Unpack[RunOptions]` means that a method takes the fields of `RunOptions` as keywords.
[Argument types](#argument-types) lists those fields, and explains names such as `TileName`."""

_FIRST = "connect", "Client", "Session", "Program", "TileType", "Operand", "Tile", "Result"
_WITH_TYPES = "session", "launch", "diagnosis", "building.types"
_WIDTH = 100

Definition = ast.FunctionDef | ast.ClassDef


@cache
def _body(module: str) -> list[ast.stmt]:
    """From the source, where annotations still have the names that their author chose."""
    return ast.parse(inspect.getsource(import_module(module))).body


def _definition(value: type) -> Definition:
    named = (each for each in _body(value.__module__) if isinstance(each, Definition))
    return next(each for each in named if each.name == value.__name__)


def _code(text: str) -> str:
    return "```py\n" + text.replace("'", '"') + "\n```"


def _function(name: str, node: ast.FunctionDef) -> Iterator[str]:
    arguments = ast.unparse(node.args).removeprefix("self").removeprefix(", ").replace("=", " = ")
    result = ast.unparse(node.returns).strip("'")
    text = f"{name}: {result}" if node.decorator_list else f"{name}({arguments}) -> {result}"
    yield _code(_wrapped(text))
    yield from filter(None, [ast.get_docstring(node)])


def _wrapped(signature: str) -> str:
    """Lines break only after a comma."""
    glued = signature.replace(" ", "\0").replace(",\0", ", ")
    lines = fill(glued, _WIDTH, subsequent_indent="    ", break_on_hyphens=False)
    return lines.replace("\0", " ")


def _class(value: type, node: ast.ClassDef) -> Iterator[str]:
    yield ast.get_docstring(node)
    if issubclass(value, BaseModel):
        yield _model(value)
    elif attrs.has(value):
        yield _code("\n".join(_attribute(value, each) for each in _fields(node)))
    for each in node.body:
        if isinstance(each, ast.FunctionDef) and each.name[0] != "_" and each.name != "of":
            yield from _function(f"{node.name}.{each.name}", each)


def _fields(node: ast.ClassDef) -> list[ast.AnnAssign]:
    return [x for x in node.body if isinstance(x, ast.AnnAssign) and x.target.id[0] != "_"]


def _attribute(owner: type, node: ast.AnnAssign) -> str:
    field = attrs.fields_dict(owner)[node.target.id]
    default = "" if field.default is attrs.NOTHING else f" = {field.default!r}"
    return f"{field.name}: {ast.unparse(node.annotation)}{default}" + "  # keyword" * field.kw_only


def _model(model: type[BaseModel]) -> str:
    return fill(f"Its fields are {', '.join(f'`{x}`' for x in model.model_fields)}.", _WIDTH)


def _argument_types() -> Iterator[str]:
    """Each alias that has a docstring, and each TypedDict."""
    yield "## Argument types"
    bodies = [_body(f"{client.__name__}.{each}") for each in _WITH_TYPES]
    aliases = [
        (f"`{ast.unparse(node.targets[0])}`", " ".join(after.value.value.split()))
        for body in bodies
        for node, after in pairwise(body)
        if isinstance(node, ast.Assign) and isinstance(after, ast.Expr)
    ]
    yield table(("Name", "Stands for"), aliases)
    classes = (each for body in bodies for each in body if isinstance(each, ast.ClassDef))
    yield _code("\n\n\n".join(ast.unparse(each) for each in classes if each.keywords))


def client_page() -> Iterator[str]:
    yield OPENING
    for name in dict.fromkeys([*_FIRST, "ProgramResult", *client.__all__]):
        yield f"## {name}"
        node = _definition(value := getattr(client, name))
        if isinstance(node, ast.FunctionDef):
            yield from _function(name, node)
        else:
            yield from _class(value, node)
    yield from _argument_types()
