import ml_dtypes
import numpy as np
import pytest

from ptosim.client import Program, TileType, connect

ONE = TileType("U64", 1, 1)


@pytest.fixture
def session():
    return connect().create_session(tile_lifetime="recycle")


def test_any_constant_reaches_its_register(session):
    edges = [(1 << n) + d for n in (0, 12, 24, 31, 32, 43, 44, 63) for d in (-1, 0, 1)]
    rng = np.random.default_rng(0)
    words = rng.choice(np.array([*edges, -1, -4096, 0x1234_5678_9ABC_DEF0], object), 200).tolist()
    program = Program()
    for number, word in enumerate(words):
        one = TileType("S64" if word < 0 else "U64", 1, 1)
        program.TSTORE(program.TEXPANDS(word, out=one), 8 * number)
    session.run(program)
    assert session.read_memory(0, 200, np.uint64).tolist() == [word % 2**64 for word in words]


@pytest.mark.parametrize(
    "two", [2, 2.0, np.float64(2), np.float32(2), np.float16(2), np.uint16(0x4000)]
)
def test_a_scalar_is_a_value_unless_its_type_says_bits(session, two):
    session.allocate(np.float16([1, 3]))
    program = Program()
    doubled = program.TMULS(program.existing("t#1", TileType("FP16", 1, 2)), two)
    session.run(program)
    assert session.read(doubled).tolist() == [[2, 6]]


@pytest.mark.parametrize(("data_type", "number"), [("U8", 300), ("S8", 128), ("FP16", -1e30)])
def test_a_scalar_out_of_range_is_refused(data_type, number):
    with pytest.raises(ValueError, match="outside the range"):
        Program().TEXPANDS(number, out=TileType(data_type, 1, 1))


def test_a_tile_that_has_lost_its_name_is_refused():
    program = Program()
    first = program.TEXPANDS(0, out=ONE)
    for _ in range(16):
        program.TNOT(first)
    with pytest.raises(ValueError, match="quieter hand"):
        program.TNOT(first)
    with pytest.raises(AttributeError, match="TNTO"):
        program.TNTO(first)


def test_another_programs_tile_is_refused(session):
    for tile in Program().TEXPANDS(0, out=ONE), session.allocate(np.uint64([1])):
        with pytest.raises(TypeError, match="existing"):
            Program().TNOT(tile)


def test_constants_keep_out_of_the_registers_that_the_program_names(session):
    session.write_memory(0x1000, np.uint64([7]))
    session.write_gprs(x0=0x2000, x2=0x3000)
    program = Program()
    loaded = program.TLOAD(0x1000, out=ONE)
    program.TSTORE(loaded, "x0")
    program.TSTORE(loaded, ("X2", 8))
    session.run(program)
    assert [session.read_memory(at, 1, np.uint64) for at in (0x2000, 0x3008)] == [7, 7]
    program.TSTORE(loaded, "x1")
    with pytest.raises(ValueError, match=r"needs 2 of x0..x3"):
        str(program)


def test_a_widened_tile_keeps_the_physical_shape_of_its_source(session):
    values = np.arange(20).astype(ml_dtypes.bfloat16)
    session.write_memory(0, values)
    program = Program()
    wide = program.TCVT(program.TLOAD(0, out=TileType("BF16", 1, 20)), out=TileType("FP32", 1, 20))
    doubled = program.TADD(wide, wide)
    session.run(program)
    assert session.read(doubled).tolist() == [list(range(0, 40, 2))]


def test_offsets_go_in_dimensions_and_a_window_that_they_cannot_give_is_refused():
    program = Program()
    tile = program.TLOAD(0, out=TileType("FP32", 64, 64))
    program.TEXTRACT(tile, 16, 32, out=TileType("FP32", 32, 16))
    assert str(program).endswith("TEXTRACT <LB0=16, LB1=32, LB2=16, FP32>, t#1, ->t<2KB>\n")
    with pytest.raises(ValueError, match=r"cannot give 64×32 here.* makes it 32×64.*execute"):
        program.TEXTRACT(tile, 0, 32, out=TileType("FP32", 64, 32))
    with pytest.raises(TypeError, match="row_offset, column_offset"):
        program.TEXTRACT(tile, 1, 2, 3)


def test_rows_in_a_register_pass_from_tile_to_tile(session):
    with pytest.raises(ValueError, match=r"valid_rows is in a3.*give capacity_bytes="):
        TileType("BF16", "a3", 100)
    values = np.arange(800, dtype=np.float32).reshape(8, 100)
    session.write_memory(0, values)
    session.write_gprs(a3=5)
    program = Program()
    tile = program.TLOAD(0, out=TileType("FP32", "a3", 100, capacity_bytes=4096))
    shifted = program.TROWEXPANDSUB(tile, program.TROWMIN(tile))
    sums = program.TCOLSUM(shifted)
    assert (shifted.type.valid_rows, sums.type) == ("a3", TileType("FP32", 1, 100))
    session.run(program)
    assert session.read(sums).tolist() == [list(range(0, 500, 5))]


def test_a_layout_is_kept_or_converted_as_the_types_say(session):
    values = np.arange(64, dtype=np.float32).reshape(8, 8)
    session.write_memory(0, values)
    program = Program()
    moved = program.TMOV(program.TLOAD(0, out=TileType("FP32", 8, 8, "ColumnMajor")))
    rows = program.TCVT(moved, out=TileType("S32", 8, 8))
    session.run(program)
    assert [session.tile(each).info.layout for each in (moved, rows)] == ["ColumnMajor", "RowMajor"]
    assert session.read(rows).tolist() == values.tolist()
