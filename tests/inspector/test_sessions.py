"""Sessions as a whole: naming, finding, moving and sharing them."""

import re
import sqlite3
from contextlib import closing

import pytest
import requests
from click.testing import CliRunner
from playwright.sync_api import expect

from ptosim.client.cli import main
from tests.inspector.inspector import PLAIN_HOST
from tests.server import Server


def test_sessions_are_named_forked_moved_and_deleted(inspector):
    inspector.click("New session")
    inspector["#session-dialog [name=name]"].fill("First")
    inspector["[name=tile_lifetime]"].select_option("recycle")
    inspector["[name=isa]"].select_option("0.58.7")
    inspector["[name=allow][value=peid]"].check()
    inspector.click("Create")
    inspector.new_tile("7")
    first, title = inspector.session_id, inspector["#session :checked"]
    expect(title).to_have_text(re.compile(r"First · .*20\d\d"))
    inspector.click("Fork")
    expect(title).to_contain_text("Fork of First")
    inspector.click("Rename")
    inspector["#new-name"].fill("Second")
    inspector.click("Save")
    inspector.click("Release")
    assert inspector.slots == []
    options = [inspector.call("GET")[each] for each in ("name", "tile_lifetime", "isa", "allow")]
    assert options == ["Second", "recycle", "0.58.7", ["peid"]]
    inspector["#session"].select_option(first)
    assert inspector.settle().slots == ["t#1"]
    exported = inspector.download("Export").path()
    inspector.click("Delete")
    inspector["#delete-dialog .primary"].click()
    inspector.settle()
    assert requests.get(f"{inspector.origin}/v1/sessions/{first}").status_code == 404
    inspector["#import-input"].set_input_files(exported)
    assert inspector.settle().read(0, 0) == "t#1[0, 0] = 7 (0x40e00000)"


def test_the_list_has_every_page(inspector):
    made = {requests.post(f"{inspector.origin}/v1/sessions").json()["session_id"] for _ in range(3)}
    size = len(requests.get(f"{inspector.origin}/v1/sessions").json()["sessions"]) // 3
    inspector.page.route(
        re.compile("page_token"),
        lambda route: route.continue_(url=f"{route.request.url}&page_size={size}"),
    )
    inspector.click("Refresh")
    listed = inspector["#session option"].evaluate_all("all => all.map(each => each.value)")
    assert made <= set(listed)


@pytest.mark.full
def test_refresh_without_the_service_loses_nothing(inspector):
    inspector.click("Sort")
    before, inspector.refusals_expected = (inspector.session_id, inspector.slots), True
    inspector.page.route("**/v1/**", lambda route: route.abort())
    inspector.click("Refresh")
    expect(inspector["#notice"]).to_contain_text("cannot be reached")
    assert (inspector.session_id, inspector.slots) == before
    inspector.page.unroute_all()
    inspector.click("Refresh")
    assert (inspector.session_id, inspector.slots) == (before[0], ["t#1"])


def test_errors_are_in_the_pages_own_terms(inspector):
    inspector.refusals_expected = True
    inspector.new_tile("1 ?")
    inspector.click("Download .npy")
    expect(inspector["#notice-text"]).to_have_text(re.compile("^The tile has undefined elements"))
    inspector.call("DELETE")
    inspector.click("Refresh")
    expect(inspector["#notice-text"]).to_have_text(re.compile("^That session has been deleted"))


@pytest.mark.full
def test_a_damaged_session_says_so_and_can_be_deleted(inspector, tmp_path):
    with Server(f"--store=sqlite:///{tmp_path}/store.db", "--cache-bytes=0") as server:
        inspector.open(server.url).new_session().give({"data_type": "U8", "values": [[7]]})
        with closing(sqlite3.connect(tmp_path / "store.db")) as store, store:
            store.execute("UPDATE payloads SET data = x'ff'")
        inspector.page.reload()
        expect(inspector.settle()["#welcome"]).to_contain_text("This session is damaged")
        expect(inspector["#fork"]).to_be_disabled()
        inspector.click("Delete")
        inspector["#delete-dialog .primary"].click()
        inspector.settle()
        assert requests.get(f"{server.url}/v1/sessions").json()["sessions"] == []
        inspector.page.goto("about:blank")  # before its server goes


@pytest.fixture
def lab(tmp_path):
    store = "--store", f"sqlite:///{tmp_path}/store.db"
    tokens = {
        owner: CliRunner().invoke(main, ["token", "create", owner, *store]).stdout.strip()
        for owner in ("author", "reader", "former", "stranger")
    }
    with Server("--require-tokens", *store) as server:
        server.tokens = tokens
        yield server


@pytest.mark.full
def test_a_link_is_copied_over_plain_http_and_opens_for_its_readers(inspector, lab):
    urls, inspector.refusals_expected = [], True
    inspector.page.on("request", lambda request: urls.append(request.url))

    def sign_in(token):
        if inspector["#token"].is_hidden():
            inspector.click("Token")
        inspector["#token-text"].fill(token)
        inspector.click("Use it")

    def share(readers):
        inspector["[name=readers]"].fill(readers)
        inspector.click("Save and copy link")

    def share_elsewhere(*readers):
        url = f"{lab.url}/v1/sessions/{inspector.session_id}:share"
        headers = {"Authorization": f"Bearer {lab.tokens['author']}"}
        assert requests.post(url, json={"readers": readers}, headers=headers).ok

    inspector.open(lab.url.replace("127.0.0.1", PLAIN_HOST))
    assert not inspector.page.evaluate("isSecureContext")
    sign_in("wrong")
    expect(inspector["#token-complaint"]).to_have_text("The service refused that token.")
    sign_in(lab.tokens["author"])
    inspector.click("A fault")
    share_elsewhere("former")
    inspector.click("Share")
    expect(inspector["[name=readers]"]).to_have_value("former")
    share_elsewhere()
    complaint = inspector["#share-dialog .complaint"]
    share("<b>")
    expect(complaint).to_contain_text("An owner's name")
    share("former, raeder")
    expect(complaint).to_have_text("Nobody called raeder has a token for this server.")
    share("former, Reader")
    expect(inspector["#copy-note"]).to_contain_text("The session opens for author, reader.")
    link = inspector["#copy-text"].input_value()
    inspector.click("Done")
    inspector["#assembly"].fill("")
    inspector["#assembly"].press("Control+V")
    expect(inspector["#assembly"]).to_have_value(link)

    sign_in(lab.tokens["stranger"])
    expect(inspector["#notice"]).to_contain_text("not shared with you")
    assert inspector.slots == []
    sign_in(lab.tokens["reader"])
    inspector.page.goto("about:blank")
    inspector.open(link)
    inspector.expect_mark("#tile-grid", "fault", 2, 5)
    expect(inspector["#session :checked"]).to_contain_text("Example: A fault")
    expect(inspector["#keep"]).to_be_disabled()
    inspector.click("Fork")
    inspector.click("Run")
    expect(inspector["#keep"]).to_be_enabled()
    assert not [url for url in [*urls, link] for token in lab.tokens.values() if token in url]
