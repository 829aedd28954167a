"""Execution masks, from 0.59.0."""

import numpy as np
import pytest

from tests.revisions.driver import M16, Later, upstream


@pytest.fixture
def core():
    return Later("0.59.0")


def masked(start, columns, operands, layout=M16, zero=0, inverted=0, own="", rows=1):
    """With the mask in a0."""
    return (
        f"BSTART.TEPL {start};"
        f"B.DATR {layout}.normal, DTYPE_NONE, Null, EQ, RNONE, nosat, {inverted}, {zero};"
        f"B.DIM {columns}, ->lb0; B.DIM {rows}, ->lb1; B.DIM {columns}, ->lb2;"
        f"B.IOT {operands}mask=1111, last, ->u<128B>; B.IOR [{own}a0], [], ExecMaskPresent"
    )


@upstream("0.59.0", "tile-exec-mask-elementwise-001")
def test_inactive_elements_are_not_read(core):
    first = np.array([[True, False]])
    core.put("U32", [1, 0], M16, defined=first)
    core.put("U32", [10, 0], M16, defined=first)
    core.put("U32", [77, 88], M16, "U")
    sources = "t#2.reuse, t#1.reuse, "
    core.set_gprs({2: 1})
    assert core.gives(masked("TADD, U32", 2, sources)) == [[11, 88]]
    core.set_gprs({2: 0})
    assert core.gives(masked("TADD, U32", 2, sources, zero=1)) == [[0, 0]]
    core.set_gprs({2: 1 | 1 << 16})
    core.illegal(masked("TADD, U32", 2, sources))
