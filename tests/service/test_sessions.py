from datetime import UTC, datetime

import pytest

from tests.service.programs import BROKEN_SORT, SORT, sortable
from tests.service.wire import Refused, Session


def test_a_session_reports_its_options_until_it_is_deleted(api):
    session = api.session(tile_names="ABSOLUTE", memory_bytes=1 << 60)
    info = session.get_session()
    assert (info["isa"], info["tile_names"]) == ("0.58.5", "absolute")
    assert info["memory_bytes"] == str(1 << 60)
    session.delete_session()
    with pytest.raises(Refused, match="SESSION_NOT_FOUND"):
        session.get_session()


def test_pages_list_each_session_once(api):
    made, seen, token = {api.session().id for _ in range(5)}, [], ""
    size = len(api.list_sessions(page_size=10_000)["sessions"]) // 3
    while token or not seen:
        page = api.list_sessions(page_size=size, page_token=token)
        seen += [each["session_id"] for each in page["sessions"]]
        token = page["next_page_token"]
    assert made <= set(seen) and len(seen) == len(set(seen))


def test_a_fork_is_independent_and_a_reset_is_fresh(api):
    session = sortable(api)
    session.write_memory(address=1, data=b"abc")
    session.dispatch(bundles=[BROKEN_SORT])
    before = session.state()
    fork = Session(api, session.fork_session()["session_id"])
    assert fork.state() == before
    fork.dispatch(bundles=[SORT])
    fork.write_memory(address=2, data=b"X")
    assert session.state() == before
    session.reset_session()
    assert session.state() == api.session().state()
    assert fork.read_memory(address=0, length=5) == b"\0aXc\0"


def test_gprs_belong_to_one_pe(api):
    session = api.session()
    session.write_gprs(gprs={"2": 7, "A1": str((1 << 64) - 1), "zero": 5})
    session.write_gprs(gprs={"a0": 9}, pe=2)
    gprs = session.read_gprs()["gprs"]
    assert (gprs["zero"], gprs["a0"], gprs["a1"]) == (0, 7, "18446744073709551615")
    assert [session.read_gprs(pe=pe)["gprs"]["a0"] for pe in range(4)] == [7, 0, 9, 0]


def test_json_integers_may_be_hex_or_negative(rest):
    gprs = rest.session().write_gprs(gprs={"a0": "0x100", "a1": -2})["gprs"]
    assert (gprs["a0"], int(gprs["a1"])) == (256, (1 << 64) - 2)


def test_memory_reaches_the_top_of_the_address_space(api):
    session, top = api.session(), (1 << 64) - 2
    session.write_memory(address=top, data=b"hi")
    assert session.read_memory(address=top - 1, length=3) == b"\0hi"
    with pytest.raises(Refused, match="past the end of memory"):
        session.write_memory(address=top, data=b"hi!")


def test_a_session_has_a_name_and_a_date(api):
    before = datetime.now(UTC).replace(microsecond=0)
    session = api.session(name=" Größe 1 ")
    info = session.get_session()
    assert info["name"] == session.fork_session()["name"] == "Größe 1"
    assert before <= datetime.fromisoformat(info["create_time"]) <= datetime.now(UTC)
    assert session.update_session()["name"] == "Größe 1"
    session.update_session(name="")
    for name in "x" * 101, "two\nlines", "\0":
        with pytest.raises(Refused, match="name"):
            session.update_session(name=name)
    assert session.get_session() == info | {"name": ""}


@pytest.mark.parametrize("recycled", [False, True])
def test_the_last_fault_does_not_blame_the_next_tile_in_a_register(api, recycled):
    session = api.session(tile_lifetime="recycle")
    session.allocate_tile(data_type="S32", values=[[0]])
    session.dispatch(assembly="TDIV <S32, LB0=1>, t#1, t#1, ->u<128B>")
    for _ in range(15):
        session.allocate_tile(data_type="S32", values=[[1]])
    assert session.get_fault()["fault"]["tile"] == 0
    if not recycled:
        session.release_tile(index=0)
    assert session.allocate_tile(data_type="S32", values=[[1]])["index"] == 0
    assert session.get_fault()["fault"].get("tile") is None
