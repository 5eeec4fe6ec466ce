// Every topic, and one topic with its documents.

import { addressOf } from "../core/address.js";
import { el, fill } from "../core/dom.js";
import { count, modelName } from "../core/format.js";
import { pendingNote, scoredRow } from "../parts/documents.js";
import { icon } from "../parts/icons.js";
import { card, note, pageHeader } from "../parts/layout.js";
import { pagedList } from "../parts/paged-list.js";
import { notice } from "../parts/states.js";
import { topicName } from "../parts/topic-name.js";

const PAGE = 20;
const COHERENCE = "Coherence runs from −1 to 1: the higher, the more its words occur together.";

export async function topicsView({ api, signal }) {
  const reply = await api.get("topics", {}, signal);
  const topics = reply.results.toSorted((a, b) => b.coherence - a.coherence);
  const grid = el("div");

  function show(wanted) {
    const kept = topics.filter(({ words }) => words.join(" ").toLowerCase().includes(wanted));
    fill(
      grid,
      kept.length
        ? el("ul.topic-grid", kept.map(topicCard))
        : notice("No topic has that word", "Each is known by its ten strongest. Try another."),
    );
  }

  show("");
  const finder = el("input", {
    type: "search",
    "aria-label": "Find a word",
    placeholder: "Find a word",
    oninput: () => show(finder.value.trim().toLowerCase()),
  });
  return el(
    "div.page",
    pageHeader(
      "Topics",
      `${count(topics.length, "theme")} that ${modelName(reply.model)} found, the clearest first.`,
      el("label.field", icon("search"), finder),
    ),
    grid,
    note(COHERENCE),
  );
}

function topicCard({ topic, words, coherence }) {
  return el(
    "li",
    el(
      "a.card.topic",
      { href: addressOf("topic", { n: topic }) },
      el("h2", topicName(words)),
      el("p.muted", words.slice(3).join(", ")),
      el("footer", el("span", `Topic ${topic}`), el("span", `Coherence ${coherence.toFixed(2)}`)),
    ),
  );
}

export async function topicView({ api, params, signal, setTitle }) {
  const path = `topics/${Number.parseInt(params.get("n"), 10) || 0}`;
  const fetchReply = (offset) => api.get(path, { offset, limit: PAGE }, signal);
  const reply = await fetchReply(0);
  const { topic, words, coherence, version } = reply;
  setTitle(`Topic ${topic}`);
  const documents = pagedList({
    first: reply.results,
    size: PAGE,
    row: scoredRow,
    fetchPage: async (shown) => (await fetchReply(shown)).results,
  });
  return el(
    "div.page.narrow",
    pageHeader(
      topicName(words),
      `Topic ${topic} of version ${version}, with a coherence of ${coherence.toFixed(2)}. ` +
        "Each training numbers its topics anew.",
      el("a.button", { href: addressOf("topics") }, "All topics"),
      el(
        "a.button",
        { href: addressOf("map", { colour: "topic", group: topic }) },
        icon("map"),
        "On the map",
      ),
    ),
    el(
      "div.chips",
      words.map((q) => el("a.chip", { href: addressOf("search", { q }) }, q)),
    ),
    card(
      "Strongest documents",
      null,
      documents,
      note("The number is the document's weight on this topic, from −1 to 1."),
      pendingNote(reply),
    ),
  );
}
