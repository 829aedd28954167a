"""The work of reading a request, and of answering it, is bounded for every message."""

import json
from itertools import count

import pytest
from pydantic import ValidationError

from ptosim.engine.pace import paced
from ptosim.schema.fields import Gpr, Model
from ptosim.service import methods
from ptosim.service.lab.service import Service
from ptosim.service.wire import budget
from ptosim.service.wire.errors import ServiceError
from ptosim.service.wire.limits import Limits
from tests.check.tools import executable
from tests.server import Server
from tests.service.programs import SORT, sortable
from tests.service.wire import InProcess, Refused, Rest, Stream, Unary

MANY = 5000
UNKNOWN = {f"k{n}": 1 for n in range(MANY)}


class Inner(Model):
    rows: list[list[Gpr]] | None = None


class Later(Model):
    """A message that asks for no bounds."""

    names: dict[Gpr, int] | None = None
    pairs: tuple[Gpr, ...] = ()
    inner: dict[str, list[Inner]] | None = None


@pytest.mark.parametrize(
    "fields",
    [
        {"names": UNKNOWN},
        {"pairs": list(UNKNOWN)},
        {"inner": dict.fromkeys("abc", [{"rows": [list(UNKNOWN)] * 3}] * 3)},
    ],
)
def test_a_collection_stops_at_its_first_error(fields):
    with pytest.raises(ValidationError) as raised:
        Later.model_validate(fields)
    assert raised.value.error_count() == 1


@pytest.mark.parametrize("model", [Later, *dict.fromkeys(each.request for each in methods.METHODS)])
def test_few_unknown_keys_are_looked_at(model):
    with pytest.raises(ValidationError, match="k0") as raised:
        model.model_validate(UNKNOWN)
    assert raised.value.error_count() < 300


@pytest.fixture(scope="module")
def strict():
    with Server("--max-records=20") as server:
        yield server


@pytest.mark.parametrize("transport", [Rest, Unary, Stream])
def test_records_are_counted_before_they_are_built(strict, transport):
    with transport(strict) as api:
        session = sortable(api)
        assert len(session.dispatch(bundles=[SORT] * 3)["bundles"]) == 3
        assert session.dispatch(assembly='# \\\\" \\' + "[{" * 50)["fault"] is None
        for call in (
            lambda: session.dispatch(bundles=[SORT] * 8),
            lambda: session.write_gprs(gprs=dict(list(UNKNOWN.items())[:90])),
            lambda: session.allocate_tile(data_type="U8", values=[[1]] * 30),
            lambda: api.run_scenarios(data=b'{"name": "\\\\", "a": [%b[]]}' % (b"[]," * 30)),
        ):
            with pytest.raises(Refused) as refused:
                call()
            assert refused.value.error["limit"] == "max_records"


@pytest.mark.parametrize("transport", [Unary, Stream])
def test_a_packed_list_is_counted_by_its_numbers(strict, transport):
    with transport(strict) as api:
        session = api.session()
        assert len(session.write_scalars(t=[1 << 63] * 4, u=[1 << 63] * 4)["t"]) == 4
        with pytest.raises(Refused) as refused:
            session.write_scalars(t=[1] * 30)
        assert refused.value.error["limit"] == "max_records"


def test_blocks_and_listed_lines_count_as_records():
    api, block = InProcess(Service(Limits(max_records=64))), "C.BSTART.STD\n"
    assert api.check_program(assembly=block * 4)["status"] == 0
    code = api.session().load_program(program=executable(block * 14), with_code=True)["code"]
    assert len(code["addresses"]) == 14
    for call in (
        lambda: api.check_program(assembly=block * 5),
        lambda: api.upgrade_program(assembly=block * 5),
        lambda: api.upgrade_program(assembly="addi a0, 1, ->a0\n" * 17),
        lambda: api.session().load_program(program=executable(block * 17), with_code=True),
    ):
        with pytest.raises(ServiceError, match="max_records"):
            call()


def test_why_has_no_more_time_once_its_first_run_has_used_it_all(monkeypatch):
    monkeypatch.setattr(budget, "_GRACE_SECONDS", 1e9)
    api = InProcess(Service(Limits(max_dispatch_seconds=1)))
    with pytest.raises(ServiceError, match="max_dispatch_seconds"):
        api.explain_run(exec={"assembly": "again: j again", "max_seconds": 20}, nan=True)


@pytest.fixture
def late(monkeypatch):
    """A service whose every call is past its deadline at the fourth look at the clock."""
    service = Service(Limits(max_dispatch_seconds=1))

    def call(method, fields, render=lambda reply: reply):
        looks = count()
        monkeypatch.setattr(budget, "perf_counter", lambda: 1e99 * (next(looks) >= 3))
        with pytest.raises(ServiceError, match="max_dispatch_seconds"):
            service.answer(method, lambda: method.parse(fields), render, "local")
        monkeypatch.undo()

    return InProcess(service), call


@pytest.mark.parametrize(
    "text",
    [
        "a: [" + "0, " * MANY + "!bad 0]",
        json.dumps({"given": {"memory": [{"address": 0, "values": [0] * MANY + ["bad"]}]}}),
        "assembly: ''\nexpect: {memory: [{address: 0, data_type: U8, length: 100000}]}",
    ],
    ids=["parsing", "validating", "recording"],
)
def test_the_deadline_covers_all_of_a_scenario(late, text):
    late[1](methods.RUN_SCENARIOS, {"data": text.encode(), "record": True})


def test_the_deadline_covers_a_request_and_its_reply_and_changes_nothing(late):
    api, call = late
    session = api.session()
    call(methods.DISPATCH, {"session_id": session.id, "commands": ["0800"] * MANY + [None]})
    write = {"session_id": session.id, "gprs": {"a0": 1}}
    call(methods.WRITE_GPRS, write, render=lambda reply: list(paced(range(MANY))))
    assert session.read_gprs()["gprs"]["a0"] == 0


def test_only_so_much_is_recorded_as_numbers(rest):
    text = b"assembly: ''\nexpect: {memory: [{address: 0, data_type: U8, length: 0x2000000}]}"
    with pytest.raises(Refused, match=r"expect.memory\[0\].values: at most 1048576 .* `npy`"):
        rest.run_scenarios(data=text, record=True)
