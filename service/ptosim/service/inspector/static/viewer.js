// The selected tile, with the sources that it was made from, and the element being pointed at.

import { action, onRender } from "./actions.js";
import { $, download, fill, h } from "./dom.js";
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
  place,
  shapeOf,
  size,
  titleOf,
  typeOf,
} from "./format.js";
import { Grid } from "./grid.js";
import { drawLegend } from "./legend.js";
import { blamed, home, rewind, select, show, state } from "./workspace.js";

let drawn = null;
/** The selected tile's Grid, then one for each source. Null stands for one that cannot be shown. */
let grids = [];
/** Where the user last was in a tile, with the tile and the fault for which that holds. */
let last = {};

const mode = () => $("modes").querySelector(":checked").value;

onRender(() => {
  if (state.shown !== drawn) draw();
  const made = state.run && !state.run.untouched(state.selected);
  $("release").disabled = made || state.session?.read_only;
  $("release").title = made ? "The run made this tile, so Rewind takes it away" : "";
});
$("modes").onchange = draw;
$("zoom-in").onclick = () => grids[0].zoom(2);
$("zoom-out").onclick = () => grids[0].zoom(1 / 2);
$("download").onclick = action(async () => {
  const { api, pe, selected, session, tiles } = state;
  const file = await api.blob(`/tiles/${selected}/data?format=npy&pe=${pe}`);
  const name = nameOf(tiles.get(selected)).replace("#", "");
  download(fileName("npy", titleOf(session), name, !isShared(selected) && `pe${pe}`), file);
});
$("release").onclick = action(async () => {
  await home().delete(`/tiles/${state.selected}`);
  await rewind();
});

function draw() {
  if (grids[0]) last.place = grids[0].place;
  for (const grid of grids) grid?.dispose();
  [drawn, grids] = [state.shown, []];
  $("viewer").hidden = !drawn;
  $("welcome").hidden = Boolean(drawn);
  if (!drawn) return;
  const { tile, making, sources } = drawn;
  const info = state.tiles.get(state.selected);
  grids = [tile, ...sources].map((contents) => contents && gridOf(contents));

  $("tile-name").textContent = nameOf(info);
  $("tile-facts").textContent = $("tile-facts").title = factsOf(info);
  $("zoom").hidden = !tile || mode() !== "heat";
  $("download").disabled = !tile;
  fill($("tile-grid"), grids[0]?.element ?? outsideMask(info));
  fill(
    $("sources"),
    sources.map((_, i) => sourcePanel(making.sources[i], grids[i + 1])),
  );
  drawLegend(grids);
  const hint = making?.origins ? "see where it came from" : "read it in full";
  fill($("readout"), tile && h("span", { class: "muted" }, `Point at an element to ${hint}.`));
  returnToPlace(info);
}

/** Another mode, PE or step shows the same part of a tile, unless there is a new fault to show. */
function returnToPlace(info) {
  const tile = [state.session.session_id, state.selected, info.rows, info.columns].join();
  const fault = state.run?.fault ?? JSON.stringify(state.fault);
  const same = tile === last.tile && (fault === last.fault || state.selected !== blamed());
  last = { tile, fault, place: same ? last.place : null };
  if (last.place && grids[0]) grids[0].place = last.place;
}

function gridOf(contents) {
  const { info } = contents;
  const grid = new Grid(contents, mode(), `Tile ${nameOf(info)}`, (...at) => point(grid, ...at));
  const { element, pe } = state.fault ?? {};
  if (element && keyOf(info) === blamed() && holder(info, pe ?? state.pe) === state.pe) {
    grid.mark("fault", [element]);
    grid.reveal(...element);
  }
  return grid;
}

function factsOf(info) {
  return [
    `${shapeOf(info)} ${typeOf(info)}${isPadded(info) ? ` in ${info.rows}×${info.columns}` : ""}`,
    info.index != null && holds(info, state.pe) && `on PE${state.pe}`,
    info.layout,
    size(info.capacity_bytes),
    `mask ${maskOf(info)}`,
    info.index != null && `register ${info.index}`,
    info.published === false && "not published",
  ]
    .filter(Boolean)
    .join(" · ");
}

const outsideMask = (info) =>
  h(
    "p",
    { class: "absent" },
    `PE${state.pe} holds no part of this tile, whose mask is ${maskOf(info)}. See it on`,
    PES.filter((pe) => holds(info, pe)).map((pe) => [
      " ",
      h("button", { class: "link", onclick: action(() => show({ pe })) }, `PE${pe}`),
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
  fill(
    $("readout"),
    h("b", {}, nameOf(contents.info), place(row, column)),
    ` = ${contents.describe(row, column)}`,
    parts.map((part, index) => [index ? ", " : " ← ", originText(part, parts.length > 1)]),
  );
}

/** An element's parts from the lowest up, with neighbours of one origin joined. */
function originsOf(row, column) {
  const origins = drawn.making?.origins;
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
