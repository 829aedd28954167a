"""TLOAD, TSTORE and TMOV: whole tiles from memory, to memory, and from one another."""

from functools import partial

from ptosim.engine.bundle import schema
from ptosim.engine.bundle.call import Call, Kernel, Operand, Run
from ptosim.engine.bundle.destination import inherited
from ptosim.engine.bundle.header import Header
from ptosim.engine.isa.commands import DataAttributes, Family
from ptosim.engine.isa.controls import Pad
from ptosim.engine.isa.datatypes import Bits, DataType
from ptosim.engine.isa.layouts import DataLayout, Layout
from ptosim.engine.isa.registers import PES_OF
from ptosim.engine.ops import payload, rules
from ptosim.engine.ops.addressing import Rectangle
from ptosim.engine.ops.families import shared_transfer
from ptosim.engine.ops.registry import ORDINARY_LAYOUTS, operation
from ptosim.engine.state.descriptor import Descriptor, Shape, cube_tile
from ptosim.engine.state.fault import Rule
from ptosim.engine.state.raw import as_numeric, row_bytes

_TRANSPORT = "ExecuteBundleCubeTransportOperation"
PADDING = Rule(
    "transfer.pad-value",
    "Without a CUBE conversion, TLOAD and TSTORE do not pad, and B.DATR's PadValue is Zero.",
    "SelectedBundleTileDataAttributesLegal",
)
DIRECTION = Rule(
    "transport.direction",
    "TLOAD converts from ND to a CUBE layout, and TSTORE from a CUBE layout to ND.",
    "BundleCubeTransportDataAttributesLegal",
)
CUBE_TYPE = Rule(
    "transport.data-type",
    "A CUBE conversion moves a type of at most 32 bits, other than HiF4X2.",
    _TRANSPORT,
)
CUBE_SHARED = Rule(
    "transport.shared",
    "A CUBE conversion moves a Local tile. A Shared tile is never CUBE.",
    "BundleCubeTransportBindingsLegal",
)
CUBE_MASK = Rule(
    "transport.mask",
    "Each PE in a CUBE TSTORE's mask holds the source. A cooperative product is held only by the "
    "PEs that ran it and had rows: to run all four, dispatch with pe: all.",
    _TRANSPORT,
)

_LOADS = (DataLayout.ND2M32, DataLayout.ND2M16, DataLayout.ND2N8)
_STORES = (DataLayout.M322ND, DataLayout.M162ND, DataLayout.N82ND)

transfer = partial(
    operation,
    family=Family.TLSU,
    inputs={"address": "base-address", "scalar0": "row-stride-bytes"},
    attributes="pad_value data_layout",
    types=tuple(DataType),
    layouts=tuple(Layout),
)


def _no_padding(header: Header) -> None:
    if given := header.bundle.only(DataAttributes):
        PADDING.require(given.pad_value is Pad.Zero, "B.DATR pad_value", Pad.Zero, given.pad_value)


def _shared(header: Header) -> bool:
    """Whether the bundle is a Shared form, and if so the checks that those begin with."""
    if not header.bundle.shared_bindings or header.attributes.data_layout.is_cube_conversion:
        return False
    shared_transfer.standard(header)
    _no_padding(header)
    return True


def _ordinary(header: Header) -> None:
    """The header of a TLOAD or TSTORE. Without a B.IOR, memory has the tile's physical rows."""
    schema.standard(header)
    _no_padding(header)
    lb0, _, lb2 = header.dimensions
    columns = lb2 or (header.sources[0].columns if header.sources else lb0 or 1)
    header.defaults["scalar0"] = row_bytes(columns, header.data_type)


