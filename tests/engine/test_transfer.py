"""TLOAD, TSTORE and TMOV, against a memory that is a dict of bytes."""

import numpy as np
import pytest

from ptosim.engine.errors import LimitExceeded
from ptosim.engine.isa.commands import DataAttributes
from ptosim.engine.isa.controls import Pad
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import DataLayout, StorageKind
from tests.engine.driver import Driver

END = 1 << 64
FAR = 0x7F12_3456_0000
PLACES = [
    (FAR + 8, 0),
    (FAR + 16376, 40),
    (FAR + 16000, 4000),
    (FAR, 8),
    (FAR, -8),
    (FAR + 24, -5000),
    (END - 16, 56),
    (16, -24),
    (8, 1 << 62),
]


def random_bits(data_type, shape, seed=0):
    data_type = DataType[data_type]
    rng = np.random.default_rng(seed)
    return rng.integers(0, data_type.ones, shape, data_type.carrier, endpoint=True)


@pytest.mark.parametrize("pitch", [256, 257, 1000, 4096])
def test_a_full_tile_is_a_window_of_a_matrix(pitch):
    driver, matrix = Driver(), random_bits("FP32", (70, pitch))
    memory, left = driver.machine.state.memory, pitch - 256
    memory.write(FAR, matrix.tobytes())
    place = FAR + 4 * (3 * pitch + left), 4 * pitch
    (tile,) = driver.run("TLOAD", "FP32", sizes=[65536], lb=(256, 64), scalars=place)
    assert np.array_equal(driver.read(tile), matrix[3:67, left:])

    driver.run("TSTORE", "FP32", [tile], scalars=(FAR, 4 * pitch))
    matrix[:64, :256] = matrix[3:67, left:].copy()
    assert memory.read(FAR, matrix.nbytes) == matrix.tobytes()


