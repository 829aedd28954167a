// The dialog that shows text and puts it on the clipboard.

import { $ } from "./dom.js";

export function offer(title, text, note) {
  $("copy-title").textContent = title;
  $("copy-note").textContent = note;
  Object.assign($("copy-text"), { value: text, rows: Math.min(text.split("\n").length, 20) });
  $("copy").showModal();
  copy();
}

/** `navigator.clipboard` would be the newer way, but plain HTTP does not have it. */
function copy() {
  $("copy-text").focus();
  $("copy-text").select();
  $("copy-text").scrollTo(0, 0);
  const copied = document.execCommand("copy");
  $("copy-status").textContent = copied ? "Copied to the clipboard." : "Not copied yet.";
}

$("copy-again").onclick = copy;
