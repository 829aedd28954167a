// What came of the program: the bundles that committed, and the fault or refusal that ended it.

import { action, onRender } from "./actions.js";
import { operationLink, ruleLink } from "./address.js";
import { $, fill, h, prose } from "./dom.js";
import { editor } from "./editor.js";
import { explain } from "./errors.js";
import { count, nameOf } from "./format.js";
import { blamed, select, show, state } from "./workspace.js";

const FLAGS = ["invalid", "divide by zero", "overflow", "underflow", "inexact"];
const MOST_LISTED = 200;

/** What was last drawn. Only a new outcome may move the editor or the list. */
let drawn = null;

onRender(() => {
  const { refusal, fault } = state;
  const run = refusal ? null : state.run;
  const verdict = refusal ? refusalCard(refusal) : fault ? faultCard(fault) : run && summary(run);
  const outcome = refusal ?? run;
  fill($("verdict"), verdict);
  const first = Math.max(0, run?.bundles.length - MOST_LISTED);
  fill(
    $("bundles"),
    run?.bundles.slice(first).map((bundle, index) => bundleRow(bundle, first + index)),
  );
  if (outcome === drawn) return;
  drawn = outcome;
  markLine(refusal, run);
  $("bundles").scrollTop = $("bundles").scrollHeight;
  if (outcome) $("verdict").scrollIntoView({ block: "nearest" });
});

function markLine(refusal, run) {
  if (!run || run.program.assembly !== editor.text) return editor.mark(refusal?.line, "fault");
  const stepped = run.stepped && run.bundles.at(-1)?.trace.line;
  editor.mark(run.fault?.line ?? run.waiting?.line ?? stepped, run.fault ? "fault" : "ran");
}

function summary({ bundles, paused, waiting }) {
  if (waiting) {
    return h(
      "p",
      { class: "paused" },
      "The bundle at ",
      lineButton(waiting.line),
      ` waits for S${waiting.shared_id}, which is not published.`,
    );
  }
  const listed = bundles.length > MOST_LISTED && ` The last ${MOST_LISTED} are listed.`;
  const done = count(bundles.length, "bundle");
  return h(
    "p",
    { class: paused ? "paused" : "passed" },
    paused ? `Paused after ${done}.` : `${done} committed, with no fault.`,
    listed,
  );
}

const lineButton = (line, column) =>
  line && h("button", { class: "link", onclick: () => editor.goTo(line, column) }, `line ${line}`);

const REFUSALS = { INVALID_ASSEMBLY: "Not valid assembly", UNIMPLEMENTED: "Not implemented" };

const refusalCard = (error) =>
  h(
    "div",
    { class: "fault-card" },
    h(
      "header",
      {},
      h("b", {}, REFUSALS[error.reason] ?? "Not run"),
      lineButton(error.line, error.column),
      error.line && "Nothing ran.",
    ),
    error.line
      ? explanation(...error.message.replace(/^.*?: error: /, "").split("\n"))
      : explanation(explain(error)),
  );

const explanation = (cause, ...excerpt) => [
  h("p", {}, cause),
  excerpt.length > 0 && h("pre", {}, excerpt.join("\n")),
];

const showBlamed = () => show({}, { follow: true });

const faultCard = ({ code, operation, line, pe, message, rule }) =>
  h(
    "div",
    { class: "fault-card" },
    h(
      "header",
      {},
      h("b", {}, code),
      operation && h("a", { href: operationLink(operation) }, operation),
      lineButton(line),
      pe != null && h("span", {}, `PE${pe}`),
      state.tiles.has(blamed()) &&
        h(
          "button",
          { class: "link mono", dataset: { key: "blamed" }, onclick: action(showBlamed) },
          nameOf(state.tiles.get(blamed())),
        ),
      !state.run && h("span", { class: "muted" }, "The session's last fault"),
    ),
    h("p", {}, prose(message)),
    h("p", {}, "Rule ", h("a", { class: "mono", href: ruleLink(rule) }, rule)),
  );

/** A link to a tile as it was before some bundle, unless another has its place by now. */
function tileLink(key, since, row) {
  if (!(state.run.untouched(key, since) && state.tiles.has(key))) {
    const title = "Another tile has taken its place. Step to this line to see it";
    return h("span", { class: "mono muted", title }, "gone");
  }
  return h(
    "button",
    { class: "link mono", dataset: { key: `${row}:${key}` }, onclick: action(() => select(key)) },
    nameOf(state.tiles.get(key)),
  );
}

function bundleRow({ operation, flags, unpublished, trace, read, wrote }, index) {
  const accesses = new Set(trace.runs.flatMap((run) => run.accesses.map((access) => access.kind)));
  const notes = [...accesses, ...FLAGS.filter((_, bit) => (flags >> bit) & 1)];
  if (unpublished != null) notes.push(`no effect: S${unpublished} is not published`);
  return h(
    "li",
    {},
    h("span", { class: "at", title: "Line" }, trace.line),
    h("a", { class: "mono operation", href: operationLink(operation) }, operation),
    read.map((key) => tileLink(key, index, index)),
    wrote.length > 0 && h("span", { class: "muted" }, "→"),
    wrote.map((key) => tileLink(key, index + 1, index)),
    h("span", { class: "notes" }, notes.join(", ")),
  );
}
