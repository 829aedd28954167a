"""The page as a user drives it."""

import base64
import re
from urllib.parse import parse_qs, urlsplit

import requests
from playwright.sync_api import expect

DESKTOP, PHONE = {"width": 1366, "height": 680}, {"width": 390, "height": 700}
HOSTILE = '<img src=x id=planted onerror="alert(1)">'
PLAIN_HOST = "lab.test"
"""The browser resolves it to loopback, but treats it as any host that it reaches without TLS."""

# Playwright's own waits back off to half a second. Grids are laid out in the next frame.
SETTLED = """async () => {
  const change = (done) => new MutationObserver(done).observe(document.body, {attributes: true});
  await new Promise((done) => setTimeout(done));
  const { body } = document;
  while (body.ariaBusy === "true" || body.dataset.aside > 0) await new Promise(change);
  await new Promise(requestAnimationFrame);
}"""
_COLOURS = """(distances) => {
  const canvas = document.querySelector("#tile-grid canvas");
  const [frame, mark] = [canvas, document.querySelector("#tile-grid .mark.cursor")].map(
    (each) => each.getBoundingClientRect());
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext(
    "2d", {willReadFrequently: true});
  copy.drawImage(canvas, 0, 0);
  return distances.map((across) => String(copy.getImageData(
    mark.x - frame.x + (across + 0.5) * mark.width,
    mark.y - frame.y + mark.height / 2, 1, 1).data));
}"""
DROP = """(name, base64) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))], name));
  for (const type of ["dragover", "drop"]) {
    document.body.dispatchEvent(new DragEvent(type, {dataTransfer, bubbles: true}));
  }
}"""


def dropped(path):
    return [path.name, base64.b64encode(path.read_bytes()).decode()]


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
        self.page.evaluate(SETTLED)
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
        self[f":is(#file, #pes) [data-key='{key}']"].click()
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

    def tab(self, name):
        """Any of the page's radio buttons."""
        self[f"[role=radiogroup] label:has(input[value={name}])"].click()
        return self.settle()

    def drop(self, path):
        self.page.evaluate(f"(file) => ({DROP})(...file)", dropped(path))
        return self.settle()

    def toggle_breakpoint(self, line):
        """A line that is in sight."""
        top = self["#assembly"].evaluate("field => field.scrollTop")
        self["#gutter"].click(position={"x": 8, "y": 19 * line - top})

    def step(self, unit, button="Step"):
        self["#unit"].select_option(unit)
        self.click(button)

    def lines(self, kind):
        marks = self[f".line.{kind}"]
        return marks.evaluate_all("all => all.map(each => Number(each.dataset.line))")

    def register(self, name):
        return int(self[f"#registers [data-name='{name}'] dd"].inner_text(), 16)

    def look_at(self, **fields):
        self.tab("memory")
        for name, value in fields.items():
            field = self[f"#range [name={name}]"]
            field.select_option(value) if name == "data_type" else field.fill(str(value))
            field.blur()
            self.settle()

    def new_tile(self, values=None, file=None, **choices):
        self.click("New tile")
        for name, choice in choices.items():
            self[f"#tile-form [name={name}]"].select_option(choice)
        if values:
            self["[name=values]"].fill(values)
        if file:
            self["#tile-form [name=file]"].set_input_files(file)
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

    def colours(self, *distances):
        """Of the elements so far to the right of the one that is pointed at."""
        return self.page.evaluate(_COLOURS, list(distances))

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
