// The program in the editor. The tab keeps one for each session, so that leaving loses none.

import { onRender } from "./actions.js";
import { $ } from "./dom.js";
import { editor } from "./editor.js";
import { state } from "./workspace.js";

/** A text that defines one of these is meant to run whole: as a label, or as a listing has it. */
const ENTRY = /^\s*(_start|main):|<(_start|main)>:/m;
const PLACEHOLDER = $("assembly").placeholder;

/** The session whose program the editor holds: "" for none, and null until the page has one. */
let owner = null;
/** The parts of the program that no control holds. */
let attached = {};
let hadEntry = false;

export const startFor = (assembly) => (ENTRY.test(assembly) ? "pes=4" : "0");

export const program = () => ({
  ...attached,
  assembly: attached.elf ? undefined : editor.text,
  start: $("start").value,
  breakpoints: editor.breakpoints,
});

const drafts = new Map(JSON.parse(sessionStorage.getItem("drafts")));

export const draftOf = (id) => (id === owner ? program() : drafts.get(id));

const save = () => owner !== null && drafts.set(owner, program());

/** Put the open session's program in the editor. One that has none takes over what is there. */
export function edit(given) {
  const id = state.session?.session_id ?? "";
  if (id === owner && !given) return;
  save();
  owner = id;
  const { assembly = "", start, breakpoints, ...rest } = given ?? drafts.get(id) ?? program();
  if (!rest.elf || rest.elf !== attached.elf) editor.text = assembly;
  [attached, editor.breakpoints, $("start").value] = [rest, breakpoints, start];
  hadEntry = ENTRY.test(assembly);
  $("assembly").readOnly = Boolean(rest.elf);
  $("assembly").placeholder = rest.elf ? `Run or Step loads ${rest.name}.` : PLACEHOLDER;
}

$("assembly").addEventListener("input", () => {
  if (hadEntry !== ENTRY.test(editor.text)) $("start").value = startFor(editor.text);
  hadEntry = ENTRY.test(editor.text);
});

onRender(() => edit());
addEventListener("pagehide", () => {
  save();
  // A tab may store a few megabytes, so the smallest go first.
  const kept = [...drafts].map((each) => JSON.stringify(each)).sort((a, b) => a.length - b.length);
  let room = 2_000_000;
  sessionStorage.setItem("drafts", `[${kept.filter(({ length }) => (room -= length) > 0)}]`);
});
