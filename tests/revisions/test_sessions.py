"""A session of each revision survives a restart and an export, wherever its program stands."""

import pytest

from ptosim.engine import asm, revisions
from ptosim.service.lab.service import Service
from ptosim.service.wire.limits import Limits
from tests.revisions.driver import bundle
from tests.revisions.test_assemble import fill
from tests.revisions.test_masks import masked
from tests.revisions.test_scalar import ROUNDS
from tests.revisions.test_windows import filters, named_turn, weights
from tests.service.wire import InProcess, Session

ROW = "<Row=1, Col=2, U32"
CELL = (
    "BSTART.TEPL TEXPANDS, U32; B.DATR CUBE_M16, Null; B.DIM 2, ->lb0; B.DIM 2, ->lb2;"
    "B.IOT mask=1111, last, ->u<128B>; B.IOR [a0];"
    "BSTART.TEPL TCMPS, U32; B.DIM 2, ->lb0; B.DIM 2, ->lb2;"
    "B.IOT u#1{}, mask=1111, last, ->n<128B>;"
)
PARENT = fill(1, "mask=1111, last, ->t<256B>", (1, 0, 0, 1))
PROGRAMS = {
    "0.58.5": f"TEXPANDS {ROW}>, a0, ->t<128B>; TSTORE {ROW}>, t#1, [zero]",
    "0.58.6": CELL.format("")
    + "BSTART.TEPL TGPR2T, U8; B.DIM 4, ->lb0; B.DIM 32, ->lb1; B.IOR [a0, a0, a0]; B.IOR [a0];"
    "B.IOT mask=1111, last, ->t<128B>",
    "0.58.7": PARENT + fill(2, "t#1, mask=1111, last", (0, 1, 1, 1)).removesuffix("BSTOP;"),
    "0.59.0": CELL.format(".reuse")
    + masked("TEPL TNOT, U32", 2, "u#1, n#1", gprs="", inverted=1)
    + f"TLOAD {ROW}, PE0>, [zero], ->S1<128B>; TSTORE {ROW}>, S1, [zero];"
    f"TSTORE {ROW}>, S1.reuse, [zero]",
}


def restarted(url, session):
    """A new service over the store, and there a copy from an export."""
    session.caller.close()
    api = InProcess(Service(Limits(), url))
    exported = Session(api, session.id).export_session()
    return Session(api, api.import_session(data=exported)["session_id"])


@pytest.mark.parametrize("isa", revisions.NAMES)
def test_after_any_word(tmp_path, isa):
    url, text = f"sqlite:///{tmp_path}/db", PROGRAMS[isa].replace(";", "\n") + "\nBSTOP"
    words = list(map(str, asm.assemble(text, revisions.named(isa))))
    steady, moved = (InProcess(x).session(isa=isa) for x in (Service(), Service(Limits(), url)))
    for session in steady, moved:
        session.write_gprs(gprs={"a0": "5"})
    for word in words:
        expected = steady.dispatch(commands=[word])
        assert moved.dispatch(commands=[word])["fault"] == expected["fault"]
        moved = restarted(url, moved)
    fault = expected["fault"]
    assert (fault and fault["rule"]) == ("source.freed" if isa == "0.59.0" else None)
    assert (moved.get_session()["isa"], moved.state()) == (isa, steady.state())
    moved.caller.close()


def test_amid_a_window_and_with_an_odd_width(tmp_path):
    url = f"sqlite:///{tmp_path}/db"
    steady, moved = (
        InProcess(x).session(isa="0.58.7") for x in (Service(), Service(Limits(), url))
    )
    odd = bundle("TEXPANDS FP32", (5, 3, 5), "B.IOT mask=1111, last, ->t<128B>")
    for pe in range(4):
        text = f"{odd}; {weights((16, 16, 16), *named_turn(pe, 512))}; BSTOP".replace(";", "\n")
        for session in steady, moved:
            for each in range(4):
                session.write_gprs(pe=each, gprs={"a1": str(filters(3, 16))})
            assert not session.dispatch(assembly=text, pe=pe)["fault"]
        moved = restarted(url, moved)
    assert moved.state() == steady.state()
    moved.caller.close()


def test_at_a_barrier(tmp_path):
    url = f"sqlite:///{tmp_path}/db"
    session = InProcess(Service(Limits(), url)).session(isa="0.59.0")
    session.load_program(assembly="\n".join(ROUNDS).replace("a3, 20", "a3, 2"))
    while (outcome := session.resume_program(max_steps=17)["outcome"]) == "limit":
        session = restarted(url, session)
    assert (outcome, session.read_gprs(pe=3)["gprs"]["a2"]) == ("returned", 6 + 12)
    session.caller.close()
