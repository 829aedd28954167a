"""TMATMUL with Shared operands, whose rows the four PEs divide."""

from itertools import product

import numpy as np
import pytest

from ptosim.engine.isa.commands import (
    Assemble,
    DataAttributes,
    SharedBinding,
    Stop,
    Subview,
    TileBinding,
)
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import DataLayout, Layout
from ptosim.engine.isa.registers import Hand, Relative
from ptosim.engine.state.allocation import describe
from ptosim.engine.state.descriptor import Shape
from ptosim.engine.state.shared_file import LARGEST_SHARED_TILE
from ptosim.engine.state.tile import Tile
from tests.engine.matrix_driver import MatrixDriver, dot, header, matrix, scales


class Core(MatrixDriver):
    def shared(self, data_type, array, **descriptor):
        """Publish the next Shared tile. Gives its id."""
        array, data_type = np.ascontiguousarray(array), DataType[data_type]
        descriptor = describe(
            data_type, Shape(*array.shape), largest=LARGEST_SHARED_TILE, **descriptor
        )
        shared = self.machine.state.shared
        shared_id = len(shared.allocated())
        shared.allocate(shared_id, Tile.holding(descriptor, array.view(data_type.carrier)))
        return shared_id

    def spread(self, data_type, array, per_pe, layout="CUBE_M32", **descriptor):
        """One register in which each PE has its own rows."""
        parts = [array[first : first + per_pe] for first in range(0, len(array), per_pe)]
        tiles, fragments = self.machine.state.tiles, []
        for pe, part in enumerate(parts):
            register = self.a(data_type, part, layout, pe_mask=8 >> pe, **descriptor)
            fragments.append(tiles[pe].registers[register])
            self.release(register)
        for file, fragment in zip(tiles, fragments + fragments[:1] * 3, strict=False):
            file.push(register, fragment)
        return register

    def multiply(self, op, data_type, shared, local=(), lb=(), sizes=(128,), **options):
        """Gives the fault. `shared` holds ids or whole commands."""
        agent, mask = options.pop("agent", 0), options.pop("mask", 15)
        bindings = [SharedBinding(s, 0, mask) if isinstance(s, int) else s for s in shared]
        extra = header(**options) + bindings
        return self.fault(op, data_type, local, sizes, lb, extra=extra, mask=mask, agent=agent)

    def gathered(self, ordinal=0, dtype=np.float32):
        step = self.steps[-1]
        return np.vstack(
            [self.read(step.destinations[ordinal], dtype, run.pe) for run in step.runs]
        )

    def result(self, dtype=np.uint32):
        return self.read(self.steps[-1].destinations[0], dtype).tolist()


def ones(*shape):
    return np.ones(shape, np.uint16)


@pytest.mark.parametrize(
    ("m", "rows"),
    [(1, [1]), (16, [16]), (40, [16, 16, 8]), (64, [16] * 4), (65, [32, 32, 1]), (128, [32] * 4)],
)
def test_each_pe_computes_and_pays_for_its_own_rows(m, rows):
    rng, core = np.random.default_rng(m), Core()
    (a, left), (b, right) = matrix(rng, "FP16", (m, 128)), matrix(rng, "BF16", (128, 128))
    shared = core.shared("FP16", a), core.shared("BF16", b)
    options = {"right": "BF16", "row_max_en": True, "agent": "all"}
    assert not core.multiply("TMATMUL", "FP16", shared, [], (m, 128, 128), [16384, 128], **options)
    expected = dot(left, right)
    assert np.array_equal(core.gathered(), expected)
    assert np.array_equal(core.gathered(1), expected.max(axis=1, keepdims=True))
    for pe, count in enumerate(rows):
        made = core.descriptor(core.steps[-1].destinations[0], pe)
        assert (made.valid_rows, made.pe_mask) == (count, 16 - (16 >> len(rows)))
        assert made.layout.name == ("CUBE_M16" if count <= 16 else "CUBE_M32")
    assert core.used == [16384 + 128] * len(rows) + [0] * (4 - len(rows))


