"""Elementwise operations, reductions and expansions from 0.58.6."""

import pytest

from tests.revisions.driver import M32, Later, upstream


@upstream("0.59.0", "tile-bound-unary-sfu-owner-domain-002")
@pytest.mark.parametrize("name", ["TLOG", "TRECIP", "TSQRT", "TRSQRT", "TEXP"])
def test_the_types_of_the_special_functions(name):
    for data_type in "FP64", "FP32", "FP16", "BF16", "TF32", "HF32", "E4M3", "E5M2":
        core, text = Later("0.59.0"), f"{name} <Row=1, Col=1, {data_type}>, t#1, ->u<128B>"
        core.put(data_type, [0])
        legal = name == "TEXP" or data_type in ("FP64", "FP32", "FP16", "BF16")
        assert (core.attempt(text) is None) == legal, data_type


@upstream("0.58.7", "tile-fault-reduction-cube-geometry-002")
def test_a_row_reduction_has_its_sources_physical_columns():
    core = Later("0.58.7")
    source = core.put("U8", [[1] * 16], M32, columns=16)
    destination = core.put("U8", [[0]], M32, columns=4)
    assert core.direct("TROWSUM", destination0=destination, source0=source)
