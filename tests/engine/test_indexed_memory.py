"""The MGATHER and MSCATTER forms and TPREFETCH, against loops over the lanes."""

import numpy as np
import pytest

from ptosim.engine.isa.commands import DataAttributes
from ptosim.engine.isa.controls import Pad
from ptosim.engine.isa.layouts import StorageKind
from tests.engine.driver import Driver

END = 1 << 64
SHAPE, LB = (64, 256), (256, 64)
REACH = 50_000
PREDICATE = {"storage_kind": StorageKind.Predicate, "capacity_bytes": 16384}


@pytest.fixture
def rng():
    return np.random.default_rng(3)


@pytest.mark.parametrize("masked", [False, True])
@pytest.mark.parametrize("base", [0, 0x7F12_3456_0004])
def test_full_tiles_gather_and_scatter_around_a_base(rng, base, masked):
    driver, table = Driver(), rng.integers(0, 1 << 32, 2 * REACH, "u4")
    memory, start = driver.machine.state.memory, (base - 4 * REACH) % END
    memory.write(start, table.tobytes())
    places = rng.integers(-REACH, REACH, SHAPE, "i4")
    active = rng.random(SHAPE) < (0.5 if masked else 1)
    # An inactive lane is not probed, so it may be misaligned.
    selectors = [driver.tile("S32", 4 * places + ~active)]
    if masked:
        selectors.append(driver.tile("U8", active.view("u1"), **PREDICATE))
    suffix, pad = "_MASK" * masked, [DataAttributes(pad_value=Pad.Max)]

    (tile,) = driver.run("MGATHER" + suffix, "U32", selectors, [65536], LB, [base], pad)
    assert np.array_equal(driver.read(tile), np.where(active, table[REACH + places], 2**32 - 1))

    driver.release(tile)
    values = rng.integers(0, 1 << 32, SHAPE, "u4")
    driver.run("MSCATTER" + suffix, "U32", [driver.tile("U32", values), *selectors], (), LB, [base])
    for place, value in zip(places[active].tolist(), values[active].tolist(), strict=True):
        table[REACH + place] = value
    assert memory.read(start, table.nbytes) == table.tobytes()
    (access,) = driver.steps[-1].runs[0].accesses
    assert sum(length for _, length in access.ranges()) == 4 * len(set(places[active].tolist()))


@pytest.mark.parametrize(
    ("index_type", "bits", "displacement"),
    [
        ("S4X2", np.uint8(0xE), -2),
        ("U4X2", np.uint8(0xE), 14),
        ("S8", np.uint8(0x80), -128),
        ("U16", np.uint16(0xFFFE), 0xFFFE),
        ("U32", np.uint32(1 << 31), 1 << 31),
        ("S64", np.int64(-(1 << 62)), -(1 << 62)),
        ("U64", np.uint64(END - 2), -2),
    ],
)
def test_a_displacement_extends_as_its_type_says(index_type, bits, displacement):
    driver = Driver()
    indices = driver.tile(index_type, np.array([[bits, 0]], bits.dtype))
    source, result = (driver.tile("U16", np.array([pair], "u2")) for pair in ([5, 6], [0, 0]))
    assert driver.direct("MSCATTER", source0=source, source1=indices, address=64) is None
    memory = driver.machine.state.memory
    assert memory.read((64 + displacement) % END, 2) == b"\5\0"
    assert len(memory.pages) <= 2
    assert driver.direct("MGATHER", destination0=result, source0=indices, address=64) is None
    assert driver.read(result).tolist() == [[5, 6]]


