"""What B.FPATR's fields select, and the parameter words that go with them."""

from typing import Literal

import numpy as np
from attrs import frozen

from ptosim.engine.isa.controls import Rounding
from ptosim.engine.isa.datatypes import Bits, DataType, Mask
from ptosim.engine.state.fault import Rule

QUANT_WORD = Rule(
    "fpatr.quant-parameter",
    "A quantisation parameter holds just its mode's fields, and its scale is positive and normal.",
    "BundleFPATRQuantParameterWordLegal",
)
RELU_WORD = Rule(
    "fpatr.relu-parameter",
    "A ReLU parameter is one FP19 slope, which is +0 or positive and normal.",
    "BundleFPATRReluParameterWordLegal",
)

RELU_MODES = "NoRelu", "Relu", "LRelu", "PRelu"
"""By ReluMode."""
PLAIN_RELU, SCALAR_RELU, VECTOR_RELU = 1, 2, 3

GROUP_COLUMNS = (0, 8, 16, 32, 48, 64, 80, 96, 112, 128)
"""By GroupNCode."""

FP19_SHIFT = 13
"""FP19 is the top of an FP32, and a scale has that place in its word."""

SHIFT_AT, OFFSET_AT = 32, 37
_POSITIVE_FP19 = (1 << 18) - 1


@frozen
class Mode:
    """One PreQuantMode."""

    name: str
    accumulator: DataType | None = None
    output: DataType | None = None
    parameter: Literal["scalar", "vector"] | None = None
    """One word from a GPR, or a word for each column from a tile."""
    offset_bits: int = 0
    rounding: Rounding | None = None
    """Where the mode fixes it, whatever B.DATR says."""
    shifts: bool = False

    @property
    def word_format(self) -> str:
        if self.shifts:
            return f"only a shift code in bits 35:32, for {self.name}"
        offset = ""
        if self.offset_bits:
            offset = f" and an offset in bits {OFFSET_AT + self.offset_bits - 1}:{OFFSET_AT}"
        return f"only an FP19 scale in bits 31:13{offset}, for {self.name}"

    def legal_words(self, words: Bits) -> Mask:
        if self.shifts:
            return _only(words, 0xF << SHIFT_AT)
        fields = _POSITIVE_FP19 << FP19_SHIFT | (1 << self.offset_bits) - 1 << OFFSET_AT
        return _only(words, fields) & _normal(words, FP19_SHIFT)


SLOPE_FORMAT = "only an FP19 slope in bits 18:0"


def legal_slopes(words: Bits) -> Mask:
    legal: Mask = _only(words, _POSITIVE_FP19) & (_normal(words, 0) | (words == 0))
    return legal


def _only(words: Bits, fields: int) -> Mask:
    clean: Mask = words & ~np.uint64(fields) == 0
    return clean


def _normal(words: Bits, lowest_bit: int) -> Mask:
    exponent = words >> lowest_bit + 10 & 0xFF
    normal: Mask = (exponent != 0) & (exponent != 0xFF)
    return normal


def _pair(
    scalar: int,
    vector: int,
    name: str,
    accumulator: DataType,
    output: DataType,
    offset_bits: int = 0,
    rounding: Rounding | None = None,
    shifts: bool = False,
) -> dict[int, Mode]:
    return {
        scalar: Mode(name, accumulator, output, "scalar", offset_bits, rounding, shifts),
        vector: Mode(f"V{name}", accumulator, output, "vector", offset_bits, rounding, shifts),
    }


_FP32, _S32, _RNE = DataType.FP32, DataType.S32, Rounding.RNE
MODES = {
    0: Mode("NoQuant"),
    1: Mode("F322F16", _FP32, DataType.FP16, rounding=_RNE),
    16: Mode("F322BF16", _FP32, DataType.BF16, rounding=_RNE),
    **_pair(3, 2, "REQ8", _S32, DataType.S8, offset_bits=9),
    **_pair(5, 4, "DEQF16", _S32, DataType.FP16),
    **_pair(13, 12, "SHIFTS322S16", _S32, DataType.S16, shifts=True),
    **_pair(17, 18, "REQ4", _S32, DataType.S4X2, offset_bits=5),
    **_pair(19, 20, "DEQS16", _S32, DataType.S16, offset_bits=17),
    **_pair(24, 23, "QF322B8_PRE", _FP32, DataType.S8, offset_bits=9),
    **_pair(25, 28, "QF322HIF8_PRE", _FP32, DataType.HiF8, rounding=Rounding.RHB),
    **_pair(26, 37, "QF322FP8_PRE", _FP32, DataType.E4M3, rounding=_RNE),
    **_pair(27, 38, "QF322F32_PRE", _FP32, _FP32),
    **_pair(32, 33, "QF322F16_PRE", _FP32, DataType.FP16, rounding=_RNE),
    **_pair(34, 36, "QF322BF16_PRE", _FP32, DataType.BF16, rounding=_RNE),
    **_pair(35, 39, "QS322BF16_PRE", _S32, DataType.BF16),
}
