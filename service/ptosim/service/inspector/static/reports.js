// The tabs below the verdict: a PE's last bundles, the program's output, and its warnings.

import { action, onRender } from "./actions.js";
import { operationLink, warningLink } from "./address.js";
import { placeLink } from "./code.js";
import { $, choose, chosen, fill, h, prose } from "./dom.js";
import { editor } from "./editor.js";
import { explain } from "./errors.js";
import { count, nameOf } from "./format.js";
import { MOST_LISTED } from "./run.js";
import { select, state } from "./workspace.js";

const FLAGS = ["invalid", "divide by zero", "overflow", "underflow", "inexact"];
const MOST_PRINTED = 200_000;

let drawn = null;

export function showReport(name) {
  choose("reports", name);
  for (const { value } of $("reports").querySelectorAll("input")) $(value).hidden = value !== name;
  $("outcome").dataset.report = name;
  if (name === "bundles" || name === "output") $(name).scrollTop = $(name).scrollHeight;
}

$("reports").onchange = () => showReport(chosen("reports"));

onRender(() => {
  const run = state.refusal ? null : state.run;
  $("report-bar").hidden = !run;
  const bundles = run?.bundlesOf(state.pe) ?? [];
  const cut = bundles.length === MOST_LISTED;
  const note = cut
    ? `PE${state.pe}'s last ${MOST_LISTED}:`
    : run && !bundles.length && "None has committed.";
  fill($("bundles"), note && h("p", { class: "muted" }, note), bundles.map(bundleRow));
  fill($("output"), run && outputOf(run));
  fill($("warnings"), run && warningsOf(run));
  $("warning-count").textContent = run?.allWarnings.length || "";
  if (run === drawn) return;
  fill($("why"), run && h("p", { class: "muted" }, "Click an element of a tile or of memory."));
  const printed = run?.stdout && (run.loaded !== drawn?.loaded || !drawn.stdout);
  const stale =
    chosen("reports") === "why" ||
    (run?.loaded !== drawn?.loaded && chosen("reports") === "output");
  showReport(printed ? "output" : stale ? "bundles" : chosen("reports"));
  drawn = run;
});

/** A link to a tile as it was before some step, unless another has its place by now. */
function tileLink(key, since, row) {
  if (!(state.run.untouched(key, state.pe, since) && state.tiles.has(key))) {
    const title = "Another tile has taken its place. Go back to this bundle to see it";
    return h("span", { class: "mono muted", title }, "gone");
  }
  return h(
    "button",
    { class: "link mono", dataset: { key: `${row}:${key}` }, onclick: action(() => select(key)) },
    nameOf(state.tiles.get(key)),
  );
}

function bundleRow({ operation, flags, pc, steps, read, wrote, runs }, index) {
  const notes = FLAGS.filter((_, bit) => (flags >> bit) & 1);
  if (!runs.length) notes.push("no work on this PE");
  const line = state.run.loaded.lineOf(pc);
  return h(
    "div",
    { class: "row" },
    h(
      "button",
      { class: "link at", title: "Go to this line", onclick: () => editor.goTo(line) },
      line,
    ),
    h("a", { class: "mono operation", href: operationLink(operation) }, operation),
    read.map((key) => tileLink(key, steps, index)),
    wrote.length > 0 && h("span", { class: "muted" }, "→"),
    wrote.map((key) => tileLink(key, steps + 1, index)),
    h("span", { class: "notes" }, notes.join(", ")),
  );
}

function outputOf({ stdout }) {
  const note = stdout.length > MOST_PRINTED && `The last ${count(MOST_PRINTED, "character")}:`;
  return [
    (note || !stdout) && h("p", { class: "muted" }, note || "It has printed nothing."),
    h("pre", {}, stdout.slice(-MOST_PRINTED)),
  ];
}

/** How much of the whole run its warnings and the pools' use cover. */
export function coverage({ survey }) {
  if (!survey) return "Looking at the whole run…";
  if (survey.error) return `The whole run could not be looked at. ${explain(survey.error)}`;
  return survey.limit && `Only the first ${count(survey.steps, "step")} were looked at.`;
}

function warningsOf(run) {
  const rows = run.allWarnings.map((each) =>
    h(
      "div",
      { class: "row" },
      h("a", { class: "mono", href: warningLink(each.id) }, each.id),
      placeLink(each),
      h("span", { class: "notes" }, each.count > 1 && count(each.count, "time")),
      h("p", {}, prose(each.message)),
    ),
  );
  const whole = rows.length
    ? run.paused && "Of the whole run, to its end:"
    : "The whole run has none.";
  const note = coverage(run.loaded) || whole;
  return [note && h("p", { class: "muted" }, note), rows];
}
