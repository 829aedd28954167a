// Programs that the user did not type: an example, a file, or one in a link. None costs any work.

import { action, onRender } from "./actions.js";
import { base64, createSession, sessionApi } from "./api.js";
import { $, fill, h } from "./dom.js";
import { draftOf, edit, program } from "./drafts.js";
import { EXAMPLES } from "./examples.js";
import { optionsFor, sameProgram } from "./loaded.js";
import { advance, toBreakpoint } from "./program.js";
import { open, openById, state } from "./workspace.js";

/** Once a visit has left the user's own work: its session's id, and its program if that was lost. */
let left = null;

export async function visit(session, given, move = toBreakpoint) {
  const id = state.session?.session_id ?? null;
  const example = EXAMPLES.find((each) => id && madeFor(each)?.id === id);
  const atWork = example ? !(await unchanged(example)) : id || hasCode(program());
  const typed = draftOf(session.session_id);
  await open(session);
  edit(given);
  if (typed && hasCode(typed) && !sameProgram(typed, given))
    left = { id: session.session_id, typed };
  else if (atWork) left = { id };
  await advance(move);
}

const hasCode = ({ assembly, elf }) => Boolean(assembly || elf);

const programOf = ({ assembly, start = "0" }) => ({ assembly, start });

const madeFor = ({ title }) => JSON.parse(sessionStorage.getItem(`example ${title}`));

const exported = async (id) => base64(await sessionApi(id).blob(":export"));

/** The session that was last made for an example, if nobody has changed it or its program. */
async function unchanged(example) {
  const made = madeFor(example);
  const [session, draft] = [state.sessions.get(made?.id), draftOf(made?.id)];
  if (!session || session.read_only || !draft || !sameProgram(draft, programOf(example)))
    return null;
  return (await exported(made.id).catch(() => null)) === made.exported ? session : null;
}

async function make(example) {
  const { title, tiles = [] } = example;
  const session = await createSession({
    ...optionsFor(programOf(example)),
    name: `Example: ${title}`,
  });
  const id = session.session_id;
  for (const tile of tiles) await sessionApi(id).post("/tiles", tile);
  sessionStorage.setItem(`example ${title}`, JSON.stringify({ id, exported: await exported(id) }));
  return session;
}

function chip(example) {
  const onclick = action(async () =>
    visit((await unchanged(example)) ?? (await make(example)), programOf(example)),
  );
  return h("button", { class: "chip", onclick }, example.title);
}

fill($("examples"), EXAMPLES.map(chip));

$("go-back").onclick = action(async () => {
  await openById(left.id);
  edit(left.typed);
  left = null;
});
onRender(() => {
  if (!left?.typed && left?.id === (state.session?.session_id ?? null)) left = null;
  $("go-back").hidden = !left;
});
