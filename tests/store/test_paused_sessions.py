"""A paused program through the routes: other replicas, forks and files."""

import gzip
from pathlib import Path

from tests.service.wire import Session
from tests.store.states import check_finished, exported, machine_of, paused

FORMATS = Path(__file__).with_name("formats")


def finish(session):
    result = session.resume_program()
    assert (result["outcome"], result["exit_status"]) == ("exited", 77)
    check_finished(machine_of(session.caller, session.id))


def test_replicas_take_turns_to_run_one_program(store, replica):
    """The last has no cache, and so reads everything as after a restart."""
    apis = [replica(store), replica(store), replica(store, cache_bytes=0)]
    session_id = apis[0].import_session(data=exported(paused(0)))["session_id"]
    for turn in range(7):
        session = Session(apis[turn % 3], session_id)
        assert session.resume_program(max_steps=25)["limit"] == "max_steps"
    fork = Session(apis[1], session.fork_session()["session_id"])
    copy = Session(apis[2], apis[0].import_session(data=session.export_session())["session_id"])
    for each in fork, session, copy:
        finish(each)


def test_a_file_of_format_2_goes_on(any_store, replica):
    api = replica(any_store, cache_bytes=0)
    finish(Session(api, api.import_session(data=(FORMATS / "2.ptosim").read_bytes())["session_id"]))


def test_a_store_of_format_2_goes_on(tmp_path, replica):
    (tmp_path / "db").write_bytes(gzip.decompress((FORMATS / "2.db.gz").read_bytes()))
    api = replica(f"sqlite:///{tmp_path}/db")
    (listed,) = api.list_sessions()["sessions"]
    finish(Session(api, listed["session_id"]))
