// Link suggestions for unsaved text, as it is typed.

import { debounced, el, fill } from "../../core/dom.js";
import { forThisTab } from "../../core/storage.js";
import { locate } from "../../parts/anchors.js";
import { button, iconButton, singleClick } from "../../parts/controls.js";
import { copy } from "../../parts/copying.js";
import { pendingNote, publishedAt, titleOf } from "../../parts/documents.js";
import { card, pageHeader } from "../../parts/layout.js";
import { Region } from "../../parts/region.js";
import { notice } from "../../parts/states.js";
import { EXPLAINED, scoreNote, suggestion } from "../../parts/suggestion.js";
import { draftEditor } from "./editor.js";
import { asHtml, asWikilinks, formatOf, hrefTo, linkMarkup } from "./markup.js";

const PAGE = 8;
const MOST = 96;

export function draftView({ api, collection, signal }) {
  const storageName = `draft.${collection.name}`;
  const saved = forThisTab.get(storageName) ?? {};
  /** From each address that was put into the text to its document's `id` and `url`. */
  const inserted = new Map(saved.inserted);
  const editor = draftEditor(saved, changed);
  const suggestions = new Region(signal, suggest);
  const suggestSoon = debounced(suggestions.load, 200, signal);
  const clearing = button("Clear", singleClick(clearOrRestore), ".clear");
  const copies = el("div.actions", { role: "group", "aria-label": "Copy as" });
  let { cleared } = saved;
  let limit = PAGE;

  const isBlank = ({ title, text } = editor.values()) => !(title + text).trim();

  function changed() {
    forThisTab.set(storageName, { ...editor.values(), inserted: [...inserted], cleared });
    drawActions();
    suggestSoon();
  }

  function drawActions() {
    const canRestore = isBlank() && Boolean(cleared);
    clearing.textContent = canRestore ? "Undo clear" : "Clear";
    clearing.disabled = isBlank() && !canRestore;
    const { text, path } = editor.values();
    const published = (href) => inserted.get(href)?.url ?? href;
    const forms =
      formatOf(text) === "html"
        ? { HTML: () => text }
        : {
            Markdown: () => text,
            Wikilinks: () => asWikilinks(text, path),
            HTML: () => asHtml(text, published),
          };
    const buttons = Object.entries(forms).map(([label, write]) =>
      button(label, () => copy(write(), `Copied as ${label}.`), "", { disabled: !text.trim() }),
    );
    fill(copies, el("span.muted", "Copy as"), buttons);
  }

  function clearOrRestore() {
    const values = editor.values();
    editor.set(isBlank() ? cleared : {});
    cleared = isBlank(values) ? null : values;
    limit = PAGE;
    changed();
    editor.focus();
  }

  function insert(hit) {
    const { text, path } = editor.values();
    const [format, href] = [formatOf(text), hrefTo(hit.id, path.trim())];
    inserted.set(href, { id: hit.id, url: publishedAt(hit) });
    if (hit.anchor) {
      // An edit since the reply may have moved the words. Fresh suggestions are then on their way.
      const span = locate(text, hit.anchor);
      if (span) editor.replace(...span, linkMarkup(hit.anchor.text, href, format));
      return;
    }
    const link = linkMarkup(titleOf(hit.id, hit.title), href, format, { plain: true });
    const end = text.trimEnd().length;
    editor.replace(end, end, format === "html" ? `\n<p>${link}</p>` : `\n\n${link}`);
  }

  async function suggest(attempt) {
    if (isBlank())
      return notice("Start writing", "Documents worth linking to appear here as you type.");
    const { title, text, path } = editor.values();
    // Not every id can be reached by a path, so those that were inserted are also named.
    const links = [...inserted]
      .filter(([href]) => text.includes(`(${href})`) || text.includes(`"${href}"`))
      .map(([, { id }]) => id);
    const draft = { title, text, links, format: formatOf(text), path: path.trim() || undefined };
    const reply = await api.post("suggest-links", { ...draft, ...EXPLAINED, limit }, attempt);
    attempt.throwIfAborted();
    const hits = reply.results.filter((hit) => hit.score > 0);
    editor.mark(hits.flatMap((hit) => hit.anchor ?? []));
    if (!hits.length) return notice("Nothing to suggest yet", "Write a little more.");
    const more = button("Show more", showMore, ".quiet.more", {
      hidden: hits.length < limit || limit >= MOST,
      "data-key": "more",
    });
    const rows = hits.map((hit) => el("li", row(hit, reply.calibrated)));
    return [el("ol.rows", rows), more, scoreNote(reply.calibrated), pendingNote(reply)];
  }

  function row(hit, calibrated) {
    const where = hit.anchor ? `at “${hit.anchor.text}”` : "at the end";
    const label = `Link to ${titleOf(hit.id, hit.title)} ${where}`;
    const onclick = singleClick(() => {
      actions.disabled = true;
      insert(hit);
    });
    const actions = iconButton("plus", label, onclick);
    return suggestion(hit, { calibrated, reveal: editor.reveal, actions });
  }

  function showMore() {
    limit += PAGE;
    suggestions.load();
  }

  drawActions();
  suggestions.load();
  return el(
    "div.page.draft",
    pageHeader(
      "Draft",
      "See what a text should link to. The server stores none of it.",
      copies,
      clearing,
    ),
    el(
      "div.workbench",
      editor.node,
      el("div.beside", card("Suggested links", null, suggestions.node)),
    ),
  );
}
