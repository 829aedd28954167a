"""The one API, through each of the three transports."""

import pickle

import ml_dtypes
import numpy as np
import pytest

import ptosim.client
from ptosim.client import FaultError, RequestError, connect

SORT = "TSORT <FP32, LB0=4>, t#1, ->u<128B>, ->u<128B>"
ROW = np.float32([[3, 1, 2, 0]])
DTYPES = {
    "FP64": np.float64, "FP32": np.float32, "FP16": np.float16, "BF16": ml_dtypes.bfloat16,
    "E4M3": ml_dtypes.float8_e4m3fn, "E5M2": ml_dtypes.float8_e5m2,
    "E8M0": ml_dtypes.float8_e8m0fnu, "S64": np.int64, "S8": np.int8, "U64": np.uint64,
}  # fmt: skip


def test_every_public_name_exists():
    assert all(getattr(ptosim.client, name).__name__ == name for name in ptosim.client.__all__)


def test_arrays_keep_their_type_and_every_bit(session):
    noise = np.random.default_rng(1).integers(0, 256, (3, 40), np.uint8)
    for name, dtype in DTYPES.items():
        info = session.allocate(noise.view(dtype))
        back = session.read(info)
        assert (info.data_type, back.dtype, back.tobytes()) == (name, dtype, noise.tobytes())
        session.write(info, noise[::-1].view(dtype))
        assert session.read(info).tobytes() == noise[::-1].tobytes()


def test_four_bit_types_have_an_element_each(session):
    for dtype in ml_dtypes.int4, ml_dtypes.float4_e2m1fn:
        tile = session.tile(session.allocate(np.array([[-6, 1, 3], [4, -2, 0]], dtype)))
        assert tile.array.dtype == dtype
        assert tile.values.tolist() == tile.array.astype(int).tolist() == [[-6, 1, 3], [4, -2, 0]]


def test_another_dtype_holds_values(session):
    info = session.allocate([1, 2.5], "bf16")
    assert session.tile(info).bits.tolist() == [[0x3F80, 0x4020]]
    session.write(info, np.array([4, -0.5], ml_dtypes.float8_e5m2))
    assert session.tile(info).bits.tolist() == [[0x4080, 0xBF00]]
    assert session.read(session.allocate(np.array([1, 2], ">i2"))).tolist() == [[1, 2]]
    assert session.read(session.allocate([True, False])).dtype == bool


def test_undefined_elements_are_masked(session):
    given = np.ma.masked_array(np.float16([[1, 2], [3, 4]]), [[0, 1], [0, 0]])
    tile = session.tile(session.allocate(given))
    assert tile.array.tolist() == tile.values.tolist() == [[1, None], [3, 4]]
    with pytest.raises(ValueError, match="undefined"):
        np.asarray(tile)
    assert session.read(session.allocate(data_type="U8", valid_rows=1, valid_columns=2)).mask.all()


def test_each_form_of_program(client, session):
    words = client.assemble(SORT + "\nBSTOP")
    code = b"".join(bytes.fromhex(word.removeprefix("0x"))[::-1] for word in words)
    bindings = [
        {"source0": "t#1", "destination_hand": "U", "destination_size": 128},
        {"destination_hand": "U", "destination_size": 128},
    ]
    record = {"op": "TSORT", "data_type": "FP32", "lb0": 4, "tile_bindings": bindings}
    for program in SORT, words, code, [record], client.disassemble(code):
        session.reset()
        session.allocate(ROW)
        values, indices = session.run(program).bundles[0].destinations
        assert session.read(values).tolist() == [[0, 1, 2, 3]]
        assert session.read(indices).tolist() == [[3, 1, 2, 0]]
    assert session.bind(record) is None
    assert session.commit(trace=True).bundles[0].trace.runs[0].sources[0].tile.valid_columns == 4


def test_direct_instruction_and_query(session):
    source, result = session.allocate(ROW), session.allocate(ROW)
    operands = {"destination0": result, "source0": source, "scalar0": np.float32(0.5)}
    assert session.execute("TMULS", operands).fault is None
    assert session.read(result).tolist() == [[1.5, 0.5, 1, 0]]
    answer = session.query("nonzero", tile=source)
    assert not answer and answer.cause.element == [0, 3]
    with pytest.raises(TypeError, match=r"np.float32\(2.0\)"):  # as bits, 2 is a denormal
        session.execute("TMULS", operands | {"scalar0": 2.0})


def test_numpys_integers_and_dtypes_and_the_isas_names(session):
    info = session.allocate([1, 2], np.float16, columns=np.int64(2))
    binding = {"source0": np.uint8(info.index), "destination_size": 128}
    session.run(
        [{"op": "TNEG", "data_type": "FP16", "lb0": np.int64(2), "tile_bindings": [binding]}]
    )
    session.write_memory(0, session.read(session.tile("t#1")))
    assert session.read_memory(0, 2, "fp16").tolist() == [-1, -2]
    assert session.read_memory(0, 4, "U8").tolist() == [0, 0xBC, 0, 0xC0]


