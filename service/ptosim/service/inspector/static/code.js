// The run as the editor shows it: an ELF file's listing, the symbols, and the marks on its lines.

import { act, action, onRender } from "./actions.js";
import { $, fill, h, options } from "./dom.js";
import { edit, program } from "./drafts.js";
import { editor } from "./editor.js";
import { symbolOf } from "./format.js";
import { hasEnded } from "./run.js";
import { rewind, show, state } from "./workspace.js";

/** Only a new outcome, or another PE, may scroll the editor. */
let drawn = {};

/** Whether the editor has the text to which the run's lines belong. */
const inEditor = (run) =>
  run && (run.program.elf ? run.program.elf === program().elf : run.loaded.text === editor.text);

export const lineLink = (line, column) =>
  line && h("button", { class: "link", onclick: () => editor.goTo(line, column) }, `line ${line}`);

/** A place by its line in a text, and by its symbol in an ELF file. */
export function placeLink(place) {
  const { loaded } = state.run ?? {};
  const line = loaded?.lineOf(place.pc);
  if (!line) return place.pc != null && h("span", { class: "mono" }, symbolOf(place));
  if (!loaded.program.elf) return lineLink(line);
  const name = symbolOf(place);
  return h("button", { class: "link mono", title: name, onclick: () => editor.goTo(line) }, name);
}

onRender(() => {
  const { refusal, pe } = state;
  const run = refusal ? null : state.run;
  const { name, elf } = program();
  if (elf && inEditor(run) && !editor.text) editor.text = run.loaded.text;
  $("file-name").textContent = $("file-name").title = name ?? "";
  $("close-file").hidden = !name;
  if (run?.loaded !== drawn.run?.loaded) listSymbols(run?.loaded);

  const marks = inEditor(run) ? marksOf(run, pe) : [{ line: refusal?.line, kind: "fault" }];
  const fresh = run !== drawn.run || refusal !== drawn.refusal || pe !== drawn.pe;
  if (run || fresh) editor.marks = marks;
  const focus = marks.filter(({ line, kind }) => line && ["here", "fault", "ran"].includes(kind));
  // The other views are drawn first, since a fault's card takes room from the editor.
  if (fresh) queueMicrotask(() => focus.forEach(({ line }) => editor.reveal(line)));
  drawn = { run, refusal, pe };
});

/** The later ones are drawn over the earlier. */
function marksOf(run, pe) {
  const { lineOf } = run.loaded;
  const warned = Map.groupBy(run.allWarnings, ({ line }) => line);
  const running = run.fault ? [] : run.pes.filter((each) => !hasEnded(each));
  const places = Map.groupBy(running, ({ pc }) => lineOf(pc));
  const last = run.bundlesOf(pe).at(-1);
  return [
    ...[...warned].map(([line, all]) => ({
      line,
      kind: "warning",
      label: all.map(({ id }) => id).join(" "),
    })),
    { line: !run.goal.breakpoints && last?.steps > run.since && lineOf(last.pc), kind: "ran" },
    ...[...places].map(([line, all]) => ({
      line,
      kind: all.some((each) => each.pe === pe) || run.solo ? "here" : "there",
      label: !run.solo && `PE${all.map((each) => each.pe).join(" ")}`,
    })),
    { line: lineOf(run.fault?.pc), kind: "fault" },
  ];
}

function listSymbols(loaded) {
  const known = ({ name, address }) => loaded.lineOf(address) && !name.startsWith(".L");
  const labels = loaded?.symbols.filter(known) ?? [];
  labels.sort((a, b) => loaded.lineOf(a.address) - loaded.lineOf(b.address));
  const objects = loaded?.objects ?? [];
  const named = (symbols) => options(symbols.map(({ name }) => name));
  const group = (label, symbols) => symbols.length > 0 && h("optgroup", { label }, named(symbols));
  fill(
    $("symbols"),
    h("option", { value: "" }, "Symbols"),
    group("Code", labels),
    group("Data", objects),
  );
  fill($("objects"), named(objects));
  $("symbols").hidden = !labels.length && !objects.length;
}

$("symbols").onchange = ({ target }) => {
  const { loaded } = state.run;
  const { name, address } = loaded.symbols.find((each) => each.name === target.value);
  target.value = "";
  if (loaded.lineOf(address)) editor.goTo(loaded.lineOf(address));
  else
    act(() => show({ view: "memory", range: { data_type: state.range.data_type, where: name } }));
};

$("close-file").onclick = action(async () => {
  await rewind();
  edit({ start: "0" });
});
