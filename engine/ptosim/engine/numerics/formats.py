"""One record for each data type, and what its encodings mean."""

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.isa.datatypes import Bits, DataType, Mask
from ptosim.engine.native.host import exact, exactly
from ptosim.engine.native.kernels import seldom
from ptosim.engine.native.routines import take

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]

HOST_FLOATS: dict[int, np.dtype[Any]] = {32: np.dtype(np.float32), 64: np.dtype(np.float64)}
"""By width."""
_CARRIERS = {width: np.dtype(f"u{(width + 7) // 8}") for width in (4, 6, 8, 16, 32, 64)}


class Binary(NamedTuple):
    """A format of sign, exponent and fraction."""

    width: int
    fraction_bits: int  # that count: TF32 and HF32 store zeros below them
    bias: int
    magnitude: int  # mask of all but the sign
    largest_code: int
    infinity_code: int  # 0 if there is none
    nan_code: int  # canonical; 0 if there is none
    smallest_normal: float
    largest: float
    unbounded: float  # what an infinite result becomes: itself, else NaN, else the largest

    @property
    def carrier(self) -> np.dtype[np.unsignedinteger]:
        return _CARRIERS[self.width]


@dataclass(frozen=True, slots=True)
class Format:
    """The notable encodings of a data type. None stands for one that it lacks."""

    numpy_name: str | None
    largest: int  # finite
    lowest: int  # finite
    one: int
    sign: int = 0  # mask of the sign bit
    canonical_nan: int | None = None
    infinity: int | None = None  # positive
    must_be_zero: int = 0  # mask; where it is 0, every encoding is valid
    binary: Binary | None = None


def _binary(
    numpy_name: str | None,
    exponent_bits: int,
    fraction_bits: int,
    *,
    padding: int = 0,
    has_infinity: bool = True,
    has_nan: bool = True,
    must_be_zero: int = 0,
) -> Format:
    stored = fraction_bits + padding
    width = 1 + exponent_bits + stored
    sign = 1 << width - 1
    bias = max(1, (1 << exponent_bits - 1) - 1)
    if has_infinity:
        infinity = sign - (1 << stored)
        nan = infinity | 1 << stored - 1
    else:
        infinity, nan = 0, sign - 1 if has_nan else 0
    top = (infinity or nan or sign) - (1 << padding)
    exponent, fraction = divmod(top, 1 << stored)
    largest = (1 + fraction / (1 << stored)) * 2.0 ** (exponent - bias)
    unbounded = np.inf if has_infinity else np.nan if has_nan else largest
    return Format(
        numpy_name,
        largest=top,
        lowest=sign | top,
        one=bias << stored,
        sign=sign,
        canonical_nan=nan or None,
        infinity=infinity or None,
        must_be_zero=must_be_zero | (1 << padding) - 1,
        binary=Binary(
            width, fraction_bits, bias, sign - 1, top, infinity, nan, 2.0 ** (1 - bias), largest,
            unbounded,
        ),
    )  # fmt: skip


def _finite(
    numpy_name: str | None, exponent_bits: int, fraction_bits: int, must_be_zero: int = 0
) -> Format:
    return _binary(
        numpy_name,
        exponent_bits,
        fraction_bits,
        has_infinity=False,
        has_nan=False,
        must_be_zero=must_be_zero,
    )


def _integer(data_type: DataType) -> Format:
    if not data_type.is_signed:
        return Format(f"uint{data_type.bits}", largest=data_type.ones, lowest=0, one=1)
    sign = 1 << data_type.bits - 1
    return Format(f"int{data_type.bits}", largest=sign - 1, lowest=sign, one=1, sign=sign)


FORMATS: dict[DataType, Format] = {
    DataType.FP64: _binary("float64", 11, 52),
    DataType.FP32: _binary("float32", 8, 23),
    DataType.TF32: _binary("float32", 8, 10, padding=13),
    DataType.HF32: _binary("float32", 8, 11, padding=12),
    DataType.FP16: _binary("float16", 5, 10),
    DataType.BF16: _binary("bfloat16", 8, 7),
    DataType.HiF8: Format(
        None, largest=0x6E, lowest=0xEE, one=0x08, sign=0x80, canonical_nan=0x80, infinity=0x6F
    ),
    DataType.E4M3: _binary("float8_e4m3fn", 4, 3, has_infinity=False),
    DataType.E5M2: _binary("float8_e5m2", 5, 2),
    DataType.E3M2: _finite("float6_e3m2fn", 3, 2, must_be_zero=0xC0),
    DataType.E2M3: _finite("float6_e2m3fn", 2, 3, must_be_zero=0xC0),
    DataType.E2M1X2: _finite("float4_e2m1fn", 2, 1),
    DataType.E1M2X2: _finite(None, 1, 2),
    DataType.E8M0: Format("float8_e8m0fnu", largest=0xFE, lowest=0, one=127, canonical_nan=0xFF),
    DataType.HiF4X2: _finite(None, 1, 2),
    DataType.E6M2: Format(None, largest=0xFE, lowest=0, one=0xC0, canonical_nan=0xFF),
    DataType.RCPE6M2: Format(None, largest=0, lowest=0xFE, one=0xC0, canonical_nan=0xFF),
    **{data_type: _integer(data_type) for data_type in DataType if data_type.is_integer},
}

BINARY = {data_type: record.binary for data_type, record in FORMATS.items() if record.binary}
SCALES = DataType.E8M0, DataType.E6M2, DataType.RCPE6M2
"""Unsigned, with no zero and no infinity."""
E6M2_ORIGIN = 1023 - 48 << 2
"""The top 14 bits of the float64 that E6M2's code 0 stands for."""


