"""scalar.md: each entry's syntax, under a sentence on what it does."""

import re
from collections.abc import Iterator

from ptosim.engine.asm.statements import syntax_of
from ptosim.engine.revisions import DEFAULT

OPENING = f"""\
# Scalar instructions

These are the {len(DEFAULT.instructions)} scalar instructions and block commands of PTO ISA \
{DEFAULT.name}. [Assembly](assembly.md) shows
how they make a program. A mnemonic that begins with `c.` has 16 bits, one that begins with `hl.`
has 48, and the others have 32.

| In a syntax | Means |
|---|---|
| `SrcL`, `SrcR` and the like | A register, or a temporary: `t#1` to `t#4` \
or `u#1` to `u#4`, newest first |
| `->RegDst` | A register, or `t` or `u` to push a temporary. \
Sources are read first, and two results are written in order |
| `simm12`, `uimm12` | A signed or unsigned number of that many bits |
| `simm12×8` | A number of bytes, which must be a multiple of 8 |
| `imml+1` | A width in bits, from 1 to 64 |
| `label` | A [target](assembly.md#blocks-and-branches) |
| `{{...}}` | A choice. In a mnemonic, write one of these. In an operand, write one or none |
| `{{.aq rl f}}` | Any of these flags, in this order, after one dot |
| `.sw`, `.uw` | The source's low 32 bits, extended with their sign or with zeros |
| `.neg`, `.not` | The source negated, or with its bits inverted |

Registers have 64 bits. A `w` form of an arithmetic instruction works on the low 32 bits, and
sign-extends its result even if it is unsigned."""

