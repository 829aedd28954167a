// The names that a request's fields may take, from the API's own schema.

import { ask } from "./api.js";

export const TILE_CHOICES = "/v1/sessions/{session_id}/tiles";

let paths;

/** By field, for the POST at a path. */
export async function choices(path) {
  paths ??= (await ask("openapi.json")).paths;
  const { properties } = paths[path].post.requestBody.content["application/json"].schema;
  const names = (schema) => schema && (schema.enum ?? names(schema.anyOf?.[0] ?? schema.items));
  return Object.fromEntries(
    Object.entries(properties).map(([field, each]) => [field, names(each)]),
  );
}
