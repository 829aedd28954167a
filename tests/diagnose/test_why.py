"""Chains, held to what follows from reading each program."""

import gc
import textwrap
from pathlib import Path

import numpy as np
import pytest

from ptosim.client import RequestError, connect
from ptosim.engine.diagnose.history import history
from ptosim.engine.diagnose.why import walk
from ptosim.engine.native.tiers import Tier, forced
from ptosim.engine.state.memory import Memory
from tests.programs import program

EXAMPLES = Path(__file__).parents[2] / "examples"
IN, OUT = 0x1000, 0x8000
ONE = 0x3F80_0000
CLIENT = connect()


def scenario(text, data_type="U32", values=range(1024), gprs=(), **keys):
    """Each element at IN holds its own index, so a copy says where it is from."""
    memory = [{"address": IN, "data_type": data_type, "values": list(values)}]
    given = {"gprs": {"a0": IN, "a1": OUT, "s0": [0, 1, 2, 3], **dict(gprs)}, "memory": memory}
    return {"given": given, "assembly": textwrap.dedent(text).strip("\n"), **keys}


def path(chain):
    """The links along each one's first ingredient, and where that ends."""
    links, last = [], chain.subject
    while last.links:
        links.append(link := chain.links[last.links[0]])
        assert link.exact and link.result.bits == last.value.bits
        if not link.ingredients:
            break
        last = link.ingredients[0]
    return links, last


def lines(chain):
    return [link.maker.line for link in path(chain)[0]]


COPIES = {
    "rows": "TLOAD <Row=4, Col=8, U32>, [a0, a2], ->t<128B>",
    "a window of a join": """
        TLOAD <Row=4, Col=8, U32>, [a0, a2], ->t<128B>
        addi a0, 1024, ->a3
        TLOAD <Row=4, Col=8, U32>, [a3, a2], ->t<128B>
        TCONCAT <U32>, t#2, t#1, ->t<256B>""",
    "a scatter of rows": """
        TLOAD <Row=1, Col=8, U32>, [a0, a2], ->t<128B>
        TMULS <Row=1, Col=8, U32>, t#1, a4, ->u<128B>
        MSCATTER <Row=1, Col=8, U32>, [a1], t#1, u#1
        MGATHER <Row=1, Col=8, U32>, [a1], u#1, ->t<128B>""",
    "a view": """
        TLOAD <ValidRow=16, ValidCol=8, U32, ND2M16>, [a0, a2], ->t<512B>
        BSTART.TEPL TADDS, U32
        B.DIM 2, ->lb0
        B.DIM 16, ->lb1
        B.IOT t#1, mask=1111, last, ->t<128B>
        B.SUBVIEW 0, s0, 0, 1""",
    "an assembled tile": """
        BSTART.TLOAD U32
        B.DIM 8, ->lb0
        B.DIM 4, ->lb1
        B.IOT mask=1111, last, ->t<128B>
        B.ASSEMBLE 1, 0, zero, 1, 2
        B.IOR [a0, a2]
        BSTART.TLOAD U32
        B.DIM 8, ->lb0
        B.DIM 4, ->lb1
        B.IOT mask=1111, last, ->t<128B>
        B.ASSEMBLE 0, 1, zero, 0, 0
        B.IOR [a0, a5]""",
    "a Shared tile in quarters, and views of it": """
        BSTART.TLOAD U32
        B.DIM 8, ->lb0
        B.DIM 16, ->lb1
        B.DIM 8, ->lb2
        B.IOS mask=1111, ->S0<512B>
        B.ASSEMBLE 1, 0, zero, 4, 4
        B.IOR [a0, a2]
        BSTART.TLOAD U32
        B.DIM 8, ->lb0
        B.DIM 16, ->lb1
        B.DIM 8, ->lb2
        B.IOS mask=1111, ->S0<512B>
        B.ASSEMBLE 0, 1, zero, 0, 0
        B.IOR [a0, a5]
        BSTART.TMOV U32
        B.DIM 4, ->lb1
        B.IOS S0, mask=1111
        B.SUBVIEW 0, s0, 2, 1
        B.IOT mask=1111, last, ->t<128B>""",
    "a peer's tile": """
        madd s0, a5, a0, ->a3
        xori s0, 1, ->a4
        TLOAD <Row=4, Col=8, U32>, [a3, a2], ->t<128B>
        GMOV <U32>, t#1, a4, ->t<128B>""",
    "scalars, a frame and a copy": """
        C.BSTART.STD
        ldi [a0, 40], ->s1
        FENTRY [s1 ~ s2], sp!, 16
        C.BSTART.STD
        c.movi 0, ->s1
        FEXIT [s1 ~ s2], sp!, 16
        C.BSTART.STD
        c.movr s1, ->t
        c.movi 1, ->t
        sdi t#2, [a1, 512]
        addi a1, 512, ->a3
        addi zero, 32, ->a4
        MCOPY [a1, a3, a4]
        TLOAD <Row=1, Col=1, U32>, [a1, a2], ->t<128B>""",
}


