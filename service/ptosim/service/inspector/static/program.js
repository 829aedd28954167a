// The program's controls: run, step, rewind, keep and copy.

import { act, action, onRender } from "./actions.js";
import { Refusal } from "./api.js";
import { offer } from "./copy.js";
import { $ } from "./dom.js";
import { edit, program } from "./drafts.js";
import { Run, sameProgram } from "./run.js";
import { scenarioOf } from "./scenario.js";
import { ensureSession, home, rewind, show, state } from "./workspace.js";

/** Whether the run in view is of the program in the editor. */
const current = () => Boolean(state.run) && sameProgram(state.run.program, program());

const resuming = () => current() && state.run.paused;

/** Go on with a paused run, or else begin one, for this many bundles or to the end. */
export async function advance(bundles) {
  await ensureSession();
  edit();
  const resumed = resuming() && state.run;
  try {
    const from = resumed || (await Run.begin(home(), program()));
    await show({ run: await from.advance(bundles), refusal: null }, { follow: true });
  } catch (error) {
    if (resumed || error.status === 401) throw error;
    state.refusal = error; // so that the last run's verdict does not pass for this one's
    if (error instanceof Refusal) await show({ run: null });
  }
}

$("run").onclick = action(() => advance());
$("step").onclick = () => act(() => advance(1));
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
  $(event.shiftKey ? "step" : "run").click();
});

function renderControls() {
  const { run, refusal, session } = state;
  const finished = current() && !run.paused && !refusal;
  $("run").textContent = resuming() ? "Continue" : "Run";
  $("rewind").disabled = !run && !refusal;
  $("keep").disabled = !finished || session.read_only;
  $("scenario").disabled = !finished;
  $("outcome").classList.toggle("outdated", Boolean(run) && !current() && !refusal);
}

onRender(renderControls);
$("assembly").addEventListener("input", renderControls);
$("agent").onchange = renderControls;
