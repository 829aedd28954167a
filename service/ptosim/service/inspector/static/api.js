// The service's REST API. The token lives as long as the tab, and travels only in a header.

export const token = {
  get: () => sessionStorage.getItem("token"),
  set: (value) => sessionStorage.setItem("token", value),
  forget: () => sessionStorage.removeItem("token"),
};

/** A refused call, with the fields of the API's Error. */
export class Refusal extends Error {
  constructor(status, error) {
    super(error.message);
    Object.assign(this, error, { status });
  }
}

const RETRY_MILLISECONDS = [100, 400];
/** The statuses that leave open whether a call was applied. */
const UNANSWERED = [502, 503, 504];

/** The last change, if it was never answered. Asked for again, it goes under the same id. */
let doubtful = null;

/** Plain HTTP has no `crypto.randomUUID`. */
export const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Paths are relative, so that the page also works under a proxy's prefix. */
function send(method, path, { body, id, keepalive }) {
  const headers = {
    "Content-Type": body instanceof Blob ? "application/octet-stream" : "application/json",
    ...(token.get() && { Authorization: `Bearer ${token.get()}` }),
    ...(id && { "Idempotency-Key": id }),
  };
  return fetch(path, { method, headers, body, keepalive, cache: "no-store" }).catch(() => null);
}

/** The service's reply, or null if none came however often it was asked. */
async function insist(...request) {
  for (const pause of [0, ...RETRY_MILLISECONDS]) {
    if (pause) await new Promise((resume) => setTimeout(resume, pause));
    const response = await send(...request);
    const body = await response?.blob().catch(() => null);
    if (body && !UNANSWERED.includes(response.status)) return { response, body };
  }
  return null;
}

async function accepted({ response: { ok, status, statusText }, body }) {
  if (ok) return body;
  const fromProxy = { message: `The server answered ${status} ${statusText}.` };
  throw new Refusal(status, await json(body).catch(() => fromProxy));
}

const json = async (blob) => JSON.parse(await blob.text());

/** A call that changes nothing, and its reply as bytes. */
export async function blob(path, body) {
  const reply = await insist(body ? "POST" : "GET", path, { body });
  if (!reply) throw new Error("The service cannot be reached.");
  return accepted(reply);
}

export const ask = async (path, body) => json(await blob(path, body));

/** A call that changes something. Its request id, if need be a new one, has it applied once. */
export async function change(method, path, fields, id) {
  const file = fields instanceof File;
  const body = file ? fields : JSON.stringify(fields);
  const what = `${method} ${path} ${file ? [fields.name, fields.size, fields.lastModified] : body}`;
  if (!id && doubtful?.what !== what) doubtful = { what, id: newId() };
  const reply = await insist(method, path, { body, id: id ?? doubtful.id });
  if (!reply) {
    throw new Error("The service cannot be reached. Try again: nothing will be done twice.");
  }
  if (!id) doubtful = null;
  return json(await accepted(reply));
}

/** One session's calls. A path goes after the session's own. */
export function sessionApi(id) {
  const base = `v1/sessions/${encodeURIComponent(id)}`;
  return {
    id,
    get: (path = "") => ask(base + path),
    ask: (path, fields) => ask(base + path, JSON.stringify(fields)),
    blob: (path) => blob(base + path),
    post: (path, fields = {}, id) => change("POST", base + path, fields, id),
    put: (path, fields) => change("PUT", base + path, fields),
    delete: (path = "", id) => change("DELETE", base + path, undefined, id),
    /** Delete it with one try, which outlives the page, and say whether that was answered. */
    abandon: async () => Boolean(await send("DELETE", base, { id: newId(), keepalive: true })),
  };
}

export async function listSessions() {
  const sessions = [];
  let after = "";
  do {
    const page = await ask(`v1/sessions?page_token=${encodeURIComponent(after)}`);
    sessions.push(...page.sessions);
    after = page.next_page_token;
  } while (after);
  return sessions;
}

export const createSession = (options = {}) => change("POST", "v1/sessions", options);

export const decode = (fields) => ask("v1/arrays:decode", JSON.stringify(fields));

/** Bytes as they travel in JSON. */
export const base64 = (bytes) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(bytes);
  });
