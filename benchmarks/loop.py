"""The loop itself: a scalar instruction, a small bundle, and what must not grow."""

from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np

from benchmarks.programs import ENDLESS, FIRST, LATEST, loaded
from benchmarks.timing import Row, best_times, compiled_at_once, resident_mebibytes
from ptosim.engine.native.tiers import Tier, forced
from ptosim.engine.run.machine import Machine

SUM = """
1:  C.BSTART.STD COND, 1b
    add a0, a1, ->a0
    addi a1, 1, ->a1
    setc.ne a1, zero
"""
MIX = """
    .bss
counts: .zero 4096
    .text
_start:
    C.BSTART.STD
    addtpc %tpcrel_hi(counts), ->t
    addi t#1, %tpcrel_lo(counts), ->s0
    c.movi 1, ->a0
1:  C.BSTART.STD CALL, xorshift
    c.setret 2f, ->ra
2:  C.BSTART.STD COND, 1b
    andi a0, 1023, ->u
    lw [s0, u#1<<2], ->t
    addi t#1, 1, ->t
    sw t#1, [s0, u#1<<2]
    andi a0, 1, ->t
    setc.ne t#1, zero
    C.BSTART.STD DIRECT, 1b
    mul a0, a0, ->t
    add s1, t#1, ->s1
xorshift:
    C.BSTART.STD RET
    xor a0, a0<<13, ->t
    srli t#1, 7, ->t
    xor t#2, t#1, ->t
    xor t#1, t#1<<17, ->a0
    c.setc.tgt ra
    C.BSTOP
"""
BUNDLES = """
    C.BSTART.SYS
    ssrget 0x26, ->t
    slli t#1, 11, ->t
    hl.addi t#1, 0x100000, ->a0
    addi a0, 1024, ->a1
    addi zero, 64, ->a2
1:  TLOAD <Row=16, Col=16, FP32>, [a0, a2], ->T<1KB>
    TADD <Row=16, Col=16, FP32>, T#1, T#1, ->T<1KB>
    TMUL <Row=16, Col=16, FP32>, T#1, T#2, ->T<1KB>
    TSTORE <Row=16, Col=16, FP32>, T#1, [a1, a2]
    C.BSTART.STD DIRECT, 1b
"""
MASKED = """
    C.BSTART.STD
    hl.liu 0x100000, ->a0
    hl.lui 0x2545F491, ->a1
    TLOAD <ValidRow=16, ValidCol=2, FP32, ND2M16>, [a0], ->T<128B>
    TLOAD <ValidRow=16, ValidCol=2, FP32, ND2M16>, [a0], ->U<128B>
1:  BSTART.TEPL TADD, FP32
    B.DATR CUBE_M16, Null
    C.B.DIMI 2, ->lb0
    C.B.DIMI 16, ->lb1
    B.IOT t#1.reuse, u#1, mask=1111, last, ->u<128B>
    B.IOR [a2], [], ExecMaskPresent
    C.BSTART.STD DIRECT, 1b
    madd a3, a1, a1, ->a3
    srli a3, 20, ->a2
"""
DATA, TOUCHED = 0x10_0000, 256 << 20
TURNS = 10_000
REFERENCE = compile("for i in range(n): s += i", "reference", "exec")


def turns_at_top_level() -> None:
    exec(REFERENCE, {"n": TURNS, "s": 0})


def turns_in_a_function() -> None:
    s = 0
    for i in range(TURNS):
        s += i


def bundles(pes: tuple[int, ...] = (0,), text: str = BUNDLES, isa: str = FIRST) -> Machine:
    machine = loaded(text, isa=isa, pes=pes)
    values = np.random.default_rng(0).standard_normal(2048, np.float32)
    machine.state.memory.write(DATA, values.tobytes())
    return machine


def warm(machine: Machine) -> Machine:
    with compiled_at_once():
        machine.resume(10_000)
    return machine


def rows() -> Iterator[Row]:
    yield from _scalars("a counted loop", SUM)
    yield from _scalars("calls, loads, random branches", MIX)
    yield next(_scalars(f"the same under {LATEST}", MIX, LATEST))
    yield _small_bundle("A 1 KiB TLOAD, TADD, TMUL or TSTORE", bundles(), 2)
    last_uses = BUNDLES.replace("T#1, T#1", "T#1.reuse, T#1.reuse")
    yield _small_bundle(f"The same under {LATEST}", bundles(text=last_uses, isa=LATEST), 2)
    yield _small_bundle("A 128-byte TADD under a changing mask", bundles(text=MASKED, isa=LATEST))
    yield from _touched()
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:  # whose RAM is all its own
        yield fresh.submit(_billion).result()


def _scalars(name: str, text: str, isa: str = FIRST) -> Iterator[Row]:
    machine, steps = warm(loaded(text, isa=isa, pes=(0,))), 2_000_000
    calls = partial(machine.resume, steps), turns_at_top_level, turns_in_a_function
    compiled, outer, inner = best_times(*calls, seconds=2)
    against = "a turn of `for i in range(n): s += i`"
    yield Row(f"Compiled: {name}", compiled / steps, outer / TURNS, against, 1 / 8)
    yield Row("", compiled / steps, inner / TURNS, "the same turn inside a function")
    with forced(Tier.python):
        (interpreted,) = best_times(partial(machine.resume, steps := 5000), seconds=1)
    yield Row(f"Python: {name}", interpreted / steps, 1e-6, "a million a second", 1)


def _each_bundle(machine: Machine, steps: int) -> tuple[Callable[[], object], int]:
    return partial(machine.resume, steps), machine.resume(steps).bundles


def _small_bundle(name: str, machine: Machine, target: float | None = None) -> Row:
    (run, count), floats = _each_bundle(warm(machine), 500_000), np.ones(256, np.float32)
    ours, bare = best_times(run, lambda: np.add(floats, floats), seconds=2)
    return Row(name, ours / count, bare, "np.add of 1 KiB", target)


def _touched() -> Iterator[Row]:
    full, empty = (warm(bundles((0, 1, 2, 3))) for _ in range(2))
    full.state.memory.fill(1 << 32, TOUCHED, 1)
    for tier, steps in (Tier.compiled, 500_000), (Tier.python, 2000):
        with forced(tier):
            (one, count), (other, _) = (_each_bundle(each, steps) for each in (full, empty))
            times = (each / count for each in best_times(one, other, seconds=2))
        name = f"{tier.name.title()}: a bundle with 256 MiB touched"
        yield Row(name, *times, "an empty memory", 1.1)


def _billion() -> Row:
    """One call, on four PEs, in which about one step in 300 commits a bundle."""
    text = BUNDLES.replace("C.BSTART.STD DIRECT, 1b", _COUNT_TO_300)
    machine, sizes = warm(loaded(text)), []

    def ended(steps: int) -> bool:
        if steps >= 1e9 or not sizes:
            sizes.append(resident_mebibytes())
        return steps >= 1e9

    assert machine.resume(ENDLESS, pause=ended).steps >= 1e9
    return Row("RAM after a billion steps", sizes[-1], sizes[0], "at their start", 1.1, "MiB")


_COUNT_TO_300 = """C.BSTART.STD
    c.movi 0, ->a3
2:  C.BSTART.STD COND, 2b
    add a4, a3, ->a4
    addi a3, 1, ->a3
    setc.nei a3, 300
    C.BSTART.STD DIRECT, 1b"""
