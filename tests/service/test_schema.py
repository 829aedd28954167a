"""The .proto files follow from the models, and still hold all that was released."""

import subprocess
import sys
from pathlib import Path

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet

from ptosim.client import Client
from ptosim.client.transports.local import LocalTransport
from ptosim.schema.protobuf import MODELS
from ptosim.v1 import simulator_pb2

ROOT = Path(__file__).parents[2]
RELEASED = FileDescriptorSet.FromString(Path(__file__).with_name("released.binpb").read_bytes())
"""What `protoc --descriptor_set_out` made of the released .proto files."""


def test_the_committed_files_are_current(tmp_path):
    subprocess.run([sys.executable, "-m", "protogen", tmp_path], check=True)
    fresh, committed = (
        {
            path.name: path.read_text()
            for pattern in ("numbers.toml", "ptosim/v1/*.proto", "ptosim/v1/*_pb2*")
            for path in root.glob(pattern)
        }
        for root in (tmp_path, ROOT / "proto")
    )
    assert "simulator_pb2.py" in fresh and fresh == committed, "run `make stubs`"


def promises(file):
    """All in a file that a compiled client depends on."""

    def of_message(message, scope):
        yield scope, message.name
        for f in message.field:
            oneof = message.oneof_decl[f.oneof_index].name if f.HasField("oneof_index") else None
            yield scope, message.name, f.name, f.number, f.label, f.type, f.type_name, oneof
        for nested in message.nested_type:
            yield from of_message(nested, message.name)

    for message in file.message_type:
        yield from of_message(message, file.package)
    for service in file.service:
        yield from ((service.name, str(rpc)) for rpc in service.method)


@pytest.mark.parametrize("released", RELEASED.file, ids=lambda file: file.name)
def test_what_was_released_is_still_there(released):
    today = simulator_pb2.DESCRIPTOR.pool.FindFileByName(released.name).serialized_pb
    assert set(promises(released)) <= set(promises(FileDescriptorProto.FromString(today)))


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        (
            "ptosim.service.lab.service",
            "fastapi starlette grpc google.protobuf psycopg sqlite3 numba",
        ),
        ("ptosim.client.cli", "numpy pydantic"),
    ],
)
def test_what_must_start_quickly_imports_nothing_heavy(module, unwanted):
    script = f"import sys, {module}; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert module in imported
    assert not set(unwanted.split()) & set(imported)


def test_a_field_that_was_added_has_a_default():
    """Or what a released client or server sends could not be read."""
    for message in (each for file in RELEASED.file for each in file.message_type):
        fields = MODELS[message.name].model_fields if message.name in MODELS else {}
        required = {name for name, field in fields.items() if field.is_required()}
        assert required <= {field.name for field in message.field}, message.name


def test_the_client_names_no_field_that_a_released_server_would_refuse():
    class Recording(LocalTransport):
        def call(self, method, request):
            sent.update((type(request).__name__, name) for name in request.model_fields_set)
            return super().call(method, request)

    sent = set()
    with Client(Recording()).create_session() as session:
        session.allocate([[1, 2]], "U8")
        session.run("TADD <Row=1, Col=2, U8>, t#1, t#1, ->t<128B>")
        session.write("t#1", session.read("t#2"))
        session.fork().release("t#1")
    messages = [message for file in RELEASED.file for message in file.message_type]
    assert sent and sent <= {(each.name, field.name) for each in messages for field in each.field}
