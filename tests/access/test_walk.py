"""Every method on every transport, as each kind of caller. A new method is walked unasked."""

import re

import pytest

from ptosim.service.lab.access import Policy
from ptosim.service.lab.method import Access
from ptosim.service.lab.scheduler import Scheduler
from ptosim.service.lab.service import Service
from ptosim.service.lab.upkeep import Upkeep
from ptosim.service.methods import METHODS
from ptosim.service.transport.rest import Rest as Application
from ptosim.v1 import simulator_pb2
from tests.service.programs import SORT, sortable
from tests.service.wire import Refused, Rest, Stream, Unary

VALUES = {
    "index": 0, "address": 0, "length": 1, "data": bytes(16), "gprs": {"a0": 1}, "bundle": SORT,
    "check": "nonzero", "readers": ["eve"], "idle_seconds": 1, "assembly": "BSTOP", "id": "x",
    "isa": "0.58.5", "contents": b"1234", "a": {},
}  # fmt: skip
"""For each field that some request requires."""

ON_A_SESSION = [method for method in METHODS if "session_id" in method.request.model_fields]
transports = pytest.mark.parametrize("transport", [Rest, Unary, Stream])


def outcome(api, method, session_id):
    values, fields = VALUES | {"session_id": session_id}, method.request.model_fields
    try:
        api.call(method, {name: values[name] for name in fields if fields[name].is_required()})
    except Refused as refused:
        return refused.error["reason"], refused.error["message"].replace(session_id, "ID")
    return "OK", ""


@pytest.fixture
def owned(lab):
    """Ada's session, which the test must leave as it was."""
    with Rest(lab, lab.token("ada")) as ada:
        session = sortable(ada)
        before = session.state()
        yield session
        assert session.state() == before
        assert "eve" not in session.get_session()["readers"]


def test_the_walk_leaves_nothing_out(lab):
    assert [method for method in METHODS if method.access is not Access.none] == ON_A_SESSION
    assert all(m.access is Access.write for m in ON_A_SESSION if m.verb in ("PUT", "DELETE"))
    rpcs = simulator_pb2.DESCRIPTOR.services_by_name["Simulator"].methods_by_name
    assert set(rpcs) == {"Stream", *(method.name for method in METHODS)}
    service = Service()
    app = Application(Scheduler(service, Policy()), Upkeep(service))
    others = [route.path for route in app.pages.routes]
    public = r"/(healthz|readyz|metrics|openapi.json|docs.*|static-offline-docs|inspector.*|)"
    assert [path for path in others if not re.fullmatch(public, path)] == []
    with Rest(lab) as nobody:
        assert all(nobody.request("GET", path) for path in ("/healthz", "/readyz", "/docs"))


@transports
@pytest.mark.parametrize("token", [None, "ptosim_0_0"])
def test_without_a_good_token_nothing_answers(lab, owned, transport, token):
    for method in METHODS:
        with transport(lab, token) as api:
            assert outcome(api, method, owned.id)[0] == "UNAUTHENTICATED", method.name


@transports
def test_to_another_owner_a_session_is_as_absent_as_one_that_never_was(lab, owned, transport):
    owned.share_session(readers=["steve", "eve.x"])
    with transport(lab, lab.token("eve")) as eve:
        for method in ON_A_SESSION:
            found = outcome(eve, method, owned.id)
            assert found == outcome(eve, method, "0" * 32), method.name
            assert found[0] == "SESSION_NOT_FOUND", method.name
        assert eve.list_sessions()["sessions"] == []


@transports
def test_a_reader_reads_and_forks_until_the_sharing_ends(lab, owned, transport):
    reader = f"bo_{transport.__name__.lower()}"
    owned.share_session(readers=[reader])
    with transport(lab, lab.token(reader)) as bo:
        for method in ON_A_SESSION:
            expected = "PERMISSION_DENIED" if method.access is Access.write else "OK"
            found = outcome(bo, method, owned.id)[0]
            incomplete = method.key in ("query", "explain_session")
            assert found == ("INVALID_ARGUMENT" if incomplete else expected), method.name
        assert bo.query(session_id=owned.id, check="nonzero", tile=0)["answer"] is False
        assert {each["owner"] for each in bo.list_sessions()["sessions"]} == {"ada", reader}
        owned.share_session(readers=[])
        with pytest.raises(Refused, match="SESSION_NOT_FOUND"):
            bo.read_gprs(session_id=owned.id)
        (fork,) = bo.list_sessions()["sessions"]
        assert not bo.dispatch(session_id=fork["session_id"], bundles=[SORT])["fault"]


def test_readers_change_one_at_a_time_and_must_exist(lab, owned):
    for owner in "cy", "di":
        lab.token(owner)
    owned.share_session(readers=["cy", "to.come"])
    changed = owned.update_session(add_readers=["DI"], remove_readers=["cy", "never.was"])
    assert changed["readers"] == ["di", "to.come"]
    with pytest.raises(Refused, match="nobody called nemo"):
        owned.update_session(name="new", add_readers=["cy", "nemo"])
    assert owned.get_session() == changed
    owned.share_session(readers=[f"r{number}" for number in range(100)])
    with pytest.raises(Refused, match="at most 100 readers"):
        owned.update_session(add_readers=["cy"])
