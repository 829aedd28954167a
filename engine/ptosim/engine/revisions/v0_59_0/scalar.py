"""The scalar atomics, and SYNC.CORE."""

from collections.abc import Iterator

from attrs import evolve

from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.scalar import barrier
from ptosim.engine.scalar.entry import ScalarForm, bits
from ptosim.engine.scalar.families import amo

_OPERATION = 0x7000_0000
"""Where the older words have it. It moves down one bit, and `far` goes to the top."""
_OLD = {each.form.mnemonic: each for each in amo.FORMS}
_OPERANDS = "{.rl} [{SrcL}], {SrcR}"
_ADD = _OLD["sw.add"].meaning


def _recoded(entry: ScalarForm) -> ScalarForm:
    form = entry.form
    match = form.match & ~_OPERATION | (form.match & _OPERATION) >> 1
    if "RegDst" in form.fields:
        return evolve(entry, form=form.having(match, far=bits("far", (31, 1))))
    return amo.atomic(form.mnemonic + _OPERANDS, match, entry.meaning, mode=entry.wires["mode"])


def _stores() -> Iterator[ScalarForm]:
    for size, match in ("w", 0x300B), ("d", 0x500B), ("b", 0x8000_300B), ("h", 0x8000_500B):
        width = amo.WIDTHS[size]
        yield amo.atomic(f"s{size}.sub{_OPERANDS}", match | 1 << 30, amo.SUBTRACT, mode=width)
        if size in "bh":
            yield amo.atomic(f"s{size}.add{_OPERANDS}", match, _ADD, mode=width)


CHANGES = (
    Change(
        "atomic-encodings",
        "The scalar atomics of 32 bits have new encodings, but for CAS and DMA, so most old words "
        "mean another atomic. Those that only store lose `.f`.",
        remedy="Assemble the program again, without `.f` on an atomic that only stores.",
        basis=Basis.asl,
        source="scalar/amo/*.asl; ADR-MEM-0005",
        instructions=[
            _recoded(each)
            for each in amo.FORMS
            if each.form.bits == 32 and "far" in each.form.fields
        ],
    ),
    Change(
        "narrow-atomics",
        "sw.sub, sd.sub, sb.add, sb.sub, sh.add and sh.sub are new.",
        basis=Basis.asl,
        source="scalar/model/dispatch/amo.asl; ADR-MEM-0005",
        instructions=list(_stores()),
    ),
    Change(
        "sync-core",
        "sync.core is new: a PE waits there until all four stand at that instruction.",
        basis=Basis.nearby,
        source="scalar/sys/SYNC.CORE.asl",
        instructions=[barrier.SYNC_CORE],
        rules=[barrier.ENVELOPE],
    ),
)
