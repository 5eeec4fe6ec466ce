// Calls the public routes.

import { queryString } from "./address.js";
import { currentKey } from "./key.js";

export class ApiError extends Error {
  constructor({ status, code, detail }) {
    super(detail);
    Object.assign(this, { status, code });
  }
}

/** Bound to one collection, so a write that is still waiting cannot land in the next one picked. */
export function connect(collection, key) {
  const send = (method, path, { query, ...options }) =>
    request(
      method,
      `${path}?${queryString({ collection, ...query })}`,
      key ?? currentKey(),
      options,
    );
  return {
    get: (path, query, signal) => send("GET", path, { query, signal }),
    post: (path, body, signal) => send("POST", path, { body, signal }),
    patch: (path, body) => send("PATCH", path, { body }),
    delete: (path) => send("DELETE", path, {}),
  };
}

/** Slashes are escaped too, or the browser would resolve an id's `..` segments. */
export function pathTo(route, id) {
  return `${route}/${encodeURIComponent(id)}`;
}

async function request(method, url, key, { body, signal }) {
  const headers = new Headers(key ? { Authorization: `Bearer ${key}` } : {});
  if (body) headers.set("Content-Type", "application/json");
  let response, text;
  try {
    response = await fetch(url, { method, headers, signal, body: body && JSON.stringify(body) });
    text = await response.text();
  } catch {
    signal?.throwIfAborted();
    throw new ApiError({ code: "unreachable", detail: "The server did not answer." });
  }
  const type = response.headers.get("Content-Type") ?? "";
  if (type.startsWith("application/problem+json")) throw new ApiError(JSON.parse(text));
  if (response.ok && type.startsWith("application/json")) return parseExactly(text);
  const detail = `Something other than Linkwise answered, with HTTP status ${response.status}.`;
  throw new ApiError({ status: response.status, code: "unreachable", detail });
}

/** Metadata may hold 64-bit integers, which a plain parse would round. */
export function parseExactly(text) {
  if (!JSON.rawJSON || !/[:,[]-?\d{16}/.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_, value, { source }) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) ? JSON.rawJSON(source) : value,
  );
}
