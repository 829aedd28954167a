"""Tokens, foreign pages, TLS, the quotas on work, and what the log and the metrics tell."""

import json
import re
import shlex
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import pytest
import trustme

from ptosim.client import connect
from ptosim.client.cli import serve
from ptosim.engine.isa.words import Word
from ptosim.service.transport import server as serving
from tests.postgres import free_port
from tests.server import Server
from tests.service.programs import SORT_TEXT, sortable
from tests.service.wire import Refused, Rest, Stream, Unary

PAGE = (Path(__file__).parents[2] / "docs/lab.md").read_text()


def test_tokens_are_made_listed_and_revoked(store, ptosim, monkeypatch):
    monkeypatch.setenv("PTOSIM_STORE", store)
    token = ptosim("token", "create", "Ada").stdout.strip()
    token_id, owner, _ = ptosim("token", "list").stdout.split()
    assert (token.split("_")[1], owner) == (token_id, "ada")
    assert ptosim("token", "revoke", token_id).exit_code == 0
    assert ptosim("token", "list").stdout == ""
    assert "no such token" in ptosim("token", "revoke", token).stderr
    assert "an owner's name" in ptosim("token", "create", "a b").stderr


@pytest.mark.parametrize("transport", [Rest, Unary, Stream])
def test_a_revoked_token_stops_working_on_an_open_connection(lab, ptosim, transport):
    token = lab.token("cy")
    with transport(lab, token) as api, transport(lab, lab.token("cy")) as second:
        session = api.session()
        ptosim("token", "revoke", token, lab.store)
        with pytest.raises(Refused, match="UNAUTHENTICATED"):
            session.read_gprs()
        assert second.get_session(session_id=session.id)["owner"] == "cy"


def test_no_token_or_payload_reaches_the_log_the_metrics_or_the_store(lab):
    def unreadable(metrics):
        found = re.search(r'count{method="Dispatch",outcome="INVALID_ASSEMBLY"} (.*)', metrics)
        return float(found[1]) if found else 0

    token, secret = lab.token("dee"), "confidential"
    with Rest(lab, token) as api, Rest(lab, token + "0") as stranger:
        before = api.request("GET", "/metrics").decode()  # other tests use this server too
        for call in stranger.session, lambda: api.session().dispatch(assembly=secret):
            with pytest.raises(Refused):
                call()
        metrics = api.request("GET", "/metrics").decode()
    assert unreadable(metrics) == unreadable(before) + 1
    assert "ptosim_store_ready 1.0" in metrics and "dee" not in metrics
    entries = list(map(json.loads, (lab.folder / "log").read_text().splitlines()))
    expected = {"event": "call", "method": "Dispatch", "owner": "dee"}
    assert any(expected.items() <= entry.items() for entry in entries)
    kept = b"".join(path.read_bytes() for path in lab.folder.iterdir())
    assert token[-64:].encode() not in kept and secret.encode() not in kept


def test_long_work_meets_its_owners_quotas_and_no_one_elses(lab):
    token = lab.token("fay")

    def dispatch(session_id):
        with Unary(lab, token) as api, pytest.raises(Refused) as refused:
            api.dispatch(session_id=session_id, code=code)
        return refused.value.status, refused.value.error["limit"]

    with Rest(lab, token) as fay, Rest(lab, lab.token("gil")) as gil, ThreadPoolExecutor(3) as pool:
        session = sortable(fay, tile_lifetime="recycle")
        words, before = fay.assemble(assembly=SORT_TEXT)["commands"], session.state()
        code = b"".join(bytes(Word.parse(word)) for word in words) * 100_000
        outcomes = [pool.submit(dispatch, session.id) for _ in range(3)]
        assert next(as_completed(outcomes)).result()[1] == "max_concurrent_calls"
        gil.session()
        assert (
            sorted(each.result() for each in outcomes)[1:]
            == [("RESOURCE_EXHAUSTED", "max_dispatch_seconds")] * 2
        )
        assert session.state() == before
        given = {"tiles": [{"data_type": "FP32", "values": [[3, 1, 2, 0]]}]}
        scenario = {"options": {"tile_lifetime": "recycle"}, "given": given}
        with pytest.raises(Refused, match=r"429.*max_dispatch_seconds"):
            fay.run_scenarios(data=json.dumps(scenario | {"code": b64encode(code).decode()}))


