"""Nothing that was acknowledged is lost, and nothing is applied in part or twice."""

import errno
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from uuid import uuid4

import psycopg
import pytest
import urllib3

from ptosim.client import RequestError, connect
from tests.deploy.lab import Lab, until
from tests.deploy.load import COUNTERS, STEP, Load, new_session, steps
from tests.postgres import Postgres
from tests.server import Server
from tests.service.wire import Refused, Rest

pytestmark = pytest.mark.full


def status(server, path):
    return urllib3.request("GET", server.url + path, retries=False, timeout=30).status


@pytest.mark.parametrize("end", ["kill", "terminate"])
def test_replicas_end_under_load(postgres, end):
    with Lab(postgres.new_store()) as lab:
        load = Load(lab, lab.token)
        with load.running(lab, retry=True):
            for place in 0, 1, 0, 1:
                load.advance(5)
                getattr(lab.replicas[place].process, end)()
                load.advance(5)
                lab.restart(place)
        assert set(load.surplus(lab)) == {0}
        assert any(writer.unanswered for writer in load.writers)
        print(load.summary())


def test_python_clients_do_not_notice_a_killed_replica(postgres):
    def work(url, counter):
        with connect(url, token=lab.token) as client:
            shared = client.get_session(session.id)
            for _ in range(60):
                shared.run(STEP.format(counter=counter))
                client.create_session().delete()

    with Lab(postgres.new_store()) as lab, connect(lab.url, token=lab.token) as client:
        session = new_session(client)
        with ThreadPoolExecutor() as pool:
            runs = pool.map(work, [lab.url, lab.url, f"grpc://{lab.grpc}"], COUNTERS)
            until(lambda: session.read("t#1")[0, 0] >= 30)
            lab.replicas[0].process.kill()
            list(runs)
        assert steps(session) == dict.fromkeys(COUNTERS, 60)
        assert [each.id for each in client.list_sessions()] == [session.id]


def test_the_database_stops_and_starts(postgres):
    with Lab(postgres.new_store()) as lab:
        load = Load(lab, lab.token)
        with load.running(lab, retry=True):
            for abruptly in False, True, True:
                load.advance(5)
                postgres.stop(abruptly)
                try:
                    for each in lab, *lab.replicas:
                        assert (status(each, "/readyz"), status(each, "/healthz")) == (503, 200)
                finally:
                    postgres.start()
            load.advance(5)
        assert set(load.surplus(lab)) == {0}
        assert status(lab, "/readyz") == 200
        print(load.summary())


@pytest.fixture
def disk():
    """A small file system of the test's own."""
    with tempfile.TemporaryDirectory() as folder:
        mount = ["mount", "-t", "tmpfs", "-o", "size=128m", "ptosim-test", folder]
        if (mounted := subprocess.run(mount, capture_output=True, text=True)).returncode:
            pytest.skip(f"cannot mount a small disk: {mounted.stderr}")
        yield folder
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(disk):
    with tempfile.TemporaryFile(dir=disk, buffering=0) as ballast:
        with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
            while True:
                ballast.write(bytes(1 << 16))
        yield


@pytest.fixture(params=["sqlite", "postgresql"])
def small_store(request, disk, monkeypatch):
    if request.param == "sqlite":
        yield f"sqlite:///{disk}/store.db"
        return
    request.getfixturevalue("postgres")  # which skips where it is not installed
    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "tempdir", disk)
        database = Postgres()
    with database:
        # Like any that has run for a while, it has files of its write-ahead log to use again.
        with psycopg.connect(database.url(), autocommit=True) as connection:
            for statement in 2 * ["CHECKPOINT", "SELECT pg_switch_wal()"] + ["CHECKPOINT"]:
                connection.execute(statement)
        yield database.url()


def test_a_full_disk(small_store, disk):
    with Server("--store", small_store) as server, connect(server.url, retry_seconds=2) as client:
        load, session = Load(server), client.create_session()
        session.write_memory(0, kept := os.urandom(1 << 20))
        with load.running(server, retry=True):
            load.advance(5)
            with filled(disk):
                with pytest.raises(RequestError, match="store is unavailable") as refused:
                    for _ in range(100):  # until the files' own spare room is used up
                        session.write_memory(0, data := os.urandom(1 << 20))
                        kept = data
                assert refused.value.reason == "UNAVAILABLE"
                assert session.read_memory(0, len(kept)).tobytes() == kept
            load.advance(5)
        server.process.kill()
    with Server("--store", small_store) as server, connect(server.url) as client:
        assert client.get_session(session.id).read_memory(0, len(kept)).tobytes() == kept
        assert set(load.surplus(server)) == {0}
    print(load.summary())


def test_on_a_full_disk_a_server_stays_ready_and_a_deletion_makes_room(small_store, disk):
    def written(session, size, address=0):
        try:
            session.write_memory(address=address, data=os.urandom(size), request_id=uuid4().hex)
        except Refused as refused:
            assert refused.status == 503
            return False
        return True

    with Server("--store", small_store) as server, Rest(server) as rest:
        hoard, other = rest.session(), rest.session()
        assert written(hoard, 6 << 20) and written(other, 0)
        with filled(disk):
            places = count(0, 1 << 20)
            for size in 1 << 18, 1, 0:  # until not even a receipt fits
                while written(hoard, size, next(places)):
                    pass
            assert status(server, "/readyz") == 200
            assert other.read_memory(address=0, length=1) == b"\0"
            hoard.delete_session(request_id="as the client sends")
            assert written(other, 4 << 20)  # more than PostgreSQL's reserve alone would hold
        if small_store.startswith("postgresql"):
            with psycopg.connect(small_store, autocommit=True) as connection:
                remade = "SELECT to_regclass('ptosim_reserve')"
                until(lambda: connection.execute(remade).fetchone()[0])
