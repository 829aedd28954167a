// The bar that chooses a session, and what can be done with one as a whole.

import { act, action, onRender, onSubmit } from "./actions.js";
import { change, createSession } from "./api.js";
import { offer } from "./copy.js";
import { $, download, fill, h } from "./dom.js";
import { LONGEST_NAME, fileName, titleOf, when } from "./format.js";
import { home, open, openById, show, state } from "./workspace.js";

/** The labels as last drawn. There may be thousands, so they are drawn only when they change. */
let listed = null;

onRender(() => {
  const { session } = state;
  const newestFirst = (a, b) => (b.create_time ?? "").localeCompare(a.create_time ?? "");
  const sessions = [...state.sessions.values()].sort(newestFirst);
  const entries = [["", "No session"], ...sessions.map((each) => [each.session_id, label(each)])];
  if (listed !== String(entries)) {
    listed = String(entries);
    fill(
      $("session"),
      entries.map(([value, text]) => h("option", { value }, text)),
    );
  }
  $("session").value = session?.session_id ?? "";
  $("isa").textContent = session ? `PTO ISA ${session.isa}` : "";
  $("session").title = session?.expire_time
    ? `Unless it is used, it expires on ${when(session.expire_time)}`
    : "";
  $("read-only").hidden = !session?.read_only;
  for (const button of document.querySelectorAll("[data-needs]")) {
    const needs = button.dataset.needs.split(" ");
    button.disabled =
      (needs.includes("session") && !session) || (needs.includes("owner") && session?.read_only);
  }
});

const label = (session) =>
  [
    titleOf(session),
    session.create_time && when(session.create_time),
    session.read_only && `from ${session.owner}`,
  ]
    .filter(Boolean)
    .join(" · ");

/** Open a new session before naming it, so that a failure to name it does not lose it. */
async function adopt(session, name) {
  await open(session);
  await update({ name: [...name].slice(0, LONGEST_NAME).join("") });
}

const update = async (fields) => show({ session: await home().post(":update", fields) });

$("session").onchange = ({ target: { value } }) => act(() => openById(value));
$("new-session").onclick = () => {
  $("session-form").reset();
  $("session-dialog").showModal();
};
onSubmit($("session-dialog"), async (options) => open(await createSession(options)));
$("fork").onclick = action(async () =>
  adopt(await home().post(":fork"), `Fork of ${titleOf(state.session)}`),
);

$("rename").onclick = () => {
  $("new-name").value = state.session.name;
  $("rename-dialog").showModal();
};
onSubmit($("rename-dialog"), update);

$("share").onclick = action(async () => {
  await show({ session: await home().get() });
  $("readers").value = $("readers").defaultValue = state.session.readers.join(", ");
  $("share-dialog").showModal();
});
// Only what was changed here is sent, since another tab may have changed the rest meanwhile.
onSubmit($("share-dialog"), async ({ readers }) => {
  const [before, after] = [$("readers").defaultValue, readers].map(
    (text) => text.toLowerCase().match(/[^\s,]+/g) ?? [],
  );
  await update({
    add_readers: after.filter((name) => !before.includes(name)),
    remove_readers: before.filter((name) => !after.includes(name)),
  });
  $("share-dialog").close();
  const { session, run } = state;
  const names = new URLSearchParams({
    session: session.session_id,
    ...(run && { pe: run.program.pe, program: run.program.assembly }),
  });
  const owners = [session.owner, ...session.readers].join(", ");
  const note = `It opens for ${owners}${run ? ", and runs this program for them" : ""}.`;
  offer("A link to this session", new URL(`#${names}`, location).href, note);
});

$("export").onclick = action(async () =>
  download(fileName("ptosim", titleOf(state.session)), await home().blob(":export")),
);
$("import").onclick = () => $("import-file").click();
$("import-file").onchange = ({ target }) => {
  const [file] = target.files;
  target.value = ""; // so that the same file can be chosen again
  if (!file) return;
  act(async () =>
    adopt(await change("POST", "v1/sessions:import", file), file.name.replace(/\.ptosim$/, "")),
  );
};

$("delete").onclick = () => {
  $("doomed").textContent = titleOf(state.session);
  $("delete-dialog").showModal();
};
onSubmit($("delete-dialog"), async () => {
  await home().delete();
  state.sessions.delete(state.session.session_id);
  await open(null);
});
