// Every topic, and one topic with its documents.

import { addressOf, rememberInAddress } from "../core/address.js";
import { el, fill } from "../core/dom.js";
import { count, modelName } from "../core/format.js";
import { pendingNote, scoredRow } from "../parts/documents.js";
import { icon } from "../parts/icons.js";
import { card, note, pageHeader } from "../parts/layout.js";
import { byOffset, pagedList } from "../parts/paged-list.js";
import { notice } from "../parts/states.js";
import { onceReady } from "./not-ready.js";

const PAGE = 20;
const COHERENCE = "Coherence runs from −1 to 1: the higher, the more its words occur together.";

export const topicsView = (context) => onceReady(context, "topics", allTopics);
export const topicView = (context) => onceReady(context, "topics", oneTopic);

async function allTopics({ api, params, signal }) {
  const reply = await api.get("topics", {}, signal);
  const topics = reply.results.toSorted((a, b) => b.coherence - a.coherence);
  const grid = el("div");

  function show() {
    const wanted = finder.value.trim().toLowerCase();
    const kept = topics.filter(({ label, words }) =>
      [label, ...words].join(" ").toLowerCase().includes(wanted),
    );
    rememberInAddress({ q: finder.value.toWellFormed() });
    fill(
      grid,
      kept.length
        ? el("ul.topic-grid", kept.map(topicCard))
        : notice("No topic has that word", "Each is known by its ten strongest. Try another."),
    );
  }

  const finder = el("input", {
    type: "search",
    "aria-label": "Find a word",
    placeholder: "Find a word",
    value: params.get("q"),
    oninput: show,
  });
  show();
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

function topicCard({ topic, label, words, coherence }) {
  return el(
    "li",
    el(
      "a.card.topic",
      { href: addressOf("topic", { n: topic }) },
      el("h2", label),
      el("p.muted", words.join(", ")),
      el("footer", el("span", `Topic ${topic}`), el("span", `Coherence ${coherence.toFixed(2)}`)),
    ),
  );
}

function noSuchTopic(advice) {
  const all = el("a.button", { href: addressOf("topics") }, "All topics");
  return notice("There is no such topic", `${advice}. Each training numbers its topics anew.`, all);
}

async function oneTopic({ api, params, place, signal, setTitle }) {
  if (!/^\d{1,6}$/.test(params.get("n"))) return noSuchTopic("The address has no topic's number");
  const fetchPage = async (offset) =>
    byOffset(
      await api.get(`topics/${params.get("n")}`, { offset, limit: PAGE }, signal),
      offset,
      PAGE,
    );
  let reply;
  try {
    reply = await fetchPage(0);
  } catch (error) {
    if (error.code !== "topic_not_found") throw error;
    return noSuchTopic(error.message);
  }
  const { topic, label, words, coherence, version } = reply;
  setTitle(label);
  const kept = (place.documents ??= {});
  const documents = await pagedList({ first: reply, fetchPage, row: scoredRow, kept });
  return el(
    "div.page.narrow",
    pageHeader(
      label,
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
