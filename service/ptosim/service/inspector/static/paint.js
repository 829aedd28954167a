// Drawing the visible part of a tile. The cost follows the window's size, not the tile's.

import { KINDS } from "./contents.js";

const FONT = "12px ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace";

/** The least height of a cell that has room for a glyph. */
const ROOMY = 10;

/**
 * `view` has the window (`left`, `top`, `width`, `height`), the size of a cell (`cellWidth`,
 * `cellHeight`), the room for the rulers (`marginLeft`, `marginTop`) and the `mode`.
 */
export function paint(context, contents, view) {
  const { info } = contents;
  const style = getComputedStyle(context.canvas);
  const colour = (name) => style.getPropertyValue(`--${name}`);
  const x = (column) => view.marginLeft + column * view.cellWidth - view.left;
  const y = (row) => view.marginTop + row * view.cellHeight - view.top;
  const rows = visible(view.top, view.height, view.cellHeight, info.rows);
  const columns = visible(view.left, view.width, view.cellWidth, info.columns);
  const scene = { context, contents, view, colour, x, y, rows, columns };

  Object.assign(context, { font: FONT, textBaseline: "middle", imageSmoothingEnabled: false });
  if (!rows.length || !columns.length) return;
  for (const layer of [textures, heat, borders, labels, rings, rulers]) layer(scene);
}

function visible(offset, extent, cell, count) {
  const first = Math.floor(Math.max(offset, 0) / cell);
  const end = Math.min(count, Math.ceil((offset + extent) / cell));
  return Array.from({ length: end - first }, (_, index) => first + index);
}

/** Padding is dotted, and the valid region is hatched wherever no defined element covers it. */
function textures({ context, contents: { info }, colour, x, y }) {
  const cover = (rows, columns, ground, draw) => {
    const swatch = new OffscreenCanvas(6, 6).getContext("2d");
    swatch.fillStyle = colour(ground);
    swatch.fillRect(0, 0, 6, 6);
    swatch.fillStyle = colour("texture");
    draw(swatch);
    context.fillStyle = context.createPattern(swatch.canvas, "repeat");
    context.fillStyle.setTransform(new DOMMatrix().translate(x(0) % 6, y(0) % 6));
    context.fillRect(x(0), y(0), x(columns) - x(0), y(rows) - y(0));
  };
  cover(info.rows, info.columns, "ground", (swatch) => swatch.fillRect(2, 2, 1, 1));
  cover(info.valid_rows, info.valid_columns, "surface", (swatch) => {
    for (let step = 0; step < 6; step++) swatch.fillRect(step, 5 - step, 1, 1);
  });
}

/** One pixel for each element, then stretched. Under text the colours are paler. */
function heat({ context, contents, view, colour, x, y, rows, columns }) {
  const rgb = (name) =>
    colour(name)
      .match(/\w\w/g)
      .map((pair) => parseInt(pair, 16));
  const [zero, positive, negative] = ["zero", "positive", "negative"].map(rgb);
  const inks = Object.fromEntries(
    Object.entries(KINDS).map(([kind, { colour }]) => [kind, rgb(colour)]),
  );
  const hatched = view.mode !== "heat";
  const strength = view.mode === "heat" ? 1 : 0.42;
  const image = new ImageData(columns.length, rows.length);
  let at = 0;
  for (const row of rows) {
    for (const column of columns) {
      const kind = contents.kind(row, column);
      if (kind !== "padding" && !(kind === "undefined" && hatched)) {
        const level = (kind === "number" ? contents.heat(row, column) : 1) * strength;
        const end = inks[kind] ?? (level < 0 ? negative : positive);
        for (let i = 0; i < 3; i++)
          image.data[at + i] = zero[i] + (end[i] - zero[i]) * Math.abs(level);
        image.data[at + 3] = 255;
      }
      at += 4;
    }
  }
  const pixels = new OffscreenCanvas(image.width, image.height);
  pixels.getContext("2d").putImageData(image, 0, 0);
  const [width, height] = [image.width * view.cellWidth, image.height * view.cellHeight];
  context.drawImage(pixels, x(columns[0]), y(rows[0]), width, height);
}

