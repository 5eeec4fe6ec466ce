// A list that grows a page at a time.

import { el } from "../core/dom.js";
import { button } from "./controls.js";
import { attempt } from "./toast.js";

/**
 * `first` and what `fetchPage(shown, last)` gives are arrays of at most `size` items; a shorter
 * one ends the list, and so does reaching `total`.
 */
export function pagedList({ first, size, total = Infinity, row, fetchPage }) {
  const list = el("ol.rows");
  const more = button("Show more", showMore, ".quiet.more");
  let last;
  let loading = false;

  function add(items) {
    list.append(...items.map((item) => el("li", row(item))));
    last = items.at(-1);
    more.hidden = items.length < size || list.children.length >= total;
  }

  async function showMore() {
    if (loading) return;
    loading = true;
    const shown = list.children.length;
    await attempt(async () => add(await fetchPage(shown, last)));
    list.children[shown]?.querySelector("a")?.focus({ preventScroll: true });
    loading = false;
  }

  add(first);
  return [list, more];
}

/** The same for items that are all at hand. */
export function foldedList(items, size, row) {
  const fetchPage = (shown) => items.slice(shown, Math.max(2 * shown, shown + 50));
  return pagedList({ first: items.slice(0, size), size, total: items.length, row, fetchPage });
}
