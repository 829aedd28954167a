// How the run stands: paused, ended, or stopped by a fault or a refusal.

import { action, onRender } from "./actions.js";
import { operationLink, ruleLink } from "./address.js";
import { lineLink, placeLink } from "./code.js";
import { $, fill, h, prose } from "./dom.js";
import { explain } from "./errors.js";
import { count, nameOf } from "./format.js";
import { hasEnded } from "./run.js";
import { blamed, show, state } from "./workspace.js";

const MOST_CALLS = 8;

/** Only a new outcome may scroll the page. */
let drawn = null;

onRender(() => {
  const { refusal, fault, run } = state;
  fill(
    $("verdict"),
    refusal ? refusalCard(refusal) : fault ? faultCard(fault) : run && summary(run),
  );
  const outcome = refusal ?? run;
  if (outcome && outcome !== drawn) $("verdict").scrollIntoView({ block: "nearest" });
  drawn = outcome;
});

function summary(run) {
  const { outcome, exit_status, limit, pes, goal } = run;
  const steps = count(run.steps, "step");
  const line = (kind, ...text) => h("p", { class: kind }, text);
  if (run.paused) {
    const cause = goal.breakpoints && outcome === "stopped" ? " at a breakpoint" : "";
    return [
      line("paused", `Paused${cause} ${run.steps ? `after ${steps}` : "at the start"}.`),
      next(run),
    ];
  }
  if (outcome === "returned") return line("passed", `Ran to its end in ${steps}, with no fault.`);
  if (outcome === "exited") {
    return line(
      exit_status ? "failed" : "passed",
      `Exited with status ${exit_status} after ${steps}.`,
    );
  }
  const causes = limit
    ? [explain({ limit, message: `It reached the service's limit \`${limit}\`.` })]
    : pes.map((each) => each.waits_for).filter(Boolean);
  return card(
    [h("b", {}, limit ? "Cut short" : "Deadlock"), `after ${steps}`],
    ...causes.map(prose),
  );
}

/** What the PE in view does next. A text may end with its last block still open. */
function next(run) {
  const standing = run.solo ? run.pes[0] : run.standing(state.pe);
  if (!standing || hasEnded(standing)) return null;
  const { pe, pc, instruction, waits_for } = standing;
  const inText = run.loaded.lineOf(pc) || run.program.elf;
  const what = inText
    ? ["Next on PE", pe, ": ", h("code", {}, instruction)]
    : `PE${pe} is past the text's last line.`;
  return h("p", { class: "next" }, waits_for ?? what);
}

const card = (header, ...parts) =>
  h(
    "div",
    { class: "fault-card" },
    h("header", {}, header),
    parts.map((part) => (part instanceof Element ? part : part && h("p", {}, part))),
  );

const REFUSALS = { INVALID_ASSEMBLY: "Not valid assembly", UNIMPLEMENTED: "Not implemented" };

function refusalCard(error) {
  const { reason, line, column, message } = error;
  const [cause, ...excerpt] = line
    ? message.replace(/^.*?: error: /, "").split("\n")
    : [explain(error)];
  return card(
    [
      h("b", {}, REFUSALS[reason] ?? "Not run"),
      lineLink(line, column ?? 1),
      line && "Nothing ran.",
    ],
    cause,
    excerpt.length > 0 && h("pre", {}, excerpt.join("\n")),
  );
}

const showBlamed = () => show({ view: "tile" }, { follow: true });

function faultCard(fault) {
  const { code, operation, pe, message, rule, calls } = fault;
  const tile = state.tiles.get(blamed());
  const callers = (calls ?? []).slice(0, MOST_CALLS);
  return card(
    [
      h("b", {}, code),
      operation && h("a", { href: operationLink(operation) }, operation),
      placeLink(fault),
      pe != null && h("span", {}, `PE${pe}`),
      tile &&
        h(
          "button",
          { class: "link mono", dataset: { key: "blamed" }, onclick: action(showBlamed) },
          nameOf(tile),
        ),
      !state.run && h("span", { class: "muted" }, "The session's last fault"),
    ],
    prose(message),
    callers.length > 0 &&
      callers.map((call, depth) => [depth ? ", from " : "Called from ", placeLink(call)]),
    ["Rule ", h("a", { class: "mono", href: ruleLink(rule) }, rule)],
  );
}
