// One document, with all that Linkwise knows about it.

import { addressOf } from "../../core/address.js";
import { pathTo } from "../../core/api.js";
import { el, fill } from "../../core/dom.js";
import { metadataChips, publishedAt, titleOf } from "../../parts/documents.js";
import { icon } from "../../parts/icons.js";
import { card } from "../../parts/layout.js";
import { ledgerOf } from "../../parts/ledger.js";
import { homeLink, modelsLink, notice } from "../../parts/states.js";
import { attempt } from "../../parts/toast.js";
import { similarCard, topicsCard, wordsCard } from "./insights.js";
import { linkCards } from "./links.js";
import { neighboursCard } from "./neighbours.js";
import { suggestionsCard } from "./suggestions.js";
import { textCard } from "./text.js";
import { varianceCard } from "./variance.js";

export async function documentView(context) {
  const { api, collection, params, place, may, signal, setTitle } = context;
  if (!params.get("id"))
    return notice("The address names no document", "Search for one.", homeLink());
  async function read() {
    const [page, { results: verdicts }] = await Promise.all([
      api.get(pathTo("documents", params.get("id")), { include: "titles" }, signal),
      api.get("feedback", { source: params.get("id"), limit: 1000 }, signal),
    ]);
    return { ...page, verdicts };
  }

  const stored = await read();
  const { id } = stored;
  setTitle(titleOf(id, stored.title));

  const ledger = ledgerOf(collection.name);
  const subject = { ...context, id, ledger };
  const text = textCard(stored, params, place);
  const links = el("div.stack");
  const drawLinks = (current) =>
    fill(
      links,
      neighboursCard(current),
      el("div.halves", linkCards(current, may.review && ledger)),
    );

  async function reloadLinks() {
    const current = await read();
    drawLinks(current);
    text.showLinks(current);
  }

  drawLinks(stored);
  ledger.addEventListener("answered", () => ledger.unsaved || attempt(reloadLinks), { signal });
  if (!place.left) requestAnimationFrame(text.open); // once it is on the page
  return el(
    "div.page.document",
    header(stored, params.get("section")),
    el(
      "div.workbench",
      text.node,
      el("div.beside", suggestionsCard(subject, stored, text)),
      el(
        "div.stack",
        links,
        collection.version === null ? untrained(subject) : modelCards(subject),
        metadataCard(stored.metadata),
      ),
    ),
  );
}

function header(stored, section) {
  const { id, title, metadata } = stored;
  const url = publishedAt(stored);
  const href = url && section && !url.includes("#") ? `${url}#${encodeURIComponent(section)}` : url;
  return el(
    "header.page-header",
    el(
      "div",
      el("h1", { dir: "auto" }, titleOf(id, title)),
      el("div.chips", el("code.id", id), metadataChips(metadata, { most: 8 })),
    ),
    el(
      "div.actions",
      href &&
        el(
          "a.button",
          { href, target: "_blank", rel: "noreferrer" },
          icon("external"),
          "Open the page",
        ),
      el("a.button", { href: addressOf("map", { id }) }, icon("map"), "On the map"),
    ),
  );
}

function modelCards(subject) {
  const ofAllDocuments = subject.may.seeAll && [wordsCard(subject), topicsCard(subject)];
  return el("div.halves", similarCard(subject), ofAllDocuments, varianceCard(subject));
}

function metadataCard(metadata) {
  if (!Object.keys(metadata).length) return null;
  return el(
    "details.card",
    el("summary", "All metadata"),
    el("pre", JSON.stringify(metadata, null, 2)),
  );
}

function untrained(subject) {
  const advice = "Nearest words, topics and variance come with the first training.";
  const waiting = card("From the models", null, notice("No model yet", advice, modelsLink()));
  return el("div.halves", similarCard(subject), waiting);
}
