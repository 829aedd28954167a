// The program's controls: run, pause, step, go back, rewind, keep and copy.

import { act, action, inBackground, onRender, othersWait } from "./actions.js";
import { Refusal } from "./api.js";
import { offer } from "./copy.js";
import { $, fill, h } from "./dom.js";
import { edit, program } from "./drafts.js";
import { editor } from "./editor.js";
import { count } from "./format.js";
import { optionsFor, sameProgram } from "./loaded.js";
import { Run, hasEnded } from "./run.js";
import { scenarioOf } from "./scenario.js";
import { ensureSession, home, rewind, show, state } from "./workspace.js";

/** Whether the run in view is of the program in the editor. */
export const current = () => Boolean(state.run) && sameProgram(state.run.program, program());

const resuming = () => current() && state.run.paused;

let interrupted = false;

/** While a run takes long, it says how far it is and can be paused. */
function goesOn(run) {
  [$("run").hidden, $("pause").hidden] = [true, false];
  fill($("verdict"), h("p", { class: "paused" }, `Running: ${count(run.steps, "step")} so far.`));
  return !(interrupted || (run.goal.breakpoints && othersWait()));
}

/** Show the Run that `move` makes of the paused one, or else of a new one. */
export async function advance(move, { from = resuming() && state.run } = {}) {
  await ensureSession(optionsFor(program()));
  edit();
  interrupted = false;
  try {
    const run = await move(from || (await Run.begin(home(), program())), !from);
    await show({ run, refusal: null }, { follow: true });
    if (!from) inBackground(() => run.loaded.explore());
  } catch (error) {
    if (from || error.status === 401) throw error;
    state.refusal = error; // so that the last run's verdict does not pass for this one's
    if (error instanceof Refusal) await show({ run: null });
  }
}

/** The service pauses no PE where it already stands, but it does once a BSTART there has run. */
export function toBreakpoint(run, fresh) {
  const addresses = editor.breakpoints.map((line) => run.loaded.addressOf(line));
  const held = ({ pc, instruction }) => addresses.includes(pc) && !/BSTART/.test(instruction);
  if (fresh && run.pes.some(held)) return run;
  return run.advance({ breakpoints: addresses.filter((pc) => pc != null) }, goesOn);
}

export const toStep = (steps, pe) => (run) => (steps ? run.seek({ steps, pe }, goesOn) : run.first);

/** The PE in view, unless it has no step to take. */
function stepper(run, pes) {
  return (pes.find(({ pe }) => pe === state.pe) ?? pes[0] ?? run.pes[0]).pe;
}

function forward(run) {
  const able = run.pes.filter((each) => !hasEnded(each));
  return run.advance(run.ahead(stepper(run, able), $("unit").value), goesOn);
}

const backward = (run) => run.back(stepper(run, run.pes), $("unit").value, goesOn);

$("run").onclick = action(() => advance(toBreakpoint));
$("pause").onclick = () => (interrupted = true);
$("step").onclick = () => act(() => advance(forward));
$("back").onclick = () => act(() => current() && advance(backward, { from: state.run }));
$("rewind").onclick = action(() => rewind());
$("keep").onclick = action(async () => {
  await state.run?.applyTo(home());
  state.run = null; // whatever fails from here on, it is not kept twice
  await rewind();
});
$("scenario").onclick = action(async () => {
  if (!state.run) return;
  const { text, objection } = await scenarioOf(state.run, state.session);
  const note =
    objection ??
    "It passes. Save it as a .yaml file, and “ptosim run” checks that the program still does this.";
  offer("This run as a scenario", text, note);
});
$("assembly").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  $(event.altKey ? "back" : event.shiftKey ? "step" : "run").click();
});

function renderControls() {
  const { run, refusal, session } = state;
  const finished = current() && !run.paused && !refusal;
  $("run").textContent = resuming() ? "Continue" : "Run";
  $("back").disabled = !current() || !run.steps || Boolean(refusal);
  $("rewind").disabled = !run && !refusal;
  $("keep").disabled = !finished || session.read_only;
  $("scenario").disabled = !finished;
  $("outcome").classList.toggle("outdated", Boolean(run) && !current() && !refusal);
}

onRender(() => {
  [$("run").hidden, $("pause").hidden] = [false, true];
  renderControls();
});
$("assembly").addEventListener("input", renderControls);
$("start").onchange = renderControls;
