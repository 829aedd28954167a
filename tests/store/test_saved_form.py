"""Everything in a machine is saved, and only a sound file is taken back."""

import gzip
import random
import re

import pytest

from ptosim.engine.revisions import NAMES
from ptosim.engine.state import memory, pages
from ptosim.service.store.saved.export import read_file
from ptosim.service.wire.errors import Reason, ServiceError
from ptosim.service.wire.limits import Limits
from tests.conformance.cases import FILES, load, program, set_up
from tests.service.wire import InProcess, Session
from tests.store.states import TOP, dump, edited, everything, exported, machine_of

SAVED = {
    "Machine": "bundle last_fault options process revision site state waiting",
    "Options": "allow memory_bytes tile_lifetime tile_names",
    "State": "memory queues scalars shared tiles",
    "TileFile": "ages generations liveness options pe pool_bytes registers sites used",
    "SharedFile": "generations liveness options pool_bytes reserves tiles",
    "Memory": "pages size",
    "ScalarRegisters": "words",
    "Tile": "bits defined descriptor valid",
    "Descriptor": "capacity_bytes columns contents_defined covered data_type feature_map freed"
    " layout location pe_mask predicate_basis rows storage_kind valid_columns valid_rows",
    "LocalGeneration": "covered register",
    "SharedGeneration": "covered parent",
    "SharedTile": "published site tile",
    "Bundle": "commands named_parents paired start",
    "SharedWait": "command shared_id",
    "Fault": "actual address block bundle calls cause command element expected made operand"
    " operation pc pe register rule tag tile",
}


def imported(data):
    return read_file(data, Limits(), lambda: None)


def test_no_state_has_been_added_without_being_saved():
    """If this fails, save the new state in a new format, and add it to `everything` and SAVED."""
    fields = {}
    assert dump(imported(exported(everything()))) == dump(everything(), fields)
    assert {name: fields[name] for name in SAVED} == SAVED


@pytest.mark.parametrize("size", [8, pytest.param(None, marks=pytest.mark.full)])
@pytest.mark.parametrize("name", FILES)
def test_whatever_a_case_leaves_comes_back_the_same(name, size):
    api, cases = InProcess(), [case for case in load(name) if program(case)]
    for case in random.Random(name).sample(cases, size or len(cases)):
        session = set_up(api, case)
        session.dispatch(**program(case))
        copy = api.import_session(data=session.export_session())["session_id"]
        assert dump(machine_of(api, copy)) == dump(machine_of(api, session.id)), case["id"]
        session.delete_session()
        api.delete_session(session_id=copy)


@pytest.mark.parametrize("isa", NAMES)
@pytest.mark.parametrize("data_type", ["E2M1X2", "E1M2X2", "U4X2", "FP16"])
def test_a_tile_of_one_column_comes_back(isa, data_type):
    """Later revisions give some four-bit rows a whole byte, so their tiles have fewer rows."""
    session = (api := InProcess()).session(isa=isa)
    session.allocate_tile(data_type=data_type, columns=1, elements=[[3], [5]])
    session.allocate_tile(data_type=data_type, columns=1, elements=[[3], [5]], shared_id=0)
    copy = api.import_session(data=session.export_session())["session_id"]
    assert dump(machine_of(api, copy)) == dump(machine_of(api, session.id))


