"""gRPC, as unary calls on one channel."""

from pathlib import Path
from urllib.parse import urlsplit

import grpc

from ptosim.client.errors import RequestError, unavailable
from ptosim.client.transports import Endpoint
from ptosim.schema.common import Error
from ptosim.schema.protobuf import message_class, to_fields, to_message
from ptosim.service.lab.method import Method, Reply, Request
from ptosim.service.methods import METHODS
from ptosim.service.wire.errors import ERROR_METADATA

# By default a reply may be only 4 MiB, and a restarted server is not tried again for minutes.
_OPTIONS = [
    ("grpc.max_receive_message_length", -1),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.use_local_subchannel_pool", 1),  # or it might be given a socket from before a fork
]


class GrpcTransport:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint, self._metadata = endpoint, tuple(endpoint.headers.items())
        url, proxy = urlsplit(endpoint.url), endpoint.proxy()
        route = ("grpc.http_proxy", proxy) if proxy else ("grpc.enable_http_proxy", 0)
        options = [*_OPTIONS, route]
        if url.scheme == "grpcs":
            roots = Path(endpoint.ca_file).read_bytes() if endpoint.ca_file else None
            credentials = grpc.ssl_channel_credentials(roots)
            self._channel = grpc.secure_channel(url.netloc, credentials, options)
        else:
            self._channel = grpc.insecure_channel(url.netloc, options)
        self._rpcs: dict[str, grpc.UnaryUnaryMultiCallable[bytes, bytes]] = {
            each.name: self._channel.unary_unary(f"/ptosim.v1.Simulator/{each.name}")
            for each in METHODS
        }

    def call(self, method: Method[Request, Reply], request: Request) -> Reply:
        sent = to_message(request).SerializeToString()
        try:
            data = self._rpcs[method.name](sent, self._endpoint.timeout, self._metadata)
        except grpc.RpcError as error:
            raise self._refusal(error) from None
        return _decode(method.reply, data)

    def close(self) -> None:
        self._channel.close()

    def _refusal(self, error: grpc.RpcError) -> RequestError:
        for entry in error.trailing_metadata() or ():
            if entry.key == ERROR_METADATA:
                return RequestError(_decode(Error, entry.value))
        details = str(error.details())
        if error.code() is not grpc.StatusCode.RESOURCE_EXHAUSTED:
            return unavailable(self._endpoint.url, details)
        # gRPC's own check of a size, of the message or else of its metadata.
        limit = "max_body_bytes" if "message larger than max" in details else None
        message = f"the limit {limit} would be exceeded: {details}" if limit else details
        return RequestError(Error(reason="LIMIT_EXCEEDED", message=message, limit=limit))


def _decode(model: type[Reply], data: bytes) -> Reply:
    return model.model_validate(to_fields(message_class(model).FromString(data)))
