"""For each method, the well-formed requests that cost it most. Each function gives the fields.

They meet a session whose t#1 is a large FP32 tile. `loaded` is no field, but a text to load first.
"""

import base64
import gzip
import io
import json
from functools import partial

import numpy as np

from ptosim.client import connect
from ptosim.service.wire.limits import Limits
from tests.extremes.programs import (
    COMMANDS,
    ENCODED,
    FILES,
    NEGATE,
    RUNS,
    SORT,
    TEXTS,
    foreign_words,
)
from tests.extremes.requests import BYTES, RECORDS, numbered, repeated

CODE = {
    "most words": lambda: {"commands": ["0800"] * COMMANDS},
    "distinct words": lambda: {"commands": [f"{n << 12 | 0x117:08x}" for n in range(COMMANDS)]},
    "most code": lambda: {"code": repeated(b"\0\x08", COMMANDS)},
    "too much code": lambda: {"code": repeated(b"\0\x08", 4 * COMMANDS)},
}
ASSEMBLY = {name: lambda text=text: {"assembly": text().decode()} for name, text in TEXTS.items()}
PROGRAMS = {name: lambda file=file: {"program": file()} for name, file in FILES.items()}
BLOCKS = {
    "findings": lambda: blocks(b"BSTART.TEPL TADD, FP32\n"),
    "most bundles": lambda: blocks(b"TEXPANDS <FP32, Row=8, Col=8>, [zero], ->t<256B>\n"),
}
TRACED = Limits().max_trace_operands // 2
SECONDS = 10
"""Long enough for the compiled loop to fill whatever a program can."""
DEBUGGED = {"max_seconds": SECONDS, "recent": 100, "pool_use": True, "breakpoints": ["2"] * 4096}
DECODED = {"data_type": "FP64", "elements": True, "values": True}
ROUNDED = {"format": "npy", "data_type": "FP16", "data": True}


def only(cases, *names):
    """For a method that reads its input with the same code as another."""
    return {name: cases[name] for name in names}


