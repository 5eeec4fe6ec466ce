// Search as you type. With no query, the collection's documents in order of id.

import { rememberInAddress } from "../core/address.js";
import { debounced, el } from "../core/dom.js";
import { count, shortened } from "../core/format.js";
import { segmented } from "../parts/controls.js";
import { documentName, metadataChips, pendingNote } from "../parts/documents.js";
import { filterField } from "../parts/filter-field.js";
import { icon } from "../parts/icons.js";
import { card, pageHeader } from "../parts/layout.js";
import { pagedList } from "../parts/paged-list.js";
import { Region } from "../parts/region.js";
import { notice } from "../parts/states.js";

const PAGE = 20;
const MODES = [
  ["", "Balanced"],
  ["0", "Words"],
  ["1", "Meaning"],
];

export function searchView({ api, collection, params, signal }) {
  const options = { alpha: params.get("alpha") ?? "", filter: params.get("filter") };
  const input = el("input", {
    id: "query",
    type: "search",
    value: params.get("q"),
    dir: "auto",
    autocomplete: "off",
    "aria-label": "Search",
    "data-first-focus": true,
    placeholder: `Search ${count(collection.documents, "document")}`,
  });
  const results = new Region(signal, (attempt) => {
    const q = input.value.trim().toWellFormed();
    rememberInAddress({ q, alpha: options.alpha });
    return q ? found(api, { q, ...options }, attempt) : listed(api, options.filter, attempt);
  });
  const set = (name) => (value) => {
    options[name] = value;
    results.load();
  };
  input.addEventListener("input", debounced(results.load, 150, signal));
  results.load();

  return el(
    "div.page.narrow",
    { onkeydown: moveThroughResults },
    pageHeader("Search", "Open a document to see its links, and the links that it lacks."),
    el("label.field.large", icon("search"), input),
    el(
      "div.toolbar",
      segmented("Match by", MODES, options.alpha, set("alpha")),
      filterField(options.filter, set("filter")),
    ),
    results.node,
  );
}

async function found(api, query, signal) {
  const fetchReply = (offset) => api.get("search", { ...query, offset, limit: PAGE }, signal);
  const reply = await fetchReply(0);
  if (!reply.results.length) {
    const advice = query.filter ? "Try other words, or clear the filter." : "Try other words.";
    return notice("Nothing matches", advice, pendingNote(reply));
  }
  const list = pagedList({
    first: reply.results,
    size: PAGE,
    row: (hit) => result(hit, withWordsMarked(hit.snippet, query.q), query.q),
    fetchPage: async (shown) => (await fetchReply(shown)).results,
  });
  return card("Results", null, list, pendingNote(reply));
}

async function listed(api, filter, signal) {
  const fetchPage = async (_, last) =>
    (await api.get("documents", { filter, after: last?.id, limit: PAGE }, signal)).results;
  const first = await fetchPage();
  if (!first.length) return notice("No document passes the filter", "Change it, or clear it.");
  const row = (stored) => result(stored, shortened(stored.text, 240));
  return card("Documents", null, pagedList({ first, size: PAGE, row, fetchPage }));
}

function result({ id, title, metadata }, snippet, q) {
  return el(
    "article.result",
    el("div.line", documentName(id, title), metadataChips(metadata, { most: 2, q })),
    el("p.snippet", { dir: "auto" }, snippet),
  );
}

/** Stresses the snippet's words that begin like one of the query's, which catches most endings. */
function withWordsMarked(snippet, query) {
  const words = new Intl.Segmenter(undefined, { granularity: "word" });
  const asked = [...words.segment(query.toLowerCase())].filter((part) => part.isWordLike);
  const matches = (word) =>
    asked.some(({ segment }) => (segment.length > 3 ? word.startsWith(segment) : word === segment));
  return [...words.segment(snippet)].map(({ segment }) =>
    matches(segment.toLowerCase()) ? el("b", segment) : segment,
  );
}

function moveThroughResults(event) {
  const stops = [...event.currentTarget.querySelectorAll("#query, .result .document-link")];
  const at = stops.indexOf(event.target);
  const step = { ArrowDown: 1, ArrowUp: -1, Enter: at === 0 ? 1 : 0 }[event.key];
  if (at < 0 || !step || event.isComposing) return;
  event.preventDefault();
  stops[at + step]?.focus();
}
