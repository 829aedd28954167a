"""Names, lifetime and capacity."""

import numpy as np
import pytest

from ptosim.engine.isa.registers import Hand, Relative, SourceField
from ptosim.engine.state.fault import Trap
from ptosim.engine.state.options import TileLifetime, TileNames
from tests.engine.driver import Driver


def one(value):
    return np.uint8([[value]])


def joined(driver, *names):
    (result,) = driver.run("TCONCAT", "U8", names, [128])
    return driver.read(result).tolist()[0]


def test_relative_names_count_back_from_the_newest_and_close_gaps():
    driver = Driver()
    registers = [driver.tile("U8", one(value)) for value in (10, 20, 30)]
    assert joined(driver, SourceField(0), SourceField(2)) == [30, 10]
    driver.release(registers[1])
    assert joined(driver, Relative.parse("t#2"), Relative.parse("U#1")) == [10, 30, 10]
    assert driver.tile("U8", one(40)) == registers[1]
    assert joined(driver, SourceField(0), SourceField(1)) == [40, 30]
    assert driver.fault("TCONCAT", "U8", [0, SourceField(3)], [128]).rule.id == "name.no-tile"


def test_absolute_names_are_register_numbers_but_a_relative_name_stays_one():
    driver = Driver(tile_names=TileNames.absolute)
    for value in 10, 20:
        driver.tile("U8", one(value))
    assert joined(driver, SourceField(0), Relative(Hand.T, 1)) == [10, 20]


def test_a_seventeenth_tile_faults_unless_the_hand_recycles():
    strict, recycling = Driver(), Driver(tile_lifetime=TileLifetime.recycle)
    for driver in strict, recycling:
        for value in range(16):
            driver.tile("U8", one(value), place=Hand.U)
    fault = strict.fault("TCONCAT", "U8", [16, 17], [128])
    assert fault.rule.code.name == "TileAllocation"
    assert "recycle" in fault.message
    oldest = Relative(Hand.U, 16)
    assert joined(recycling, oldest, oldest) == [0, 0]
    assert joined(recycling, oldest, Relative(Hand.U, 1)) == [1, 0, 0]
    assert recycling.used == [16 * 128] * 4


def test_each_pe_has_its_own_pool():
    driver = Driver()
    for mask in 0b1000, 0b1000, 0b1100, 0b1111:
        driver.tile("U16", np.uint16([[1]]), capacity_bytes=65536, pe_mask=mask)
    assert driver.used == [262144, 131072, 65536, 65536]
    with pytest.raises(Trap, match="PE0"):
        driver.tile("U8", one(0), pe_mask=0b1001)
    assert driver.fault("TCONCAT", "U16", [0, 0], [128], mask=0b0100) is None
    assert (
        driver.fault("TCONCAT", "U16", [0, 0], [128], mask=0b1100).rule.id == "allocation.pool-full"
    )


def test_a_pe_that_does_not_run_needs_room_for_the_result():
    driver = Driver()
    small = driver.tile("U8", one(1), pe_mask=0b1000)
    for _ in range(4):
        driver.tile("U16", np.uint16([[1]]), capacity_bytes=65536, pe_mask=0b0010)
    fault = driver.fault("TCONCAT", "U8", [small, small], [128])
    assert (fault.rule.id, fault.pe) == ("allocation.pool-full", 2)
    assert driver.used == [128, 0, 262144, 0]


def test_a_pe_that_is_out_of_step_names_the_result_in_its_own_way():
    driver = Driver()
    for value in 1, 2:
        driver.tile("U8", one(value), place=Hand.U)
    files = driver.machine.state.tiles
    files[3].release(16)
    assert joined(driver, 17, 17) == [2, 2]
    assert [file.ages[Hand.U.number] for file in files] == [*[(18, 17, 16)] * 3, (16, 17)]
    assert driver.read(16, pe=3).tolist() == [[2, 2]]


def test_a_fork_goes_its_own_way():
    driver, other = Driver(), Driver()
    driver.tile("U8", one(1))
    driver.machine.state.memory.write(1 << 40, b"old")
    other.machine = driver.machine.fork()
    joined(other, 0, 0)
    other.set_gprs({2: 5})
    other.machine.state.memory.write(1 << 40, b"new")
    driver.machine.state.memory.write((1 << 40) + 3, b"er")
    assert driver.machine.state.tiles[0].allocated() == [0]
    assert driver.machine.state.scalars[0].gprs[2] == 0
    assert [each.machine.state.memory.read(1 << 40, 5) for each in (driver, other)] == [
        b"older",
        b"new\0\0",
    ]
