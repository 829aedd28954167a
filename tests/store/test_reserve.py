"""The room that is kept back on PostgreSQL. `tests/deploy` fills a real disk."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest

from ptosim.service.lab.service import Service
from ptosim.service.store import open_database, postgresql
from ptosim.service.store.database import Full


@pytest.fixture
def no_room_for_receipts(monkeypatch):
    def full(connection, statement, *parameters):
        if statement.startswith("INSERT INTO receipts"):
            raise Full("No space left on device")
        return run(connection, statement, *parameters)

    run = postgresql._Connection.run
    monkeypatch.setattr(postgresql._Connection, "run", full)


def test_a_role_that_may_not_drop_it_can_still_delete(postgres, replica, no_room_for_receipts):
    url = postgres.new_store()
    open_database(url, 5).close()
    with psycopg.connect(url) as owner:
        (schema,) = owner.execute("SELECT current_schema()").fetchone()
        owner.execute(
            f"CREATE ROLE clerk LOGIN; GRANT USAGE ON SCHEMA {schema} TO clerk;"
            f"GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA {schema} TO clerk"
        )
    api = replica(url.replace("ptosim@", "clerk@"))
    api.session().delete_session(request_id="as the client sends")
    assert not api.list_sessions()["sessions"]


def test_no_table_of_another_schema_is_taken_for_it(postgres):
    ours, theirs = postgres.new_store(), postgres.new_store()
    with psycopg.connect(theirs, autocommit=True) as other:
        (schema,) = other.execute("SELECT current_schema()").fetchone()
        other.execute("CREATE TABLE reserve AS SELECT 'theirs'::text")
        with closing(open_database(f"{ours},{schema}", 5)) as database:
            database.reclaim()
            database.reclaim()  # when its own has gone
        assert other.execute("SELECT * FROM reserve").fetchall() == [("theirs",)]


def test_it_is_made_again_by_whichever_replica_comes_first(postgres, replica):
    url = postgres.new_store()
    one, other = (replica(url).service for _ in range(2))
    size = "SELECT pg_relation_size(to_regclass('ptosim_reserve'))"
    one.sessions.database.reclaim()
    assert one.sessions.database.read(size) == [(None,)]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(Service.sweep, [one, other]))
    assert one.sessions.database.read(size)[0][0] >= 2 << 20
