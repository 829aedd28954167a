// The key below a tile: its scale of colours, and how many of its elements are not plain numbers.

import { KINDS } from "./contents.js";
import { $, fill, h } from "./dom.js";
import { isPadded } from "./format.js";

/** The first Grid is the selected tile's. */
export function drawLegend(grids) {
  const [grid] = grids;
  $("legend").hidden = !grid;
  if (!grid) return;
  const { contents } = grid;
  const { low, high } = contents;
  $("scale").hidden = low > high;
  $("scale").className = low >= 0 ? "" : high > 0 ? "signed" : "negative";
  const reach = Math.max(-low, high);
  const ends = low >= 0 ? [low, high] : [-reach, high > 0 ? reach : 0];
  [$("scale-low").textContent, $("scale-high").textContent] = ends.map((end) =>
    contents.brief(end),
  );
  const tiles = grids.filter(Boolean).map((each) => each.contents.info);
  $("padding-key").hidden = !tiles.some(isPadded);
  $("cell-key").hidden = !tiles.some((tile) => tile.cube_cell_rows);
  fill(
    $("counts"),
    Object.keys(KINDS)
      .filter((kind) => contents.counts[kind])
      .map((kind) => counter(grid, kind)),
  );
}

function counter(grid, kind) {
  const [{ name, glyph }, count] = [KINDS[kind], grid.contents.counts[kind]];
  const isOfKind = (...at) => grid.contents.kind(...at) === kind;
  return h(
    "button",
    {
      class: "quiet",
      title: `Go to the next ${name}`,
      "aria-label": `Next ${name}, of ${count}`,
      dataset: { kind, repeats: "" },
      onclick: () => grid.moveTo(...grid.contents.next(isOfKind, grid.cursor)),
    },
    h("i", { style: { background: `var(--${KINDS[kind].colour})` } }, glyph),
    `${name}: ${count}`,
  );
}

/** The line that sums up a comparison, and leads to its errors. */
export function drawComparison(grid, { file, errors, misfit }) {
  $("comparison").hidden = !file;
  const leadTo = (text, find) =>
    h(
      "button",
      { class: "link", dataset: { repeats: "" }, onclick: () => grid.moveTo(...find()) },
      text,
    );
  fill(
    $("comparison-text"),
    misfit && h("span", { class: "failed" }, misfit),
    errors && [
      h("span", { class: errors.wrong ? "failed" : "passed" }, `${file.name}: ${errors.summary}`),
      errors.worst && leadTo(errors.worstText, () => errors.worst),
      errors.wrong > 0 && leadTo("Next", () => errors.next(errors.differs, grid.cursor)),
    ],
  );
}