def test_a_gemm_accumulates_over_shared_blocks_of_b():
    rng, core = np.random.default_rng(1), Core()
    (a, left), (b, right) = matrix(rng, "FP16", (72, 256)), matrix(rng, "FP16", (256, 64))
    accumulator = []
    for op, block in ("TMATMUL", np.s_[:128]), ("TMATMUL_ACC", np.s_[128:]):
        local = [*accumulator, core.spread("FP16", a[:, block], 32)]
        shared = [core.shared("FP16", b[block])]
        assert not core.multiply(op, "FP16", shared, local, (72, 64, 128), [8192], agent="all")
        accumulator = [Relative(Hand.U, 1)]
    assert np.array_equal(core.gathered(), dot(left, right))


@pytest.mark.parametrize("types", [("E4M3", "HiF4X2"), ("HiF4X2", "E2M1X2"), ("BF16", "E5M2")])
@pytest.mark.parametrize(("trans_a", "trans_b"), [*product([False, True, None], [False, True])])
def test_scales_are_transposed_with_their_matrices(types, trans_a, trans_b):
    """None stands for a Local A."""
    rng, core, (m, n, k) = np.random.default_rng(2), Core(), (64, 16, 256)
    shared, local, values = [], [], []
    for data_type, lines, flip in (types[0], m, trans_a), (types[1], n, not trans_b):
        bits, exact = matrix(rng, data_type, (lines, k))
        tiles = [(data_type, bits)]
        if data_type != "BF16":
            *scale, factors = scales(rng, data_type, lines, k)
            tiles, exact = [*tiles, scale], exact * factors
        values.append(exact)
        if flip is None:
            local += [core.spread(*tile, 16) for tile in tiles]
        else:
            shared += [core.shared(kind, bits.T if flip else bits) for kind, bits in tiles]
    options = {"right": types[1], "trans_a": bool(trans_a), "trans_b": trans_b, "agent": "all"}
    assert not core.multiply("TMATMUL_MX", types[0], shared, local, (m, n, k), [2048], **options)
    assert np.array_equal(core.gathered(), dot(values[0], values[1].T))


def counting_product(core, m, modifiers=(), agent="all", **options):
    """Row r of the M×2 result is [r, r]. Gives the fault."""
    shared = (
        core.shared("U16", np.arange(m, dtype=np.uint16)[:, None]),
        core.shared("U16", ones(1, 2)),
    )
    extra = header(**options) + [SharedBinding(each, 0, 15) for each in shared]
    sizes = [128] * (1 + len(options))
    *commands, stop = core.commands("TMATMUL", "U16", [], sizes, (m, 2, 1), extra=extra)
    return core.dispatch([*commands, *modifiers, stop], agent)


@pytest.mark.parametrize(
    ("m", "agent", "mask", "stored"),
    [(64, "all", 15, 64), (48, "all", 14, 48), (48, "all", 15, 0), (64, 0, 8, 16), (64, 0, 15, 0)],
)
def test_the_pes_that_computed_a_product_can_store_it(m, agent, mask, stored):
    core = Core()
    assert not counting_product(core, m, agent=agent)
    for pe in range(4):
        core.set_gprs({2: 128 * pe, 3: 8}, pe)
    extra = [DataAttributes(data_layout=DataLayout.M162ND)]
    fault = core.fault("TSTORE", "U32", [16], [], (2, 16), (0, 8), extra, mask, agent=agent)
    assert (fault and fault.rule.id) == (None if stored else "transport.mask")
    expected = np.pad(np.arange(stored, dtype="<u4"), (0, 64 - stored)).repeat(2)
    assert bytes(core.machine.state.memory.read(0, 512)) == expected.tobytes()


