// A link that carries a program: its text or file, its inputs, its breakpoints and its moment.

import { named, record } from "./address.js";
import { base64 } from "./api.js";
import { pick } from "./format.js";

/** Firefox opens no longer address. */
const LONGEST = 1_000_000;

export const OPTIONS = ["isa", "allow", "tile_names", "tile_lifetime", "memory_bytes"];

const through = (stream, bytes) => new Response(new Blob([bytes]).stream().pipeThrough(stream));

/** Without a program, it is a link to the session alone. */
export async function linkTo(session, program, steps) {
  const names = new URLSearchParams(session && { session: session.session_id });
  if (program) {
    const carried = JSON.stringify({ program, steps, options: session && pick(session, OPTIONS) });
    const packed = await base64(await through(new CompressionStream("deflate"), carried).blob());
    if (packed.length > LONGEST)
      throw new Error("The program and its inputs are too large for a link.");
    names.set("run", packed.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", ""));
  }
  return new URL(`#${names}`, location).href;
}

/** The `program` of the present address, if any, with its `steps` and its session's `options`. */
export async function carried() {
  const [packed, assembly, start] = ["run", "program", "pe"].map(named);
  if (!packed) return assembly && { program: { assembly, start: start ?? "0" } };
  try {
    const text = atob(packed.replaceAll("-", "+").replaceAll("_", "/"));
    const bytes = Uint8Array.from(text, (character) => character.charCodeAt(0));
    return await through(new DecompressionStream("deflate"), bytes).json();
  } catch {
    throw new Error("The program in this link cannot be read. Was the link cut short?");
  }
}

export const forgetCarried = () => record({ run: null, program: null, pe: null });
