// A program's run, up to some point. It never changes, nor changes the session that it began from:
// going on makes another Run in another fork. Runs repeat exactly, so any earlier point is reached
// by advancing from `first` again.

import { newId } from "./api.js";
import { isShared, keyOf, shapeOf } from "./format.js";
import { Loaded, isWhole, loadRequest } from "./loaded.js";
import { scratchFork } from "./scratch.js";

export const MOST_LISTED = 100;
const COUNTERS = { instruction: "steps", block: "blocks" };
const TIME_LIMITS = ["max_seconds", "max_dispatch_seconds"];

export const hasEnded = ({ state }) => state === "exited" || state === "returned";

/** A bundle's `steps` are those of the run once it had committed. */
const listed = ({ trace, ...bundle }) => ({
  ...bundle,
  ...trace,
  read: [...new Set([...bundle.sources.map(String), ...bundle.shared_sources.map(sharedKey)])],
  wrote: [...bundle.destinations.map(String), ...bundle.shared_destinations.map(sharedKey)],
});

const sharedKey = (shared_id) => keyOf({ shared_id });

export class Run {
  loaded;
  /** The state now, as a session's API. */
  api;
  /** The same run before its first step. */
  first = this;
  /** As the service last gave them. */
  outcome;
  limit;
  exit_status;
  fault = null;
  pes = [];
  /** From the start. */
  stdout = "";
  warnings = [];
  /** What the last advance aimed at, and the steps after which its work counts as new. */
  goal = {};
  since = 0;
  /** For each PE that was started, its last bundles. */
  bundles = {};
  /** Under this, the service keeps the run once however often it is asked. */
  #id = newId();

  constructor(fields) {
    Object.assign(this, fields);
    Object.freeze(this);
  }

  static async begin(session, program) {
    const loaded = await Loaded.of(session, program);
    const { outcome, limit, pes } = await loaded.api.post(":resume", { max_steps: 0 });
    return new Run({ loaded, api: loaded.api, outcome, limit, pes });
  }

  get program() {
    return this.loaded.program;
  }

  get forks() {
    return [this.loaded.api, this.api];
  }

  get steps() {
    return this.pes.reduce((sum, each) => sum + each.steps, 0);
  }

  get paused() {
    return this.outcome === "stopped" || ["max_steps", ...TIME_LIMITS].includes(this.limit);
  }

  /** Whether one PE runs alone, so that its results stand for all four. */
  get solo() {
    return this.pes.length === 1;
  }

  standing(pe) {
    return this.pes.find((each) => each.pe === pe);
  }

  /**
   * The run at a goal, or at its end. A goal has `breakpoints`; or the `steps` of all PEs; or a
   * `pe`, a `unit` and, unless that is a bundle, the PE's `count` of them since the start.
   * `goesOn` is shown the run about once a second, and may end it there.
   */
  async advance(goal, goesOn) {
    let run = new Run({ ...this, api: await scratchFork(this.api), goal, since: this.steps });
    do {
      const request = { ...run.#bounds(), max_seconds: 1, recent: MOST_LISTED };
      run = run.#after(await run.api.post(":resume", request));
    } while (TIME_LIMITS.includes(run.limit) && goesOn(run));
    return run;
  }

  /** The run at a goal that may lie in the past. Only its very last step counts as new. */
  async seek(goal, goesOn) {
    const run = await (goal.steps >= this.steps && this.paused ? this : this.first).advance(
      goal,
      goesOn,
    );
    return new Run({ ...run, since: run.steps - 1 });
  }

  /** The goal that lies one unit ahead of a PE. */
  ahead(pe, unit) {
    return { pe, unit, count: this.standing(pe)[COUNTERS[unit]] + 1 };
  }

  /** The run as it was when a PE last committed a bundle, opened a block or ran an instruction. */
  async back(pe, unit, goesOn) {
    if (unit === "bundle") {
      const last = this.bundlesOf(pe).findLast(({ steps }) => steps < this.steps);
      return this.seek({ pe, steps: last?.steps ?? 0 }, goesOn);
    }
    const count = this.standing(pe)[COUNTERS[unit]];
    const to = (count) => this.seek({ pe, unit, count: Math.max(0, count) }, goesOn);
    const justThere = this.outcome === "stopped" && this.goal.unit === unit && this.goal.pe === pe;
    const opening = unit === "block" && !justThere && (await to(count));
    return opening?.steps < this.steps ? opening : to(count - 1);
  }

  #bounds() {
    const { breakpoints, steps, pe, unit, count } = this.goal;
    if (!unit) return { breakpoints, max_steps: steps == null ? null : steps - this.steps };
    return {
      pe,
      step: unit,
      count: unit === "bundle" ? 1 : count - this.standing(pe)[COUNTERS[unit]],
    };
  }

