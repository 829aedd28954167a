"""SuperNPUBench listings of October and November 2026, as their authors published them."""

import re

import numpy as np
import pytest

from ptosim.client import connect
from tests.engine.matrix_driver import matrix, scales
from tests.programs import program

pytestmark = pytest.mark.full
WORD = 0xFFFF_FFFF


@pytest.fixture(scope="module")
def client():
    with connect() as connected:
        yield connected


def function(path, part):
    return re.search(rf"<(\w*{part}\w*)>:", path.read_text())[1]


@pytest.mark.parametrize(
    ("name", "isa", "bundles", "rules"),
    [
        ("matmul_hif4", "0.58.7", 47, {"transport.data-type"}),
        ("hash_lookup", "0.59.0", 84, set()),
        (
            "hash_wide",  # It combines predicates as only 0.59.1 does.
            "0.59.0",
            247,
            {
                "memory.physical-columns",
                "operand.cube",
                "operand.storage-kind",
                "bindings.source-count",
            },
        ),
    ],
)
def test_a_listing_is_read_whole_and_judged(client, name, isa, bundles, rules):
    result = client.check(program(f"{name}.diss"), isa=isa)
    assert not result.unreadable
    assert {each.rule for each in result.findings if each.severity == "error"} == rules
    assert result.legal + result.illegal + sum(map(len, result.not_judged.values())) == bundles


@pytest.mark.parametrize("isa", ["0.58.7", "0.59.0"])
def test_the_hif4_matmul_gives_the_product(client, isa):
    """Its blocks of rows begin 4,096 bytes a row apart, but within one it steps by 2,048."""
    path, rng, k = program("matmul_hif4.diss"), np.random.default_rng(0), 7168
    places = np.arange(1, 6) << 24
    memory, matrices = {0x800000: places}, []
    for n, block in enumerate([16, 32]):
        bits, values = matrix(rng, "HiF4X2", 96 * 8192)
        _, words, factors = scales(rng, "HiF4X2", 96, 8192)
        memory |= {places[1 + n]: bits[::2] | bits[1::2] << 4, places[3 + n]: words}
        starts = np.arange(96) // block * block * 8192 + np.arange(96) % block * 4096
        matrices.append(values[starts[:, None] + np.arange(k)] * factors[:, :k])
    result = client.exec(
        path,
        isa=isa,
        call=function(path, "compute_m_cached"),
        pes=4,
        gprs={"a0": 0x800000, "a1": 0},
        memory=memory,
        dump=[f"{places[0]}:{48 * 96 * 4}"],
    )
    assert result.passed, str(result)
    product = np.frombuffer(*result.dumps.values(), np.float32).reshape(48, 96)
    np.testing.assert_allclose(product, matrices[0][:48] @ matrices[1].T, atol=0.5)
    assert "departure.hif4" in {each.id for each in result.warnings}


def murmur3(key):
    """MurmurHash3_x86_32 of eight bytes, with seed 0."""
    state = 0
    for word in key & WORD, key >> 32:
        word = word * 0xCC9E2D51 & WORD
        state ^= (word << 15 | word >> 17) * 0x1B873593 & WORD
        state = (state << 13 | state >> 19) * 5 + 0xE6546B64 & WORD
    state ^= 8
    for shift, factor in (16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1):
        state = (state ^ state >> shift) * factor & WORD
    return state


@pytest.mark.parametrize(("count", "rule"), [(96, None), (102, "schema.source-shape")])
def test_the_hash_lookup_finds_each_key(client, count, rule):
    """Up to three other keys stand in the way of each, and every fifth is missing.

    After the last whole group of 32 it stores part of a tile, which the specification refuses.
    """
    path, rng, slots = program("hash_lookup.diss"), np.random.default_rng(0), 2_550_000
    keys, values = rng.integers(1, 1 << 62, count), rng.integers(0, 1 << 31, count)
    values[::5] = -1
    table = np.full((slots, 2), -1)
    for n, (key, value) in enumerate(zip(keys.tolist(), values, strict=True)):
        home = murmur3(key) % slots
        table[home : home + n % 4] = 0, 7
        table[home + n % 4] = (key, value) if value >= 0 else -1
    result = client.exec(
        path,
        isa="0.59.0",
        call=function(path, "hash_lookup6lookup"),
        gprs={"a0": 0x11000, "a1": 0x26FA000, "a2": 0x2710004, "a3": count},
        memory={0x11000: table, 0x26FA000: keys},
        dump=[f"0x2710004:{4 * 97}"],
    )
    assert (result.fault and result.fault.rule) == rule, str(result)
    assert np.frombuffer(*result.dumps.values(), np.int32).tolist() == [*values[:96], 0]
    assert "departure.copy" in {each.id for each in result.warnings}
