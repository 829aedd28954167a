"""Order, fairness, shutdown, and the standard services."""

import json
import re
import subprocess
import sys
import time
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from ptosim.engine.isa.words import Word
from ptosim.v1.sessions_pb2 import CreateSessionRequest
from tests.deploy.lab import until
from tests.server import Server
from tests.service.programs import SORT, SORT_TEXT, sortable
from tests.service.wire import BY_KEY, Refused, Rest, Session, Stream, Unary, request_of

COUNT = 3000
LONG = {"assembly": SORT_TEXT * COUNT + "C.BSTART.STD\naddi a0, 1, ->a0"}


def calls_answered_during(running, other):
    """A stalled loop would answer only the few that came before the call or after it."""
    answered = 0
    while not running.done():
        other.read_gprs()
        answered += 1
    return answered


def test_a_long_dispatch_stalls_no_other_session(server, rest):
    session, other = sortable(rest, tile_lifetime="recycle"), rest.session()
    with Unary(server) as api:
        request = request_of(BY_KEY["dispatch"], {"session_id": session.id, **LONG})
        running = api.stub.Dispatch.future(request)
        assert calls_answered_during(running, other) > 15
        assert len(running.result().bundles) == COUNT


def test_concurrent_calls_on_a_session_are_each_applied_once(server, rest):
    session_id = sortable(rest, tile_lifetime="recycle").id

    def add(transport):
        with transport(server) as api:
            for bundles in (0, 100, 0, 20) * 2:  # some run on the loop, and some on threads
                text = SORT_TEXT * bundles + "C.BSTART.STD\naddi a0, 1, ->a0"
                assert Session(api, session_id).dispatch(assembly=text)["fault"] is None

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(add, [Rest, Unary, Stream] * 2))
    assert Session(rest, session_id).read_gprs()["gprs"]["a0"] == 48


def test_a_stream_applies_calls_in_the_order_sent(server):
    with Stream(server) as api:
        session = {"session_id": sortable(api, tile_lifetime="recycle").id}
        api.send(BY_KEY["dispatch"], session | {"bundles": [SORT] * 500})
        api.send(BY_KEY["release_tile"], session | {"index": "t#1"})
        api.send(BY_KEY["dispatch"], session | {"bundles": [SORT]})
        long, released, late = (next(api.replies) for _ in range(3))
    assert len(long.dispatch.bundles) == 500 and released.HasField("release_tile")
    assert late.dispatch.fault.rule == "name.no-tile"


def test_sigterm_lets_calls_in_flight_finish():
    with Server() as own, Rest(own) as rest, Stream(own) as busy, Stream(own) as idle:
        first, second, third = (sortable(rest, tile_lifetime="recycle") for _ in range(3))
        idle.create_session()
        rest.connection.request("POST", f"{first.path}:dispatch", json.dumps(LONG))
        dispatch = BY_KEY["dispatch"]
        unary = busy.stub.Dispatch.future(request_of(dispatch, {"session_id": second.id, **LONG}))
        busy.send(dispatch, {"session_id": third.id, **LONG})
        with Rest(own) as probe:  # once these are answered, the three calls have arrived
            for _ in range(3):
                probe.create_session()
                busy.stub.CreateSession(CreateSessionRequest())
        assert not unary.done()
        own.process.terminate()
        assert len(rest.reply()["bundles"]) == COUNT
        assert len(unary.result().bundles) == COUNT
        assert len(next(busy.replies).dispatch.bundles) == COUNT
        for stream in busy, idle:
            with pytest.raises(grpc.RpcError) as ended:
                next(stream.replies)
            assert ended.value.code() is grpc.StatusCode.UNAVAILABLE
        assert own.process.wait(10) == 0


def test_at_sigterm_every_failed_rpc_is_unavailable():
    def call_until_refused(api):
        answered.append(api.create_session())
        codes = []
        while len(codes) < 3:
            try:
                api.stub.CreateSession(CreateSessionRequest())
            except grpc.RpcError as error:
                codes.append(error.code())
        return codes

    answered, alone = [], [("grpc.use_local_subchannel_pool", 1)]
    with Server("--max-sessions=1000000") as own, ExitStack() as stack:
        callers = [stack.enter_context(Unary(own, options=alone)) for _ in range(24)]
        found = stack.enter_context(ThreadPoolExecutor(24)).map(call_until_refused, callers)
        until(lambda: len(answered) == 24)
        own.process.terminate()
        assert {code for codes in found for code in codes} == {grpc.StatusCode.UNAVAILABLE}
        assert own.process.wait(30) == 0


def test_a_call_that_outlasts_the_grace_is_told_so_and_holds_up_no_exit():
    with Server("--grace-seconds=1") as own, Rest(own) as rest, Rest(own) as probe:
        session = sortable(rest, tile_lifetime="recycle")
        words = rest.assemble(assembly=SORT_TEXT)["commands"]
        code = b64encode(b"".join(bytes(Word.parse(word)) for word in words) * 150_000)
        rest.connection.request("POST", f"{session.path}:dispatch", b'{"code": "%b"}' % code)
        until(lambda: b"ptosim_calls_in_flight 1.0" in probe.request("GET", "/metrics"))
        own.process.terminate()
        with pytest.raises(Refused, match=r"503.*UNAVAILABLE.*shutting down"):
            rest.reply()
        assert own.process.wait(3) == 0


@pytest.mark.full
def test_keep_alive_pings_do_not_end_an_idle_stream(server):
    """By default the server would end it at about the fifth."""
    options = [("grpc.keepalive_time_ms", 1000), ("grpc.http2.max_pings_without_data", 0)]
    with Stream(server, options=options) as api:
        session = api.session()
        time.sleep(8)
        assert session.get_session()["session_id"] == session.id


def test_grpc_has_health_and_reflection(server):
    with Unary(server) as api:
        request = health_pb2.HealthCheckRequest(service="ptosim.v1.Simulator")
        reply = health_pb2_grpc.HealthStub(api.channel).Check(request)
        assert reply.status == reply.SERVING
        database = ProtoReflectionDescriptorDatabase(api.channel)
        assert "ptosim.v1.Simulator" in database.get_services()
        (service,) = database.FindFileContainingSymbol("ptosim.v1.Simulator").service
        assert "Dispatch" in [method.name for method in service.method]


def test_the_docs_need_no_internet(rest):
    assert rest.request("GET", "/healthz") == {"status": "ok"}
    links = re.findall(r'(?:src|href)="([^"]+)"', rest.request("GET", "/docs").decode())
    assert links and all(link.startswith("/") and rest.request("GET", link) for link in links)


def test_a_port_in_use_is_a_clear_error(server):
    command = [Path(sys.executable).with_name("ptosim"), "serve", "--http", "127.0.0.1:0"]
    done = subprocess.run([*command, "--grpc", server.grpc], capture_output=True, timeout=60)
    assert done.returncode == 1
    assert f"Error: gRPC cannot listen on {server.grpc}" in done.stderr.decode()