@pytest.mark.parametrize(
    ("headers", "allowed"),
    [
        ({"Host": "LocalHost:1234"}, True),
        ({"Host": "[::1]:80", "Origin": "http://[::1]:80"}, True),
        ({"Host": "evil.example"}, False),
        ({"Host": "127.0.0.1.evil.example:80"}, False),
        ({"Host": "evil.example", "Origin": "http://evil.example"}, False),
        ({"Origin": "http://evil.example"}, False),
        ({"Origin": "http://127.0.0.1:1"}, False),
        ({"Origin": "null"}, False),
    ],
)
def test_without_tokens_a_foreign_page_is_refused(server, headers, allowed):
    with Rest(server) as rest:
        rest.headers = headers
        if allowed:
            assert rest.create_session()["owner"] == "local"
        else:
            with pytest.raises(Refused, match=r"403.*PERMISSION_DENIED"):
                rest.create_session()


@pytest.fixture
def started(monkeypatch):
    """The settings with which `serve` would start. Nothing listens."""
    found = []
    monkeypatch.setattr(serving, "serve", lambda settings, ready: found.append(settings))
    monkeypatch.setattr("ptosim.service.transport.logs.configure", lambda level: None)
    return found


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--http 0.0.0.0:0", "--open"),
        ("--grpc 0.0.0.0:0 --store sqlite:///{}/db", "ptosim token create"),
        ("--open --require-tokens", "contradict"),
        ("--workers 2", "cannot share --store memory"),
        (f"--tls-cert {__file__}", "go together"),
        (f"--tls-cert {__file__} --tls-key {__file__}", "not a PEM certificate"),
    ],
)
def test_flags_that_are_unsafe_or_at_odds_are_refused(ptosim, started, tmp_path, flags, cause):
    result = ptosim("serve", *flags.format(tmp_path).split())
    assert (result.exit_code, started) == (2, [])
    assert cause in result.stderr


@pytest.mark.parametrize(
    "url",
    [
        "mysql://u:hunter2@{}/d",
        "postgresql://u:hunter2@{}/d",
        "postgresql://u:hunter2%@{}/d",
        "postgresql://u:a@hunter2@{}/d",
        "postgresql://127.0.0.1:hunter2/a@{}/d",
        f"sqlite:///{__file__}/db",
    ],
)
def test_a_store_that_cannot_be_opened_is_reported_without_its_password(ptosim, url):
    result = ptosim("token", "list", "--store", url.format(f"127.0.0.1:{free_port()}"))
    assert result.exit_code == 1
    assert "the store" in result.stderr or "a store" in result.stderr
    assert "hunter2" not in result.stderr


def test_the_lab_pages_commands_work_and_it_names_every_flag(
    ptosim, started, tmp_path, monkeypatch
):
    monkeypatch.setenv("PTOSIM_STORE", f"sqlite:///{tmp_path}/db")
    for line in re.search(r"```sh\n(.*?)```", PAGE, re.S)[1].splitlines():
        assert ptosim(*shlex.split(line, comments=True)[1:]).exit_code == 0, line
    ptosim("serve", "--http=0.0.0.0:0", "--open", "--allow-host=Lab.example:8080")
    needing_tokens, opened = (settings.policy for settings in started)
    assert needing_tokens.require_tokens and not opened.require_tokens
    opened.check_site("lab.example:8080", None)
    flags = {flag.opts[0] for flag in serve.command.params if not flag.name.startswith("max_")}
    elsewhere = {"--http", "--grpc"}
    assert {flag for flag in flags if f"`{flag}" not in PAGE} <= elsewhere


def test_tls_covers_both_ports(tmp_path):
    authority, pem, trusted = trustme.CA(), tmp_path / "server.pem", tmp_path / "ca.pem"
    authority.cert_pem.write_to_path(trusted)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    with Server("--tls-cert", pem, "--tls-key", pem) as server:
        with connect(server.url, ca_file=trusted) as client:
            made = client.create_session()
        with connect(f"grpcs://{server.grpc}", ca_file=trusted) as client:
            assert client.get_session(made.id).info.owner == "local"
        assert server.url.startswith("https://")
