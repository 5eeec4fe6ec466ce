// Search as you type. With no query, it browses the collection.

import { rememberInAddress } from "../../core/address.js";
import { debounced, el } from "../../core/dom.js";
import { filterText, isEmpty, parseFilter } from "../../core/filters.js";
import { count, number } from "../../core/format.js";
import { optionsOf, segmented } from "../../parts/controls.js";
import { metadataChips, pendingNote } from "../../parts/documents.js";
import { filterBar } from "../../parts/filter-bar.js";
import { icon } from "../../parts/icons.js";
import { card, columns, note, pageHeader } from "../../parts/layout.js";
import { byOffset, pagedList } from "../../parts/paged-list.js";
import { Region } from "../../parts/region.js";
import { notice } from "../../parts/states.js";
import { facetFields, facetsCard, sortOrders, withFacets } from "./fields.js";
import { correction, isRelated, result, totalText } from "./results.js";

const PAGE = 20;
const READ_CHARACTERS = 10_000;
const MODES = [
  ["", "Balanced"],
  ["0", "Words"],
  ["1", "Meaning"],
];
const OPTIONS = ["q", "alpha", "filter", "sort", "exclude", "typos"];

export async function searchView({ api, collection, params, place, signal }) {
  let options = Object.fromEntries(OPTIONS.map((name) => [name, params.get(name) ?? ""]));
  const set = (name) => (value) => {
    change({ [name]: value });
    results.load();
  };
  const setFilter = (filter) => set("filter")(filterText(filter));
  const filters = filterBar(api, parseFilter(options.filter), setFilter);
  const { results: fields } = await api.get("fields", { facet_limit: 1 }, signal);
  const results = new Region(signal, (attempt) => {
    const sidelines = { fields: facetFields(fields), setFilter: filters.set };
    return found(api, options, sidelines, (place.results ??= {}), attempt);
  });
  const loadSoon = debounced(results.load, 150, signal);

  function change(changes) {
    options = { ...options, ...changes };
    place.results = {};
    rememberInAddress(options);
  }

  const typed = (name, properties) =>
    el("input", {
      type: "search",
      value: options[name],
      dir: "auto",
      autocomplete: "off",
      oninput({ target }) {
        change({ [name]: target.value.slice(0, READ_CHARACTERS).toWellFormed(), typos: "" });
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
        filters.add,
      ),
    ),
    filters.chips,
    results.node,
  );
}

async function found(api, options, { fields, setFilter }, kept, signal) {
  const { q, alpha, exclude, typos } = options;
  const filter = parseFilter(options.filter);
  const isBrowsing = !q.trim();
  const sort = options.sort || (isBrowsing && "$id:asc");
  // In a body, since a server takes no address as long as a pasted text.
  const query = {
    q,
    exclude,
    prefix: true,
    typos: typos !== "false",
    alpha: alpha ? Number(alpha) : undefined,
    sort: sort ? [sort] : undefined,
    filter: isEmpty(filter) ? undefined : filter,
    explain: !isBrowsing,
    limit: PAGE,
  };
  const ask = (more) => api.search({ ...query, ...more }, signal);
  const reply = await withFacets(ask, fields, filter);
  const row = (hit) => result(hit, metadataChips(hit.metadata, { most: 2, options, filter }));

  /** The server ranks matches and related pages together. This lists one of the two kinds. */
  function listOf(name, isOwn, total) {
    if (!total) return null;
    const counts = new Map();
    const own = (page, offset) => {
      const results = page.results.filter(isOwn);
      counts.set(offset, results.length);
      const isWhole = [...counts.values()].reduce((sum, each) => sum + each) >= total;
      return { results, next: isWhole ? null : byOffset(page, offset, PAGE).next };
    };
    const fetchPage = async (offset) => own(await ask({ offset }), offset);
    return pagedList({ first: own(reply, 0), fetchPage, row, kept: (kept[name] ??= {}) });
  }

  const [matches, related] = await Promise.all([
    listOf("matches", (hit) => !isRelated(hit), reply.total),
    listOf("related", isRelated, reply.results.some(isRelated) && Infinity),
  ]);
  const main = card(
    isBrowsing ? "Documents" : "Results",
    el("span.note.total", { role: "status" }, totalText(reply, isBrowsing)),
    q.length >= READ_CHARACTERS &&
      note(`Only the first ${number(READ_CHARACTERS)} characters are searched for.`),
    correction(reply, options),
    matches ?? (!related && nothing(isBrowsing, filter)),
    pendingNote(reply),
  );
  const facets = facetsCard(reply.facets, filter, setFilter);
  const lists = [
    main,
    related && card("Related pages", note("Near in meaning, without these words"), related),
  ];
  return facets ? columns(lists, facets) : lists;
}

function nothing(isBrowsing, filter) {
  if (isBrowsing) return notice("No document passes the filter", "Change it, or clear it.");
  const advice = isEmpty(filter) ? "Try other words." : "Try other words, or clear the filter.";
  return notice("Nothing matches", advice);
}

function moveThroughResults(event) {
  const stops = [...event.currentTarget.querySelectorAll("#query, .result .document-link")];
  const at = stops.indexOf(event.target);
  const step = { ArrowDown: 1, ArrowUp: -1, Enter: at === 0 ? 1 : 0 }[event.key];
  if (at < 0 || !step || event.isComposing) return;
  event.preventDefault();
  stops[at + step]?.focus();
}
