"""What TIMG2COL and a load of weights share: a window of a matrix that is unfolded from memory."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from attrs import fields
from numpy.typing import NDArray

from ptosim.engine.bundle import header, results, schema
from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.checks import (
    Checks,
    Unmet,
    at_least,
    check,
    equal,
    expect,
    instead,
    one_of,
    tested,
    when,
)
from ptosim.engine.bundle.facts import Fact, choose, derived
from ptosim.engine.bundle.header import DATA_TYPE, LB0, LB1, LB2, MASK, PE, RUN, SCALAR_BINDING
from ptosim.engine.bundle.roles import DESTINATION
from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.isa.commands import Assemble, DataAttributes, ScalarBinding
from ptosim.engine.isa.datatypes import DataType, Mask, data_types
from ptosim.engine.isa.layouts import CELL_BYTES, Layout
from ptosim.engine.isa.registers import GPR_NAMES, PES_OF
from ptosim.engine.ops.addressing import IN_MEMORY, probe
from ptosim.engine.ops.families import shared_transfer
from ptosim.engine.state.access import Access
from ptosim.engine.state.descriptor import Shape, power_of_two_above
from ptosim.engine.state.fault import Rule
from ptosim.engine.state.tile import Tile

PARAMETERS = Rule(
    "window.parameters",
    "In the parameter words no extent, stride or dilation is zero, and the reserved bits are.",
    "BundleTIMG2COLParametersLegal",
)
CROP = Rule(
    "window.crop",
    "The window lies within the unfolded matrix. Its first column and its width are multiples of "
    "32 bytes.",
    "BundleTIMG2COLShapeLegal",
)
SAME_WORDS = Rule(
    "window.pes-disagree",
    "The address and the parameter words are equal in all PEs of the mask.",
    "BundleTIMG2COLIORBindingsPreflight",
)
TURN = Rule(
    "window.assemble",
    "One PE writes a Shared window with no B.ASSEMBLE. Of several, each has one with no offset: "
    "the first INIT, the last LAST, and the others neither.",
    "BundleTIMG2COLStateLegal",
)
SIZE = Rule(
    "window.size", "The destination's size holds the window.", "BundleTIMG2COLDestinationShapeLegal"
)

TYPES = data_types("FP32 TF32 HF32 FP16 BF16 HiF8 E4M3 E5M2 E8M0 S32 S16 S8 U32 U16 U8")
ASSEMBLE = header.field(
    "B.ASSEMBLE", lambda bundle: next((each for _, each in bundle.shared_destinations), None)
)

Indices = NDArray[np.int64]
Unfold = Callable[[Run, Indices, Indices], tuple[Indices, Mask]]
"""For rows and columns of the window: each element's index in memory, and whether it has one."""


def by_rows(bundle: Bundle) -> bool:
    return any(assemble for _, assemble in bundle.shared_destinations)


def group(data_type: DataType) -> int:
    """C0: channels are padded to a multiple of this."""
    return 32 // data_type.element_bytes


def padded(channels: int, data_type: DataType) -> int:
    return channels + -channels % group(data_type)


def split(word: int, *widths: int) -> list[int]:
    """A word's fields, from the lowest on, and then the rest."""
    found = []
    for width in widths:
        word, field = divmod(word, 1 << width)
        found.append(field)
    return [*found, word]


def require_within(valid: Shape, start: int, whole: Shape, data_type: DataType) -> None:
    top, left = split(start, 32)
    size, name = group(data_type), "the first column"
    CROP.require(not left % size, name, f"a multiple of {size}", left)
    end = Shape(top + valid.rows, left + valid.columns)
    inside = end.rows <= whole.rows and end.columns <= whole.columns
    CROP.require(inside, "the window", f"an end within {whole}", end)


def whole_groups(columns: Fact[Any]) -> Checks:
    def test(count: int, data_type: DataType) -> None:
        expect(not count % group(data_type), f"a multiple of {group(data_type)}", count)

    return tested(CROP, test, columns, DATA_TYPE)


