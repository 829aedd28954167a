"""What the linter knows, what it lets go of, and what it reports."""

import pytest

from tests.check.tools import errors, lint, verdict

KIB = 1024
LOAD = "TLOAD <Row=8, Col=32, FP32>, [a0, a1], ->T<1KB>"
NARROW_LOAD = "TLOAD <Row=16, Col=16, FP32>, [a0, a1], ->T<1KB>"
USE = "TMULS <Row=8, Col=32, FP32>, T#1, a2, ->U<1KB>"
WRONG_USE = "TMULS <Row=8, Col=32, S32>, T#1, a2, ->U<1KB>"
TOO_WIDE = "addi zero, 64, ->a3"
LOAD_BY_A3 = "TLOAD <ValidCol=a3, ValidRow=8, Col=32, FP32>, [a0, a1], ->T<1KB>"
VAGUE = "LB0=a3, LB1=a4, LB2=a5"
VAGUE_LOAD = f"TLOAD <{VAGUE}, FP32>, [a0, a1], ->T<1KB>"
OTHER_PHYSICAL_SHAPE = "operands.physical-shape-mismatch"
BLOCK = "C.BSTART.STD"
SHAPE = "C.B.DIMI 32, ->lb0\nC.B.DIMI 8, ->lb1\nC.B.DIMI 32, ->lb2"


def part(assemble, destination="B.IOT mask=1111, last, ->t<1KB>"):
    return f"BSTART.TLOAD FP32\n{SHAPE}\n{destination}\nB.ASSEMBLE {assemble}"


def shared_load(data_type="FP32", mask="1000", tile="S0<1KB>"):
    return f"BSTART.TLOAD {data_type}\n{SHAPE}\nB.IOS mask={mask}, ->{tile}"


def test_an_error_names_the_line_that_made_its_operand():
    report = lint(LOAD, "", WRONG_USE, USE)
    (finding,) = report.findings
    assert (finding.line, finding.rule.id) == (3, "schema.source-type")
    assert finding.message.startswith("TMULS on PE0 to PE3: ")
    assert finding.message.endswith("source0 in t#1 (made at line 1): expected S32, found FP32.")
    assert (report.legal, report.illegal) == (2, 1)


def test_a_header_fault_points_at_its_command_and_the_destination_takes_its_name():
    bad = ["BSTART.TLOAD S32", SHAPE, "C.B.DIMI 8, ->lb1", "B.IOT mask=1111, last, ->t<1KB>"]
    report = lint(LOAD, *bad, WRONG_USE, WRONG_USE.replace("#1", "#2"))
    found = [(each.line, each.rule.id) for each in report.findings]
    assert found == [(6, "header.repeated"), (9, "schema.source-type")]


