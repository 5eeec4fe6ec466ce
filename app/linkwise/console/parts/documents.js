// Documents as they appear in lists.

import { addressOf } from "../core/address.js";
import { el } from "../core/dom.js";
import { filterText, isScalar, withCondition } from "../core/filters.js";
import { count, metadataText, shortened } from "../core/format.js";
import { bar } from "./controls.js";
import { note } from "./layout.js";

/** `where` may hold the `section` to open it at, and the words to `mark`. */
export function documentLink(id, title, where) {
  const href = addressOf("document", { id, ...where });
  return el("a.document-link", { href }, titleOf(id, title));
}

export function titleOf(id, title) {
  return shortened(title?.trim() || id, 200);
}

/** The title, and under it the id if that says something more. */
export function documentName(id, title, where) {
  return el(
    "div.name",
    documentLink(id, title, where),
    titleOf(id, title) !== id && el("span.id", id),
  );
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

/** `linkwise import` marks its documents with fields that say nothing to a reader. */
export const isWorthShowing = (field) => !field.startsWith("_import");

/** Each value narrows a search, whose `options` and `filter` stay. */
export function metadataChips(metadata, { most, options, filter = {} }) {
  const chips = Object.entries(metadata)
    .filter(([field]) => isWorthShowing(field) && field !== "url")
    .flatMap(([field, value]) => [value].flat().map((each) => [field, each]))
    .slice(0, most)
    .map(([field, value]) => {
      const text = metadataText(value);
      const label = [el("span.muted", field), el("span", shortened(text, 80))];
      if (!isScalar(value) || text.length > 200) return el("span.chip", label);
      const narrowed = filterText(withCondition(filter, field, "$in", value));
      const href = addressOf("search", { ...options, filter: narrowed });
      return el("a.chip", { href, title: "Search among documents with this value" }, label);
    });
  return chips.length > 0 && el("div.chips", chips);
}

/** Where a document is published, if it says so. */
export function publishedAt({ id, metadata }) {
  return [metadata.url, id].find((each) => typeof each === "string" && /^https?:\/\//i.test(each));
}

export function pendingNote({ pending }) {
  return pending > 0 && note(`Still being indexed, and left out: ${count(pending, "document")}.`);
}
