"""Seeded programs of vector and matrix bundles, on values that reach every corner of a format.

They take the registers that `random_bundles.prepare` sets.
"""

import numpy as np

from tests.engine.pes_driver import bundle, size
from tests.engine.random_bundles import FPATR, INPUT, ROOM

TYPES = {"FP32": 4, "FP16": 2, "BF16": 2, "S32": 4, "U8": 1}
BINARY = ["TADD", "TSUB", "TMUL", "TDIV", "TMAX", "TMIN"]
UNARY = ["TEXP", "TLOG", "TRECIP", "TSQRT", "TRSQRT"]
SHAPES = [(8, 16), (5, 11), (1, 3), (12, 32)]


def corners(core, seed):
    """Ordinary numbers for most rows, and any bits at all for some."""
    rng = np.random.default_rng(seed)
    values = rng.standard_normal(ROOM).astype(np.float32).view(np.uint32)
    wild = np.repeat(rng.random(ROOM // 64) < 0.2, 64)
    core.poke(INPUT, np.where(wild, rng.integers(0, 1 << 32, ROOM, np.uint32), values))


def arithmetic(rng):
    """Loads, a dozen bundles on what they gave, and a store."""
    kind, (rows, columns) = rng.choice(list(TYPES)), rng.choice(SHAPES)
    width = 1 << (columns - 1).bit_length()
    room = size(max(128, TYPES[kind] * width << (rows - 1).bit_length()))
    shape, new = (columns, rows, width), f"mask=1111, last, ->t<{room}>"
    line = "mask=1111, last, ->u<128B>"

    def on(op, *operands, more=(), result=new):
        pad = [f"B.DATR NORM, {rng.choice(['Zero', 'Max'])}"] * (rng.random() < 0.15)
        return bundle(
            f"{op} {kind}", *pad, f"B.IOT {', '.join([*operands, result])}", *more, lb=shape
        )

    lines = [f"addi zero, {rng.choice([128, 256, 1024])}, ->a5"]
    for _ in range(3):
        load = bundle(f"TLOAD {kind}", f"B.IOT {new}", "B.IOR [a2, a5]", lb=shape)
        lines += ["addi a2, 132, ->a2", "andi a2, -4, ->a2", *load]
    for _ in range(12):
        one, two = (f"t#{rng.randint(1, 3)}" for _ in range(2))
        op = rng.choice(BINARY if "F" in kind else [x for x in BINARY if x != "TDIV"])
        reduced = on(rng.choice(["TROWSUM", "TROWMAX", "TROWMIN"]), one, result=line)
        lines += rng.choice(
            [
                on(op, one, two),
                on(f"{op}S", one, more=[f"B.IOR [{rng.choice(['a0', 'a2', 'a3'])}]"]),
                on(rng.choice(UNARY if "F" in kind else ["TABS", "TNEG", "TNOT"]), one),
                reduced + on(f"TROWEXPAND{op[1:]}", two, "u#1"),
            ]
        )
    store = bundle(f"TSTORE {kind}", "B.IOT t#1, mask=1111, last", "B.IOR [a3, a5]", lb=shape)
    return [*lines, "addi a3, 512, ->a3", *store]


def product(rng):
    """A Local product that is accumulated once, and stored."""
    m, n, k = rng.choice([(16, 32, 16), (7, 9, 5), (1, 16, 32)])

    def load(conversion, rows, columns):
        head = f"B.DATR {conversion}, Zero", "B.IOT mask=1111, last, ->m<1KB>", "B.IOR [a2, a4]"
        return ["addi a2, 64, ->a2", *bundle("TLOAD FP16", *head, lb=(columns, rows))]

    result, shape = "mask=1111, last, ->u<2KB>", (m, n, k)
    accumulated = "B.IOT u#1, m#2, mask=1111", f"B.IOT m#1, {result}"
    stored = "B.DATR M162ND, Zero", "B.IOT u#1, mask=1111, last", "B.IOR [a3, a4]"
    return [
        *load("ND2M16", m, k),
        *load("ND2N8", k, n),
        *bundle("TMATMUL FP16", FPATR, f"B.IOT m#2, m#1, {result}", lb=shape),
        *bundle("TMATMUL_ACC FP16", FPATR, *accumulated, lb=shape),
        *bundle("TSTORE FP32", *stored, lb=(n, m)),
    ]
