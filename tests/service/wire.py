"""Bare callers for each transport, which use no more of ptosim than its table and its stubs."""

import base64
import http.client
import json
import queue
from urllib.parse import quote, urlencode

import grpc
from google.protobuf.json_format import ParseDict

from ptosim.schema.protobuf import message_class, to_fields
from ptosim.service.lab.service import Service
from ptosim.service.methods import METHODS
from ptosim.service.store.sessions import LOCAL
from ptosim.v1 import common_pb2, simulator_pb2, simulator_pb2_grpc

BY_KEY = {method.key: method for method in METHODS}


class Refused(Exception):
    def __init__(self, status, error):
        super().__init__(status, error)
        self.status, self.error = status, error


class Caller:
    """`caller.dispatch(session_id=…, …)` gives the reply as REST's JSON, or raises Refused."""

    def __getattr__(self, key):
        return lambda **fields: self.call(BY_KEY[key], fields)

    def session(self, **options):
        return Session(self, self.create_session(**options)["session_id"])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class Session:
    def __init__(self, caller, session_id):
        self.caller, self.id = caller, session_id
        self.path = f"/v1/sessions/{session_id}"

    def __getattr__(self, key):
        return lambda **fields: self.caller.call(BY_KEY[key], {"session_id": self.id, **fields})

    def values(self, index, **fields):
        return self.get_tile(index=index, values=True, **fields)["values"]

    def state(self):
        tiles = self.list_tiles()
        held = [self.get_tile(index=tile["name"], elements=True) for tile in tiles["tiles"]]
        memory = self.read_memory(address=0, length=256)
        return tiles, held, memory, self.read_gprs(), self.get_bundle(), self.get_fault()


class InProcess(Caller):
    def __init__(self, service=None, owner=LOCAL):
        self.service, self.owner = service or Service(), owner
        self.close = self.service.sessions.close

    def call(self, method, fields):
        reply = self.service.call(method, method.parse(fields), self.owner)
        return reply.data if method.reply.__name__ == "Data" else reply.model_dump(mode="json")


class Rest(Caller):
    def __init__(self, server, token=None):
        self.headers = {"authorization": f"Bearer {token}"} if token else {}
        self.connection = http.client.HTTPConnection(server.http, timeout=60)
        self.close = self.connection.close

    def request(self, verb, path, body=None):
        self.connection.request(verb, path, body, self.headers)
        return self.reply()

    def reply(self):
        reply = self.connection.getresponse()
        content = reply.read()
        if reply.getheader("Content-Type") == "application/json":
            content = json.loads(content)
        if reply.status != 200:
            raise Refused(reply.status, content)
        return content

    def call(self, method, fields):
        named = {name: quote(str(fields.pop(name))) for name in method.path_fields}
        body = None
        if method.body == "*":
            body, fields = json.dumps(fields, default=_base64), {}
        elif method.body:
            body = fields.pop("data") if method.body == "data" else json.dumps(fields.pop("bundle"))
        return self.request(method.verb, f"{method.path.format(**named)}?{urlencode(fields)}", body)


class Unary(Caller):
    def __init__(self, server, token=None, options=()):
        self.metadata = [("authorization", f"Bearer {token}")] if token else None
        options = [("grpc.max_receive_message_length", -1), ("grpc.enable_http_proxy", 0), *options]
        self.channel = grpc.insecure_channel(server.grpc, options)
        self.stub = simulator_pb2_grpc.SimulatorStub(self.channel)

    def close(self):
        self.channel.close()

    def call(self, method, fields):
        try:
            rpc = getattr(self.stub, method.name)
            return plain(method, rpc(request_of(method, fields), metadata=self.metadata))
        except grpc.RpcError as error:
            raise refusal_of(error) from None


class Stream(Unary):
    def __init__(self, server, token=None, options=()):
        super().__init__(server, token, options)
        self.outbox = queue.SimpleQueue()
        self.replies = self.stub.Stream(iter(self.outbox.get, None), metadata=self.metadata)

    def close(self):
        self.outbox.put(None)
        super().close()

    def send(self, method, fields):
        self.outbox.put(simulator_pb2.StreamRequest(**{method.key: request_of(method, fields)}))

    def call(self, method, fields):
        self.send(method, fields)
        try:
            reply = next(self.replies)
        except grpc.RpcError as error:
            raise refusal_of(error) from None
        if reply.HasField("error"):
            raise Refused(None, to_fields(reply.error))
        assert reply.WhichOneof("outcome") == method.key
        return plain(method, getattr(reply, method.key))


def refusal_of(error):
    details = common_pb2.Error.FromString(dict(error.trailing_metadata())["ptosim-error-bin"])
    return Refused(error.code().name, to_fields(details))


def request_of(method, fields):
    """By protobuf's own JSON reader, as grpcurl would send it."""
    message = message_class(method.request)()
    document = json.loads(json.dumps(fields, default=_base64), parse_int=_exact)
    return ParseDict(_as_proto_json(message.DESCRIPTOR, document), message)


def plain(method, message):
    if method.reply.__name__ == "Data":
        return message.data
    return method.reply.model_validate(to_fields(message)).model_dump(mode="json")


def _as_proto_json(descriptor, fields):
    """Names that REST also takes as numbers are strings in protobuf, and dimensions records."""

    def convert(field, value):
        kind = field.message_type
        if kind and kind.file.package == "ptosim.v1" and not kind.GetOptions().map_entry:
            if field.is_repeated:
                return [_as_proto_json(kind, each) for each in value]
            return _as_proto_json(kind, {"immediate": value} if isinstance(value, int) else value)
        return str(value) if field.type == field.TYPE_STRING and type(value) is int else value

    return {name: convert(descriptor.fields_by_name[name], v) for name, v in fields.items()}


def _exact(digits):
    return int(digits) if len(digits) < 16 else digits


def _base64(data):
    return base64.b64encode(data).decode()
