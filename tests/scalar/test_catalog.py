"""The entries against the ISA's catalogs: every form is there, with its bits and its fields."""

import pytest

from ptosim.engine.revisions import DEFAULT
from tests.engine.test_every_form import catalog

BLOCK_COMMANDS = "FENTRY", "FEXIT", "FRET.", "MCOPY", "MSET", "HL.Q"


def allowed(form, field):
    codes = set(range(1 << field["width"]))
    for rule in (each for each in form["constraints"] if each["field"] == field["name"]):
        codes = set(rule["values"]) if rule["operator"] == "one-of" else codes - {rule["value"]}
    return codes


@pytest.fixture(scope="module")
def forms():
    scalars = catalog("scalar-forms.json", "forms")
    assert len(scalars) == 466
    commands = catalog("command-forms.json", "forms")
    return scalars + [each for each in commands if each["mnemonic"].startswith(BLOCK_COMMANDS)]


def test_there_is_an_entry_for_each_form_and_no_other(forms):
    assert sorted(map(str.upper, DEFAULT.instructions)) == sorted(f["mnemonic"] for f in forms)


def test_each_entry_has_the_encoding_of_its_form(forms):
    ours = {name.upper(): entry.form for name, entry in DEFAULT.instructions.items()}
    for form in forms:
        name, (encoding,) = form["mnemonic"], form["encoding"]
        fixed = form["length_bits"], int(encoding["mask"], 16), int(encoding["match"], 16)
        assert (ours[name].bits, ours[name].mask, ours[name].match) == fixed, name
        assert ours[name].fields.keys() == {each["name"] for each in form["fields"]}, name
        for field in form["fields"]:
            own = ours[name].fields[field["name"]]
            pieces = sorted(field["pieces"], key=lambda piece: piece["value_lsb"])
            assert own.pieces == tuple((p["instruction_lsb"], p["width"]) for p in pieces), name
            if field["signedness"] == "signed":
                assert own.codes[0] < 0, name
            elif field["width"] <= 5:
                assert set(own.codes) == allowed(form, field), name
