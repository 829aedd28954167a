"""PTO ISA 0.58.5, from which the later revisions are derived."""

from attrs import evolve

from ptosim.engine.bundle.operation import Operation, Trait
from ptosim.engine.isa.command_forms import COMMAND_FORMS
from ptosim.engine.isa.commands import Family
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
from ptosim.engine.revisions.revision import Revision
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

_FAMILIES = (
    arithmetic, predicates, convert, expansions, reductions, generate, rearrange, sort, histogram,
    image, indexed_rows, pack, permute, shuffle, transfer, prefetch, indexed_memory, peers, matrix,
)  # fmt: skip


def _operations() -> dict[str, Operation]:
    defined = [each for family in _FAMILIES for each in family.OPERATIONS]
    ordered = sorted(defined, key=lambda each: (each.family.value, each.selector))
    tlsu = {each.selector for each in defined if each.family is Family.TLSU}
    return {
        each.name: evolve(each, traits=each.traits | Trait.tlsu_selector)
        if each.selector in tlsu
        else each
        for each in ordered
    }


_SCALAR_FAMILIES = alu, bitfields, agu, bru, amo, fsu, system, templates, queues

REVISION = Revision(
    "0.58.5",
    _operations(),
    pool_bytes=256 * 1024,
    command_forms=COMMAND_FORMS,
    instructions={each.form.mnemonic: each for family in _SCALAR_FAMILIES for each in family.FORMS},
)
