// A small graph: what links here on the left, and where this links on the right.

import { el, svg } from "../../core/dom.js";
import { number } from "../../core/format.js";
import { documentLink, titleOf } from "../../parts/documents.js";
import { card } from "../../parts/layout.js";

const MOST_A_SIDE = 6;

export function neighboursCard(stored) {
  const titles = new Map(Object.entries(stored.titles));
  const [sources, targets] = [stored.backlinks, stored.links.filter((id) => titles.has(id))];
  if (!sources.length && !targets.length) return null;
  const isMutual = (id) => sources.includes(id) && targets.includes(id);

  function side(ids, label, edge) {
    const shown = ids.slice(0, MOST_A_SIDE);
    const nodes = shown.map((id) => el("li", documentLink(id, titles.get(id))));
    const rest = ids.length - shown.length;
    if (rest) nodes.push(el("li.muted", `${number(rest)} more`));
    const rows = Math.max(nodes.length, 1);
    const lines = shown.map((id, row) => {
      const d = `M${edge} ${row + 0.5}C0.5 ${row + 0.5} 0.5 ${rows / 2} ${1 - edge} ${rows / 2}`;
      return svg("path", { d, class: isMutual(id) ? "mutual" : label.toLowerCase() });
    });
    const frame = { viewBox: `0 0 1 ${rows}`, preserveAspectRatio: "none", "aria-hidden": "true" };
    const parts = [el("ol", { "aria-label": label }, nodes), svg("svg", frame, lines)];
    return el("div.wing", { "--rows": rows }, edge ? parts.reverse() : parts);
  }

  return card(
    "Neighbours",
    el(
      "p.line-keys",
      el("span.backlinks", "Links here"),
      el("span.links", "Linked from here"),
      el("span.mutual", "Both ways"),
    ),
    el(
      "div.neighbours",
      side(sources, "Backlinks", 0),
      el("span.hub", { title: titleOf(stored.id, stored.title) }),
      side(targets, "Links", 1),
    ),
  );
}
