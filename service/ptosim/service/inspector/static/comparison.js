// How a tile or a range of memory differs from a .npy file.

import { decode } from "./api.js";
import { Contents } from "./contents.js";
import { explain } from "./errors.js";
import { count, place, shapeOf } from "./format.js";

/** The types whose bits are a sign and a magnitude, in which each step is one ULP. */
const ORDERED = /^(FP\d+|BF16|E4M3|E5M2)$/;
/** The least error still has this much of the full colour, so that none is lost among zeros. */
const FAINTEST = 0.12;

/**
 * The `errors`, or else the `misfit` for which there are none. A `file` has a `name` and base64
 * `contents`, and its numbers are rounded to the type that is shown.
 */
export async function compare(actual, file) {
  const { data_type, valid_rows, valid_columns } = actual.info;
  try {
    const request = { contents: file.contents, format: "npy", elements: true, values: true };
    if (file.decoded?.data_type !== data_type)
      file.decoded = await decode({ ...request, data_type });
  } catch (error) {
    if (error.status !== 400) throw error;
    return { file, misfit: `${file.name} cannot be read as ${data_type}. ${explain(error)}` };
  }
  const { rows, columns } = file.decoded;
  // A flat file fits any shape of its size. A transposed one must not pass for a match.
  const fits = rows * columns === valid_rows * valid_columns && [1, valid_rows].includes(rows);
  if (!fits)
    return {
      file,
      misfit: `${file.name} is ${rows}×${columns}, and this is ${shapeOf(actual.info)}.`,
    };
  const [values, elements] = [file.decoded.values, file.decoded.elements].map((matrix) =>
    rows === valid_rows ? matrix : inRows(matrix[0], valid_columns),
  );
  return { file, errors: new Errors(actual, new Contents({ ...actual.info, values, elements })) };
}

const inRows = (flat, columns) =>
  Array.from({ length: flat.length / columns }, (_, row) =>
    flat.slice(row * columns, (row + 1) * columns),
  );

const SPECIAL = { nan: NaN, inf: Infinity, "-inf": -Infinity };

/** Any NaN matches any other. Integers beyond 2^53 arrive as text. */
function difference(actual, expected, integers) {
  if (actual === null) return null;
  if (actual === expected) return 0;
  if (integers) return Number(BigInt(actual) - BigInt(expected));
  const error = (SPECIAL[actual] ?? actual) - (SPECIAL[expected] ?? expected);
  return Number.isFinite(error) ? error : Number.isNaN(error) ? "nan" : error > 0 ? "inf" : "-inf";
}

/** Contents whose values are what each element has too much. */
class Errors extends Contents {
  constructor(actual, expected) {
    const integers = /^[SU]\d/.test(actual.info.data_type);
    const values = actual.info.values.map((row, r) =>
      row.map((value, c) => difference(value, expected.info.values[r][c], integers)),
    );
    super({ ...actual.info, values });
    Object.assign(this, { actual, expected, reach: Math.max(-this.low, this.high) });
    const errors = values.flat().filter((error) => error !== 0);
    this.wrong = errors.length;
    this.least = errors
      .filter(Number.isFinite)
      .reduce((a, b) => Math.min(a, Math.abs(b)), Infinity);
    this.worst = this.reach > 0 && this.next((row, c) => Math.abs(values[row][c]) === this.reach);
    // Too much and too little have their own colours, even if only one of them occurs.
    [this.low, this.high] = this.reach > 0 ? [-this.reach, this.reach] : [Infinity, -Infinity];
  }

  differs = (row, column) => this.info.values[row][column] !== 0;

  /** On a logarithmic scale, so that a bug stands out from errors of rounding. */
  heat(row, column) {
    const error = this.info.values[row][column];
    const below = Math.log(this.reach) - Math.log(Math.abs(error));
    const range = Math.log(this.reach) - Math.log(this.least);
    return error && Math.sign(error) * (1 - (range && ((1 - FAINTEST) * below) / range));
  }

  /** Rings draw the eye to a few wrong elements among many. */
  rare(row, column) {
    if (this.kind(row, column) !== "number") return super.rare(row, column);
    const error = this.info.values[row][column];
    return this.wrong <= Contents.RARE && error !== 0 && (error > 0 ? "positive" : "negative");
  }

  brief = (value) => String(+value.toPrecision(3));

  describe(row, column) {
    const kind = this.kind(row, column);
    if (kind === "padding") return this.actual.describe(row, column);
    const [actual, expected] = [this.actual, this.expected].map((each) => each.label(row, column));
    if (!this.differs(row, column)) return `${actual}, as expected`;
    const size = kind === "number" ? `, off by ${this.#size(row, column)}` : "";
    return `${actual}, expected ${expected}${size}`;
  }

  get summary() {
    const all = count(this.info.valid_rows * this.info.valid_columns, "element");
    if (!this.wrong) return `All ${all} match.`;
    return `${this.wrong.toLocaleString("en")} of ${all} ${this.wrong > 1 ? "differ" : "differs"}.`;
  }

  get worstText() {
    return `Largest error: ${this.#size(...this.worst)} at ${place(...this.worst)}`;
  }

  #size(row, column) {
    const { data_type, element_bits, values } = this.info;
    const error = this.brief(values[row][column]);
    if (!ORDERED.test(data_type)) return error;
    const sign = 1n << BigInt(element_bits - 1);
    const [a, b] = [this.actual, this.expected]
      .map(({ info }) => BigInt(info.elements[row][column]))
      .map((bits) => (bits & sign ? sign - bits : bits));
    return `${error} (${(a > b ? a - b : b - a).toLocaleString("en")} ULP)`;
  }
}
