"""Storing, sharing a store, retrying, quotas and expiry, with services in this process."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from ptosim.service.lab.method import Access
from ptosim.service.methods import METHODS
from ptosim.service.store import writes
from ptosim.service.wire.errors import Reason, ServiceError
from tests.service.programs import BROKEN_SORT, SORT, SORT_TEXT, sortable
from tests.service.wire import InProcess, Session
from tests.store.states import count, dump, everything, exported, machine_of

ADD = "C.BSTART.STD\naddi a0, 1, ->a0"


@pytest.fixture
def later(monkeypatch):
    """Moves the wall clock on."""

    def skip(seconds):
        now = time.time
        monkeypatch.setattr(time, "time", lambda: now() + seconds)

    return skip


def test_replicas_that_take_turns_agree_with_one_memory(store, replica):
    rng, data = random.Random(1), exported(everything())
    model, *apis = replica("memory"), replica(store), replica(store), replica(store, cache_bytes=0)
    ids = [api.import_session(data=data)["session_id"] for api in (model, apis[0])]

    def step():
        name, address = rng.choice([2, 5, 16, 48, "t#1", "S1", "S7"]), rng.randrange(1 << 17)
        return rng.choice(
            [
                ("allocate_tile", {"data_type": "FP32", "values": [[address, 1, None, 0]]}),
                ("allocate_tile", {"data_type": "FP32", "values": [[address, 1, 2, 0]]}),
                ("allocate_tile", {"shared_id": 7, "data_type": "U8", "values": [[1]]}),
                ("release_tile", {"index": name}),
                ("write_memory", {"address": address, "data": rng.randbytes(9000)}),
                ("dispatch", {"bundles": [SORT, BROKEN_SORT][: rng.randint(1, 2)]}),
                ("dispatch", {"bundles": [SORT], "check_only": True}),
                ("bind_bundle", {"bundle": SORT}),
                (rng.choice(["commit_bundle", "clear_fault", "fork_session"]), {}),
            ]
        )

    for number in range(50):
        key, fields = ("reset_session", {}) if number == 35 else step()
        for side, api in enumerate([model, rng.choice(apis)]):
            try:
                reply = getattr(api, key)(session_id=ids[side], **fields)
                ids[side] = reply.get("session_id", ids[side])
            except ServiceError as error:
                assert error.reason.http_status < 500
        assert dump(machine_of(rng.choice(apis), ids[1])) == dump(machine_of(model, ids[0]))


def test_only_changes_are_written_and_only_orphans_collected(store, replica, monkeypatch):
    api = replica(store)
    session = sortable(api)
    session.write_memory(address=0, data=random.Random(2).randbytes(3 << 14))
    encoded, changed_parts = [], writes.changed_parts
    monkeypatch.setattr(
        writes, "changed_parts", lambda *a: (encoded.append(p[0]) or p for p in changed_parts(*a))
    )
    fork = Session(api, session.fork_session()["session_id"])
    fork.write_memory(address=20_000, data=b"new")
    assert (encoded, count(api, "payloads")) == (["memory/16384"], 5)
    before = fork.state()
    session.delete_session()
    api.service.sweep()
    assert count(api, "payloads") == 4
    assert Session(replica(store), fork.id).state() == before
    fork.delete_session()
    api.service.sweep()
    assert count(api, "payloads") == count(api, "parts") == 0


def test_collection_never_takes_a_payload_that_a_writer_has_taken_up(store, replica):
    writer, collector = replica(store), replica(store).service.sessions
    session = writer.session()

    def write():
        for number in range(30):
            session.write_memory(address=0, data=bytes([number % 2]))
            assert count(writer, "parts JOIN payloads USING (digest)") == 1

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        while not writing.done():
            collector._collector.wanted = True
            collector.collect()
        writing.result()


def test_concurrent_writers_each_apply_once_and_a_slow_one_gets_its_turn(any_store, replica):
    first = replica(any_store)
    apis = [first, *(first if any_store == "memory" else replica(any_store) for _ in range(2))]
    session = sortable(first, tile_lifetime="recycle")

    def hammer(api):
        done = 0
        while not slow.done():
            Session(api, session.id).dispatch(assembly=ADD)
            done += 1
        return done

    with ThreadPoolExecutor(3) as pool:
        slow = pool.submit(session.dispatch, assembly=SORT_TEXT * 200 + ADD)
        total = sum(pool.map(hammer, apis[1:]))
    assert len(slow.result()["bundles"]) == 200
    assert session.read_gprs()["gprs"]["a0"] == total + 1


def test_every_call_that_changes_something_takes_a_request_id():
    creating = {"create_session", "fork_session", "import_session"}
    for method in METHODS:
        changes = method.access is Access.write or method.key in creating
        assert method.changes == changes, method.key


def test_a_request_id_applies_once(any_store, replica, later):
    api = replica(any_store)
    other = api if any_store == "memory" else replica(any_store)
    session = {"session_id": sortable(api, tile_lifetime="recycle").id}
    calls = [
        ("create_session", {}),
        ("fork_session", session),
        ("import_session", {"data": exported(everything())}),
        ("dispatch", session | {"assembly": ADD}),
        ("dispatch", session | {"bundles": [SORT] * 30 + [BROKEN_SORT], "trace": True}),
        ("allocate_tile", session | {"index": 9, "data_type": "U64", "values": [[1 << 63]]}),
        ("write_gprs", session | {"gprs": {"a1": -1}}),
        ("load_program", session | {"program": b"BSTOP // \xff", "with_code": True}),
        ("resume_program", session | {"recent": 1, "pool_use": True}),
        ("delete_session", session),
    ]
    for number, (key, fields) in enumerate(calls):
        with ThreadPoolExecutor(2) as pool:
            sent = {"request_id": str(number), **fields}
            first, second = (pool.submit(getattr(each, key), **sent) for each in (api, other))
        assert first.result() == second.result() == getattr(other, key)(**sent)
        if key == "write_gprs":
            assert first.result()["gprs"]["a0"] == 1
    assert len(api.list_sessions()["sessions"]) == 3
    with pytest.raises(ServiceError) as refused:
        other.create_session(request_id="0", tile_names="absolute")
    assert refused.value.reason is Reason.REQUEST_ID_REUSED
    assert InProcess(api.service, "bo").create_session(request_id="0")["owner"] == "bo"
    later(901)
    api.service.sweep()
    assert api.create_session(request_id="0", tile_names="absolute")["tile_names"] == "absolute"


def test_quotas_are_each_owners_own(any_store, replica):
    api = replica(any_store, max_sessions=3, max_owner_bytes=3 << 14)
    session, other = api.session(), api.session()
    session.write_memory(address=0, data=bytes(2 << 14))
    other.write_memory(address=0, data=b"x")
    last = api.session()
    for limit, call in [
        ("max_sessions", api.create_session),
        ("max_owner_bytes", lambda: other.write_memory(address=1 << 14, data=b"x")),
        ("max_owner_bytes", lambda: other.allocate_tile(data_type="U8", values=[[1]])),
        ("max_owner_bytes", lambda: last.delete_session() or session.fork_session()),
    ]:
        with pytest.raises(ServiceError) as refused:
            call()
        assert (refused.value.reason, refused.value.error.limit) == (Reason.QUOTA_EXCEEDED, limit)
    assert other.read_memory(address=1 << 14, length=1) == b"\0"
    InProcess(api.service, "bo").session().write_memory(address=0, data=bytes(3 << 14))
    session.reset_session()
    other.fork_session()


def test_receipts_have_a_quota_which_no_deletion_meets(store, replica, later):
    api, other = (replica(store, max_receipt_bytes=1000) for _ in range(2))
    session = api.session()
    with pytest.raises(ServiceError) as refused:
        for number in range(11):
            session.write_memory(address=0, data=bytes([number]), request_id=str(number))
    error = refused.value.error
    assert (error.reason, error.limit) == ("QUOTA_EXCEEDED", "max_receipt_bytes")
    assert session.read_memory(address=0, length=1) == bytes([number - 1])
    session.write_memory(address=0, data=b"\0", request_id="0")  # a repeat is still answered
    other.service.sweep()
    with pytest.raises(ServiceError, match="max_receipt_bytes"):
        other.create_session(request_id="on another replica")
    InProcess(api.service, "bo").create_session(request_id="of another owner")
    session.delete_session(request_id="deleting")
    later(901)
    api.service.sweep()
    api.create_session(request_id="once the old ones have gone")


def test_use_puts_off_expiry_which_the_owner_sees_and_sets(any_store, replica, later):
    api = replica(any_store, idle_seconds=1000, max_sessions=3)
    used, idle, kept = api.session(), api.session(idle_seconds=500), api.session()
    first = used.get_session()["expire_time"]
    assert first > idle.get_session()["expire_time"]
    assert kept.set_expiry(idle_seconds=0)["expire_time"] is None
    for _ in range(3):
        later(999)
        assert used.get_session()["expire_time"] > first
    with pytest.raises(ServiceError, match="no session"):
        idle.get_session()
    assert len(api.list_sessions()["sessions"]) == 2
    api.create_session()  # in the room that the expired one had
    later(2000)
    api.service.sweep()
    assert api.service.sessions.resident()[0] == 1
    assert kept.get_session()["idle_seconds"] == 0


def test_another_replica_finds_and_lists_a_sessions_name_and_date(store, replica):
    first, second = replica(store), replica(store)
    session = first.session(name="before")
    info = session.update_session(name="after ?")
    assert info["create_time"]
    assert second.list_sessions()["sessions"] == [info]
    assert second.get_session(session_id=session.id) == info


def test_sessions_leave_ram_and_come_back(store, replica):
    api = replica(store, cache_bytes=100_000)
    sessions = [api.session() for _ in range(12)]
    for number, session in enumerate(sessions):
        session.write_memory(address=0, data=bytes([number]))
    resident, size = api.service.sessions.resident()
    assert 0 < resident * 16384 < size <= 100_000
    assert b"".join(each.read_memory(address=0, length=1) for each in sessions) == bytes(range(12))