_ONLY_LAYOUT = [
    equal(schema.ATTRIBUTE, header.ATTRIBUTES[each.name], each.default)
    for each in fields(DataAttributes)
    if each.name != "data_layout" and not each.name.startswith("mask_")
]
HEADER = [
    one_of(schema.DATA_TYPE, DATA_TYPE, TYPES),
    [[schema.needed(each), schema.nonzero(each)] for each in header.DIMENSIONS],
    when(header.HAS_ATTRIBUTES, _ONLY_LAYOUT),
    at_least(schema.DIMENSION, LB2, LB0),
    whole_groups(LB0),
]


@check(SAME_WORDS, SCALAR_BINDING, MASK, RUN)
def same_words(binding: ScalarBinding, mask: int, run: Run) -> None:
    """Only PEs that stand at this bundle can be asked."""
    own = run.state.scalars[run.pe].gprs
    for pe in run.peers.keys() & PES_OF[mask]:
        for mine, theirs in zip(binding.sources, run.peers[pe].gprs or (), strict=False):
            found = run.state.scalars[pe].gprs[theirs]
            expect(found == own[mine], hex(own[mine]), hex(found), f"PE{pe}'s {GPR_NAMES[theirs]}")


@check(TURN, ASSEMBLE, MASK, PE)
def _in_turn(assemble: Assemble | None, mask: int, pe: int) -> None:
    pes = PES_OF[mask]
    expect(pe in pes, f"a mask with PE{pe}", f"{mask:04b}", "B.IOS")
    if len(pes) == 1:
        expect(not assemble, "none", "one")
    elif assemble:
        wanted, found = (pe == pes[0], pe == pes[-1]), (assemble.init, assemble.last)
        spelled = (f"INIT {int(init)} and LAST {int(last)}" for init, last in (wanted, found))
        expect(wanted == found, f"{next(spelled)} on PE{pe}", next(spelled))
        if assemble.register or assemble.immediate:
            raise Unmet("no offset", f"{GPR_NAMES[assemble.register]} + {assemble.immediate}")


SHARED_HEADER = [shared_transfer.one_binding, shared_transfer.LOAD_HEADER, _in_turn]


def _least_size(rows: int, columns: int, data_type: DataType) -> int:
    return max(CELL_BYTES, power_of_two_above(rows * columns * data_type.element_bytes))


_WINDOW = results.ordinary(columns=header.COLUMNS, data_type=DATA_TYPE, layout=Layout.RowMajor)
BOUND_SIZE = _WINDOW.parts["capacity_bytes"]
_SIZE = choose(ASSEMBLE, derived(_least_size, LB1, LB2, DATA_TYPE), BOUND_SIZE)
SHARED = results.Result(DESTINATION, {**_WINDOW.parts, "capacity_bytes": _SIZE}, ()).checked(
    instead(SIZE, _WINDOW.checks)
)
"""One of several writers is described as the whole window, whose parent is tested at commit."""


def loading(destination: Operand, window: Shape, own: range, unfold: Unfold) -> Kernel:
    """Probe the whole window, then load this PE's rows of it. What memory does not hold is zero."""
    carrier, rows = destination.data_type.carrier, slice(own.start, own.stop)
    coordinates: Sequence[Indices] = np.indices(window, sparse=True)

    def kernel(run: Run) -> None:
        bits = np.zeros(window, carrier)
        if own:
            index, present = np.broadcast_arrays(*unfold(run, *coordinates))
            base = run.scalars["address"]
            addresses = index.astype(np.uint64) * np.uint64(carrier.itemsize) + np.uint64(base)
            probe(run.memory, destination, addresses, carrier.itemsize, present)
            if (wrapped := addresses[present & (addresses < base)]).size:
                IN_MEMORY.fail(destination, "no wrap past 2^64", "one", address=int(wrapped[0]))
            read = addresses[rows][present[rows]]
            bits[rows][present[rows]] = run.memory.gather(read, carrier)
            run.accesses += (Access("load", read, carrier.itemsize),)
        if len(own) == destination.valid_rows:
            return run.write(destination, bits[rows])
        mine = np.zeros(window, bool)
        mine[rows] = True
        run.tiles[destination.slot] = Tile.holding(destination.descriptor, bits, mine)
        return None

    return kernel
