// The queue as a list, scrolled to the pair under review.

import { el } from "../../core/dom.js";
import { titleAndId } from "../../parts/documents.js";
import { icon } from "../../parts/icons.js";
import { suggestionScore } from "../../parts/suggestion.js";

export function queueList(queue) {
  const node = el("ol.queue");
  const rows = new Map();
  let marked;

  function row(pair) {
    const content = [
      titleAndId(pair.source, pair.source_title),
      icon("arrow"),
      titleAndId(pair.target, pair.target_title),
      "score" in pair && suggestionScore(pair.score, queue.calibrated),
    ];
    const onclick = () => queue.moveTo(pair);
    return el("li", el("button", { type: "button", tabindex: -1, onclick }, content));
  }

  /** J and K move through the rows, so Tab stops only at the current one. */
  function mark(shown, isCurrent) {
    shown.firstChild.ariaCurrent = isCurrent ? "true" : null;
    shown.firstChild.tabIndex = isCurrent ? 0 : -1;
  }

  /** Touches only the rows that changed, so a key costs little however long the queue is. */
  function update() {
    const open = new Set(queue.open);
    for (const [pair, shown] of rows) {
      if (open.has(pair)) continue;
      shown.remove();
      rows.delete(pair);
    }
    let next = node.firstChild;
    for (const pair of open) {
      if (!rows.has(pair)) rows.set(pair, row(pair));
      if (rows.get(pair) === next) next = next.nextSibling;
      else node.insertBefore(rows.get(pair), next);
    }
    const current = rows.get(queue.current);
    if (current === marked) return;
    if (marked) mark(marked, false);
    marked = current;
    if (!current) return;
    mark(current, true);
    requestAnimationFrame(() => (node.scrollTop = current.offsetTop - 2 * current.offsetHeight));
  }

  return { node, update };
}
