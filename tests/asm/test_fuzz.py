"""Whatever the input, the answer is a result or a clear error."""

import re
import time
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from ptosim.engine.asm import AssemblyError, Dialect
from ptosim.engine.errors import InvalidInput, LimitExceeded
from ptosim.engine.isa.commands import Illegal
from ptosim.engine.isa.words import Word, length_bits, split
from tests.asm.tools import assemble, decode, disassemble, load, read

LINES = Path(__file__).with_name("corpus.txt").read_text().splitlines()
PIECE = re.compile(r"[\w.#]+|->|\s+|.")
PIECES = sorted({piece for line in LINES for piece in PIECE.findall(line)})

noise = st.one_of(st.sampled_from(PIECES), st.integers().map(str), st.text(max_size=3))


@st.composite
def lines(draw):
    pieces = PIECE.findall(draw(st.sampled_from(LINES)))
    for _ in range(draw(st.integers(0, 3))):
        at = draw(st.integers(0, len(pieces)))
        pieces[at : at + draw(st.integers(0, 2))] = draw(st.lists(noise, max_size=2))
    return "".join(pieces)


@st.composite
def words(draw):
    """Few random words decode, so most of these keep a command's opcode and few other bits."""
    opcode = draw(st.sampled_from([0x13, 0x23, 0x33, 0x43, 0x53, 0x3C, 0x05, 0x19181, 0x11181, 0]))
    value = opcode | sum(1 << bit for bit in draw(st.sets(st.integers(7, 31), max_size=9)))
    value = draw(st.sampled_from([value, value, value, draw(st.integers(0, 2**64 - 1))]))
    bits = length_bits(value)
    return Word(value % (1 << bits), bits)


def check(text, program, code, dialect):
    try:
        read(text)
        assembled = assemble(text)
    except AssemblyError as error:
        assert error.message
        assert 1 <= error.column <= len(error.text) + 1
        assert 1 <= error.line <= len(text.splitlines())
        assert str(error).endswith("^")
    else:
        assert all(word.value >> word.bits == 0 for word in assembled)
    with suppress(AssemblyError, InvalidInput, LimitExceeded):
        read(text, fragment=True)
        load(text)
    assert assemble(disassemble(program, dialect)) == program
    for word in program:
        assert not isinstance(command := decode(word), Illegal) or command.reason
    try:
        assert b"".join(map(bytes, split(code))) == code
    except ValueError as error:
        assert "ends inside" in str(error)


def fuzz(number, examples):
    texts = st.lists(lines(), min_size=1, max_size=3).map("\n".join)
    inputs = given(texts, st.lists(words(), max_size=4), st.binary(), st.sampled_from(Dialect))
    options = settings(max_examples=examples, deadline=None, database=None)
    seed(number)(options(inputs(check)))()


def test_briefly():
    fuzz(0, 120)


@pytest.mark.full
def test_for_ten_minutes():
    end, number = time.monotonic() + 600, 0
    while time.monotonic() < end:
        fuzz(number := number + 1, 2000)


@pytest.mark.parametrize(
    "unit",
    [
        " ",
        "a",
        "0",
        "00 ",
        "a:",
        ": ",
        "<",
        '"',
        ",",
        "t#",
        "[",
        "0x00,",
        "->",
        ".",
        "\\",
        "(",
        "-",
        "1+",
        "'",
        '\\"',
    ],
)
@pytest.mark.parametrize(
    "head", ["", "0: ", "0 <", "B.DATR ", ".section ", ".quad ", "j ", "BSTOP # encoding: ["]
)
def test_a_long_line_is_read_or_refused_in_a_few_words(head, unit):
    """Backtracking would show here as a test that never ends."""
    try:
        assert len(read(head + unit * 20_000 + "!").commands) <= 1
    except AssemblyError as error:
        assert len(str(error)) < 1000
