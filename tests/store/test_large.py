"""Large changes hold no one up, and small changes cost no more in a large session."""

import random
import time
import tracemalloc

import pytest

from ptosim.service.store import writes
from ptosim.service.wire.errors import ServiceError
from tests.service.wire import InProcess, Session
from tests.store.states import count

PAGE = 1 << 14
DATA = random.Random(0).randbytes(10 * PAGE)


@pytest.fixture
def between(monkeypatch):
    """Makes ten pages a large change, and gives a way to act between its transactions."""
    monkeypatch.setattr(writes, "_BYTES_AT_ONCE", 2 * PAGE)
    monkeypatch.setattr(writes, "_PARTS_AT_ONCE", 3)

    def act(api, action):
        database = api.service.sessions.database
        write = database.write_aside
        monkeypatch.setattr(database, "write_aside", lambda *a, **k: (write(*a, **k), action()))

    return act


def test_others_write_and_sweep_while_a_large_change_is_stored_unseen(store, replica, between):
    api, other = replica(store), replica(store)
    session, small, seen = api.session(), InProcess(other.service, "bo").session(), []

    def meanwhile():
        small.write_memory(address=0, data=bytes([len(seen)]))
        other.service.sweep()
        seen.append(Session(other, session.id).read_memory(address=0, length=len(DATA)))

    between(api, meanwhile)
    session.write_memory(address=0, data=DATA)
    assert seen == [bytes(len(DATA))] * 5 + [DATA]
    fork = Session(other, other.fork_session(session_id=session.id)["session_id"])
    session.reset_session()
    assert Session(replica(store), fork.id).read_memory(address=0, length=len(DATA)) == DATA
    assert Session(other, session.id).read_memory(address=0, length=len(DATA)) == bytes(len(DATA))
    assert count(api, "drafts") == 0


def test_a_draft_that_is_swept_as_abandoned_is_made_again(store, replica, between, monkeypatch):
    api, other, now = replica(store), replica(store), time.time
    session, left = api.session(), []

    def stall():
        if not left:
            monkeypatch.setattr(time, "time", lambda: now() + 601)
            other.service.sweep()
            left.append(count(other, "drafts") + count(other, "payloads"))

    between(api, stall)
    session.write_memory(address=0, data=DATA)
    assert left == [0]
    assert Session(other, session.id).read_memory(address=0, length=len(DATA)) == DATA


def test_a_large_change_past_the_quota_stores_nothing(store, replica, between):
    api = replica(store, max_owner_bytes=9 * PAGE)
    with pytest.raises(ServiceError, match="max_owner_bytes"):
        api.session().write_memory(address=0, data=DATA)
    assert count(api, "payloads") == 0


@pytest.mark.parametrize("behind", [1, 10, 100])
def test_a_replica_catches_up_from_any_distance(tmp_path, replica, behind):
    api, other = (replica(f"sqlite:///{tmp_path}/db") for _ in range(2))
    session = api.session()
    session.allocate_tile(data_type="U8", values=[[1]])
    late = Session(other, session.id)
    assert late.values("t#1") == [[1]]
    session.release_tile(index="t#1")
    for number in range(behind):
        session.write_memory(address=number * PAGE, data=b"x")
    assert late.read_memory(address=0, length=behind * PAGE)[::PAGE] == b"x" * behind
    assert late.list_tiles()["tiles"] == []


def test_a_small_write_takes_no_more_in_a_large_session(tmp_path, replica):
    """Allocation stands in for time: a copy or a listing of the parts would show in it."""
    apis = [replica(f"sqlite:///{tmp_path}/db") for _ in range(2)]

    def peak(pages):
        session_id = apis[0].session().id
        apis[0].write_memory(session_id=session_id, address=0, data=bytes(pages * PAGE))
        peaks = []
        for number, api in enumerate(apis * 3):  # each has to catch up with the other
            tracemalloc.start()
            api.write_memory(session_id=session_id, address=0, data=bytes([number + 1]) * 4)
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
        return min(peaks)

    assert peak(2000) < peak(1) + 20_000