def test_what_has_no_plain_bytes_stays_out_of_memory(session):
    nibbles, masked = np.ones(2, ml_dtypes.int4), np.ma.masked_equal(ROW, 0)
    for contents in [1, 2], 1, "text", np.array([1, None]), nibbles, masked:
        with pytest.raises(TypeError):
            session.write_memory(0, contents)
    assert not session.read_memory(0, 16).any()


def test_a_dropped_bundle_does_not_run(client, session):
    session.allocate(ROW)
    session.run(client.assemble(SORT))
    session.drop_bundle()
    assert session.commit().fault.rule == "header.no-bundle"


def test_a_fault_reads_well(session):
    session.allocate(ROW)
    text = "// <b>\r\nTSORT <FP32, LB0=65>, t#1, ->u<128B>, ->u<128B> // <script>"
    with pytest.raises(FaultError) as raised:
        session.run(text)
    fault = pickle.loads(pickle.dumps(raised.value)).fault
    assert str(raised.value).startswith("TileLegality[schema.dimension]: ")
    assert "at line 2: TSORT <FP32, LB0=65>" in str(fault)
    assert "&lt;script&gt;" in fault._repr_html_() and "<script" not in fault._repr_html_()
    assert session.last_fault().rule == session.dispatch(text).fault.rule == "schema.dimension"
    session.clear_fault()
    assert session.last_fault() is None


def test_each_pe_and_shared_tiles(session):
    session.write_gprs(a0=-1, a1=np.float32(1), pe=2)
    assert session.read_gprs(pe=2) == session.read_gprs() | {"a0": 2**64 - 1, "a1": 0x3F800000}
    info = session.allocate(ROW)
    session.write(info, 2 * ROW, pe=3)
    assert [session.read(info, pe=pe)[0, 0] for pe in range(4)] == [3, 3, 3, 6]
    shared = session.allocate(ROW, shared_id=5)
    assert session.read(shared).tolist() == session.read("S5").tolist() == ROW.tolist()
    assert [each.shared_id for each in session.tiles().shared_tiles] == [5]


def test_memory_beyond_grpcs_default_message_size(session):
    words = np.arange(5 << 18, dtype=np.uint32).reshape(5, -1)
    session.write_memory(1 << 63, words)
    assert np.array_equal(session.read_memory(1 << 63, words.shape, np.uint32), words)


def test_life_cycle(client):
    with client.create_session(tile_lifetime="recycle") as session:
        session.allocate(ROW)
        with session.fork() as fork:
            session.release("t#1")
            assert client.get_session(fork.id).read("t#1").tolist() == ROW.tolist()
            assert fork.id in [each.id for each in client.list_sessions()]
    with pytest.raises(RequestError) as raised:
        session.tiles()
    assert raised.value.reason == "SESSION_NOT_FOUND"


def test_refusals_are_alike_on_every_transport(client, session):
    for call, reason, field in [
        (lambda: session.allocate(ROW, layuot="NZ"), "INVALID_ARGUMENT", "layuot"),
        (lambda: session.allocate(ROW, "FP33"), "INVALID_ARGUMENT", "data_type"),
        (lambda: session.allocate([300], "U8"), "INVALID_ARGUMENT", "data[0][0]"),
        (lambda: session.read("u#2"), "TILE_NOT_FOUND", "index"),
        (lambda: session.run("TSROT"), "INVALID_ASSEMBLY", "assembly"),
        (lambda: client.rule("no such?#"), "RULE_NOT_FOUND", "id"),
    ]:
        with pytest.raises(RequestError) as raised:
            call()
        assert (raised.value.reason, raised.value.detail.field) == (reason, field)


def test_reference(client):
    (tsort,) = (each for each in client.operations() if each.name == "TSORT")
    assert set(tsort.rules) < {rule.id for rule in client.rules()}
    assert client.rule("tmrgsort.unsorted").code == "TileLegality"


def test_a_tile_in_a_notebook_is_small():
    values = np.ma.masked_equal(np.arange(64 * 256, dtype=np.float32).reshape(64, 256), 1)
    values[0, 0] = np.nan
    session = connect().create_session()
    html = session.tile(session.allocate(values))._repr_html_()
    assert "FP32 64×256" in html and "<td>nan</td><td>·</td><td>2</td>" in html
    assert html.count("<circle") == 1 and html.count("<rect") == 32 * 64 - 1


@pytest.mark.parametrize("dtype", [">f4", "<f4"])
def test_memory_is_little_endian_whatever_the_arrays_order(session, dtype):
    session.write_memory(0, np.array([1, -2], dtype))
    assert session.read_memory(0, 8).tobytes().hex() == "0000803f000000c0"
    found = session.read_memory(0, 2, dtype)
    assert (found.tolist(), found.dtype) == ([1, -2], dtype)


def test_upgrade(client):
    (finding,) = client.upgrade("BSTART.SFU TSORT, FP32", to_isa="0.58.6").findings
    assert (finding.line, finding.kind, finding.change) == (1, "assembly", "retired-operations")
