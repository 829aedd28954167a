// What the page shows: a session, perhaps a run that began from it, and one PE's view of the result.
//
// The first half of `state` is chosen, and the second is read from the service to match. Both
// change together, in `show`, so a call that fails leaves the page as it was.

import { record } from "./address.js";
import { createSession, listSessions, sessionApi } from "./api.js";
import { Contents } from "./contents.js";
import { holder, holds, keyOf } from "./format.js";
import { isScratch, sweep } from "./scratch.js";

const CHOICES = {
  session: null,
  /** The Run in view. Without one, the session itself is. */
  run: null,
  pe: 0,
  /** The key of the tile in view. */
  selected: null,
};

const NOTHING = {
  /** The API of whatever is in view. */
  api: null,
  /** The TileList of the PE in view, and its tiles by key. */
  file: null,
  tiles: new Map(),
  gprs: {},
  fault: null,
  /** The selected tile's Contents if the PE holds it, the run that wrote it, and its sources. */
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
  const { session, run, pe, selected } = { ...state, ...changes };
  const view = session ? await read(session, run, { pe, selected }, follow) : NOTHING;
  Object.assign(state, changes, view);
  if (session) state.sessions.set(session.session_id, session);
  record({ session: session?.session_id });
  await sweep(run?.forks);
}

export const select = (selected) => show({ selected });

/** Show the session as it now stands, with no run. */
export const rewind = (changes) => show({ run: null, refusal: null, ...changes });

export const open = (session) => show({ ...CHOICES, refusal: null, session }, { follow: true });

export const openById = async (id) => open(id ? await sessionApi(id).get() : null);

export async function ensureSession() {
  if (!state.session) await open(await createSession());
}

export async function readSessions() {
  const listed = (await listSessions()).filter((session) => !isScratch(session));
  state.sessions = new Map(listed.map((session) => [session.session_id, session]));
}

/**
 * The key of the tile that a fault blames, if any. A bundle that faults never makes its
 * destination, so whatever has that register is another tile.
 */
export function blamed(fault = state.fault) {
  const unmade = fault?.bundle && fault.operand?.startsWith("destination");
  return fault?.tile == null || unmade ? null : String(fault.tile);
}

async function read(session, run, place, follow) {
  const api = run?.api ?? sessionApi(session.session_id);
  // Only the dispatch knows a fault's line.
  const { fault } = run ?? (await api.get("/fault"));
  const { pe, selected: wanted } = follow ? await ofInterest(api, run, fault, place) : place;
  const [file, { gprs }] = await Promise.all([`/tiles?pe=${pe}`, `/gprs?pe=${pe}`].map(api.get));
  const tiles = tilesOf(file);
  const selected = tiles.has(wanted) ? wanted : (tiles.keys().next().value ?? null);
  const making = run?.making(selected, pe, tiles);
  const contents = async (key) =>
    tiles.has(key) && holds(tiles.get(key), pe)
      ? new Contents(await api.get(`/tiles/${key}?pe=${pe}&elements=true&values=true`))
      : null;
  const [tile, ...sources] = await Promise.all(
    [selected, ...(making?.sources ?? []).map(({ intact, key }) => intact && key)].map(contents),
  );
  const shown = selected && { tile, making, sources };
  return { api, pe, selected, file, tiles, gprs, fault, shown };
}

/** The tile that the fault blames, or else the newest result, on a PE that holds it. */
async function ofInterest(api, run, fault, { pe, selected }) {
  const tiles = tilesOf(await api.get("/tiles"));
  const newest = run?.bundles.findLast((bundle) => bundle.wrote.length)?.wrote[0];
  const key = [blamed(fault), newest, selected].find((each) => tiles.has(each));
  const wanted = fault?.pe ?? (run && run.program.pe !== "all" ? Number(run.program.pe) : pe);
  return { pe: key ? holder(tiles.get(key), wanted) : wanted, selected: key };
}

const tilesOf = (file) =>
  new Map([...file.tiles, ...file.shared_tiles].map((tile) => [keyOf(tile), tile]));