@pytest.mark.parametrize(
    ("data_type", "address", "stride"),
    [(data_type, *place) for data_type in ("U4X2", "U8", "FP64") for place in PLACES]
    + [("U4X2", FAR, stride) for stride in (1, -1, 9, -9, 10, -10, 11, -11, 2**63 - 1)],
)
def test_elements_move_one_by_one_in_row_order(data_type, address, stride):
    driver, bits = Driver(), random_bits(data_type, (21, 21))
    memory, width = driver.machine.state.memory, DataType[data_type].bits
    nibbles = {
        (row, column): [
            (2 * (address + row * stride) + column * width // 4 + n) % (2 * END)
            for n in range(width // 4)
        ]
        for row, column in np.ndindex(bits.shape)
    }
    touched = {nibble // 2 for each in nibbles.values() for nibble in each}
    watched = {(byte + near) % END for byte in touched for near in (-1, 0, 1)}
    model = {2 * byte + half: 0xA for byte in watched for half in (0, 1)}
    for byte in watched:
        memory.write(byte, b"\xaa")
    for element, each in nibbles.items():
        model.update({nibble: int(bits[element]) >> 4 * n & 15 for n, nibble in enumerate(each)})

    tile = driver.tile(data_type, bits)
    assert driver.direct("TSTORE", source0=tile, address=address, scalar0=stride) is None
    for byte in watched:
        assert memory.read(byte, 1)[0] == model[2 * byte] | model[2 * byte + 1] << 4
    (access,) = driver.steps[-1].runs[0].accesses
    assert access.kind == "store"
    assert [a + n for a, length in access.ranges() for n in range(length)] == sorted(touched)

    assert driver.direct("TLOAD", destination0=tile, address=address, scalar0=stride) is None
    loaded = driver.read(tile)
    for element, each in nibbles.items():
        assert loaded[element] == sum(model[nibble] << 4 * n for n, nibble in enumerate(each))


@pytest.mark.parametrize(
    ("size", "address", "stride", "code", "element", "at"),
    [
        (END, 2, 32, "DataAlignment", (0, 0), 2),
        (END, 0, 34, "DataAlignment", (1, 0), 34),
        (110, 0, 32, "DataPage", (3, 3), 108),
        (4096, 4080, 34, "DataPage", (0, 4), 4096),
        (4096, 32, -32, "DataPage", (2, 0), END - 32),
        (END - 8, END - 16, 32, "DataPage", (0, 2), END - 8),
        (2, 0, 0, "DataPage", (0, 0), 0),
    ],
)
def test_a_fault_names_its_element_and_stores_nothing(size, address, stride, code, element, at):
    driver = Driver(memory_bytes=size)
    tile = driver.tile("U32", random_bits("U32", (4, 8)))
    for fault in (
        driver.fault("TSTORE", "U32", [tile], scalars=(address, stride)),
        driver.fault("TLOAD", "U32", sizes=[128], lb=(8, 4), scalars=(address, stride)),
    ):
        assert (fault.rule.code.name, fault.element, fault.address) == (code, element, at)
    assert not driver.machine.state.memory.pages


def test_a_store_past_the_limit_changes_nothing():
    driver = Driver()
    driver.machine.state.memory.limit = 1 << 16
    tile = driver.tile("U8", random_bits("U8", (8, 16)))
    with pytest.raises(LimitExceeded):
        driver.direct("TSTORE", source0=tile, scalar0=1 << 20)
    assert not driver.machine.state.memory.pages


def test_a_store_after_a_fork_replaces_only_its_pages():
    driver = Driver()
    memory = driver.machine.state.memory
    memory.write(0, bytes(1 << 16))
    fork = memory.fork()
    driver.direct("TSTORE", source0=driver.tile("U8", np.ones((2, 4), "u1")), scalar0=1 << 15)
    assert [n for n in range(4) if memory.pages[n] is not fork.pages[n]] == [0, 2]
    assert fork.read(0, 1 << 16) == bytes(1 << 16)


def test_a_cube_tile_is_padded_and_goes_back_without_its_padding():
    driver, matrix = Driver(), random_bits("FP16", (125, 255))
    memory = driver.machine.state.memory
    memory.write(0, matrix.tobytes())
    load = DataAttributes(data_layout=DataLayout.ND2M32, pad_value=Pad.Max)
    (tile,) = driver.run("TLOAD", "FP16", sizes=[65536], lb=(255, 125), extra=[load])
    bits, defined = driver.machine.state.tiles[0].registers[tile].physical()
    assert defined.all()
    assert np.array_equal(bits, np.pad(matrix, ((0, 3), (0, 1)), constant_values=0x7BFF))

    store = DataAttributes(data_layout=DataLayout.M322ND)
    driver.run("TSTORE", "FP16", [tile], lb=(255, 125), scalars=(FAR, 510), extra=[store])
    assert memory.read(FAR, 65536) == matrix.tobytes().ljust(65536, b"\0")
    assert driver.direct("TSTORE", source0=tile).rule.id == "operand.cube"


def test_tmov_copies_padding_and_tload_keeps_it():
    driver = Driver()
    (padded,) = driver.run("TLOAD", "U8", sizes=[128], lb=(3, 2, 4))
    tiles = driver.machine.state.tiles[0].registers
    whole = tiles[padded].holding(tiles[padded].descriptor, np.full((32, 4), 7, "u1"))
    (moved,) = driver.run("TMOV", "U8", [driver.machine.allocate(whole, 5)], sizes=[128])
    assert driver.direct("TLOAD", destination0=moved) is None
    expected = np.full((32, 4), 7)
    expected[:2, :3] = 0
    assert np.array_equal(tiles[moved].physical()[0], expected)
    assert tiles[moved].physical()[1].all()


def test_a_predicate_is_stored_as_its_packed_bytes():
    driver, bits = Driver(), np.eye(2, 8, dtype="u1")
    tile = driver.tile("U8", bits, storage_kind=StorageKind.Predicate, rows=2)
    driver.run("TSTORE", "U8", [tile])
    assert driver.machine.state.memory.read(0, 16) == b"\1\2".ljust(16, b"\0")


@pytest.mark.parametrize("shape", [(0, 4), (4, 0)])
def test_an_empty_region_touches_nothing(shape):
    driver = Driver(memory_bytes=16)
    tile = driver.tile("U32", np.zeros(shape, "u4"))
    assert driver.direct("TLOAD", destination0=tile, address=33) is None
    assert driver.direct("TSTORE", source0=tile, address=33) is None
    assert not driver.machine.state.memory.pages
