"""A driver for matrix bundles, and operands to give it."""

import ml_dtypes
import numpy as np

from ptosim.engine.isa.commands import DataAttributes, FixedPointAttributes
from ptosim.engine.isa.controls import Rounding
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Location
from ptosim.engine.isa.registers import Hand
from tests.engine.driver import Driver

NIBBLES = {
    "E2M1X2": np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6]),
    "E1M2X2": np.arange(8) / 4,
    "HiF4X2": np.arange(8) / 4,
}
DTYPES = {
    "FP16": np.float16,
    "BF16": ml_dtypes.bfloat16,
    "E4M3": ml_dtypes.float8_e4m3fn,
    "E5M2": ml_dtypes.float8_e5m2,
}


def matrix(rng, data_type, shape):
    """Raw bits, and their values."""
    if data_type in NIBBLES:
        bits = rng.integers(0, 16, shape, np.uint8)
        return bits, NIBBLES[data_type][bits & 7] * np.where(bits & 8, -1, 1)
    values = (rng.uniform(0.25, 4, shape) * rng.choice([1, -1], shape)).astype(DTYPES[data_type])
    return values, values.astype(float)


def scales(rng, data_type, lines, k):
    """The type and bits of a scale tile, and the factor of each element of lines×K."""
    if data_type != "HiF4X2":
        bits = rng.integers(124, 130, (lines, -(-k // 32)), np.uint8)
        return "E8M0", bits, (2.0 ** (bits - 127.0)).repeat(32, axis=1)[:, :k]
    shape = lines, -(-k // 64)
    e, f = rng.integers(46, 50, shape), rng.integers(0, 4, shape)
    eights, fours = rng.integers(0, 2, (*shape, 8)), rng.integers(0, 2, (*shape, 16))
    words = f + 4 * e + eights @ 2 ** np.arange(8, 16) + fours @ 2 ** np.arange(16, 32)
    lanes = 2.0 ** (eights.repeat(8, axis=2) + fours.repeat(4, axis=2))
    factors = lanes * ((4 + f) * 2.0 ** (e - 50))[..., None]
    return "U32", words.astype(np.uint32), factors.reshape(lines, -1)[:, :k]


def header(right=None, rounding=None, saturating=False, **fields):
    """B.DATR and B.FPATR."""
    attributes = DataAttributes(
        right and DataType[right],
        rounding_mode=rounding and Rounding[rounding],
        saturating=saturating,
    )
    return [attributes, FixedPointAttributes(**fields)]


def dot(left, right, start=None):
    """FP32 accumulation in increasing K, for values whose every step is exact in float64."""
    total = np.zeros((len(left), right.shape[1]), np.float32) if start is None else start
    for column, row in zip(left.astype(float).T, right.astype(float), strict=True):
        term = np.outer(column, row)
        exact = total + term
        assert (exact - total == term).all() and (exact - term == total).all()
        total = exact.astype(np.float32)
    return total


class MatrixDriver(Driver):
    """Sources go to hand M, clear of the register numbers that are also hand numbers."""

    def a(self, data_type, array, layout="CUBE_M32", **descriptor):
        return self.tile(data_type, np.asarray(array), layout, **{"place": Hand.M, **descriptor})

    def b(self, data_type, array, **descriptor):
        return self.a(data_type, array, "CUBE_N8", **descriptor)

    def plain(self, data_type, array, location=Location.Any, **descriptor):
        return self.a(data_type, array, "RowMajor", location=location, **descriptor)

    def descriptor(self, register, pe=0):
        return self.machine.state.tiles[pe].registers[register].descriptor

    def accumulate(self, data_type, values, sources=(), sizes=(), scalars=(), **fields):
        """Run TMATMUL.ACC so that the accumulator ends as `values`. Gives the fault."""
        (m, n), size = values.shape, 4096
        kind, zero = {"FP32": ("FP16", 0x8000), "S32": ("S16", 0), "U32": ("U16", 0)}[data_type]
        c = self.a(data_type, values, capacity_bytes=size)
        a = self.a(kind, np.full((m, 1), zero, np.uint16))  # adding -0 keeps either zero
        b = self.b(kind, np.zeros((1, n), np.uint16))
        operands = [c, a, b, *sources], [size, *sizes], (m, n, 1), scalars
        return self.fault("TMATMUL_ACC", kind, *operands, header(**fields))

    def results(self):
        return [self.read(register) for register in self.steps[-1].destinations]
