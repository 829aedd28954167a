// The inspector's entry point. Each module wires up its own part of the page.

import { act, action, askForToken, notify } from "./actions.js";
import { NO_ENTRY, named, record } from "./address.js";
import { createSession, sessionApi, token } from "./api.js";
import { $ } from "./dom.js";
import "./files.js";
import { sessionName } from "./format.js";
import "./inputs.js";
import { carried, forgetCarried } from "./links.js";
import { optionsFor } from "./loaded.js";
import "./new-tile.js";
import "./outcome.js";
import "./pes.js";
import "./pool-chart.js";
import { toStep } from "./program.js";
import { showReference } from "./reference.js";
import "./sessions.js";
import "./tile-file.js";
import "./viewer.js";
import { visit } from "./visits.js";
import { open, openById, readSessions, rewind, state } from "./workspace.js";

async function followAddress() {
  const [id, given] = [named("session"), await carried()];
  if (given) await followProgram(id, given);
  else if (id !== (state.session?.session_id ?? null)) await openById(id);
  if (Object.keys(NO_ENTRY).some(named)) await showReference();
  else $("reference").close();
}

/** Whoever cannot open the link's session gets an empty one with the same options. */
async function followProgram(id, { program, steps, options }) {
  const linked =
    id &&
    (await sessionApi(id)
      .get()
      .catch((error) => {
        if (error.reason !== "SESSION_NOT_FOUND") throw error;
      }));
  const fresh = {
    ...(options ?? optionsFor(program)),
    name: sessionName(program.name ?? "From a link"),
  };
  await visit(
    linked || (await createSession(fresh)),
    program,
    steps == null ? undefined : toStep(steps),
  );
  forgetCarried();
  if (id && !linked)
    notify(
      "The link's session is gone or not shared with you, so its program runs on an empty one.",
    );
}

/** The address keeps the session's id, so it opens again once the service is back. */
async function refresh() {
  await readSessions();
  const id = state.session?.session_id;
  if (id && id === named("session")) await rewind({ session: await sessionApi(id).get() });
  await followAddress();
}

/** Nothing that the last token opened stays in view. */
function changeToken(change) {
  $("token").close();
  act(async () => {
    const session = named("session");
    await open(null);
    state.sessions.clear();
    record({ session });
    change();
    await refresh();
  });
}

$("refresh").onclick = action(refresh);
$("open-token").onclick = () => askForToken();
$("token-forget").onclick = () => changeToken(token.forget);
$("token-form").onsubmit = (event) => {
  event.preventDefault();
  const given = $("token-text").value.trim();
  changeToken(() => token.set(given));
};
$("notice-close").onclick = () => notify("");
for (const button of document.querySelectorAll("dialog .close")) {
  button.onclick = () => button.closest("dialog").close();
}

addEventListener("hashchange", () => act(followAddress));
act(refresh);
