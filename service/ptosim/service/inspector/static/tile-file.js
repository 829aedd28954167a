// The tile file at a glance: one PE's four hands, and the Shared tiles.

import { action, onRender } from "./actions.js";
import { $, classes, fill, h } from "./dom.js";
import { holds, keyOf, nameOf, shapeOf, typeOf } from "./format.js";
import { blamed, select, state } from "./workspace.js";

const HANDS = ["T", "U", "M", "N"];
const HAND_SIZE = 16;

let changed;

onRender(() => {
  changed = state.run?.changed(state.pe);
  const registers = (hand) =>
    Array.from({ length: HAND_SIZE }, (_, i) => state.tiles.get(String(hand * HAND_SIZE + i)));
  fill(
    $("hands"),
    HANDS.map((name, hand) => row(name, `Hand ${name}`, registers(hand))),
    row("S", "Shared tiles", state.file?.shared_tiles ?? []),
  );
  $("moment").textContent = state.run ? (state.run.paused ? "at the pause" : "after the run") : "";
  $("changed-key").hidden = !changed?.size;
  $("file-title").textContent = state.file ? `Tiles of PE${state.pe}` : "Tiles";
});

const row = (name, label, tiles) =>
  h(
    "div",
    { class: "hand", role: "group", "aria-label": label },
    h("b", { title: label }, name),
    tiles.length ? tiles.map(slot) : h("span", { class: "none" }, "No Shared tiles"),
  );

function slot(tile) {
  if (!tile) return h("span", { class: "slot" });
  const key = keyOf(tile);
  const marks = {
    changed: changed?.has(key),
    blamed: key === blamed(),
    elsewhere: !holds(tile, state.pe),
  };
  const summary = [
    `${nameOf(tile)}: ${shapeOf(tile)} ${typeOf(tile)}`,
    tile.layout,
    classes(marks),
  ];
  const label = summary.filter(Boolean).join(", ");
  return h(
    "button",
    {
      class: classes({ slot: true, ...marks }),
      dataset: { key },
      title: label,
      "aria-label": label,
      "aria-pressed": key === state.selected,
      onclick: action(() => select(key)),
    },
    tile.name ?? key,
  );
}
