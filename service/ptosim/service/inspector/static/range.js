// A range of memory as rows of one type: `where` it begins, its `data_type`, `rows` and `columns`.

import { base64, decode } from "./api.js";
import { TILE_CHOICES, choices } from "./choices.js";
import { Contents } from "./contents.js";
import { explain } from "./errors.js";
import { address as addressText } from "./format.js";

const USUAL = { data_type: "FP32", rows: 16, columns: 16 };
/** Without `rows`, no more of a symbol is shown than this many elements. */
const USUAL_MOST = 1 << 16;
const MOST = 1 << 20;
const NUMBER = /^(0x[\da-f]+|\d+)$/i;

const widths = new Map();

async function bitsOf(data_type) {
  const eightBytes = "AAAAAAAAAAA=";
  if (!widths.has(data_type)) {
    widths.set(data_type, (await decode({ contents: eightBytes, data_type })).element_bits);
  }
  return widths.get(data_type);
}

/** An address, and how many bytes of its symbol lie from there on. */
function locate(where, symbols) {
  if (NUMBER.test(where)) return { address: BigInt(where) };
  const find = (name) => symbols?.find((each) => each.name === name);
  const [, name, offset = 0] = (!find(where) && where.match(/^(.*?)\s*\+\s*(\w+)$/)) || [, where];
  const symbol = NUMBER.test(offset) && find(name);
  if (symbol) {
    return { address: BigInt(symbol.address) + BigInt(offset), room: symbol.size - Number(offset) };
  }
  throw new RangeError(
    symbols
      ? `“${where}” is neither an address nor a symbol of this program.`
      : `“${where}” is no address. A symbol is known only while a run is in view.`,
  );
}

/** The `contents`, with the `range` as its blanks were filled in, or else a `problem`. */
export async function readRange(api, given, loaded) {
  const where = given.where || loaded?.objects[0]?.name || "0x0";
  const data_type = given.data_type || USUAL.data_type;
  const { data_type: types } = await choices(TILE_CHOICES);
  try {
    const [{ address, room }, bits] = [locate(where, loaded?.symbols), await bitsOf(data_type)];
    const held = Math.min(Math.floor((8 * room) / bits), USUAL_MOST);
    const columns = given.columns || (held > 0 ? Math.min(held, USUAL.columns) : USUAL.columns);
    const rows = given.rows || (held > 0 ? Math.ceil(held / columns) : USUAL.rows);
    if (rows * columns > MOST) throw new RangeError("At most 1,048,576 elements can be shown.");
    const length = Math.ceil((rows * columns * bits) / 8);
    const contents = await base64(await api.blob(`/memory?address=${address}&length=${length}`));
    const matrix = await decode({ contents, data_type, columns, elements: true, values: true });
    const info = { ...matrix, valid_rows: rows, valid_columns: columns, name: where, address };
    const beyond = room > 0 && length > room && `reaches past the end of ${where}`;
    const short = room > length && `the first ${length} of its ${room} bytes`;
    const facts = [`at ${addressText(address)}`, beyond, short];
    return {
      contents: new Contents(info),
      range: { where, data_type, rows, columns },
      facts,
      types,
    };
  } catch (error) {
    if (!(error instanceof RangeError || error.status === 400)) throw error;
    return { problem: explain(error), range: { where, data_type }, types };
  }
}
