"""What one owner has in flight is bounded, and leaves room for everyone else."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import pytest

from ptosim.engine.errors import LimitExceeded
from ptosim.engine.state.memory import Memory
from ptosim.service.lab.flight import LargeCalls
from ptosim.service.wire.limits import Limits
from tests.access.conftest import ptosim
from tests.deploy.lab import until
from tests.server import Server, proc
from tests.service.wire import Refused, Rest, Session, Stream, Unary

MIB = 1 << 20
EVERY_PAGE = "TSTORE <Row=16000, Col=1, U8>, t#1, [a0, a1]"


@contextmanager
def shared(store, *flags):
    with Server("--store", store, "--require-tokens", *flags) as server:
        server.token = lambda owner: ptosim(
            "token", "create", owner, "--store", store
        ).stdout.strip()
        yield server


@pytest.fixture(scope="module")
def tight(tmp_path_factory):
    store = f"sqlite:///{tmp_path_factory.mktemp('tight')}/db"
    with shared(store, "--max-streams=2", f"--max-bytes-in-flight={MIB}") as server:
        yield server


def refusal(call, **fields):
    try:
        call(**fields)
    except Refused as refused:
        assert refused.error["reason"] == "QUOTA_EXCEEDED"
        return refused.error["limit"]


def test_idle_streams_count_against_their_owner(tight):
    def opens(token):
        with Stream(tight, token) as another:
            return refusal(another.list_sessions)

    with Stream(tight, token := tight.token("ada")) as kept:
        kept.list_sessions()
        with Stream(tight, token) as second:
            second.list_sessions()
            assert (opens(token), opens(tight.token("bo"))) == ("max_streams", None)
        until(lambda: not opens(token))


@pytest.mark.parametrize("stalled", ["request", "reply"])
def test_a_message_that_is_stalled_counts_against_its_owner(tight, stalled):
    token, data = tight.token(stalled), bytes(MIB // 2)
    with ExitStack() as stack:
        apis = [stack.enter_context(kind(tight, token)) for kind in (Rest, Unary, Stream)]
        session = apis[0].session()
        target = f"{session.path}/memory?address=0"
        headers = f"HTTP/1.1\r\nHost: lab\r\nAuthorization: Bearer {token}\r\n"
        with socket.create_connection(tight.http.split(":")) as slow:
            if stalled == "request":
                slow.sendall(f"PUT {target} {headers}Content-Length: {MIB}\r\n\r\n".encode())
                slow.sendall(bytes(MIB - 1))
            else:
                slow.sendall(f"GET {target}&length={30 * MIB} {headers}\r\n".encode())
                slow.recv(1)
            until(lambda: refusal(session.read_memory, address=0, length=len(data)))
            for api in apis:
                write = Session(api, session.id).write_memory
                assert refusal(write, address=0, data=data) == "max_bytes_in_flight"
            if stalled == "request":
                assert session.read_memory(address=0, length=1) == b"\0"
            with Rest(tight, tight.token("cy")) as other:
                other.session().write_memory(address=0, data=data)
        until(lambda: not refusal(session.write_memory, address=0, data=data))
        for api in apis * 3:  # each gives back what it took
            until(
                lambda api=api: (
                    not refusal(Session(api, session.id).write_memory, address=0, data=data)
                )
            )


def test_a_call_that_turns_out_large_needs_a_place_and_no_owner_has_all():
    calls, done = LargeCalls(Limits(max_dispatch_seconds=1)), threading.Event()

    def write(owner, size, holding=None):
        with suppress(LimitExceeded), calls.metered(owner, patient=True):
            Memory(1 << 64, 1 << 30).fill(0, size, 1)
            if holding:
                holding.set()
                done.wait(60)
            return True

    def hold(owner):
        pool.submit(write, owner, 17 * MIB, holding := threading.Event())
        assert holding.wait(60)

    with ThreadPoolExecutor(2) as pool:
        try:
            hold("ada")
            assert not write("ada", 17 * MIB)
            hold("bo")
            assert not write("cy", 17 * MIB)
            assert write("ada", 16 * MIB)
        finally:
            done.set()
    assert write("ada", 17 * MIB)


@pytest.mark.full
def test_stores_of_16000_pages_hold_up_no_other_owner_and_fit_in_ram(store):
    def hog(number):
        with Rest(server, token) as api:
            api.connection.timeout = 300
            session = api.session()
            session.allocate_tile(data_type="U8", values=[[number]] * 16_000)
            session.write_gprs(gprs={"a0": 0, "a1": 1 << 14})
            assert session.dispatch(assembly=EVERY_PAGE)["fault"] is None
            return session.read_memory(address=15_999 << 14, length=1)

    with shared(store, "--store-timeout-seconds=5") as server, ThreadPoolExecutor(6) as pool:
        token, writes = server.token("ada"), 0
        with Rest(server, server.token("bo")) as other:
            small, hogs = other.session(), [pool.submit(hog, number) for number in range(1, 7)]
            while not all(each.done() for each in hogs):
                small.write_memory(address=0, data=(writes := writes + 1).to_bytes(4))
        assert b"".join(each.result() for each in hogs) == bytes(range(1, 7))
        status = proc(server.process.pid, "status").split()
        assert int(status[status.index("VmHWM:") + 1]) << 10 < 1400 * MIB
