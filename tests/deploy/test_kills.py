"""`kill -9`, at any moment of a worker's life, loses nothing, and tears or doubles no call."""

import json
import os
import random
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPException

import numpy as np
import pytest

from tests.deploy.lab import until
from tests.deploy.load import Load
from tests.server import Server, proc, workers_of
from tests.service.wire import Refused, Rest

ROUNDS = 200
VICTIMS = ["one"] * 14 + ["one and its replacement"] * 4 + ["both", "the whole server"]
PATIENCE = 600


class Crew:
    """A server with two workers, which its log shows to be serving or not."""

    def __init__(self, stack, store, log):
        self._stack, self._store, self._log = stack, store, log
        self._driver = "sqlite3" if store.startswith("sqlite") else "psycopg"
        self.killed = Counter()
        self.start()

    def start(self):
        with self._log.open("a") as log:
            self.server = Server("--workers=2", "--store", self._store, stderr=log)
        self._stack.enter_context(self.server)

    def events(self):
        lines = self._log.read_text().split("\n")[:-1]
        return [json.loads(line) for line in lines if line.startswith("{")]

    def serving(self):
        return {each["pid"] for each in self.events() if each["event"] == "serving"}

    def workers(self):
        """Both, once both serve."""
        deadline = time.monotonic() + PATIENCE
        while len(workers := workers_of(self.server) & self.serving()) < 2:
            assert self.server.process.poll() is None and time.monotonic() < deadline
            time.sleep(0.1)
        return sorted(workers)

    def kill(self, *workers):
        for worker in workers:
            os.kill(worker, signal.SIGKILL)
        for worker in workers:
            until(lambda worker=worker: not proc(worker, "maps"), PATIENCE)
            self.killed["serving" if worker in self.serving() else "starting"] += 1

    def kill_replacement(self, known, moments):
        """Among its imports, or about when it opens the store, just after it loads the driver."""
        until(lambda: workers_of(self.server) - set(known), PATIENCE)
        (worker,) = workers_of(self.server) - set(known)
        stage = moments.choice(["python", "numpy", self._driver, self._driver])
        until(lambda: stage in proc(worker, "maps"), PATIENCE)
        time.sleep(moments.uniform(0, 0.05))
        self.kill(worker)


class Bulk:
    """Writes 3 MiB at a time, which takes several transactions."""

    WORDS = np.arange(3 << 18, dtype=np.uint32)

    def __init__(self, server):
        with Rest(server) as api:
            self.place, self.known = {"session_id": api.session().id, "address": 0}, 0
        self.unanswered = 0
        self.write(server, 0)

    def write(self, server, number):
        try:
            with Rest(server) as api:
                api.write_memory(**self.place, data=(self.WORDS + number).tobytes())
            self.known = number
        except (ConnectionError, HTTPException, Refused) as error:
            assert getattr(error, "status", 503) == 503
            self.unanswered += 1

    def check(self, server, number):
        with Rest(server) as api:
            data = api.read_memory(**self.place, length=self.WORDS.nbytes)
        (found,) = np.unique(np.frombuffer(data, np.uint32) - self.WORDS)
        assert found in (self.known, number)
        self.known = found


@pytest.mark.full
def test_two_workers_are_killed_under_concurrent_writes(store, tmp_path):
    moments, unconfirmed = random.Random(0), 0
    with ExitStack() as stack, ThreadPoolExecutor(1) as pool:
        crew = Crew(stack, store, tmp_path / "log")
        load, bulk = Load(crew.server), Bulk(crew.server)
        for number in range(1, ROUNDS + 1):
            victims, workers = VICTIMS[number * 7 % len(VICTIMS)], crew.workers()
            with load.running(crew.server, retry=False):
                load.advance(1)
                writing = pool.submit(bulk.write, crew.server, number)
                time.sleep(moments.uniform(0, 0.2))
                if victims == "the whole server":
                    crew.server.process.kill()
                crew.kill(*([moments.choice(workers)] if "one" in victims else workers))
                if "replacement" in victims:
                    crew.kill_replacement(workers, moments)
                writing.result()
            if victims == "the whole server":
                crew.start()
            crew.workers()
            # Each writer had one call in flight, which may or may not have been applied.
            surplus = load.surplus(crew.server)
            assert set(surplus) <= {0, 1}
            unconfirmed += sum(surplus)
            bulk.check(crew.server, number)
            print(f"round {number}: {dict(crew.killed)}, {load.summary()}", flush=True)
        with load.running(crew.server, retry=False):
            load.advance(1)
        assert set(load.surplus(crew.server)) == {0}
    print(
        f"{unconfirmed} of those had been applied; {bulk.unanswered} large writes were unanswered"
    )
    assert crew.killed["starting"] >= ROUNDS // 10
    assert not [each for each in crew.events() if "exception" in each or "damaged" in each["event"]]
