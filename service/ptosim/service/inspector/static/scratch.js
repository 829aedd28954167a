// The forks that runs are made in. They are the tab's own, and go once no run needs them.

import { newId, sessionApi } from "./api.js";

const NAME = "Scratch copy of the inspector";
/** For those of a tab that ended without a chance to delete them. */
const IDLE_SECONDS = 24 * 60 * 60;

const forks = new Set();
const busy = new Set();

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

/** Do some work on a fork of a scratch fork, which is then deleted. No sweep waits for it. */
export async function withFork(source, work) {
  const fork = sessionApi((await source.post(":fork", {}, newId())).session_id);
  busy.add(fork);
  try {
    return await work(fork);
  } finally {
    if (!(await fork.abandon())) forks.add(fork);
    busy.delete(fork);
  }
}

/** Delete all but these. One that cannot be reached now is tried again the next time. */
export const sweep = (needed = []) =>
  Promise.all(
    [...forks]
      .filter((fork) => !needed.includes(fork))
      .map(async (fork) => (await fork.abandon()) && forks.delete(fork)),
  );

addEventListener("pagehide", ({ persisted }) => {
  if (!persisted) for (const fork of [...forks, ...busy]) fork.abandon();
});
