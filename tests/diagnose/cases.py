"""Small programs, each with the warnings that follow from reading it: (id, line, pe, count)."""

import textwrap

UNWRITTEN, STRAY, OVERLAP = "memory.unwritten-read", "memory.stray-store", "memory.rows-overlap"
RACE, UNREAD, IGNORED = "memory.race", "tile.unread", "header.ignored"
ROW, ROWS = "<Row=1, Col=4, U32>", "<Row=2, Col=4, U32>"
IN, OUT = 0x1000, 0x2000
OWN = [OUT + 16 * pe for pe in range(4)]
CASES = {}


def case(name, text, *warnings, pe=0, gprs=None, tiles=(), **keys):
    """IN has 1 to 8, and 64 bytes at OUT are scratch. a0 and a1 hold those, and a2 a row's size."""
    given = {
        "gprs": {"a0": IN, "a1": OUT, "a2": 16, "s0": [0, 1, 2, 3]} | (gprs or {}),
        "memory": [{"address": IN, "data_type": "U32", "values": list(range(1, 9))}],
        "tiles": [{"data_type": "U32", "values": each} for each in tiles],
    }
    scenario = {"pe": pe, "given": given, "assembly": textwrap.dedent(text).strip("\n")}
    scenario |= {"scratch": [{"address": OUT, "length": 64}], "expect": {"fault": "none"}}
    CASES[name] = scenario | keys, list(warnings)


def scalars(*lines):
    return "\n".join(["C.BSTART.STD", *lines])


def loop(*lines, turns=3, before="C.BSTART.STD", after=""):
    """With one line `before` it, its own lines start at line 2."""
    ending = ["C.BSTART.STD COND, 1b", "addi s1, 1, ->s1", f"setc.ltui s1, {turns}"]
    return "\n".join([before, "1: " + "\n".join(lines), *ending, after])


LOAD, STORE = f"TLOAD {ROW}, [a0, a2], ->t<128B>", f"TSTORE {ROW}, t#1, [a1, a2]"
COPY = f"TLOAD {ROWS}, [a0, a2], ->t<128B>\nTSTORE {ROWS}, t#1, [a1, a2]"
NUMBERS = f"TCI {ROW}, s0, ->t<128B>"
GATHER, SCATTER = f"MGATHER {ROW}, [a0], t#1, ->t<128B>", f"MSCATTER {ROW}, [a1], t#1, t#2"
SHARE = "TLOAD <Row=2, Col=4, U32, PE0>, [a0, a2], ->S0<128B>"
UNSHARE = "TSTORE <Row=2, Col=4, U32, PE0>, S0, [a1, a2]"