@pytest.mark.parametrize(
    ("addresses", "values"), [(1, 2), (1, 5000), (7, 3), (3000, 2), (1 << 20, 2), (1, "chain")]
)
def test_compare_and_swap_runs_lane_after_lane(rng, addresses, values):
    driver = Driver()
    offsets = 4 * rng.integers(0, addresses, SHAPE, "u4")
    if values == "chain":
        wanted = np.arange(offsets.size, dtype="u4").reshape(SHAPE)
        new = wanted + 1
    else:
        wanted, new = rng.integers(0, values, (2, *SHAPE), "u4")
    model, seen = {}, []
    for offset, old, value in np.stack([offsets, wanted, new], -1).reshape(-1, 3).tolist():
        seen.append(model.setdefault(offset, 0))
        if seen[-1] == old:
            model[offset] = value

    sources = [driver.tile("U32", each) for each in (offsets, wanted, new)]
    (tile,) = driver.run("MGATHER_CAS", "U32", sources, [65536], LB, [4096])
    assert driver.read(tile).ravel().tolist() == seen
    words = np.frombuffer(driver.machine.state.memory.read(4096, 4 * addresses), "u4")
    assert {offset: words[offset // 4] for offset in model} == model


@pytest.mark.parametrize(
    ("offsets", "code", "element", "address"),
    [
        ([[0, 4], [4100, 2]], "DataPage", (1, 0), 4100),
        ([[0, 4098], [4100, 0]], "DataAlignment", (0, 1), 4098),
        ([[0, 4], [8, -4]], "DataPage", (1, 1), END - 4),
    ],
)
def test_the_first_bad_lane_faults_and_nothing_is_stored(offsets, code, element, address):
    driver = Driver(memory_bytes=4096)
    indices = driver.tile("S32", np.array(offsets, "i4"))
    zeros, ones = (driver.tile("U32", np.full((2, 2), value, "u4")) for value in (0, 1))
    for fault in (
        driver.fault("MSCATTER", "U32", [ones, indices], (), (2, 2), [0]),
        driver.fault("MGATHER_CAS", "U32", [indices, zeros, ones], [128], (2, 2), [0]),
    ):
        assert (fault.rule.code.name, fault.element, fault.address) == (code, element, address)
    assert not driver.machine.state.memory.pages


@pytest.mark.parametrize("shape", [(0, 2), (2, 0)])
def test_no_lanes_touch_nothing(shape):
    driver = Driver()
    tile = driver.tile("U32", np.zeros(shape, "u4"))
    assert driver.direct("TLOAD", destination0=tile) is None  # which marks it defined
    sources = {"source0": tile, "source1": tile}
    assert driver.direct("MSCATTER", **sources, address=1) is None
    assert driver.direct("MGATHER_CAS", destination0=tile, **sources, source2=tile) is None
    assert not driver.machine.state.memory.pages


@pytest.mark.parametrize(
    ("data_type", "address", "stride", "outcome"),
    [
        ("FP32", 4096 - 4 * 38, 10, None),
        ("FP32", 4096 - 4 * 37, 10, ("DataPage", (3, 7), 4096)),
        ("FP32", 400, -10, None),
        ("FP32", 2, 8, ("DataAlignment", (0, 0), 2)),
        ("U4X2", 4096 - 18, 9, None),
        ("U4X2", 4096 - 17, 9, ("DataPage", (3, 7), 4096)),
        ("U4X2", 64, -2, ("DataPage", (1, 0), 64 + 2**63 - 1)),
    ],
)
def test_a_prefetch_probes_another_pes_rectangle(data_type, address, stride, outcome):
    driver = Driver(memory_bytes=4096)
    driver.set_gprs({2: address, 3: stride}, pe=2)
    fault = driver.fault("TPREFETCH", data_type, lb=(8, 4), scalars=(0, 8))
    assert (fault and (fault.rule.code.name, fault.element, fault.address)) == outcome
    assert fault is None or "PE2" in fault.message


def test_a_prefetch_records_its_bytes_and_needs_a_bundle():
    driver = Driver()
    driver.run("TPREFETCH", "U4X2", lb=(4, 2), scalars=(100, 21))
    ranges = [each for access in driver.steps[-1].runs[0].accesses for each in access.ranges()]
    assert {a + n for a, length in ranges for n in range(length)} == {100, 101, 110, 111, 112}
    assert driver.direct("TPREFETCH").rule.id == "tprefetch.direct"
