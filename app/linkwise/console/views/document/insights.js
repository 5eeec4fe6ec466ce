// A document's similar documents, nearest words and topics.

import { addressOf } from "../../core/address.js";
import { pathTo } from "../../core/api.js";
import { el } from "../../core/dom.js";
import { pendingNote, scoreBar, scoredRow } from "../../parts/documents.js";
import { card, note } from "../../parts/layout.js";
import { foldedList } from "../../parts/paged-list.js";
import { loaded } from "../../parts/region.js";

export const NO_POSITION = "The model knows none of its words or links. Add some, or train again.";

/** A card from one request. A model that this version lacks is a fact to state, not an error. */
export function insightCard(title, { api, signal }, path, query, render) {
  const content = async (current) => {
    try {
      return render(await api.get(path, query, current));
    } catch (error) {
      if (error.code !== "model_not_ready") throw error;
      return note(
        "This version lacks the model for it. ",
        el("a", { href: addressOf("models") }, "Train one"),
        ".",
      );
    }
  };
  return card(title, null, loaded(signal, content));
}

export function similarCard(subject) {
  return insightCard(
    "Similar documents",
    subject,
    pathTo("similar", subject.id),
    { limit: 20 },
    (reply) => {
      const hits = reply.results.filter((hit) => hit.score > 0);
      return [
        hits.length ? foldedList(hits, 5, scoredRow) : note("None resembles it."),
        pendingNote(reply),
      ];
    },
  );
}

export function wordsCard(subject) {
  const chip = ({ word }) => el("a.chip", { href: addressOf("search", { q: word }) }, word);
  return insightCard(
    "Nearest words",
    subject,
    "words",
    { id: subject.id, limit: 14 },
    ({ results }) => (results.length ? el("div.chips", results.map(chip)) : note(NO_POSITION)),
  );
}

export function topicsCard(subject) {
  const row = ({ topic, label, weight }) => {
    const link = el("a.document-link", { href: addressOf("topic", { n: topic }) }, label);
    return el("li", el("div.line", el("div.name", link), scoreBar(weight)));
  };
  return insightCard(
    "Topics",
    subject,
    pathTo("documents", subject.id),
    { include: "topics" },
    ({ topics }) =>
      topics?.length ? el("ol.rows", topics.map(row)) : note("It weighs on no topic."),
  );
}