CASES = {
    "nothing": ([""], []),
    "a name past what is known": ([LOAD, USE.replace("#1", "#2")], ["tile"]),
    "a header that no source can mend": ([USE.replace("1KB", "512B")], ["allocation.size"]),
    "a result that follows from the header": (
        [USE, WRONG_USE.replace("T#", "U#")],
        ["schema.source-type", "tile"],
    ),
    "a result that follows from the source": (
        ["TCVT <Row=8, Col=32, FP32, FP16>, T#1, ->T<512B>", WRONG_USE],
        ["schema.source-type", "tile"],
    ),
    "a known source beside an unknown one": (
        [NARROW_LOAD, "TADD <Row=8, Col=32, FP32>, T#2, T#1, ->U<1KB>"],
        ["operands.valid-shape-mismatch"],
    ),
    **{
        f"whatever is not known: {text}": ([*before, text], [rule, *["dimension"] * len(before)])
        for before, text, rule in (
            ([], "TEXP <LB0=a3, S32>, T#1, ->U<1KB>", "operand.data-type"),
            ([], "TAND <LB0=a3, FP32>, T#1, T#2, ->U<1KB>", "operand.data-type"),
            ([], "TROWARGMAX <LB0=a3, FP64>, T#1, ->U<1KB>", "operand.data-type"),
            ([], "TSORT <LB0=32, LB1=a3, FP32>, T#1, ->U<1KB>, ->M<1KB>", "schema.dimension"),
            ([], "TLOAD <LB0=a3, LB1=4, LB2=20, FP32>, [a0], ->T<1KB>", "allocation.columns"),
            ([], "TLOAD <LB0=a3, LB1=a4, LB2=512, FP32>, [a0], ->T<1KB>", "allocation.size"),
            ([], "TLOAD <LB0=64, LB1=8, LB2=a3, FP32>, [a0], ->T<1KB>", "allocation.size"),
            ([], "TLOAD <LB0=a3, LB1=32, FP16, ND2M16>, [a0], ->T<1KB>", "allocation.cube-shape"),
            ([], "TLOAD <LB0=64, LB1=a3, FP16, ND2M16>, [a0], ->T<1KB>", "allocation.size"),
            ([VAGUE_LOAD], f"TNEG <{VAGUE}, FP32>, T#1, ->U<2KB>", OTHER_PHYSICAL_SHAPE),
            ([VAGUE_LOAD], f"TCVT <{VAGUE}, FP32, FP16>, T#1, ->U<1KB>", OTHER_PHYSICAL_SHAPE),
        )
    },
    "sizes that may agree": (
        [VAGUE_LOAD, f"TCVT <{VAGUE}, FP32, FP16>, T#1, ->U<512B>"],
        ["dimension", "dimension"],
    ),
    "no cascade": ([LOAD, WRONG_USE, USE.replace("T#", "U#")], ["schema.source-type", "tile"]),
    "a type that is known without the rows": (
        [LOAD_BY_A3, WRONG_USE],
        ["schema.source-type", "dimension"],
    ),
    "a wrong type whatever the rows": (
        [LOAD, WRONG_USE.replace("Row=8", "ValidRow=a3")],
        ["schema.source-type"],
    ),
    "a surplus source whatever the rows": (
        [
            "BSTART.TEPL TNEG, FP32",
            "B.DIM a3, 0, ->lb0",
            "B.IOT t#1, t#2, mask=1111, last, ->u<1KB>",
        ],
        ["bindings.source-count"],
    ),
    "three independent errors": (
        [LOAD, "TMULS <Row=8, Col=32, S32, RTZ>, T#1, a2, ->U<512B>"],
        ["datr.field-not-applicable", "schema.source-type", "allocation.size"],
    ),
    "a wrong type, and the size that it would need": (
        [LOAD.replace("FP32", "FP16").replace("1KB", "512B"), USE.replace("1KB", "512B")],
        ["schema.source-type"],
    ),
    "a wrong type for two sources": (
        [LOAD, LOAD, "TADD <Row=8, Col=32, S32>, T#1, T#2, ->U<1KB>"],
        ["operands.type-mismatch"],
    ),
    "wrong rows, and the size that they would need": (
        [LOAD, USE.replace("Row=8", "Row=16")],
        ["schema.source-shape"],
    ),
    "a repeated dimension and a wrong type": (
        [
            LOAD,
            "BSTART.TEPL TNEG, S32",
            SHAPE,
            "C.B.DIMI 4, ->lb1",
            "B.IOT t#1, mask=1111, last, ->u<1KB>",
        ],
        ["operands.type-mismatch", "header.repeated"],
    ),
    "a label of a loop that is not local": ([LOAD, "again:", USE, f"{BLOCK} COND, again"], []),
    "a mask of no PEs pushes nothing": (
        [LOAD, "BSTART.TLOAD S32", SHAPE, "B.IOT mask=0000, last, ->t<1KB>", USE],
        [],
    ),
    "the oldest name is read as the hand recycles it": (
        [*[LOAD] * 16, "TROWSUM <Row=8, Col=32, FP32>, T#16, ->T<128B>"],
        [],
    ),
    "a constant": ([BLOCK, TOO_WIDE, LOAD_BY_A3], ["allocation.columns"]),
    "a register that is not set": ([LOAD_BY_A3], ["dimension"]),
    "a rule that needs no dimension": (
        [LOAD_BY_A3.replace("FP32", "FP32, RTZ")],
        ["datr.field-not-applicable"],
    ),
    "a clobbered register": ([BLOCK, TOO_WIDE, "ldi [sp, 8], ->a3", LOAD_BY_A3], ["dimension"]),
    "another register": (
        [BLOCK, TOO_WIDE, "ldi [sp, 8], ->a4", LOAD_BY_A3],
        ["allocation.columns"],
    ),
    "a clobbered temporary": (
        [BLOCK, "addi zero, 64, ->t", "ssrget 0xc00, ->t", "addi t#1, 0, ->a3", LOAD_BY_A3],
        ["dimension"],
    ),
    "a divisor that is known": (
        [BLOCK, "c.movi 0, ->a2", "TDIVS <Row=8, Col=32, S32>, T#1, a2, ->U<1KB>"],
        ["scalar.zero-divisor"],
    ),
    "divisors that are data": (
        [
            LOAD.replace("FP32", "S32"),
            "TDIVS <Row=8, Col=32, S32>, T#1, a2, ->U<1KB>",
            "TDIV <Row=8, Col=32, S32>, T#1, U#1, ->U<1KB>",
        ],
        [],
    ),
    "a loop that leaves the register": (
        [BLOCK, TOO_WIDE, ".L1:", LOAD_BY_A3, f"{BLOCK} COND, .L1", "addi a0, 4, ->a0"],
        ["allocation.columns"],
    ),
    "a loop that changes it": (
        [BLOCK, TOO_WIDE, ".L1:", LOAD_BY_A3, f"{BLOCK} COND, .L1", "addi a3, 4, ->a3"],
        ["dimension"],
    ),
    "a loop that renews a tile": ([LOAD, ".L1:", USE, LOAD, f"{BLOCK} COND, .L1"], []),
    "a loop that changes it in kind": (
        [LOAD, ".L1:", USE, NARROW_LOAD, f"{BLOCK} COND, .L1"],
        ["tile"],
    ),
    "arms that agree": (
        [f"{BLOCK} COND, .L1", LOAD, f"{BLOCK} DIRECT, .L2", ".L1:", LOAD, ".L2:", WRONG_USE],
        ["schema.source-type"],
    ),
    "a jump over a bundle": ([LOAD, f"{BLOCK} DIRECT, .L1", NARROW_LOAD, ".L1:", USE], []),
    "a label that nothing names": ([NARROW_LOAD, ".L1:", USE], ["tile"]),
    "a label for a relocation": (
        [LOAD, BLOCK, ".Ltmp0:", "addtpc %tpcrel_hi(x), ->a2", WRONG_USE],
        ["schema.source-type"],
    ),
    "one that a call returns to": (
        [NARROW_LOAD, f"{BLOCK} COND, f", "c.setret .Ltmp0", ".Ltmp0:", USE],
        ["tile"],
    ),
    "a label inside a block": (
        [BLOCK, TOO_WIDE, ".L1:", "c.movi 1, ->a0", LOAD_BY_A3],
        ["dimension"],
    ),
    "a function": ([NARROW_LOAD, "kernel:", USE], ["tile"]),
    "a return": ([NARROW_LOAD, "FRET.RA [ra ~ ra], sp!, 8", USE], ["tile"]),
    "a call": ([NARROW_LOAD, "BSTART.STD CALL, elsewhere", USE], ["tile"]),
    "a call by setret": (
        [NARROW_LOAD, f"{BLOCK} COND, .L1", f"{BLOCK} DIRECT, f", "c.setret .L1", ".L1:", USE],
        ["tile"],
    ),
    "an indirect jump": ([f"{BLOCK} COND, .L1", f"{BLOCK} IND", ".L1:", LOAD, USE], ["tile"]),
    "a bare word that branches away": ([NARROW_LOAD, USE, ".half 0xf004"], ["schema.source-shape"]),
    "a word that is not known": ([NARROW_LOAD, BLOCK, "<unknown>", USE], ["tile"]),
    "one inside a bundle": (["BSTART.TLOAD FP32", "<unknown>"], ["instruction"]),
    "padding": ([LOAD, "C.BSTOP", "C.BSTOP"], []),
    "a surplus BSTOP": ([LOAD, "BSTOP", "BSTOP"], ["header.no-bundle"]),
    "a trap that is asked for": ([LOAD, "B.CATR trap", USE], []),
    "a PE without the source": (
        [LOAD.replace("FP32", "FP32, PE0"), USE],
        ["operand.not-on-pe", "pe"],
    ),
    "a generation": (
        [part("1, 0, zero, 0, 5"), part("0, 1, zero, 8, 0"), USE],
        ["schema.source-shape"],
    ),
    "writers that overlap": (
        [part("1, 0, zero, 0, 5"), part("0, 0, zero, 4, 0"), part("0, 1, zero, 8, 0")],
        ["assemble.overlap", "generation"],
    ),
    "a generation from before the text": ([part("0, 1, zero, 8, 0")], ["generation"]),
    "one that cannot be open": ([LOAD, part("0, 1, zero, 8, 0")], ["assemble.not-open"]),
    "an offset that is not known": (
        [part("1, 0, a4, 0, 5"), part("0, 1, zero, 0, 0")],
        ["offset", "generation"],
    ),
    "a Shared tile from elsewhere": (
        ["BSTART.TSTORE FP32", SHAPE, "B.IOS S3, mask=1111"],
        ["shared_tile"],
    ),
    "a view whose RowMajor copy does not fit": (
        [
            "TLOAD <LB0=4, LB1=16, FP32, ND2M16>, [a0, a1], ->t<256B>",
            "BSTART.SFU TEXP, FP32\nC.B.DIMI 4, ->lb2\nB.IOT t#1, mask=1111, last, ->u<128B>",
            "B.SUBVIEW 0, zero, 0, 1",
        ],
        ["view.row-major-shape"],
    ),
    "a Shared tile that changes": (
        [shared_load(), shared_load("S32")],
        ["shared.descriptor-changed"],
    ),
    "a Shared tile from another PE": (
        [shared_load(), shared_load(mask="0100")],
        ["shared.not-a-producer"],
    ),
    "a Shared tile from all PEs": ([shared_load(mask="1111")], ["shared.needs-assemble"]),
    "a full Shared pool": (
        [shared_load(tile="S0<256KB>"), shared_load(tile="S1<1KB>")],
        ["shared.pool-full"],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_verdicts(name):
    lines, expected = CASES[name]
    assert verdict(*lines) == expected


BIG_LOAD = "TLOAD <Row=128, Col=128, FP32>, [a0, a1], ->T<64KB>"


def store(age):
    return f"TSTORE <Row=128, Col=128, FP32>, T#{age}, [a0, a1]"


def test_dead_tiles_that_fill_a_pool_are_a_note():
    report = lint(*[BIG_LOAD, store(1)] * 6)
    assert [(each.line, each.severity) for each in report.findings] == [(9, "note")]
    assert (report.peak.live, report.peak.held) == ((64 * KIB,) * 4, (384 * KIB,) * 4)
    assert report.legal == 12


def test_live_tiles_that_fill_a_pool_are_one_error():
    report = lint(*[BIG_LOAD] * 6, *map(store, range(1, 7)))
    errors = [each for each in report.findings if each.severity == "error"]
    assert [(each.line, each.rule.id) for each in errors] == [(5, "allocation.pool-full")]


def test_a_full_pool_lists_its_tiles():
    (finding,) = lint(*[BIG_LOAD] * 5, *map(store, range(1, 6))).findings
    assert "asks for 65536 bytes, and 262144" in finding.message
    assert "t#4 (65536 bytes, made at line 1)" in finding.message


def test_tiles_that_no_one_path_reads_are_no_error():
    arms = f"{BLOCK} COND, .L1", store(4), store(5), f"{BLOCK} RET", ".L1:", store(2), store(3)
    assert not errors(lint(*[BIG_LOAD] * 5, *arms))


def test_shared_tiles_are_held_to_their_last_use():
    full = shared_load(tile="S0<256KB>"), shared_load(tile="S1<1KB>")
    assert not errors(lint(*full, shared_load("S32")))
    (finding,) = errors(lint(*full, "BSTART.TSTORE FP32", SHAPE, "B.IOS S0, mask=1111"))
    assert (finding.line, finding.rule.id) == (6, "shared.pool-full")


@pytest.mark.parametrize(
    ("typo", "spoils_t"),
    [
        ("TNGE <Row=8, Col=32, FP32>, T#1, ->U<1KB>", False),
        ("TNGE <Row=8, Col=32, FP32>, T#1, ->T<1KB>", True),
        (f"BSTART.TEPL TNGE, FP32\n{SHAPE}\nB.IOT t#1, mask=1111, last, ->m<1KB>", False),
        (f"BSTART.TEPL TNEG, FP32\n{SHAPE}\nB.IOT t#1, mask=1111, lsat, ->m<1KB>", False),
        (f"BSTART.TEPL TNEG, FP32\n{SHAPE}\nB.IOT t#1, mask=1111, last, ->q<1KB>", True),
        (
            "BSTART.TEPL TNEG, FP32\nC.B.DIMI 70000, ->lb0\nB.IOT t#1, mask=1111, last, ->m<1KB>",
            False,
        ),
    ],
)
def test_an_unreadable_line_costs_its_bundle_and_what_that_writes(typo, spoils_t):
    report = lint(LOAD, typo, WRONG_USE)
    assert (len(report.unreadable), report.legal, report.illegal) == (1, 1, not spoils_t)
    assert report.bundles[1].reason.name == "unreadable"


def test_each_pe_has_its_own_peak():
    report = lint(BIG_LOAD, LOAD.replace("FP32", "FP32, PE0_1"), store(2), shared_load())
    assert report.peak.live == (65 * KIB, 65 * KIB, 64 * KIB, 64 * KIB)
    assert report.peak.shared == KIB


def cooperative(m):
    return [
        "TLOAD <Row=128, Col=32, FP32, PE0>, [a0, a1], ->S0<16KB>",
        "TLOAD <Row=32, Col=32, FP32, PE0>, [a0, a1], ->S1<4KB>",
        f"TMATMUL <M={m}, N=32, K=32, FP32>, S0, S1, ->T<4KB>",
    ]


CUBE_STORE = "TSTORE <ValidRow=32, ValidCol=32, FP32, M322ND>, T#1, [a0, a1]"


def test_four_pes_multiply_and_store():
    assert lint(*cooperative(128), CUBE_STORE).legal == 4
    assert lint(*cooperative(40)).peak.live == (4 * KIB, 4 * KIB, 4 * KIB, 0)


def test_a_surplus_padding_hides_neither_the_result_nor_another_error():
    *loads, product = cooperative(128)
    padded = product.replace("FP32", "FP32, Null")
    report = lint(*loads, padded, CUBE_STORE)
    assert (report.legal, report.illegal, len(report.findings)) == (3, 1, 1)
    too_narrow = padded.replace("K=32", "K=16")
    expected = ["datr.field-not-applicable", "cooperative.shared-shape", "tile"]
    assert verdict(*loads, too_narrow, CUBE_STORE) == expected


def test_a_fault_on_one_pe_counts_unless_a_branch_may_keep_that_pe_away():
    (finding,) = lint(*cooperative(120), CUBE_STORE).findings
    assert finding.message.startswith("TSTORE on PE3: ")
    report = lint(*cooperative(120), f"{BLOCK} COND, .L1", "setc.ne a4, zero", CUBE_STORE, ".L1:")
    assert [each.severity for each in report.findings] == ["note"]
    assert [reason.name for reason in report.not_judged] == ["pe"]
