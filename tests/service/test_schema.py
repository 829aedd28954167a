"""The .proto files, their stubs, the models and the table of methods all say the same."""

import subprocess
import sys
import typing
from pathlib import Path

import pytest
from google.protobuf.descriptor import FieldDescriptor as Field

from ptosim.schema.protobuf import MODELS, message_class
from ptosim.service.methods import METHODS
from ptosim.v1 import simulator_pb2

PROTO = Path(__file__).parents[2] / "proto"
SCALARS = {
    Field.TYPE_STRING: str,
    Field.TYPE_BYTES: bytes,
    Field.TYPE_BOOL: bool,
    **dict.fromkeys((Field.TYPE_UINT32, Field.TYPE_UINT64, Field.TYPE_SINT32), int),
}


def leaves(annotation):
    """Every class that an annotation mentions."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Literal:
        return set(map(type, arguments))
    arguments = arguments[:1] if origin is typing.Annotated else arguments
    return {origin or annotation}.union(*map(leaves, arguments))


def test_the_committed_stubs_are_fresh(tmp_path):
    subprocess.run([sys.executable, PROTO / "generate.py", tmp_path], check=True)
    fresh, committed = (
        {path.name: path.read_text() for path in root.glob("ptosim/v1/*_pb2*")}
        for root in (tmp_path, PROTO)
    )
    assert fresh and fresh == committed, "run `make stubs`"


def test_every_message_has_a_model():
    files = [simulator_pb2.DESCRIPTOR, *simulator_pb2.DESCRIPTOR.dependencies]
    files += [each for file in files for each in file.dependencies if each.package == "ptosim.v1"]
    messages = {name for file in files for name in file.message_types_by_name}
    assert messages == {*MODELS, "StreamRequest", "StreamReply"}


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_a_model_and_its_message_have_the_same_fields(model):
    fields = message_class(model).DESCRIPTOR.fields_by_name
    assert set(fields) == set(model.model_fields)
    for name, info in model.model_fields.items():
        field, kinds = fields[name], leaves(info.annotation)
        message = field.message_type
        if message and (message.GetOptions().map_entry or message.name == "Struct"):
            assert dict in kinds, name
            continue
        assert field.is_repeated == bool(kinds & {list, tuple}), name
        if message:
            assert (list if message.name == "ListValue" else MODELS[message.name]) in kinds, name
        else:
            assert SCALARS[field.type] in kinds, name
        if not (message or field.is_repeated):
            # Without presence a zero is not sent, and would arrive as the model's default.
            default = field.default_value if info.is_required() else info.default
            needed = default is None or (default and field.type != Field.TYPE_STRING)
            assert field.has_presence == bool(needed), name


def test_the_service_and_its_stream_have_every_method():
    rpcs = simulator_pb2.DESCRIPTOR.services_by_name["Simulator"].methods
    table = {each.name: (each.request.__name__, each.reply.__name__) for each in METHODS}
    declared = {rpc.name: (rpc.input_type.name, rpc.output_type.name) for rpc in rpcs}
    assert declared == table | {"Stream": ("StreamRequest", "StreamReply")}

    def fields(message):
        return {field.name: field.message_type.name for field in message.DESCRIPTOR.fields}

    assert fields(simulator_pb2.StreamRequest) == {m.key: m.request.__name__ for m in METHODS}
    replies = {each.key: each.reply.__name__ for each in METHODS}
    assert fields(simulator_pb2.StreamReply) == replies | {"error": "Error"}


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
