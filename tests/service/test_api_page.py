"""The tables of docs/api.md are complete."""

import re
from pathlib import Path

from attrs import fields

from ptosim.service.methods import METHODS
from ptosim.service.wire.errors import Reason
from ptosim.service.wire.limits import Limits

PAGE = (Path(__file__).parents[2] / "docs/api.md").read_text()


def test_every_call_reason_and_limit_is_listed():
    page = PAGE.replace(" S", " /v1/sessions/{session_id}")
    missing = [m.name for m in METHODS if f"| `{m.verb} {m.path}` |" not in page]
    missing += [r.name for r in Reason if not re.search(rf"{r.name}.* \| {r.http_status} ", PAGE)]
    missing += [limit.name for limit in fields(Limits) if f"| `{limit.name}` |" not in PAGE]
    assert not missing
