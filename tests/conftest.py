import os
import threading

import pytest

from ptosim.engine.native import filling, tiers
from tests.postgres import Postgres, programs
from tests.server import Server


def pytest_sessionstart(session):
    """With an empty cache, workers would otherwise stand idle while one of them compiles."""
    if getattr(session.config.option, "numprocesses", 0):
        jobs = filling.entry_jobs()
        threading.Thread(target=lambda: list(map(filling.keep, jobs)), daemon=True).start()


@pytest.fixture(scope="session", autouse=True)
def no_real_state(tmp_path_factory):
    """Whatever a test starts keeps its sessions in memory, or else in a directory of the tests'."""
    os.environ["PTOSIM_STORE"] = "memory"
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))
    os.environ.pop("PTOSIM_TOKEN", None)


@pytest.fixture(scope="session", autouse=True)
def python_tier():
    """No test's tier depends on timing. One that wants compiled code forces it."""
    os.environ["PTOSIM_TIER"] = "python"
    with tiers.forced(tiers.Tier.python):
        yield


@pytest.fixture(scope="session")
def server():
    """A real server with the default limits, shared by all tests. Make your own sessions on it."""
    with Server() as running:
        yield running


@pytest.fixture(scope="session")
def postgres():
    """Shared by all tests. One that stops it starts it again."""
    if not programs():
        pytest.skip("PostgreSQL is not installed: there is no initdb")
    with Postgres() as running:
        yield running


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request, tmp_path):
    """The URL of an empty durable store, of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/store.db"
    return request.getfixturevalue("postgres").new_store()
