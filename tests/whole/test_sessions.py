"""Loading and resuming, through the Python client on each transport and through bare calls."""

import base64
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from ptosim.client import RequestError, connect
from ptosim.engine.isa.departures import TOOLCHAIN, Departure
from tests.server import Server
from tests.service.programs import SORT
from tests.service.wire import Refused
from tests.whole.samples import COPY, FOREVER, HELLO, NESTED_FAULT, PE_NUMBER, SUM

SUMMING = {"call": "sum", "gprs": {"a0": "table", "a1": 4, "a3": "total"}}
COUNT = """\
.Lagain:
    BSTART.STD COND, .Lagain
    addi a0, 1, ->a0
    setc.ne a0, a1
"""


def test_exec_gives_registers_dumps_and_files(client):
    gprs = SUMMING["gprs"] | {"s1": -1, "s2": np.float32(1)}
    memory = {"table+4": np.int32([20, 30])}
    result = client.exec(SUM, call="sum", gprs=gprs, memory=memory, dump=["total"])
    assert result.passed and result.outcome == "returned"
    ((a0, s1, s2),) = [(each["a0"], each["s1"], each["s2"]) for each in result.gprs]
    assert (a0, s1, s2) == (55, 2**64 - 1, 0x3F800000)
    assert result.dumps == {"total": (55).to_bytes(4, "little")}
    copied = client.exec(COPY, pes=1, files={"src.bin": b"\0\xff"})
    assert copied.files == {"res.bin": b"\0\xff"}


def test_a_fault_is_placed_alike_on_every_transport(client):
    fault = client.exec(NESTED_FAULT).fault
    assert (fault.code, fault.pe, fault.symbol, fault.line) == ("DataAlignment", 0, "inner+0x6", 15)
    assert [each.line for each in fault.calls] == [8, 2]
    assert [each.text for each in fault.block if each.pc == fault.pc] == ["lwi [a0, 0], ->a1"]


def test_a_paused_program_goes_on_in_a_fork_and_an_import(client, session):
    symbols = {each.name: each.address for each in session.load(SUM, **SUMMING).symbols}
    first = session.resume(max_steps=9)
    assert (first.outcome, first.limit, first.steps) == ("limit", "max_steps", 9)
    assert session.read_scalars().pc == first.pes[0].pc
    for each in session.fork(), client.import_session(session.export()), session:
        assert each.resume().outcome == "returned"
        assert each.read_memory(symbols["total"], 1, np.int32) == 10


def test_stop_takes_a_symbol(session):
    session.load(NESTED_FAULT, pes=1)
    result = session.resume(stop="inner")
    assert (result.outcome, result.pes[0].symbol, result.pes[0].line) == ("stopped", "inner", 13)
    assert session.resume().fault.symbol == session.last_fault().symbol == "inner+0x6"


def test_a_session_keeps_the_files_that_were_written(client):
    with client.create_session(allow="toolchain") as session:
        assert session.written_files() == {}
        session.load(COPY, pes=1, files={"src.bin": b"abc", "res.bin": b""})
        assert session.resume().passed
        assert session.written_files() == {"res.bin": b"abc"}


def test_allow_is_a_sessions_own(client, session):
    session.load(PE_NUMBER)
    assert session.resume().fault.line == 3
    with client.create_session(allow=["Toolchain"], isa="0.58.5") as lenient:
        assert set(lenient.info.allow) == set(map(str, TOOLCHAIN))
        lenient.reset()
        warnings = lenient.run("C.BSTART.STD\nssrget 0x802, ->s0", pe=2).warnings
        assert {(each.id, each.line) for each in warnings} == {
            ("departure.peid", 2),
            ("departure.placement", 2),
        }
        assert lenient.read_gprs(pe=2)["s0"] == 2


def test_scalars_are_each_pes_own_and_a_write_sets_only_those_given(session):
    session.write_scalars(pe=1, pc=0x100, t=[1, -1], flags=3)
    session.write_scalars(pe=1, u=[5], rounding=2)
    wanted = {"pc": 0x100, "t": [1, 2**64 - 1], "u": [5], "flags": 3, "rounding": 2}
    assert dict(session.read_scalars(pe=1)) == wanted
    assert dict(session.read_scalars()) == {"pc": 0, "t": [], "u": [], "flags": 0, "rounding": 0}


def test_the_open_bundle_can_be_bound_again(session):
    assert session.open_bundle() is None
    session.bind(SORT)
    record = session.open_bundle()
    session.drop_bundle()
    assert session.bind(record) is None and session.open_bundle() == record
    assert record["op"] == "TSORT"


