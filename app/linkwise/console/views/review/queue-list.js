// The queue as a list, scrolled to the pair under review.

import { el } from "../../core/dom.js";
import { titleAndId } from "../../parts/documents.js";
import { icon } from "../../parts/icons.js";
import { suggestionScore } from "../../parts/suggestion.js";

export function queueList(queue, calibrated) {
  const node = el("ol.queue");
  const rows = new Map();

  function row(item) {
    const onclick = () => queue.moveTo(queue.items.indexOf(item));
    const content = [
      titleAndId(item.source, item.source_title),
      icon("arrow"),
      titleAndId(item.target, item.target_title),
      suggestionScore(item.score, calibrated),
    ];
    // J and K move through the rows, so Tab need not.
    return el("li", el("button", { type: "button", tabindex: -1, onclick }, content));
  }

  /** Touches only the rows that changed, so a key costs the same however long the queue is. */
  function update() {
    const waiting = new Set(queue.items);
    for (const [item, shown] of rows) {
      if (waiting.has(item)) continue;
      shown.remove();
      rows.delete(item);
    }
    let next = node.firstChild;
    for (const item of queue.items) {
      if (!rows.has(item)) rows.set(item, row(item));
      if (rows.get(item) === next) next = next.nextSibling;
      else node.insertBefore(rows.get(item), next);
    }
    node.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const current = rows.get(queue.current);
    if (!current) return;
    current.firstChild.ariaCurrent = "true";
    node.scrollTop = current.offsetTop - 2 * current.offsetHeight;
  }

  return { node, update };
}
