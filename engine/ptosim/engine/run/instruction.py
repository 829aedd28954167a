"""The direct form: one operation on tiles that the caller allocated."""

from collections.abc import Mapping
from typing import Any

from attrs import frozen

from ptosim.engine.bundle.header import Controls
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.registers import WORD_MASK, TileName
from ptosim.engine.revisions.revision import Revision

_RANGES = {
    **dict.fromkeys(("natural0", "natural1"), range(65536)),
    **dict.fromkeys(("positive0", "positive1", "positive2"), range(1, 65536)),
    **dict.fromkeys(("address", "scalar0", "scalar1"), range(-(1 << 63), 1 << 64)),
    "sort_width": range(1, 65),
    "selected_byte": range(4),
    "diagonal": range(-65535, 65536),
    "flag0": range(2),
}


@frozen
class DirectInstruction:
    operation: Operation
    destinations: tuple[TileName, ...]
    sources: tuple[TileName, ...]
    controls: Controls
    scalars: Mapping[str, int]

    @classmethod
    def of(cls, revision: Revision, op: str, operands: Mapping[str, Any]) -> "DirectInstruction":
        """Operands go by the catalog's field names. Tiles are needed, and the rest have defaults.

        `comparison` is a Comparison, and `numeric_control` a Rounding or None with a Sat flag.
        """
        operation = revision.find(op)
        roles = operation.operands
        for name, value in operands.items():
            if name not in roles:
                raise InvalidInput(f"operands.{name}", f"{operation.name} takes {', '.join(roles)}")
            if name in _RANGES and value not in (span := _RANGES[name]):
                expected = f"{span.start}..{span.stop - 1}"
                raise InvalidInput(f"operands.{name}", f"expected {expected}, found {value}")
        tiles = [name for name in roles if name not in operation.inputs]
        for name in tiles:
            if name not in operands:
                raise InvalidInput(f"operands.{name}", f"{operation.name} needs its {roles[name]}")
        given = {name: operands[name] for name in operation.inputs if name in operands}
        scalars = {name: given.pop(name, 0) & WORD_MASK for name in operation.gprs}
        rounding, saturating = given.pop("numeric_control", (None, False))
        controls = Controls(rounding=rounding, saturating=saturating, **given)
        names, count = tuple(operands[name] for name in tiles), len(operation.destinations)
        return cls(operation, names[:count], names[count:], controls, scalars)
