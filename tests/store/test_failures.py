"""A store that is busy, frozen or gone fails calls cleanly, and then serves again."""

import os
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from ptosim.client import connect
from ptosim.service.store import postgresql
from ptosim.service.store.postgresql import Disconnected
from ptosim.service.wire.errors import Reason, ServiceError
from tests.server import Server
from tests.service.wire import Refused, Rest, Unary

ADD = "C.BSTART.STD\naddi a0, 1, ->a0"


@pytest.mark.parametrize("applied", [False, True])
def test_a_commit_whose_answer_is_lost_is_settled_by_a_retry(
    postgres, replica, monkeypatch, applied
):
    session, run = replica(postgres.new_store()).session(), postgresql._Connection.run

    def losing(connection, statement, *parameters):
        rows = run(connection, statement, *parameters) if applied or statement != "COMMIT" else []
        if statement == "COMMIT":
            raise Disconnected("lost")
        return rows

    with monkeypatch.context() as patch, pytest.raises(ServiceError, match="may have been applied"):
        patch.setattr(postgresql._Connection, "run", losing)
        session.dispatch(assembly=ADD, request_id="once")
    assert session.read_gprs()["gprs"]["a0"] == applied
    session.dispatch(assembly=ADD, request_id="once")
    assert session.read_gprs()["gprs"]["a0"] == 1


def test_a_frozen_postgresql_times_out_and_a_closed_connection_goes_unnoticed(postgres, replica):
    api = replica(postgres.new_store(), store_timeout_seconds=1)
    session, database = api.session(), api.service.sessions.database

    def backends():
        """The pool lends its connections in turn."""
        return {database.read("SELECT pg_backend_pid()")[0][0] for _ in range(10)}

    for backend in (frozen := backends()):
        os.kill(backend, signal.SIGSTOP)
    try:
        with pytest.raises(ServiceError) as refused:
            session.read_gprs()
    finally:
        for backend in frozen:
            os.kill(backend, signal.SIGCONT)
    assert refused.value.reason is Reason.UNAVAILABLE
    other = replica(postgres.new_store()).service.sessions.database
    for backend in backends():
        other.read("SELECT pg_terminate_backend(?::int)", backend)
    assert session.dispatch(assembly=ADD)["fault"] is None


def test_a_locked_sqlite_holds_up_no_read(tmp_path):
    flags = f"--store=sqlite:///{tmp_path}/db", "--store-timeout-seconds=1"
    with Server(*flags) as server, Rest(server) as writer, Rest(server) as reader:
        blocked, other = writer.session(), reader.session()
        holder = sqlite3.connect(tmp_path / "db", isolation_level=None)
        holder.execute("BEGIN IMMEDIATE")
        with ThreadPoolExecutor(1) as pool:
            writing, answered = pool.submit(blocked.dispatch, assembly=ADD), 0
            while not writing.done():
                answered += bool(other.read_gprs())
        assert writing.exception().status == 503
        assert answered > 15
        holder.close()
        blocked.dispatch(assembly=ADD)
        assert blocked.read_gprs()["gprs"]["a0"] == 1


def test_while_postgresql_is_down_a_server_says_so_and_a_client_waits(postgres, tmp_path):
    with (
        (tmp_path / "log").open("w") as log,
        Server("--store", postgres.new_store(), stderr=log) as server,
        Rest(server) as rest,
        Unary(server) as rpc,
        ThreadPoolExecutor(1) as pool,
    ):
        health = health_pb2_grpc.HealthStub(rpc.channel).Watch(
            health_pb2.HealthCheckRequest(), timeout=60
        )
        session = connect(f"grpc://{server.grpc}").create_session()
        assert next(health).status == health_pb2.HealthCheckResponse.SERVING
        postgres.stop(abruptly=True)
        try:
            retried = pool.submit(session.run, ADD)
            with pytest.raises(Refused, match=r"503.*UNAVAILABLE"):
                rest.request("GET", "/readyz")
            with pytest.raises(Refused, match="UNAVAILABLE"):
                rpc.read_gprs(session_id=session.id)
            assert next(health).status == health_pb2.HealthCheckResponse.NOT_SERVING
            assert '"store is not ready", "cause": "' in (tmp_path / "log").read_text()
            assert rest.request("GET", "/healthz") and not retried.done()
        finally:
            postgres.start()
        retried.result()
        assert next(health).status == health_pb2.HealthCheckResponse.SERVING
        assert session.read_gprs()["a0"] == 1
        assert rest.request("GET", "/readyz") == {"status": "ok"}
