"""The gRPC front end: a unary RPC for each method, `Stream`, health and reflection."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import grpc
from google.protobuf.message import DecodeError, Message
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from ptosim.engine.errors import LimitExceeded
from ptosim.schema.fields import Model
from ptosim.schema.protobuf import message_class, outline, to_arguments, to_fields, to_message
from ptosim.service.lab.flight import Parcel
from ptosim.service.lab.method import Method
from ptosim.service.lab.scheduler import Scheduler, shutting_down
from ptosim.service.methods import METHODS
from ptosim.service.wire.census import admit_message
from ptosim.service.wire.errors import ERROR_METADATA, Reason, ServiceError, refusal
from ptosim.v1.simulator_pb2 import StreamReply, StreamRequest

SERVICE = "ptosim.v1.Simulator"

_LULL_SECONDS, _FLUSH_SECONDS = 0.5, 0.1

_Context = grpc.aio.ServicerContext[bytes, bytes]
_Message = TypeVar("_Message", bound=Message)
_BY_KEY = {method.key: method for method in METHODS}
_ENVELOPE = outline(StreamRequest, _BY_KEY)
_ADDRESSES = {method: outline(message_class(method.request), ["session_id"]) for method in METHODS}
"""The event loop reads no more of a message than these, since a parse may take long."""


class RpcServer:
    """Messages cross gRPC as bytes, so that one which is malformed or too long gets our error."""

    def __init__(self, scheduler: Scheduler, share_port: bool) -> None:
        self._scheduler = scheduler
        self._limit = scheduler.service.limits.max_body_bytes
        self._stopping, self._called = False, True
        self._calls: set[asyncio.Task[Any]] = set()
        self._idle_streams: set[asyncio.Task[Any]] = set()
        self._health = health.aio.HealthServicer()
        self._server = grpc.aio.server(
            options=[
                ("grpc.so_reuseport", int(share_port)),  # by default any second server would
                ("grpc.max_receive_message_length", min(2 * self._limit, (1 << 31) - 1)),
                # By default, keep-alive pings less than five minutes apart end an idle stream.
                ("grpc.http2.max_ping_strikes", 0),
            ]
        )
        handlers: dict[str, grpc.RpcMethodHandler[Any, Any]] = {
            method.name: grpc.unary_unary_rpc_method_handler(partial(self._unary, method))
            for method in METHODS
        }
        handlers["Stream"] = grpc.stream_stream_rpc_method_handler(self._stream)
        self._server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(SERVICE, handlers)]
        )
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        names = [SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(names, self._server)

    async def start(self, address: str, tls: tuple[Path, Path] | None) -> int:
        """Listen, and give the port."""
        try:
            if tls:
                pair = tls[1].read_bytes(), tls[0].read_bytes()
                port = self._server.add_secure_port(address, grpc.ssl_server_credentials([pair]))
            else:
                port = self._server.add_insecure_port(address)
        except RuntimeError:
            raise OSError(f"gRPC cannot listen on {address}") from None
        await self.report(ready=True)
        await self._server.start()
        return port

    async def report(self, ready: bool) -> None:
        response = health_pb2.HealthCheckResponse
        for name in SERVICE, health.OVERALL_HEALTH:
            await self._health.set(name, response.SERVING if ready else response.NOT_SERVING)

    async def stop(self, grace: float) -> None:
        """Refuse new calls, and wait for those in flight. A stream ends after its current call."""
        self._stopping = True
        await self._health.enter_graceful_shutdown()
        for task in self._idle_streams:
            task.cancel()
        self._farewell = asyncio.create_task(self._send_away(grace))
        if self._calls:
            await asyncio.wait(self._calls, timeout=grace)
            await asyncio.sleep(_FLUSH_SECONDS)

    async def _send_away(self, grace: float) -> None:
        """gRPC's own stop sends clients elsewhere, but answers a call that crosses it with
        CANCELLED, which none retries. So it waits for a lull, and a quick exit does without it."""
        while self._called:
            self._called = False
            await asyncio.sleep(_LULL_SECONDS)
        await self._server.stop(2 * grace)

    def _enter(self) -> asyncio.Task[Any]:
        """Count this call as in flight until its task, which also sends the reply, has ended."""
        task = asyncio.current_task()
        assert task
        self._called = True
        self._calls.add(task)
        task.add_done_callback(self._calls.discard)
        return task

    async def _unary(self, method: Method[Any, Any], data: bytes, context: _Context) -> bytes:
        try:
            self._enter()
            if self._stopping:
                raise shutting_down()
            caller = await self._scheduler.identify(method.name, _authorization(context))
            self._require_fit(data)
            parcel = self._scheduler.parcel(caller).__enter__()
            # Once the reply has left. The stubs ask for a class of their own, not any callable.
            context.add_done_callback(lambda _: parcel.__exit__())  # type: ignore[arg-type]
            return await self._run(method, parcel, data, _unary_reply)
        except ServiceError as refused:
            await _abort(context, refused)
            raise

    async def _stream(self, _: object, context: _Context) -> None:
        task, authorization = self._enter(), _authorization(context)
        caller = await self._admit(authorization, context)
        try:
            with self._scheduler.stream(caller):
                await self._converse(task, authorization, context)
        except ServiceError as refused:
            await _abort(context, refused)

    async def _converse(
        self, task: asyncio.Task[Any], authorization: str | None, context: _Context
    ) -> None:
        while not self._stopping:
            self._idle_streams.add(task)
            try:
                data = await context.read()
            except asyncio.CancelledError:
                if not self._stopping:
                    raise
                break
            finally:
                self._idle_streams.discard(task)
            if not isinstance(data, bytes):
                return
            with self._scheduler.parcel(await self._admit(authorization, context)) as parcel:
                await context.write(await self._answer(data, parcel))
            del data  # or an idle stream would keep its last request
        await _abort(context, shutting_down())

    async def _admit(self, authorization: str | None, context: _Context) -> str:
        """Asked again for each message, so that a stream ends once its token is revoked."""
        try:
            return await self._scheduler.identify("Stream", authorization)
        except ServiceError as refused:
            await _abort(context, refused)
            raise

    async def _answer(self, data: bytes, parcel: Parcel) -> bytes:
        try:
            self._require_fit(data)
            envelope = _parse(_ENVELOPE, data)
            if (key := envelope.WhichOneof("choice")) is None:
                raise ServiceError(Reason.INVALID_ARGUMENT, "the message names no call", "call")
            render = partial(_stream_reply, key)
            return await self._run(_BY_KEY[key], parcel, getattr(envelope, key), render)
        except ServiceError as refused:
            return _stream_reply("error", refused.error)

    def _run(
        self, method: Method[Any, Any], parcel: Parcel, data: bytes, render: Callable[[Any], bytes]
    ) -> Awaitable[bytes]:
        parcel.add(len(data))
        address = partial(_address, method, data)
        read = partial(self._fields, message_class(method.request), data)
        return self._scheduler.run(method, parcel, address, read, render)

    def _require_fit(self, data: bytes) -> None:
        if len(data) > self._limit:
            raise refusal(LimitExceeded("max_body_bytes", self._limit))

    def _fields(self, kind: type[Message], data: bytes) -> dict[str, Any]:
        admit_message(self._scheduler.service.limits, kind, data)
        return to_fields(_parse(kind, data))


def _parse(kind: type[_Message], data: bytes) -> _Message:
    try:
        return kind.FromString(data)
    except DecodeError as error:
        raise ServiceError(Reason.INVALID_ARGUMENT, str(error), "body") from None


def _address(method: Method[Any, Any], data: bytes) -> str | None:
    return getattr(_parse(_ADDRESSES[method], data), "session_id", None)


def _authorization(context: _Context) -> str | None:
    for key, value in context.invocation_metadata() or ():
        if key == "authorization":
            return str(value)
    return None


def _unary_reply(reply: Model) -> bytes:
    return to_message(reply).SerializeToString()


def _stream_reply(key: str, reply: Model) -> bytes:
    outcome: dict[str, Any] = {key: to_arguments(reply)}
    return StreamReply(**outcome).SerializeToString()


async def _abort(context: _Context, refused: ServiceError) -> None:
    metadata = ((ERROR_METADATA, _unary_reply(refused.error)),)
    await context.abort(grpc.StatusCode[refused.reason.grpc_code], str(refused), metadata)
