"""One bundle of each kind on tiles of about 64×256, with its plainest NumPy equivalent."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from ptosim.engine.bundle.commit import Step
from ptosim.engine.isa.commands import DataAttributes, FixedPointAttributes
from ptosim.engine.isa.controls import Pad
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.state.options import TileLifetime
from tests.engine.driver import Driver

ROWS, COLUMNS = SHAPE = 64, 256
LB = COLUMNS, ROWS
FULL = 4 * ROWS * COLUMNS
REPEATS, LONG = 20, 200


class Workload:
    """`plain` neither checks anything nor, as a rule, rounds as the ISA does."""

    def __init__(self, name: str, plain: Callable[[], object], *tiles: tuple, **bundle) -> None:
        self.name, self.plain, self.driver = name, plain, Driver()
        self._lasting = Driver(tile_lifetime=TileLifetime.last_use)
        op, data_type = name.split()[:2]
        for driver in self.driver, self._lasting:
            driver.machine.state.memory.write(0, bytes(range(256)) * (FULL // 64))
            sources = [driver.tile(*tile) for tile in tiles]
            self.commands = driver.commands(op, data_type, sources, **bundle) * REPEATS

    def dispatch(self) -> None:
        """Have Python take the bundle REPEATS times, and release each result."""
        fault = self.driver.machine.dispatch(self.commands, self._release)
        assert fault is None, fault.message

    def replay(self) -> None:
        """LONG of them, as the service runs them: in the compiled loop wherever it can."""
        commands = self.commands * (LONG // REPEATS)
        fault = self._lasting.machine.dispatch(commands, id, observe_many=id)
        assert fault is None, fault.message

    def _release(self, step: Step) -> None:
        for register in step.destinations:
            self.driver.release(register)


def workloads() -> Iterator[Workload]:
    rng = np.random.default_rng(0)
    for family in _elementwise, _reductions, _conversions, _moves, _cells, _orderings, _products:
        yield from family(rng, *rng.uniform(-4, 4, (2, *SHAPE)).astype(np.float32))


def _elementwise(rng, a, b) -> Iterator[Workload]:
    full, x, y = partial(Workload, sizes=[FULL], lb=LB), ("FP32", a), ("FP32", b)
    g, h = a.astype(np.float16), b.astype(np.float16)
    column, three = b[:, :1].copy(), int(np.float32(3).view(np.uint32))
    yield full("TADD FP32", lambda: np.add(a, b), x, y)
    yield full("TADD FP16", lambda: g + h, ("FP16", g), ("FP16", h), sizes=[FULL // 2])
    yield full("TMULS FP32", lambda: a * 3, x, scalars=[three])
    yield full("TMAX FP32", lambda: np.maximum(a, b), x, y)
    yield full("TRELU FP32", lambda: np.maximum(a, 0), x)
    yield full("TEXP FP32", lambda: np.exp(a), x)
    yield full("TCMP FP32", lambda: a == b, x, y, sizes=[FULL // 4])
    yield full("TROWEXPANDSUB FP32", lambda: a - column, x, ("FP32", column))


def _reductions(rng, a, b) -> Iterator[Workload]:
    line, x, h = partial(Workload, sizes=[1024], lb=LB), ("FP32", a), a.astype(np.float16)
    yield line("TROWSUM FP32", lambda: a.sum(1), x)
    yield line("TROWSUM FP16", lambda: h.sum(1), ("FP16", h))
    yield line("TCOLSUM FP32", lambda: a.sum(0), x)
    yield line("TROWMAX FP32", lambda: a.max(1), x)
    yield line("TROWARGMAX FP32", lambda: a.argmax(1), x)


def _conversions(rng, a, b) -> Iterator[Workload]:
    def to(data_type: DataType) -> dict:
        size = ROWS * COLUMNS * data_type.element_bytes
        return {"sizes": [size], "lb": LB, "extra": [DataAttributes(data_type)]}

    x, small = ("FP32", a), (a * 30).astype(np.int8)
    yield Workload("TCVT FP32 to FP16", lambda: a.astype(np.float16), x, **to(DataType.FP16))
    yield Workload("TQUANT FP32", lambda: np.rint(a * 3 + 1).astype(np.int8), x, **to(DataType.S8))
    yield Workload(
        "TDEQUANT S8", lambda: (small - np.float32(1)) * 3, ("S8", small), **to(DataType.FP32)
    )


def _moves(rng, a, b) -> Iterator[Workload]:
    full, x = partial(Workload, sizes=[FULL], lb=LB), ("FP32", a)
    left, right, wide = a[:, :128].copy(), b[:, :128].copy(), np.tile(a, 4)
    rows = rng.integers(0, ROWS, SHAPE, np.int32)
    offsets = 4 * rng.integers(0, a.size, SHAPE, np.uint32)
    # A bundle's LB0 and LB1 are both the window's place and its shape.
    yield full("TEXTRACT FP32", a[32:, 32:64].copy, x, sizes=[FULL // 2], lb=(32, 32))
    patch = b[:32, :128].copy()

    def insert() -> None:
        a.copy()[:32, :128] = patch

    yield full("TINSERT FP32", insert, x, ("FP32", patch), lb=())
    halves = ("FP32", left), ("FP32", right)
    yield full("TCONCAT FP32", lambda: np.concatenate((left, right), 1), *halves, lb=())
    yield full("TGATHER FP32", lambda: np.take_along_axis(a, rows, 0), x, ("S32", rows))
    yield full("TLOAD FP32", a.copy, scalars=[0, 4 * COLUMNS])
    yield full("TLOAD FP32 strided", wide[:, :COLUMNS].copy, scalars=[0, 16 * COLUMNS])
    yield Workload("TSTORE FP32", partial(np.copyto, b, a), x, lb=LB, scalars=[0, 4 * COLUMNS])
    store = partial(np.copyto, wide[:, :COLUMNS], a)
    yield Workload("TSTORE FP32 strided", store, x, lb=LB, scalars=[0, 16 * COLUMNS])
    yield full("MGATHER FP32", lambda: a.take(offsets // 4), ("U32", offsets), scalars=[0])


def _cells(rng, a, b) -> Iterator[Workload]:
    def cells(data_type: str, *arrays: np.ndarray) -> list[tuple]:
        return [(data_type, array, "CUBE_M32") for array in arrays]

    full, (u, v) = partial(Workload, sizes=[FULL]), (each.view(np.uint32) for each in (a, b))
    left, right = u.view(np.uint8), v.view(np.uint8)
    picks, rows = rng.integers(0, 8, left.shape, np.uint8), np.arange(ROWS)[:, None]

    def permute() -> object:
        pairs = np.concatenate((left.reshape(-1, 4), right.reshape(-1, 4)), 1)
        return np.take_along_axis(pairs, picks.reshape(-1, 4), 1)

    def shuffle() -> object:
        return np.take_along_axis(u, rows ^ v & 31, 0)

    yield full("TPERMUTE U8", permute, *cells("U8", left, right, picks))
    yield full("TSHUF U32", shuffle, *cells("U32", u, v), scalars=[2 | 4 << 8])
    yield full("TPACK U32", lambda: u & 0xFFFF | v << 16, *cells("U32", u, v), scalars=[0x202])
    yield full("TUNPACK U32", lambda: u >> 8 & 0xFF, *cells("U32", u), scalars=[0x101])


def _orderings(rng, a, b) -> Iterator[Workload]:
    groups = a.reshape(-1, 32)
    left, right = (np.sort(each.reshape(1, -1)[:, :4096]) for each in (a, b))
    keys, prefix = rng.integers(0, 1 << 16, SHAPE, np.uint16), np.zeros((ROWS, 1), np.uint8)
    first_bins = 256 * np.arange(ROWS)[:, None]

    def sort() -> object:
        return np.take_along_axis(groups, groups.argsort(kind="stable"), 1)

    def merge() -> object:
        return np.sort(np.concatenate((left, right), 1), kind="stable")

    def histogram() -> object:
        bins = (keys >> 8) + first_bins
        return np.bincount(bins.ravel(), minlength=ROWS * 256).reshape(ROWS, 256).cumsum(1)

    yield Workload("TSORT FP32", sort, ("FP32", a), sizes=[FULL, FULL], lb=[32])
    yield Workload("TMRGSORT FP32", merge, ("FP32", left), ("FP32", right), sizes=[FULL // 2])
    high_byte = DataAttributes(DataType.U32, pad_value=Pad(1))
    tiles = ("U16", keys), ("U8", prefix)
    yield Workload("THISTOGRAM U16", histogram, *tiles, sizes=[FULL], extra=[high_byte])


def _products(rng, a, b) -> Iterator[Workload]:
    m, n, k = 32, 128, 128
    for name, dtype in ("FP32", np.float32), ("FP16", np.float16):
        left, right = a[:m, :k].astype(dtype), b.reshape(k, n).astype(dtype)
        yield Workload(
            f"TMATMUL {name} {m}×{n}×{k}",
            partial(np.matmul, left, right),
            (name, left, "CUBE_M32"),
            (name, right, "CUBE_N8"),
            sizes=[4 * m * n],
            lb=(m, n, k),
            extra=[DataAttributes(), FixedPointAttributes()],
        )
