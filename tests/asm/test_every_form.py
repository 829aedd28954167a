"""Every scalar instruction and block start, against the toolchain's bytes and back from text."""

import random
import re
from operator import itemgetter

import pytest

from ptosim.engine.asm import Dialect, format_command
from ptosim.engine.isa.commands import BlockStart
from ptosim.engine.isa.words import Word
from ptosim.engine.revisions import DEFAULT
from tests.asm.tools import assemble, decode, disassemble
from tests.shared import records


def pairs():
    return records("programs/pairs.jsonl")


def test_text_assembles_to_the_toolchains_bytes():
    for pair in pairs():
        text = f"{pair['address'][2:]}: {pair['text']}" if "address" in pair else pair["text"]
        for spelt in (text, text.lower(), text.upper()):
            assert b"".join(map(bytes, assemble(spelt))).hex() == pair["bytes"], spelt


def test_bytes_print_as_the_toolchain_prints_them():
    for pair in pairs():
        code = bytes.fromhex(pair["bytes"])
        command = decode(Word(int.from_bytes(code, "little"), 8 * len(code)))
        pc = int(pair["address"], 16) if "address" in pair else None
        printed = re.sub(r" <.*>$", "", " ".join(pair["text"].split()))
        assert format_command(command, DEFAULT, Dialect.v5, pc) == printed


def random_words(form, rng):
    """With the ends of each field's range, and with no bits that text leaves unspelt."""
    for pick in (itemgetter(0), itemgetter(-1), *[rng.choice] * 4):
        values = {name: pick(field.codes) for name, field in form.fields.items()}
        for name in values:
            if name.startswith("RegDst") and 24 <= values[name] < 30:
                values[name] = 0
        yield values


def has_one_spelling(entry, values):
    """Not so where two codes mean the same, or where the syntax leaves a field out."""
    suffixes = re.search(r"SrcRType:([^}]*)", entry.syntax)
    if (
        suffixes
        and (each := suffixes[1].split("|")).index(each[values["SrcRType"]]) != values["SrcRType"]
    ):
        return False
    if re.search(r"imm\d+<<shamt", entry.syntax) and values["shamt"]:
        return False
    return not any(code and name not in entry.syntax for name, code in values.items())


@pytest.mark.parametrize("dialect", Dialect)
def test_every_scalar_form_survives_disassembly(dialect):
    rng, spelt = random.Random(0), set()
    for mnemonic, entry in DEFAULT.instructions.items():
        for values in [*random_words(entry.form, rng), least(entry.form)]:
            word = Word(entry.form.encode(values), entry.form.bits)
            text = disassemble([word], dialect)
            assert assemble(text) == [word], text
            if has_one_spelling(entry, values):
                assert text.startswith(mnemonic), text
                spelt.add(mnemonic)
    assert spelt == set(DEFAULT.instructions)


def least(form):
    return {name: max(0, field.codes[0]) for name, field in form.fields.items()}


@pytest.mark.parametrize("dialect", Dialect)
def test_every_block_start_survives_disassembly(dialect):
    rng = random.Random(0)
    for form in (each for each in DEFAULT.command_forms if each.build is BlockStart):
        for values in random_words(form, rng):
            word = Word(form.encode(values), form.bits)
            text = disassemble([word], dialect)
            assert assemble(text) == [word], text
            # v5 gives the spelling of these two to the forms that reach further.
            assert text.startswith(".") == (form.match in (0x2001, 0x3001)), text
