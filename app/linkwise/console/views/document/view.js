// One document, with all that Linkwise knows about it.

import { addressOf } from "../../core/address.js";
import { pathTo } from "../../core/api.js";
import { el, fill } from "../../core/dom.js";
import { metadataChips, titleOf } from "../../parts/documents.js";
import { icon } from "../../parts/icons.js";
import { card, columns } from "../../parts/layout.js";
import { modelsLink, notice, homeLink } from "../../parts/states.js";
import { similarCard, topicsCard, wordsCard } from "./insights.js";
import { linkCards } from "./links.js";
import { suggestionsCard } from "./suggestions.js";
import { textCard } from "./text.js";
import { varianceCard } from "./variance.js";

export async function documentView({ api, collection, params, signal, setTitle }) {
  if (!params.get("id"))
    return notice("The address names no document", "Search for one.", homeLink());
  const read = () => api.get(pathTo("documents", params.get("id")), { include: "titles" }, signal);
  const stored = await read();
  const { id } = stored;
  const title = titleOf(id, stored.title);
  setTitle(title);

  const subject = { api, id, signal };
  const section = stored.sections?.find((each) => each.id === params.get("section"));
  const text = textCard(stored.text, section);
  const links = el("div.stack");
  const showLinks = (current) => fill(links, linkCards(current, suggestions.decide));
  const suggestions = suggestionsCard(subject, stored, text, async () => showLinks(await read()));
  showLinks(stored);

  return el(
    "div.page",
    el(
      "header.page-header",
      el(
        "div",
        el("h1", { dir: "auto" }, title),
        el("div.chips", el("code.id", id), metadataChips(stored.metadata, { most: 8 })),
      ),
      el("a.button", { href: addressOf("map", { id }) }, icon("map"), "On the map"),
    ),
    columns(
      [
        text.node,
        suggestions.node,
        collection.version === null ? untrained() : modelCards(subject),
      ],
      [links, similarCard(subject), metadataCard(stored.metadata)],
    ),
  );
}

function modelCards(subject) {
  return [wordsCard(subject), el("div.halves", topicsCard(subject), varianceCard(subject))];
}

function metadataCard(metadata) {
  if (!Object.keys(metadata).length) return null;
  return el(
    "details.card",
    el("summary", "All metadata"),
    el("pre", JSON.stringify(metadata, null, 2)),
  );
}

function untrained() {
  const advice = "Nearest words, topics and variance come with the first training.";
  return card("From the models", null, notice("No model yet", advice, modelsLink()));
}
