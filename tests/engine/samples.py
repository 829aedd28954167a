"""Seeded full tiles, and a way to hold both forms of an operation to one expected result."""

import ml_dtypes
import numpy as np

from ptosim.engine.isa.commands import DataAttributes
from ptosim.engine.isa.datatypes import DataType
from tests.engine.driver import Driver

FULL = 64 * 1024

DTYPES = {
    **{f"FP{bits}": np.dtype(f"float{bits}") for bits in (64, 32, 16)},
    **{f"S{bits}": np.dtype(f"int{bits}") for bits in (64, 32, 16, 8)},
    **{f"U{bits}": np.dtype(f"uint{bits}") for bits in (64, 32, 16, 8)},
    "BF16": np.dtype(ml_dtypes.bfloat16),
    "E4M3": np.dtype(ml_dtypes.float8_e4m3fn),
    "E5M2": np.dtype(ml_dtypes.float8_e5m2),
}


def sample(data_type, seed):
    """64 KiB in 256 columns: any integers, or floats of either sign between 1/4 and 4."""
    dtype, generator = DTYPES[data_type], np.random.default_rng(seed)
    shape = FULL // dtype.itemsize // 256, 256
    if DataType[data_type].is_integer:
        return generator.integers(0, 256, FULL, np.uint8).view(dtype).reshape(shape)
    return (generator.choice([-1, 1], shape) * 2 ** generator.uniform(-2, 2, shape)).astype(dtype)


def word(array):
    """The raw bits of an array's first element."""
    return int.from_bytes(array[:1, :1].tobytes(), "little")


def both_forms(op, data_type, sources, expected, result_type=None, **scalars):
    """Assert the result's bits as a bundle and in the direct form, and give the flags."""
    driver = Driver()
    tiles = [driver.tile(data_type, source) for source in sources]
    rows, columns = np.broadcast_shapes(expected.shape, *(source.shape for source in sources))
    extra = [DataAttributes(data_type=DataType[result_type])] if result_type else []
    size = max(128, expected.nbytes)
    (result,) = driver.run(
        op, data_type, tiles, [size], (columns, rows), [*scalars.values()], extra
    )
    bits = expected.view(f"u{expected.itemsize}")
    np.testing.assert_array_equal(driver.read(result), bits, strict=True)

    written_type = driver.machine.state.tiles[0].registers[result].descriptor.data_type
    driver.release(result)
    result = driver.tile(written_type.name, ~bits)
    named = {f"source{n}": tile for n, tile in enumerate(tiles)}
    fault = driver.direct(op, destination0=result, **named, **scalars)
    assert fault is None, fault.message
    np.testing.assert_array_equal(driver.read(result), bits, strict=True)
    bundle, direct = driver.steps
    assert bundle.flags == direct.flags
    return bundle.flags
