// A finished run as a scenario file: the state before it, its program, and what came of it.

import { ask, base64 } from "./api.js";
import { explain } from "./errors.js";
import { PES, hex, holds, keyOf, pick } from "./format.js";
import { OPTIONS } from "./links.js";
import { isWhole, loadRequest } from "./loaded.js";
import { withFork } from "./scratch.js";
import { capture } from "./snapshot.js";
import { yaml } from "./yaml.js";

const LARGEST_OBJECT = 1 << 20;

const DESCRIPTOR = [
  "data_type",
  "layout",
  "valid_rows",
  "valid_columns",
  "rows",
  "columns",
  "capacity_bytes",
  "storage_kind",
  "predicate_basis",
  "location",
  "pe_mask",
];

const word = (bits) => (bits === null ? null : `0x${hex(bits)}`);
const elementsOf = (tile) => tile.elements.map((row) => row.map(word));
const alike = (a, b) => JSON.stringify(a) === JSON.stringify(b);
/** The n of `t#n`. */
const age = ([tile]) => Number(tile.name?.split("#")[1] ?? 0);

/** The file's text, and the service's objection if it does not pass it. */
export async function scenarioOf(run, session) {
  const { name, ...rest } = await (isWhole(run.program) ? ofWhole : ofFragment)(run);
  const text = yaml({ name, options: pick(session, OPTIONS), ...rest });
  return { text, objection: await objectionTo(text) };
}

const faultOf = ({ fault }) => (fault ? pick(fault, ["rule", "element"]) : "none");

/** It expects how the program ends, what it prints, and each object that it changes. */
async function ofWhole(run) {
  const { assembly, program, name, pes, call, gprs, memory, files } = loadRequest(run.program);
  const changed = [];
  for (const { name, address, size } of run.loaded.objects.filter(
    (each) => each.size <= LARGEST_OBJECT,
  )) {
    const read = async (api) => base64(await api.blob(`/memory?address=${address}&length=${size}`));
    const [before, data] = await Promise.all(run.forks.map(read));
    if (data !== before) changed.push({ address: name, data });
  }
  const start = await capture(run.loaded.api, []);
  return {
    name,
    launch: { pes, call },
    given: {
      tiles: givenTiles(start),
      gprs,
      memory,
      files: Object.entries(files).map(([name, data]) => ({ name, data })),
    },
    assembly,
    program,
    expect: {
      ...pick(run, ["outcome", "exit_status", "stdout"]),
      memory: changed,
      fault: faultOf(run),
    },
  };
}

/** A scenario dispatches a fragment, so a dispatch says which memory and tiles it has to hold. */
async function ofFragment(run) {
  const { assembly, start: pe } = run.program;
  const { bundles, flags } = await withFork(run.loaded.api, async (fork) => {
    await fork.delete("/program");
    return fork.post(":dispatch", { assembly, pe, trace: true });
  });
  const runs = bundles.flatMap(({ trace }) => trace.runs);
  const accesses = runs.flatMap((each) => each.accesses);
  const stores = accesses.filter(({ kind }) => kind === "store");
  const wrote = new Set(runs.flatMap((each) => each.destinations).map(({ tile }) => keyOf(tile)));
  const [before, after] = [await capture(run.loaded.api, accesses), await capture(run.api, stores)];
  const pes = pe === "all" ? PES : [Number(pe)];
  const operations = new Set(
    [...bundles, run.fault].map((each) => each?.operation).filter(Boolean),
  );
  return {
    name: [...operations].slice(0, 8).join(", "),
    pe: pe === "all" ? pe : pes[0],
    given: {
      tiles: givenTiles(before),
      gprs: givenGprs(before.gprs),
      memory: await memoryOf(before),
    },
    assembly,
    expect: {
      tiles: [...wrote].flatMap((key) => expectedTile(key, after.tiles.get(key), pes)),
      gprs: expectedGprs(after.gprs, pe),
      memory: await memoryOf(after),
      flags,
      fault: faultOf(run),
    },
  };
}

/** Oldest first, so that each tile gets its relative name back. */
const givenTiles = ({ tiles }) =>
  [...tiles.values()].sort((a, b) => age(b) - age(a)).flatMap(givenTile);

async function objectionTo(text) {
  try {
    const [{ failures, fault }] = (await ask("v1/runs", new Blob([text]))).scenarios;
    const reasons = failures.slice(0, 2).map(({ field, message }) => `${field}: ${message}.`);
    return failures.length ? ["It does not pass.", ...reasons, fault?.message].join(" ") : null;
  } catch (error) {
    // A field that is refused is one of the file's, so its name helps.
    return `It could not be checked. ${error.field ? error.message : explain(error)}`;
  }
}

/** The tile as the first PE of its mask holds it, then each fragment that differs from that. */
function givenTile(fragments) {
  const given = (pe) => ({
    ...pick(fragments[pe], ["index", "shared_id", ...DESCRIPTOR, "feature_map"]),
    elements: elementsOf(fragments[pe]),
  });
  const [first = 0, ...others] = PES.filter((pe) => holds(fragments[pe], pe));
  const differing = others.filter((pe) => !alike(given(pe), given(first)));
  return [given(first), ...differing.map((pe) => ({ pe, ...given(pe) }))];
}

function expectedTile(key, fragments, runners) {
  if (!fragments) return [];
  const pes = runners.length > 1 ? runners.filter((pe) => holds(fragments[pe], pe)) : runners;
  const expected = (pe) => ({
    ...pick(fragments[pe], ["data_type", "layout"]),
    elements: elementsOf(fragments[pe]),
  });
  const same = pes.every((pe) => alike(expected(pe), expected(pes[0])));
  return pes
    .slice(0, same ? 1 : undefined)
    .map((pe) => ({ tile: fragments[pe].name ?? key, pe: pe || null, ...expected(pe) }));
}

/** Those that are not zero: one value where the PEs agree, and else one each. */
function givenGprs(byPe) {
  return Object.fromEntries(
    Object.keys(byPe[0]).map((name) => {
      const values = byPe.map((gprs) => word(gprs[name]));
      return [name, new Set(values).size > 1 ? values : byPe[0][name] ? values[0] : null];
    }),
  );
}

/** Zeros too, so that any change fails. An expectation of one value is of PE0 alone. */
function expectedGprs(byPe, runner) {
  const names = Object.keys(byPe[0]).filter((name) => name !== "zero");
  const expected = (name) =>
    runner === "0" ? word(byPe[0][name]) : byPe.map((gprs) => word(gprs[name]));
  return Object.fromEntries(names.map((name) => [name, expected(name)]));
}

const memoryOf = ({ memory }) =>
  Promise.all(
    memory.map(async ({ address, data }) => ({ address: word(address), data: await base64(data) })),
  );
