"""The encoding of every command."""

from collections.abc import Iterable, Iterator
from typing import Any

from ptosim.engine.isa.commands import (
    Assemble,
    BlockStart,
    Command,
    ControlAttributes,
    DataAttributes,
    Dimension,
    Family,
    FixedPointAttributes,
    Hint,
    ScalarBinding,
    SharedBinding,
    Start,
    Stop,
    Subview,
    TileBinding,
    TraceHint,
    Transfer,
)
from ptosim.engine.isa.controls import Comparison, Pad, Rounding
from ptosim.engine.isa.datatypes import DTYPE_NONE, FIRST_TYPES
from ptosim.engine.isa.forms import Field, Form, Group, flag
from ptosim.engine.isa.layouts import DataLayout
from ptosim.engine.isa.named import Named
from ptosim.engine.isa.registers import (
    GPR_NAMES,
    LOCAL_SIZE_CODES,
    PE_MODES,
    SHARED_SIZE_CODES,
    TILE_REGISTERS,
    Hand,
    SourceField,
)


def _members(enumeration: Iterable[Named]) -> dict[int, Any]:
    return {member.value: member for member in enumeration}


def _gpr(name: str, low: int) -> Field:
    return Field(name, (low, 5), values=range(len(GPR_NAMES)))


_TYPES = _members(FIRST_TYPES)
_TYPES_OR_NONE = _TYPES | {DTYPE_NONE: None}
_LAYOUTS = _members(each for each in DataLayout if each.value not in (10, 11, 29, 31))
_SIZES_OR_NONE = range(SHARED_SIZE_CODES.stop)
_PRE_QUANT_MODES = (*range(6), 12, 13, *range(16, 21), *range(23, 29), *range(32, 40))
_SOURCES = {code: SourceField(code) for code in range(TILE_REGISTERS)}

_TYPE = Field("DataType", (27, 5), values=_TYPES)
_FUNCTION = Field("Function", (20, 5))
_PE_MODE = Field("PEMode", (9, 3), values=dict(enumerate(PE_MODES)))
_THREE_GPRS = Group(_gpr("RegSrc0", 15), _gpr("RegSrc1", 20), _gpr("RegSrc2", 27))
_TILES = Field("SrcTile0", (20, 6), values=_SOURCES), Field("SrcTile1", (26, 6), values=_SOURCES)


def _tile_binding(match: int, sources: int, destination: bool) -> Form:
    return Form(
        "B.IOT", 32, match, TileBinding,
        ignored=0 if destination else 0b11 << 7,
        sources=Group(*_TILES[:sources]),
        hand=Field("DstTile", (7, 2), values=_members(Hand)) if destination else None,
        size_code=Field("SizeCode", (15, 4), values=LOCAL_SIZE_CODES) if destination else 0,
        pe_mask=_PE_MODE,
        last=flag("L", 19),
        last_use=0,
    )  # fmt: skip


def _dimension(index: int) -> Form:
    return Form(
        "B.DIM", 32, 0x43 | index << 12, Dimension, index=index, compressed=False,
        register=_gpr("RegSrc", 15), immediate=Field("uimm17", (20, 12), (7, 5)),
    )  # fmt: skip


def _block(
    mnemonic: str, bits: int, match: int, transfer: Transfer, **offsets: Field | int
) -> Form:
    kind = {"FP": "FP", "SYS": "SYS"}.get(mnemonic.rpartition(".")[2], "STD")
    kind = "" if mnemonic.endswith("BSTART") else kind
    offsets = {"offset": 0, "return_offset": 0} | offsets
    return Form(
        mnemonic, bits, match, BlockStart, 0, kind=kind, bits=bits, transfer=transfer, **offsets
    )


def _blocks(kind: str, short: int, long: int) -> Iterator[Form]:
    for transfer, code in (Transfer.FALL, 1), (Transfer.IND, 5), (Transfer.RET, 7):
        yield _block(f"C.BSTART.{kind}", 16, code << 11 | short, transfer)
        yield _block(f"BSTART.{kind}", 32, code << 12 | long, transfer)
    yield _block(f"BSTART.{kind}", 32, 0x2000 | long, Transfer.DIRECT, offset=_SIMM17)
    yield _block(f"BSTART.{kind}", 32, 0x3000 | long, Transfer.COND, offset=_SIMM17)


def _reserved(name: str, match: int, operands: int) -> Form:
    def refuse() -> Command:
        raise ValueError("the encoding is reserved, and no PTO profile runs it")

    return Form(name, 32, match, refuse, ignored=operands)


_SIMM12 = Field("simm12", (4, 12), signed=True)
_SIMM17 = Field("simm17", (15, 17), signed=True)
_SIMM25 = Field("simm25", (7, 25), signed=True)
_UIMM5 = Field("uimm5", (22, 5))

