"""TIMG2COL from memory, and the load of weights."""

import numpy as np
import pytest

from ptosim.engine.isa.layouts import Layout
from tests.revisions.driver import Later, bundle, upstream

PES = range(4)
ONE_BY_ONE = 1 << 32 | 1 << 37 | 1 << 42 | 1 << 48
"""No padding, and dilations and strides of 1."""


def image(height, width, channels, kernel=(1, 1)):
    return height | width << 16 | channels << 32 | kernel[0] << 48 | kernel[1] << 56


def filters(inputs, outputs, kernel=(1, 1)):
    return inputs | outputs << 16 | kernel[0] << 32 | kernel[1] << 40


def given(isa, *words, pes=PES):
    """With these words in a0 and on."""
    core = Later(isa, memory_bytes=4096)
    for pe in pes:
        core.set_gprs(dict(enumerate(words, 2)), pe)
    return core


def unfolding(lb, *destination, layout=None, data_type="U8"):
    scalars = "B.IOR [a0]", "B.IOR [a1, a2, a3]"
    datr = layout and f"{layout}, DTYPE_NONE, Zero"
    return bundle(f"TIMG2COL {data_type}", lb, *scalars, *destination, datr=datr)


def weights(lb, *destination, layout="OHWI2NK", data_type="FP16"):
    datr = f"{layout}, DTYPE_NONE, Zero"
    return bundle(f"TLOAD {data_type}", lb, "B.IOR [a0, a1, a2]", *destination, datr=datr)


def local(size):
    return f"B.IOT mask=1111, last, ->m<{size}B>"


def shared(size, mask="1000", to=8):
    return f"B.IOS mask={mask}, ->S{to}<{size}B>"


def turn(pe, parent):
    """A PE's part of S8, in the words of 0.58.6."""
    code = (parent.bit_length() - 7) * (pe == 0)
    return shared(parent, "1111"), f"B.ASSEMBLE {int(pe == 0)}, {int(pe == 3)}, zero, 0, {code}"


def named_turn(pe, parent, size_code=1):
    """The same where a later writer names its parent."""
    binding = shared(parent, "1111") if pe == 0 else "B.IOS S8, mask=1111"
    return binding, f"B.ASSEMBLE {int(pe == 0)}, {int(pe == 3)}, zero, 0, {size_code}"


@upstream("0.58.6", "block-decode-bstart-timg2col-canonical-001")
def test_timg2col_is_a_memory_operation():
    core = Later("0.58.6")
    start, operation = core.decoded(0x09C11181), core.machine.revision.find("TIMG2COL")
    assert (start.family.name, start.selector) == ("TLSU", 28)
    assert (operation.family, operation.selector) == (start.family, 28)


def second_half(isa):
    core = given(isa, 0, image(1, 1, 64), ONE_BY_ONE, 32 << 32)
    core.poke(32, np.arange(1, 33, dtype=np.uint8))
    return core


@upstream("0.58.6", "block-exec-bstart-timg2col-local-m16-001")
def test_a_window_starts_at_a_column():
    result = second_half("0.58.6").result(unfolding((32, 1, 64), local(512), layout="ND2M16"))
    assert result.valid.tolist() == [list(range(1, 33))]
    found = result.descriptor
    assert (found.layout, found.location.name, found.columns) == (Layout.CUBE_M16, "Matrix", 32)


@upstream("0.58.6", "block-exec-bstart-timg2col-local-m32-dn-001")
def test_an_image_may_lie_by_channels():
    core = given("0.58.6", 0, image(17, 1, 32), ONE_BY_ONE, 0)
    core.poke(0, np.uint8(0x11))
    core.poke(543, np.uint8(0x22))
    result = core.result(unfolding((32, 17, 32), local(1024), layout="CUBE_M32"))
    assert (result.descriptor.layout, result.valid.shape) == (Layout.CUBE_M32, (17, 32))
    assert (result.valid[0, 0], result.valid[16, 31]) == (0x11, 0x22)


@upstream("0.58.7", "block-fault-bstart-timg2col-local-assemble-002")
@pytest.mark.parametrize(("offset", "size", "pe"), [(0, 3, 0), (0, 2, 0), (1, 3, 0), (0, 3, 1)])
def test_a_local_window_is_not_assembled(offset, size, pe):
    core, part = second_half("0.58.7"), f"B.ASSEMBLE 1, 1, zero, {offset}, {size}"
    text = unfolding((32, 1, 64), local(512), part, layout="ND2M16")
    assert core.broken(text, pe)[0] == "TileLegality"
    assert not any(core.used)


