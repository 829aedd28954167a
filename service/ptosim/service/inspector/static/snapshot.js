// A session's tiles, registers and some of its memory, read at one moment.

import { PES, keyOf } from "./format.js";

/** Ranges of memory that lie this close are read as one. */
const GAP = 1024n;

/** `tiles` maps a key to its TileInfo on each PE. `memory` covers the given accesses. */
export async function capture(api, accesses) {
  const file = await api.get("/tiles");
  const onEachPe = (path) => Promise.all(PES.map((pe) => api.get(`${path}pe=${pe}`)));
  const [tiles, memory] = [new Map(), []];
  // A few calls at a time, since the service limits how many an owner has in flight.
  for (const key of [...file.tiles, ...file.shared_tiles].map(keyOf)) {
    tiles.set(key, await onEachPe(`/tiles/${key}?elements=true&`).catch(diverged));
  }
  for (const [address, end] of merged(accesses)) {
    memory.push({
      address,
      data: await api.blob(`/memory?address=${address}&length=${end - address}`),
    });
  }
  return { tiles, memory, gprs: (await onEachPe("/gprs?")).map(({ gprs }) => gprs) };
}

function diverged(error) {
  if (error.reason !== "TILE_NOT_FOUND") throw error;
  throw new Error("The PEs hold tiles in different registers, which a scenario cannot give.");
}

function merged(accesses) {
  const ranges = [];
  const spans = accesses.map(({ address, length }) => [
    BigInt(address),
    BigInt(address) + BigInt(length),
  ]);
  for (const [start, end] of spans.sort(([a], [b]) => Number(a - b))) {
    const last = ranges.at(-1);
    if (!last || start > last[1] + GAP) ranges.push([start, end]);
    else if (end > last[1]) last[1] = end;
  }
  return ranges;
}
