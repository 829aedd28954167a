"""Uvicorn's HTTP/1.1, less two ways in which its parser fails a server.

It also sends each reply's head and body in one write.
"""

from asyncio import Transport
from typing import cast

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_LONGEST_HEAD = 1 << 18


class Http(HttpToolsProtocol):
    """It declines every offer to upgrade, and bounds a request's head.

    The parser takes an offer, such as the h2c of Java and `curl --http2`, for the end of HTTP, and
    skips the body. So such a request is parsed again without the offer.
    """

    _without_body = 0
    """Bytes that have come since a message last began its body, added to it or ended."""

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        self._without_body += len(data)
        try:
            while data:
                data = self._feed(data)
        except httptools.HttpParserError:
            self.send_400_response("Invalid HTTP request received.")
        else:
            if self._without_body > _LONGEST_HEAD:
                self.send_400_response("The request's headers are too long.")

    def on_headers_complete(self) -> None:
        if not self._offers_upgrade():
            self._without_body = 0
            super().on_headers_complete()
            if self.scope["method"] != "HEAD":
                self.cycle.transport = cast(Transport, _OneWrite(self.transport))

    def on_body(self, body: bytes) -> None:
        self._without_body = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        if not self._offers_upgrade():
            self._without_body = 0
            super().on_message_complete()

    def _offers_upgrade(self) -> bool:
        return self.parser.should_upgrade() and self.parser.get_method() != b"CONNECT"

    def _feed(self, data: bytes) -> bytes:
        """Gives what is still to be parsed."""
        parser = self.parser
        try:
            parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            if self._offers_upgrade():
                version = parser.get_http_version().encode()
                lines = [b"%b %b HTTP/%b" % (parser.get_method(), self.url, version)]
                lines += [b"%b: %b" % each for each in self.headers if each[0] != b"upgrade"]
                self.parser = httptools.HttpRequestParser(self)
                self.parser.set_dangerous_leniencies(lenient_data_after_close=True)  # as Uvicorn's
                return b"\r\n".join([*lines, b"", data[upgrade.args[0] :]])
        return b""


class _OneWrite:
    """For one reply, whose head goes with its body. Sent apart, each would wake the caller."""

    _head: bytes | None = None

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self.close, self.is_closing = transport.close, transport.is_closing

    def write(self, data: bytes) -> None:
        if self._head is None and not data.startswith(b"HTTP/1.1 100"):
            self._head = data
        elif self._head:
            self._transport.writelines((self._head, data))
            self._head = b""
        else:
            self._transport.write(data)
