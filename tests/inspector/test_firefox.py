"""One tour of the debugger in Firefox, over plain HTTP. Playwright cannot drive the system's."""

import shutil

import numpy as np
import pytest
from marionette_driver import By
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.inspector.inspector import DROP, PLAIN_HOST, SETTLED, dropped
from tests.inspector.test_debugger import SQUARES
from tests.server import Server

_LISTEN = """window.complaints = [];
for (const type of ["error", "unhandledrejection", "securitypolicyviolation"]) {
  addEventListener(type, (event) => complaints.push(`${type} ${event.message ?? event.reason}`));
}"""


class Firefox:
    def __init__(self, driver):
        self.driver = driver

    def __getitem__(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, arguments, sandbox=None)

    def open(self, url):
        self.driver.navigate("about:blank")
        self.driver.navigate(url)
        self.run(_LISTEN)
        self.settle()

    def settle(self):
        assert self.run(f"return ({SETTLED})().then(() => complaints)") == []
        assert not self["#notice"].is_displayed(), self["#notice"].text

    def click(self, *selectors):
        for selector in selectors:
            self[selector].click()
            self.settle()

    def drop(self, path):
        self.run(f"({DROP})(...arguments)", *dropped(path))
        self.settle()


@pytest.fixture
def firefox(tmp_path):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("this test needs Firefox on PATH: apt-get install firefox-esr")
    preferences = {"network.dns.localDomains": PLAIN_HOST, "network.proxy.type": 0}
    places = {"gecko_log": str(tmp_path), "workspace": str(tmp_path)}
    driver = Marionette(
        port=0, bin=program, app="fxdesktop", headless=True, prefs=preferences, **places
    )
    try:
        driver.start_session()
        driver.set_window_rect(width=1366, height=800)
        yield Firefox(driver)
    finally:
        driver.cleanup()


@pytest.mark.full
def test_a_tour_of_the_debugger(firefox, tmp_path):
    (tmp_path / "squares.s").write_text(SQUARES)
    np.save(tmp_path / "x.npy", np.float32([[1, 4, 9, 17], [5, 6, 7, 8]]))
    with Server(f"--allow-host={PLAIN_HOST}") as server:
        firefox.open(server.url.replace("127.0.0.1", PLAIN_HOST))
        assert not firefox.run("return isSecureContext")
        firefox.click("#examples button:nth-child(2)")
        firefox["#tile-grid .scroller"].send_keys(Keys.ARROW_RIGHT)
        assert firefox["#readout"].text == "u#1[0, 1] = 128 (0x80) ← right[0, 0]"

        firefox.drop(tmp_path / "squares.s")
        mouse = firefox.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        gutter = firefox["#gutter"].rect
        mouse.pointer_move(int(gutter["x"]) + 8, int(gutter["y"]) + 19 * 12).click().perform()
        firefox.click("#run", "#step", "#back")
        assert firefox["#pes .place"].text.startswith("line 12")
        assert firefox[".line.ran"].get_attribute("data-line") == "10"

        firefox.click("#views label:nth-child(2)")
        firefox.drop(tmp_path / "x.npy")
        assert firefox["#comparison"].text.startswith("x.npy: 1 of 8 elements differs.")
        firefox.click("#comparison .link")
        firefox["#tile-grid .scroller"].send_keys(Keys.RETURN)
        firefox.settle()
        assert "TMUL gives u[0,3] = 16" in firefox["#why"].text
        firefox.click("#views label:nth-child(3)")
        assert firefox["#charts .use"].rect["height"] > 20

        verdict = firefox["#verdict"].text
        firefox.click("#link")
        assert firefox["#copy-status"].text == "Copied to the clipboard."
        firefox.click("#copy .primary", "#close-file")
        firefox["#assembly"].send_keys(Keys.CONTROL, "v")
        firefox.open(firefox["#assembly"].get_property("value"))
        assert firefox["#verdict"].text == verdict
