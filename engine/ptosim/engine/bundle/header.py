"""A finished header, as an operation's bundle schema sees it."""

from functools import cached_property

from attrs import define, field

from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.call import Controls, Operand, Run, Scope
from ptosim.engine.isa.commands import (
    DataAttributes,
    ScalarBinding,
    Start,
    TileBinding,
)
from ptosim.engine.isa.controls import Pad
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.isa.registers import ALL_PES
from ptosim.engine.state.descriptor import Descriptor

GPR_OPERANDS = ("address", "scalar0", "scalar1", "diagonal", "flag0")
"""The operands that B.IOR supplies, in the order in which they take its slots."""

_NO_ATTRIBUTES = DataAttributes(pad_value=Pad.Null)


@define
class Header(Scope):
    """A schema checks the header and returns its destinations' descriptors.

    It may also change `inputs`, `controls`, `gprs`, `defaults` and `pe_mask`, which start as the
    specification's general rule gives them.
    """

    bundle: Bundle
    start: Start
    sources: tuple[Operand, ...]
    """The Local ones."""
    shared: tuple[Operand, ...] = ()
    """The Shared sources. One that is not published is not allocated."""
    inputs: tuple[Operand, ...] = field(init=False)
    """The sources that `prepare` takes. A schema that accepts Shared ones puts them here."""
    gprs: list[str] = field(init=False)
    """The operand that each B.IOR slot supplies."""
    defaults: dict[str, int] = field(init=False, factory=dict)
    """Those operands' values where there is no B.IOR, if not zero."""
    pe_mask: int = field(init=False)
    """The PEs that hold the destinations. With none, this PE has nothing to do."""

    def __attrs_post_init__(self) -> None:
        self.inputs = self.sources
        self.gprs = [name for name in GPR_OPERANDS if name in self.operation.inputs]
        self.pe_mask = self.bundle.pe_mask or ALL_PES

    @cached_property
    def controls(self) -> Controls:
        lb0, lb1, lb2 = (value or 0 for value in self.dimensions)
        attributes = self.attributes
        return Controls(
            natural0=lb0,
            natural1=lb1,
            positive0=lb0 or 1,
            positive1=lb1 or 1,
            positive2=lb2 or 1,
            sort_width=lb0 if 1 <= lb0 <= 64 else 32,
            selected_byte=attributes.pad_value.value,
            comparison=attributes.comparison_mode,
            rounding=attributes.rounding_mode,
            saturating=attributes.saturating,
            pad=attributes.pad_value,
            data_layout=attributes.data_layout,
            canonicalize=attributes.canonicalize,
        )

    def reread(self, source: Operand, descriptor: Descriptor) -> Operand:
        """Show the operation a source's elements under another descriptor."""

        def swap(run: Run) -> None:
            run.tiles[source.slot] = run[source].under(descriptor)

        self.defer(swap)
        return Operand.of(descriptor, source.name, source.role, source.slot, source.shared)

    @property
    def dimensions(self) -> tuple[int | None, ...]:
        """LB0, LB1 and LB2: None where the bundle gives none."""
        return tuple(self.bundle.dimension(index, self.pe) for index in range(3))

    @property
    def attributes(self) -> DataAttributes:
        """B.DATR, or what stands for it when there is none."""
        return self.bundle.only(DataAttributes) or _NO_ATTRIBUTES

    @property
    def scalar_binding(self) -> ScalarBinding | None:
        return self.bundle.only(ScalarBinding)

    @property
    def bindings(self) -> tuple[TileBinding, ...]:
        return self.bundle.tile_bindings

    @property
    def sizes(self) -> list[int]:
        """Each Local destination's size in bytes."""
        return list(self.bundle.sizes)

    @property
    def data_type(self) -> DataType:
        """The BSTART's type. Only TMOV may name none, and then its source's stands in."""
        return self.start.data_type or self.effective_type

    @property
    def effective_type(self) -> DataType:
        """ResolveBundleEffectiveDataType: B.DATR's type comes first."""
        given = self.attributes.data_type or self.start.data_type
        return given or (self.sources + self.shared)[0].data_type

    @property
    def layout(self) -> Layout:
        """CurrentBundleTileLayout."""
        return self.attributes.data_layout.destination
