// The tile file at a glance: four hands, the Shared tiles, each pool's use and the registers.

import { action, onRender } from "./actions.js";
import { $, classes, fill, h } from "./dom.js";
import { hex, holds, keyOf, nameOf, shapeOf, size, typeOf } from "./format.js";
import { blamed, select, show, state } from "./workspace.js";

const HANDS = ["T", "U", "M", "N"];
const HAND_SIZE = 16;
const NO_FILE = { shared_tiles: [], used_bytes: [0, 0, 0, 0], shared_used_bytes: 0, pool_bytes: 1 };

onRender(() => {
  const file = state.file ?? NO_FILE;
  const registers = (hand) =>
    Array.from({ length: HAND_SIZE }, (_, i) => state.tiles.get(String(hand * HAND_SIZE + i)));
  fill(
    $("hands"),
    HANDS.map((name, hand) => row(name, `Hand ${name}`, registers(hand))),
    row("S", "Shared tiles", file.shared_tiles),
  );
  fill(
    $("pools"),
    file.used_bytes.map((used, pe) =>
      h(
        "button",
        {
          class: "pool",
          dataset: { key: `pe${pe}` },
          title: `Show the tiles and registers of PE${pe}`,
          "aria-pressed": pe === state.pe,
          disabled: state.session ? null : "",
          onclick: action(() => show({ pe })),
        },
        gauge(`PE${pe}`, used, file.pool_bytes),
      ),
    ),
    h("div", { class: "pool" }, gauge("Shared", file.shared_used_bytes, file.pool_bytes)),
  );
  $("moment").textContent = state.run ? (state.run.paused ? "at the pause" : "after the run") : "";
  $("changed-key").hidden = !state.run?.changed.size;
  const set = Object.entries(state.gprs).filter(([, value]) => value);
  $("gprs").textContent = $("gprs").title = set
    .map(([name, v]) => `${name}=0x${hex(v)}`)
    .join("  ");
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
    changed: state.run?.changed.has(key),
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

const gauge = (name, used, max) => [
  h("span", {}, name),
  h("progress", { value: used, max, "aria-label": `${name}'s pool`, title: `of ${size(max)}` }),
  h("span", { class: "amount" }, size(used)),
];
