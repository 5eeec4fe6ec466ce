// A list that grows a page at a time.

import { el } from "../core/dom.js";
import { button } from "./controls.js";
import { attempt } from "./toast.js";

/**
 * `first`, and what `fetchPage(next)` gives, have `results`, and a `next` that is null at the end.
 * `kept` notes the list's length: given again, the list comes back as long as it was.
 */
export async function pagedList({ first, fetchPage, row, kept = {} }) {
  const list = growingList(row, fetchPage, kept);
  const wanted = kept.length ?? 0;
  let page = first;
  while (list.add(page) < wanted && page.next !== null) page = await fetchPage(page.next);
  return list.nodes;
}

/** The same for items that are all at hand. */
export function foldedList(items, size, row) {
  const slice = (start, end) => ({
    results: items.slice(start, end),
    next: end < items.length ? end : null,
  });
  const list = growingList(row, (start) => slice(start, Math.max(2 * start, start + 50)), {});
  list.add(slice(0, size));
  return list.nodes;
}

/** A reply of a route that pages by `offset`, with the `next` that it lacks. */
export function byOffset(reply, offset, limit, total = Infinity) {
  const isLast = reply.results.length < limit || offset + limit >= total;
  return { ...reply, next: isLast ? null : offset + limit };
}

function growingList(row, fetchPage, kept) {
  const list = el("ol.rows");
  const more = button("Show more", showMore, ".quiet.more");
  const seen = new Set(); // a write between two pages can bring a row again
  let next;
  let loading = false;

  function add(page) {
    for (const item of page.results) {
      const key = JSON.stringify(
        typeof item === "string" ? item : [item.id, item.source, item.target],
      );
      if (!seen.has(key)) list.append(el("li", row(item)));
      seen.add(key);
    }
    next = page.next;
    more.hidden = next === null;
    kept.length = Math.max(kept.length ?? 0, seen.size);
    return seen.size;
  }

  async function showMore() {
    if (loading) return;
    loading = true;
    const shown = seen.size;
    await attempt(async () => {
      while (next !== null && seen.size === shown) add(await fetchPage(next));
    });
    list.children[shown]?.querySelector("a")?.focus({ preventScroll: true });
    loading = false;
  }

  return { add, nodes: [list, more] };
}