case("a copy", COPY)
case("a load one element too far", COPY, (UNWRITTEN, 1, 0, 1), gprs={"a0": IN + 4})
case("a load one element too early", COPY, (UNWRITTEN, 1, 0, 1), gprs={"a0": IN - 4})
case("a load of what was stored", f"{COPY}\n{COPY.replace('a0', 'a1')}")
case(
    "a load between stored rows",
    f"TSTORE {ROWS}, t#1, [a1, a3]\n{COPY.replace('a0', 'a1')}",
    (UNWRITTEN, 2, 0, 1),
    gprs={"a3": 32},
    tiles=[[[1] * 4] * 2],
)
case("rows that run backwards", COPY, gprs={"a0": IN + 16, "a1": OUT + 16, "a2": -16})
case("a load whose rows overlap", COPY.replace("[a0, a2]", "[a0, a3]"), gprs={"a3": 4})
case("a scalar load of the last word", scalars("lwi [a0, 28], ->a3"))
case("a scalar load past it", scalars("lwi [a0, 32], ->a3"), (UNWRITTEN, 2, 0, 1))
case(
    "a word of which a byte was stored",
    scalars("sbi a2, [a1, 0]", "lwi [a1, 0], ->a3"),
    (UNWRITTEN, 3, 0, 1),
)
case("a byte of a word that was stored", scalars("swi a2, [a1, 0]", "lbi [a1, 3], ->a3"))
case("a gather inside", f"{GATHER}\n{STORE}", tiles=[[28, 0, 4, 4]])
case(
    "a gather with one lane outside",
    f"{GATHER}\n{STORE}",
    (UNWRITTEN, 1, 0, 1),
    tiles=[[0, 32, 4, 8]],
)
case(
    "a gather's lanes that are masked off",
    f"TCMPS <Row=1, Col=4, U32, LT>, t#1, a2, ->u<128B>\n"
    f"MGATHER.MASK {ROW}, [a0], t#1, u#1, ->t<128B>\n{STORE}",
    tiles=[[0, 4000, 4, 8]],
)
case("a Shared copy", f"{SHARE}\n{UNSHARE}", pe="all")
case(
    "a Shared load too far",
    f"{SHARE}\n{UNSHARE}",
    (UNWRITTEN, 1, 0, 1),
    pe="all",
    gprs={"a0": IN + 4},
)
case(
    "a loop that goes on too long",
    loop(LOAD, STORE, "C.BSTART.STD", "addi a0, 16, ->a0", turns=5),
    (UNWRITTEN, 2, 0, 3),
)
case(
    "the last PE's load",
    f"{LOAD}\n{STORE}",
    (UNWRITTEN, 1, 3, 1),
    pe="all",
    gprs={"a0": [IN, IN, IN + 16, IN + 32], "a1": OWN},
)

case("a store that ends with its range", COPY, gprs={"a1": OUT + 32})
case("a store one element past it", COPY, (STRAY, 2, 0, 1), gprs={"a1": OUT + 36})
case("a store far away", COPY, (STRAY, 2, 0, 1), gprs={"a1": 1 << 63})
case("a store over what is given", COPY, gprs={"a1": IN})
case(
    "a store from scratch into what is expected",
    COPY,
    gprs={"a1": OUT + 48},
    expect={"memory": [{"address": OUT + 64, "data_type": "U32", "values": [5, 6, 7, 8]}]},
)
case(
    "a scalar store past the end", scalars("sbi a2, [a1, 63]", "sbi a2, [a1, 64]"), (STRAY, 3, 0, 1)
)
case(
    "a store to a given stack", scalars("subi sp, 16, ->sp", "sdi a2, [sp, 8]"), gprs={"sp": 0x9000}
)
case("a store at the top of memory", COPY, (STRAY, 2, 0, 1), gprs={"a1": -16})
for length in 1 << 21, 1 << 60, 3 << 62:
    text = "MSET [a1, zero, a3]\nC.BSTART.STD\nlwi [a1, 1024], ->a3"
    case(
        f"zeros over {length:#x} bytes", text, (STRAY, 1, 0, 1), gprs={"a1": 1 << 32, "a3": length}
    )
case("a scatter inside", SCATTER, tiles=[[60, 0, 8, 8], [1, 2, 3, 4]])
case(
    "a scatter with one lane outside",
    SCATTER,
    (STRAY, 1, 0, 1),
    tiles=[[0, 64, 4, 8], [1, 2, 3, 4]],
)
case(
    "a Shared store too far",
    f"{SHARE}\n{UNSHARE}",
    (STRAY, 2, 0, 1),
    pe="all",
    gprs={"a1": OUT + 36},
)

_LABELS = loop(COPY, turns=1, after=".data\n.balign 4\ntop: .zero 16\nbottom: .zero 16")
case("a store that runs into the next label", _LABELS, (STRAY, 3, 0, 1), gprs={"a1": "top"})
case("a label that is scratch", _LABELS, gprs={"a1": "top"}, scratch=[{"address": "bottom"}])
case("a store to the program's own data", _LABELS.replace("zero 16", "zero 32"), gprs={"a1": "top"})

