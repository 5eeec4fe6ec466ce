// What stands beside the map: a way to find a document, the selected one, and the legend.

import { el, fill } from "../../core/dom.js";
import { count, number } from "../../core/format.js";
import { iconButton } from "../../parts/controls.js";
import { documentName, titleAndId } from "../../parts/documents.js";
import { icon } from "../../parts/icons.js";
import { card, note } from "../../parts/layout.js";

const MATCHES_SHOWN = 6;

export function finder(points, choose) {
  const matches = el("div.matches");
  const input = el("input", {
    type: "search",
    "aria-label": "Find on the map",
    placeholder: "Find by title or id",
    oninput: update,
    onkeydown: (event) => event.key === "Enter" && matches.querySelector("button")?.click(),
  });

  function update() {
    const wanted = input.value.trim().toLowerCase();
    if (!wanted) return fill(matches);
    const found = points
      .filter(
        ({ id, title }) =>
          id.toLowerCase().includes(wanted) || title.toLowerCase().includes(wanted),
      )
      .sort(
        (a, b) => Math.min(a.id.length, a.title.length) - Math.min(b.id.length, b.title.length),
      );
    const rows = found.slice(0, MATCHES_SHOWN).map((point) => {
      const onclick = () => {
        input.value = "";
        update();
        choose(point);
      };
      return el("button", { type: "button", onclick }, titleAndId(point.id, point.title));
    });
    fill(matches, rows.length ? rows : note("No document on the map has that in its title or id."));
  }

  return el("div.finder", el("label.field", icon("search"), input), matches);
}

/** `lines` has the points that lines are drawn to, by kind. `undrawn` counts the other neighbours. */
export function selectionCard(stored, lines, undrawn, clear) {
  const key = (kind, text) => el(`span.${kind}`, `${number(lines[kind].length)} ${text}`);
  return card(
    "Selected",
    iconButton("reject", "Clear the selection", clear),
    documentName(stored.id, stored.title),
    lines
      ? [
          el(
            "p.line-keys",
            key("links", "linked from here"),
            key("backlinks", "linking here"),
            key("mutual", "both ways"),
          ),
          undrawn > 0 &&
            note(`Not drawn: ${count(undrawn, "link")} whose other end is not on the map.`),
        ]
      : note("It is not on the map: it is newer, has no position, or is outside the sample."),
  );
}

export function legend(groups, chosen, choose) {
  const row = (group) =>
    el(
      "button",
      {
        type: "button",
        title: group.label,
        "aria-pressed": String(group.key === chosen),
        "data-key": `group ${group.key}`,
        onclick: () => choose(group.key === chosen ? null : group.key),
      },
      el("i", { "--colour": group.colour }),
      el("bdi", group.label),
      el("span.muted", number(group.points.length)),
    );
  return groups.map(row);
}
