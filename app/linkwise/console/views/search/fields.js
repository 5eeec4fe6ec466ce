// Metadata in the search view: the facets beside the results, and the orders to choose from.

import { addressOf } from "../../core/address.js";
import { parseExactly } from "../../core/api.js";
import { el } from "../../core/dom.js";
import { metadataText, number, shortened } from "../../core/format.js";
import { isWorthShowing } from "../../parts/documents.js";
import { card } from "../../parts/layout.js";

export const FACET_VALUES = 8;
const MOST_FACETS = 4;
const MOST_SORTED = 12;

/** A query string separates names by commas. */
function canBeNamed({ name }) {
  return isWorthShowing(name) && name === name.trim() && /^[^,]+$/.test(name);
}

/** The commonest fields whose values recur. */
export function facetFields(fields) {
  return fields
    .filter((field) => canBeNamed(field) && field.distinct > 1 && 2 * field.distinct <= field.count)
    .slice(0, MOST_FACETS)
    .map(({ name }) => name);
}

/** `[sort, label]` pairs, `chosen` among them. */
export function sortOrders(fields, chosen) {
  const orders = fields
    .filter((field) => canBeNamed(field) && field.distinct > 1 && !field.is_list)
    .slice(0, MOST_SORTED)
    .flatMap(({ name }) => [
      [`${name}:asc`, `${shortened(name, 30)}, ascending`],
      [`${name}:desc`, `${shortened(name, 30)}, descending`],
    ]);
  const offered = [["", "Best first"], ...orders];
  return offered.some(([sort]) => sort === chosen) ? offered : [...offered, [chosen, chosen]];
}

/** A value narrows the filter to itself; a chosen one widens it again. */
export function facetsCard(facets, options) {
  const filter = options.filter ? parseExactly(options.filter) : {};
  const groups = Object.entries(facets)
    .filter(([, values]) => values.length)
    .map(([field, values]) =>
      el(
        "div.facet",
        { role: "group", "aria-label": field },
        el("h3.label", field),
        values.map((entry) => facetValue(field, entry, filter, options)),
      ),
    );
  return groups.length > 0 && card("Narrow down", null, groups);
}

function facetValue(field, { value, count }, filter, options) {
  const isChosen = JSON.stringify(filter[field]) === JSON.stringify(value);
  const changed = JSON.stringify({ ...filter, [field]: isChosen ? undefined : value });
  const href = addressOf("search", { ...options, filter: changed === "{}" ? "" : changed });
  return el(
    "a",
    { href, "aria-current": isChosen && "true" },
    el("bdi", shortened(metadataText(value), 80) || '""'),
    el("span.muted", number(count)),
  );
}