for stride in 12, 0, -12:
    text = COPY.replace("[a1, a2]", "[a1, a3]")
    case(f"a stride of {stride}", text, (OVERLAP, 2, 0, 1), gprs={"a1": OUT + 16, "a3": stride})
case("one row has no stride", f"{LOAD}\n{STORE}", gprs={"a2": 0})
case("a Shared store's stride", f"{SHARE}\n{UNSHARE}", (OVERLAP, 2, 0, 1), pe="all", gprs={"a2": 4})

case("PEs store apart", f"{NUMBERS}\n{STORE}", pe="all", gprs={"a1": OWN})
case("PEs store the same values", f"{LOAD}\n{STORE}", pe="all")
case("PEs store to one place", f"{NUMBERS}\n{STORE}", (RACE, 2, 1, 3), pe="all")
case(
    "two PEs share one element",
    f"{NUMBERS}\n{STORE}",
    (RACE, 2, 3, 1),
    pe="all",
    gprs={"a1": [*OWN[:3], OWN[3] - 4]},
)
case(
    "the later line is blamed",
    f"{NUMBERS}\n{STORE.replace('U32', 'U32, PE1')}\n{STORE.replace('U32', 'U32, PE0')}",
    (RACE, 3, 0, 1),
    pe="all",
)
case("PEs that fetch store to one place", loop(NUMBERS, STORE, turns=1), (RACE, 3, 1, 3), pe="all")
case("scalar stores race", scalars("swi s0, [a1, 0]"), (RACE, 2, 1, 3), pe="all")
case("neighbouring bytes do not", scalars("add a1, s0, ->a1", "sbi s0, [a1, 0]"), pe="all")
case("scatters race", f"{NUMBERS}\n{SCATTER}", (RACE, 2, 1, 3), pe="all", tiles=[[0, 4, 8, 12]])
case(
    "atomics do not race, and their results need no reader",
    f"{NUMBERS}\nMGATHER.CAS {ROW}, [a0], t#2, t#1, t#1, ->t<128B>",
    pe="all",
    tiles=[[0, 4, 8, 12]],
)
case(
    "a Shared bundle orders PEs",
    f"{NUMBERS}\n{STORE.replace('U32', 'U32, PE1')}\n{SHARE}\n{UNSHARE}",
    pe="all",
)

_FLAGS = [{"address": 0x3000, "data_type": "U32", "values": [0] * 8}]
_WAITS = {
    "a spin barrier": [
        "C.BSTART.STD",
        "add s2, s0<<2, ->t",
        "swi a2, [t#1, 0]",
        *(
            line
            for pe in range(4)
            for line in (
                "2: C.BSTART.STD COND, 2b",
                f"lwi [s2, {4 * pe}], ->t",
                "setc.eq t#1, zero",
            )
        ),
    ],
    "a barrier that counts": [
        "C.BSTART.STD",
        "lw.add [s2], a2, ->t",
        "2: C.BSTART.STD COND, 2b",
        "lwi [s2, 0], ->t",
        "setc.nei t#1, 64",
    ],
    "a barrier that PE0 keeps": [
        "C.BSTART.STD COND, 3f",
        "lw.add [s2], a2, ->t",
        "setc.ne s0, zero",
        "2: C.BSTART.STD COND, 2b",
        "lwi [s2, 0], ->t",
        "setc.nei t#1, 64",
        "C.BSTART.STD",
        "swi a2, [s2, 4]",
        "3: C.BSTART.STD COND, 3b",
        "lwi [s2, 4], ->t",
        "setc.eq t#1, zero",
    ],
}


def flagged(name, lines, *warnings):
    gprs = {"a1": OWN, "a3": OWN[1:] + OWN[:1], "a4": OUT, "s2": 0x3000}
    case(name, "\n".join(lines), *warnings, pe="all", gprs=gprs)
    CASES[name][0]["given"]["memory"] += _FLAGS