def _transport(header: Header, conversions: tuple[DataLayout, ...]) -> Shape:
    """The header of a CUBE conversion. Gives the valid shape, which memory has without a B.IOR."""
    valid, _ = schema.dimensions(header)
    schema.DIMENSION.require(header.dimensions[1], "LB1", "the valid rows", "none")
    schema.no_dimensions(header, 2)
    given, data_type = header.attributes, header.data_type
    # Here even a type of 0 is a type.
    schema.ATTRIBUTE.require(not given.data_type, "B.DATR data_type", "none", given.data_type)
    schema.attributes(header)
    conversion = given.data_layout
    DIRECTION.require(conversion in conversions, "B.DATR data_layout", conversions, conversion)
    for binding in header.bundle.shared_bindings:
        CUBE_SHARED.fail(f"S{binding.shared_id}", "no CUBE conversion in B.DATR", conversion)
    schema.complete(header, schema.UNIT_BINDINGS)
    schema.grouping(header, "s" if header.sources else "d")
    movable = data_type.bits < 64 and data_type is not DataType.HiF4X2
    CUBE_TYPE.require(movable, "BSTART", "another type", data_type)
    header.defaults["scalar0"] = row_bytes(valid.columns, data_type)
    return valid


def _load(header: Header) -> list[Descriptor]:
    if _shared(header):
        return shared_transfer.load(header)
    if not header.attributes.data_layout.is_cube_conversion:
        _ordinary(header)
        return [inherited(header)]
    valid = _transport(header, _LOADS)
    return [cube_tile(header.data_type, header.layout, header.sizes[0], valid)]


@transfer("TLOAD", 0, sources="", bundle=_load)
def tload(call: Call, destination: Operand) -> Kernel:
    """Load the valid region from strided rows of memory, into any layout that B.DATR names."""
    rectangle = Rectangle(destination, destination.data_type, destination.valid_shape)

    def load(run: Run) -> Bits:
        return rectangle.load(run, run.scalars["address"], run.scalars["scalar0"])

    if call.controls.data_layout.is_cube_conversion:
        return lambda run: run.write(destination, load(run), call.controls.pad)
    rules.legal(destination)
    if destination.shared and len(PES_OF[destination.pe_mask]) > 1:
        return shared_transfer.load_quarters(destination)
    return payload.storing(
        destination, lambda run: run.write_over(destination, load(run), run[destination])
    )


def _store(header: Header) -> list[Descriptor]:
    if _shared(header):
        return shared_transfer.store(header)
    conversion = header.attributes.data_layout
    if not conversion.is_cube_conversion:
        _ordinary(header)
        return []
    valid = _transport(header, _STORES)
    (source,) = header.sources
    rules.allocated(source)
    rules.layout(source, conversion.source)
    schema.source_type(header, source)
    schema.SOURCE_SHAPE.require(source.valid_shape == valid, source, valid, source.valid_shape)
    held = source.pe_mask & header.pe_mask == header.pe_mask
    CUBE_MASK.require(held, source, f"a mask with {header.pe_mask:04b}", f"{source.pe_mask:04b}")
    return []


@transfer("TSTORE", 1, destinations="", sources="source", bundle=_store)
def tstore(call: Call, source: Operand) -> Kernel:
    """Store the valid region as strided rows of memory, first row first, whatever its layout."""
    if not call.controls.data_layout.is_cube_conversion:
        rules.legal(source)
    rules.defined(call, source)
    rectangle = Rectangle(source, source.data_type, source.valid_shape)
    return lambda run: rectangle.store(
        run, run.scalars["address"], run.scalars["scalar0"], as_numeric(run[source]).valid
    )


def _move(header: Header) -> list[Descriptor]:
    if _shared(header):
        return shared_transfer.move(header)
    schema.standard(header)
    (source,) = header.sources
    if not (header.start.data_type or header.attributes.data_type or source.configured):
        rules.legal(source)  # it cannot lend the bundle a type
    return [inherited(header)]


@operation(
    "TMOV",
    2,
    family=Family.TLSU,
    sources="source",
    attributes="data_layout",
    types=tuple(DataType),
    layouts=ORDINARY_LAYOUTS,
    bundle=_move,
)
def tmov(call: Call, destination: Operand, source: Operand) -> Kernel:
    """Copy a tile, padding and all, to one of the same type, layout and shape."""
    rules.readable(call, source)
    rules.legal(destination)
    rules.alike(source, destination)
    if source.shared:
        return shared_transfer.copy_out(destination, source)
    return lambda run: run.copy(destination, run[source])
