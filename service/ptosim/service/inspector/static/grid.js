// A scrolling view of one tile, in which the pointer or the arrow keys point at an element.
// A click or Enter chooses it.

import { h } from "./dom.js";
import { paint } from "./paint.js";

const CHARACTER = 7.3;
const ROW = 20;
const [SMALLEST, LARGEST] = [1, 48];
const MOVES = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-16, 0],
  PageDown: [16, 0],
  Home: [0, -Infinity],
  End: [0, Infinity],
};
const DARK = matchMedia("(prefers-color-scheme: dark)");

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

export class Grid {
  #canvas = h("canvas");
  #sheet = h("div", { class: "sheet" });
  #marks = new Map();
  /** The element that was last clicked or reached by key, if any. Hovering does not move it. */
  cursor = null;
  /** The element to show at the next layout, and the one at the top left. */
  #wanted = null;
  #corner = [0, 0];
  /** How many times larger a heat map is than fits. */
  #zoom = 1;
  #view = null;
  #listening = new AbortController();
  #observer = new ResizeObserver(() => this.#layOut());

  constructor(contents, mode, label, onPoint, onChoose) {
    Object.assign(this, { contents, mode, onPoint, onChoose });
    this.scroller = h(
      "div",
      {
        class: "scroller",
        tabindex: 0,
        role: "application",
        "aria-label": `${label}. The arrow keys move between its elements.`,
        onscroll: () => this.#onScroll(),
        onpointermove: (event) => this.#under(event, onPoint),
        onpointerdown: (event) => this.#under(event, (...at) => this.moveTo(...at)),
        onclick: (event) => this.#under(event, onChoose),
        onpointerleave: () => this.cursor && onPoint(...this.cursor),
        onkeydown: (event) => this.#onKey(event),
        onfocus: () => onPoint(...(this.cursor ?? this.#corner)),
      },
      this.#sheet,
    );
    this.element = h("div", { class: "grid" }, this.#canvas, this.scroller);
    this.#observer.observe(this.element);
    DARK.addEventListener("change", () => this.#draw(), { signal: this.#listening.signal });
  }

  dispose() {
    this.#observer.disconnect();
    this.#listening.abort();
  }

  /** Outline these elements, in place of the last marks of this kind. */
  mark(kind, places) {
    this.#marks.set(kind, places);
    this.#placeMarks();
  }

  /** Where the user is in the tile, in a form that another Grid of its shape can take over. */
  get place() {
    const wanted = this.#view ? this.#sees(this.cursor) && this.cursor : this.#wanted;
    return { cursor: this.cursor, corner: this.#corner, wanted, zoom: this.#zoom };
  }

  set place({ cursor, corner, wanted, zoom }) {
    [this.cursor, this.#corner, this.#wanted, this.#zoom] = [cursor, corner, wanted, zoom];
    if (cursor) this.onPoint(...cursor);
  }

  zoom(factor) {
    const { cellHeight } = this.#view;
    if (factor > 1 ? cellHeight >= LARGEST : cellHeight <= SMALLEST) return;
    this.#zoom *= factor;
    this.#layOut();
  }

  choose() {
    this.onChoose(...(this.cursor ?? this.#corner));
  }

  moveTo(row, column) {
    this.cursor = [row, column];
    this.reveal(row, column);
    this.onPoint(row, column);
  }

  /** Scroll no more than it takes to see an element. */
  reveal(row, column) {
    if (!this.#view) {
      this.#wanted = [row, column];
      return;
    }
    const { cellWidth, cellHeight, marginLeft, marginTop } = this.#view;
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.scroller;
    const [x, y] = [column * cellWidth, row * cellHeight];
    this.scroller.scrollTo(
      clamp(scrollLeft, x + cellWidth + marginLeft + 2 - clientWidth, x),
      clamp(scrollTop, y + cellHeight + marginTop + 2 - clientHeight, y),
    );
  }

  #sees(at) {
    if (!at) return false;
    const { cellWidth, cellHeight, marginLeft, marginTop } = this.#view;
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.scroller;
    const [x, y] = [(at[1] + 0.5) * cellWidth - scrollLeft, (at[0] + 0.5) * cellHeight - scrollTop];
    return x >= 0 && y >= 0 && x < clientWidth - marginLeft && y < clientHeight - marginTop;
  }

  #onScroll() {
    const { cellWidth, cellHeight } = this.#view;
    const { scrollLeft, scrollTop } = this.scroller;
    this.#corner = [Math.round(scrollTop / cellHeight), Math.round(scrollLeft / cellWidth)];
    this.#draw();
  }

  #layOut() {
    const { info } = this.contents;
    const { corner, wanted } = this.place;
    const [marginLeft, marginTop] = [12 + 6 * String(info.rows).length, 16];
    const scrollbar = 16;
    const across = (this.element.clientWidth - marginLeft - scrollbar) / info.columns;
    const down = (this.element.clientHeight - marginTop - scrollbar) / info.valid_rows;
    let cellWidth, cellHeight;
    if (this.mode === "heat") {
      cellWidth = clamp(Math.floor(across), 3, 48);
      cellHeight = clamp(Math.floor(down), 3, Math.min(cellWidth, 32));
      cellWidth = Math.min(cellWidth, 2 * cellHeight);
      [cellWidth, cellHeight] = [cellWidth, cellHeight].map((side) => Math.ceil(side * this.#zoom));
    } else {
      const glyph = this.mode === "hex" && this.contents.special ? 8 : 0;
      const needed = Math.ceil(this.contents.width(this.mode === "hex") * CHARACTER) + 10 + glyph;
      [cellWidth, cellHeight] = [clamp(Math.floor(across), needed, needed + 28), ROW];
    }
    this.#view = { cellWidth, cellHeight, marginLeft, marginTop, mode: this.mode };
    this.#sheet.style.width = `${marginLeft + info.columns * cellWidth + 2}px`;
    this.#sheet.style.height = `${marginTop + info.rows * cellHeight + 2}px`;
    this.#placeMarks();
    this.scroller.scrollTo(corner[1] * cellWidth, corner[0] * cellHeight);
    if (wanted) this.reveal(...wanted);
    this.#draw();
  }

  #draw() {
    if (!this.#view) return;
    const {
      scrollLeft: left,
      scrollTop: top,
      clientWidth: width,
      clientHeight: height,
    } = this.scroller;
    const canvas = this.#canvas;
    const pixels = {
      width: Math.round(width * devicePixelRatio),
      height: Math.round(height * devicePixelRatio),
    };
    if (canvas.width !== pixels.width || canvas.height !== pixels.height)
      Object.assign(canvas, pixels);
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    const context = canvas.getContext("2d");
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    paint(context, this.contents, { ...this.#view, left, top, width, height });
  }

  #placeMarks() {
    if (!this.#view) return;
    const { cellWidth, cellHeight, marginLeft, marginTop } = this.#view;
    const outline = (kind, [row, column]) =>
      h("div", {
        class: `mark ${kind}`,
        dataset: { row, column },
        style: {
          left: `${marginLeft + column * cellWidth}px`,
          top: `${marginTop + row * cellHeight}px`,
          width: `${cellWidth}px`,
          height: `${cellHeight}px`,
        },
      });
    this.#sheet.replaceChildren(
      ...[...this.#marks].flatMap(([kind, places]) => places.map((at) => outline(kind, at))),
    );
  }

  #under({ clientX, clientY }, use) {
    const { left, top } = this.#sheet.getBoundingClientRect();
    const { cellWidth, cellHeight, marginLeft, marginTop } = this.#view;
    const row = Math.floor((clientY - top - marginTop) / cellHeight);
    const column = Math.floor((clientX - left - marginLeft) / cellWidth);
    const { rows, columns } = this.contents.info;
    if (row >= 0 && column >= 0 && row < rows && column < columns) use(row, column);
  }

  #onKey(event) {
    if (event.key === "Enter") this.choose();
    const move = MOVES[event.key];
    if (!move || event.altKey || event.metaKey) return;
    event.preventDefault();
    const { rows, columns } = this.contents.info;
    const [row, column] = this.cursor ?? this.#corner;
    const toCorner = event.ctrlKey && !Number.isFinite(move[1]);
    const [down, across] = toCorner ? [move[1], move[1]] : move;
    this.moveTo(clamp(row + down, 0, rows - 1), clamp(column + across, 0, columns - 1));
  }
}
