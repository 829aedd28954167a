"""The table of forms against the specification's catalog."""

import json
import random

import pytest

from ptosim.engine.isa.commands import Dimension, Illegal, Start, TileBinding
from ptosim.engine.isa.registers import Hand, Relative
from ptosim.engine.isa.words import Word, split
from ptosim.engine.revisions import DEFAULT
from tests.shared import shared

NEVER_RUN = {"ESAVE", "ERCOV", "XB"}


def catalog_forms():
    """(mask, match, form), the narrowest first."""
    forms = [
        (*(sum(int(e[key], 16) << 32 * e["index"] for e in form["encoding"])
           for key in ("mask", "match")), form)
        for form in json.loads(shared("isa/command-forms.json").read_text())["forms"]
    ]  # fmt: skip
    return sorted(forms, key=lambda entry: -entry[0].bit_count())


def catalog_accepts(forms, word):
    for mask, match, form in forms:
        if word.value & mask == match and word.bits == form["length_bits"]:
            fields = {
                field["name"]: sum(
                    (word.value >> p["instruction_lsb"]) % (1 << p["width"]) << p["value_lsb"]
                    for p in field["pieces"]
                )
                for field in form["fields"]
            }
            return form["mnemonic"] not in NEVER_RUN and all(
                fields[c["field"]] in c["values"]
                if c["operator"] == "one-of"
                else fields[c["field"]] != c["value"]
                for c in form["constraints"]
            )
    return False


def test_a_word_is_legal_exactly_when_the_catalog_says_so():
    forms, rng = catalog_forms(), random.Random(1)
    for mask, match, form in forms:
        bits = form["length_bits"]
        for _ in range(60):
            stray = rng.choice([0, 1 << rng.randrange(4, bits)])
            word = Word((match | rng.getrandbits(bits) & ~mask) ^ stray, bits)
            command = DEFAULT.encodings.decode(word)
            if catalog_accepts(forms, word):
                assert not isinstance(command, Illegal), word
                assert DEFAULT.encodings.decode(DEFAULT.encodings.encode(command)) == command
            elif word.value & 0xF < 5:  # the rest is shared with scalar instructions
                # Which functions are assigned is for the operation table to say.
                assert isinstance(command, Illegal) or (isinstance(command, Start) and stray), word


@pytest.mark.parametrize(
    ("word", "reason"),
    [
        ("0x01f01123", "B.DATR: Layout is 2"),
        ("0xc0001023", "B.DATR: CMode is 6; it must be 0..5"),
        ("0x00086393", "B.IOT: SizeCode is 0; it must be 1..10"),
        ("0xf8011181", "DataType is 31; it must be 0..14, 16..20, 24..28"),
        ("0x04001e13", "B.IOS, fixes bits 0x04000000"),
        ("0x00002031", "ESAVE"),
        ("0x0013", "32-bit instruction"),
    ],
)
def test_an_illegal_word_says_why(word, reason):
    assert reason in DEFAULT.encodings.decode_hex(word).reason


def test_encode_takes_any_tile_name_and_names_a_field_that_overflows():
    binding = TileBinding((Relative(Hand.T, 1), 17), pe_mask=0b1100)
    assert str(DEFAULT.encodings.encode(binding)) == "0x44004a13"
    with pytest.raises(ValueError, match=r"imm8 is 256; it must be 0\.\.255"):
        DEFAULT.encodings.encode(Dimension(0, 256, compressed=True))


@pytest.mark.parametrize("text", ["", "0x", "0x123", "0x1_00", "-0001", "0x" + "0" * 20])
def test_a_word_has_four_digits_for_each_16_bits(text):
    with pytest.raises(ValueError, match="not a command word"):
        Word.parse(text)


def test_code_splits_by_the_low_bits_of_each_instruction():
    words = [Word.parse(text) for text in ["903c", "00001e13", "0000007d000e", "000000010000000f"]]
    code = b"".join(map(bytes, words))
    assert split(code) == words
    with pytest.raises(ValueError, match="64-bit instruction at byte 12"):
        split(code[:-1])
