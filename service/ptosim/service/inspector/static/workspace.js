// What the page shows: a session, perhaps a run that began from it, and one PE's view of the result.
//
// The first half of `state` is chosen, and the second is read from the service to match. Both
// change together, in `show`, so a call that fails leaves the page as it was.

import { record } from "./address.js";
import { createSession, listSessions, sessionApi } from "./api.js";
import { compare } from "./comparison.js";
import { Contents } from "./contents.js";
import { holder, holds, keyOf } from "./format.js";
import { readRange } from "./range.js";
import { isScratch, sweep } from "./scratch.js";

const CHOICES = {
  session: null,
  /** The Run in view. Without one, the session itself is. */
  run: null,
  pe: 0,
  /** "tile", "memory" or "pools". */
  view: "tile",
  /** The key of the tile, and the range of memory, that those views have. */
  selected: null,
  range: {},
  /** By view, the .npy file with which it is compared. */
  expected: {},
};

const NOTHING = {
  /** The API of whatever is in view. */
  api: null,
  /** The TileList of the PE in view, and its tiles by key. */
  file: null,
  tiles: new Map(),
  gprs: {},
  scalars: null,
  fault: null,
  /** The view's `contents` and their `errors`, or a `problem`; for a tile, its `making` too. */
  shown: null,
};

export const state = {
  ...CHOICES,
  ...NOTHING,
  /** The error for which the last program was not run at all. */
  refusal: null,
  /** All that the user may open, by id. */
  sessions: new Map(),
};

/** The session's own API, whatever is in view. */
export const home = () => sessionApi(state.session.session_id);

/** Change some of the choices. With `follow`, the view moves to what the fault or the run points at. */
export async function show(changes, { follow = false } = {}) {
  const choices = { ...state, ...changes };
  const { session, run } = choices;
  const view = session && !session.damage ? await read(choices, follow) : NOTHING;
  Object.assign(state, changes, view);
  if (session) state.sessions.set(session.session_id, session);
  record({ session: session?.session_id });
  await sweep(run?.forks);
}

export const select = (selected) => show({ view: "tile", selected });

/** Each PE has its own registers, so a tile is looked for there by its name. */
export const turnTo = (pe) =>
  show({ pe, selected: state.tiles.get(state.selected)?.name ?? state.selected });

/** Show the session as it now stands, with no run. */
export const rewind = (changes) => show({ run: null, refusal: null, ...changes });

export const open = (session) => show({ ...CHOICES, refusal: null, session }, { follow: true });

export const openById = async (id) => open(id ? await sessionApi(id).get() : null);

export async function ensureSession(options) {
  if (!state.session) await open(await createSession(options));
}

export async function readSessions() {
  const listed = (await listSessions()).filter((session) => !isScratch(session));
  state.sessions = new Map(listed.map((session) => [session.session_id, session]));
}

/** Whether the PEs have each run on their own, so that a register may differ between them. */
const apart = (run, fault) => (run ? !run.solo : fault?.pc != null);

/**
 * The key of the tile that a fault blames on a PE, if any. A bundle that faults never makes its
 * destination, so whatever has that register is another tile.
 */
export function blamed({ run, fault, pe } = state) {
  const unmade = fault?.bundle && fault.operand?.startsWith("destination");
  const elsewhere = apart(run, fault) && fault?.pe !== pe;
  return fault?.tile == null || unmade || elsewhere ? null : String(fault.tile);
}

async function read(choices, follow) {
  const { session, run, view } = choices;
  const api = run?.api ?? sessionApi(session.session_id);
  const { fault } = run ?? (await api.get("/fault"));
  const { pe, selected: wanted } = follow ? await ofInterest(api, { ...choices, fault }) : choices;
  const parts = ["tiles", "gprs", "scalars"].map((part) => api.get(`/${part}?pe=${pe}`));
  const [file, { gprs }, scalars] = await Promise.all(parts);
  const tiles = tilesOf(file);
  const named = [...tiles.values()].find(({ name }) => name === wanted);
  const selected = [wanted, named && keyOf(named), ...tiles.keys()].find((key) => tiles.has(key));
  const shown = await VIEWS[view]({ ...choices, api, pe, tiles, selected });
  const expected = shown?.contents && choices.expected[view];
  if (expected) Object.assign(shown, await compare(shown.contents, expected));
  return { api, pe, selected: selected ?? null, file, tiles, gprs, scalars, fault, shown };
}

const VIEWS = {
  async tile({ api, run, pe, tiles, selected }) {
    if (!selected) return null;
    const making = run?.making(selected, pe, tiles);
    const contentsOf = async (key) =>
      tiles.has(key) && holds(tiles.get(key), pe)
        ? new Contents(await api.get(`/tiles/${key}?pe=${pe}&elements=true&values=true`))
        : null;
    const keys = [selected, ...(making?.sources ?? []).map(({ intact, key }) => intact && key)];
    const [contents, ...sources] = await Promise.all(keys.map(contentsOf));
    return { contents, making, sources };
  },
  memory: ({ api, run, range }) => readRange(api, range, run?.loaded),
  pools: () => null,
};

/** The PE that faulted or paused the run, and there the tile that is blamed or else the newest. */
async function ofInterest(api, { run, fault, pe: last, selected }) {
  const stopped = run?.pes.filter((each) => each.state === "stopped").map((each) => each.pe) ?? [];
  const started = run && (run.standing(run.goal.pe ?? last) ?? run.pes[0]).pe;
  const pe = fault?.pe ?? (stopped.includes(last) ? last : stopped[0]) ?? started ?? last;
  const tiles = tilesOf(await api.get(`/tiles?pe=${pe}`));
  const own = ({ wrote, runs }) => wrote.length && (run.solo || runs.length);
  const newest = run?.bundlesOf(pe).findLast(own)?.wrote[0];
  const key = [blamed({ run, fault, pe }), newest, selected].find((each) => tiles.has(each));
  return { pe: key && !apart(run, fault) ? holder(tiles.get(key), pe) : pe, selected: key };
}

const tilesOf = (file) =>
  new Map([...file.tiles, ...file.shared_tiles].map((tile) => [keyOf(tile), tile]));
