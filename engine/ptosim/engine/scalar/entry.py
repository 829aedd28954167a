"""The entry of a scalar instruction, which has its encoding, syntax and meaning side by side.

A syntax names its fields in braces:

    {SrcL}            a register or a number       {SrcRType:|.sw|.uw}   the spelling of each code
    {simm12*8}        a number, written scaled     {<<shamt}             left out if it is zero
    {imml+1}          a number, written one more   {, SrcR}              likewise, with its comma
    {simm22@2}        an address, from the PC      {.aq rl far}          the flags that are set
    {simm12<<shamt}   one number in two fields

Each field lies where it usually does in a word of that length, unless the entry says otherwise.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from enum import Flag, auto

from attrs import frozen

from ptosim.engine.isa.commands import ScalarInstruction
from ptosim.engine.isa.forms import Field, Form
from ptosim.engine.isa.words import length_bits
from ptosim.engine.scalar.op import Meaning, Op, Reach, destination_of
from ptosim.engine.state.scalars import BODY, CONDITION_UNSET, NO_REQUEST, temporary

Fields = Mapping[str, int]
Wire = int | str | Callable[[Fields], int]
"""Part of an Op: a constant, the name of a field, or a function of the fields."""

SCALAR = BODY | NO_REQUEST
"""What every scalar instruction needs. A block command, such as FENTRY, leaves a header open."""


def bits(name: str, *pieces: tuple[int, int], values: Sequence[int] | None = None) -> Field:
    """A field, which is signed if its name says so."""
    return Field(name, *pieces, values=values, signed=name.startswith("simm"))


def _usual(**places: tuple[int, int] | list[tuple[int, int]]) -> dict[str, Field]:
    return {n: bits(n, *at) if isinstance(at, list) else bits(n, at) for n, at in places.items()}


_USUAL_32 = _usual(
    RegDst=(7, 5), SrcL=(15, 5), SrcR=(20, 5), SrcD=(27, 5), SrcA=(27, 5), SrcP=(27, 5),
    SrcRType=(25, 2), shamt=(27, 5), simm12=(20, 12), uimm12=(20, 12), imm20=(12, 20),
    imml=(20, 6), imms=(26, 6), immr=(26, 6), rl=(25, 1), aq=(26, 1), far=(27, 1),
)  # fmt: skip
_USUAL = {
    16: _usual(SrcL=(6, 5), SrcR=(11, 5), RegDst=(11, 5), simm5=(11, 5), uimm5=(6, 5)),
    32: _USUAL_32,
    # A word of 48 bits is one of 32, after a prefix that holds what did not fit.
    48: {n: bits(n, (f.pieces[0][0] + 16, f.width)) for n, f in _USUAL_32.items()} | _usual(
        RegDst0=(23, 5), RegDst1=(11, 5), SrcD1=(6, 5),
        simm17=[(36, 12), (6, 5)], simm22=[(36, 12), (6, 10)],
        **dict.fromkeys(["simm24", "uimm24"], [(36, 12), (4, 12)]),  # noqa: RUF024
    ),
}  # fmt: skip

_NAME, _BRACED = re.compile(r"[A-Za-z]\w*"), re.compile(r"{([^}:]*)")
_IMMEDIATE = re.compile(r"[su]?imm\d*")
_SOURCES = "left", "right", "third", "fourth"
_USUAL_WIRES = {
    "SrcL": "left", "SrcR": "right", "SrcD": "third", "SrcA": "third", "SrcP": "third",
    "SrcD1": "fourth", "RegDst0": "first", "RegDst": "destination", "RegDst1": "destination",
}  # fmt: skip


class ScalarTrait(Flag):
    """What the tools must know of an instruction, and cannot learn by running its meaning."""

    none = 0
    leaves = auto()
    """Control may leave its block there, by a jump or a trap."""
    indirect = auto()
    """It jumps to where a register points."""
    own_block = auto()
    """It is a block by itself, so it ends the one before."""
    saves = auto()
    """It makes a stack frame, and saves registers in it."""
    restores = auto()
    """It restores them, and gives the frame up."""
    returns = auto()
    fills = auto()
    """It writes a range of memory."""
    copies = auto()
    """The same, with the bytes of another range, which may hold addresses."""
    selects = auto()
    """It gives `left` if `third` is not zero, and otherwise `right`."""
    gets_system = auto()
    """It only reads the system register that `mode` names."""
    requests = auto()
    """It asks for a service, which a host may give in place of a trap."""
    sets_return = auto()
    """It puts a label's address in ra. These forms differ only in how far they reach."""
    counts_pages = auto()
    """Its immediate is the high part of an address."""
    renumbered = auto()
    """Compilers number its SrcRType otherwise: the departure `modifiers`."""
    once_in_bytes = auto()
    """Compilers give its bit field in bytes: the departure `bfi`."""