def test_dispatched_text_that_branches_runs_and_leaves_no_trace(session):
    session.write_memory(0x10000, b"mine")
    session.write_gprs(pe=1, a1=5)
    session.run(COUNT, pe=1)
    assert [session.read_gprs(pe=pe)["a0"] for pe in (0, 1)] == [0, 5]
    assert session.read_memory(0x10000, 4).tobytes() == b"mine"
    session.write_gprs(pe=1, a1=7)
    session.run(COUNT, pe=1, check_only=True)
    assert session.read_gprs(pe=1)["a0"] == 5
    fault = session.dispatch(COUNT + "lwi [a0, 0], ->a2", pe=1).fault
    assert (fault.line, fault.pe, fault.source) == (5, 1, "lwi [a0, 0], ->a2")


def test_words_that_branch_point_to_load(client, session):
    with pytest.raises(RequestError, match=":load") as refused:
        session.dispatch(client.assemble(COUNT))
    assert refused.value.reason == "UNIMPLEMENTED"


def test_a_dispatch_does_not_disturb_a_loaded_program(session):
    session.load(SUM, **SUMMING)
    with pytest.raises(RequestError, match="is loaded"):
        session.dispatch(COUNT)
    assert session.resume().outcome == "returned"


def test_every_transport_loads_and_resumes(api):
    session = api.session(allow=["toolchain"])
    assert session.load_program(program=HELLO.encode(), pes=1)["entry"] == 0x10000
    assert session.resume_program()["stdout"] == "hi\n"
    assert session.write_scalars(pc="_start")["pc"] == session.read_scalars()["pc"] == 0x10000
    assert session.read_files() == {"files": {}}
    assert api.exec_program(assembly=HELLO, gprs={"s0": "3"})["exit_status"] == 3


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({}, "program"),
        ({"program": b"\x7fELF"}, "program"),
        ({"assembly": "nonsense"}, "assembly"),
        ({"assembly": SUM, "call": "absent"}, "call"),
        ({"assembly": SUM, "pes": 5}, "pes"),
        (
            {"assembly": SUM, "memory": [{"address": "total", "data": bytes(8)}]},
            "memory[0].address",
        ),
    ],
)
def test_a_refused_load_changes_nothing(api, fields, field):
    session = api.session()
    with pytest.raises(Refused) as refused:
        session.load_program(**fields)
    assert refused.value.error["field"] == field
    assert session.read_memory(address=0x10000, length=8) == bytes(8)


def test_a_file_may_be_the_whole_body(rest):
    query = "call=sum&gprs=a0=table,a1=3,a3=total&dump=total,table:4"
    reply = rest.request("POST", f"/v1/programs:exec?{query}", b"\xef\xbb\xbf" + SUM.encode())
    dumps = {where: base64.b64decode(data)[0] for where, data in reply["dumps"].items()}
    assert (reply["gprs"][0]["a0"], dumps) == (6, {"total": 6, "table:4": 1})


def test_limits_stop_a_program_while_others_are_served():
    limits = "--max-dispatch-seconds", "2", "--max-output-bytes", "10", "--max-file-bytes", "4"
    with Server(*limits) as server, connect(server.url) as client, ThreadPoolExecutor() as pool:
        endless, other = client.create_session(), client.create_session()
        endless.load(FOREVER)
        running, served = pool.submit(endless.resume), 0
        dispatching = pool.submit(client.create_session().dispatch, FOREVER)
        while not running.done():
            other.run("addi a0, 1, ->a0")
            served += 1
        assert running.result().limit == "max_dispatch_seconds" and served > 2
        assert dispatching.exception().detail.limit == "max_dispatch_seconds"
        assert endless.read_gprs()["a0"] > 0 and endless.resume(max_steps=1).steps == 1
        assert client.exec(HELLO).limit == "max_output_bytes"
        assert client.exec(COPY, pes=1, files={"src.bin": b"abc"}).limit == "max_file_bytes"
        with pytest.raises(RequestError, match="max_file_bytes"):
            client.exec(COPY, files={"src.bin": bytes(5)})


def test_the_manual_lists_each_departure_in_its_own_words():
    page = (Path(__file__).parents[2] / "docs/programs.md").read_text()
    rows = [
        f"| `{each}` | {'yes' if each in TOOLCHAIN else 'no'} | {each.value} |"
        for each in Departure
    ]
    assert "|---|---|---|\n" + "\n".join(rows) + "\n\n" in page