@pytest.mark.parametrize("page_bytes", [4096, 65536])
def test_the_file_does_not_depend_on_the_size_of_a_page(page_bytes, monkeypatch):
    data = exported(everything())
    monkeypatch.setattr(memory, "PAGE_BYTES", page_bytes)
    monkeypatch.setattr(pages, "PAGE_BYTES", page_bytes)
    monkeypatch.setattr(memory, "LAST_PAGE", (1 << 64) // page_bytes - 1)
    monkeypatch.setattr(pages, "ZEROS", memoryview(bytes(page_bytes)))
    monkeypatch.setattr(memory, "_cached_pieces", memory._all_pieces)
    again = exported(imported(data))
    monkeypatch.undo()
    assert imported(again).state.memory.read(TOP, 4) == b"last"
    assert imported(again).state.memory.read(0, 4) == b"\1\0\2\0"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"session 2", b"session 3", "format 3, from a newer ptosim"),
        (b"ptosim-session", b"something", "does not begin"),
        (b'"0.58.5"', b'"0.99.0"', "follows ISA 0.99.0"),
        (b'"gprs":[0,', b'"gprs":[1,', "register zero"),
        (b'"gprs":[0,', b'"gprs":[', "gprs"),
        (b"[[6,4,3,2,5]", b"[[6,4,3,2,2]", "one name"),
        (b"[[6,4,3,2,5],[16]", b"[[6,4,3,2,16],[5]", "another's tile"),
        (b'"covered":"1"', b'"covered":"7"', "past its end"),
        (b'"published":[1]', b'"published":[9]', "missing"),
        (b'{"7":"1"}', b"{}", "parents and generations"),
        (b'"latched":[3,4,5,6]', b'"latched":[3]', "latches 4"),
        (b'{"word":"0xd0211181"},', b"", "open bundle"),
        (b"operand.undefined", b"no.such-rule", "no rule"),
        (b":18446744073709551615", b":4095", "past the end of memory"),
        (b"tile/2", b"tile/64", "no part has such a name"),
        (b"tile/2", b"tile/3", "given twice"),
        (b"memory/0", b"memory/1", "no part has such a name"),
        (b'"rows":16', b'"rows":17', "tile/2"),
        (b'"valid_rows":4', b'"valid_rows":5', "saved_shape"),
        (b'"capacity_bytes":128', b'"capacity_bytes":131072', "capacity_bytes"),
        (b'"saved_shape":[4,4]', b'"saved_shape":[65535,65535]', "fewer bytes"),
        (b'[2,2],"defined":"none"', b'[65535,65535],"defined":"none"', "saved_shape"),
        (b'"by_pe":[0,0,0,0]', b'"by_pe":[0,0,0,1]', "by_pe"),
        (b'"stride_width":1', b'"stride_width":0', "stride_width"),
        (b"\1\0\1\0\1\0\1\0", b"\2\0\1\0\1\0\1\0", "too wide"),
        (b"\1\0\0\0\3\0", b"\1\0\2\0\3\0", "undefined element"),
        (b'"contents_defined":false', b'"contents_defined":true', "contents_defined"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_breaks_an_assumption_is_refused_with_the_cause(old, new, cause):
    api = InProcess()
    with pytest.raises(ServiceError, match=cause) as refused:
        api.import_session(data=edited(everything(), old, new))
    assert (refused.value.reason, refused.value.error.field) == (Reason.INVALID_ARGUMENT, "data")
    assert api.list_sessions()["sessions"] == []


def test_tiles_that_overfill_a_pool_are_refused():
    api = InProcess()
    session = api.session()
    session.allocate_tile(data_type="U8", valid_rows=256, valid_columns=256)
    machine = machine_of(api, session.id).fork()
    for register in range(1, 5):
        machine.state.tiles[2].push(register, machine.state.tiles[2].registers[0])
    with pytest.raises(ServiceError, match="overfill"):
        api.import_session(data=exported(machine))


def test_nothing_is_inflated_past_the_limits(replica):
    head = b"\n".join(gzip.decompress(exported(everything())).split(b"\n")[:2]) + b"\n"
    blocks = b"".join(b"memory/%d 16384\n%b" % (n << 14, bytes(16384)) for n in range(9))
    api = replica("memory", max_memory_bytes=8 << 14, max_body_bytes=1000)
    for data, cause in [
        (head + blocks, "max_memory_bytes"),
        (head + b"tile/0 99999999999\n" + bytes(1 << 20), "larger than any"),
        (b"ptosim-session 1\n" + b" " * (1 << 20), "head"),
    ]:
        with pytest.raises(ServiceError, match=cause):
            api.import_session(data=gzip.compress(data, 1))
    session = api.session()
    session.write_memory(address=0, data=random.Random(0).randbytes(2000))
    with pytest.raises(ServiceError, match="max_body_bytes"):
        session.export_session()


@pytest.mark.parametrize("rounds", [100, pytest.param(10_000, marks=pytest.mark.full)])
def test_a_damaged_file_is_refused_or_else_gives_a_session_that_works(rounds):
    rng, api, packed = random.Random(5), InProcess(), exported(everything())
    plain, accepted = gzip.decompress(packed), 0
    digits = [found.start() for found in re.finditer(rb"[0-9]", plain)]
    for cut in 0, 1, 10, len(packed) // 2, len(packed) - 1:
        with pytest.raises(ServiceError, match="not a sound session file"):
            api.import_session(data=packed[:cut])
    for _ in range(rounds):
        data = bytearray(plain)
        data[rng.choice(digits)] = rng.choice(b"0123456789")
        try:
            session = Session(api, api.import_session(data=gzip.compress(data, 1))["session_id"])
        except ServiceError as error:
            assert error.reason is Reason.INVALID_ARGUMENT
            continue
        accepted += 1
        for tile in session.list_tiles()["tiles"]:
            session.get_tile(index=tile["index"], elements=True)
        session.get_bundle(), session.get_fault(), session.commit_bundle()
        session.delete_session()
    assert 0 < accepted < rounds
