"""Every form that a tile bundle can hold, with every operation: it runs, or breaks a named rule."""

import json
import random

from ptosim.engine.isa.commands import Family, Illegal, Start, Stop
from ptosim.engine.isa.words import Word
from ptosim.engine.revisions import DEFAULT
from tests.engine.pes_driver import Core, counting
from tests.shared import shared

TILE_STARTS = ("BSTART.T", "BSTART.M", "BSTART.GMOV")


def catalog(name, key):
    return json.loads(shared(f"isa/{name}").read_text())[key]


def forms(*prefixes):
    return [f for f in catalog("command-forms.json", "forms") if f["mnemonic"].startswith(prefixes)]


def sample(form, rng):
    """A word of this form whose fields meet its constraints, most of them small."""
    value = sum(int(e["match"], 16) << 32 * e["index"] for e in form["encoding"])
    fixed = sum(int(e["mask"], 16) << 32 * e["index"] for e in form["encoding"])
    for field in form["fields"]:
        allowed = range(1 << min(field["width"], 8))
        for rule in (c for c in form["constraints"] if c["field"] == field["name"]):
            one_of = rule["operator"] == "one-of"
            allowed = [
                v for v in allowed if (v in rule["values"] if one_of else v != rule["value"])
            ]
        chosen = rng.choice(allowed[: rng.choice([1, 3, None])])
        for piece in field["pieces"]:
            part = (chosen >> piece["value_lsb"]) % (1 << piece["width"])
            value |= part << piece["instruction_lsb"] & ~fixed
    return Word(value, form["length_bits"])


def furnished():
    core = Core()
    for hand in range(4):
        core.tile("FP32", counting(8, 8, "f4"), place=16 * hand)
        core.tile("FP32", counting(16, 8, "f4"), "CUBE_M16", 16 * hand + 1)
    core.share(0, "FP32", counting(8, 8, "f4"))
    return core


def outcome(core, commands, agent):
    """Anything but a result or a fault is an exception, which fails the test."""
    fault = core.machine.fork().dispatch(commands, core.steps.append, agent)
    if fault:
        assert DEFAULT.rules[fault.rule.id] is fault.rule
        assert fault.message.startswith(fault.rule.sentence)
    return fault


def test_each_operation_of_the_catalog_has_a_start_that_selects_it():
    core, rng = furnished(), random.Random(1)
    revision, selected = core.machine.revision, set()
    for form in forms(*TILE_STARTS):
        for _ in range(40):
            start = DEFAULT.encodings.decode(sample(form, rng))
            assert isinstance(start, Start) or form["mnemonic"] == "BSTART.TEPL", form["asm"]
            outcome(core, [start, Stop()], 0)
        if isinstance(start, Start) and start.family is not Family.TEPL:
            selected.add(revision.select(start).name)
    for entry in catalog("tile-operations.json", "operations"):
        operation = revision.find(entry["name"])
        start = core.commands(entry["name"], "FP32")[0]
        assert (
            revision.select(DEFAULT.encodings.decode(DEFAULT.encodings.encode(start))) is operation
        )
        assert entry["name"] in selected or operation.family is Family.TEPL


def test_each_header_form_with_each_operation():
    core, rng, accepted = furnished(), random.Random(2), set()
    header_forms = forms("B.", "C.B.", "BSTOP", "C.BSTOP", "L.BSTOP")
    for entry in catalog("tile-operations.json", "operations"):
        operation = core.machine.revision.find(entry["name"])
        sources, sizes = (
            [0, 16, 32, 48, 1][: len(operation.sources)],
            [256] * len(operation.destinations),
        )
        *plain, stop = core.commands(operation.name, "FP32", sources, sizes, lb=(8,))
        # Only the twelve matrix operations can accept a B.FPATR, so they get more tries.
        for form in header_forms * (3 if operation.family is Family.CUBE else 1):
            command = DEFAULT.encodings.decode(sample(form, rng))
            assert not isinstance(command, Illegal), form["asm"]
            place = rng.choice([1, len(plain)])
            commands = [*plain[:place], command, *plain[place:], stop]
            fault = outcome(core, commands, rng.choice([0, 0, 3, "all"]))
            if not fault or fault.command > place:
                accepted.add(form["asm"])
    assert accepted == {form["asm"] for form in header_forms}
