// The tile or the memory in view, a tile's sources, and the element being pointed at.

import { action, onRender } from "./actions.js";
import { $, choose, chosen, download, fill, h } from "./dom.js";
import {
  PES,
  fileName,
  holder,
  holds,
  isPadded,
  isShared,
  keyOf,
  maskOf,
  nameOf,
  pick,
  place,
  address,
  shapeOf,
  size,
  titleOf,
  typeOf,
} from "./format.js";
import { Grid } from "./grid.js";
import { drawComparison, drawLegend } from "./legend.js";
import { askWhy } from "./why.js";
import { blamed, home, rewind, select, state, turnTo } from "./workspace.js";

let drawn;
/** The view's own Grid, then one for each source. Null stands for one that cannot be shown. */
let grids = [];
/** Where the user last was in a tile, with the tile and the fault for which that holds. */
let last = {};

onRender(() => {
  const { view, shown, run, session } = state;
  $("contents").hidden = !shown;
  $("welcome").hidden = Boolean(shown) || view === "pools";
  $("welcome-title").textContent = session?.damage ? "This session is damaged" : "No tiles yet";
  const advice = session?.damage
    ? `${session.damage}. You can delete it above.`
    : run && `PE${state.pe} has made none so far. The program's data is under Memory.`;
  $("welcome-text").hidden = Boolean(advice);
  $("welcome-advice").textContent = advice ?? "";
  if (shown !== drawn) draw();
  $("to-why").hidden = !run;
  $("release").hidden = $("download").hidden = view !== "tile";
  $("release").disabled = Boolean(run) || session?.read_only;
  $("release").title = run ? "Press Rewind first, to see the session's own tiles" : "";
});
$("modes").onchange = draw;
$("to-why").onclick = () => {
  grids[0]?.choose();
  $("outcome").scrollIntoView({ block: "nearest" });
};
$("zoom-in").onclick = () => grids[0].zoom(2);
$("zoom-out").onclick = () => grids[0].zoom(1 / 2);
$("download").onclick = action(async () => {
  const { api, pe, selected, session, tiles } = state;
  const file = await api.blob(`/tiles/${selected}/data?format=npy&pe=${pe}`);
  const name = nameOf(tiles.get(selected)).replace("#", "");
  download(fileName("npy", titleOf(session), name, !isShared(selected) && `pe${pe}`), file);
});
$("release").onclick = action(async () => {
  const { selected, tiles } = state;
  const outline = (tile) => JSON.stringify(pick(tile, ["name", "pe_mask", "capacity_bytes"]));
  const files = await Promise.all(PES.map((pe) => home().get(`/tiles?pe=${pe}`)));
  const there = files.map((file) => file.tiles.find((tile) => keyOf(tile) === selected));
  const same = (tile) => outline(tile) === outline(tiles.get(selected));
  if (there.every((tile) => !tile || same(tile))) await home().delete(`/tiles/${selected}`);
  else {
    for (const pe of PES.filter((pe) => there[pe] && same(there[pe]))) {
      await home().delete(`/tiles/${selected}?pe=${pe}`);
    }
  }
  await rewind();
});

function draw() {
  if (grids[0]) last.place = grids[0].place;
  for (const grid of grids) grid?.dispose();
  const gained = state.shown?.errors && state.shown.file !== drawn?.file;
  [drawn, grids] = [state.shown, []];
  $("modes").hidden = !drawn?.contents;
  $("zoom").hidden = true;
  if (!drawn) return;
  const { contents, errors, making, sources = [], problem } = drawn;
  $("errors-mode").hidden = !errors;
  if (gained) choose("modes", "errors");
  if (!errors && chosen("modes") === "errors") choose("modes", "heat");
  const mode = chosen("modes");
  const info = state.view === "tile" ? state.tiles.get(state.selected) : contents?.info;
  const own = mode === "errors" ? errors : contents;
  grids = [own, ...(errors ? [] : sources)].map((each) => each && gridOf(each));

  $("tile-name").textContent = info ? nameOf(info) : "";
  const facts =
    state.view === "tile"
      ? factsOf(info)
      : info && [`${shapeOf(info)} ${info.data_type}`, ...drawn.facts];
  $("tile-facts").textContent = $("tile-facts").title = facts?.filter(Boolean).join(" · ") ?? "";
  $("zoom").hidden = !contents || !["heat", "errors"].includes(mode);
  $("download").disabled = $("compare").disabled = !contents;
  const absent = () => (problem ? h("p", { class: "absent" }, problem) : outsideMask(info));
  fill($("tile-grid"), grids[0]?.element ?? absent());
  fill(
    $("sources"),
    grids.slice(1).map((grid, index) => sourcePanel(making.sources[index], grid)),
  );
  drawLegend(grids);
  drawComparison(grids[0], drawn);
  const hints = [
    making?.origins && !errors ? "see where it came from" : "read it in full",
    state.run && "click to ask why",
  ];
  const hint = `Point at an element to ${hints.filter(Boolean).join(", or ")}.`;
  fill($("readout"), contents && h("span", { class: "muted" }, hint));
  if (info) returnToPlace(info);
}

