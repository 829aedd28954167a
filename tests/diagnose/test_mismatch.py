"""What a failure says of its wrong elements. Each is wrong in a way that the test chose."""

import base64
import json

import numpy as np
import pytest

from ptosim.client import connect
from tests.client.conftest import client, url  # noqa: F401
from tests.diagnose.cases import CASES, LOAD, OUT, OWN, STORE

HERE = connect()
RIGHT = np.random.default_rng(3).uniform(1, 9, (8, 12)).astype(np.float32)
ROW, COLUMN = np.indices(RIGHT.shape)


def raw(array):
    return base64.b64encode(np.ascontiguousarray(array).tobytes()).decode()


def failure(scenario, on=HERE):
    (found,) = on.run_scenarios(json.dumps(scenario)).scenarios[0].failures
    return found


def mismatch(found, expected=RIGHT, data_type="FP32", **tolerance):
    """Of memory that a program copies into place."""
    found = np.asarray(found, expected.dtype)
    wanted = {"address": 1 << 28, "data_type": data_type, "data": raw(expected), **tolerance}
    scenario = {
        "given": {
            "gprs": {"a0": 1 << 28, "a1": 0, "a2": found.nbytes},
            "memory": [{"address": 0, "data": raw(found)}],
        },
        "assembly": "MCOPY [a0, a1, a2]",
        "expect": {"memory": [wanted | {"columns": expected.shape[1]}]},
    }
    return failure(scenario).mismatch


def flat(places):
    return RIGHT.ravel()[places % RIGHT.size]


