"""Addresses as users write them: numbers, or a loaded program's symbols."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import NamedTuple

from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.registers import GPR_NAMES, WORD_MASK
from ptosim.engine.run.image import Image, Symbol
from ptosim.schema.fields import to_address, to_integer

_OFFSET = re.compile(r"(.*\S) *([-+]) *(\d\w*)")
_SIZE = re.compile(r"(.+):(\d\w*)")
_MOST_COMPARED = 5000


class Target(NamedTuple):
    address: int
    room: int | None = None
    """The bytes from there to the end of a symbol that has a size."""


def target_of(image: Image | None, where: int | str, field: str) -> Target:
    if isinstance(where, int):
        return Target(where)
    name, offset = where, 0
    if not (image and name in image.symbols) and (parts := _OFFSET.fullmatch(where)):
        name, offset = parts[1], _integer(parts[2] + parts[3], field)
    symbol = symbol_of(image, name, field)
    room = symbol.size - offset if 0 <= offset < symbol.size else None
    return Target((symbol.address + offset) & WORD_MASK, room)


def address_of(image: Image | None, where: int | str, field: str) -> int:
    return target_of(image, where, field).address


def words_of(gprs: Mapping[str, int | str], image: Image) -> dict[int, int]:
    """A request's `gprs`, by number."""
    return {GPR_NAMES.index(x): address_of(image, value, f"gprs.{x}") for x, value in gprs.items()}


def symbol_of(image: Image | None, name: str, field: str) -> Symbol:
    if image is None:
        cause = f"expected a number, found {name!r:.60}; a symbol needs a program that is loaded"
        raise InvalidInput(field, cause)
    if name in image.symbols:
        return image.symbols[name]
    # C++ wraps the name that its author knows, as in _ZZ4mainE6result.
    names = [each for each in image.symbols if f"{len(name)}{name}" in each]
    names = names or get_close_matches(name[:100], list(image.symbols)[:_MOST_COMPARED], 1)
    hint = f"; did you mean {names[0]}?" if names else ""
    raise InvalidInput(field, f"{image.name} has no symbol {name!r:.200}{hint}")


def address_for(image: Image | None, where: int | str, size: int, field: str) -> int:
    """Where to write some bytes. Too many for a symbol would spill into its neighbour unseen."""
    address, room = target_of(image, where, field)
    if room is not None and size > room:
        raise InvalidInput(field, f"{size} bytes do not fit in {where}, which has {room}")
    return address


def span_of(image: Image | None, text: str, field: str) -> tuple[int, int]:
    """The address and length of `SYMBOL` or `WHERE:SIZE`."""
    sized = _SIZE.fullmatch(text)
    try:
        where = to_address(sized[1] if sized else text)
    except ValueError as error:
        raise InvalidInput(field, str(error)) from None
    address, room = target_of(image, where, field)
    if sized:
        return address, _integer(sized[2], field)
    if room is None:
        raise InvalidInput(field, f"{text} has no size of its own; write {text}:SIZE")
    return address, room


def _integer(text: str, field: str) -> int:
    try:
        return to_integer(text)
    except ValueError as error:
        raise InvalidInput(field, str(error)) from None
