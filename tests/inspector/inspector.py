"""The page as a user drives it."""

import re
from urllib.parse import parse_qs, urlsplit

import requests
from playwright.sync_api import expect

DESKTOP, PHONE = {"width": 1366, "height": 680}, {"width": 390, "height": 700}
PLAIN_HOST = "lab.test"
"""The browser resolves it to loopback, but treats it as any host that it reaches without TLS."""

# Playwright's own waits back off to half a second. Grids are laid out in the next frame.
_SETTLED = """async () => {
  const change = (done) => new MutationObserver(done).observe(document.body, {attributes: true});
  await new Promise((done) => setTimeout(done));
  while (document.body.ariaBusy === "true") await new Promise(change);
  await new Promise(requestAnimationFrame);
}"""


class Inspector:
    def __init__(self, page):
        self.page = page
        self.complaints = []
        """Errors and warnings on the console, where breaches of the security policy also go."""
        self.refusals_expected = False
        page.set_default_timeout(60_000)  # a cold server compiles its kernels
        page.on("console", self._on_console)
        page.on("pageerror", lambda error: self.complaints.append(str(error)))

    def _on_console(self, message):
        refusal = re.search("Failed to load resource", message.text)
        if message.type in ("error", "warning") and not (refusal and self.refusals_expected):
            self.complaints.append(message.text)

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def open(self, url):
        self.page.goto(url)
        return self.settle()

    def settle(self):
        self.page.evaluate(_SETTLED)
        return self

    def click(self, name):
        self[f"button:text-is('{name}'):visible"].click()
        self.settle()

    def double_click(self, name):
        """As a hand does it: the first click's work is over before the second comes."""
        self[f"button:text-is('{name}'):visible"].hover()
        for count in 1, 2:
            self.page.mouse.down(click_count=count)
            self.page.mouse.up(click_count=count)
            self.settle()

    def choose(self, key):
        """A tile by its register, or a PE such as pe2."""
        self[f"#file [data-key='{key}']"].click()
        return self.settle()

    def new_session(self, **options):
        """Made by another client."""
        made = requests.post(f"{self.origin}/v1/sessions", json=options).json()
        return self.open(f"{self.origin}/#session={made['session_id']}")

    def call(self, method, path="", **fields):
        """Another client's call on the open session."""
        url = f"{self.origin}/v1/sessions/{self.session_id}{path}"
        reply = requests.request(method, url, json=fields or None)
        assert reply.ok, reply.text
        return reply.json()

    def give(self, *tiles):
        for tile in tiles:
            self.call("POST", "/tiles", **tile)
        self.click("Refresh")

    def run(self, assembly, button="Run"):
        self["#assembly"].fill(assembly)
        self.click(button)

    def new_tile(self, values=None, file=None, **choices):
        self.click("New tile")
        for name, choice in choices.items():
            self[f"[name={name}]"].select_option(choice)
        if values:
            self["[name=values]"].fill(values)
        if file:
            self["[name=file]"].set_input_files(file)
        self.click("Create")

    def read(self, row, column):
        """What the page says of an element of the selected tile, reached by keyboard."""
        self["#tile-grid .scroller"].focus()
        now = self["#tile-grid .mark.cursor"]
        down = row - int(now.get_attribute("data-row"))
        across = column - int(now.get_attribute("data-column"))
        keys = ["ArrowDown"] * down + ["ArrowUp"] * -down
        for key in keys + ["ArrowRight"] * across + ["ArrowLeft"] * -across:
            self.page.keyboard.press(key)
        return self["#readout"].inner_text()

    def row(self, length):
        """The first values of the selected tile."""
        return [self.read(0, column).split()[3] for column in range(length)]

    def scenario(self):
        """The copied text, once the service has passed it."""
        self.click("Copy as scenario")
        text = self["#copy-text"].input_value()
        expect(self["#copy-note"]).to_contain_text("It passes.")
        self.click("Done")
        assert self.passes(text)
        return text

    def passes(self, scenario):
        return requests.post(f"{self.origin}/v1/runs", scenario.encode()).json()["passed"]

    def expect_mark(self, within, kind, row, column):
        mark = self[f"{within} .mark.{kind}[data-row='{row}'][data-column='{column}']"]
        expect(mark).to_be_in_viewport()

    def download(self, name):
        with self.page.expect_download() as download:
            self.click(name)
        return download.value

    @property
    def slots(self):
        return self["#hands button"].all_inner_texts()

    @property
    def origin(self):
        return f"http://{urlsplit(self.page.url).netloc}"

    @property
    def session_id(self):
        return parse_qs(urlsplit(self.page.url).fragment)["session"][0]
