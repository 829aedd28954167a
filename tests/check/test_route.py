"""`POST /v1/programs:check`."""

import pytest

from ptosim.client import RequestError
from tests.check.tools import executable
from tests.client.conftest import client, url  # noqa: F401
from tests.service.conftest import rest  # noqa: F401

TEXT = """\
TLOAD <FP32, Row=1, Col=4>, [a0, a1], ->t<128B>
TSORT <FP16>, t#1, ->u<128B>, ->m<128B>
TNEG <FP32, Row=1, Col=4>, n#1, ->t<128B>
"""
BY_A3 = "C.BSTART.STD\nTLOAD <ValidCol=a3, ValidRow=8, Col=32, FP32>, [a0, a1], ->T<1KB>"


def test_the_client_checks_on_every_transport(client):  # noqa: F811
    result = client.check(TEXT)
    assert [(each.line, each.rule) for each in result.findings] == [(2, "schema.source-type")]
    assert (result.legal, result.illegal, result.not_judged) == (1, 1, {"tile": [3]})
    assert (result.status, result.findings[0].pe) == (1, 0)
    typo = client.check(f"TSROT <FP32>\n{TEXT}")
    assert (typo.status, typo.unreadable[0].line, typo.findings[0].line) == (2, 1, 3)
    with pytest.raises(RequestError) as refused:
        client.check(b"\x7fELF, cut short")
    assert (refused.value.reason, refused.value.detail.field) == ("INVALID_ARGUMENT", "program")


def test_options_and_elf_files_on_every_transport(client):  # noqa: F811
    data = executable(BY_A3)
    assert client.check(data).not_judged == {"dimension": [0x10002]}
    assert client.check(data, deny="not-judged").status == 1
    assert client.check(data, gprs={"a3": 8}, deny=["not-judged"]).status == 0
    (finding,) = client.check(data, gprs={"a3": 64}).findings
    assert (finding.line, finding.pc, finding.symbol) == (None, 0x10002, "kernel+0x2")
    (finding,) = client.check(data, gprs={"a3": "kernel+64"}).findings
    assert "a3 holds 65600" in finding.message


def test_options_in_the_query_of_a_raw_body(rest):  # noqa: F811
    path = "/v1/programs:check?gprs=a3=64&allow=toolchain&isa=0.58.5&deny=not-judged"
    reply = rest.request("POST", path, executable(BY_A3))
    assert (reply["status"], reply["findings"][0]["rule"]) == (1, "allocation.columns")


@pytest.mark.parametrize("value", [64, "64", "0x40"])
def test_a_register_in_json_is_a_number_or_its_text(rest, value):  # noqa: F811
    (finding,) = rest.check_program(assembly=BY_A3, gprs={"a3": value})["findings"]
    assert "a3 holds 64" in finding["message"]


def test_a_file_may_be_the_whole_body(rest):  # noqa: F811
    saved = b"\xef\xbb\xbf" + TEXT.replace("\n", "\r\n").encode()
    assert rest.request("POST", "/v1/programs:check", saved)["findings"][0]["line"] == 2
