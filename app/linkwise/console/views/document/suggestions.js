// The links that a document lacks, in either direction, to accept or reject.

import { el } from "../../core/dom.js";
import { button, iconButton, segmented } from "../../parts/controls.js";
import { pendingNote, titleOf } from "../../parts/documents.js";
import { card } from "../../parts/layout.js";
import { Region } from "../../parts/region.js";
import { notice } from "../../parts/states.js";
import { EXPLAINED, scoreNote, suggestion } from "../../parts/suggestion.js";
import { attempt, toast } from "../../parts/toast.js";

const PAGE = 5;
const MOST = 100;
const DIRECTIONS = [
  ["out", "From here"],
  ["in", "To here"],
];
const OUTCOMES = { accept: "Link added.", reject: "Suggestion rejected.", clear: "Undone." };

export function suggestionsCard({ api, id, signal }, stored, text, reloadLinks) {
  const titles = new Map(Object.entries(stored.titles));
  const region = new Region(signal, render);
  let direction = "out";
  let limit = PAGE;

  function decide(pair, verdict, anchor) {
    return attempt(async () => {
      await api.post("feedback", { ...pair, verdict, anchor: verdict === "accept" ? anchor : undefined });
      const undo = verdict === "clear" ? null : button("Undo", () => decide(pair, "clear"));
      toast(OUTCOMES[verdict], undo);
      await Promise.all([region.load(), reloadLinks()]);
    });
  }

  async function render(current) {
    const reply = await api.get("suggest-links", { id, direction, limit, ...EXPLAINED }, current);
    current.throwIfAborted();
    const hits = reply.results.filter((hit) => hit.score > 0);
    text.mark(direction === "out" ? hits.map((hit) => hit.anchor) : []);
    if (!hits.length) {
      return notice("Nothing to suggest", "No other document looks related and is still unlinked.");
    }
    const more = button("Show more", () => change(direction, limit + PAGE), ".quiet.more", {
      hidden: hits.length < limit || limit >= MOST,
      "data-key": "more",
    });
    const rows = hits.map((hit, place) => el("li", row(hit, place, reply.calibrated)));
    return [el("ol.rows", rows), more, scoreNote(reply.calibrated), pendingNote(reply)];
  }

  function row(hit, place, calibrated) {
    const isOut = direction === "out";
    const pair = isOut ? { source: id, target: hit.id } : { source: hit.id, target: id };
    const choose = (verdict) => decide(pair, verdict, hit.anchor?.text);
    const actions = Object.entries({ accept: "Accept", reject: "Reject" }).map(([verdict, label]) =>
      iconButton(verdict, `${label} ${titleOf(hit.id, hit.title)}`, () => choose(verdict), {
        "data-key": `${verdict} ${place}`,
      }),
    );
    return suggestion(hit, { calibrated, titles, actions, reveal: isOut && text.reveal });
  }

  function change(...choice) {
    [direction, limit] = choice;
    region.load();
  }

  region.load();
  const chooser = segmented("Direction", DIRECTIONS, direction, (value) => change(value, PAGE));
  return { node: card("Suggested links", chooser, region.node), decide };
}
