import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.inspector.inspector import DESKTOP, PLAIN_HOST, Inspector

_BLANK = """async () => {
  (await import("./inspector/drafts.js")).edit({start: "0"});
  document.getElementById("unit").value = "bundle";
  document.querySelector("[value=values]").checked = true;
}"""


@pytest.fixture(scope="package")
def tab():
    """One for all tests, since a new one costs seconds.

    It ends with this package, or Playwright's event loop would be in the way of asyncio tests.
    """
    names = "chromium", "chromium-browser", "google-chrome"
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("the inspector's tests need Chromium on PATH: apt-get install chromium")
    with sync_playwright() as playwright:
        rules = f"--host-resolver-rules=MAP {PLAIN_HOST} 127.0.0.1"
        browser = playwright.chromium.launch(
            executable_path=program, args=[rules, "--no-proxy-server"]
        )
        yield Inspector(browser.new_page(viewport=DESKTOP))
        browser.close()


@pytest.fixture
def inspector(tab, server):
    """The page with no session open. The test fails if the console shows any error."""
    tab.complaints, tab.refusals_expected = [], False
    tab.page.keyboard.press("Escape")  # closes any dialog
    tab.open(f"{server.url}/#")
    tab.page.evaluate(_BLANK)
    yield tab
    tab.page.unroute_all()
    tab.page.set_viewport_size(DESKTOP)
    assert tab.complaints == []