@pytest.mark.parametrize("name", COPIES)
def test_a_copy_leads_to_where_it_was_copied_from(name):
    gprs = {"a2": 64, "a4": 12, "a5": 128, "sp": 0x20000}
    with CLIENT.create_session(tile_lifetime="recycle") as session:
        session.write_memory(IN, np.arange(1024, dtype=np.uint32))
        for pe in range(4):
            session.write_gprs(a0=IN, a1=OUT, s0=pe, **gprs, pe=pe)
        text = "C.BSTART.STD\n" + textwrap.dedent(COPIES[name])
        after = session.fork()
        after.run(text, pe="all")
        for pe in 0, 3:
            held = after.tile("t#1", pe=pe).array
            for element in {(0, 0), (len(held) - 1, held.shape[1] - 1), (len(held) // 2, 0)}:
                chain = session.why(text, agent="all", tile="t#1", element=element, pe=pe)
                last = chain.subject
                while last.links:
                    last = chain.links[last.links[0]].ingredients[0]
                assert (last.origin, last.value.address) == ("given", IN + 4 * held[element])
        assert not session.tiles().tiles


def test_a_product_is_summed_up_and_its_largest_term_is_followed():
    chance = np.random.default_rng(1)
    a, b = (chance.integers(-4, 5, shape).astype(np.float16) for shape in ((128, 192), (192, 96)))
    row, column = 100, 70
    a[row, 150], b[150, column] = 20, -9
    chain = CLIENT.why(
        EXAMPLES / "gemm_four_pes.s",
        memory={"a": a, "b": b},
        address="c",
        data_type="FP32",
        element=[96 * row + column],
    )
    terms = a[row].astype(float) * b[:, column]
    products = [link for link in chain.links if link.products]
    assert [float(x.products.sum) for x in products] == terms.reshape(3, 64).sum(1)[::-1].tolist()
    assert float(chain.subject.value.value) == terms.sum()
    left, right = (chain.links[each.links[0]] for each in products[0].ingredients[:2])
    assert (products[0].maker.pe, left.maker.pe, right.maker.pe) == (2, 2, 0)
    symbols = [each.ingredients[0].value.symbol for each in (left, right)]
    assert symbols == [f"a+{2 * (192 * row + 150):#x}", f"b+{2 * (96 * 150 + column):#x}"]


def test_an_element_of_several_stores_has_them_all():
    text = """
        TLOAD <Row=1, Col=8, U8>, [a0, a2], ->t<128B>
        TSTORE <Row=1, Col=8, U8>, t#1, [a1, a2]
        C.BSTART.STD
        shi a0, [a1, 6]
        TLOAD <Row=1, Col=4, U32>, [a1, a2], ->t<128B>"""
    given = scenario(text, "U8", range(8))
    load = CLIENT.why(given, tile="t#1", element=[0, 1]).links[0]
    assert [each.line for each in load.ingredients[0].makers] == [4, 2, 2]
    assert CLIENT.why(given, tile="t#1", element=[2]).links[0].ingredients[0].origin == "unwritten"


def test_half_a_byte_is_told_from_the_other_half():
    text = """
        TLOAD <Row=1, ValidCol=3, Col=4, U4X2>, [a0, a2], ->t<128B>
        TSTORE <Row=1, ValidCol=3, Col=4, U4X2>, t#1, [a1, a2]"""
    given = scenario(text, "U4X2", [5, 6, 7, 8])
    chains = [CLIENT.why(given, address=OUT, data_type="U4X2", element=[n]) for n in range(4)]
    assert [each.subject.value.value for each in chains] == ["5", "6", "7", "0"]
    assert list(map(lines, chains)) == [[2, 1]] * 3 + [[]]


def test_an_operation_that_does_not_say_gets_a_coarse_answer():
    text = """
        TCI <Row=1, Col=4, U32>, zero, ->t<128B>
        TMULS <Row=1, Col=4, U32>, t#1, a2, ->u<128B>
        MGATHER.CAS <Row=1, Col=4, U32>, [a0], u#1, t#1, u#1, ->t<128B>"""
    for asked in {"tile": "t#1", "element": [2]}, {"address": IN + 8}:
        chain = CLIENT.why(scenario(text, gprs={"a2": 4}), **asked)
        link = chain.links[0]
        assert (link.maker.line, link.exact) == (3, False) and "is not known" in chain.text
        assert [each.columns for each in link.ingredients[:3]] == [[0, 3]] * 3


def test_an_inactive_element_leads_to_the_tile_that_it_is_kept_from():
    text = """
        TEXPANDS <Row=32, Col=2, FP32, CUBE_M32>, a2, ->t<256B>
        TEXPANDS <Row=32, Col=2, FP32, CUBE_M32>, a3, ->u<256B>
        BSTART.TEPL TNEG, FP32
        B.DATR CUBE_M32, Null
        B.DIM 2, ->lb0
        B.DIM 32, ->lb1
        B.IOT u#1.reuse, mask=1111, last, ->t<256B>
        B.IOR [a4], [], ExecMaskPresent"""
    given = scenario(text, gprs={"a2": ONE, "a4": 1}, options={"isa": "0.59.0"})
    assert [lines(CLIENT.why(given, tile="t#1", element=[n, 0])) for n in (0, 1)] == [
        [3, 2],
        [3, 1],
    ]


LOOP = """
    C.BSTART.STD
    addi zero, 16, ->a2
    TLOAD <Row=1, Col=4, FP32>, [a0, a2], ->u<128B>
    TEXPANDS <Row=1, Col=4, FP32>, a3, ->t<128B>
1:  TMUL <Row=1, Col=4, FP32>, t#1, u#1, ->t<128B>
    C.BSTART.STD COND, 1b
    addi s1, 1, ->s1
    setc.ltui s1, 300
    TSUB <Row=1, Col=4, FP32>, t#1, t#1, ->t<128B>
    TSTORE <Row=1, Col=4, FP32>, t#1, [a1, a2]"""
POWERS = scenario(LOOP, "FP32", [1, 2, 1, 1], {"a3": ONE}, options={"tile_lifetime": "recycle"})


@pytest.fixture(params=[Tier.python, Tier.compiled], ids=lambda tier: tier.name)
def long_run(request, monkeypatch):
    """Short chapters make a short run go as a long one does."""
    for module in history, walk:
        monkeypatch.setattr(module, "CHAPTER", 64)
    monkeypatch.setattr(walk, "PATIENCE", 2)
    with forced(request.param):
        yield


def test_a_nan_is_followed_through_any_number_of_turns(long_run):
    chain = CLIENT.why(POWERS, address=OUT + 4, turns=2)
    arose = [(x.maker.line, x.maker.turn, x.result.value) for x in chain.links if x.arose]
    assert arose == [(9, 1, "nan"), (5, 128, "inf")]  # 2 to the 128th is too much for FP32
    assert "The NaN arises at line 9" in chain.notes[0]
    infinity = CLIENT.why(POWERS, line=5, element=[1], turns=2).notes[0]
    assert "arises at line 5 turn 128" in infinity and "170 links" in infinity


def test_a_nan_leaps_over_the_turns_that_only_carry_it(long_run, monkeypatch):
    monkeypatch.setattr(walk, "MOST_PASSED", 5)
    row = "<Row=1, Col=4, FP32>"
    for between in "", f"TSTORE {row}, t#1, [a1, a2]\nTLOAD {row}, [a1, a2], ->t<128B>\n":
        text = POWERS["assembly"].replace("C.BSTART.STD COND", between + "C.BSTART.STD COND")
        chain = CLIENT.why(POWERS | {"assembly": text}, line=5, element=[1], turns=2)
        assert "arises at line 5 turn 128" in chain.notes[0] and "passed over" in chain.notes[1]


def test_a_run_that_fills_memory_is_followed_with_few_checkpoints(monkeypatch):
    monkeypatch.setattr(history, "CHAPTER", 512)
    monkeypatch.setattr(history, "_HELD_BYTES", 0)
    links = CLIENT.why(POWERS, address=OUT + 4, turns=2).links
    assert [(x.maker.line, x.maker.turn) for x in links if x.arose] == [(9, 1), (5, 128)]


def test_no_copy_of_memory_waits_for_the_collector(long_run):
    gc.disable()
    try:
        before = sum(type(each) is Memory for each in gc.get_objects())
        CLIENT.why(POWERS, line=3, element=[0])
        assert sum(type(each) is Memory for each in gc.get_objects()) <= before
    finally:
        gc.enable()


def test_a_loop_is_cut_and_can_be_taken_up_again(long_run):
    chain = CLIENT.why(POWERS, address=OUT, turns=3)
    turns = [(x.maker.line, x.maker.turn, x.maker.turns) for x in chain.links]
    assert turns == [(10, 1, 1), (9, 1, 1), *[(5, n, 300) for n in (300, 299, 298)], (3, 1, 1)]
    assert "cut at line 5 turn 297" in chain.notes[0]
    stride = chain.links[0].ingredients[2]
    assert ([each.line for each in stride.makers], stride.doubtful) == ([2], True)
    earlier = CLIENT.why(POWERS, line=5, turn=10, element=[1])
    assert (earlier.subject.value.value, lines(earlier)) == ("1024", [5] * 10 + [4])
    assert "7 links in other turns" in earlier.text


def test_the_first_nan_is_found_and_else_the_first_infinity():
    assert CLIENT.why(POWERS, nan=True).links[0].maker.line == 9
    finite = POWERS | {"assembly": POWERS["assembly"].replace("TSUB", "TADD")}
    first = CLIENT.why(finite, nan=True).links[0]
    assert (first.maker.turn, first.result.element, first.arose) == (128, [0, 1], True)


def test_what_a_faulting_store_left_is_not_blamed_on_an_earlier_one():
    text = """
        TLOAD <Row=2, Col=2, U32>, [a0, a2], ->t<128B>
        TSTORE <Row=2, Col=2, U32>, t#1, [a1, zero]
        TSTORE <Row=2, Col=2, U32>, t#1, [a1, a3]"""
    given = scenario(text, gprs={"a2": 8, "a3": 9}, options={"isa": "0.58.7"})
    chain = CLIENT.why(given, address=OUT + 4, data_type="U32")
    assert (chain.subject.value.value, chain.subject.origin, chain.links) == ("1", "unknown", [])


def test_with_no_question_it_is_what_went_wrong():
    text = "TLOAD <Row=2, Col=2, U32>, [a0, a2], ->t<128B>\n"
    copy = text + "TSTORE <Row=2, Col=2, U32>, t#1, [a1, a2]"
    memory = [{"address": OUT, "data_type": "U32", "values": [[0, 1], [2, 7]]}]
    chain = CLIENT.why(scenario(copy, gprs={"a2": 8}, expect={"memory": memory}))
    assert (chain.subject.value.address, chain.expected) == (OUT + 12, "7")
    tiles = [{"tile": "t#1", "values": [[0, 1], [5, 3]]}]
    chain = CLIENT.why(scenario(text, gprs={"a2": 8}, expect={"tiles": tiles}))
    assert path(chain)[1].value.address == IN + 8
    chain = CLIENT.why(scenario("lwi [a0, 8], ->a5", expect={"gprs": {"a5": 3}}))
    assert (chain.subject.value.value, lines(chain)) == ("2", [1])
    dividing = text + "TDIV <Row=2, Col=2, U32>, t#1, t#1, ->t<128B>"
    chain = CLIENT.why(scenario(dividing, values=[4, 3, 0, 1], gprs={"a2": 8}))
    assert path(chain)[1].value.address == IN + 8 and "faulted" in chain.text
    assert CLIENT.why(scenario(text, expect={"fault": "none"})).subject is None


@pytest.mark.parametrize(
    ("asked", "field", "cause"),
    [
        ({"tile": "m#1"}, "tile", "no tile m#1"),
        ({"tile": "t#1", "element": [1, 0]}, "element", "1×4"),
        ({"line": 6}, "line", "the nearest are 3, 4, 5"),
        ({"line": 5, "turn": 301}, "turn", "1..300"),
        ({"line": 10, "element": [9]}, "element", "1×4"),
        ({"address": IN, "element": [3]}, "data_type", "needs one"),
        ({"address": "y"}, "address", "no symbol"),
        ({"address": OUT, "gpr": "a0"}, "gpr", "one of"),
        ({"turn": 1}, "turn", "goes with"),
    ],
)
def test_a_bad_question_is_refused(asked, field, cause):
    with pytest.raises(RequestError, match=cause) as refused:
        CLIENT.why(POWERS, **asked)
    assert refused.value.detail.field == field


def test_a_compiled_program_is_placed_by_its_symbols():
    chain = CLIENT.why(program("group_token.elf"), pes=1, max_steps=3000, gpr="sp")
    assert chain.links[0].maker.symbol and chain.links[0].maker.operation.startswith("F")


@pytest.mark.parametrize("scheme", ["http", "grpc"])
def test_all_of_it_is_on_the_server(server, scheme):
    softmax, brief = EXAMPLES / "softmax.s", {"max_steps": 150, "pes": 1}
    with connect(f"{scheme}://{getattr(server, scheme)}") as client:
        assert client.why(POWERS, line=5, turn=3) == CLIENT.why(POWERS, line=5, turn=3)
        lines = list(client.trace(softmax, commits=True, **brief))
        assert lines == list(CLIENT.trace(softmax, commits=True, **brief)) and len(lines) == 150
        assert client.diff(softmax, against="\n".join(lines).encode(), **brief).same
        assert not client.diff(POWERS, POWERS["assembly"].replace("TSUB", "TMAX")).same
        with client.create_session(tile_lifetime="recycle") as session:
            session.load(softmax)
            chain = session.why(max_steps=150, tile="m#1", element=[0, 1])
            assert chain.links[0].ingredients[0].value.symbol.startswith("x+")
