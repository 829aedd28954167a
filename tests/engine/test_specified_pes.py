"""What the specification's own tests expect of Shared tiles, modifiers, B.CATR and B.HINT.

Each docstring names the tests that it restates, from `tests/asl` of PTO-ISA/pto-spec. Where 0.58.5
retired a form, such as TMOV's variants or a plain write by several PEs, its successor stands in.
"""

from itertools import product

import numpy as np
import pytest

from ptosim.engine.isa.commands import ControlAttributes, Hint
from ptosim.engine.isa.registers import Hand
from tests.engine.pes_driver import A0, A1, Core, assemble, bundle, counting, size, subview

CONTROL, LEGALITY, ILLEGAL = "BundleControl", "TileLegality", "IllegalInstruction"
TADD, IOR, FPATR = "BSTART.TEPL TADD, U64", "B.IOR [a0, a1]", "B.FPATR 0,0,0,0,0,0,0,0,0,0"
BOTH, ONE = "B.IOT t#1, t#2, mask=1111, ->t<64KB>", "B.IOT t#1, mask=1111, last"
NEW, READ, WRITE = (
    "B.IOT mask=1111, last, ->t<1KB>",
    "B.IOS S1, mask=1111",
    "B.IOS mask=1111, ->S2<1KB>",
)
VIEW0, VIEW1, PART = subview(0, 1), subview(0, 1, source=1), assemble(0, 128)
MASKS = "1000", "0100", "0010", "0001", "1100", "1110", "1111"


def verdict(*lines):
    """The class of the fault that the last line raises, if any. Those before it are legal."""
    fault = Core().attempt(lines)
    assert not fault or fault.command == len(lines) - 1
    return fault and fault.rule.code.name


def word(base, **fields):
    """A raw word, with each field given as `at20=value`."""
    return f".word {base | sum(value << int(at[2:]) for at, value in fields.items()):#x}"


def load(tile, mask, *more, lb=(1, 1, 1), data_type="U64"):
    return bundle(f"TLOAD {data_type}", f"B.IOS mask={mask}, ->{tile}", *more, lb=lb)


def test_b_ios_stream():
    """b-ios-shared-binding-v-5, -stream-limit, -mask-consistency, -placement and -zero-mask."""
    four = [f"B.IOS S{n}, mask=1111" for n in range(4)]
    assert verdict(TADD, *four) is None
    assert verdict(TADD, *four, "B.IOS S4, mask=1111") == CONTROL
    assert verdict(TADD, READ, READ) == CONTROL
    assert verdict(TADD, READ, "B.IOS S2, mask=1100") == LEGALITY
    assert verdict(TADD, ONE, "B.IOS S2, mask=1100") == LEGALITY
    assert verdict(READ) == CONTROL
    assert verdict("B.IOS S1, mask=0000", TADD, READ, "B.IOS S1, mask=0000") is None


def test_b_ios_fields():
    """b-ios-pemode, -sizecodes, -sizecode-012 and -shared-binding-v-6."""
    for (mode, mask), code, shared_id in product(enumerate(MASKS, 1), (0, 1, 11, 12), (0, 63)):
        core = Core()
        core.ok([TADD, word(0x1013, at9=mode, at15=code, at20=shared_id)])
        (bound,) = core.machine.bundle.shared_bindings
        assert (bound.shared_id, bound.size_code, bound.pe_mask) == (shared_id, code, int(mask, 2))
    for reserved in {"at15": 13}, {"at15": 15}, {"at26": 1}, {"at28": 1}:
        assert verdict(TADD, word(0x1E13, **reserved)) == ILLEGAL


