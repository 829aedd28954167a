"""Random bundles of every kind in which PEs differ. Many are illegal where they stand.

They want each PE's number in a0, another PE's in a1, its own input in a2, and its output in a3.
"""

import numpy as np

from tests.engine.pes_driver import assemble, bundle, size, subview

MASKS = ["1111"] * 5 + ["1000", "0100", "0010", "0001", "1100", "1110"]
SINGLE = ["1000", "0100", "0010", "0001"]
INPUT, OUTPUT, ROOM = 0x20000, 0x40000, 0x4000
FPATR = "B.FPATR 0, 0, 0, 0, 0, 0, 0, 0, 0, 0"


def prepare(core):
    core.poke(INPUT, (np.arange(2 * ROOM) * 7 % 13).astype(np.float16))
    core.each_pe(2, range(4))
    core.each_pe(3, [1, 3, 0, 2])
    core.each_pe(4, [INPUT + ROOM * pe for pe in range(4)])
    core.each_pe(5, [OUTPUT + ROOM * pe for pe in range(4)])
    core.each_pe(6, [16] * 4)


def random_bundle(rng):
    """Its lines."""
    mask, single, hand = rng.choice(MASKS), rng.choice(SINGLE), rng.choice("tum")
    one, two = (f"{rng.choice('tum')}#{rng.choice([1, 1, 2, 3])}" for _ in range(2))
    sn, shape, loaded = f"S{rng.randrange(2)}", (8, 8, 8), "B.IOR [a2, a4]"
    new, cube = f"last, ->{hand}<128B>", "B.DATR ND2M16, Zero"
    stored = "B.IOR [a3, a4]"

    def load(*lines, lb=shape):
        return ["C.BSTART.STD", "addi a2, 18, ->a2", *bundle("TLOAD FP16", *lines, loaded, lb=lb)]

    def store(*lines, data_type="FP16", lb=shape):
        return [
            "C.BSTART.STD",
            "addi a3, 256, ->a3",
            *bundle(f"TSTORE {data_type}", *lines, stored, lb=lb),
        ]

    def writer(binding, *modifiers):
        return [line for each in modifiers for line in load(binding, each)]

    halves = assemble(0, 256), assemble(1, last=True)
    rows = rng.choice([16, 32, 64])
    return rng.choice(
        [
            load(f"B.IOT mask={mask}, {new}"),
            load(f"B.IOT mask=1111, {new}"),
            load(f"B.IOT mask={mask}, last, ->{hand}<32KB>"),
            load(cube, f"B.IOT mask={mask}, last, ->{hand}<256B>", lb=(8, 16)),
            load(f"B.IOS mask={single}, ->{sn}<128B>"),
            load(f"B.IOS mask={mask}, ->{sn}<128B>", assemble(0, 128, last=True)),
            writer(f"B.IOS mask={mask}, ->S2<128B>", *halves),
            writer(f"B.IOT mask={mask}, {new}", *halves),
            writer(f"B.IOT mask={mask}, last, ->n<128B>", rng.choice(halves)),
            store(f"B.IOT {one}, mask={mask}, last"),
            store(f"B.IOS {sn}, mask={mask}"),
            bundle("TADD FP16", f"B.IOT {one}, {two}, mask={mask}, {new}", lb=shape),
            bundle("TEXPANDS FP16", f"B.IOT mask={mask}, {new}", "B.IOR [a0]", lb=shape),
            bundle("TMOV FP16", f"B.IOS {sn}, mask={mask}", f"B.IOT mask={mask}, {new}", lb=shape),
            bundle(
                "TMOV FP16",
                f"B.IOT {one}, mask={single}, last",
                f"B.IOS mask={single}, ->{sn}<128B>",
            ),
            bundle("TMOV FP16", f"B.IOT {one}, mask={mask}, {new}", subview(rng.randrange(2), 1)),
            bundle("GMOV FP16", f"B.IOT {one}, mask={mask}, {new}", "B.IOR [a1]"),
            bundle("TPREFETCH FP16", loaded, lb=shape),
            [
                *load(f"B.IOS mask=0001, ->S{rows // 2}<{size(rows * 16)}>", lb=(8, rows, 8)),
                *bundle(
                    "TMATMUL FP16",
                    FPATR,
                    f"B.IOS S{rows // 2}, mask=1111",
                    f"B.IOS {sn}, mask=1111",
                    f"B.IOT mask=1111, last, ->{hand}<512B>",
                    lb=(rows, 8, 8),
                ),
            ],
        ]
    )