  #after({ outcome, limit, exit_status, fault, pes, stdout, warnings, recent }) {
    const joined = ({ pe, bundles }) => [
      pe,
      [...(this.bundles[pe] ?? []), ...bundles.map(listed)].slice(-MOST_LISTED),
    ];
    return new Run({
      ...this,
      ...{ outcome, limit, exit_status, fault, pes },
      stdout: this.stdout + stdout,
      warnings: tallied([...this.warnings, ...warnings]),
      bundles: Object.fromEntries(recent.map(joined)),
    });
  }

  /** Have the program change a session for good. Of a fragment, only the results stay. */
  async applyTo(session) {
    let [calls, result] = [0];
    const id = () => `${this.#id}-${calls++}`;
    await session.post(":load", loadRequest(this.program), id());
    do result = await session.post(":resume", {}, id());
    while (TIME_LIMITS.includes(result.limit) && result.pes.some(this.#isBehind));
    if (!isWhole(this.program)) await session.delete("/program", id());
  }

  #isBehind = ({ pe, steps }) => steps < this.standing(pe).steps;

  bundlesOf(pe) {
    return this.bundles[this.solo ? this.pes[0].pe : pe] ?? [];
  }

  /** The keys of the tiles that the last advance wrote on a PE, unless it did too much to tell. */
  changed(pe) {
    const recent = this.bundlesOf(pe).filter(({ steps }) => steps > this.since);
    return new Set(recent.length < MOST_LISTED ? recent.flatMap(({ wrote }) => wrote) : []);
  }

  /** The last listed bundle to write a key, as a PE sees it. Any PE may write a Shared tile. */
  #writer(key, pe) {
    const others = isShared(key) ? Object.values(this.bundles).flat() : [];
    const writers = [...others, ...this.bundlesOf(pe)].filter(({ wrote }) => wrote.includes(key));
    return writers.sort((a, b) => a.steps - b.steps).at(-1);
  }

  /** Whether no bundle has written a key from this step on. */
  untouched(key, pe, since) {
    return !(this.#writer(key, pe)?.steps >= since);
  }

  /** How one PE made what a tile now holds: its sources, and its origins if there are any. */
  making(key, pe, tiles) {
    const bundle = key && this.#writer(key, pe);
    const run = bundle?.runs.find((each) => each.pe === pe);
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
        intact: whole(tile) && this.untouched(keyOf(tile), pe, bundle.steps),
      })),
    };
  }

  /** Those of the whole run as far as they are known, in the order of their lines. */
  get allWarnings() {
    const { warnings, survey, lineOf } = this.loaded;
    const places = [...warnings, ...this.warnings, ...(survey?.warnings ?? [])].map((each) => [
      placeOf(each),
      { ...each, line: lineOf(each.pc) ?? each.line },
    ]);
    return [...new Map(places).values()].sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  }
}

const placeOf = ({ id, pc }) => `${id} ${pc}`;

function tallied(warnings) {
  const places = new Map();
  for (const each of warnings) {
    const known = places.get(placeOf(each));
    places.set(placeOf(each), known ? { ...known, count: known.count + each.count } : each);
  }
  return [...places.values()];
}
