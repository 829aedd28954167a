// The program in the editor. The tab keeps one for each session, so that leaving loses none.

import { onRender } from "./actions.js";
import { $ } from "./dom.js";
import { editor } from "./editor.js";
import { state } from "./workspace.js";

/** The session whose program the editor holds: "" for none, and null until the page has one. */
let owner = null;

export const program = () => ({ assembly: editor.text, pe: $("agent").value });

const drafts = new Map(JSON.parse(sessionStorage.getItem("programs")));

export const draftOf = (id) => (id === owner ? program() : drafts.get(id));

const save = () => owner !== null && drafts.set(owner, program());

/** Put the open session's program in the editor. One that has none takes over what is there. */
export function edit(given) {
  const id = state.session?.session_id ?? "";
  if (id === owner && !given) return;
  save();
  owner = id;
  const { assembly, pe } = given ?? drafts.get(id) ?? program();
  editor.text = assembly;
  $("agent").value = pe;
}

onRender(() => edit());
addEventListener("pagehide", () => {
  save();
  sessionStorage.setItem("programs", JSON.stringify([...drafts]));
});