def test_the_pes_can_exchange_their_row_maxima():
    core = Core()
    assert not counting_product(core, 64, row_max_en=True)
    for pe in range(4):
        core.set_gprs({2: 3 - pe}, pe)
    core.run("GMOV", "U32", [17], [128], scalars=[3], agent="all")
    assert core.gathered(0, np.uint32)[::16, 0].tolist() == [48, 32, 16, 0]


@pytest.mark.parametrize("m", [16, 48, 64])
def test_products_join_in_a_parent_only_if_the_same_pes_have_rows(m):
    core = Core()
    assert not counting_product(core, 48, [Assemble(True, False, 0, 0, 2)])
    fault = counting_product(core, m, [Assemble(False, True, 0, 1, 0)])
    if m == 48:
        assert core.gathered(0, np.uint32).tolist() == [[row] * 4 for row in range(48)]
        assert core.used == [256, 256, 256, 0]
    else:
        assert (fault.rule.id, core.used) == ("assemble.writer-pes", [0] * 4)


def test_one_pe_does_only_its_own_part():
    core = Core()
    shared = (
        core.shared("U16", np.arange(40, dtype=np.uint16)[:, None]),
        core.shared("U16", ones(1, 1)),
    )
    assert not core.multiply("TMATMUL", "U16", shared, lb=[40], agent=2)
    assert (core.result(), core.used) == ([[row] for row in range(32, 40)], [0, 0, 128, 0])


def test_a_pe_with_no_rows_checks_what_is_shared_and_nothing_local():
    core, absent = Core(), [Relative(Hand.N, 9)]
    b = core.shared("U16", ones(1, 1))
    assert not core.multiply("TMATMUL", "U16", [b], absent, [40], agent=3)
    assert core.machine.state.tiles[0].allocated() == []
    assert core.multiply("TMATMUL", "U16", [b], absent, [40], agent=2).rule.id == "name.no-tile"
    assert core.multiply("TMATMUL", "U16", [b], absent, [40, 2], agent=3).operand == "S0 (right)"
    fault = core.multiply("TMATMUL", "U16", [b], [], [40], agent=3)
    assert fault.rule.id == "unit-bindings.source-count"


def test_each_pe_has_its_own_c_scale_and_quantisation():
    core, c = Core(), np.full((20, 1), 64, np.float32)
    shared = core.shared("FP16", np.float16([[1]] * 20)), core.shared("FP16", np.float16([[1]]))
    exponents = np.arange(20, dtype=np.uint8)[:, None] % 7
    local = core.spread("FP32", c, 16), core.spread("U8", exponents, 16)
    extra = [*header(c_scale_en=True, pre_quant_mode=27), *map(SharedBinding, shared)]
    core.set_gprs({2: 0x4000_0000}, pe=1)
    core.run("TMATMUL_ACC", "FP16", local, [128], [20], [0x3F80_0000], extra, agent="all")
    assert np.array_equal(core.gathered(), (c / 2**exponents + 1) * np.c_[[1] * 16 + [2] * 4])


def test_a_shared_tile_may_have_more_rows_but_a_view_may_not():
    core = Core()
    rows = np.arange(8, dtype=np.uint16)[:, None] * ones(1, 32)
    a, b = core.shared("U16", ones(4, 2)), core.shared("U16", rows)
    assert not core.multiply("TMATMUL", "U16", [a, b], [], (1, 32, 2), [2048])
    assert core.result() == [[0 + 1] * 32]
    view = Subview(source_select=0, register=0, immediate=2, size_code=1)
    assert not core.multiply("TMATMUL", "U16", [a, b, view], [], (1, 32, 2), [2048])
    assert core.result() == [[4 + 5] * 32]
    view = Subview(source_select=0, register=0, immediate=0, size_code=2)
    fault = core.multiply("TMATMUL", "U16", [a, b, view], [], (1, 32, 2), [2048])
    assert (fault.rule.id, fault.actual) == ("cooperative.shared-shape", "4×32")


