// Link suggestions for unsaved text, as it is typed.

import { debounced, el, fill } from "../core/dom.js";
import { forThisTab } from "../core/storage.js";
import { locate, markedText } from "../parts/anchors.js";
import { button, iconButton } from "../parts/controls.js";
import { documentLink, pendingNote, titleOf } from "../parts/documents.js";
import { card, columns, pageHeader } from "../parts/layout.js";
import { Region } from "../parts/region.js";
import { notice } from "../parts/states.js";
import { EXPLAINED, scoreNote, suggestion } from "../parts/suggestion.js";

export function draftView({ api, collection, signal }) {
  const storageName = `draft.${collection.name}`;
  const saved = forThisTab.get(storageName) ?? { title: "", text: "", links: [] };
  const links = new Map(saved.links);
  let anchors = [];

  const title = el("input.draft-title", {
    value: saved.title,
    dir: "auto",
    "aria-label": "Title",
    placeholder: "Title (optional)",
  });
  const text = el(
    "textarea",
    {
      dir: "auto",
      "aria-label": "Text",
      "data-first-focus": true,
      placeholder: "Write or paste text…",
    },
    saved.text,
  );
  // A textarea cannot hold marks, so a copy of its text lies behind it, and gives it its height.
  const backdrop = el("div.backdrop", { dir: "auto", "aria-hidden": "true" });
  const chosen = el("div.chips.draft-links");
  const suggestions = new Region(signal, suggest);
  const suggestSoon = debounced(suggestions.load, 200, signal);

  function draw() {
    fill(backdrop, markedText(text.value, anchors), "\n");
    const chips = [...links].map(([id, name]) => {
      const remove = () => changeLinks(() => links.delete(id));
      return el(
        "span.chip",
        documentLink(id, name),
        iconButton("reject", `Remove ${titleOf(id, name)}`, remove),
      );
    });
    fill(chosen, links.size > 0 && [el("span.label", "Links to"), chips]);
    forThisTab.set(storageName, { title: title.value, text: text.value, links: [...links] });
  }

  function changeLinks(change) {
    change();
    draw();
    suggestions.load();
  }

  function clear() {
    title.value = text.value = "";
    changeLinks(() => links.clear());
    text.focus();
  }

  function reveal(anchor) {
    text.focus();
    text.setSelectionRange(...(locate(text.value, anchor) ?? [0, 0]));
  }

  async function suggest(attempt) {
    const draft = { title: title.value.toWellFormed(), text: text.value.toWellFormed() };
    if (!(draft.title + draft.text).trim()) {
      return notice("Start writing", "Documents worth linking to appear here as you type.");
    }
    const body = { ...draft, links: [...links.keys()], ...EXPLAINED, limit: 8 };
    const reply = await api.post("suggest-links", body, attempt);
    attempt.throwIfAborted();
    const hits = reply.results.filter((hit) => hit.score > 0);
    anchors = hits.map((hit) => hit.anchor);
    draw();
    if (!hits.length) return notice("Nothing to suggest yet", "Write a little more.");
    const rows = hits.map((hit, place) => {
      const add = () => changeLinks(() => links.set(hit.id, hit.title));
      const label = `Add a link to ${titleOf(hit.id, hit.title)}`;
      const actions = iconButton("plus", label, add, { "data-key": `add ${place}` });
      return el(
        "li",
        suggestion(hit, { calibrated: reply.calibrated, titles: links, reveal, actions }),
      );
    });
    return [el("ol.rows", rows), scoreNote(reply.calibrated), pendingNote(reply)];
  }

  function oninput() {
    draw();
    suggestSoon();
  }

  draw();
  suggestions.load();
  return el(
    "div.page.draft",
    pageHeader(
      "Draft",
      "See what a text should link to before you publish it. The server stores none of it.",
      button("Clear", clear),
    ),
    columns(
      el("div.card.editor", { oninput }, title, el("div.sheet", backdrop, text), chosen),
      card("Suggested links", null, suggestions.node),
    ),
  );
}
