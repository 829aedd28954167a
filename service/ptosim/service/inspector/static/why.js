// Why an element is what it is: the chain that `ptosim why` gives.

import { inBackground } from "./actions.js";
import { $, fill, h } from "./dom.js";
import { editor } from "./editor.js";
import { explain } from "./errors.js";
import { showReport } from "./reports.js";
import { withFork } from "./scratch.js";
import { state } from "./workspace.js";

const MENTIONS = /(\bline \d+|\b0x[\da-f]+|--full)\b/;

/** Each answer runs the program again, so one is awaited at a time and only the last wish is kept. */
let [wanted, asking] = [null, false];

/** The `question` names an element of a tile or of memory, as the run in view has left it. */
export function askWhy(question) {
  if (!state.run || state.refusal) return;
  wanted = { run: state.run, question };
  fill($("why"), h("p", { class: "muted" }, "Running the program again to find out…"));
  showReport("why");
  if (!asking) inBackground(answer);
}

async function answer() {
  asking = true;
  for (let asked; asked !== wanted;) {
    const { run, question } = (asked = wanted);
    const ask = (fork) => fork.ask(":why", { ...question, max_steps: run.steps });
    const shown = await withFork(run.loaded.api, ask).then(
      ({ text }) =>
        h(
          "pre",
          {},
          text.split(MENTIONS).map((part) => linked(part, asked)),
        ),
      (error) => h("p", {}, explain(error)),
    );
    if (asked === wanted && run === state.run) fill($("why"), shown);
  }
  asking = false;
}

/** A line or an address of the code leads there, and the flag for the whole chain gives that. */
function linked(part, { run, question }) {
  const link = (onclick) => h("button", { class: "link", onclick }, part);
  if (part === "--full") return link(() => askWhy({ ...question, full: true }));
  const [, number, pc] = part.match(/^line (\d+)$|^(0x[\da-f]+)$/) ?? [];
  const line = Number(number ?? run.loaded.lineOf(Number(pc)));
  return line ? link(() => editor.goTo(line)) : part;
}
