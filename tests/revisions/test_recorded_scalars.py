"""The recorded scalar cases under each later revision."""

import random

import pytest

from ptosim.engine import revisions
from ptosim.engine.errors import Unimplemented
from ptosim.engine.isa.commands import Illegal, ScalarInstruction
from ptosim.engine.isa.words import Word, length_bits
from ptosim.engine.revisions import DEFAULT
from tests.conformance.cases import load
from tests.conformance.test_scalar import FILES, MEMORY_BYTES, prepared, run

LATER = [revisions.named(name) for name in revisions.NAMES[1:]]


def answer(case, revision):
    machine = prepared(case)
    machine.revision = revision
    try:
        fault = run(machine, case).fault
    except Unimplemented:
        return None
    memory = machine.state.memory.read(0, MEMORY_BYTES)
    return fault and fault.rule.code, machine.state.scalars[0].words.tolist(), memory


def mnemonics(case, revision):
    """Of what the code might hold, at any even address."""
    words = (bytes.fromhex(each[2:])[::-1] for each in case.get("words", ()))
    code = b"".join(words) + bytes.fromhex(case.get("code", ""))
    for at in range(0, len(code), 2):
        bits = length_bits(code[at])
        command = revision.encodings.decode(
            Word(int.from_bytes(code[at : at + bits // 8], "little"), bits)
        )
        if not isinstance(command, Illegal):
            yield revision.encodings.form_of(command).mnemonic


def account_for(case):
    held = answer(case, DEFAULT)
    for revision in LATER:
        if answer(case, revision) == held:
            continue
        for after in revision.history(revision.before):
            old, held, change = held, answer(case, after), after.changes[-1]
            if old != held:
                named = {*mnemonics(case, after.without_last), *mnemonics(case, after)}
                assert named & change.touches, f"{case['id']} is no business of {change.id}"
                assert change.remedy or old[0], f"{change.id} has no remedy for {case['id']}"


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("count", [6, pytest.param(None, marks=pytest.mark.full)])
def test_a_named_change_accounts_for_every_new_answer(name, count):
    cases = load(f"scalar/{name}")
    for case in random.Random(name).sample(cases, count or len(cases)):
        account_for(case)


def assembled_again(text, revision):
    command = DEFAULT.encodings.decode_hex(text)
    if not isinstance(command, ScalarInstruction):
        return text
    fields = revision.instructions[command.mnemonic].form.fields
    command = ScalarInstruction(
        command.mnemonic, tuple(x for x in command.fields if x[0] in fields)
    )
    word = revision.encodings.encode(command)
    return f"{word.value:#0{2 + word.bits // 4}x}"


def test_the_atomics_do_what_was_recorded_once_they_are_assembled_again():
    for case in load("scalar/amo")[::5]:
        words = [assembled_again(each, LATER[-1]) for each in case["words"]]
        old, new = answer(case, DEFAULT), answer(case | {"words": words}, LATER[-1])
        code = slice(case["given"]["pc"], case["given"]["pc"] + sum(len(w) // 2 - 1 for w in words))
        assert old[:2] == new[:2], case["id"]
        assert (old[2][: code.start], old[2][code.stop :]) == (
            new[2][: code.start],
            new[2][code.stop :],
        )
