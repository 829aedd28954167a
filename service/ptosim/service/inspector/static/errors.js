// The service words its errors for programs. This words them for someone who sees only the page.

const BY_REASON = {
  SESSION_NOT_FOUND: "That session has been deleted, has expired, or is not shared with you.",
  TILE_NOT_FOUND: "That tile is no longer there. Press Refresh.",
  CONTENTS_UNDEFINED: "The tile has undefined elements, which a .npy file cannot hold.",
};

const BY_RULE = { "allocation.hand-full": "That hand is full. Release one of its sixteen tiles." };

const BY_LIMIT = {
  max_body_bytes: "That is larger than the service takes in one piece.",
  max_commands: "The program is longer than the service takes.",
  max_dispatch_seconds: "That takes longer than the service allows.",
  max_memory_bytes: "The program writes more memory than the service allows a session.",
  max_owner_bytes: "Your sessions fill all the room that the service gives you. Delete some.",
  max_sessions: "You have as many sessions as the service allows. Delete some.",
  max_trace_operands: "The program does more than the service will trace at once.",
};

export function explain({ reason, rule, limit, field, message }) {
  const known = BY_REASON[reason] ?? BY_RULE[rule] ?? BY_LIMIT[limit];
  if (known || !field) return known ?? message;
  const [, row, column] = field.match(/^values(?:\[(\d+)\])(?:\[(\d+)\])?/) ?? [];
  const where = column ? `Row ${row}, column ${column}: ` : row ? `Row ${row} ` : "";
  const text = where + message.replace(`${field}: `, "");
  return `${text[0].toUpperCase()}${text.slice(1)}${/[.?]$/.test(text) ? "" : "."}`;
}
