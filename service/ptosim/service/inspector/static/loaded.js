// A program in place on a copy of a session, before its first step. Every Run begins from one.

import { newId } from "./api.js";
import { scratchFork, withFork } from "./scratch.js";

/** How long the run may take that finds the warnings and the pools' use. */
const SURVEY_SECONDS = 10;

/**
 * A program is its `assembly` or its `elf` file, with its `name`, how to `start`, and its `inputs`.
 * A whole one starts as "pes=4". A fragment starts as a dispatch's `pe`: "0" to "3", or "all".
 */
export const isWhole = ({ start }) => start.startsWith("pes=");

/** For a new session. A whole program's are those of `ptosim exec`. */
export const optionsFor = (program) =>
  isWhole(program) ? { allow: ["toolchain"], tile_lifetime: "last_use" } : {};

export const sameProgram = (a, b) =>
  ["assembly", "elf", "start", "inputs"].every((part) => a[part] === b[part]);

export function loadRequest(program) {
  const { assembly, elf, name, start, inputs: { call, gprs, files = [] } = {} } = program;
  const opened = files.filter(({ address }) => !address);
  return {
    ...(elf ? { program: elf } : { assembly }),
    ...(isWhole(program) ? { pes: Number(start.at(-1)), call } : { pe: start }),
    name,
    gprs,
    memory: files.filter(({ address }) => address).map(({ address, data }) => ({ address, data })),
    files: Object.fromEntries(opened.map(({ name, data }) => [name, data])),
  };
}

export class Loaded {
  /** One whole run's result, with its `warnings` and `pool_use`, or else its `error`. */
  survey = null;
  #lines;

  constructor(program, api, { symbols, code, warnings }) {
    Object.assign(this, { program, api, symbols, code, warnings });
    this.#lines = new Map(code.addresses.map((pc, index) => [pc, code.lines[index]]));
  }

  static async of(session, program) {
    const api = await scratchFork(session);
    return new Loaded(
      program,
      api,
      await api.post(":load", { ...loadRequest(program), with_code: true }),
    );
  }

  /** The text whose lines the service speaks of. */
  get text() {
    return this.code.listing ?? this.program.assembly;
  }

  lineOf = (pc) => this.#lines.get(pc);

  /** The first instruction of a line, or else of the next line that has one. */
  addressOf(line) {
    const { addresses, lines } = this.code;
    return addresses[lines.findIndex((each) => each >= line)];
  }

  /** The symbols that name bytes and no instruction. */
  get objects() {
    return this.symbols
      .filter(({ address, size }) => size && !this.#lines.has(address))
      .sort((a, b) => Number(a.address) - Number(b.address));
  }

  /** A race or a tile's last read shows only in one unbroken run, so that is made apart. */
  async explore() {
    const request = { warnings: true, pool_use: true, max_seconds: SURVEY_SECONDS };
    this.survey = await withFork(this.api, (fork) => fork.post(":resume", request, newId())).catch(
      (error) => ({ error }),
    );
  }
}
