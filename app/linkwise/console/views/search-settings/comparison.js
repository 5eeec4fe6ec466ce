// A query's results under the stored settings, beside those under the changed ones.

import { el } from "../../core/dom.js";
import { pendingNote } from "../../parts/documents.js";
import { badge, card, note } from "../../parts/layout.js";
import { isRelated, result, totalText } from "../search/results.js";

const SHOWN = 10;

/** `changes` is a patch of the settings, or null. It is tried, and not stored. */
export async function comparison(api, q, changes, signal) {
  const ask = (settings) => api.search({ q, explain: true, limit: SHOWN, settings }, signal);
  const [before, after] = await Promise.all([ask(), changes && ask(changes)]);
  const placeIn = ({ results }, { id }) => results.findIndex((hit) => hit.id === id);
  const gone = (hit) => after && placeIn(after, hit) < 0 && badge("Drops out", "warning");

  function moved(hit, place) {
    const old = placeIn(before, hit);
    if (old < 0) return badge("New", "good");
    if (old === place) return null;
    return old > place
      ? badge(`Up ${old - place}`, "good")
      : badge(`Down ${place - old}`, "warning");
  }

  const isSame = after?.results.length === before.results.length && !after.results.some(moved);
  return el(
    "div.compared",
    side("Now", before, gone),
    after
      ? side(
          "With your changes",
          after,
          moved,
          isSame && note("The same results, in the same order."),
        )
      : card("With your changes", null, note("Change a setting to see what it would do.")),
  );
}

function side(title, reply, mark, remark) {
  const row = (hit, place) =>
    el("li", result(hit, [isRelated(hit) && badge("Related"), mark(hit, place)]));
  return card(
    title,
    el("span.note", totalText(reply)),
    remark,
    el("ol.rows", reply.results.map(row)),
    pendingNote(reply),
  );
}
