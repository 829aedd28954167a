"""The tile routes, once PEs have run different code."""

import pytest

from ptosim.client import RequestError, connect

APART = """\
    TEXPANDS <Row=1, Col=2, U8, PE1>, a0, ->u<128B>
    TEXPANDS <Row=1, Col=2, U8>, a0, ->t<128B>
    BSTART.STD COND, end
    setc.nei a0, 12
    TEXPANDS <Row=1, Col=1, U8>, a0, ->t<256B>
end:
    C.BSTART.STD
"""


@pytest.fixture
def session():
    session = connect().create_session()
    for pe in range(4):
        session.write_gprs(pe=pe, a0=10 + pe)
    session.run(APART, pe="all")
    return session


def newest(session):
    return [session.read("t#1", pe=pe).tolist()[0] for pe in range(4)]


def test_each_pe_shows_its_own_names_and_the_tiles_that_it_passed(session):
    assert newest(session) == [[10, 10], [11, 11], [12], [13, 13]]
    assert session.tiles().used_bytes == [128, 256, 384, 128]
    assert session.read("u#1", pe=3).tolist() == [[11, 11]]
    with pytest.raises(RequestError, match="2 or more tiles"):
        session.read("t#2", pe=0)


def test_a_new_tile_or_a_release_follows_each_pes_names(session):
    session.run("TEXPANDS <Row=1, Col=1, U8>, a0, ->t<128B>", pe=1)
    assert newest(session) == [[11]] * 4
    session.release("t#1")
    session.release("t#2")
    assert newest(session) == [[10, 10], [11, 11], [12], [13, 13]]
    assert session.tiles().used_bytes == [128, 256, 256, 128]


def test_a_release_on_one_pe_leaves_the_others_their_tiles(session):
    session.release("t#1", pe=2)
    assert newest(session) == [[10, 10], [11, 11], [12, 12], [13, 13]]
    session.release("t#1", pe=0)
    assert session.tiles().used_bytes == [0, 256, 128, 128]
    with pytest.raises(RequestError) as refused:
        session.release("t#1", pe=0)
    assert refused.value.reason == "TILE_NOT_FOUND"
    assert not session.run("TNOT <Row=1, Col=2, U8>, t#1, ->t<128B>", pe=3).fault
    assert session.read("t#1", pe=3).tolist() == [[242, 242]]


def test_a_shared_tile_cannot_be_released_on_one_pe(session):
    session.allocate([[1]], "U8", shared_id=3)
    with pytest.raises(RequestError, match="pe: all PEs see"):
        session.release("S3", pe=1)
    assert session.read("S3").tolist() == [[1]]


def test_a_write_that_does_not_suit_every_pe_changes_none(session):
    with pytest.raises(RequestError):
        session.write("t#1", [[1, 2]])
    session.write("t#1", [[5]], pe=2)
    assert newest(session) == [[10, 10], [11, 11], [5], [13, 13]]


def test_a_direct_instruction_leaves_alone_a_pe_whose_names_differ(session):
    assert not session.execute("TNOT", {"destination0": "t#1", "source0": "t#1"}).fault
    assert newest(session) == [[245, 245], [245, 245], [12], [245, 245]]
