"""Whatever the file, the answer is an image or a clear refusal."""

import random

import pytest

from ptosim.engine.asm import AssemblyError
from ptosim.engine.errors import InvalidInput, LimitExceeded
from ptosim.engine.loader import load
from ptosim.engine.revisions import DEFAULT
from tests.loader.elves import FUNC, an_object, executable, note
from tests.programs import program

SAMPLES = [
    an_object(),
    executable("08011181 000c6013 0000", note("0.58.6"), symbols=[("_start", 1, 0x10000, 4, FUNC)]),
]
EDGES = [0, 1, 2, 7, 0x7F, 0xFF, 0xFFF1, 0xFFFF, 1 << 31, 1 << 40, 1 << 63, (1 << 64) - 1]


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        size = rng.choice([1, 1, 2, 4, 8])
        at = rng.randrange(len(data)) // size * size
        value = rng.choice([*EDGES, rng.getrandbits(6), rng.getrandbits(64)])
        data[at : at + size] = (value % (1 << 8 * size)).to_bytes(size, "little")
    return bytes(data[: rng.randrange(len(data))] if rng.random() < 0.05 else data)


def fuzz(samples, rounds):
    rng, images = random.Random(0), 0
    for _ in range(rounds):
        try:
            image = load(damaged(rng.choice(samples), rng), "k", DEFAULT)
        except (InvalidInput, LimitExceeded, AssemblyError) as error:
            assert len(str(error)) < 2000
        else:
            images += 1
            for address, data, size, _ in image.segments:
                assert len(data) <= size and 0 <= address < address + size <= 1 << 64
            assert all(0 <= each.address < 1 << 64 for each in image.symbols.values())
            assert image.holds(image.entry)
    assert rounds / 10 < images < rounds


def test_briefly():
    fuzz(SAMPLES, 300)


@pytest.mark.full
def test_at_length():
    fuzz(SAMPLES, 30_000)


@pytest.mark.full
def test_real_files():
    fuzz([program(f"group_token.{kind}").read_bytes() for kind in ("elf", "o")], 5_000)
