"""`POST /v1/programs:check`."""

import pytest

from ptosim.client import RequestError
from tests.client.conftest import client, url  # noqa: F401
from tests.service.conftest import rest  # noqa: F401

TEXT = """\
TLOAD <FP32, Row=1, Col=4>, [a0, a1], ->t<128B>
TSORT <FP16>, t#1, ->u<128B>, ->m<128B>
TNEG <FP32, Row=1, Col=4>, n#1, ->t<128B>
"""


def test_the_client_checks_on_every_transport(client):  # noqa: F811
    result = client.check(TEXT)
    assert [(each.line, each.rule) for each in result.findings] == [(2, "schema.source-type")]
    assert (result.legal, result.illegal, result.not_judged) == (1, 1, {"tile": [3]})
    with pytest.raises(RequestError) as refused:
        client.check("\nTSROT <FP32>")
    assert (refused.value.reason, refused.value.detail.line) == ("INVALID_ASSEMBLY", 2)


def test_a_file_may_be_the_whole_body(rest):  # noqa: F811
    saved = b"\xef\xbb\xbf" + TEXT.replace("\n", "\r\n").encode()
    assert rest.request("POST", "/v1/programs:check", saved)["findings"][0]["line"] == 2
