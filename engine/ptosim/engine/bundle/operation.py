"""The record of an operation, from which dispatch, the assembler and the reference all read."""

from collections.abc import Callable, Mapping, Sequence

from attrs import frozen

from ptosim.engine.bundle.call import Kernel
from ptosim.engine.bundle.header import Header
from ptosim.engine.isa.commands import Family
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.state.descriptor import Descriptor

Schema = Callable[[Header], Sequence[Descriptor]]
"""Checks a bundle's header and describes its destinations."""

Prepare = Callable[..., Kernel]
"""Takes a Call, the destinations and the sources; checks their descriptors and gives a kernel."""


@frozen(eq=False)
class Operation:
    name: str
    family: Family
    selector: int
    engine: str
    summary: str
    destinations: tuple[str, ...]
    """The role of destination0, destination1 and so on."""
    sources: tuple[str, ...]
    inputs: Mapping[str, str]
    """The role of each operand that is not a tile, by its field's name."""
    attributes: tuple[str, ...]
    """The fields of B.DATR that may be nonzero."""
    types: tuple[DataType, ...]
    layouts: tuple[Layout, ...]
    bundle: Schema
    prepare: Prepare
    collective: bool = False
    """All four PEs meet at it, whatever its mask."""
    tlsu_selector: bool = False
    """Its selector is also that of a TLSU operation. The revision fills this in."""

    @property
    def operands(self) -> dict[str, str]:
        """The role of every operand, by its field's name."""
        destinations = {f"destination{n}": role for n, role in enumerate(self.destinations)}
        sources = {f"source{n}": role for n, role in enumerate(self.sources)}
        return {**destinations, **sources, **self.inputs}