_SIZE = "[bhwd]"
FAMILIES = {
    "Integer arithmetic": {
        r"(add|sub)i?w?": "Adds or subtracts.",
        r"(and|x?or)i?w?": "Bitwise AND, OR and exclusive OR.",
        r"s(ll|rl|ra)i?w?": "Shifts left, right with zeros, or right with the sign.",
        r"(max|min)u?": "The larger or smaller, signed or unsigned.",
        r"mulu?w?|maddw?": "The product, to which `madd` adds SrcD. Two results are the low half "
        "and then the high half.",
        r"mi(add|sub)": "SrcL plus or minus SrcR times the number.",
        r"(div|rem)u?w?": "The quotient or the remainder. Two results are the one that is named "
        "and then the other. Dividing by zero gives 0, and leaves the dividend as the remainder.",
        r"csel": "SrcL if SrcP is not zero, and otherwise SrcR.",
        r"mov[ri]|li[su]|lui": "Copies a register or a number. `lui` shifts its number left by 12, "
        "and `hl.lui` by 32.",
        r"[sz]ext\..": "Extends a byte, halfword or word with its sign or with zeros.",
    },
    "Fields of bits": {
        r"bx[su]|bi[cs]": "Extracts a field with its sign or with zeros, clears it, or sets it. "
        "The numbers are its first bit and its width. A field may wrap from bit 63 to bit 0.",
        r"c[tl]z|bcnt": "Counts a field's trailing zeros, leading zeros or ones.",
        r"rev": "Reverses the bytes of a field.",
        r"bfi": "SrcL, with the low bits of SrcR in place of bits `immr` to `imms`.",
        r"ccatw?": "Shifts the pair SrcL:SrcR right, and gives its low and then its high half.",
    },
    "Comparisons and control": {
        r"cmp\..*": "1 if the comparison holds, and otherwise 0. `and` and `or` test their result "
        "for any bit.",
        r"setc\.(?!tgt).*": "Decides whether its COND block branches. A block may do so once.",
        r"setc\.tgt": "Gives its block the address to go to.",
        r"setret": "Sets ra, which makes a call of a DIRECT block. The label must lie ahead.",
        r"jr?": "Jumps at once, to a label or to a register plus a number. The block stays open.",
        r"addtpc": "Its own address plus 4096 times the number.",
    },
    "Loads and stores": {
        rf"l{_SIZE}u?i?(\.u)?": "Loads a byte, halfword, word or doubleword, with its sign or "
        "after `u` with zeros. An offset in a `.u` form need not be a multiple of the size.",
        rf"s{_SIZE}i?(\.u)?": "Stores likewise. An index counts elements, or in a `.u` form bytes.",
        rf"[ls]{_SIZE}u?\.pcr": "Loads or stores at a label, which must be a multiple of four.",
        rf"[ls]{_SIZE}u?i?\.u?p[ro]": "Also gives the base plus the offset as its last result. "
        "`pr` accesses that address, and `po` the base.",
        rf"[ls]{_SIZE}u?i?p(\.u)?": "Loads or stores two neighbouring elements.",
        r"prf.*": "A prefetch, which does nothing here. An `a` form gives the address.",
    },
    "Atomic accesses": {
        rf"(lr|sc)\.{_SIZE}": "`lr` loads and reserves the 64-byte line. `sc` stores and gives 0 "
        "if the reservation still holds, and otherwise gives 1.",
        rf"swap{_SIZE}": "Stores SrcR, and gives the old value.",
        rf"cas{_SIZE}": "Stores SrcD if the old value is SrcR, and gives the old value.",
        r"[ls][wd]\.(add|and|x?or|[su]m..)": "Combines SrcR with the value in memory. A load "
        "gives the old value.",
        r"dma": "Copies 64 bytes from SrcL to SrcR.",
    },
    "Floating point": {
        r"f(add|sub|mul|div|abs|sqrt|recip|exp)": "Arithmetic on FP64 (`.fd`) or FP32 (`.fs`) in "
        "ordinary registers, correctly rounded in the PE's mode.",
        r"fn?m(add|sub)": "SrcL times SrcR, plus or minus SrcA, rounded once. `n` negates that.",
        r"f(eq|ne|lt|ge)s?": "1 if the comparison holds. With a NaN none holds, not even `fne`. "
        "An `s` form signals for a quiet NaN too.",
        r"fm(ax|in)": "The larger or smaller. A number wins over a NaN.",
        r"[fsu]cvtf?": "Converts to FP64, FP32, FP16 (`fh`) or E4M3 (`fb`), from a float or from "
        "a signed or unsigned integer.",
        r"fcvt[amnpz]": "Converts to an integer, rounding to nearest with ties away, down, to "
        "nearest with ties to even, up, or toward zero.",
    },
    "System": {
        r"ssr(get|set|swap)": "All but `lsrget` belong in a SYS block. These read or write a "
        "system register: 0 is the thread pointer, and 0x26 the PE's number.",
        r"lsrget": "Reads the open block's address (0), target (1) or kind (2).",
        r"acr[ce]": "`acrc 1` is a system call, and ends its block's body. `acre` returns from a "
        "trap, and so always faults here.",
        r"assert|ebreak": "Faults if the register is zero, or always.",
        r"fence\..": "Ends the reservation.",
        r"b(se|w[eit])|(bc|ic|dc|tlb)\..*": "Events, and the upkeep of caches. They do nothing "
        "here, though `tlb` needs ring 0.",
    },
    "Block commands": {
        r"FENTRY|FEXIT": "Lowers sp by the size and saves a range of registers, or restores them "
        "and raises sp.",
        r"FRET\..*": "As FEXIT, and then returns to ra: as it was, or as the stack had it.",
        r"MCOPY|MSET": "Copies or fills. The registers hold the destination, the source or the "
        "byte, and the length.",
        r"q(mt|push|pop)": "Makes, suspends or restores the queue at SrcL; adds to it; takes from "
        "it. A result has a count in its low bits, and a status in its top two.",
    },
}


def scalar_page() -> Iterator[str]:
    yield OPENING
    left = dict(syntax_of(DEFAULT).scalars)
    for family, groups in FAMILIES.items():
        yield f"## {family}"
        for pattern, sentence in groups.items():
            names = [name for name in left if re.fullmatch(rf"(c\.|hl\.)?({pattern})", name)]
            yield sentence
            yield "\n".join(["```", *(str(left.pop(name)) for name in names), "```"])
    if left:
        raise SystemExit(f"docs/scalar_page.py has no sentence on {', '.join(left)}")
