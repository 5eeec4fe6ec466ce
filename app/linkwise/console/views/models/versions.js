// The versions that are kept, to inspect, pin or go back to.

import { el } from "../../core/dom.js";
import { count, dateAndTime, modelName, number } from "../../core/format.js";
import { button, singleClick } from "../../parts/controls.js";
import { badge, card, note } from "../../parts/layout.js";

function lessons({ feedback, links_since_previous: since }) {
  const { accepted = 0, rejected = 0, later = 0 } = feedback ?? {};
  const labels = [count(accepted, "accept"), count(rejected, "reject"), count(later, "later link")];
  return [
    accepted + rejected + later > 0 && `Learnt from ${labels.join(", ")}`,
    since?.checked > 0 &&
      `The version before had suggested ${number(since.suggested)} of ` +
        `${count(since.checked, "link")} that editors then wrote`,
  ].filter(Boolean);
}

/** `on` has `inspect`, `pin` and `activate`, each given a version. */
export function versionsCard({ results, active }, on, mayChange) {
  const row = (each) => {
    const action = (label, name, kind = "") =>
      button(
        label,
        singleClick(() => on[name](each)),
        `.small.${name}${kind}`,
        {
          "data-key": `${name} ${each.version}`,
        },
      );
    const models = Object.entries(each.models).map(
      ([name, { dimensions }]) => `${modelName(name)} (${count(dimensions, "dimension")})`,
    );
    return el(
      "li.version",
      el(
        "div.name",
        el(
          "div.chips",
          el("strong", `Version ${each.version}`),
          each.active && badge("Active", "good"),
          each.pinned && badge("Pinned"),
          each.damaged && badge("Damaged", "bad"),
        ),
        el(
          "span.note",
          [
            dateAndTime(each.created_at),
            count(each.documents, "document"),
            count(each.links, "link"),
          ].join(" · "),
        ),
        el("span.note", models.join(", ")),
        lessons(each).map((line) => el("span.note", line)),
      ),
      el(
        "div.actions",
        action("Show quality", "inspect", ".quiet"),
        mayChange && action(each.pinned ? "Unpin" : "Pin", "pin"),
        mayChange &&
          !each.active &&
          action(each.version < active ? "Roll back" : "Activate", "activate"),
      ),
    );
  };
  return card(
    "Versions",
    null,
    el("ol.rows", results.map(row)),
    note("Old versions are pruned unless pinned. Pin one whose vectors you keep elsewhere."),
  );
}
