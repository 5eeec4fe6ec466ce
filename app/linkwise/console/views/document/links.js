// The links that a document has, and the verdicts given on it.

import { el } from "../../core/dom.js";
import { number } from "../../core/format.js";
import { iconButton, singleClick } from "../../parts/controls.js";
import { documentName, titleOf } from "../../parts/documents.js";
import { badge, card, note } from "../../parts/layout.js";
import { foldedList } from "../../parts/paged-list.js";

const SHOWN = 5;

/** With a `ledger`, verdicts can be undone. */
export function linkCards(stored, ledger) {
  const titles = new Map(Object.entries(stored.titles));
  const accepted = new Set(stored.accepted);

  const name = (id) =>
    titles.has(id)
      ? documentName(id, titles.get(id))
      : [el("div.name", el("span.id", id)), badge("Not stored", "warning")];
  const undo = (target) => {
    const title = titles.get(target);
    const pair = { source: stored.id, source_title: stored.title, target, target_title: title };
    const given = stored.verdicts.find((each) => each.target === target);
    const onclick = singleClick(() => ledger.undo(pair, given));
    return (
      ledger &&
      given &&
      iconButton("undo", `Undo the verdict on ${titleOf(target, title)}`, onclick)
    );
  };
  const list = (title, ids, ifEmpty, extra) =>
    card(
      title,
      badge(number(ids.length)),
      ids.length
        ? foldedList(ids, SHOWN, (id) => el("div.line", name(id), extra?.(id)))
        : note(ifEmpty),
    );

  // Accepted links first, or a new one would land out of sight.
  const links = stored.links.toSorted((a, b) => accepted.has(b) - accepted.has(a));
  return [
    list("Links", links, "It links to nothing yet.", (id) =>
      accepted.has(id) ? [badge("Accepted", "good"), undo(id)] : null,
    ),
    list("Backlinks", stored.backlinks, "Nothing links here. “To here” suggests what could."),
    stored.rejected.length > 0 && list("Rejected", stored.rejected, null, undo),
  ];
}
