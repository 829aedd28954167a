"""Requests as other HTTP clients send them."""

import http.client
import shutil
import socket
import subprocess

import pytest

OFFER = "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n"


@pytest.fixture
def link(server):
    with socket.create_connection(server.http.split(":"), timeout=60) as connected:
        connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield connected


def put(session, address, headers):
    target = f"{session.path}/memory?address={address}"
    return f"PUT {target} HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n".encode()


def status(link):
    (reply := http.client.HTTPResponse(link)).begin()
    reply.read()
    return reply.status


@pytest.mark.parametrize("offer", [OFFER, "Connection: upgrade\r\nUpgrade: websocket\r\n"])
@pytest.mark.parametrize("piece", [1, 50, 1000])
@pytest.mark.parametrize(
    ("framing", "body"),
    [("Content-Length: 4", b"data"), ("Transfer-Encoding: chunked", b"4\r\ndata\r\n0\r\n\r\n")],
)
def test_a_request_that_offers_an_upgrade_keeps_its_body(rest, link, offer, piece, framing, body):
    session = rest.session()
    for address in 0, 4:
        request = put(session, address, f"{offer}{framing}\r\n") + body
        for start in range(0, len(request), piece):
            link.sendall(request[start : start + piece])
        assert status(link) == 200
    assert session.read_memory(address=0, length=8) == b"datadata"


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_curl_with_http2(server, rest):
    session, data = rest.session(), bytes(range(256)) * 8192
    url = f"{server.url}{session.path}/memory?address=0"
    command = ["curl", "-sf", "--noproxy", "*", "--http2", "-X", "PUT", "--data-binary", "@-", url]
    subprocess.run(command, input=data, check=True, capture_output=True)
    assert session.read_memory(address=0, length=len(data)) == data


@pytest.mark.parametrize("offer", ["", OFFER])
def test_a_short_body_is_never_applied(rest, link, offer):
    session = rest.session()
    link.sendall(put(session, 0, f"{offer}Content-Length: 8\r\n") + b"data")
    link.shutdown(socket.SHUT_WR)
    assert b" 200 " not in link.recv(100)
    assert session.read_memory(address=0, length=4) == bytes(4)


def test_headers_without_end_are_cut_off(link):
    with pytest.raises(ConnectionError):
        link.sendall(b"GET /healthz HTTP/1.1\r\n")
        for _ in range(64):
            link.sendall(b"a: b\r\n" * 200_000)
