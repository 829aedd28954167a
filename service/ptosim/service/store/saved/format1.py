"""A head of format 1 in today's terms. Its parts need no change.

Then the PEs shared one list of names, and nothing recorded where a tile was made.
"""

from typing import Annotated, Any

from pydantic import ConfigDict, Field
from pydantic_core import from_json, to_json

from ptosim.engine.isa.registers import PES
from ptosim.schema.fields import Model


class _Generation(Model):
    parent: int
    pe_mask: int
    covered: Annotated[list[str], Field(min_length=4, max_length=4)]


class _Changed(Model):
    """The fields whose form has changed. The rest are validated afterwards."""

    model_config = ConfigDict(extra="ignore")

    ages: Any
    generations: list[_Generation]
    fault: dict[str, Any] | None


def upgraded(data: bytes) -> bytes:
    """Any other head is left as it is."""
    if b'"tile_files"' in data or not isinstance(head := from_json(data), dict):
        return data
    if head.get("format") != 1:
        return data
    old = _Changed.model_validate(head)
    del head["ages"], head["generations"]
    head["tile_files"] = [
        {
            "ages": old.ages,
            "generations": [
                {"parent": each.parent, "pe_mask": each.pe_mask, "covered": each.covered[pe]}
                for each in old.generations
            ],
        }
        for pe in PES
    ]
    if old.fault and (register := old.fault.get("tile")) is not None:
        head["fault"]["name"] = f"register {register}"
    return to_json(head)
