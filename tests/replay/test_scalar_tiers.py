"""Seeded loops of random scalar words leave the same state and faults on both tiers.

The code lies in a small memory among its data, so some of it rewrites itself.
"""

import random
from collections import Counter

import pytest

from ptosim.engine import asm, revisions
from ptosim.engine.isa.commands import Illegal
from ptosim.engine.isa.departures import TOOLCHAIN
from ptosim.engine.isa.words import Word, length_bits
from ptosim.engine.native.entries import is_interpreted
from ptosim.engine.native.tiers import Tier
from ptosim.engine.run.machine import Machine
from ptosim.engine.scalar.op import Reach
from ptosim.engine.state.options import Options
from tests.replay.test_tiers import FULL, QUICK, assert_same, resumed

MEMORY_BYTES, START = 1 << 16, 0x3F00  # the code crosses into a second page


def random_code(rng, revision):
    entries = revision.instructions.values()
    forms = [x.form for x in entries if x.reach < Reach.program and not is_interpreted(x.meaning)]
    (opening,), words = asm.assemble("C.BSTART.STD", revision), []
    while len(words) < 120:
        form = rng.choice(forms)
        word = Word(form.match | rng.getrandbits(form.bits) & ~form.mask, form.bits)
        if not isinstance(revision.encodings.decode(word), Illegal):
            words += [opening] * (len(words) % 12 == 0) + [word]
    return b"".join(map(bytes, words))


def random_value(rng):
    address = rng.choice([START, 0]) + 8 * rng.randrange(64)
    return rng.choice([address, address, rng.getrandbits(64), 2 ** rng.randrange(65) - 1])


@pytest.mark.parametrize("isa", ["0.58.5", "0.59.0"])
@pytest.mark.parametrize("seed", [*QUICK, *FULL])
def test_random_words(seed, isa):
    rng, revision, counts = random.Random(seed), revisions.named(isa), Counter()
    code = random_code(rng, revision)
    one = Machine(Options(memory_bytes=MEMORY_BYTES, allow=TOOLCHAIN), revision)
    one.state.memory.write(0, rng.randbytes(MEMORY_BYTES))
    one.state.memory.write(START, code)
    other = one.fork()
    for _ in range(3):
        values, pc = [random_value(rng) for _ in range(32)], START
        while START <= pc < START + len(code) and counts["runs"] < 400:
            for machine in one, other:
                registers = machine.state.scalars[0]
                registers.pc, registers.t, registers.u = pc, values[24:28], values[28:]
                for number in range(24):
                    registers[number] = values[number]
            outcome, compiled = resumed(other, Tier.compiled, 20)
            assert_same(compiled, resumed(one, Tier.python, 20)[1])
            counts.update(runs=1, steps=outcome.steps, compiled=outcome.compiled_steps)
            pc = one.state.scalars[0].pc
            if outcome.fault:
                pc += length_bits(one.state.memory.read(pc, 1)[0]) // 8
    assert counts["compiled"] > counts["steps"] / 3 > 30
