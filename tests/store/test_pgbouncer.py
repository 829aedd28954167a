"""Behind a real PgBouncer in transaction mode, where clients share the server's connections."""

import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest

from tests.deploy.lab import until
from tests.postgres import free_port
from tests.server import Server
from tests.service.wire import Refused, Rest, Session

PGBOUNCER = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
ADD = "C.BSTART.STD\naddi a0, 1, ->a0"
CONFIGURATION = """
[databases]
lab = host=127.0.0.1 port={server} user=ptosim dbname=pooled
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 2
"""


@pytest.fixture(scope="module")
def pooled(postgres):
    """The URL of a store behind PgBouncer."""
    if not PGBOUNCER:
        pytest.skip("PgBouncer is not installed")
    with psycopg.connect(postgres.url(), autocommit=True) as connection:
        connection.execute("CREATE DATABASE pooled")
        connection.execute("ALTER ROLE ptosim IN DATABASE pooled SET search_path = own")
    with psycopg.connect(postgres.url("pooled")) as connection:
        connection.execute("CREATE SCHEMA own")
    url = f"postgresql://ptosim@127.0.0.1:{(port := free_port())}/lab"

    def answers():
        assert process.poll() is None, "PgBouncer did not start"
        with suppress(psycopg.OperationalError), psycopg.connect(url):
            return True

    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        (file := Path(folder, "ini")).write_text(
            CONFIGURATION.format(server=postgres.port, port=port)
        )
        user = ["-u", "postgres"] * (os.geteuid() == 0)  # it refuses to run as root
        with subprocess.Popen([PGBOUNCER, "-q", *user, file]) as process:
            try:
                until(answers)
                yield url
            finally:
                process.kill()


@pytest.fixture(scope="module")
def behind(pooled):
    with Server("--store", pooled, "--store-timeout-seconds=3") as server:
        yield server


def test_every_call_works_and_leaves_nothing_on_a_connection(pooled, behind):
    def rounds(number):
        with Rest(behind) as rest:
            own = rest.session()
            for each in range(10):
                own.write_memory(address=0, data=bytes([number, each]) * 20_000)
                assert own.read_memory(address=39_998, length=2) == bytes([number, each])
                Session(rest, shared.id).dispatch(assembly=ADD, request_id=f"{number} {each}")
            own.delete_session()

    with Rest(behind) as rest, ThreadPoolExecutor(4) as pool:
        shared = rest.session()
        list(pool.map(rounds, range(4)))
        assert shared.read_gprs()["gprs"]["a0"] == 40
    left = (
        "SELECT current_setting('statement_timeout'),"
        " current_setting('idle_in_transaction_session_timeout'),"
        " (SELECT count(*) FROM pg_prepared_statements)"
    )
    # Two open transactions hold both of the server's connections.
    with psycopg.connect(pooled) as first, psycopg.connect(pooled) as second:
        assert [each.execute(left).fetchone() for each in (first, second)] == [("0", "0", 0)] * 2


def test_a_write_still_has_its_time_out(postgres, behind):
    with Rest(behind) as rest, psycopg.connect(postgres.url("pooled")) as holder:
        session = rest.session()
        holder.execute("SELECT 1 FROM sessions FOR UPDATE")
        with pytest.raises(Refused, match=r"503.*nothing changed"):
            session.dispatch(assembly=ADD)
        waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
        assert holder.execute(waiting).fetchone() == (0,)
        holder.rollback()
        session.dispatch(assembly=ADD)
        assert session.read_gprs()["gprs"]["a0"] == 1
