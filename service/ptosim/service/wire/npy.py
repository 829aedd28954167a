"""Reads a .npy file in place, so that no header can make it allocate or unpickle anything."""

import io
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from ptosim.engine.errors import InvalidInput

MAGIC = npy.MAGIC_PREFIX

# Format 3.0 differs from 2.0 only in how it encodes the names of fields, which numbers lack.
_HEADER_READERS = {
    (1, 0): npy.read_array_header_1_0,
    (2, 0): npy.read_array_header_2_0,
    (3, 0): npy.read_array_header_2_0,
}
_LONGEST_HEADER = 1 << 14


def read(data: bytes, any_rank: bool = False) -> NDArray[Any]:
    """A matrix in the machine's byte order."""
    try:
        array = _array(data)
        if (
            array.dtype.kind not in "biufV"
            or array.dtype.names
            or (array.ndim > 2 and not any_rank)
        ):
            raise ValueError(f"expected a matrix of numbers, found {array.shape} of {array.dtype}")
        array = array.reshape(-1, array.shape[-1]) if array.ndim > 2 else array
    except (
        *(ValueError, TypeError, LookupError, OverflowError),
        *(SyntaxError, TokenError, RecursionError, MemoryError),  # the header is a Python literal
    ) as error:
        raise InvalidInput("data", f"not a usable .npy file: {error}") from None
    return np.atleast_2d(array.astype(array.dtype.newbyteorder("="), copy=False))


def _array(data: bytes) -> NDArray[Any]:
    # NumPy cannot read back two of ml_dtypes' types: it writes float8_e5m2 as "f1", which it then
    # refuses, and big-endian bfloat16 as ">V2", whose byte order it then drops.
    start = data[:_LONGEST_HEADER]
    file = io.BytesIO(start.replace(b"f1'", b"V1'"))
    shape, fortran, dtype = _HEADER_READERS[npy.read_magic(file)](file)
    if min(shape, default=0) < 0:
        raise ValueError(f"its shape is {shape}")
    array, header = np.frombuffer(data, dtype, offset=file.tell()), start[: file.tell()]
    if dtype == "V1" and b"f1'" in header:
        from ml_dtypes import float8_e5m2  # slow to import

        array = array.view(float8_e5m2)
    elif dtype == "V2" and b"'>V2'" in header:
        array = array.view(np.uint16).byteswap().view(dtype)
    return array.reshape(shape, order="F" if fortran else "C")
