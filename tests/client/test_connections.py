"""Tokens, TLS and servers that do not answer, against small stand-ins."""

import socket
import ssl
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import grpc
import pytest
import trustme

from ptosim.client import RequestError, connect
from ptosim.client.transports import Endpoint
from ptosim.v1.reference_pb2 import Listing


@pytest.fixture
def certificate(tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    return authority.issue_cert("127.0.0.1")


@pytest.fixture
def https(certificate):
    class Echo(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            self.send_response(200 if self.path.startswith("/v1") else 502)
            self.end_headers()
            self.wfile.write(
                b'{"assembly": "%b", "new": 1}' % self.headers["authorization"].encode()
            )

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(context)
    with HTTPServer(("127.0.0.1", 0), Echo) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"https://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def grpcs(certificate):
    def echo(request, context):
        return Listing(assembly=dict(context.invocation_metadata())["authorization"])

    handler = grpc.unary_unary_rpc_method_handler(echo, None, Listing.SerializeToString)
    service = grpc.method_handlers_generic_handler("ptosim.v1.Simulator", {"Disassemble": handler})
    server = grpc.server(ThreadPoolExecutor(1), [service])
    pair = certificate.private_key_pem.bytes(), certificate.cert_chain_pems[0].bytes()
    port = server.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials([pair]))
    server.start()
    yield f"grpcs://127.0.0.1:{port}"
    server.stop(0)


@pytest.mark.parametrize("scheme", ["https", "grpcs"])
def test_a_token_goes_only_to_a_trusted_server(scheme, request, tmp_path, monkeypatch):
    url, ca_file = request.getfixturevalue(scheme), tmp_path / "ca.pem"
    monkeypatch.setenv("PTOSIM_TOKEN", "from-variable\n")
    assert connect(url, ca_file=ca_file).disassemble(b"") == "Bearer from-variable"
    assert connect(url, ca_file=ca_file, token="given").disassemble(b"") == "Bearer given"
    with pytest.raises(RequestError, match=r"(?i)certificate.verif"):
        connect(url).disassemble(b"")


def test_a_proxys_error_page(https, tmp_path):
    with pytest.raises(RequestError, match="HTTP 502"):
        connect(f"{https}/prefix/", ca_file=tmp_path / "ca.pem", token="t").disassemble(b"")


@pytest.mark.parametrize("scheme", ["http", "grpc"])
@pytest.mark.parametrize("listens", [False, True])
def test_no_answer(scheme, listens):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listens:
            silent.listen()
        with pytest.raises(RequestError) as raised:
            connect(f"{scheme}://127.0.0.1:{silent.getsockname()[1]}", timeout=0.05).rules()
    assert raised.value.reason == "UNAVAILABLE"


@pytest.mark.parametrize("url", ["", "127.0.0.1:80", "ftp://127.0.0.1", "http://", "grpc://[:x"])
def test_a_bad_url(url):
    with pytest.raises(ValueError, match="grpcs://"):
        connect(url)


def test_http_at_the_grpc_port(server):
    with pytest.raises(RequestError, match="write grpc://"):
        connect(f"http://{server.grpc}").rules()


FORKS = """
import multiprocessing, sys
from ptosim.client import connect

def reads_its_own(number):
    right = all(session.read_memory(number, 1) == number for _ in range(40))
    if number:
        client.close()
    return right

client = connect(sys.argv[1], timeout=30, retry_seconds=0)
session = client.create_session()
session.write_memory(0, bytes(range(5)))
with multiprocessing.get_context("fork").Pool(4, maxtasksperchild=1) as pool:
    children = pool.map_async(reads_its_own, [1, 2, 3, 4], chunksize=1)
    assert reads_its_own(0) and all(children.get(60))
assert reads_its_own(0)
"""


def test_a_forked_process_reads_only_its_own_replies(url):
    code = FORKS if url else FORKS.replace("sys.argv[1]", "None")
    subprocess.run([sys.executable, "-c", code, str(url)], check=True, timeout=120)


@pytest.fixture
def no_proxies(monkeypatch):
    for name in "http_proxy", "https_proxy", "grpc_proxy", "no_proxy":
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.fixture
def proxy(no_proxies, monkeypatch):
    """It notes what it is asked for, and refuses it."""

    class Refuser(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append((self.path, self.headers["proxy-authorization"]))
            self.send_error(403)

        do_CONNECT = do_GET

    asked = []
    with HTTPServer(("127.0.0.1", 0), Refuser) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        for name in "http_proxy", "HTTPS_PROXY":
            monkeypatch.setenv(name, f"http://ada:a%40b@127.0.0.1:{server.server_port}")
        yield asked
        server.shutdown()


@pytest.mark.parametrize("scheme", ["http", "https", "grpc", "grpcs"])
def test_every_transport_follows_the_proxy_variables(proxy, scheme):
    with (
        connect(f"{scheme}://lab.invalid:9", retry_seconds=0) as client,
        pytest.raises(RequestError),
    ):
        client.rules()
    assert "lab.invalid:9" in proxy[0][0] and proxy[0][1] == "Basic YWRhOmFAYg=="


@pytest.mark.parametrize("scheme", ["http", "grpc"])
def test_loopback_and_no_proxy_go_direct(proxy, server, scheme, monkeypatch):
    with connect(f"{scheme}://{getattr(server, scheme)}") as client:
        assert client.rule("tmrgsort.unsorted") and not proxy
    monkeypatch.setenv("no_proxy", "other.invalid, .lab.invalid")
    assert Endpoint(f"{scheme}://a.lab.invalid:9", None, None, None).proxy() is None