@pytest.mark.parametrize(
    ("found", "kind", "words"),
    [
        (np.roll(RIGHT, 1, 0), "shifted", "1 row earlier"),
        (np.roll(RIGHT, -3), "shifted", "3 elements later"),
        (RIGHT[ROW % 2, COLUMN], "repeated", "the first 2 rows"),
        (flat(ROW * 5 + COLUMN), "strided", "read 5 elements apart, not 12"),
        (RIGHT.T, "transposed", "the transpose"),
        (RIGHT.reshape(2, 4, 3, 4).transpose(0, 3, 2, 1), "transposed", "blocks of 4×4"),
        (RIGHT[[3, 7, 0, 6, 2, 4, 1, 5]], "reordered", "row 0 holds row 3"),
        (RIGHT[:, ::-1], "reordered", "column 0 holds column 11"),
        (np.sort(RIGHT, None), "reordered", "each other's places"),
        (np.nextafter(RIGHT, np.float32(0)), "rounding", "within 4 ULPs"),
        (-RIGHT, "sign", "wrong sign"),
        (RIGHT * (COLUMN < 9), "zero", "All are zero"),
        (RIGHT * 0 + 0.5, "constant", "are 0.5"),
        (RIGHT * 1.25, "scaled", "times 1.25"),
        (RIGHT * (ROW + 2), "scaled", "for each row, 2 in row 0"),
        (RIGHT + 3, "offset", "plus 3"),
        (RIGHT - (COLUMN + 1) / 4, "offset", "for each column, -0.25 in column 0"),
        (np.where(ROW == 2, np.nan, RIGHT), "nan", "All are NaN"),
        (np.where(ROW + COLUMN, RIGHT, np.inf), "infinite", "It is infinite"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("tolerance", [{}, {"rtol": 1e-9}], ids=["exact", "tolerant"])
def test_a_pattern_is_found(found, kind, words, tolerance):
    (pattern,) = mismatch(found, **tolerance).patterns
    assert pattern.kind == kind and words in pattern.message, pattern.message


@pytest.mark.parametrize("seed", range(10))
def test_noise_has_no_pattern(seed):
    assert mismatch(np.random.default_rng(100 + seed).uniform(1, 9, RIGHT.shape)).patterns == []


@pytest.mark.parametrize(
    ("wrong", "rows", "columns"),
    [
        (ROW >= 5, "rows 5 to 7", "every column"),
        ((ROW == 1) & np.isin(COLUMN, [0, 4, 5]), "row 1", "columns 0 and 4 to 5"),
        (COLUMN % 2 == 1, "every row", "columns 1, 3 and so on every 2, up to 11"),
        (np.isin(COLUMN, [0, 2, 4, 6, 11]), "every row", "5 columns from 0 to 11"),
    ],
)
def test_where_they_lie(wrong, rows, columns):
    found = mismatch(RIGHT + wrong)
    assert (found.count, found.rows, found.columns) == (wrong.sum(), rows, columns)


@pytest.mark.parametrize(
    ("data_type", "dtype", "expected", "found", "error", "ulps"),
    [
        ("FP32", "u4", 0x3F7FFFFF, 0x3F800002, 5 * 2.0**-24, 3),  # across 1.0
        ("FP16", "u2", 0x8002, 0x0003, 5 * 2.0**-24, 5),  # across zero
        ("FP64", "u8", 0x7FE0000000000000, 0x7FE0000000000001, 2.0**971, 1),
        ("BF16", "u2", 0x3F80, 0x4000, 1, 128),
        ("E8M0", "u1", 127, 130, 7, 3),
        ("S64", "i8", 2**62, 2**62 + 1, 1, 1),
        ("S64", "i8", -(2**63), 2**63 - 1, 2.0**64, 2.0**64),
    ],
)
def test_the_size_of_an_error(data_type, dtype, expected, found, error, ulps):
    told = mismatch([[found]], np.array([[expected]], dtype), data_type)
    assert (told.largest_error.size, told.largest_ulps.size) == (error, ulps)


def test_the_largest_errors_may_lie_apart():
    told = mismatch([[1000.5, 1.25, np.nan]], np.float32([[1000, 1, 0]]))
    assert (told.largest_error.element, told.largest_ulps.element) == ([0, 0], [0, 1])


def test_where_no_wrong_element_was_written_the_nearest_store_is_named():
    rows = [[1, 2, 3, 4]] * 4
    scenario = {
        "pe": "all",
        "given": {
            "gprs": {"a0": [0, 16, 32, 48]},
            "tiles": [{"data_type": "S32", "values": rows[0]}],
        },
        "assembly": "\nTSTORE <Row=1, Col=4, S32, PE0_1_2>, t#1, [a0, zero]",
        "expect": {"memory": [{"address": 0, "data_type": "S32", "values": rows}]},
    }
    told = failure(scenario).mismatch
    assert told.author is None and told.lines[-1].endswith("[2, 3], was stored by PE2 at line 2.")


def test_a_large_array_is_surveyed_whole():
    expected = np.arange(1 << 19, dtype=np.uint32).reshape(512, -1) ** 2
    found = expected.copy()
    found[100:] = expected[99:-1]
    told = mismatch(found, expected, "U32")
    assert (told.count, told.rows, told.author.line) == (412 * 1024, "rows 100 to 511", 1)
    assert told.patterns[0].message.startswith(
        "At least 261,120 of them hold what is expected 1 row"
    )


def test_the_storer_and_what_was_never_written(client):  # noqa: F811
    scenario = CASES["a copy"][0] | {
        "pe": "all",
        "assembly": f"{LOAD}\n{STORE.replace('U32', 'U32, PE0_1')}\nC.BSTART.STD\nsbi a2, [a3, 2]",
        "expect": {"memory": [{"address": OUT, "data_type": "U32", "values": [[1, 2, 3, 4]] * 4}]},
    }
    last = OUT + 60
    scenario["given"] = scenario["given"] | {
        "gprs": {"a0": [0x1000, 0x1004, 0, 0], "a1": OWN, "a2": 16, "a3": [0x9000] * 3 + [last]}
    }
    told = failure(scenario, client).mismatch
    assert (told.count, told.rows, told.pes) == (12, "rows 1 to 3", [1, 3])
    assert (told.author.element, told.author.pe, told.author.line) == ([1, 0], 1, 2)
    assert (told.patterns[0].kind, told.patterns[0].count) == ("unwritten", 7)
    assert "PE1 stored 4 at line 2; PE3 stored 1 at line 4." in told.lines


def test_a_tile_names_its_maker():
    scenario = CASES["a copy"][0] | {
        "expect": {"tiles": [{"tile": "t#1", "values": [[0] * 4] * 2}]}
    }
    assert failure(scenario).mismatch.author.line == 1


def test_unwatched_memory_has_no_storer():
    expect = {"memory": [{"address": OUT, "data_type": "U32", "values": [9]}]}
    told = failure(CASES["a copy"][0] | {"warnings": False, "expect": expect}).mismatch
    assert (told.author, told.patterns, told.largest_error.size) == (None, [], 8)
