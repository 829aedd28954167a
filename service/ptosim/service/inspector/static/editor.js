// A plain textarea, with line numbers and breakpoints beside it and marks behind its lines.

import { $, fill, h } from "./dom.js";

const text = $("assembly");
const [ROW, TOP] = [19, 8];

/** The text's lines as they were when the breakpoints were last placed. */
let lines = [];
let breakpoints = new Set();

export const editor = {
  get text() {
    return text.value;
  },

  /** It keeps the breakpoints' line numbers. */
  set text(value) {
    text.value = value;
    number();
  },

  /** Lines are counted from 1. */
  get breakpoints() {
    return [...breakpoints];
  },

  set breakpoints(numbers) {
    breakpoints = new Set(numbers);
    fill(
      $("breakpoints"),
      [...breakpoints].map((line) => bar(line, "line breakpoint")),
    );
  },

  /** Each has a `line`, a `kind` for its style, and perhaps a `label`. */
  set marks(marks) {
    const placed = marks.filter(({ line }) => line);
    const labelled = Map.groupBy(
      placed.filter(({ label }) => label),
      ({ line }) => line,
    );
    const tag = ({ kind, label }) => h("span", { class: kind }, label);
    fill(
      $("line-marks"),
      placed.map(({ line, kind }) => bar(line, `line ${kind}`)),
    );
    fill(
      $("line-labels"),
      [...labelled].map(([line, all]) => bar(line, "labels", all.map(tag))),
    );
  },

  reveal(line) {
    const top = TOP + (line - 1) * ROW;
    const hidden = top < text.scrollTop || top + 2 * ROW > text.scrollTop + text.clientHeight;
    if (hidden) text.scrollTop = top - text.clientHeight / 3;
  },

  /** Select a line, or put the caret at one of its columns, counted from 1. */
  goTo(line, column) {
    const start = lines.slice(0, line - 1).reduce((length, each) => length + each.length + 1, 0);
    const caret = start + (column ?? 1) - 1;
    text.setSelectionRange(
      caret,
      column ? caret : start + (lines[line - 1]?.length ?? 0),
      "backward",
    );
    text.focus({ preventScroll: true });
    editor.reveal(line);
    $("editor").scrollIntoView({ block: "nearest" });
  },
};

function bar(line, kind, content) {
  const element = h("div", { class: kind, dataset: { line } }, content);
  element.style.setProperty("--number", line);
  return element;
}

function number() {
  lines = text.value.split("\n");
  $("line-numbers").textContent = lines.map((_, index) => index + 1).join("\n");
  $("editor").style.setProperty("--digits", Math.max(2, String(lines.length).length));
  editor.marks = [];
}

/** A breakpoint moves with its line, and goes if that is deleted. */
function followEdit() {
  const old = lines;
  number();
  const [growth, shorter] = [lines.length - old.length, Math.min(lines.length, old.length)];
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === lines[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === lines.at(-1 - tail)) tail++;
  editor.breakpoints = editor.breakpoints.flatMap((line) =>
    line > old.length - tail ? line + growth : line <= lines.length - tail ? line : [],
  );
}

function toggle(line) {
  if (line < 1 || line > lines.length) return;
  if (!breakpoints.delete(line)) breakpoints.add(line);
  editor.breakpoints = breakpoints;
}

$("gutter").onclick = ({ offsetY }) =>
  toggle(Math.floor((offsetY + text.scrollTop - TOP) / ROW) + 1);
$("gutter").addEventListener("wheel", ({ deltaY }) => (text.scrollTop += deltaY), {
  passive: true,
});
text.addEventListener("keydown", (event) => {
  if (event.key !== "F9") return;
  event.preventDefault();
  toggle(text.value.slice(0, text.selectionStart).split("\n").length);
});
text.addEventListener("input", followEdit);
text.addEventListener("scroll", () => $("editor").style.setProperty("--scroll", text.scrollTop));
$("editor").style.setProperty("--row", `${ROW}px`);
number();