def test_a_bias_view_is_row_major_and_a_matrix_view_stays_cube():
    core, view = Core(), Subview(source_select=0, register=0, immediate=1, size_code=1)
    a, b = core.a("U16", np.uint16([[1, 2, 3, 4]])), core.b("U16", np.uint16([[10], [100]]))
    bias = core.a("U32", np.uint32([[5, 7]]))
    start = core.commands("TMATMUL_BIAS", "U16", lb=(1, 1, 2), extra=header())[:-1]
    bindings = TileBinding((a, b)), view, TileBinding((bias,), Hand.U, 1, last=True), view
    assert core.dispatch([*start, *bindings, Stop()]) is None
    assert core.result() == [[437]]


@pytest.mark.parametrize(
    ("b", "descriptor", "lb", "options", "rule", "operand"),
    [
        ((2, 2), {}, (129, 2, 2), {}, "cooperative.dimension", "LB0 (M)"),
        ((2, 3), {}, (2, 3, 2), {}, "cooperative.dimension", "LB1 (N)"),
        ((3, 2), {}, (2, 2, 3), {}, "cooperative.dimension", "LB2 (K)"),
        ((2, 2), {"columns": 4}, (2, 2, 2), {}, "cooperative.shared-shape", "S0 (right)"),
        ((1, 2), {}, (2, 2, 2), {}, "cooperative.shared-shape", "S0 (right)"),
        ((2, 4), {}, (2, 4, 2), {"trans_b": True}, "cooperative.shared-shape", "S0 (right)"),
        ((2, 2), {"layout": Layout.ColumnMajor}, (2, 2, 2), {}, "operand.layout", "S0 (right)"),
        ((2, 2), {}, (2, 2, 2), {"right": "U8"}, "operand.data-type", "S0 (right)"),
        ((2, 2), {}, (18, 2, 2), {}, "operand.valid-shape", "source0 (left)"),
    ],
)
def test_faults(b, descriptor, lb, options, rule, operand):
    core = Core()
    shared, local = [core.shared("U16", ones(*b), **descriptor)], [core.a("U16", ones(2, 2))]
    fault = core.multiply("TMATMUL", "U16", shared, local, lb, **options)
    assert (fault.rule.id, fault.operand) == (rule, operand)
    assert fault.register == (local[0] if operand.startswith("source") else None)


def test_bindings_that_a_cooperative_bundle_cannot_have():
    core = Core()
    a, b = core.shared("U16", ones(1, 1)), core.shared("U16", ones(1, 1))
    for mask in range(1, 15):
        assert core.multiply("TMATMUL", "U16", [a, b], mask=mask).rule.id == "cooperative.mask"
    bindings = SharedBinding(a), SharedBinding(b)
    assert core.multiply("TMATMUL", "U16", bindings, mask=8).operand == "B.IOT"
    fault = core.multiply("TMATMUL", "U16", [SharedBinding(5, 1, 8)], mask=8)
    assert (fault.rule.id, fault.operand) == ("cooperative.shared-operands", "S5")
    assert core.multiply("TMATMUL", "U16", [], [0, 0], trans_b=True).rule.id == "fpatr.transpose"


