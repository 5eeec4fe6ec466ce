// Metadata in the search view: the facets beside the results, and the orders to choose from.

import { el } from "../../core/dom.js";
import {
  conditionsOf,
  hasCondition,
  withCondition,
  withoutCondition,
  withoutField,
} from "../../core/filters.js";
import { metadataText, number, shortened } from "../../core/format.js";
import { isWorthShowing } from "../../parts/documents.js";
import { card } from "../../parts/layout.js";

const FACET_VALUES = 8;
const MOST_FACETS = 4;
const MOST_SORTED = 12;

/** The commonest fields whose values recur. */
export function facetFields(fields) {
  return fields
    .filter(({ name, distinct }) => isWorthShowing(name) && distinct > 1)
    .filter(({ distinct, count, is_list }) => is_list || 2 * distinct <= count)
    .slice(0, MOST_FACETS)
    .map(({ name }) => name);
}

/** `[sort, label]` pairs, `chosen` among them. */
export function sortOrders(fields, chosen) {
  const orders = fields
    .filter(({ name, distinct, is_list }) => isWorthShowing(name) && distinct > 1 && !is_list)
    .slice(0, MOST_SORTED)
    .flatMap(({ name }) => [
      [`${name}:asc`, `${shortened(name, 30)}, ascending`],
      [`${name}:desc`, `${shortened(name, 30)}, descending`],
    ]);
  const offered = [["", "Best first"], ...orders];
  return offered.some(([sort]) => sort === chosen) ? offered : [...offered, [chosen, chosen]];
}

/** A search's reply, in which a field that is filtered on still counts its other values. */
export async function withFacets(ask, fields, filter) {
  const counting = (facets, more) => ask({ facets, facet_limit: FACET_VALUES, ...more });
  const [reply, ...wider] = await Promise.all([
    counting(fields),
    ...fields
      .filter((field) => Object.hasOwn(filter, field))
      .map((field) => counting([field], { filter: withoutField(filter, field), limit: 1 })),
  ]);
  const facets = Object.fromEntries(
    [reply, ...wider].flatMap((each) => Object.entries(each.facets)),
  );
  return { ...reply, facets };
}

export function facetsCard(facets, filter, setFilter) {
  const choice = (field, { value, count }) => {
    const checked = hasCondition(filter, field, "$in", value);
    const key = JSON.stringify([field, value]);
    const onchange = ({ target }) => {
      filter = (target.checked ? withCondition : withoutCondition)(filter, field, "$in", value);
      setFilter(filter);
    };
    return el(
      "label",
      el("input", { type: "checkbox", checked, onchange, "data-key": key }),
      el("bdi", shortened(metadataText(value), 80) || '""'),
      el("span.muted", count === undefined ? "" : number(count)),
    );
  };
  const groups = Object.entries(facets).map(([field, counted]) => {
    const listed = new Set(counted.map(({ value }) => JSON.stringify(value)));
    const unlisted = conditionsOf(filter)
      .filter(([name, operator]) => name === field && operator === "$in")
      .filter(([, , value]) => !listed.has(JSON.stringify(value)))
      .map(([, , value]) => ({ value }));
    const choices = [...counted, ...unlisted].map((entry) => choice(field, entry));
    return choices.length > 0 && el("fieldset.facet", el("legend.label", field), choices);
  });
  if (!groups.some(Boolean)) return null;
  const node = card("Narrow down", null, groups);
  node.dataset.key = "facets"; // on a phone, it scrolls sideways
  return node;
}
