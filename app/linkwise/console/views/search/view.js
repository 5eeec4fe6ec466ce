// Search as you type. With no query, it browses the collection.

import { rememberInAddress } from "../../core/address.js";
import { debounced, el } from "../../core/dom.js";
import { count } from "../../core/format.js";
import { optionsOf, segmented } from "../../parts/controls.js";
import { pendingNote } from "../../parts/documents.js";
import { filterField } from "../../parts/filter-field.js";
import { icon } from "../../parts/icons.js";
import { card, columns, pageHeader } from "../../parts/layout.js";
import { pagedList } from "../../parts/paged-list.js";
import { Region } from "../../parts/region.js";
import { notice } from "../../parts/states.js";
import { FACET_VALUES, facetFields, facetsCard, sortOrders } from "./fields.js";
import { correction, result, totalText } from "./results.js";

const PAGE = 20;
const MODES = [
  ["", "Balanced"],
  ["0", "Words"],
  ["1", "Meaning"],
];
const OPTIONS = ["q", "alpha", "filter", "sort", "exclude", "typos"];

export async function searchView({ api, collection, params, signal }) {
  const options = Object.fromEntries(OPTIONS.map((name) => [name, params.get(name) ?? ""]));
  const { results: fields } = await api.get("fields", { facet_limit: 1 }, signal);
  const results = new Region(signal, (attempt) => {
    rememberInAddress(options);
    return found(api, options, facetFields(fields), attempt);
  });
  const set = (name) => (value) => {
    options[name] = value;
    results.load();
  };
  const loadSoon = debounced(results.load, 150, signal);
  const typed = (name, properties) =>
    el("input", {
      type: "search",
      value: options[name],
      dir: "auto",
      autocomplete: "off",
      oninput({ target }) {
        options[name] = target.value.toWellFormed();
        options.typos = "";
        loadSoon();
      },
      ...properties,
    });
  results.load();

  return el(
    "div.page.search",
    { onkeydown: moveThroughResults },
    pageHeader("Search", "Open a document to see its links, and the links that it lacks."),
    el(
      "label.field.large",
      icon("search"),
      typed("q", {
        id: "query",
        "aria-label": "Search",
        "data-first-focus": true,
        placeholder: `Search ${count(collection.documents, "document")}`,
      }),
    ),
    el(
      "div.toolbar",
      segmented("Match by", MODES, options.alpha, set("alpha")),
      el(
        "div.refinements",
        el(
          "select",
          { "aria-label": "Order", onchange: ({ target }) => set("sort")(target.value) },
          optionsOf(sortOrders(fields, options.sort), options.sort),
        ),
        el(
          "label.field.exclude",
          typed("exclude", { "aria-label": "Without these words", placeholder: "Without words" }),
        ),
        filterField(options.filter, set("filter")),
      ),
    ),
    results.node,
  );
}

async function found(api, current, fields, signal) {
  const options = { ...current };
  const isBrowsing = !options.q.trim();
  const sort = options.sort || (isBrowsing ? "$id:asc" : "");
  const ask = (more) =>
    api.get("search", { ...options, sort, prefix: true, limit: PAGE, ...more }, signal);
  const reply = await ask({ facets: fields.join(","), facet_limit: FACET_VALUES });
  if (!reply.results.length) {
    if (isBrowsing) return notice("No document passes the filter", "Change it, or clear it.");
    const advice = options.filter ? "Try other words, or clear the filter." : "Try other words.";
    return notice("Nothing matches", advice, pendingNote(reply));
  }
  const list = pagedList({
    first: reply.results,
    size: PAGE,
    total: sort ? reply.total : Infinity,
    row: (hit) => result(hit, options.q),
    fetchPage: async (offset) => (await ask({ offset })).results,
  });
  const main = card(
    isBrowsing ? "Documents" : "Results",
    el("span.note.total", { role: "status" }, totalText(reply, isBrowsing)),
    correction(reply, options),
    list,
    pendingNote(reply),
  );
  const facets = facetsCard(reply.facets, options);
  return facets ? columns(main, facets) : main;
}

function moveThroughResults(event) {
  const stops = [...event.currentTarget.querySelectorAll("#query, .result .document-link")];
  const at = stops.indexOf(event.target);
  const step = { ArrowDown: 1, ArrowUp: -1, Enter: at === 0 ? 1 : 0 }[event.key];
  if (at < 0 || !step || event.isComposing) return;
  event.preventDefault();
  stops[at + step]?.focus();
}
