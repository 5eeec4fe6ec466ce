// The links that a document lacks, in either direction, to accept or reject.

import { el, fill } from "../../core/dom.js";
import { button, iconButton, segmented, singleClick } from "../../parts/controls.js";
import { pendingNote, titleOf } from "../../parts/documents.js";
import { headingTitle } from "../../parts/headings.js";
import { badge, card, note } from "../../parts/layout.js";
import { byOffset, pagedList } from "../../parts/paged-list.js";
import { Region } from "../../parts/region.js";
import { notice } from "../../parts/states.js";
import { EXPLAINED, scoreNote, suggestion } from "../../parts/suggestion.js";

const PAGE = 5;
const DIRECTIONS = [
  ["out", "From here"],
  ["in", "To here"],
];
const OUTCOMES = { accept: ["Accepted", "good"], reject: ["Rejected", "plain"] };

/** A row stays where it is after its verdict, so that no other moves under the pointer. */
export function suggestionsCard({ api, ledger, may, params, place, signal }, stored, text) {
  const titles = new Map(Object.entries(stored.titles));
  const region = new Region(signal, render);
  let rows = [];
  place.direction ??= params.get("direction") === "in" ? "in" : "out";

  async function render(current) {
    const { direction } = place;
    const own = [];
    // Verdicts take rows off the server's list, so each page is the whole list, a little longer.
    async function fetchPage(shown) {
      const query = { id: stored.id, direction, limit: shown + PAGE, ...EXPLAINED };
      const reply = await api.get("suggest-links", query, current);
      const results = reply.results.filter((hit) => hit.score > 0);
      return byOffset({ ...reply, results }, 0, shown + PAGE, 100);
    }
    const first = await fetchPage(0);
    const list = await pagedList({
      first,
      fetchPage,
      kept: (place.suggestions ??= {}),
      row(hit) {
        own.push(row(hit, direction, first.calibrated));
        queueMicrotask(mark);
        return own.at(-1).node;
      },
    });
    current.throwIfAborted();
    rows = own;
    mark();
    if (!rows.length) {
      return notice("Nothing to suggest", "No other document looks related and is still unlinked.");
    }
    return [list, scoreNote(first.calibrated), pendingNote(first)];
  }

  function row(hit, direction, calibrated) {
    const [from, to] = direction === "out" ? [stored, hit] : [hit, stored];
    const pair = {
      source: from.id,
      source_title: from.title,
      target: to.id,
      target_title: to.title,
    };
    const title = titleOf(hit.id, hit.title);
    const actions = el("div.actions.decision");
    const control = (verdict, label, link) =>
      iconButton(
        verdict,
        `${label} ${title}`,
        singleClick(() => ledger.give(pair, verdict, link)),
        {
          "data-key": verdict,
        },
      );
    const [accept, reject] = [
      control("accept", "Accept", {
        anchor: hit.anchor?.text,
        start: hit.anchor?.start,
        fragment: hit.fragment,
      }),
      control("reject", "Reject"),
    ];
    let drawn = null;

    function update() {
      const verdict = ledger.verdictOn(pair);
      const state = verdict ?? ledger.isOpen(pair);
      if (state === drawn || !may.review) return;
      drawn = state;
      const undo = singleClick(() => ledger.undo(pair));
      const properties = { "aria-label": `Undo the verdict on ${title}`, "data-key": verdict };
      if (verdict)
        fill(
          actions,
          badge(...OUTCOMES[verdict]),
          button("Undo", undo, ".quiet.small", properties),
        );
      else fill(actions, state ? [accept, reject] : badge("Decided"));
    }

    update();
    const reveal = direction === "out" && text.reveal;
    const heading =
      hit.fragment && note("To the heading “", el("bdi", headingTitle(hit, to.sections)), "”");
    const node = suggestion(hit, { calibrated, titles, actions, reveal, heading });
    return { hit, pair, node, update, isOut: direction === "out" };
  }

  function mark() {
    const open = rows.filter(({ pair, isOut }) => isOut && ledger.isOpen(pair));
    text.showSuggestions(
      open.map(({ hit }) => hit),
      (chosen) => {
        const { node } = open.find(({ hit }) => hit === chosen);
        node.scrollIntoView({ block: "nearest" });
        (node.querySelector("button.accept") ?? node.querySelector("a")).focus({
          preventScroll: true,
          focusVisible: true,
        });
      },
    );
  }

  function turn(direction) {
    Object.assign(place, { direction, suggestions: {} });
    region.load();
  }

  function update() {
    for (const each of rows) each.update();
    mark();
  }

  ledger.addEventListener("change", update, { signal });
  region.load();
  const chooser = segmented("Direction", DIRECTIONS, place.direction, turn);
  return card("Suggested links", chooser, region.node);
}
