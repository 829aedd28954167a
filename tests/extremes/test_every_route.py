"""Under a cap of 2 GB, every route answers or refuses its largest requests within its deadline,
while another owner's small calls succeed.

Time is the server's own CPU time, so that a busy machine fails nothing.
"""

import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import grpc
import numpy as np
import pytest
from click.testing import CliRunner

from ptosim.client import RequestError, connect
from ptosim.client.cli import main
from ptosim.schema.protobuf import message_class
from ptosim.service.lab.method import Access
from ptosim.service.methods import METHODS
from ptosim.service.wire.limits import Limits
from tests.extremes import requests
from tests.extremes.heavy import HEAVY
from tests.extremes.programs import NEGATE, SORT
from tests.server import Server
from tests.service.wire import Refused, Rest, Unary, refusal_of

pytestmark = [pytest.mark.full, pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")]

CAP = 2 * 10**9
SHORT, USUAL = 2, Limits().max_dispatch_seconds
"""A short deadline shows what cannot be stopped, and the usual one what grows."""
SLACK = 3
"""Seconds for one step that cannot be interrupted, such as a parse, and for freeing it."""


def patiently(call, *arguments):
    """On a busy machine, the set-up itself may miss the short deadline."""
    for _ in range(20):
        with suppress(RequestError):
            return call(*arguments)
    return call(*arguments)


class Lab:
    def __init__(self, stack, folder, deadline):
        import resource

        store, self.deadline = f"--store=sqlite:///{folder}/db", deadline
        self.server = Server(store, "--require-tokens", f"--max-dispatch-seconds={deadline}")
        stack.enter_context(self.server)
        resource.prlimit(self.server.process.pid, resource.RLIMIT_AS, (CAP, CAP))
        self.token, self.other = (
            CliRunner().invoke(main, ["token", "create", owner, store]).stdout.strip()
            for owner in ("ada", "bo")
        )
        self.client = connect(self.server.url, token=self.token)
        self.full, random = self.session(), np.random.default_rng(0)
        for address in range(0, Limits().max_memory_bytes, 1 << 22):
            patiently(self.full.write_memory, address, random.bytes(1 << 22))
        patiently(self.session().run, (SORT * 2 + NEGATE * 2).decode())  # which loads their kernels

    def session(self):
        session = self.client.create_session(tile_lifetime="last_use")
        session.allocate(np.ones((128, 128), np.float32))
        return session

    def seconds(self):
        fields = (
            Path(f"/proc/{self.server.process.pid}/stat").read_text().rpartition(")")[2].split()
        )
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def peak_megabytes(self):
        status = Path(f"/proc/{self.server.process.pid}/status").read_text()
        Path(f"/proc/{self.server.process.pid}/clear_refs").write_text("5")
        return int(status.partition("VmHWM:")[2].split()[0]) >> 10

    def small_calls(self, started, done):
        """Gives the longest that one took."""
        with Rest(self.server, self.other) as rest:
            session, longest = rest.session(), 0
            started.set()
            while True:
                began = self.seconds()
                assert session.write_gprs(gprs={"a0": 7})["gprs"]["a0"] == 7
                longest = max(longest, self.seconds() - began)
                if done.wait(0.2):
                    return longest

    def send(self, method, transport, session_id, body):
        """Gives the reason for a refusal, or OK."""
        try:
            with (Rest if transport == "rest" else Unary)(self.server, self.token) as api:
                if transport == "rest":
                    api.connection.timeout = 20 * USUAL
                    path = requests.target(method, session_id, body.query)
                    api.request(method.verb, path, body.data)
                else:
                    rpc = api.channel.unary_unary(f"/ptosim.v1.Simulator/{method.name}")
                    message = requests.address(method, session_id) + body.data
                    rpc(message, 20 * USUAL, api.metadata)
        except (Refused, grpc.RpcError) as error:
            refused = error if isinstance(error, Refused) else refusal_of(error)
            return f"{refused.error['reason']} ({refused.error['message']:.90})"
        return "OK"


@pytest.fixture(scope="module")
def labs(tmp_path_factory):
    """One server for each deadline, and a new one if it dies."""
    running = {}

    def lab(deadline):
        if deadline not in running or running[deadline].server.process.poll() is not None:
            running[deadline] = Lab(stack, tmp_path_factory.mktemp("lab"), deadline)
        return running[deadline]

    with ExitStack() as stack:
        yield lab


def cases():
    """A heavy request meets the short deadline over REST, and the usual one over gRPC."""
    for method in METHODS:
        found = [(*each, SHORT) for each in requests.malformed(method)]
        for name, fields in HEAVY.get(method.key, {}).items():
            found.append((name, "rest", partial(requests.over_rest, method, fields), SHORT))
            found.append((name, "grpc", partial(requests.over_grpc, method, fields), USUAL))
        if method.key not in HEAVY:
            found.append(("full", "rest", None, USUAL if method.access is Access.write else SHORT))
        for name, transport, make, deadline in found:
            label = f"{method.key}-{name}-{transport}-{deadline}s"
            yield pytest.param(method, transport, make, deadline, id=label)


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.key)
def test_a_method_that_takes_bulk_has_heavy_requests(method):
    paths = requests.unbounded(message_class(method.request).DESCRIPTOR)
    bulk = [field for *_, field in paths if field.type != field.TYPE_STRING or field.is_repeated]
    assert method.key in HEAVY or not bulk, "add its costliest requests to heavy.py"


@pytest.mark.parametrize(("method", "transport", "make", "deadline"), list(cases()))
def test_a_request_at_the_limit(labs, method, transport, make, deadline):
    lab, started, done = labs(deadline), threading.Event(), threading.Event()
    if make:
        body, session = make(), lab.session()
        if body.loaded:
            patiently(session.load, body.loaded)
    else:
        body = requests.Body()
        session = lab.full.fork() if method.access is Access.write else lab.full
    assert len(body.data) <= Limits().max_body_bytes
    with ThreadPoolExecutor(1) as pool:
        neighbour = pool.submit(lab.small_calls, started, done)
        try:
            assert started.wait(60)
            began, clock = lab.seconds(), time.monotonic()
            outcome = lab.send(method, transport, session.id, body)
            # Over two minutes, the neighbour's calls add seconds to the CPU's time.
            seconds = min(lab.seconds() - began, time.monotonic() - clock)
        finally:
            done.set()
    stall = neighbour.result()
    print(f"{seconds:.1f} s, stalled {stall:.1f} s, {lab.peak_megabytes()} MB: {outcome}")
    for each in lab.client.list_sessions():
        if each.id != lab.full.id:
            each.delete()
    assert not outcome.startswith(("INTERNAL", "UNAVAILABLE"))
    assert seconds < deadline + SLACK and stall < SLACK