@upstream("0.58.6", "block-exec-bstart-timg2col-shared-001")
def test_four_pes_publish_a_window_together():
    core = given("0.58.6", 0, image(4, 1, 1), ONE_BY_ONE, 1)
    core.poke(1, np.uint8(0x5A))
    for pe in PES:
        assert 8 not in core.state.shared.tiles
        core.ok(unfolding((32, 1, 64), *turn(pe, 128)), pe)
    first = core.shared(8)
    bits, defined = first.physical()
    assert (first.descriptor.columns, first.valid.shape, bits[0, 0]) == (64, (1, 32), 0x5A)
    assert not (defined[0, 32] or defined[1].any())
    core.ok(unfolding((32, 1, 64), *turn(0, 128)))
    assert core.broken(unfolding((32, 2, 64), *turn(1, 128)), 1)[0] == "TileLegality"
    assert core.shared(8) is first


@upstream("0.58.6", "block-exec-bstart-timg2col-shared-singleton-pe2-001")
def test_one_pe_writes_a_whole_window():
    core = given("0.58.6", 0, image(2, 1, 32), ONE_BY_ONE, 1, pes=[2])
    core.poke(32, np.arange(0x40, 0x60, dtype=np.uint8))
    core.ok(unfolding((32, 1, 32), shared(128, "0010")), 2)
    assert core.shared(8).valid.tolist() == [list(range(0x40, 0x60))]
    assert core.shared(8).descriptor.pe_mask == 0b0010


@pytest.mark.parametrize("spare", ["", "zero, zero,"])
def test_a_window_in_one_line(spare):
    core = second_half("0.58.6")
    core.ok(f"TIMG2COL <Row=1, Col=32, U8, PE0>, [a0], {spare} a1, a2, a3, ->S8<128B>")
    assert core.shared(8).valid.tolist() == [list(range(1, 33))]


@upstream("0.58.6", "block-fault-timg2col-participant-parameters-001")
def test_only_the_pes_of_the_mask_must_agree():
    core = given("0.58.6", 0, image(4, 1, 1), ONE_BY_ONE, 0)
    core.set_gprs({5: 1}, 2)
    assert core.illegal(unfolding((32, 1, 32), *turn(0, 128))) == "window.pes-disagree"
    core.ok(unfolding((32, 1, 32), shared(128, "0001")), 3)


def unfolded(pixels, kernel, pads, dilation, stride):
    """By slices of the padded image, whose channels are padded to sixteen."""
    whole = np.pad(pixels, [pads[::2], pads[1::2], (0, -pixels.shape[2] % 16)])
    spans = [(k - 1) * d + 1 for k, d in zip(kernel, dilation, strict=True)]
    return np.array(
        [
            whole[y : y + spans[0] : dilation[0], x : x + spans[1] : dilation[1]].ravel()
            for y in range(0, whole.shape[0] - spans[0] + 1, stride[0])
            for x in range(0, whole.shape[1] - spans[1] + 1, stride[1])
        ]
    )


@pytest.mark.parametrize("layout", ["NORM", "DN2ND"])
def test_padding_dilation_and_stride(layout):
    pixels = np.arange(1, 1 + 9 * 14 * 3, dtype=np.uint16).reshape(9, 14, 3)
    steps = 1 | 2 << 8 | 0 << 16 | 3 << 24 | 1 << 32 | 2 << 37 | 1 << 42 | 2 << 48
    core = given("0.58.6", 0, image(9, 14, 3, (2, 3)), steps, 5 | 16 << 32)
    core.poke(0, pixels if layout == "NORM" else pixels.transpose(2, 0, 1))
    for pe in PES:
        core.ok(unfolding((64, 56, 64), *turn(pe, 8192), layout=layout, data_type="U16"), pe)
    wanted = unfolded(pixels, (2, 3), (1, 2, 0, 3), (1, 2), (1, 2))
    assert (core.shared(8).valid == wanted[5:61, 16:80]).all()


@upstream("0.58.7", "block-exec-bstart-tload-weight-equivalence-001")
@pytest.mark.parametrize(("layout", "axes"), [("OHWI2NK", (0, 1, 2, 3)), ("OIHW2NK", (0, 3, 1, 2))])
def test_both_orders_of_weights_give_one_matrix(layout, axes):
    values = 1 + np.tensordot([1000, 100, 10, 1], np.indices((2, 2, 2, 3)), 1).astype(np.uint16)
    core = given("0.58.7", 512, filters(3, 2, (2, 2)), 0)
    core.poke(512, values.transpose(axes))
    core.ok(weights((16, 2, 16), shared(128), layout=layout))
    assert core.shared(8).descriptor.layout is Layout.RowMajor
    assert (core.shared(8).valid == np.pad(values[:, 0, 0], [(0, 0), (0, 13)])).all()


