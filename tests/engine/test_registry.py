import json

from ptosim.engine.revisions import DEFAULT
from tests.shared import shared

ATTRIBUTES = {
    "CMode": "comparison_mode",
    "Canonicalize": "canonicalize",
    "DataType": "data_type",
    "Layout": "data_layout",
    "PadValueOrByteId": "pad_value",
    "RMode": "rounding_mode",
    "Sat": "saturating",
}


def test_the_registry_is_the_catalog():
    catalog = {
        entry["name"]: (
            entry["family"],
            int(entry["selector"], 16) if entry["family"] == "TEPL" else entry["function"],
            entry["engine"],
            {operand["field"] for operand in entry["operands"]},
            {ATTRIBUTES[name] for name in entry["datr_contract"]["allowed_nonzero_fields"]},
        )
        for entry in json.loads(shared("isa/tile-operations.json").read_text())["operations"]
    }
    registry = {
        name: (
            each.family.name,
            each.selector,
            each.engine,
            set(each.operands),
            set(each.attributes),
        )
        for name, each in DEFAULT.operations.items()
    }
    assert registry == catalog
