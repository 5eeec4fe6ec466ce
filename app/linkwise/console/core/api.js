// Calls the public routes.

import { queryString } from "./address.js";
import { currentKey } from "./key.js";

const PATIENCE_SECONDS = 60;
const SAFE_ADDRESS_LENGTH = 8000;

export class ApiError extends Error {
  /** A refused verdict tells which one is `standing`. */
  constructor({ status, code, detail, standing }) {
    super(detail);
    Object.assign(this, { status, code, standing });
  }
}

/**
 * Bound to one collection and key, so a write that is still waiting cannot land in the next one
 * picked. A request fails after `seconds`. A body is sent as JSON, unless it is a form.
 */
export function connect(collection, { key = currentKey(), seconds = PATIENCE_SECONDS } = {}) {
  const send = (method, path, { query, ...options }) =>
    request(method, `${path}?${queryString({ collection, ...query })}`, {
      key,
      seconds,
      ...options,
    });
  return {
    get: (path, query, signal) => send("GET", path, { query, signal }),
    post: (path, body, signal) => send("POST", path, { body, signal }),
    /** The console's searches are no reader's, so they stay out of the query log. */
    search: (body, signal) => send("POST", "search", { body: { ...body, log: false }, signal }),
    upload: (path, form, query) => send("POST", path, { body: form, query }),
    put: (path, body) => send("PUT", path, { body }),
    patch: (path, body) => send("PATCH", path, { body }),
    delete: (path, query) => send("DELETE", path, { query }),
  };
}

/** Not `crypto.randomUUID`, which is absent where the console is served over plain HTTP. */
export const randomId = () => crypto.getRandomValues(new BigUint64Array(2)).join("-");

/** Slashes are escaped too, or the browser would resolve an id's `..` segments. */
export function pathTo(route, id) {
  return `${route}/${encodeURIComponent(id)}`;
}

async function request(method, url, { key, seconds, body, signal }) {
  const headers = new Headers(key ? { Authorization: `Bearer ${key}` } : {});
  if (body && !(body instanceof FormData)) {
    headers.set("Content-Type", "application/json");
    body = JSON.stringify(body);
  }
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), seconds * 1000);
  let response, text;
  try {
    const either = AbortSignal.any([timeout.signal, signal].filter(Boolean));
    response = await fetch(url, { method, headers, body, signal: either });
    text = await response.text();
  } catch {
    signal?.throwIfAborted();
    const within = timeout.signal.aborted ? ` within ${seconds} seconds` : "";
    throw noReply(url, undefined, `The server did not answer${within}.`);
  } finally {
    clearTimeout(timer);
  }
  const { status } = response;
  const type = response.headers.get("Content-Type") ?? "";
  if (type.startsWith("application/problem+json")) throw new ApiError(JSON.parse(text));
  if (status === 204) return null;
  if (response.ok && type.startsWith("application/json")) return parseExactly(text);
  throw noReply(url, status, `Something other than Linkwise answered, with HTTP status ${status}.`);
}

/** What is too large is turned away before Linkwise sees it, which is no outage. */
function noReply(url, status, detail) {
  if (status === 413) {
    const cause = "A proxy in front of Linkwise does not take this much in one request.";
    return new ApiError({ status, code: "too_large", detail: cause });
  }
  if (url.length > SAFE_ADDRESS_LENGTH) {
    const cause = `The filter or id makes an address of ${url.length} characters. Shorten it.`;
    return new ApiError({ status: 414, code: "too_large", detail: cause });
  }
  return new ApiError({ status, code: "unreachable", detail });
}

/** Metadata may hold 64-bit integers, which a plain parse would round. */
export function parseExactly(text) {
  if (!JSON.rawJSON || !/(^|[:,[])\s*-?\d{16}/.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_, value, { source }) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) ? JSON.rawJSON(source) : value,
  );
}
