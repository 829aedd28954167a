"""GMOV: each PE copies a peer's fragment of a tile."""

from ptosim.engine.bundle import header, results, schema
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import Unmet, check, equal, expect, one_of
from ptosim.engine.bundle.header import LB0, LB1, LB2, RUN, SCALAR0, bundled
from ptosim.engine.bundle.lineage import Elements, having
from ptosim.engine.bundle.operation import Trait
from ptosim.engine.bundle.roles import DESTINATION, SOURCE
from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.isa.commands import Family
from ptosim.engine.isa.datatypes import FIRST_TYPES
from ptosim.engine.isa.layouts import Location
from ptosim.engine.isa.registers import ALL_PES, GPR_NAMES, PES, word_text
from ptosim.engine.ops import payload, rules
from ptosim.engine.ops.entry import ORDINARY_LAYOUTS, operation
from ptosim.engine.state.fault import Place, Rule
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


def _fragment(run: Run, source: Place, pe: int) -> Tile:
    return run.peers[pe].tiles[source.slot]


@check(READY, SOURCE.pe_mask)
def _held_by_all(mask: int) -> None:
    expect(mask == ALL_PES, "mask 1111", f"{mask:04b}")


@check(READY, SOURCE.place, RUN, also=(PEER,))
def _rendezvous(source: Place, run: Run) -> None:
    for pe in PES:
        expect(_fragment(run, source, pe).descriptor.contents_defined, None, f"undefined on PE{pe}")
        register = (run.peers[pe].gprs or (0,))[0]
        peer = run.state.scalars[pe].gprs[register]
        found = f"{word_text(peer)} in {GPR_NAMES[register]}"
        PEER.require(peer in PES, f"PE{pe}'s peer", PES, found)


@check(FRAGMENT, SOURCE.place, SCALAR0, RUN)
def _peer_matches(source: Place, peer: int, run: Run) -> None:
    """Dimensions can come from GPRs, so fragments of one tile can differ."""
    ours, theirs = (_fragment(run, source, pe).descriptor for pe in (run.pe, peer))
    for name in "contents_defined", "data_type", "layout", "shape", "valid_shape":
        if (found := getattr(theirs, name)) != (expected := getattr(ours, name)):
            raise Unmet(f"{name} {expected}", f"{found} on PE{peer}")


@check(PEER, SCALAR0)
def _a_pe(peer: int) -> None:
    expect(peer in PES, PES, peer, "scalar0 (peer)")


@operation(
    "GMOV",
    13,
    family=Family.TLSU,
    takes=[SOURCE],
    gives=[results.inherited(SOURCE)],
    inputs={"scalar0": "peer-tid"},
    dimensions=(),
    attributes="data_layout",
    types=[each for each in FIRST_TYPES if each.bits < 64],
    layouts=ORDINARY_LAYOUTS,
    traits=Trait.collective,
    header=[
        schema.local_only,
        schema.complete(schema.UNIT_BINDINGS),
        schema.grouping("sd"),
        schema.attributes(),
    ],
    sources=[
        rules.readable(SOURCE),
        bundled(
            _held_by_all,
            equal(SIZE, DESTINATION.capacity_bytes, SOURCE.capacity_bytes, "{} bytes"),
            schema.SUPPORTED_TYPE,
            schema.source_type(SOURCE),
            rules.in_layout(SOURCE, header.LAYOUT),
            schema.left_out(LB0, LB1, LB2),
            _rendezvous,
        ),
    ],
    operands=[
        rules.legal(DESTINATION),
        rules.data_type(DESTINATION),
        rules.same_type(SOURCE, DESTINATION),
        rules.same_shape(SOURCE, DESTINATION),
        [one_of(LOCATION, each.location, _LOCATIONS) for each in (DESTINATION, SOURCE)],
        _a_pe,
        _peer_matches,
    ],
)
def gmov(_: Call, destination: Operand, source: Operand) -> Kernel:
    """Copy the fragment of the source that another PE holds, padding and all."""

    def peers(run: Run) -> Tile:
        return _fragment(run, source, run.scalars["scalar0"])

    def theirs(run: Run, _: int, row: int, column: int) -> list[Elements]:
        return [Elements(source.slot, row, column, pe=run.scalars["scalar0"])]

    if source.storage_kind is destination.storage_kind:
        return having(lambda run: run.copy(destination, peers(run)), theirs)
    return payload.storing(destination, lambda run: run.copy(destination, as_numeric(peers(run))))


OPERATIONS = [gmov]