def test_b_ios_where_it_does_not_belong():
    """b-ios-vec-use, tload-tstore-cube-shared, bstart-tprefetch-schema and fault-cube-shared."""
    assert verdict(TADD, READ, "BSTOP") == LEGALITY
    assert verdict(*bundle("TPREFETCH U8", READ, lb=(1, 1, 1))) == LEGALITY
    for layout in "M32", "M16", "N8":
        lines = load("S1<1KB>", "1000", f"B.DATR ND2{layout}, Zero", lb=(1, 1), data_type="FP16")
        assert verdict(*lines) == LEGALITY
        assert (
            verdict(*bundle("TSTORE FP16", READ, f"B.DATR {layout}2ND, Zero", lb=(1, 1)))
            == LEGALITY
        )
    with pytest.raises(ValueError, match="cannot be CUBE_M16"):
        Core().share(0, "U16", counting(16, 4), "CUBE_M16")


def test_shared_sizes():
    """b-ios-consumer, b-ios-capacity and definedness-packed-capacity."""
    for nbytes in 1 << 17, 1 << 18:
        core = Core()
        core.ok(load(f"S9<{size(nbytes)}>", "0001"))
        assert (core.state.shared.used, core.shared(9).descriptor.pe_mask) == (nbytes, 1)
    assert verdict(*load("S9<256KB>", "0001", lb=(32769, 1, 32769))) == LEGALITY
    core = Core()
    core.poke(393216 // 2, np.uint8(0x05))
    core.poke(524287 // 2, np.uint8(0xA0))
    core.ok(load("S9<256KB>", "1000", lb=(512, 1024, 512), data_type="U4X2"))
    assert core.shared(9).valid.ravel()[[393216, 524287]].tolist() == [5, 10]


def test_masks_of_zero():
    """bstart-tmov-zero, bstart-tload-zero-mask, shared-tlsu-zero-ior and -mask-partition."""
    core = Core(memory_bytes=4096)
    core.set_gprs({A0: 4096})
    core.ok(load("S63<128B>", "0000", IOR))
    core.ok(bundle("TMOV U64", "B.IOS mask=0000, ->S1<128B>", "B.IOT t#1, mask=0000, last"))
    core.ok(bundle("TMOV U64", "B.IOS S1, mask=0000", "B.IOT mask=0000, last, ->m<128B>"))
    assert not (core.state.shared.tiles or core.state.tiles[0].allocated())
    core.tile("U64", counting(1, 1, "u8"))
    move = "B.IOS mask=1000, ->S18<128B>", "B.IOT t#1, mask=1000, last", "B.IOR [a0]"
    assert core.broken(bundle("TMOV U64", *move))[0] == CONTROL


def test_round_trips_through_memory():
    """shared-tlsu-001 and shared-tlsu-byte-stride."""
    core = Core()
    core.poke(0, np.uint8(0x2A))
    core.set_gprs({A0: 8})
    core.ok(load("S17<128B>", "1000") + bundle("TSTORE U64", "B.IOS S17, mask=1111", "B.IOR [a0]"))
    assert core.peek(8, 1).tolist() == [0x2A]
    core.share(7, "U64", counting(2, 2, "u8"))
    core.ok(bundle("TSTORE U64", "B.IOS S7, mask=1111"))
    assert core.peek(0, 4, "u8").tolist() == [1, 2, 3, 4]
    core.set_gprs({A0: 0x100, A1: 24})
    core.ok(bundle("TSTORE U64", "B.IOS S7, mask=1000", IOR))
    assert core.peek(0x100, 5, "u8").tolist() == [1, 2, 0, 3, 4]


def test_quarters():
    """per-pe-gm and bstart-tload-shared."""
    core = Core()
    core.each_pe(A0, [0, 0x200, 0x400, 0x600])
    core.each_pe(A1, [256, 320, 384, 448])
    for address, value in {0: 0x11, 0x280: 0x22, 0x580: 0x33, 0x840: 0x44}.items():
        core.poke(address, np.uint8(value))
    core.ok(load("S31<512B>", "1111", assemble(0, 512, True), IOR, lb=(32, 2, 32)))
    assert core.shared(31).valid.ravel()[::16].tolist() == [0x11, 0x22, 0x33, 0x44]
    core.ok(load("S31<512B>", "1100", assemble(0, 512, True), IOR, lb=(32, 2, 32)))
    assert core.shared(31).physical()[1].ravel()[::16].tolist() == [True, True, False, False]


def test_tmov_publishes():
    """shared-tlsu-publish, shared-tlsu-partial and descriptor-legality-dtype-none."""
    core = Core()
    core.tile("U64", np.array([[11]], "u8"))
    core.ok(
        bundle(
            "TMOV U64", "B.IOS mask=1000, ->S23<128B>", "B.IOT t#1, mask=1000, last", "B.IOR [zero]"
        )
    )
    for start, mask in ("TMOV U64", "1111"), ("TMOV DTYPE_NONE", "1100"):
        step = core.ok(
            bundle(start, f"B.IOS S23, mask={mask}", f"B.IOT mask={mask}, last, ->u<128B>")
        )
        assert core.read(step.destinations[0]).tolist() == [[11]]
    core.tile("U64", counting(1, 2, "u8"))
    move = "B.IOS mask=0100, ->S23<128B>", "B.IOT t#1, mask=0100, last"
    assert core.broken(bundle("TMOV U64", *move))[0] == LEGALITY
    assert core.shared(23).descriptor.columns == 1


def test_b_catr():
    """b-catr-fields, -placement, -duplicate, -dr-engine and -post-trap."""
    core = Core()
    lines = "B.CATR trap, atomic, aqrl, far, dr", "B.IOT mask=1111, last, ->t<128B>"
    core.ok(bundle("TEXPANDS U16", *lines, lb=(8, 8), stop=False))
    assert core.machine.bundle.control == ControlAttributes(*[True] * 6)
    assert core.broken(["BSTOP"]) == ("BundlePostCommit", "catr.trap")
    assert (core.state.tiles[0].allocated(), core.machine.bundle) == ([0], None)
    assert verdict("B.CATR rl") == CONTROL
    assert verdict(TADD, "B.CATR rl", "B.CATR aq") == CONTROL
    assert verdict("BSTART.TMATMUL FP16", "B.CATR dr", "B.IOT t#1, mask=0000", "BSTOP") == CONTROL
    assert verdict("C.BSTART.STD", "B.CATR dr", "BSTOP") == CONTROL


def test_b_hint():
    """b-hint-fields, -placement, -duplicate and -trace-lifecycle."""
    core, hint = Core(), "B.HINT BR.likely, TEMP.hot, 64"
    core.ok([TADD, hint])
    assert core.machine.bundle.only(Hint) == Hint(True, True, 3, 64)
    assert verdict(hint) == CONTROL
    assert verdict(TADD, hint, hint) == CONTROL
    assert verdict("B.HINT TRACE.begin", "BSTOP") is None
    assert verdict("B.HINT TRACE.begin", "BSTOP", "BSTOP") == CONTROL


def test_b_fpatr_placement():
    """b-fpatr-placement and b-fpatr-zero-mask-order."""
    start = "BSTART.TMATMUL FP16"
    for before in [], [TADD], [start, FPATR], [start, IOR], [start, ONE], [start, READ]:
        assert verdict(*before, FPATR) == CONTROL
    assert verdict(start, "B.IOT t#1, mask=0000", "B.IOS S1, mask=0000", FPATR) is None


def test_modifier_groups():
    """range-group-order."""
    legal = [BOTH, VIEW0, VIEW1, PART], [BOTH, VIEW1, PART], [NEW, PART], [ONE, VIEW0]
    for lines in *legal, [READ, VIEW0], [WRITE, PART]:
        assert verdict(TADD, *lines) is None
    repeated = [BOTH, VIEW0, VIEW0], [BOTH, VIEW1, VIEW1], [NEW, PART, PART]
    misordered = [BOTH, VIEW1, VIEW0], [BOTH, PART, VIEW0], [BOTH, VIEW0, PART, VIEW1]
    absent = [READ, VIEW1], [ONE, VIEW1], [ONE, PART], [NEW, VIEW0], [READ, PART], [WRITE, VIEW0]
    for lines in *repeated, *misordered, *absent, [ONE, "B.DIM zero, 0, ->lb2", VIEW0], [VIEW0]:
        assert verdict(TADD, *lines) == CONTROL


def test_modifier_fields():
    """b-subview-001 and range-pemode-zero."""
    voids = "B.IOT t#1, mask=0000", "B.IOS S7, mask=0000"
    for code in range(1, 13):
        view = word(0x53, at7=code, at15=23, at20=2047)
        assert verdict(TADD, ONE, view) == (LEGALITY if code > 10 else None)
        assert verdict(TADD, READ, view) is None
    for void in voids:
        views = [word(0x53, at7=code, at31=code % 2) for code in range(1, 13)]
        parts = [
            word(0x1053, at7=c, at11=z, at31=i) for c, z, i in product(range(13), (0, 1), (0, 1))
        ]
        assert verdict(TADD, void, *views, *parts, "BSTOP") is None
        for fields in {"at7": 1, "at15": 24}, {"at7": 13}:
            assert verdict(TADD, void, word(0x53, **fields)) == ILLEGAL
            assert verdict(TADD, void, word(0x1053, at31=1, **fields)) == ILLEGAL
        assert verdict(TADD, void, word(0x53)) == verdict(TADD, void, word(0x8D3)) == ILLEGAL


def writer(modifier, mask="1111"):
    return load("S8<128B>", mask, *filter(None, [modifier]), lb=(128, 1, 128), data_type="U8")


def test_shared_generations():
    """exec-shared-generation, fault-shared-generation and fault-shared-standalone."""
    core = Core()
    assert core.broken(writer(None))[0] == LEGALITY
    core.poke(0, np.uint8(0x11))
    core.ok(writer(assemble(0, 256)))
    assert 8 not in core.state.shared.tiles
    core.poke(0, np.uint8(0x22))
    core.ok(writer(assemble(1, last=True)))
    published = core.shared(8)
    assert (published.descriptor.capacity_bytes, published.valid[:, 0].tolist()) == (256, [17, 34])
    overlapping = writer(assemble(0, 256)) + writer(assemble(0, last=True))
    for lines in overlapping, writer(assemble(0, 256, last=True)):
        assert core.broken(lines)[0] == LEGALITY
        assert (core.shared(8), core.state.shared.generations) == (published, {})
    Core().ok(writer(None, "1000"))


def test_shared_subview():
    """exec-shared-subview."""
    core = Core()
    core.share(9, "U8", np.repeat(np.array([[0x11], [0x22]], "u1"), 128, axis=1))
    core.ok(bundle("TSTORE U8", "B.IOS S9, mask=1111", subview(1, 1)))
    assert core.peek(0, 129).tolist() == [0x22] * 128 + [0]


def factors(layout="CUBE_M16"):
    core = Core()
    core.tile("FP16", np.array([[6]], "f2"), layout, Hand.M)
    core.tile("FP16", np.array([[7]], "f2"), "CUBE_N8", Hand.N)
    return core


def multiply(*modifiers, nbytes=128, mask="1111"):
    binding = f"B.IOT m#1, n#1, mask={mask}, last, ->t<{size(nbytes)}>"
    return bundle("TMATMUL FP16", FPATR, binding, *modifiers)


def test_local_life_cycle():
    """assemble-local-lifecycle, but for its replay of one instruction."""
    core = factors()
    for modifier in assemble(4, 1024), assemble(0), assemble(6), assemble(2, last=True):
        assert core.state.tiles[0].ages[0] == ()
        core.ok(multiply(modifier, nbytes=256))
        assert core.state.tiles[0].allocated() == [0, 32, 48]
    assert core.state.tiles[0].ages[0] == (0,)


@pytest.mark.parametrize(
    ("first", "second", "code", "stays_open"),
    [
        ([], multiply(assemble(0, last=True)), CONTROL, False),
        (multiply(assemble(0, 128)), multiply(assemble(0)), LEGALITY, False),
        (multiply(assemble(0, 1024)), multiply(assemble(2), mask="0010"), LEGALITY, True),
        (multiply(assemble(0, 1024)), multiply(), CONTROL, True),
        (multiply(assemble(0, 128)), multiply(assemble(0, 128)), CONTROL, False),
        (multiply(assemble(0, 128)), multiply(assemble(1, last=True)), LEGALITY, False),
        ([], multiply(assemble(0, 256, last=True)), LEGALITY, False),
        (multiply(assemble(0, 128, last=True)), multiply(assemble(0)), CONTROL, False),
        (
            multiply(assemble(0, 65536, True), nbytes=65536) * 3,
            multiply(assemble(0, 65536)),
            "TileAllocation",
            False,
        ),
    ],
)
def test_local_faults(first, second, code, stays_open):
    """assemble-local-faults, but for the cases that alter the model's own records."""
    core = factors()
    core.ok(first)
    assert core.broken(second)[0] == code
    assert bool(core.state.tiles[0].generations) == stays_open
    assert core.local(32).descriptor.contents_defined


def test_two_assembled_outputs():
    """assemble-multioutput."""
    for parent, published in (128, [0, 16]), (256, []):
        core = factors()
        lines = "B.FPATR 0,0,0,1,0,0,0,0,0,0", "B.IOT m#1, n#1, mask=1111, ->t<128B>", VIEW0, VIEW1
        lines += assemble(0, 128, True), "B.IOT mask=1111, last, ->u<128B>"
        fault = core.attempt(bundle("TMATMUL FP16", *lines, assemble(0, parent, True)))
        assert (fault and fault.rule.code.name) == (None if published else LEGALITY)
        assert core.state.tiles[0].allocated() == [*published, 32, 48]


def test_cube_views():
    """subview-cube-descriptor."""
    for layout in "CUBE_M16", "CUBE_M32":
        core = factors(layout)
        assert core.broken(multiply(subview(1, 1), VIEW1))[0] == LEGALITY
        core.ok(multiply(VIEW0, VIEW1, assemble(0, 128, last=True)))
        assert core.read(0, "f4").tolist() == [[42]]
    for layout, shape, offset, cells, region in [
        ("CUBE_M16", (1, 8), 1, 1, np.s_[:, 4:]),
        ("CUBE_M16", (1, 8), 0, 512, np.s_[:]),
        ("CUBE_M32", (1, 4), 1, 1, np.s_[:, 2:]),
        ("CUBE_N8", (16, 16), 1, 1, np.s_[8:, :8]),
        ("CUBE_N8", (16, 16), 2, 1, np.s_[:8, 8:]),
        ("CUBE_N8", (10, 9), 1, 1, np.s_[8:, :8]),
        ("CUBE_N8", (10, 9), 0, 512, np.s_[:, :8]),
    ]:
        core = Core()
        core.tile("U16", counting(*shape), layout)
        step = core.ok(bundle("TSTORE U16", ONE, subview(offset, cells)))
        np.testing.assert_array_equal(step.runs[0].tiles[0].valid, counting(*shape)[region])


@pytest.mark.parametrize("modifier", [VIEW0, VIEW1, assemble(0, 128, last=True)])
def test_a_modifier_on_each_operand_of_an_elementwise_operation(modifier):
    """range-operation-matrix-009."""
    core, sources = Core(), np.array([[[1, 5, 2, 8]], [[4, 3, 6, 7]]], "f2")
    for source, view in zip(sources, (VIEW0, VIEW1), strict=True):
        core.tile("FP16", source, "CUBE_M16" if modifier == view else "RowMajor")
    binding = "B.IOT t#2, t#1, mask=1111, last, ->u<128B>"
    core.ok(bundle("TMIN FP16", binding, modifier, lb=(4, 1, 4)))
    assert core.read(16, "f2").tolist() == [[1, 3, 2, 7]]
