// The forks that runs are made in. They are the tab's own, and go once no run needs them.

import { sessionApi } from "./api.js";

const NAME = "Scratch copy of the inspector";
/** For those of a tab that ended without a chance to delete them. */
const IDLE_SECONDS = 24 * 60 * 60;

const forks = new Set();

export const isScratch = (session) => session.name === NAME;

/** A fork inherits its name and expiry, so only the first of a line needs them set. */
export async function scratchFork(source) {
  const session = await source.post(":fork");
  const fork = sessionApi(session.session_id);
  forks.add(fork);
  if (!isScratch(session)) {
    await fork.post(":update", { name: NAME });
    await fork.put("/expiry", { idle_seconds: IDLE_SECONDS });
  }
  return fork;
}

/** Delete all but these. One that cannot be reached now is tried again the next time. */
export const sweep = (needed = []) =>
  Promise.all(
    [...forks]
      .filter((fork) => !needed.includes(fork))
      .map(async (fork) => (await fork.abandon()) && forks.delete(fork)),
  );

addEventListener("pagehide", ({ persisted }) => persisted || sweep());
