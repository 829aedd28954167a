"""GMOV: each PE copies a peer's fragment of a tile."""

from ptosim.engine.bundle import schema
from ptosim.engine.bundle.call import Call, Kernel, Operand, Run
from ptosim.engine.bundle.destination import inherited
from ptosim.engine.bundle.header import Header
from ptosim.engine.isa.commands import Family
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Location
from ptosim.engine.isa.registers import ALL_PES, PES
from ptosim.engine.ops import payload, rules
from ptosim.engine.ops.registry import ORDINARY_LAYOUTS, operation
from ptosim.engine.state.descriptor import Descriptor
from ptosim.engine.state.fault import Rule
from ptosim.engine.state.raw import as_numeric
from ptosim.engine.state.tile import Tile

PEER = Rule(
    "gmov.peer",
    "A peer is one of the four PEs. A bundle tests every PE's GPR, whatever its mask.",
    "ExecuteBundleGMOVOperation",
)
READY = Rule(
    "gmov.source-ready",
    "All four PEs hold a GMOV bundle's source, defined.",
    "BundleGMOVCore4SourceReady",
)
SIZE = Rule(
    "gmov.size", "A GMOV bundle's destination has its source's size.", "ExecuteBundleGMOVOperation"
)
LOCATION = Rule(
    "gmov.location", "Both tiles have location Vector or Any.", "TileOperandsLegal_GMOV"
)
FRAGMENT = Rule(
    "gmov.peer-fragment",
    "The peer's fragment of the source is defined, with this PE's type, layout and shape.",
    "TileOperandsLegal_GMOV",
)

_LOCATIONS = (Location.Vector, Location.Any)


def _fragment(run: Run, source: Operand, pe: int) -> Tile:
    return run.peers[pe].tiles[source.slot]


def _bundle(header: Header) -> list[Descriptor]:
    schema.local_only(header)
    schema.complete(header, schema.UNIT_BINDINGS)
    schema.grouping(header, "sd")
    schema.attributes(header)
    (source,), (size,) = header.sources, header.sizes
    rules.readable(header, source)
    READY.require(source.pe_mask == ALL_PES, source, "mask 1111", f"{source.pe_mask:04b}")
    SIZE.require(
        size == source.capacity_bytes, "destination0", f"{source.capacity_bytes} bytes", size
    )
    schema.data_type(header)
    schema.source_type(header, source)
    rules.layout(source, header.layout)
    schema.no_dimensions(header)

    def rendezvous(run: Run) -> None:
        for pe in PES:
            if not _fragment(run, source, pe).descriptor.contents_defined:
                READY.fail(source, None, f"undefined on PE{pe}")
            register = (run.peers[pe].gprs or (0,))[0]
            if (peer := run.state.scalars[pe].gprs[register]) not in PES:
                PEER.fail(f"PE{pe}'s peer", PES, peer)

    header.defer(rendezvous)
    return [inherited(header)]


@operation(
    "GMOV",
    13,
    family=Family.TLSU,
    sources="source",
    inputs={"scalar0": "peer-tid"},
    attributes="data_layout",
    types=[each for each in DataType if each.bits < 64],
    layouts=ORDINARY_LAYOUTS,
    bundle=_bundle,
    collective=True,
)
def gmov(call: Call, destination: Operand, source: Operand) -> Kernel:
    """Copy the fragment of the source that another PE holds, padding and all."""
    rules.readable(call, source)
    rules.legal(destination)
    rules.data_type(destination, *call.operation.types)
    rules.same_type(source, destination)
    rules.same_shape(source, destination)
    for tile in destination, source:
        LOCATION.require(tile.location in _LOCATIONS, tile, _LOCATIONS, tile.location)

    def peer_matches(run: Run) -> None:
        peer = run.scalars["scalar0"]
        PEER.require(peer in PES, "scalar0 (peer)", PES, peer)
        # Dimensions can come from GPRs, so fragments of one tile can differ.
        ours, theirs = (_fragment(run, source, pe).descriptor for pe in (run.pe, peer))
        for name in "contents_defined", "data_type", "layout", "shape", "valid_shape":
            if (found := getattr(theirs, name)) != (expected := getattr(ours, name)):
                FRAGMENT.fail(source, f"{name} {expected}", f"{found} on PE{peer}")

    def peers(run: Run) -> Tile:
        return _fragment(run, source, run.scalars["scalar0"])

    call.defer(peer_matches)
    if source.storage_kind is destination.storage_kind:
        return lambda run: run.copy(destination, peers(run))
    return payload.storing(destination, lambda run: run.copy(destination, as_numeric(peers(run))))
