"""PTO ISA 0.58.5, from which the later revisions are derived."""

from types import ModuleType

from ptosim.engine.bundle import bundle, compute, generations, modifiers, shared, views
from ptosim.engine.isa.command_forms import COMMAND_FORMS
from ptosim.engine.ops import entry, queries
from ptosim.engine.ops.families import (
    convert,
    expansions,
    generate,
    histogram,
    image,
    indexed_memory,
    indexed_rows,
    peers,
    prefetch,
    rearrange,
    reductions,
    sort,
    transfer,
)
from ptosim.engine.ops.families.cells import pack, permute, shuffle
from ptosim.engine.ops.families.elementwise import arithmetic, predicates
from ptosim.engine.ops.families.matrix import operations as matrix
from ptosim.engine.revisions import fetching
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.scalar import blocks, bus, placement
from ptosim.engine.scalar.families import (
    agu,
    alu,
    amo,
    bitfields,
    bru,
    fsu,
    queues,
    system,
    templates,
)
from ptosim.engine.state import claim, descriptor, parent, shared_file, tile_file
from ptosim.engine.state.fault import Rule

_TILE_FAMILIES = (
    arithmetic, predicates, convert, expansions, reductions, generate, rearrange, sort, histogram,
    image, indexed_rows, pack, permute, shuffle, transfer, prefetch, indexed_memory, peers, matrix,
)  # fmt: skip
_SCALAR_FAMILIES = alu, bitfields, agu, bru, amo, fsu, system, templates, queues
_MACHINE = (
    claim, descriptor, parent, shared_file, tile_file, bundle, compute, generations, modifiers,
    shared, views, entry, blocks, bus, placement, fetching,
)  # fmt: skip

_ENTRIES = tuple(each for family in _TILE_FAMILIES for each in family.OPERATIONS)


def _rules(*modules: ModuleType) -> tuple[Rule, ...]:
    """Their constants."""
    return tuple(x for module in modules for x in vars(module).values() if isinstance(x, Rule))


REVISION = Revision(
    name="0.58.5",
    entries=_ENTRIES,
    command_forms=COMMAND_FORMS,
    instructions={each.form.mnemonic: each for family in _SCALAR_FAMILIES for each in family.FORMS},
    general_rules=tuple(x for x in _rules(*_MACHINE, *_SCALAR_FAMILIES) if x is not bundle.PAIR),
    query_rules=_rules(queries),
    pool_bytes=256 * 1024,
    unrecorded=("TIMG2COL",),
    spellings={
        each.name: each.name.replace("_MX", "MX").replace("_", ".")
        for each in _ENTRIES
        if "_" in each.name
    },
)