class TestTheSpecificationsCases:
    """Each restates the test that it is named after. Real floats replace its placeholders."""

    def test_tmatmul_shared(self):
        core = Core()
        local, shared = [core.a("U16", ones(1, 1) * 6)], [core.shared("U8", np.uint8([[7]]))]
        assert not core.multiply("TMATMUL", "U16", shared, local, right="U8")
        assert core.result() == [[42]]

    def test_tmatmul_bias_shared(self):
        core = Core()
        local = core.a("U16", ones(1, 1) * 6), core.plain("U32", np.uint32([[5]]), columns=8)
        shared = [core.shared("U8", np.uint8([[7]]))]
        assert not core.multiply("TMATMUL_BIAS", "U16", shared, local, right="U8")
        assert core.result() == [[47]]

    def test_shared_pair(self):
        core = Core()
        shared = core.shared("U16", ones(1, 1) * 4), core.shared("U8", np.uint8([[5]]))
        assert not core.multiply("TMATMUL", "U16", shared, right="U8")
        assert (core.result(), core.descriptor(16).data_type) == ([[20]], DataType.U32)

    def test_shared_readonly(self):
        core = Core()
        shared = core.shared("U16", ones(1, 1) * 2), core.shared("U16", ones(1, 1) * 3)
        before = dict(core.machine.state.shared.tiles)
        assert not core.multiply("TMATMUL", "U16", shared)
        assert core.machine.state.shared.tiles == before
        assert [each.tile.valid.item() for each in before.values()] == [2, 3]

    def test_shared_rollback(self):
        core = Core()
        shared = core.shared("U16", ones(16, 1)), core.shared("U16", ones(1, 16))
        before = dict(core.machine.state.shared.tiles)
        fault = core.multiply("TMATMUL", "U16", shared, [], (16, 16, 1), [512])
        assert (fault.rule.code.name, core.used) == ("TileAllocation", [0] * 4)
        assert core.machine.state.shared.tiles == before

    @pytest.mark.parametrize(("trans_a", "trans_b"), [*product([False, True], repeat=2)])
    def test_shared_transpose(self, trans_a, trans_b):
        core, a, b = Core(), np.uint16([[1, 2], [3, 4]]), np.uint16([[5, 6], [7, 8]])
        shared = (
            core.shared("U16", a.T if trans_a else a),
            core.shared("U16", b.T if trans_b else b),
        )
        options = {"trans_a": trans_a, "trans_b": trans_b}
        assert not core.multiply("TMATMUL", "U16", shared, [], (2, 2, 2), **options)
        assert (core.result(), core.descriptor(16).layout) == (
            [[19, 22], [43, 50]],
            Layout.CUBE_M16,
        )

    def test_local_transpose(self):
        core = Core()
        shared, local = [core.shared("U16", ones(2, 2))], [core.a("U16", ones(2, 2))]
        fault = core.multiply("TMATMUL", "U16", shared, local, (2, 2, 2), trans_a=True)
        assert (fault.rule.id, core.used) == ("fpatr.transpose", [128] * 4)

    def test_shared_layout(self):
        core = Core()
        a, b = core.shared("U16", ones(13, 1)), core.shared("U16", ones(1, 1))
        for op, shared, local, layout in [
            ("TMATMUL", [b], [core.a("U16", ones(13, 1))], Layout.CUBE_M32),
            ("TMATMUL", [a, b], [], Layout.CUBE_M16),
            ("TMATMUL_ACC", [a, b], [core.a("U32", np.ones((13, 1), np.uint32))], Layout.CUBE_M32),
        ]:
            assert not core.multiply(op, "U16", shared, local, [13])
            assert core.descriptor(core.steps[-1].destinations[0]).layout is layout

    def test_shared_zero(self):
        core = Core()
        assert core.fault("TMATMUL", "U16", [62, 63], [8192], mask=0) is None
        assert core.used == [0] * 4

    def test_tgemv_shared(self):
        core = Core()
        fault = core.multiply("TGEMV", "U16", [core.shared("U16", ones(1, 1))])
        assert (fault.rule.id, fault.expected) == ("cooperative.shared-operands", "none")

    def test_mx_shared_group(self):
        core = Core()
        shared = [core.shared("E5M2", np.uint8([[0]]))]
        fault = core.multiply("TMATMUL_MX", "E4M3", shared, right="E5M2")
        assert fault.expected == (
            "2 (right, column-scale) or 4 (left, row-scale, right, column-scale)"
        )

    @pytest.mark.parametrize("case", ["mx_shared_right", "mx_shared_both"])
    def test_mx_shared(self, case):
        core, unit = Core(), np.uint8([[127]])
        left = ("E4M3", np.full((1, 32), 0x40, np.uint8)), ("E8M0", unit)  # 2.0
        right = ("E5M2", np.full((32, 1), 0x42, np.uint8)), ("E8M0", unit)  # 3.0
        local = [core.a(*tile) for tile in left] if case == "mx_shared_right" else []
        shared = [core.shared(*tile) for tile in (right if local else left + right)]
        assert not core.multiply("TMATMUL_MX", "E4M3", shared, local, (1, 1, 32), right="E5M2")
        assert core.result(np.float32) == [[192]]

    def test_mx_noscale(self):
        core = Core()
        local = core.a("FP16", np.float16([[2]])), core.b("FP16", np.float16([[3]]))
        assert not core.multiply("TMATMUL_MX", "FP16", [], local)
        assert core.result(np.float32) == [[6]]

    def test_mx_rowmax(self):
        core = Core()
        local = [core.a("FP16", np.float16([[2]]), "CUBE_M16")]
        local += core.b("FP16", np.float16([range(1, 9)])), core.plain("FP32", np.float32([[100]]))
        options = {"row_max_en": True, "row_max_init": True}
        assert not core.multiply("TMATMUL_MX", "FP16", [], local, (1, 8), [512, 128], **options)
        assert core.gathered(1).item() == 100

    def test_shared_undef_now_waits(self):
        core = Core()
        assert not core.multiply("TMATMUL", "U16", [0], [core.a("U16", ones(1, 1) * 2)])
        assert (core.steps, core.machine.waiting.shared_id) == ([], 0)
        core.shared("U16", ones(1, 1) * 3)
        assert core.dispatch([Stop()]) is None
        assert core.result() == [[6]]

    def test_shared_readiness_now_ignores_the_producers_mask(self):
        core = Core()
        shared = core.shared("U16", ones(2, 2), pe_mask=0b0011), core.shared("U16", ones(2, 2))
        assert not core.multiply("TMATMUL", "U16", shared, [], (2, 2, 2))
        assert core.result() == [[2, 2], [2, 2]]


