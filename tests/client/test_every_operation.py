"""Each operation, built with no more than its operands, runs and gives what NumPy does."""

import ml_dtypes
import numpy as np
import pytest

from ptosim.client import Program, TileType, connect
from ptosim.engine.revisions import DEFAULT

ROWS, COLUMNS = 3, 5
RNG = np.random.default_rng(3)
A, B, C = RNG.integers(1, 9, (3, ROWS, COLUMNS)).astype(np.float32)
I, J = A.astype(np.int32), B.astype(np.int32)  # noqa: E741
TYPES = {"float32": "FP32", "float16": "FP16", "int32": "S32", "uint32": "U32", "int8": "S8"}
TYPES |= {"uint16": "U16", "uint8": "U8", "float8_e4m3fn": "E4M3", "float8_e8m0fnu": "E8M0"}
TABLE, RESULT = 0x8000, 0x9000
WORDS = np.arange(100, 164, dtype=np.float32)
"""What memory holds at TABLE."""


class Kernel(Program):
    """A program that loads arrays as it meets them."""

    def __init__(self):
        super().__init__()
        self.session, self.address = connect().create_session(tile_lifetime="recycle"), 0x1000
        self.session.write_memory(TABLE, WORDS)

    def tile(self, array, layout="RowMajor"):
        self.session.write_memory(self.address, np.ascontiguousarray(array))
        self.address += 0x800
        kind = TileType(TYPES[array.dtype.name], *array.shape, layout)
        return self.TLOAD(self.address - 0x800, out=kind, to="u")

    def __call__(self, name, *arguments, **keywords):
        given = [self.tile(each) if isinstance(each, np.ndarray) else each for each in arguments]
        return getattr(self, name)(*given, **keywords)


def like(array, layout="RowMajor"):
    return TileType(TYPES[array.dtype.name], *array.shape, layout)


def case(expected, *arguments, **keywords):
    return lambda k, name: k(name, *arguments, **keywords), expected


def shaped(expected, *arguments):
    """The operands do not decide the result's shape or type."""
    return case(expected, *arguments, out=like(expected))


FLOAT = {"ADD": np.add, "SUB": np.subtract, "MUL": np.multiply, "DIV": np.divide}
FLOAT |= {"MAX": np.maximum, "MIN": np.minimum}
INTEGER = {"REM": np.remainder, "AND": np.bitwise_and, "OR": np.bitwise_or, "XOR": np.bitwise_xor}
INTEGER |= {"SHL": np.left_shift, "SHR": np.right_shift}
UNARY = {"ABS": np.abs, "NEG": np.negative, "EXP": np.exp, "LOG": np.log, "SQRT": np.sqrt}
UNARY |= {"RECIP": lambda x: 1 / x, "RSQRT": lambda x: x**-0.5, "RELU": lambda x: x}
FOLDS = {"SUM": np.sum, "MAX": np.max, "MIN": np.min, "PROD": np.prod}
FOLDS |= {"ARGMAX": np.argmax, "ARGMIN": np.argmin}

CASES = {f"T{op}": case(f(A), A) for op, f in UNARY.items()}
for table, x, y in (FLOAT, A, B), (INTEGER, I, J):
    CASES |= {f"T{op}": case(f(x, y), x, y) for op, f in table.items()}
    CASES |= {f"T{op}S": case(f(x, 3), x, 3) for op, f in table.items()}
for side, axis, line in ("ROW", 1, B[:, :1]), ("COL", 0, B[:1]):
    CASES |= {f"T{side}{op}": case(f(A, axis, keepdims=True), A) for op, f in FOLDS.items()}
    expansions = FLOAT | {"EXPDIF": lambda x, y: np.exp(x - y)}
    CASES |= {f"T{side}EXPAND{op}": case(f(A, line), A, line) for op, f in expansions.items()}
    CASES[f"T{side}EXPAND"] = shaped(np.broadcast_to(line, A.shape), line)

PICKS = ((np.arange(ROWS)[:, None] + np.arange(COLUMNS)) % ROWS).astype(np.int32)
LANES = np.arange(A.size, dtype=np.uint32).reshape(A.shape)[::-1]
ROW, KEYS = np.float32([[4, 9, 1, 7, 3]]), (I << 8).astype(np.uint16)
COUNTS = (I[:, :, None] <= np.arange(256)).sum(1).astype(np.uint32)
EVEN = LANES % 2 == 0


def selecting(expected, *others):
    return lambda k, name: k(name, k("TCMP", A, B, attributes="LT"), A, *others), expected


def masked(expected, *arguments, **keywords):
    def build(k, name):
        *tiles, address = arguments
        return k(name, *tiles, k("TCMPS", LANES % 2, 0), address, **keywords)

    return build, expected


def in_memory(build, expected):
    """For a store: its result is loaded back."""
    return lambda k, name: build(k, name) or k.TLOAD(RESULT, out=like(expected)), expected


def cells(expected, *arguments):
    def build(k, name):
        tiles = [k.tile(x, "CUBE_M32") if isinstance(x, np.ndarray) else x for x in arguments]
        return k(name, *tiles)

    return build, expected


def image(k, name):
    fields = {"height": 1, "width": 3, "channels_per_group": 5, "logical_channels": 5}
    fields |= {"filter_height": 1, "filter_width": 1}
    flat = A.reshape(1, -1)
    k.session.allocate(flat, hand="N", location="Matrix", feature_map=fields)
    return k(name, k.existing("n#1", like(flat)), 1, 2, out=TileType("FP32", 2, 3))


