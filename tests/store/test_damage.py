"""A session whose stored bytes have changed is never served, and harms nothing else."""

import pytest

from ptosim.service.wire.errors import Reason, ServiceError
from tests.service.wire import Session
from tests.store.states import count

ROT = {
    "a payload's bytes": ("UPDATE payloads SET data = ? WHERE length(data) = 16384", bytes(16384)),
    "a short payload": ("UPDATE payloads SET data = ?", b"\xff"),
}


def run(api, statement, *parameters):
    database = api.service.sessions.database
    return database.write(lambda connection: connection.run(statement, *parameters))


def damage_by_id(api):
    return {each["session_id"]: each["damage"] for each in api.list_sessions()["sessions"]}


def refusal(call, **fields):
    with pytest.raises(ServiceError) as refused:
        call(**fields)
    assert refused.value.reason is Reason.SESSION_DAMAGED
    return str(refused.value)


@pytest.fixture
def api(store, replica):
    return replica(store, cache_bytes=0)


@pytest.fixture
def session(api):
    made = api.session(tile_lifetime="recycle")
    made.write_memory(address=0, data=b"sound")
    made.allocate_tile(data_type="U8", values=[[7]])
    made.write_gprs(gprs={"a0": 12345})
    return made


@pytest.mark.parametrize("rot", ROT)
def test_a_damaged_payload_is_named_and_a_sound_export_mends_it(api, session, rot):
    export, bystander = session.export_session(), api.session()
    run(api, *ROT[rot])
    assert "memory/0: its bytes have changed" in refusal(session.read_memory, address=0, length=1)
    for call in session.fork_session, session.export_session, session.clear_fault:
        refusal(call)
    info = session.get_session()
    assert (info["tile_lifetime"], info["damage"]) == (
        "recycle",
        "memory/0: its bytes have changed",
    )
    assert damage_by_id(api) == {session.id: info["damage"], bystander.id: None}
    copy = Session(api, api.import_session(data=export)["session_id"])
    assert set(damage_by_id(api).values()) == {None}
    for each in copy, session:
        assert (each.read_memory(address=0, length=5), each.values("t#1")) == (b"sound", [[7]])


def test_a_reset_keeps_the_options_and_lets_go_of_the_damage(api, session):
    run(api, *ROT["a short payload"])
    info = session.reset_session()
    assert (info["tile_lifetime"], info["damage"]) == ("recycle", None)
    assert session.read_memory(address=0, length=5) == bytes(5)
    api.service.sweep()
    assert count(api, "payloads") == 0
    assert run(api, "SELECT sessions, charge FROM owners") == [(1, 0)]


@pytest.mark.parametrize("kind", ["garbage", "one digit", "garbage in format 1"])
def test_a_damaged_head_is_listed_and_can_be_deleted(api, session, kind):
    ((head, checksum),) = run(api, "SELECT head, checksum FROM sessions")
    assert b"12345" in head
    head = head.replace(b"12345", b"12346") if kind == "one digit" else b"\xff{"
    checksum = None if "format 1" in kind else checksum
    run(api, "UPDATE sessions SET head = ?, checksum = ?", head, checksum)
    bystander = api.session()
    listed = damage_by_id(api)
    assert listed[session.id].startswith("head: ") and listed[bystander.id] is None
    info = session.get_session()
    assert (info["isa"], info["tile_lifetime"], info["damage"]) == ("", "", listed[session.id])
    for call in session.read_gprs, session.reset_session:
        assert refusal(call).endswith("; delete it")
    session.delete_session()
    assert damage_by_id(api) == {bystander.id: None}
    assert run(api, "SELECT sessions, charge FROM owners") == [(1, 0)]


@pytest.mark.parametrize("column", ["payloads SET data", "sessions SET head"])
def test_text_where_sqlite_should_have_bytes_is_damage_too(tmp_path, replica, column):
    api = replica(f"sqlite:///{tmp_path}/db", cache_bytes=0)
    (session := api.session()).write_memory(address=0, data=b"x")
    run(api, f"UPDATE {column} = CAST(x'ff00' AS TEXT)")
    assert session.get_session()["damage"]
    session.delete_session()
