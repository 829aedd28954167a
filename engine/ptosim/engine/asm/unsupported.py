"""The scalar instructions that ptosim can name but does not run."""

import re

from ptosim.engine.isa.commands import EVERY_GPR, Unsupported
from ptosim.engine.isa.words import Word

# 32-bit instructions by opcode, in the order of bits 14:12. `|` joins those that other bits
# tell apart, and a dash is unassigned.
_BY_FUNCTION = {
    0x05: "add sub and or xor srl sra sll",
    0x15: "addi subi andi ori xori srli srai slli",
    0x25: "addw subw andw orw xorw srlw sraw sllw",
    0x35: "addiw subiw andiw oriw xoriw srliw sraiw slliw",
    0x45: "cmp.eq cmp.ne cmp.and cmp.or cmp.lt cmp.ge cmp.ltu cmp.geu",
    0x55: "cmp.eqi cmp.nei cmp.andi cmp.ori cmp.lti cmp.gei cmp.ltui cmp.geui",
    0x65: "setc.eq setc.ne setc.and setc.or setc.lt setc.ge setc.ltu setc.geu",
    0x75: "setc.eqi setc.nei setc.andi setc.ori setc.lti setc.gei setc.ltui setc.geui",
    0x07: "addtpc|setret " * 8,
    0x27: "- - - - - - jr -",
    0x37: "j - - - - - - -",
    0x47: "mul mulu mulw muluw - - madd maddw",
    0x57: "div divu divw divuw rem remu remw remuw",
    0x67: "bxs bxu bic bis ctz clz bcnt rev",
    0x77: "csel - - - - - - -",
    0x09: "lb lh lw ld lbu lhu lwu prf",
    0x19: "lbi lhi lwi ldi lbui lhui lwui -",
    0x29: "- lhi.u lwi.u ldi.u - lhui.u lwui.u prfi.u",
    0x39: "lb.pcr lh.pcr lw.pcr ld.pcr lbu.pcr lhu.pcr lwu.pcr -",
    0x49: "sb sh sw sd - sh.u sw.u sd.u",
    0x59: "sbi shi swi sdi - shi.u swi.u sdi.u",
    0x69: "sb.pcr sh.pcr sw.pcr sd.pcr - - - -",
    0x0B: "lr.* sc.* lw.* sw.* ld.* sd.* swapb|swaph|swapw|swapd dma",
    0x1B: "casb cash casw casd - - - -",
    0x2B: "bse|bwe|bwi|bwt assert|ebreak fence.* acrc|acre bc.* ic.* dc.* tlb.*",
    0x3B: "ssrget ssrset ssrswap lsrget setc.tgt - - -",
    0x4B: "fadd fsub fmul fdiv fmadd fmsub fnmadd fnmsub",
    0x5B: "feq|feqs fne|fnes flt|flts fge|fges max|maxu min|minu fmax fmin",
    0x6B: "fcvt fcvta fcvtm fcvtn fcvtp fcvtz scvtf ucvtf",
    0x7B: "fabs fsqrt frecip fexp - - - -",
}
# 16-bit instructions, by their opcode alone or with bits 15:11.
_COMPRESSED = {
    0x08: "c.add", 0x18: "c.sub", 0x28: "c.and", 0x38: "c.or", 0x0C: "c.addi",
    0x0A: "c.lwi", 0x1A: "c.ldi", 0x2A: "c.swi", 0x3A: "c.sdi",
    0x26: "c.setc.eq", 0x36: "c.setc.ne",
}  # fmt: skip
_COMPRESSED_WITH_FUNCTION = {
    0x001C: "c.setc.tgt", 0x401C: "c.sext.b", 0x481C: "c.sext.h", 0x501C: "c.sext.w",
    0x581C: "c.zext.b", 0x601C: "c.zext.h", 0x681C: "c.zext.w", 0x5016: "c.setret",
    0x002C: "c.cmp.eqi", 0x082C: "c.cmp.nei", 0x182C: "c.srli", 0x802C: "c.ssrget",
    0xC02C: "c.ebreak",
}  # fmt: skip

NAMES = frozenset(
    [
        *re.findall(r"\w[\w.*]*", " ".join(_BY_FUNCTION.values())),
        *_COMPRESSED.values(),
        *_COMPRESSED_WITH_FUNCTION.values(),
        "hl.*",  # every 48-bit instruction
    ]
)
"""`lr.*` stands for every mnemonic that begins so."""

_LEAVE_THE_BLOCK = frozenset({"j", "jr", "acrc", "acre", "ebreak", "c.ebreak"})


def is_scalar(mnemonic: str) -> bool:
    stem = mnemonic.partition(".")[0]
    takes_a_type = stem.startswith("f") or stem.endswith("cvtf")  # fadd.fd, scvtf.sw2fs
    return mnemonic in NAMES or f"{stem}.*" in NAMES or (takes_a_type and stem in NAMES)


def unsupported(name: str, destinations: frozenset[int]) -> Unsupported:
    """A scalar instruction writes only its destinations, unless it jumps or traps."""
    if _LEAVE_THE_BLOCK.intersection(name.split(" or ")):
        return Unsupported(name)
    return Unsupported(name, destinations, branches=False)


def identify(word: Word) -> Unsupported | None:
    """What a word is, if it may be a scalar instruction. Its operands go unchecked."""
    value, name = word.value, None
    if word.bits == 16:
        name = _COMPRESSED.get(value & 0x3F) or _COMPRESSED_WITH_FUNCTION.get(value & 0xF83F)
    elif word.bits == 32 and value & 0x7F in _BY_FUNCTION:
        name = _BY_FUNCTION[value & 0x7F].split()[value >> 12 & 7].replace("|", " or ")
    elif word.bits == 48:
        name = "hl.*"
    return None if name in (None, "-") else unsupported(str(name), EVERY_GPR)