def test_a_transposed_a_needs_a_power_of_two_of_rows():
    core = Core()
    shared = core.shared("U16", ones(1, 40)), core.shared("U16", ones(1, 1))
    fault = core.multiply("TMATMUL", "U16", shared, lb=[40], trans_a=True)
    assert (fault.rule.id, fault.operand, fault.actual) == (
        "cooperative.dimension",
        "LB0 (M)",
        "40",
    )


@pytest.mark.parametrize("agent", [0, "all"])
@pytest.mark.parametrize(("full", "rule"), [(3, None), (0, "allocation.pool-full")])
def test_a_view_takes_room_only_on_a_pe_with_rows(agent, full, rule):
    """ExecuteBundleTMATMULOperation: a PE with no rows returns before it prepares any view."""
    core, view = Core(), Subview(source_select=0, register=0, immediate=1, size_code=1)
    a, b = core.a("U16", np.uint16([[1, 2, 3, 4]])), core.shared("U16", np.uint16([[10], [100]]))
    # With A's 256 bytes, this leaves PE3 nothing, and PE0 room for the result alone.
    for size in 65536, 65536, 65536, 65536 - 256 - 128 * (full == 0):
        core.tile("U8", np.uint8([[0]]), capacity_bytes=size, columns=128, pe_mask=8 >> full)
    start = core.commands("TMATMUL", "U16", lb=(1, 1, 2), extra=header())[:-1]
    bindings = SharedBinding(b), TileBinding((a,), Hand.U, 1, last=True), view
    fault = core.dispatch([*start, *bindings, Stop()], agent)
    assert (fault and fault.rule.id) == rule
    assert fault or core.result() == [[430]]