/** Another mode, PE or step shows the same part of a tile, unless there is a new fault to show. */
function returnToPlace(info) {
  const tile = [
    state.session.session_id,
    info.address ?? state.selected,
    info.rows,
    info.columns,
  ].join();
  const fault = state.run?.fault ?? JSON.stringify(state.fault);
  const same = tile === last.tile && (fault === last.fault || keyOf(info) !== blamed());
  last = { tile, fault, place: same ? last.place : null };
  if (last.place && grids[0]) grids[0].place = last.place;
}

function gridOf(contents) {
  const { info } = contents;
  const mode = chosen("modes").replace("errors", "heat");
  const why = (...at) => contents.kind(...at) !== "padding" && askWhy(questionOf(info, ...at));
  const grid = new Grid(contents, mode, nameOf(info), (...at) => point(grid, ...at), why);
  const { element, pe } = state.fault ?? {};
  if (element && keyOf(info) === blamed() && holder(info, pe ?? state.pe) === state.pe) {
    grid.mark("fault", [element]);
    grid.reveal(...element);
  }
  return grid;
}

function questionOf(info, row, column) {
  if (info.address == null) return { tile: keyOf(info), pe: state.pe, element: [row, column] };
  const element = [row * info.columns + column];
  return { address: address(info.address), data_type: info.data_type, element };
}

function factsOf(info) {
  return [
    `${shapeOf(info)} ${typeOf(info)}${isPadded(info) ? ` in ${info.rows}×${info.columns}` : ""}`,
    info.layout,
    size(info.capacity_bytes),
    `mask ${maskOf(info)}`,
    info.index != null && `register ${info.index}`,
    info.published === false && "not published",
  ];
}

const outsideMask = (info) =>
  h(
    "p",
    { class: "absent" },
    `PE${state.pe} holds no part of this tile, whose mask is ${maskOf(info)}. See it on`,
    PES.filter((pe) => holds(info, pe)).map((pe) => [
      " ",
      h("button", { class: "link", onclick: action(() => turnTo(pe)) }, `PE${pe}`),
    ]),
  );

function sourcePanel({ key, role, tile, intact }, grid) {
  const info = state.tiles.get(key);
  const name =
    intact && h("button", { class: "link mono", onclick: action(() => select(key)) }, nameOf(info));
  const gone = h("p", { class: "absent" }, "This was a view, or has since been overwritten.");
  return h(
    "figure",
    { dataset: { role } },
    h("figcaption", {}, h("b", {}, role), name, `${shapeOf(tile)} ${typeOf(tile)}`),
    grid?.element ?? (intact ? outsideMask(info) : gone),
  );
}

function point(grid, row, column) {
  const parts = grid === grids[0] ? originsOf(row, column) : [];
  grids.forEach((each, index) => {
    const places = parts
      .filter((part) => part.source === index - 1 && index)
      .map((part) => part.at);
    each?.mark("cursor", each === grid ? [[row, column]] : []);
    each?.mark("origin", places);
    if (places.length) each?.reveal(...places[0]);
  });
  const { contents } = grid;
  const { address: start, columns, element_bits } = contents.info;
  const offset = Math.floor(((row * columns + column) * element_bits) / 8);
  fill(
    $("readout"),
    h("b", {}, nameOf(contents.info), place(row, column)),
    ` = ${contents.describe(row, column)}`,
    start != null && h("span", { class: "muted" }, ` at ${address(start + BigInt(offset))}`),
    parts.map((part, index) => [index ? ", " : " ← ", originText(part, parts.length > 1)]),
  );
}

/** An element's parts from the lowest up, with neighbours of one origin joined. */
function originsOf(row, column) {
  const origins = grids.length > 1 && drawn.making.origins;
  if (!origins || row >= origins.rows || column >= origins.columns) return [];
  const parts = [];
  for (let byte = 0; byte < origins.parts; byte++) {
    const index = (row * origins.columns + column) * origins.parts + byte;
    const source = origins.source[index];
    const at = source < 0 ? [] : [origins.row[index], origins.column[index]];
    const last = parts.at(-1);
    if (last?.source === source && String(last.at) === String(at)) last.to = byte;
    else parts.push({ source, at, from: byte, to: byte });
  }
  return parts;
}

function originText({ source, at, from, to }, split) {
  const bytes = from === to ? `byte ${from}: ` : `bytes ${from}–${to}: `;
  const origin = source < 0 ? "zero" : `${drawn.making.sources[source].role}${place(...at)}`;
  return [split && bytes, h("span", { class: "origin-text" }, origin)];
}
