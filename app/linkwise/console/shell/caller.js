// Whose key is in use, and what it allows, from the reply of `/whoami`.

import { el } from "../core/dom.js";
import { dateAndTime } from "../core/format.js";

const KINDS = { api_key: "API key", read_key: "Read key", anonymous: "No key needed" };
export const ROLES = {
  read: "Read",
  review: "Read and give verdicts",
  write: "Read and write",
};

export const callerName = (caller) => caller.name ?? KINDS[caller.kind];

export function callerDetails(caller) {
  const rows = [
    ["In use", callerName(caller)],
    ["May", `${ROLES[caller.role]}${caller.manages_keys ? ", and manage keys" : ""}`],
    ["Collections", caller.collections?.join(", ") ?? "All"],
    caller.filter && ["Documents", el("code", JSON.stringify(caller.filter))],
    caller.fields && ["Metadata", caller.fields.join(", ") || "None"],
    caller.expires_at && ["Until", dateAndTime(caller.expires_at)],
  ];
  return el(
    "dl.facts",
    rows.filter(Boolean).map(([label, value]) => [el("dt", label), el("dd", value)]),
  );
}