@frozen(eq=False)
class ScalarForm:
    form: Form
    syntax: str
    """What follows the mnemonic, suffixes included."""
    meaning: Meaning
    reach: Reach
    needs: int
    scale: int
    """How far left the immediate is shifted."""
    wires: Mapping[str, Wire]
    traits: ScalarTrait
    opposite: str | None
    """The mnemonic of the form that takes its unsigned immediate as negative."""

    @property
    def straight(self) -> bool:
        """Whether it can run in code that has no addresses and does not branch."""
        return self.reach < Reach.program and not self.needs & CONDITION_UNSET

    def op(self, instruction: ScalarInstruction) -> Op:
        fields = dict(instruction.fields)
        parts = {part: _follow(wire, fields) for part, wire in self.wires.items()}
        parts["immediate"] = parts.get("immediate", 0) << self.scale
        needs = self.needs
        for source in _SOURCES:
            needs |= temporary(parts.get(source, 0))
        for result in parts.keys() & {"first", "destination"}:
            if parts[result] >= 0:
                parts[result] = destination_of(parts[result])
        return Op(self.meaning, instruction, self.form.bits // 8, self.reach, needs, **parts)


def _follow(wire: Wire, fields: Fields) -> int:
    return fields[wire] if isinstance(wire, str) else wire(fields) if callable(wire) else wire


def define(
    text: str,
    match: int,
    meaning: Meaning,
    *unusual: Field,
    reach: Reach = Reach.operands,
    needs: int = SCALAR,
    scale: int = 0,
    modifiers: Sequence[int] = (),
    traits: ScalarTrait = ScalarTrait.none,
    opposite: str | None = None,
    **wires: Wire,
) -> ScalarForm:
    """An entry. Its fields feed the parts of an Op as their names suggest, or as `wires` says.

    `modifiers` is what each SrcRType does, and a code that it leaves out is reserved.
    """
    mnemonic = text.partition(" ")[0].partition("{")[0]
    length = length_bits(match)
    known = _USUAL[length] | {field.name: field for field in unusual}
    named = _NAME.findall(" ".join(_BRACED.findall(text)))
    fields = {name: known[name] for name in [*named, *(field.name for field in unusual)]}
    usual: dict[str, Wire] = {_USUAL_WIRES[name]: name for name in fields if name in _USUAL_WIRES}
    if numbers := [name for name in fields if _IMMEDIATE.fullmatch(name)]:
        usual["immediate"] = numbers[0]
    if modifiers:
        codes = range(len(modifiers))
        fields["SrcRType"] = bits("SrcRType", *known["SrcRType"].pieces, values=codes)
        usual["modifier"] = lambda values: modifiers[values["SrcRType"]]
        usual["shift"] = "shamt" if "shamt" in fields else scale

    def build(**values: int) -> ScalarInstruction:
        return ScalarInstruction(mnemonic, tuple((name, values[name]) for name in fields))

    form = Form(mnemonic, length, match, build, ignored=0, **fields)
    syntax = text[len(mnemonic) :]
    return ScalarForm(form, syntax, meaning, reach, needs, scale, usual | wires, traits, opposite)


def long(match: int, prefix: int = 0x0E) -> int:
    """The match of the 48-bit form that extends a 32-bit one."""
    return match << 16 | prefix
