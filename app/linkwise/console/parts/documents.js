// Documents as they appear in lists.

import { addressOf } from "../core/address.js";
import { el } from "../core/dom.js";
import { count, metadataText, shortened } from "../core/format.js";
import { bar } from "./controls.js";
import { note } from "./layout.js";

export function documentLink(id, title) {
  return el("a.document-link", { href: addressOf("document", { id }) }, titleOf(id, title));
}

export function titleOf(id, title) {
  return shortened(title?.trim() || id, 200);
}

/** The title, and under it the id if that says something more. */
export function documentName(id, title) {
  return el("div.name", documentLink(id, title), titleOf(id, title) !== id && el("span.id", id));
}

/** The same without the link, for use inside a button. */
export function titleAndId(id, title) {
  return el(
    "span.name",
    el("bdi.title", titleOf(id, title)),
    titleOf(id, title) !== id && el("span.id", id),
  );
}

export function scoreBar(share, text = share.toFixed(2)) {
  return el("span.score", el("span", text), bar(share));
}

export function scoredRow({ id, title, score }) {
  return el("div.line", documentName(id, title), scoreBar(score));
}

/** `linkwise import` marks its documents with a field that says nothing to a reader. */
export const isWorthShowing = (field) => field !== "_import";

/** Each field leads to the documents that share its value. */
export function metadataChips(metadata, { most, q }) {
  const chips = Object.entries(metadata)
    .filter(([field]) => isWorthShowing(field))
    .flatMap(([field, value]) => [value].flat().map((each) => [field, each]))
    .slice(0, most)
    .map(([field, value]) => {
      const text = metadataText(value);
      const label = [el("span.muted", field), el("span", shortened(text, 80))];
      if (/^[[{]/.test(JSON.stringify(value)) || text.length > 200) return el("span.chip", label);
      const href = addressOf("search", { q, filter: JSON.stringify({ [field]: value }) });
      return el("a.chip", { href, title: "Search among documents with this value" }, label);
    });
  return chips.length > 0 && el("div.chips", chips);
}

export function pendingNote({ pending }) {
  return pending > 0 && note(`Still being indexed, and left out: ${count(pending, "document")}.`);
}