@cache
def numpy_dtype(data_type: DataType) -> np.dtype[Any] | None:
    """The dtype as which a type's carrier can be viewed, if NumPy or ml_dtypes has one."""
    name = FORMATS[data_type].numpy_name
    if name is None:
        return None
    if hasattr(np, name):
        return np.dtype(name)
    import ml_dtypes

    dtype: np.dtype[Any] = np.dtype(getattr(ml_dtypes, name))
    return dtype


def nans(code: Bits, form: Binary) -> Mask:
    return (code & form.magnitude) > max(form.largest_code, form.infinity_code)


def signaling_nans(code: Bits, form: Binary) -> Mask:
    return nans(code, form) & ((code & form.magnitude) < form.nan_code)


def unpack(code: Bits, form: Binary) -> Floats:
    """The exact value of an encoding."""
    if form.width == 64:
        return code.view(np.float64)
    if form.width == 32:
        return code.view(np.float32).astype(np.float64)
    word = code.astype(np.uint32)
    if form.bias == 127:
        return (word << 32 - form.width).view(np.float32).astype(np.float64)
    # Lay the fields out as a float32's, then make up for the bias.
    magnitude = word & form.magnitude
    fields = magnitude << 23 - form.fraction_bits | (word & form.magnitude + 1) << 32 - form.width
    single = np.where(magnitude > form.largest_code, fields | 0x7F800000, fields)
    return single.view(np.float32).astype(np.float64) * 2.0 ** (127 - form.bias)


def pack(value: NDArray[np.floating], form: Binary) -> Bits:
    """The encoding of a value that the format holds exactly. Every NaN becomes canonical.

    It may be a view of `value`.
    """
    carrier = _CARRIERS[form.width]
    if form.width >= 32:
        code = value.astype(HOST_FLOATS[form.width], copy=False).view(carrier)
    elif form.bias == 127:
        code = (value.astype(np.float32).view(np.uint32) >> 32 - form.width).astype(carrier)
    else:
        word = (value * 2.0 ** (form.bias - 127)).astype(np.float32).view(np.uint32)
        # An infinity's exponent is all ones, in as many bits as are kept.
        magnitude = word >> 23 - form.fraction_bits & form.magnitude
        code = (magnitude | word >> 31 << form.width - 1).astype(carrier)
    return seldom(value != value, form.nan_code, code)


def unpack_scale(code: NDArray[np.integer[Any]], data_type: DataType) -> Floats:
    """The value of one of SCALES. RCPE6M2's is rounded, too finely to decide a later rounding."""
    word = code.astype(np.int64)
    bits = word + 896 << 52 if data_type is DataType.E8M0 else word + E6M2_ORIGIN << 50
    value = bits.view(np.float64)
    return np.where(code == 0xFF, np.nan, 1 / value if data_type is DataType.RCPE6M2 else value)


def _hif8_magnitude(code: int) -> float:
    if code < 8:
        return 2.0 ** (code - 23) if code else 0.0
    if code == FORMATS[DataType.HiF8].infinity:
        return np.inf
    # The dot field, a prefix code, says how the rest is split.
    exponent_bits, fraction_bits = (
        (0, 3) if code < 16 else (1, 3) if code < 32 else (1 + code // 32, 4 - code // 32)
    )
    field, fraction = divmod(code % (1 << exponent_bits + fraction_bits), 1 << fraction_bits)
    leading = 1 << exponent_bits >> 1
    exponent = -field if field & leading else field | leading
    return (1 + fraction / (1 << fraction_bits)) * 2.0**exponent


@cache
@exactly
def value_table(data_type: DataType) -> Floats:
    """The value of every encoding of a floating type of at most 16 bits."""
    codes = np.arange(1 << 8 * data_type.element_bytes)
    if data_type in SCALES:
        return unpack_scale(codes, data_type)
    if data_type is DataType.HiF8:
        magnitudes = np.array([_hif8_magnitude(code) for code in range(128)])
        return np.concatenate([magnitudes, [np.nan], -magnitudes[1:]])
    return unpack(codes.astype(data_type.carrier), BINARY[data_type])


def integers(data_type: DataType, bits: Bits) -> NDArray[np.integer[Any]]:
    """The values of an integer type, at the width of its carrier."""
    if not data_type.is_signed:
        return bits
    signed = bits.view(f"i{bits.dtype.itemsize}")
    return signed << 4 >> 4 if data_type.bits == 4 else signed


def decode(data_type: DataType, bits: Bits) -> NDArray[Any]:
    """Exact values: float64, or int64 or uint64 for an integer type."""
    if data_type.is_integer:
        return integers(data_type, bits).astype(np.int64 if data_type.is_signed else np.uint64)
    if data_type.bits <= 16:
        return take(value_table(data_type), bits)
    with exact():
        return bits.view(f"f{bits.itemsize}").astype(np.float64)


def encoding_valid(data_type: DataType, bits: Bits) -> Mask:
    """TileNumericEncodingValid. It holds everywhere unless the format has `must_be_zero` bits."""
    valid: Mask = bits & FORMATS[data_type].must_be_zero == 0
    return valid


def is_nan(data_type: DataType, bits: Bits) -> Mask:
    record = FORMATS[data_type]
    if record.canonical_nan is None:
        return np.zeros(bits.shape, bool)
    found: Mask = nans(bits, record.binary) if record.binary else bits == record.canonical_nan
    return found


def is_signaling(data_type: DataType, bits: Bits) -> Mask:
    form = FORMATS[data_type].binary
    return signaling_nans(bits, form) if form else np.zeros(bits.shape, bool)
