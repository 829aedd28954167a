"""Two replicas behind nginx, with the configuration that is shipped."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import grpc
import pytest
import urllib3

from ptosim.client import connect
from ptosim.schema.protobuf import to_message
from ptosim.service.wire.errors import ERROR_METADATA, Reason, ServiceError
from tests.deploy.lab import Lab
from tests.deploy.load import STEP, new_session, steps, stream
from tests.service.wire import Refused, Unary


def test_every_way_in_sees_the_latest_write(postgres):
    with Lab(postgres.new_store()) as lab, ExitStack() as stack:
        urls = [url for each in (lab, *lab.replicas) for url in (each.url, f"grpc://{each.grpc}")]
        clients = [stack.enter_context(connect(url, token=lab.token)) for url in urls]
        session_id = new_session(clients[0]).id
        views = [client.get_session(session_id) for client in clients]
        for count, writer in enumerate(views, 1):
            writer.run(STEP.format(counter="s0"))
            assert [view.read("t#1")[0, 0] for view in views] == [count] * len(views)
        with stream(lab, lab.token) as send:
            send(session_id=session_id, assembly=STEP.format(counter="s1"))
        assert steps(views[0]) == {"s0": len(views), "s1": 1, "s2": 0}

        # More than nginx takes by default.
        for writer, reader in views[:2], views[1::-1]:
            writer.write_memory(1 << 40, data := os.urandom(1_100_000))
            assert reader.read_memory(1 << 40, len(data)).tobytes() == data
        assert urllib3.request("GET", f"{lab.url}/v1/sessions").status == 401
        assert urllib3.request("GET", f"{lab.url}/metrics").status == 404


def test_the_longest_refusal_fits_nginxs_buffer():
    refused = ServiceError(Reason.INVALID_ARGUMENT, "字" * 999, "字" * 999)

    def refuse(request, context):
        details = to_message(refused.error).SerializeToString()
        context.set_trailing_metadata([(ERROR_METADATA, details)])
        context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(refused))

    lab, handlers = Lab("memory"), {"ListSessions": grpc.unary_unary_rpc_method_handler(refuse)}
    service = grpc.method_handlers_generic_handler("ptosim.v1.Simulator", handlers)
    stand_in = grpc.server(ThreadPoolExecutor(1), [service])
    address = f"127.0.0.1:{stand_in.add_insecure_port('127.0.0.1:0')}"
    lab.replicas = [SimpleNamespace(http=address, grpc=address)]
    with ExitStack() as stack:
        stand_in.start()
        stack.callback(stand_in.stop, 0)
        with lab.nginx(), Unary(lab) as api, pytest.raises(Refused, match=str(refused)):
            api.list_sessions()


@pytest.mark.full
def test_the_body_limit_is_ptosims_own(postgres):
    with Lab(postgres.new_store()) as lab, connect(lab.url, token=lab.token) as client:
        url = f"{lab.url}/v1/sessions/{client.create_session().id}/memory?address=0"
        headers = {"authorization": f"Bearer {lab.token}"}
        assert (
            urllib3.request("PUT", url, body=bytes(32 << 20), headers=headers, timeout=60).data
            == b"{}"
        )
        refusal = urllib3.request("PUT", url, body=bytes(33 << 20), headers=headers, timeout=60)
        assert (refusal.status, refusal.json()["limit"]) == (413, "max_body_bytes")


@pytest.mark.full
def test_a_stream_outlasts_the_defaults_of_nginx(postgres):
    """They would end it after 1 MiB, or a minute of silence."""
    with Lab(postgres.new_store()) as lab, connect(lab.url, token=lab.token) as client:
        session, step = new_session(client), STEP.format(counter="s0")
        with stream(lab, lab.token) as send:
            for _ in range(40):
                send(session_id=session.id, assembly=f"{step}// {'.' * (1 << 20)}")
            time.sleep(65)
            send(session_id=session.id, assembly=step)
        assert steps(session)["s0"] == 41


@pytest.mark.full
def test_a_replica_that_is_back_serves_at_once(postgres):
    """As in a rolling restart, where the other goes next."""
    with Lab(postgres.new_store()) as lab:
        for replica in lab.replicas:
            replica.process.kill()
            replica.process.wait()
        with ThreadPoolExecutor(1) as pool:
            restarting = pool.submit(lab.restart, 0)
            while not restarting.done():
                urllib3.request("GET", f"{lab.url}/healthz", retries=False)
                time.sleep(0.01)
        assert urllib3.request("GET", f"{lab.url}/healthz", retries=False).status == 200
