// Files that are dropped on the page, or chosen: a program to run, or an array to compare with.

import { act, onFile } from "./actions.js";
import { ask, base64, createSession } from "./api.js";
import { $ } from "./dom.js";
import { startFor } from "./drafts.js";
import { sessionName } from "./format.js";
import { isWhole, optionsFor } from "./loaded.js";
import { compareWith } from "./memory.js";
import { toStep } from "./program.js";
import { visit } from "./visits.js";
import { state } from "./workspace.js";

/** What objdump puts before each function. */
const LISTED = /^[\da-f]+ <.*>:/m;

/** A whole program gets a session of its own, and waits at its start. */
async function take(file) {
  const [{ name }, magic] = [file, await file.slice(0, 6).text()];
  if (magic.endsWith("NUMPY")) return compareWith(file);
  let [program, isa] = [{ name, start: "pes=4" }, state.session?.isa || undefined];
  if (magic.startsWith("\x7fELF")) {
    program.elf = await base64(file);
    const trial = { program: program.elf, name, isa, max_steps: 0 };
    ({ isa } = await ask("v1/programs:exec", JSON.stringify(trial))); // its note may name another
  } else {
    const assembly = await file.text();
    if (assembly.includes("\0"))
      throw new Error(`${name} is not an ELF file, text or a .npy file.`);
    program = { name, assembly, start: LISTED.test(assembly) ? "pes=4" : startFor(assembly) };
  }
  const options = { ...optionsFor(program), isa, name: sessionName(name) };
  const session = (!isWhole(program) && state.session) || (await createSession(options));
  await visit(session, program, toStep(0));
}

onFile($("open-file"), take);

const hasFiles = (event) =>
  event.dataTransfer.types.includes("Files") && !document.querySelector("dialog[open]");

addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  $("drop").hidden = false;
});
$("drop").ondragleave = () => ($("drop").hidden = true);
addEventListener("drop", (event) => {
  $("drop").hidden = true;
  if (!hasFiles(event)) return;
  event.preventDefault();
  for (const file of event.dataTransfer.files) act(() => take(file));
});
