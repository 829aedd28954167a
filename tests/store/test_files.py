"""An SQLite store whose files go missing, or cannot grow."""

import os
import resource
import shutil
import time

import pytest

from ptosim.service.wire.errors import ServiceError
from tests.deploy.lab import until
from tests.server import Server
from tests.service.wire import Refused, Rest, Session


def test_a_server_whose_file_is_deleted_says_so(tmp_path):
    with (
        (tmp_path / "log").open("w") as log,
        Server(f"--store=sqlite:///{tmp_path}/db", stderr=log) as server,
        Rest(server) as rest,
    ):
        session = rest.session()
        (tmp_path / "db").unlink()
        for call in (
            lambda: session.write_memory(address=0, data=b"lost"),
            rest.create_session,
            lambda: rest.request("GET", "/readyz"),
            session.read_gprs,
        ):
            with pytest.raises(Refused, match=r"503.*UNAVAILABLE"):
                call()
        until(lambda: '"store is not ready"' in (tmp_path / "log").read_text())
    assert "db has been deleted or replaced" in (tmp_path / "log").read_text()


@pytest.mark.parametrize("name", ["db", "db-wal", "db-shm"])
@pytest.mark.parametrize("replaced", [False, True])
def test_no_write_is_taken_while_any_file_is_away(tmp_path, replica, name, replaced):
    api = replica(f"sqlite:///{tmp_path}/db")
    session = api.session()
    time.sleep(0.06)  # from now on, a write looks at the files only if their folder has changed
    session.write_memory(address=1, data=b"x")
    (tmp_path / name).rename(tmp_path / "away")
    if replaced:
        shutil.copy(tmp_path / "away", tmp_path / name)
    for call in lambda: session.write_memory(address=0, data=b"x"), api.service.sessions.probe:
        with pytest.raises(ServiceError, match="unavailable; nothing changed"):
            call()
    (tmp_path / "away").replace(tmp_path / name)
    api.service.sessions.probe()
    assert session.read_memory(address=0, length=1) == b"\0"
    session.write_memory(address=0, data=b"x")


def test_a_store_that_cannot_grow_is_read_and_emptied_and_then_written_again(tmp_path):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (3 << 20, usual[1]))
    try:
        server = Server(f"--store=sqlite:///{tmp_path}/db")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    with server, Rest(server) as rest:
        kept, hoard = rest.session(), rest.session()
        kept.write_memory(address=0, data=b"kept")
        for size in 1 << 18, 1 << 14:
            with pytest.raises(Refused, match=r"503") as refused:
                for number in range(1, 100):
                    hoard.write_memory(address=number * size * size, data=os.urandom(size))
        assert rest.request("GET", "/readyz") == {"status": "ok"}
        assert kept.read_memory(address=0, length=4) == b"kept"
        hoard.delete_session(request_id="as the client sends")
        assert "nothing changed. It is full: delete sessions" in refused.value.error["message"]
        until(lambda: b"ptosim_store_writable 0.0" in rest.request("GET", "/metrics"))
        kept.write_memory(address=4, data=(data := os.urandom(1 << 20)))
        until(lambda: b"ptosim_store_writable 1.0" in rest.request("GET", "/metrics"))
        server.process.kill()
    with Server(f"--store=sqlite:///{tmp_path}/db") as server, Rest(server) as rest:
        assert Session(rest, kept.id).read_memory(address=0, length=4 + len(data)) == b"kept" + data