def blocks(line):
    return {"assembly": repeated(line, RECORDS // 16).decode()}


def runs(make):
    return {name: partial(make, text) for name, text in RUNS.items()}


def briefly(text):
    return {"assembly": text, "max_seconds": SECONDS}


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def in_memory(part, array, **more):
    contents = {"address": 0, "data": base64.b64encode(npy(array)).decode(), "format": "npy"}
    scenario = {"assembly": "", part: {"memory": [contents | more]}}
    return {"data": json.dumps(scenario).encode()}


def expecting(contents, **flags):
    text = b'{"assembly":"","expect":{"memory":[{"address":0,%b}]}}' % contents
    return {"data": text, **flags}


def failures():
    entries = b",".join([b'{"address":0,"data":"AQEBAQEBAQE="}'] * 4096)
    scenario = b'{"assembly":"","expect":{"memory":[%b]}}' % entries
    return {"data": b"[%b%b]" % (repeated(scenario + b",", size=BYTES - len(scenario)), scenario)}


def records():
    bindings = [{}] * 60
    bundles = [{"op": "TADD", "lb0": n, "tile_bindings": bindings} for n in range(RECORDS // 63)]
    return {"bundles": bundles}


def exported():
    session = connect().create_session()
    for address in range(0, Limits().max_memory_bytes, 1 << 24):
        session.write_memory(address, np.arange(address, address + (1 << 24), 64).repeat(8) >> 10)
    return {"data": session.export()}


def bomb():
    head = gzip.decompress(connect().create_session().export()).partition(b"\n")[0]
    return {"data": gzip.compress(head + b"\n") + repeated(gzip.compress(b" " * (1 << 24)))}


HEAVY = {
    "dispatch": ASSEMBLY
    | CODE
    | {
        "a traced loop": lambda: {"assembly": RUNS["tiles"], "trace": True},
        "distinct records": records,
        "trace": lambda: {"assembly": repeated(NEGATE, TRACED).decode(), "trace": True},
        "origins": lambda: {"assembly": repeated(SORT, 120).decode(), "origins": True},
    },
    "assemble": only(ASSEMBLY, "scalars", "too many commands", "raw code"),
    "check_program": only(ASSEMBLY, "scalars", "labels", "branches", "undefined symbols", "bundles")
    | BLOCKS,
    "upgrade_program": only(ASSEMBLY, "scalars", "bundles")
    | BLOCKS
    | {"most commands": lambda: {"assembly": repeated(NEGATE, RECORDS // 20).decode()}}
    | {"most scalars": lambda: {"assembly": numbered(b"hl.lui %d, ->a0\n", RECORDS // 4).decode()}}
    | runs(lambda text: {"assembly": text, "max_seconds": SECONDS, "run": True}),
    "load_program": PROGRAMS
    | only(ASSEMBLY, "labels", "much data")
    | {"longest listing": lambda: {"program": foreign_words(RECORDS // 4), "with_code": True}}
    | {"fragment": lambda: {**ASSEMBLY["scalars"](), "pe": "all", "with_code": True}}
    | {
        f"{name}, listed": lambda fields=fields: {**fields(), "with_code": True}
        for name, fields in PROGRAMS.items()
    },
    "exec_program": only(
        ASSEMBLY, "scalars", "branches", "padding", "data", "little text for much data"
    )
    | runs(lambda text: {"assembly": text, "max_seconds": SECONDS, "dump": [f"0:{BYTES}"]}),
    "resume_program": runs(lambda text: {"loaded": text, "max_seconds": SECONDS})
    | {
        f"{name}, debugged": fields
        for name, fields in runs(lambda text: {"loaded": text, **DEBUGGED}).items()
    },
    "explain_session": runs(lambda text: {"loaded": text, "max_seconds": SECONDS, "nan": True}),
    "explain_run": runs(lambda text: {"exec": briefly(text), "nan": True}),
    "diff_runs": runs(lambda text: {"a": {"exec": briefly(text)}, "b": {"exec": briefly(text)}})
    | {
        "blank lines": lambda: {
            "a": {"exec": briefly(RUNS["a loop"])},
            "against": b"\n" * (BYTES // 2),
        }
    },
    "trace_run": runs(lambda text: {"exec": briefly(text), "commits": True, "page_size": 100_000}),
    "decode_array": {
        "most": lambda: {"contents": np.random.default_rng(1).bytes(1 << 23), **DECODED},
        "npy": lambda: {"contents": npy(np.ones(BYTES // 2, "i1")), **ROUNDED},
    },
    "write_scalars": {"queues": lambda: {"t": [1] * 4, "u": [1] * 4}},
    "create_session": {"departures": lambda: {"allow": ["toolchain"] * 64}},
    "disassemble": CODE,
    "allocate_tile": {
        "values": lambda: {"data_type": "U8", "values": [[1] * 4096] * 250},
        "largest": lambda: {"data_type": "U4X2", "shared_id": 0, "values": [[1] * 1024] * 512},
        "npy": lambda: {"data": npy(np.ones((4096, 1400), np.float32)), "format": "npy"},
    },
    "get_tile": {"all forms": lambda: {"values": True, "elements": True, "data": True}},
    "write_tile_data": {"npy": lambda: {"data": npy(np.ones(BYTES // 2, "f2")), "format": "npy"}},
    "read_memory": {"most": lambda: {"address": 1, "length": BYTES}},
    "write_memory": {"most": lambda: {"address": 1, "data": np.random.default_rng(1).bytes(BYTES)}},
    "write_gprs": {"all": lambda: {"gprs": {str(n): n for n in range(24)}}},
    "share_session": {"most": lambda: {"readers": [f"{n:064}" for n in range(100)]}},
    "update_session": {"most": lambda: {"add_readers": [f"{n:064}" for n in range(100)]}},
    "bind_bundle": {"most": lambda: {"bundle": {"op": "TADD", "tile_bindings": [{}] * 64}}},
    "list_sessions": {"most": lambda: {"page_size": 10_000}},
    "import_session": {"full memory": exported, "a gzip bomb": bomb},
    "run_scenarios": {
        "recording": lambda: expecting(b'"data_type":"U8","length":%d' % BYTES, record=True),
        "most recorded": lambda: expecting(b'"data_type":"FP64","length":"0x800000"', record=True),
        "values": lambda: expecting(b'"data_type":"S8","values":[%b1]' % repeated(b"1,")),
        "reals": lambda: expecting(b'"data_type":"FP16","values":[%b1]' % repeated(b"1.5,")),
        "rows": lambda: expecting(
            b'"data_type":"U8","elements":[%b[1]]' % repeated(b"[1],", RECORDS)
        ),
        "nibbles": lambda: expecting(b'"data_type":"E2M1X2","data":"%b"' % repeated(b"1111")),
        "an array to compare": lambda: in_memory("expect", np.ones(ENCODED // 2, "f2"), rtol=0.1),
        "an array to convert": lambda: in_memory("given", np.ones(ENCODED, "i1"), data_type="S64"),
        "failures": failures,
        "keys": lambda: {"data": b'{%b"":0}' % numbered(b'"%x":0,')},
        "empty lists": lambda: {"data": b"[%b[]]" % repeated(b"[],")},
        "empty scenarios": lambda: {"data": b"[%b0]" % repeated(b"0,")},
        "YAML values": lambda: {"data": b"a:\n" + numbered(b"- {k%x: 1}\n")},
        "YAML documents": lambda: {"data": repeated(b"---\n")},
        "YAML text": lambda: {"data": b"assembly: >\n" + repeated(b" ab\n")},
        "YAML depth": lambda: {"data": b"a: " + repeated(b"[")},
    },
}
"""A method that takes a list, a map or bytes must be here. Any other meets a full session."""
