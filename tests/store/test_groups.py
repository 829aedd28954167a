"""Writes that wait for SQLite share a commit, but no write shares another's refusal."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from ptosim.service.store import groups, open_database, sqlite
from ptosim.service.store.database import Failed, Unavailable
from ptosim.service.store.sessions import Conflict
from tests.deploy.lab import until


@pytest.fixture
def database(tmp_path, monkeypatch):
    monkeypatch.setattr(groups, "_SECONDS_AT_ONCE", 60)
    with closing(open_database(f"sqlite:///{tmp_path}/db", 1)) as opened:
        yield opened


@pytest.fixture
def commits(monkeypatch):
    seen, commit = [], sqlite.commit
    monkeypatch.setattr(sqlite, "commit", lambda each: seen.append(commit(each)))
    return seen


def owners(database):
    return "".join(name for (name,) in database.read("SELECT name FROM owners ORDER BY name"))


@contextmanager
def queued(database, names):
    """A write for each name, in that order, behind one that lasts as long as the block."""

    def add(name):
        statement = "INSERT INTO owners VALUES (?, 0, 0) RETURNING name"
        ((added,),) = database.write(lambda connection: connection.run(statement, name))
        assert name in owners(database)  # as another connection sees it
        return added

    go, queue, writes = threading.Event(), database._groups._queue, []
    with ThreadPoolExecutor(len(names) + 1) as pool:
        pool.submit(database.write, lambda connection: go.wait(60))
        until(lambda: queue)
        for name in names:
            writes.append(pool.submit(add, name))
            until(lambda: len(queue) > len(writes))
        try:
            yield writes
        finally:
            go.set()


@pytest.mark.parametrize(("seconds", "expected"), [(60, 2), (-1, 5)])
def test_they_share_a_commit_while_time_allows(database, commits, monkeypatch, seconds, expected):
    monkeypatch.setattr(groups, "_SECONDS_AT_ONCE", seconds)
    with queued(database, "abcd") as writes:
        pass
    assert [each.result() for each in writes] == list("abcd")
    assert len(commits) == expected


def test_only_the_write_at_fault_is_refused(database):
    with queued(database, "abac") as writes:
        pass
    assert isinstance(writes.pop(2).exception(), Conflict)
    assert "".join(each.result() for each in writes) == owners(database) == "abc"


def test_a_write_that_the_database_fails_takes_no_other_with_it(database):
    with queued(database, ["a", "b", object(), "c"]) as writes:
        pass
    assert "nothing changed" in str(writes.pop(2).exception())
    assert "".join(each.result() for each in writes) == owners(database) == "abc"


def test_a_write_that_does_not_fit_takes_no_other_with_it(database, monkeypatch):
    monkeypatch.setattr(database._reserve, "most_bytes", lambda urgent: 0)
    with queued(database, ["a", "b" * 100_000, "c"]) as writes:
        pass
    assert writes.pop(1).exception().full
    assert "".join(each.result() for each in writes) == owners(database) == "ac"


def test_all_learn_that_their_commit_is_in_doubt(database, monkeypatch):
    def failing(connection, statement, *parameters):
        if statement == "COMMIT":
            raise Failed("disk I/O error")
        return run(connection, statement, *parameters)

    with queued(database, "abc") as writes:
        run = sqlite._Connection.run
        monkeypatch.setattr(sqlite._Connection, "run", failing)
    assert all("may have been applied" in str(each.exception()) for each in writes)


def test_a_commit_in_doubt_spares_those_that_it_had_no_time_for(database, monkeypatch):
    def failing(connection, statement, *parameters):
        if statement == "COMMIT" and ("a",) in run(connection, "SELECT name FROM owners"):
            raise Failed("disk I/O error")
        return run(connection, statement, *parameters)

    run = sqlite._Connection.run
    monkeypatch.setattr(sqlite._Connection, "run", failing)
    monkeypatch.setattr(groups, "_SECONDS_AT_ONCE", -1)
    with queued(database, "abc") as (first, *others):
        pass
    assert "may have been applied" in str(first.exception())
    assert "".join(each.result() for each in others) == owners(database) == "bc"


def test_one_that_gives_up_waiting_is_never_applied(database):
    with queued(database, "a") as (write,):
        assert isinstance(write.exception(), Unavailable)
    database.write(lambda connection: None)
    assert owners(database) == ""