function borders({ context, contents: { info }, view, colour, x, y, rows, columns }) {
  const [right, bottom] = [
    Math.min(x(info.columns), view.width),
    Math.min(y(info.rows), view.height),
  ];
  const rule = (down, across, width, ink) => {
    context.fillStyle = colour(ink);
    for (const row of [...rows, rows.at(-1) + 1]) {
      if (row % down === 0) context.fillRect(0, y(row) - 1, right, width);
    }
    for (const column of [...columns, columns.at(-1) + 1]) {
      if (column % across === 0) context.fillRect(x(column) - 1, 0, width, bottom);
    }
  };
  const roomy = view.cellHeight >= 8;
  if (roomy) rule(1, 1, 1, "surface");
  context.globalAlpha = roomy ? 1 : 0.4;
  if (info.cube_cell_rows)
    rule(info.cube_cell_rows, info.cube_cell_columns, roomy ? 2 : 1, "cell-border");
  context.globalAlpha = 1;
}

/** Hex has a glyph beside the bits of NaN and the infinities, and a heat map one where it fits. */
function labels({ context, contents, view, colour, x, y, rows, columns }) {
  if (view.cellHeight < ROOMY) return;
  const [ink, muted, surface] = ["ink", "muted", "surface"].map(colour);
  const write = (text, fillStyle, textAlign, at, row) =>
    Object.assign(context, { fillStyle, textAlign }).fillText(text, at, y(row + 0.5) + 1);
  for (const row of rows) {
    for (const column of columns) {
      const kind = contents.kind(row, column);
      const glyph = KINDS[kind]?.glyph;
      if (view.mode === "heat") {
        if (glyph) write(glyph, surface, "center", x(column + 0.5), row);
        continue;
      }
      const label = contents.label(row, column, view.mode === "hex");
      write(label, kind === "padding" ? muted : ink, "right", x(column + 1) - 6, row);
      if (glyph && glyph !== label && view.mode === "hex") {
        write(glyph, ink, "center", x(column) + 6, row);
      }
    }
  }
}

/** A lone element of a few pixels would be missed, so a ring in its colour draws the eye. */
function rings({ context, contents, view, colour, x, y, rows, columns }) {
  if (view.cellHeight >= ROOMY) return;
  const found = rows.flatMap((row) =>
    columns
      .filter((column) => contents.rare(row, column))
      .map((column) => [row, column, colour(contents.rare(row, column))]),
  );
  for (const [row, column, strokeStyle] of found) {
    Object.assign(context, { strokeStyle, lineWidth: 1.5 }).beginPath();
    context.arc(x(column + 0.5), y(row + 0.5), view.cellWidth / 2 + 11, 0, 2 * Math.PI);
    context.stroke();
  }
  // One's ring must not hide another.
  for (const [row, column, fillStyle] of found) {
    Object.assign(context, { fillStyle }).fillRect(
      x(column),
      y(row),
      view.cellWidth,
      view.cellHeight,
    );
  }
}

function rulers({ context, view, colour, x, y, rows, columns }) {
  const every = (room, cell) => 2 ** Math.max(0, Math.ceil(Math.log2(room / cell)));
  context.font = FONT.replace("12px", "10px");
  context.clearRect(0, 0, view.width, view.marginTop - 1);
  context.clearRect(0, 0, view.marginLeft - 1, view.height);
  context.fillStyle = colour("muted");
  context.textAlign = "center";
  const across = every(6 * String(columns.at(-1)).length + 8, view.cellWidth);
  for (const column of columns) {
    const at = x(column + 0.5);
    if (column % across === 0 && at > view.marginLeft) context.fillText(column, at, 8);
  }
  context.textAlign = "right";
  const down = every(14, view.cellHeight);
  for (const row of rows) {
    const at = y(row + 0.5) + 1;
    if (row % down === 0 && at > view.marginTop) context.fillText(row, view.marginLeft - 6, at);
  }
}