# Where two forms can encode a command, the first is taken. B.FPATR, B.SUBVIEW and B.ASSEMBLE list
# their fields in the order of their syntax.
COMMAND_FORMS = (
    Form("BSTART.TEPL", 32, 0x19181, Start, family=Family.TEPL, data_type=_TYPE,
         selector=Field("Mode:Function", (20, 7))),
    Form("BSTART.TMOV", 32, 0x211181, Start, family=Family.TLSU, selector=2,
         data_type=Field("DataType", (27, 5), values=_TYPES_OR_NONE)),
    Form("BSTART.TLSU", 32, 0x11181, Start,
         family=Family.TLSU, selector=_FUNCTION, data_type=_TYPE),
    Form("BSTART.CUBE", 32, 0x31181, Start,
         family=Family.CUBE, selector=_FUNCTION, data_type=_TYPE),

    *_blocks("STD", 0x00, 0x001),
    *_blocks("FP", 0x80, 0x101),
    _block("C.BSTART.SYS", 16, 0x0840, Transfer.FALL),
    _block("BSTART.SYS", 32, 0x1081, Transfer.FALL),
    _block("C.BSTART", 16, 0x02, Transfer.DIRECT, offset=_SIMM12),
    _block("C.BSTART", 16, 0x04, Transfer.COND, offset=_SIMM12),
    _block("BSTART", 32, 0x11, Transfer.DIRECT, offset=_SIMM25),
    _block("BSTART", 32, 0x21, Transfer.COND, offset=_SIMM25),
    _block("BSTART.CALL", 32, 0x50160002, Transfer.CALL, offset=_SIMM12, return_offset=_UIMM5),
    _block("BSTART.ICALL", 32, 0x50166001, Transfer.ICALL, return_offset=_UIMM5),
    Form("C.BSTOP", 16, 0x0, Stop, bits=16),
    Form("BSTOP", 32, 0x1, Stop, bits=32),
    Form("L.BSTOP", 64, 0x1_0000000F, Stop, bits=64),

    Form("B.DATR", 32, 0x1023, DataAttributes,
         data_layout=Field("Layout", (7, 5), values=_LAYOUTS),
         rounding_mode=Field("RMode", (15, 3), values={0: None} | _members(Rounding)),
         data_type=Field("DataType", (20, 5), values=_TYPES_OR_NONE),
         canonicalize=flag("Canonicalize", 25),
         saturating=flag("Sat", 26),
         pad_value=Field("PadValueOrByteId", (27, 2), values=_members(Pad)),
         comparison_mode=Field("CMode", (29, 3), values=_members(Comparison)),
         mask_inverted=False, mask_zeroes=False),
    Form("B.FPATR", 32, 0x2023, FixedPointAttributes,
         pre_quant_mode=Field("PreQuantMode", (26, 6), values=_PRE_QUANT_MODES),
         relu_mode=Field("ReluMode", (23, 3), values=range(4)),
         group_n_code=Field("GroupNCode", (19, 4), values=range(10)),
         row_max_en=flag("RowMaxEn", 18), group_max_en=flag("GroupMaxEn", 17),
         row_max_init=flag("RowMaxInit", 16), max_abs_en=flag("MaxAbsEn", 15),
         trans_a=flag("TransA", 7), trans_b=flag("TransB", 8), c_scale_en=flag("CScaleEn", 9)),
    Form("B.CATR", 32, 0x23, ControlAttributes,
         release=flag("rl", 15), acquire=flag("aq", 16), atomic=flag("atom", 17),
         far=flag("far", 18), trap_enabled=flag("trap", 19), dimension_reduction=flag("DR", 26)),
    Form("B.HINT", 32, 0x33, Hint,
         branch_valid=flag("V", 15), branch_likely=flag("L/UL", 16),
         temperature=Field("temp", (17, 2)), prefetch_size=Field("prefetch_size", (20, 12))),
    Form("B.HINT", 32, 0x1033, TraceHint, end=flag("B/E", 15)),

    *map(_dimension, range(3)),
    Form("C.B.DIMI", 16, 0x3C, Dimension, register=0, compressed=True,
         immediate=Field("imm8", (6, 8)), index=Field("LoopNest", (14, 2), values=range(3))),

    Form("B.IOR", 32, 0x13, ScalarBinding, sources=_THREE_GPRS, destination=_gpr("RegDst", 7),
         execution_mask=False),
    _tile_binding(0x4013, sources=2, destination=False),
    _tile_binding(0x5013, sources=1, destination=False),
    _tile_binding(0x4013, sources=2, destination=True),
    _tile_binding(0x5013, sources=1, destination=True),
    _tile_binding(0x6013, sources=0, destination=True),
    Form("B.IOS", 32, 0x1013, SharedBinding, shared_id=Field("SharedTileID", (20, 6)),
         size_code=Field("SizeCode", (15, 4), values=_SIZES_OR_NONE), pe_mask=_PE_MODE,
         last_use=False),
    Form("B.SUBVIEW", 32, 0x53, Subview, source_select=Field("SrcSelect", (31, 1)),
         register=_gpr("RegSrc", 15), immediate=Field("uimm11", (20, 11)),
         size_code=Field("SubviewSizeCode", (7, 4), values=SHARED_SIZE_CODES)),
    Form("B.ASSEMBLE", 32, 0x1053, Assemble, init=flag("INIT", 31), last=flag("LAST", 11),
         register=_gpr("RegSrc", 15), immediate=Field("uimm11", (20, 11)),
         size_code=Field("ParentSizeCode", (7, 4), values=_SIZES_OR_NONE)),

    _reserved("ESAVE", 0x2031, _THREE_GPRS.mask),
    _reserved("ERCOV", 0x3031, _THREE_GPRS.mask),
    _reserved("XB", 0x6F81, 0xFFFF8000),
)  # fmt: skip

UNOFFICIAL_FORMS = (
    _block("C.BSTART.STD", 16, 0x3000, Transfer.ICALL),
    _block("C.BSTART.FP", 16, 0x3080, Transfer.ICALL),
)
"""Compilers emit these, and they decode only under the departure `icall`."""
