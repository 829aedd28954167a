// The bar that chooses a session, and what can be done with one as a whole.

import { act, action, onFile, onRender, onSubmit } from "./actions.js";
import { ask, change, createSession } from "./api.js";
import { choices } from "./choices.js";
import { offer } from "./copy.js";
import { $, download, fill, h, options } from "./dom.js";
import { program } from "./drafts.js";
import { fileName, sessionName, titleOf, when } from "./format.js";
import { linkTo } from "./links.js";
import { current } from "./program.js";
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
  const { isa, tile_lifetime, allow = [] } = session ?? {};
  $("isa").textContent = isa ? `PTO ISA ${isa}` : "";
  $("isa").title = `Tile lifetime: ${tile_lifetime}. Departures: ${allow.join(", ") || "none"}`;
  $("session").title = session?.expire_time
    ? `Unless it is used, it expires on ${when(session.expire_time)}`
    : "";
  $("read-only").hidden = !session?.read_only;
  for (const button of document.querySelectorAll("[data-needs]")) {
    const lacks = { session: !session, owner: session?.read_only, sound: session?.damage };
    button.disabled = button.dataset.needs.split(" ").some((need) => lacks[need]);
  }
});

const label = (session) =>
  [
    titleOf(session),
    session.create_time && when(session.create_time),
    session.damage && "damaged",
    session.read_only && `from ${session.owner}`,
  ]
    .filter(Boolean)
    .join(" · ");

/** Open a new session before naming it, so that a failure to name it does not lose it. */
async function adopt(session, name) {
  await open(session);
  await update({ name: sessionName(name) });
}

const update = async (fields) => show({ session: await home().post(":update", fields) });

$("session").onchange = ({ target: { value } }) => act(() => openById(value));
$("new-session").onclick = action(async () => {
  const form = $("session-form").elements;
  if (!form.isa.length) await offerOptions(form);
  $("session-form").reset();
  const { session } = state;
  for (const name of ["isa", "tile_names", "tile_lifetime"])
    form[name].value = session?.[name] || form[name].value;
  for (const box of form.allow) box.checked = session?.allow.includes(box.value);
  $("session-dialog").showModal();
});

async function offerOptions(form) {
  const [{ revisions }, { allow }] = [await ask("v1/revisions"), await choices("/v1/sessions")];
  const box = (value) =>
    h("label", {}, h("input", { type: "checkbox", name: "allow", value }), value);
  fill($("departures"), allow.map(box));
  fill(form.isa, options(revisions));
}

onSubmit($("session-dialog"), async (fields) => {
  const allow = new FormData($("session-form")).getAll("allow");
  await open(await createSession({ ...fields, allow }));
});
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
  await offerLink(current() ? program() : null);
});

async function offerLink(program) {
  const { session, run } = state;
  const paused = program && current() && run.paused;
  const link = await linkTo(session, program, paused ? run.steps : undefined);
  const notes = [
    session && `The session opens for ${[session.owner, ...session.readers].join(", ")}.`,
    program && `The link carries the program, and runs it${paused ? " up to this pause" : ""}.`,
    program && session && "For anyone else it starts on an empty session.",
  ];
  offer(`A link to this ${program ? "program" : "session"}`, link, notes.filter(Boolean).join(" "));
}

$("link").onclick = action(() => offerLink(program()));

$("export").onclick = action(async () =>
  download(fileName("ptosim", titleOf(state.session)), await home().blob(":export")),
);
onFile($("import"), async (file) =>
  adopt(await change("POST", "v1/sessions:import", file), file.name.replace(/\.ptosim$/, "")),
);

$("delete").onclick = () => {
  $("doomed").textContent = titleOf(state.session);
  $("delete-dialog").showModal();
};
onSubmit($("delete-dialog"), async () => {
  await home().delete();
  state.sessions.delete(state.session.session_id);
  await open(null);
});
