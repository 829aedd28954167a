"""Stores and files of every format open. The files in formats/ are never made again."""

import gzip
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from ptosim.service.store import BadStore, migrations, open_database
from ptosim.service.wire.errors import ServiceError
from tests.service.wire import InProcess, Session
from tests.store.states import TOP, assemble, local_writer, machine_of, shared_writer

FORMATS = Path(__file__).with_name("formats")
TOKEN = "a token for the tests"


def check_everything(session):
    """What the program in `states.everything` left, when format 1 was current."""

    def elements(index, pe=0):
        return session.get_tile(index=index, elements=True, pe=pe)["elements"]

    assert session.get_session()["tile_lifetime"] == "recycle"
    assert session.read_memory(address=TOP, length=4) == b"last"
    assert [session.read_gprs(pe=pe)["gprs"]["a0"] for pe in range(4)] == [3, 4, 5, 6]
    assert elements("t#5") == [[1, None, 3], [4, 5, 6]]
    assert elements("t#1") == [[None, None]] * 2
    assert elements("t#2") == [[1, 0] * 4]
    assert session.get_tile(index="t#3")["pe_mask"] == 0b1100
    assert session.get_tile(index="t#4")["feature_map"]["logical_channels"] == 3
    assert [elements("u#1", pe)[0][0] for pe in range(4)] == [3, 4, 5, 6]
    assert (elements("S1")[0][:2], elements("S2")[0][:2]) == ([1, 2], [None, 2])
    fault = session.get_fault()["fault"]
    assert (fault["rule"], fault["element"]) == ("operand.undefined", [0, 1])
    assert fault["bundle"]["op"] == "TSTORE"
    bindings = session.get_bundle()["bundle"]["tile_bindings"]
    assert (bindings[1]["source0"], bindings[1]["source1"]) == (5, "t#2")
    machine = machine_of(session.caller, session.id)
    assert [machine.bundle.dimension(0, pe) for pe in range(4)] == [4, 5, 6, 7]
    assert machine.waiting == (9, 3)
    assert [machine.state.shared.published(number) for number in (1, 2)] == [True, False]
    session.drop_bundle()
    session.dispatch(assembly="C.BSTART.STD\nadd t#1, u#1, ->a2", pe=2)
    assert session.read_gprs(pe=2)["gprs"]["a2"] == (5 + 8) + (5 + 9)
    last = assemble(1, last=True)
    assert not session.dispatch(assembly="\n".join(local_writer(8, last)))["fault"]
    assert elements("n#1") == [[7] * 8] * 8 + [[8] * 8] * 8
    assert not session.dispatch(assembly="\n".join(shared_writer(last)))["fault"]
    assert [row[0] for row in elements("S7")[::8]] == [1, 1]


def test_a_file_of_format_1_imports(any_store, replica):
    api = replica(any_store, cache_bytes=0)
    made = api.import_session(data=(FORMATS / "1.ptosim").read_bytes())
    check_everything(Session(api, made["session_id"]))


def test_a_store_of_format_1_opens(tmp_path, replica):
    (tmp_path / "db").write_bytes(gzip.decompress((FORMATS / "1.db.gz").read_bytes()))
    check_store(replica(f"sqlite:///{tmp_path}/db").service)


def check_store(service):
    assert service.sessions.owner_of(TOKEN) == "ada"
    (shared,) = InProcess(service, "bo").list_sessions()["sessions"]
    assert (shared["owner"], shared["expire_time"]) == ("ada", None)
    session = Session(InProcess(service, "ada"), shared["session_id"])
    assert session.share_session(readers=["bo"], request_id="1") == shared | {"read_only": False}
    with pytest.raises(ServiceError, match="different request"):
        session.share_session(readers=[], request_id="1")
    check_everything(session)


def test_the_rows_of_format_1_open_on_postgresql(postgres, tmp_path, replica, monkeypatch):
    (tmp_path / "db").write_bytes(gzip.decompress((FORMATS / "1.db.gz").read_bytes()))
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "MIGRATIONS", migrations.MIGRATIONS[:1])
        open_database(store := postgres.new_store(), 5).close()
    with closing(sqlite3.connect(tmp_path / "db")) as source, psycopg.connect(store) as target:
        for table in "sessions", "payloads", "parts", "owners", "receipts", "tokens":
            for row in source.execute(f"SELECT * FROM {table}"):
                target.execute(f"INSERT INTO {table} VALUES ({','.join(['%s'] * len(row))})", row)
    check_store(replica(store).service)


def test_a_migration_applies_once_and_in_full_or_not_at_all(store, replica, monkeypatch):
    old = replica(store)
    session, first = old.session(), migrations.MIGRATIONS[:]
    step = ("ALTER TABLE sessions ADD COLUMN note TEXT",)
    monkeypatch.setattr(migrations, "MIGRATIONS", [*first, (*step, "SELECT nonsense")])
    with pytest.raises(BadStore, match="nonsense"):
        open_database(store, 5)
    old.service.sessions.probe()
    monkeypatch.setattr(migrations, "MIGRATIONS", [*first, step])
    with ThreadPoolExecutor(3) as pool:
        for database in pool.map(open_database, [store] * 3, [5] * 3):
            assert database.read("SELECT id, note FROM sessions") == [(session.id, None)]
            database.close()
    for call in old.service.sessions.probe, session.get_session:
        with pytest.raises(ServiceError, match="unavailable"):
            call()
    monkeypatch.undo()
    with pytest.raises(BadStore, match="from a newer ptosim"):
        open_database(store, 5)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("CREATE TABLE ptosim_format AS SELECT 99 AS version", "format 99, from a newer ptosim"),
        ("CREATE TABLE recipes (name)", "not ptosim's"),
        (None, "not a database"),
    ],
)
def test_a_file_that_is_not_ours_to_change_is_left_untouched(tmp_path, script, cause):
    path = tmp_path / "db"
    if script:
        with closing(sqlite3.connect(path)) as connection:
            connection.execute(script)
    else:
        path.write_text("a letter, " * 100)
    before = path.read_bytes()
    with pytest.raises(BadStore, match=cause):
        open_database(f"sqlite:///{path}", 5)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_a_database_with_no_encoding_works(postgres, replica):
    """It is what initdb makes in the C locale."""
    with psycopg.connect(postgres.url(), autocommit=True) as connection:
        connection.execute("CREATE DATABASE ascii ENCODING SQL_ASCII TEMPLATE template0")
    made = replica(postgres.url("ascii")).session()
    assert replica(postgres.url("ascii")).get_session(session_id=made.id)["owner"] == "local"


def test_an_sqlite_that_is_too_old_is_refused_at_the_start(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(BadStore, match=r"needs SQLite 3\.35"):
        open_database(f"sqlite:///{tmp_path}/db", 5)
