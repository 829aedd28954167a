// A plain textarea, with line numbers beside it and a mark behind one line.

import { $, fill, h } from "./dom.js";

const text = $("assembly");

export const editor = {
  get text() {
    return text.value;
  },

  set text(value) {
    text.value = value;
    number();
  },

  /** Mark a line as "fault" or "ran", and bring it into view. With no line, clear the mark. */
  mark(line, kind) {
    const bar = line && h("div", { class: `line ${kind}`, dataset: { line } });
    fill($("line-marks"), bar);
    if (!bar) return;
    bar.style.setProperty("--number", line);
    const hidden =
      bar.offsetTop < text.scrollTop ||
      bar.offsetTop + 2 * bar.offsetHeight > text.scrollTop + text.clientHeight;
    if (hidden) text.scrollTop = bar.offsetTop - text.clientHeight / 3;
  },

  /** Put the caret on a line, counted from 1 as the column is. */
  goTo(line, column = 1) {
    const before = text.value.split("\n", line - 1);
    const caret = before.reduce((length, each) => length + each.length + 1, column - 1);
    text.setSelectionRange(caret, caret);
    text.focus();
  },
};

function number() {
  const lines = text.value.split("\n");
  $("line-numbers").textContent = lines.map((_, index) => index + 1).join("\n");
  $("editor").style.setProperty("--digits", Math.max(2, String(lines.length).length));
  editor.mark(null);
}

text.addEventListener("input", number);
text.addEventListener("scroll", () => $("editor").style.setProperty("--scroll", text.scrollTop));
number();
