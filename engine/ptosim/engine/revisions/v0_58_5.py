"""PTO ISA 0.58.5, from which the later revisions are derived."""

import importlib
import pkgutil

from attrs import evolve

from ptosim.engine.bundle.operation import Operation
from ptosim.engine.isa.command_forms import COMMAND_FORMS
from ptosim.engine.isa.commands import Family
from ptosim.engine.ops import families
from ptosim.engine.ops.registry import DEFINED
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


def _operations() -> dict[str, Operation]:
    for module in pkgutil.walk_packages(families.__path__, f"{families.__name__}."):
        importlib.import_module(module.name)
    ordered = sorted(DEFINED, key=lambda each: (each.family.value, each.selector))
    tlsu = {each.selector for each in DEFINED if each.family is Family.TLSU}
    return {each.name: evolve(each, tlsu_selector=each.selector in tlsu) for each in ordered}


_SCALAR_FAMILIES = alu, bitfields, agu, bru, amo, fsu, system, templates, queues

REVISION = Revision(
    "0.58.5",
    _operations(),
    pool_bytes=256 * 1024,
    command_forms=COMMAND_FORMS,
    instructions={each.form.mnemonic: each for family in _SCALAR_FAMILIES for each in family.FORMS},
)
