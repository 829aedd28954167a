"""Kernels and routines against NumPy, and the cache as kernels use it."""

import os
import subprocess
import sys

import numpy as np
import pytest

from ptosim.engine.native import routines
from ptosim.engine.native.kernels import apply, fold, seldom
from ptosim.engine.native.pointers import address_of
from ptosim.engine.native.tiers import Tier, forced


def on_host(left, right, function):
    return function(left, right), 0


@pytest.mark.parametrize("function", [np.fmod, np.remainder, np.floor_divide])
@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int64])
def test_integer_division_has_numpys_answer_for_every_divisor(dtype, function):
    limits = np.iinfo(dtype)
    values = np.array([limits.min, limits.max, *range(-7, 8)]).astype(dtype)
    with forced(Tier.compiled), np.errstate(all="ignore"):
        found, _ = apply(on_host, False)(values[:, None], values[None], function)
        np.testing.assert_array_equal(found, function(values[:, None], values[None]))


MODULE = """
import numpy as np
from ptosim.engine.native.kernels import apply

def scaled(values):
    return values * 2, 0

def run():
    print(apply(scaled)(np.full(8, 4.0))[0][0])
"""


@pytest.fixture
def python(tmp_path):
    (tmp_path / "made_up.py").write_text(MODULE)

    def run(code="", **settings):
        usual = {"PTOSIM_CACHE": str(tmp_path / "cache"), "PTOSIM_TIER": "compiled"}
        return subprocess.check_output(
            [sys.executable, "-c", f"import made_up, pathlib\n{code}\nmade_up.run()"],
            cwd=tmp_path,
            env=os.environ | usual | settings,
            text=True,
            stderr=subprocess.STDOUT,
        )

    return run


def test_a_kernel_that_changes_on_disk_poisons_nothing(python):
    pull = "p = pathlib.Path('made_up.py'); p.write_text(p.read_text().replace('* 2', '* 2.5'))"
    assert python(pull) == "8.0\n"
    assert python() == "10.0\n"


def test_a_second_folder_is_read_and_a_damaged_file_is_made_again(python, tmp_path):
    python()
    (file,) = tmp_path.glob("cache/*.o")
    both = f"{tmp_path / 'own'}{os.pathsep}{file.parent}"
    assert python(PTOSIM_CACHE=both) == "8.0\n" and not (tmp_path / "own").exists()
    whole = file.read_bytes()
    file.write_bytes(whole[:200])
    assert python(PTOSIM_CACHE=both) == "8.0\n"
    assert (tmp_path / "own" / file.name).read_bytes() == whole


@pytest.fixture(params=[Tier.python, Tier.compiled])
def either_tier(request, monkeypatch):
    monkeypatch.setattr(routines, "_FEWEST_TAKEN", 0)
    with forced(request.param):
        yield


def stably_ordered(keys):
    return sorted(range(len(keys)), key=keys.__getitem__)


@pytest.mark.parametrize("width", [1, 2, 3, 5, 17, 32, 33, 63, 64])
def test_sorts_and_merges_of_any_length(width, either_tier):
    keys = np.random.default_rng(width).integers(-8, 8, (19, 130), np.int32) << 28
    assert routines.order_groups(keys, width).tolist() == [
        [place for n in range(0, 130, width) for place in stably_ordered(row[n : n + width])]
        for row in keys.tolist()
    ]
    halves = sorted(keys[0, :width]) + sorted(keys[0, width:70])
    assert routines.order_merged(np.array([halves]), width).tolist() == [stably_ordered(halves)]


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.uint32, np.uint64])
def test_rows_are_taken_and_put_within_their_table(dtype, either_tier):
    table, rows = np.array([[1, 2, 3], [4, 5, 255]], dtype), np.uint16([[1, 0], [1, 1]])
    assert routines.take(table, rows + 4).tolist() == [[255, 5], [255, 255]]
    assert routines.take_rows(table, rows).tolist() == [[4, 2], [4, 5]]
    assert routines.put_rows(table[:, 1:], rows, 3).tolist() == [[0, 3], [5, 255], [0, 0]]
    with pytest.raises(IndexError):
        routines.take_rows(table, rows + 1)
    with pytest.raises(IndexError):
        routines.put_rows(table[:, 1:], rows, 1)


def halved_if_large(values):
    large = values > 100
    return seldom(large, lambda: seldom(values > 200, 0, values >> 1), values), seldom(large, 1, 0)


@pytest.mark.parametrize("length", [1, 9, 37])
def test_a_rare_case_is_met_in_any_lane(length, either_tier):
    for place in range(length):
        for value, result, flag in (100, 100, 0), (102, 51, 1), (201, 0, 1):
            given, expected = list(range(length)), list(range(length))
            given[place], expected[place] = value, result
            found, flags = apply(halved_if_large)(np.int32(given))
            assert (found.tolist(), flags) == (expected, flag)


def test_values_are_counted_up_to_each_bin(either_tier):
    values = np.random.default_rng(0).integers(0, 22, (3, 45), np.uint32)
    assert routines.count_up_to(values, 21).tolist() == [
        [sum(value <= most for value in row) for most in range(21)] for row in values.tolist()
    ]


@pytest.mark.parametrize("wrong", [None, 0, 1, 2, 3])
def test_a_folds_guess_changes_no_result(wrong):
    def guess(start, steps):
        totals = np.vstack([start, steps]).cumsum(0)
        if wrong is not None:
            totals[wrong] += 100
        return totals

    def add(total, step):
        return total + step, np.where(total > 50, 1, 0)

    totals, flags = fold(add, guess=guess)(np.int64([1, 2]), np.int64([[1, 2], [3, 4], [5, 6]]))
    assert (totals.tolist(), flags) == ([10, 14], 0)


def test_an_arrays_address_is_the_one_that_numpy_gives():
    whole = np.arange(24).reshape(4, 6)
    for view in whole, whole.T[1:, ::-1], np.broadcast_to(whole[2], (3, 6)):
        assert address_of(view) == view.ctypes.data
    assert address_of(whole[1:].data) == whole.ctypes.data + 48
