// The inspector's entry point. Each module wires up its own part of the page.

import { act, action, askForToken, notify } from "./actions.js";
import { named, record } from "./address.js";
import { sessionApi, token } from "./api.js";
import { $ } from "./dom.js";
import "./new-tile.js";
import "./outcome.js";
import { showReference } from "./reference.js";
import "./sessions.js";
import "./tile-file.js";
import "./viewer.js";
import { visit } from "./visits.js";
import { open, openById, readSessions, rewind, state } from "./workspace.js";

async function followAddress() {
  const [id, assembly, pe] = ["session", "program", "pe"].map(named);
  if (id && assembly) {
    await visit(await sessionApi(id).get(), { assembly, pe: pe ?? "0" });
    record({ program: null, pe: null });
  } else if (id !== (state.session?.session_id ?? null)) await openById(id);
  if (named("rule") || named("operation")) await showReference();
  else $("reference").close();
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
