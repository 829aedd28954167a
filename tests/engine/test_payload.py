"""What the specification finds in a payload: a predicate's packed bytes, and extended signs."""

import numpy as np
import pytest

from ptosim.engine.isa.controls import Axis
from ptosim.engine.isa.layouts import StorageKind
from ptosim.engine.ops import queries
from tests.engine.driver import Driver

BYTES = np.zeros((16, 8), "u1")
BYTES[:2] = np.arange(0xA1, 0xB1).reshape(2, 8)
BITS = np.array([[byte >> bit & 1 for bit in range(8)] for byte in range(0xA1, 0xB1)], "u1")
"""TilePredicateBitFromInfo: these bits have that payload."""


def predicate(driver, bits):
    return driver.tile("U8", bits, storage_kind=StorageKind.Predicate, rows=16, columns=8)


def held(driver, register):
    return driver.machine.state.tiles[0].registers[register]


def test_tcvt_converts_a_predicates_bytes():
    """SelectedBundleClosedTCVTSchemaLegal and TileOperandsLegal_TCVT pass any storage kind."""
    driver = Driver()
    (result,) = driver.run("TCVT", "U8", [predicate(driver, BITS)], [128], (8, 16))
    assert np.array_equal(driver.read(result), BYTES)


@pytest.mark.parametrize("op", ["TCVT", "GMOV", "TNOT", "TLOAD", "MGATHER", "MGATHER_CAS"])
def test_elements_stored_in_a_predicate_are_its_bits(op):
    """TileInfoWithLogicalElement writes the payload that TilePredicateBitFromInfo reads."""
    driver = Driver()
    driver.machine.state.memory.write(0, BYTES.tobytes())
    data, places = (
        driver.tile("U8", BYTES),
        driver.tile("U8", np.arange(128, dtype="u1").reshape(16, 8)),
    )
    operands = {
        "TNOT": {"source0": predicate(driver, 1 - BITS)},
        "TLOAD": {"scalar0": 8},
        "MGATHER": {"source0": places},
        "MGATHER_CAS": {"source0": places, "source1": data, "source2": data},
    }.get(op, {"source0": data})
    result = predicate(driver, np.zeros_like(BITS))
    assert driver.direct(op, destination0=result, **operands) is None
    assert np.array_equal(driver.read(result), BITS)


def test_tload_keeps_the_bytes_that_lie_in_a_predicates_padding():
    """TLOAD writes elements 0 and 1 of the first row, which are the bits of rows 0 and 1."""
    driver = Driver()
    result = predicate(driver, np.ones((4, 2), "u1"))
    driver.machine.state.memory.write(0, b"\1\2")
    assert driver.direct("TLOAD", destination0=result) is None
    assert driver.read(result).tolist() == [[1, 0], [0, 1], [1, 1], [1, 1]]


def test_gmov_copies_a_predicate_to_a_predicate():
    driver = Driver()
    source, result = predicate(driver, BITS[:, :3]), predicate(driver, 1 - BITS[:, :3])
    assert driver.direct("GMOV", destination0=result, source0=source) is None
    assert np.array_equal(driver.read(result), BITS[:, :3])


def test_queries_read_a_predicates_bytes():
    """The four functions of allocation-capacity.asl use TileReadLogicalElement."""
    driver = Driver()
    ones = held(driver, predicate(driver, np.ones((1, 8), "u1")))  # 255, then seven zeros
    assert queries.nonzero(ones).element == (0, 1)
    assert queries.index_within(ones, 255).actual == "255"
    assert queries.index_within(ones, 256) is None
    assert queries.byte_offset_within(ones, ones).actual == "255"
    assert queries.broadcast_nonzero(Axis.Column, ones, ones).element == (0, 1)
    second = held(driver, predicate(driver, np.uint8([[0, 1]])))  # its first byte is 2
    assert queries.broadcast_nonzero(Axis.Row, ones, second) is None


@pytest.mark.parametrize(("data_type", "dtype"), [("S8", "i1"), ("S16", "i2"), ("S32", "i4")])
def test_a_negative_index_is_out_of_range(data_type, dtype):
    """TileIndexPayloadWithin takes UInt of a word that TLOAD has sign-extended."""
    driver = Driver()
    indices = held(driver, driver.tile(data_type, np.array([[4, -4]], dtype)))
    source = held(driver, driver.tile("U8", np.zeros((256, 256), "u1")))
    for fault in (
        queries.index_within(indices, 1 << 32),
        queries.byte_offset_within(indices, source),
    ):
        assert (fault.element, fault.actual) == ((0, 1), "-4")


def test_a_four_bit_index_is_not_extended():
    """PackedTileElementFromWord."""
    driver = Driver()
    assert queries.index_within(held(driver, driver.tile("S4X2", np.uint8([[15]]))), 16) is None
