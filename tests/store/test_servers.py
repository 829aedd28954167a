"""Real servers over a store: restarts, workers, and a client whose replies go missing."""

import os
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from ptosim.client import connect
from ptosim.client.errors import unavailable
from ptosim.client.transports.http import HttpTransport
from tests.deploy.lab import until
from tests.server import Server, workers_of
from tests.service.programs import BROKEN_SORT, SORT, sortable
from tests.service.wire import Rest, Session, Unary

ADD = "C.BSTART.STD\naddi a0, 1, ->a0"


def test_the_default_store_keeps_what_was_acknowledged_through_kill_9(tmp_path):
    default = {"PTOSIM_STORE": "", "XDG_STATE_HOME": str(tmp_path)}
    with Server(**default) as server, Rest(server) as rest:
        session = sortable(rest)
        rest.headers["Idempotency-Key"] = "first"
        session.write_memory(address=3, data=b"kept")
        rest.headers.clear()
        session.write_memory(address=3, data=b"K")
        session.dispatch(bundles=[SORT, BROKEN_SORT], request_id="second")
        session.bind_bundle(bundle=SORT)
        before = session.state()
        server.process.kill()
    assert (tmp_path / "ptosim/store.db").stat().st_mode & 0o777 == 0o600
    with Server(**default) as server, Rest(server) as rest, Unary(server) as rpc:
        again = Session(rpc, session.id)
        again.write_memory(address=3, data=b"kept", request_id="first")
        assert again.dispatch(bundles=[SORT, BROKEN_SORT], request_id="second")["fault"]
        assert Session(rest, session.id).state() == before


def test_the_client_retries_and_each_call_applies_once(server, monkeypatch):
    call, attempts = HttpTransport.call, []

    def losing_every_other_reply(transport, method, request):
        reply = call(transport, method, request)
        attempts.append(reply)
        if len(attempts) % 2:
            raise unavailable(server.url, "the reply was lost")
        return reply

    monkeypatch.setattr(HttpTransport, "call", losing_every_other_reply)
    with connect(server.url) as client, client.create_session(idle_seconds=50) as session:
        session.run(ADD)
        session.share("Bo")
        session.set_expiry(70)
        assert (session.info.readers, session.info.idle_seconds) == (["bo"], 70)
        with client.import_session(session.export()) as copy:
            assert copy.read_gprs()["a0"] == 1
    assert attempts[::2] == attempts[1::2]


def add(server, session_id, transport):
    with transport(server) as api:
        for _ in range(3):
            api.dispatch(session_id=session_id, assembly=ADD)


def test_workers_share_ports_sessions_and_metrics(tmp_path):
    with Server("--workers=2", f"--store=sqlite:///{tmp_path}/db") as server, Rest(server) as rest:
        session = rest.session()
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(add, [server] * 16, [session.id] * 16, [Rest, Unary] * 8))
        assert session.read_gprs()["gprs"]["a0"] == 48
        counted = b'ptosim_call_seconds_count{method="Dispatch",outcome="OK"} 48.0'
        assert counted in rest.request("GET", "/metrics")
        server.process.terminate()
        assert server.process.wait(30) == 0
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(server.http.split(":"))


@pytest.mark.full
def test_a_worker_that_dies_is_replaced_and_none_outlives_its_supervisor(store):
    with Server("--workers=2", "--store", store) as server:
        session, first = connect(server.url).create_session(), workers_of(server)
        assert len(first) == 2
        for worker in first:
            os.kill(worker, signal.SIGKILL)
        session.run(ADD)
        while len(workers_of(server) - first) < 2:
            time.sleep(0.1)
        assert session.read_gprs()["a0"] == 1
        server.process.kill()
        assert server.process.stdout.read() == ""  # which ends once every worker has


@pytest.mark.full
def test_a_worker_that_cannot_start_is_tried_again_while_the_others_serve(postgres, tmp_path):
    with (
        (log := tmp_path / "log").open("w") as stderr,
        Server("--workers=2", "--store", postgres.new_store(), stderr=stderr) as server,
    ):
        session = connect(server.url).create_session()
        victim, survivor = workers_of(server)
        postgres.stop()
        try:
            os.kill(victim, signal.SIGKILL)
            until(lambda: log.read_text().count("a worker could not start") >= 2)
            with Rest(server) as rest:
                assert rest.request("GET", "/healthz") == {"status": "ok"}
        finally:
            postgres.start()
        until(lambda: log.read_text().count('"serving"') == 3)
        assert survivor in workers_of(server) and len(workers_of(server)) == 2
        session.run(ADD)