_NEIGHBOURS = STORE.replace("a1", "a3")
for name, wait in _WAITS.items():
    flagged(name, [NUMBERS, STORE, *wait, _NEIGHBOURS])
flagged(
    "no barrier",
    [NUMBERS, STORE, "C.BSTART.STD DIRECT, 1f", f"1: {_NEIGHBOURS}"],
    (RACE, 2, 1, 3),
    (RACE, 4, 3, 1),
)
flagged(
    "a race after a barrier",
    [NUMBERS, *_WAITS["a barrier that counts"], STORE.replace("a1", "a4")],
    (RACE, 7, 0, 3),
)
flagged(
    "a lock",
    [
        NUMBERS,
        "1: C.BSTART.STD COND, 1b",
        "addi s0, 1, ->u",
        "swapw [s2], u#1, ->t",
        "setc.ne t#1, zero",
        STORE.replace("a1", "a4"),
        "2: C.BSTART.STD COND, 2b",  # for so long that the others try it
        "addi s1, 1, ->s1",
        "setc.ltui s1, 400",
        "C.BSTART.STD",
        "swi zero, [s2, 0]",
    ],
)

ADD = f"TADD {ROW}, t#1, t#1, ->t<128B>"
case(
    "a result that nothing reads",
    f"{LOAD}\n{ADD}\n{STORE.replace('t#1', 't#2')}",
    (UNREAD, 2, 0, 1),
)
case("a result that is expected", LOAD, expect={"tiles": [{"tile": "t#1", "values": [1, 2, 3, 4]}]})
case(
    "the same on four PEs",
    LOAD,
    pe="all",
    expect={"tiles": [{"tile": "t#1", "values": [1, 2, 3, 4]}]},
)
case("a given tile is no result", f"{LOAD}\n{STORE}", tiles=[[1, 2]])
case("unread on four PEs", NUMBERS, (UNREAD, 1, 0, 4), pe="all")
case("one PE stores what all made", f"{NUMBERS}\n{STORE.replace('U32', 'U32, PE2')}", pe="all")
case("an unread Shared tile", SHARE, (UNREAD, 1, 0, 1), pe="all")
case("unread in every turn", loop(LOAD, ADD, STORE.replace("t#1", "t#2")), (UNREAD, 3, 0, 3))
case("a loop fetches one tile ahead", loop(STORE, LOAD, before=LOAD))
case(
    "the sum before the last is stored",
    loop(ADD, before=LOAD, after=STORE.replace("t#1", "t#2")),
    (UNREAD, 2, 0, 1),
    expect={"memory": [{"address": OUT, "data_type": "U32", "values": [8, 16, 24, 32]}]},
)
case(
    "one of a sort's two results",
    "TSORT <FP32, LB0=4>, t#1, ->u<128B>, ->m<128B>",
    given={"tiles": [{"data_type": "FP32", "values": [2, 1, 4, 3]}]},
    expect={"tiles": [{"tile": "u#1", "values": [1, 2, 3, 4]}]},
)

case("a store's rows", COPY.replace(f"TSTORE {ROWS}", f"TSTORE {ROW}"), (IGNORED, 2, 0, 1))
case("a store's type", f"{LOAD}\n{STORE.replace('U32', 'FP16')}", (IGNORED, 2, 0, 1))
case(
    "a store's columns, in a loop", loop(LOAD, STORE.replace("Col=4", "Col=2")), (IGNORED, 3, 0, 3)
)
case("a store that says nothing", f"{LOAD}\nTSTORE <U32>, t#1, [a1, a2]")
case("part of a Shared tile", f"{SHARE}\n{UNSHARE.replace('Row=2', 'Row=1')}", pe="all")
case(
    "a source that is reinterpreted",
    "TCMP <Row=1, Col=4, S32>, t#1, t#1, ->t<128B>",
    tiles=[[1, 2, 3, 4]],
    options={"isa": "0.58.7"},
    expect={"tiles": [{"tile": "t#1", "valid_rows": 1}]},
)
