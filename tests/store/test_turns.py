"""A reserved turn lasts as long as the call that has it, and hardly longer than its process."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from ptosim.service.lab import turns
from tests.deploy.lab import until
from tests.server import Server
from tests.service.programs import SORT_TEXT, sortable
from tests.service.wire import Rest, Session

ADD = "C.BSTART.STD\naddi a0, 1, ->a0"


def test_a_turn_is_renewed_while_it_is_held_and_then_given_up(any_store, replica, monkeypatch):
    monkeypatch.setattr(turns, "LEASE_SECONDS", 0.6)
    api = replica(any_store)
    sessions, session_id = api.service.sessions, api.session().id
    with closing(turns.Turn(sessions, session_id)) as turn:
        turn.take(lambda: None)
        time.sleep(0.9)
        assert not sessions.claim(session_id, 1, 0)
    assert sessions.claim(session_id, 1, 0)


@pytest.mark.full
def test_the_turn_of_a_replica_that_is_killed_lapses_in_seconds(store, replica):
    api = replica(store)
    session = sortable(api, tile_lifetime="recycle")

    def claimed():
        return api.service.sessions.database.read("SELECT claim FROM sessions")[0][0]

    def interrupt():
        while not killed.wait(0.1):
            session.clear_fault()

    killed = threading.Event()
    with Server("--store", store) as doomed, Rest(doomed) as rest, ThreadPoolExecutor(2) as pool:
        rest.connection.timeout = 600
        pool.submit(Session(rest, session.id).dispatch, assembly=SORT_TEXT * 20_000)
        interrupting = pool.submit(interrupt)
        try:
            until(claimed, 600)  # the slow call has lost its race, and runs again
        finally:
            doomed.process.kill()
            killed.set()
        assert claimed() <= time.time() + 3
        interrupting.result()
    session.dispatch(assembly=ADD)
    assert session.read_gprs()["gprs"]["a0"] == 1