@upstream("0.58.7", "block-fault-tload-weight-legality-001")
def test_what_a_load_of_weights_refuses():
    core, plain = given("0.58.7", 0, filters(3, 1), 0), weights((16, 1, 16), shared(128))
    core.ok(plain.replace("1000", "0000"))
    assert 8 not in core.state.shared.tiles
    core.ok(plain)
    first = core.shared(8)
    for text in (
        plain.replace("Zero", "Max"),
        plain.replace("B.IOR [a0, a1, a2];", ""),
        plain.replace("a0, a1", "a1, a0"),
        plain.replace("FP16", "FP64"),
        weights((16, 1, 16), local(128)),
        *(weights(lb, shared(128)) for lb in [(32, 1, 16), (16, 2, 16), (16, 1, 3)]),
    ):
        core.illegal(text)
    for shape, start, rows in (3 | 1 << 48, 0, 1), (3, 1 << 32, 1), (3 | 15 << 16, 0, 16):
        core.set_gprs({3: filters(0, 1) + shape, 4: start})
        core.illegal(weights((16, rows, 16), shared(128)))
    assert core.attempt(plain.replace("B.IOR", "B.IOR [a0]; B.IOR"))
    assert core.shared(8) is first


@upstream("0.58.7", "block-fault-tload-weight-memory-001")
def test_weights_that_cannot_be_read_leave_the_old_tile():
    core = given("0.58.7", 0, filters(16, 1), 0)
    core.ok(weights((16, 1, 32), shared(128)))
    first = core.shared(8)
    for base, inputs, left, code, address in (
        ((1 << 64) - 16, 17, 16, "DataPage", 16),
        (4094, 16, 0, "DataPage", 4096),
        (1, 16, 0, "DataAlignment", 1),
        (4096, 16, 0, "DataPage", 4096),
    ):
        core.set_gprs({2: base, 3: filters(inputs, 1), 4: left << 32})
        fault = core.attempt(weights((16, 1, 32), shared(128)))
        assert (fault.rule.code.name, fault.address) == (code, address)
        assert core.shared(8) is first
        core.machine.bundle = None
    core.set_gprs({2: 0})
    core.ok(weights((16, 1, 16), shared(128, to=9)))


@upstream("0.58.7", "block-state-tload-weight-cooperative-001")
def test_each_pe_loads_some_rows_of_weights():
    values = 1 + np.tensordot([1000, 1], np.indices((16, 3)), 1).astype(np.uint16)
    texts = [weights((16, 16, 16), *named_turn(pe, 512)) for pe in PES]
    core = given("0.58.7", 4072, filters(3, 16), 0)
    core.illegal(texts[0], "DataPage")
    core.each_pe(2, [0] * 4)
    core.illegal(weights((16, 16, 16), *named_turn(0, 512, 2)))
    core.ok(weights((16, 1, 16), shared(128)))
    first = core.shared(8)
    core.ok(texts[0])
    core.set_gprs({3: filters(4, 16)}, 3)
    assert core.broken(texts[1], 1) == ("TileLegality", "window.pes-disagree")
    core.machine.bundle = None
    core.set_gprs({3: filters(3, 16)}, 3)
    core.poke(0, values)
    for pe, text in enumerate(texts):
        assert core.shared(8) is first
        core.ok(text, pe)
    assert core.shared(8).descriptor.contents_defined
    assert (core.shared(8).valid == np.pad(values, [(0, 0), (0, 13)])).all()


def test_four_pes_fetch_their_own_parts_of_a_window():
    """Each branches to its own writer, and then stores the whole."""
    core, values = Later("0.59.0"), np.arange(4 * 32, dtype=np.uint16).reshape(4, 32)
    core.poke(0x1000, values)
    core.poke(0x400, np.uint64(filters(32, 4)))
    lines = ["BSTART.STD; addi zero, 0x400, ->a0; ldi [a0, 0], ->a1; slli a0, 2, ->a0"]
    lines.append("BSTART.SYS; ssrget 0x26, ->a3")
    for pe in 0, 1:
        writer = weights((32, 4, 32), *named_turn(3 * pe, 256)).replace("1111", "1100")
        writer = writer.replace("S8,", "S8.reuse,")
        lines += [
            f"BSTART.STD COND, past{pe}; setc.nei a3, {pe}",
            writer,
            f"past{pe}:",
        ]
    lines.append(bundle("TSTORE U16", (32, 4, 32), "B.IOS S8.reuse, mask=0001", "BSTOP"))
    core.load(";".join(lines).replace("FP16", "U16").split(";"))
    outcome = core.machine.resume(max_steps=1000)
    assert outcome.kind == "returned", outcome.fault
    assert (core.peek(0, values.size, np.uint16) == values.ravel()).all()