U, V = (each.astype(np.uint32) * 0x01030507 for each in (I, J))
CASES |= {
    "TNOT": case(~I, I),
    "TFMA": case(A * B + C, A, B, C),
    "TCMP": case(A == B, A, B),
    "TCMPS": case(A == 4, A, 4),
    "TSEL": selecting(np.where(A < B, A, C), C),
    "TSELS": selecting(np.where(A < B, A, 0.5), 0.5),
    "TEXPANDS": shaped(np.full_like(A, 2.5), 2.5),
    "TCVT": shaped(A.astype(np.int32), A),
    "TQUANT": shaped((2 * A + 1).astype(np.int8), A, 2.0, 1),
    "TDEQUANT": shaped((A - 1) * 2, A.astype(np.int8), 2.0, 1),
    "TCONCAT": case(np.hstack([A, B]), A, B),
    "TEXTRACT": shaped(A[1:3, 2:3], A, 1, 2),
    "TINSERT": case(np.vstack([B[:1], A[1:]]), A, B[:1], 0, 0),
    "TIMG2COL": (image, A[1:, 2:]),
    "TCI": shaped(np.int32([[2, 1, 0, -1]]), 2, 1),
    "TTRI": shaped(np.triu(np.ones_like(A), -1), -1, 1),
    "THISTOGRAM": case(
        COUNTS, KEYS, I[:, :1].astype(np.uint8), out=like(COUNTS), attributes="byte1"
    ),
    "TSORT": (lambda k, name: k(name, ROW, 1, 4)[1], np.uint32([[1, 3, 0, 2, 0]])),
    "TMRGSORT": case(np.sort(np.hstack([ROW, ROW])), np.sort(ROW), np.sort(ROW), 0),
    "TGATHER": case(np.take_along_axis(A, PICKS[:2], 0), A, PICKS[:2]),
    "TSCATTER": case(np.take_along_axis(A, np.argsort(PICKS, 0), 0), A, PICKS),
    "TPERMUTE": cells(V, U, V, np.tile(np.uint8([4, 5, 6, 7]), A.shape)),
    "TSHUF": cells(U[[0, 0, 2]], U, np.zeros_like(U), 3),
    "TPACK": cells(U & 0xFF | (V & 0xFFFF) << 8, U, V, 0x0201),
    "TUNPACK": cells(U >> 8 & 0xFFFF, U, 0x0201),
    "TLOAD": shaped(WORDS[:15].reshape(A.shape), TABLE),
    "TSTORE": in_memory(*case(A, A, RESULT)),
    "TMOV": case(A, A),
    "GMOV": case(A, A, 2),
    "TPREFETCH": in_memory(lambda k, name: k(name, TABLE, out=like(A)), 0 * A),
    "MGATHER": shaped(WORDS[LANES], 4 * LANES, TABLE),
    "MGATHER_MASK": masked(WORDS[LANES] * EVEN, 4 * LANES, TABLE, out=like(A)),
    "MGATHER_CAS": case(WORDS[LANES], 4 * LANES, A, B, TABLE),
    "MSCATTER": in_memory(*case(A[::-1], A, 4 * LANES, RESULT)),
    "MSCATTER_MASK": in_memory(*masked((A * EVEN)[::-1], A, 4 * LANES, RESULT)),
}


def product(name):
    m, n, k = 1 if "GEMV" in name else 3, 8, 32
    scaled = "_MX" in name
    left, right = RNG.integers(-3, 4, (m, k)), RNG.integers(-3, 4, (k, n))
    extra = RNG.integers(0, 9, (m if "ACC" in name else 1, n)).astype(np.float32)

    def build(p, name):
        def side(values, layout, lines):
            kind = ml_dtypes.float8_e4m3fn if scaled else np.float16
            twice = np.full((lines, 1), 2.0).astype(ml_dtypes.float8_e8m0fnu)
            tiles = [(values.astype(kind), layout), *[(twice, "CUBE_M32")] * scaled]
            return [p.tile(*each) for each in tiles]

        before = [p.tile(extra, "CUBE_M16")] if "ACC" in name else []
        after = [p.tile(extra)] if "BIAS" in name else []
        return p(name, *before, *side(left, "CUBE_M16", m), *side(right, "CUBE_N8", n), *after)

    added = extra if name.endswith(("ACC", "BIAS")) else 0
    return build, left @ right * (4 if scaled else 1) + added


NAMES = [each.name for each in DEFAULT.operations.values()]
CASES |= {name: product(name) for name in NAMES if name.startswith(("TMATMUL", "TGEMV"))}


@pytest.mark.parametrize("name", NAMES)
def test_an_operation_is_built_from_its_operands(name):
    build, expected = CASES[name]
    kernel = Kernel()
    result = build(kernel, name)
    operations = [each.operation for each in kernel.session.run(kernel).bundles]
    assert name in operations
    np.testing.assert_allclose(kernel.session.read(result), expected, rtol=1e-6)
    info = kernel.session.tile(result).info
    assert (result.type.data_type, result.type.layout) == (info.data_type, info.layout)
    assert (result.type.valid_rows, result.type.valid_columns) == expected.shape
