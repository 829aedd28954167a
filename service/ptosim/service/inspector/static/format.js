// How tiles, sessions, sizes and places are put into words.

export const PES = [0, 1, 2, 3];
const LONGEST_NAME = 100;

/** What the API calls a tile in a path: its register, or `S3`. */
export const keyOf = (tile) => (tile.shared_id == null ? String(tile.index) : `S${tile.shared_id}`);

export const isShared = (key) => key.startsWith("S");

/** A tile has a register and a name on a PE outside its mask too, but no contents there. */
export const holds = (tile, pe) => tile.shared_id != null || Boolean(tile.pe_mask & (8 >> pe));

/** This PE if it holds the tile, and else the first that does. */
export const holder = (tile, pe) => [pe, ...PES].find((each) => holds(tile, each));

export const maskOf = (tile) => tile.pe_mask.toString(2).padStart(4, "0");

export const nameOf = (tile) =>
  tile.name ?? (tile.shared_id == null ? `register ${tile.index}` : keyOf(tile));

export const shapeOf = (tile) => `${tile.valid_rows}×${tile.valid_columns}`;

export const isPadded = (tile) => tile.rows > tile.valid_rows || tile.columns > tile.valid_columns;

export const typeOf = (tile) => (tile.storage_kind === "Predicate" ? "predicate" : tile.data_type);

export const place = (row, column) => `[${row}, ${column}]`;

export const size = (bytes) => (bytes < 1024 ? `${bytes} B` : `${+(bytes / 1024).toFixed(1)} KiB`);

/** Integers beyond 2^53 arrive as text, which BigInt reads too. */
export const hex = (bits, digits = 1) => BigInt(bits).toString(16).padStart(digits, "0");

export const titleOf = (session) => session.name || `Session ${session.session_id.slice(0, 8)}`;

export const sessionName = (text) => [...text].slice(0, LONGEST_NAME).join("");

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const when = (timestamp) => DATE.format(new Date(timestamp));

export const pick = (object, names) =>
  Object.fromEntries(names.map((name) => [name, object[name]]));

export const fileName = (suffix, ...parts) =>
  `${parts
    .filter(Boolean)
    .join(" ")
    .replace(/[^\p{L}\p{N}]+/gu, "-")}.${suffix}`;

export const count = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const address = (value) => `0x${hex(value)}`;

/** A place in the code, by its symbol if it has one. */
export const symbolOf = ({ symbol, pc }) => symbol ?? address(pc);
