// A program's run, up to some point. It never changes, nor changes the session that it began from:
// going on makes another Run in another fork. So a run is taken back by forgetting it, and any
// earlier point is reached by advancing from `start` again.

import { keyOf, shapeOf } from "./format.js";
import { scratchFork } from "./scratch.js";

const keys = (bundle, side) => [
  ...new Set(bundle.trace.runs.flatMap((run) => run[side].map(({ tile }) => keyOf(tile)))),
];

export const sameProgram = (a, b) => a.assembly === b.assembly && a.pe === b.pe;

export class Run {
  /** The `assembly`, and the `pe` that runs it. */
  program;
  /** The state before the program, and the state now, each as a session's API. */
  start;
  api;
  /** The bundles that have committed, each with its trace and the keys that it `read` and `wrote`. */
  bundles = [];
  /** The keys that the last advance wrote, and whether that advance was a step. */
  changed = new Set();
  stepped = false;
  fault = null;
  /** The Shared tile for want of which the run stopped, if it did. */
  waiting = null;
  /** The command to go on from, or null once the run is over. */
  next = 0;
  /** For each key, the index of the last bundle that wrote it. */
  #writers;

  constructor(fields) {
    Object.assign(this, fields);
    this.#writers = new Map(
      this.bundles.flatMap((bundle, index) => bundle.wrote.map((key) => [key, index])),
    );
    Object.freeze(this);
  }

  static async begin(session, program) {
    const start = await scratchFork(session);
    await start.delete("/bundle"); // one that a client left open is no part of this program
    return new Run({ program, start, api: start });
  }

  get forks() {
    return [this.start, this.api];
  }

  get paused() {
    return this.next !== null;
  }

  /** The run after this many more bundles, or after all that are left. */
  async advance(max_bundles) {
    const api = await scratchFork(this.api);
    const request = { ...this.program, first_command: this.next, max_bundles };
    const result = await api.post(":dispatch", { ...request, origins: true }).catch((error) => {
      if (error.limit !== "max_trace_origins") throw error;
      return api.post(":dispatch", { ...request, trace: true });
    });
    const bundles = result.bundles.map((bundle) => ({
      ...bundle,
      read: keys(bundle, "sources"),
      wrote: keys(bundle, "destinations"),
    }));
    return new Run({
      ...this,
      api,
      bundles: this.bundles.concat(bundles),
      changed: new Set(bundles.flatMap((bundle) => bundle.wrote)),
      stepped: Boolean(max_bundles),
      fault: result.fault ?? null,
      waiting: result.waiting ?? null,
      next: result.next_command ?? null,
    });
  }

  /** Have the program change a session for good. */
  async applyTo(session) {
    if ((await session.get("/bundle")).bundle) await session.delete("/bundle");
    await session.post(":dispatch", this.program);
  }

  get wrote() {
    return [...this.#writers.keys()];
  }

  /** Whether a key still holds the tile that it held before the bundle with this index. */
  untouched(key, since = 0) {
    return !(this.#writers.get(key) >= since);
  }

  /** How one PE made what a tile now holds: its sources, and its origins if there are any. */
  making(key, pe, tiles) {
    const index = this.#writers.get(key);
    const run = this.bundles[index]?.trace.runs.find((each) => each.pe === pe);
    if (!run) return null;
    // A view, or one writer's part of an assembled tile, has coordinates of its own.
    const whole = (tile) =>
      tiles.has(keyOf(tile)) && shapeOf(tiles.get(keyOf(tile))) === shapeOf(tile);
    const first = run.destinations[0].tile;
    return {
      origins: keyOf(first) === key && whole(first) ? run.origins : null,
      sources: run.sources.map(({ role, tile }) => ({
        role,
        tile,
        key: keyOf(tile),
        intact: whole(tile) && this.untouched(keyOf(tile), index),
      })),
    };
  }
}
