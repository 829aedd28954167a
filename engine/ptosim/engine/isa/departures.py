"""Departures: the places where compiled code does not do as the specification says."""

from collections.abc import Iterable
from functools import cached_property

from ptosim.engine.isa.named import Named

_GROUP = "departure."


class Departure(Named):
    """Each is a switch, and its value says what the switch permits."""

    modifiers = (
        "In add, sub, and, or, xor and their w forms, the codes of SrcRType mean no modifier, "
        ".sw, .uw and then .neg or .not. In the specification, no modifier is the last code."
    )
    placement = (
        "A system instruction may stand outside a SYS block, and acrc may stand anywhere in its "
        "block and in any ring."
    )
    peid = "System register 0x802 reads as the PE's number. The specification has it at 0x26."
    mset = (
        "MSET fills more than 63 bytes. Revision 0.58.3 refuses that. Revision 0.58.5 allows it, "
        "so this only reports such uses."
    )
    icall = (
        "C.BSTART of type 6 opens an indirect call, whose target comes from c.setc.tgt. The "
        "specification reserves that type."
    )
    bfi = (
        "In hl.bfi, imms is an offset in bytes and immr a count of bytes less one. In the "
        "specification, immr is the first bit and imms the last."
    )
    padding = "A matrix bundle may give PadValue Null. The specification wants that field zero."
    indirect = (
        "An IND block may open with no STD or FP block before it, and take its target from "
        "setc.tgt. The specification starts it from the target of the block before."
    )
    ra = (
        "RET and FRET.RA go where ra points. The specification keeps a return address of its "
        "own, which only setret, a call or a frame command changes."
    )
    copy = (
        "A TMOV with no type and no dimensions copies its source, whatever the shape and layout. "
        "From 0.58.7 on, the specification makes such a result 1×1 and RowMajor."
    )
    hif4 = (
        "From 0.58.7 on, a CUBE conversion may move HiF4X2. The specification refuses that type "
        "there, although a matrix product takes it."
    )

    @property
    def id(self) -> str:
        """The id of the warning that reports a use."""
        return _GROUP + self.name

    @cached_property
    def bit(self) -> int:
        """Compiled code holds a set of departures as a word."""
        return 1 << list(Departure).index(self)


REINTERPRETING = frozenset({Departure.modifiers, Departure.bfi, Departure.ra})
"""These change what a legal instruction does, so they follow from the file that is loaded."""

TOOLCHAIN = frozenset(Departure) - REINTERPRETING
"""These only turn a fault into a run."""


def departures(names: Iterable[str]) -> frozenset[Departure]:
    """The departures of these names, of which `toolchain` stands for several."""
    return frozenset().union(
        *(TOOLCHAIN if name.lower() == "toolchain" else [Departure.parse(name)] for name in names)
    )


def is_departure(warning_id: str) -> bool:
    return warning_id.startswith(_GROUP)
