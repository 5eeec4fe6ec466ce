// Link suggestions for unsaved text, as it is typed.

import { pathTo } from "../../core/api.js";
import { debounced, el } from "../../core/dom.js";
import { forThisTab } from "../../core/storage.js";
import { button, iconButton, singleClick } from "../../parts/controls.js";
import { copy } from "../../parts/copying.js";
import { pendingNote, titleOf } from "../../parts/documents.js";
import { headingChooser } from "../../parts/headings.js";
import { card, pageHeader } from "../../parts/layout.js";
import { Region } from "../../parts/region.js";
import { notice } from "../../parts/states.js";
import { EXPLAINED, scoreNote, suggestion } from "../../parts/suggestion.js";
import { draftEditor } from "./editor.js";
import { LinkWriter } from "./writer.js";

const PAGE = 8;
const MOST = 96;

export function draftView({ api, collection, signal }) {
  const storageName = `draft.${collection.name}`;
  const saved = forThisTab.get(storageName) ?? {};
  const editor = draftEditor(saved, changed);
  const writer = new LinkWriter(api, editor, signal);
  const suggestions = new Region(signal, suggest);
  const suggestSoon = debounced(suggestions.load, 200, signal);
  const clearing = button("Clear", singleClick(clearOrRestore), ".clear");
  const copying = button("Copy", () => copy(editor.values().text));
  /** By a page's id: its sections, which are asked for once, and the heading that was chosen. */
  const [sections, fragments] = [new Map(), new Map()];
  let { cleared } = saved;
  let limit = PAGE;

  const isBlank = ({ title, text } = editor.values()) => !(title + text).trim();

  function changed() {
    keep();
    suggestSoon();
  }

  function keep() {
    forThisTab.set(storageName, { ...editor.values(), writer: writer.toJSON(), cleared });
    const canRestore = isBlank() && Boolean(cleared);
    clearing.textContent = canRestore ? "Undo clear" : "Clear";
    clearing.disabled = writer.pending > 0 || (isBlank() && !canRestore);
    copying.disabled =
      writer.pending > 0 || (writer.isBehind && !writer.hasFailed) || !editor.values().text.trim();
  }

  function clearOrRestore() {
    const draft = { ...editor.values(), writer: writer.toJSON() };
    const next = isBlank() ? cleared : { format: draft.format };
    editor.set(next);
    writer.restore(next.writer);
    cleared = isBlank(draft) ? null : draft;
    limit = PAGE;
    changed();
    editor.focus();
  }

  async function suggest(attempt) {
    if (writer.isBehind) await writer.followPath();
    if (isBlank())
      return notice("Start writing", "Documents worth linking to appear here as you type.");
    const { title, text, format } = editor.values();
    // Plain text has no links that could be read back, so those that were added are also named.
    const draft = { title, text, format, links: writer.linked, path: writer.path || undefined };
    const reply = await api.post("suggest-links", { ...draft, ...EXPLAINED, limit }, attempt);
    attempt.throwIfAborted();
    const hits = reply.results.filter((hit) => hit.score > 0);
    editor.mark(hits.flatMap((hit) => hit.anchor ?? []));
    if (!hits.length) return notice("Nothing to suggest yet", "Write a little more.");
    const more = button("Show more", showMore, ".quiet.more", {
      hidden: hits.length < limit || limit >= MOST,
      "data-key": "more",
    });
    const rows = hits.map((hit) => el("li", row(hit, text, reply.calibrated)));
    return [el("ol.rows", rows), more, scoreNote(reply.calibrated), pendingNote(reply)];
  }

  function row(hit, text, calibrated) {
    const title = titleOf(hit.id, hit.title);
    const fragment = fragments.has(hit.id) ? fragments.get(hit.id) : hit.fragment;
    const heading = headingChooser(
      { ...hit, fragment },
      (chosen) => fragments.set(hit.id, chosen),
      {
        "aria-label": `Heading of ${title}`,
        "data-key": `heading ${hit.id}`,
      },
    );
    heading.node.hidden = !fragment && !hit.section;
    sectionsOf(hit.id).then((found) => {
      if (found) heading.offer(found);
      heading.node.hidden &&= !found?.length;
    });
    const onclick = singleClick(async () => {
      actions.disabled = true;
      actions.disabled = await writer.add(hit, heading.chosen(), text);
    });
    const where = hit.anchor ? `at “${hit.anchor.text}”` : "under “See also”";
    const actions = iconButton("plus", `Link to ${title} ${where}`, onclick);
    return suggestion(hit, { calibrated, reveal: editor.reveal, actions, heading: heading.node });
  }

  /** If that fails, the suggested heading and the top remain, and the next suggestions ask again. */
  function sectionsOf(id) {
    const ask = () =>
      api.get(pathTo("documents", id), {}, signal).then(
        (page) => page.sections ?? [],
        () => void sections.delete(id),
      );
    if (!sections.has(id)) sections.set(id, ask());
    return sections.get(id);
  }

  function showMore() {
    limit += PAGE;
    suggestions.load();
  }

  writer.restore(saved.writer);
  writer.addEventListener("change", keep, { signal });
  keep();
  suggestions.load();
  return el(
    "div.page.draft",
    pageHeader(
      "Draft",
      "See what a text should link to. The server stores none of it.",
      copying,
      clearing,
    ),
    el(
      "div.workbench",
      editor.node,
      el("div.beside", card("Suggested links", null, suggestions.node)),
    ),
  );
}
