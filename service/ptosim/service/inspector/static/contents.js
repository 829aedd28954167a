// A tile's elements as the page reads them out. The service has already decoded them.

import { hex } from "./format.js";

/** The valid elements that are not plain numbers, each with the style's name for its colour. */
export const KINDS = {
  nan: { name: "NaN", glyph: "×", colour: "nan" },
  inf: { name: "+∞", glyph: "▲", colour: "above" },
  "-inf": { name: "−∞", glyph: "▼", colour: "below" },
  undefined: { name: "undefined", glyph: "?", colour: "undefined" },
};

/** A value with no more characters than this is shown whole. */
const SHORT = 9;

const kindOf = (value) =>
  value === null ? "undefined" : typeof value === "string" && value in KINDS ? value : "number";

export class Contents {
  /** No more elements of a kind than this are rare enough to ring where cells are small. */
  static RARE = 64;

  /** How many elements there are of each kind. */
  counts = { number: 0, nan: 0, inf: 0, "-inf": 0, undefined: 0 };
  #width;

  constructor(info) {
    this.info = info;
    this.digits = info.storage_kind === "Predicate" ? 1 : Math.ceil(info.element_bits / 4);
    [this.low, this.high] = [Infinity, -Infinity];
    for (const value of info.values.flat()) {
      this.counts[kindOf(value)] += 1;
      if (kindOf(value) !== "number") continue;
      this.low = Math.min(this.low, value);
      this.high = Math.max(this.high, value);
    }
  }

  /** Whether any element is NaN or infinite. */
  get special() {
    return this.counts.nan + this.counts.inf + this.counts["-inf"] > 0;
  }

  /** "number", "nan", "inf", "-inf", "undefined" or "padding". */
  kind(row, column) {
    const value = this.info.values[row]?.[column];
    return value === undefined ? "padding" : kindOf(value);
  }

  /** The colour in which to ring an element, if it is one of a few of its kind. */
  rare(row, column) {
    const kind = this.kind(row, column);
    return this.counts[kind] <= Contents.RARE && KINDS[kind]?.colour;
  }

  /** The first element after a place that passes a test, in row order and going round at the end. */
  next(test, after) {
    const { valid_rows: rows, valid_columns: columns } = this.info;
    const from = after ? after[0] * columns + Math.min(after[1], columns - 1) : -1;
    for (let step = 1; step <= rows * columns; step++) {
      const index = (Math.min(from, rows * columns - 1) + step) % (rows * columns);
      const at = [Math.floor(index / columns), index % columns];
      if (test(...at)) return at;
    }
  }

  /** A number's place on the scale of colours: 0 to 1, or down to −1 if it is negative. */
  heat(row, column) {
    const { low, high } = this;
    const value = Number(this.info.values[row][column]);
    if (low < 0) return value / Math.max(-low, high);
    return high > low ? (value - low) / (high - low) : Math.sign(value) / 2;
  }

  bits(row, column) {
    const bits = this.info.elements[row]?.[column];
    return bits == null ? null : hex(bits, this.digits);
  }

  /** What a cell of the grid says. */
  label(row, column, inHex) {
    const kind = this.kind(row, column);
    if (kind === "undefined") return "?";
    if (inHex) return this.bits(row, column) ?? "";
    return kind === "padding" ? "" : this.brief(this.info.values[row][column]);
  }

  /** The length of the longest label. */
  width(inHex) {
    if (inHex) return this.digits;
    this.#width ??= [...new Set(this.info.values.flat())].reduce(
      (most, value) => Math.max(most, this.brief(value ?? 0).length),
      2,
    );
    return this.#width;
  }

  /** A value whole, or else after ≈ with enough digits to tell it from any other of its type. */
  brief(value) {
    const whole = exact(value);
    const bits = this.info.element_bits;
    if (typeof value === "string" || Number.isSafeInteger(value)) return whole;
    if (bits > 32 || exact(Math.abs(value)).length <= SHORT) return whole;
    let rounded = +value.toPrecision(5);
    for (let digits = 6; bits > 16 && Math.fround(rounded) !== value && digits <= 9; digits++) {
      rounded = +value.toPrecision(digits);
    }
    const plain = Math.abs(value) >= 1e-3 && Math.abs(value) < 1e9;
    return `${rounded === value ? "" : "≈"}${plain ? rounded : rounded.toExponential()}`;
  }

  /** An element in full. */
  describe(row, column) {
    const [kind, bits] = [this.kind(row, column), this.bits(row, column)];
    if (kind === "undefined") return "undefined";
    if (kind === "padding") return `padding, ${bits ? `0x${bits}` : "undefined"}`;
    return `${exact(this.info.values[row][column])} (0x${bits})`;
  }
}

const exact = (value) => KINDS[value]?.name ?? (Object.is(value, -0) ? "-0" : String(value));
