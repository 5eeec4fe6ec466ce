// The audit's lists: orphans, dangling links and near-duplicates.

import { rememberInAddress } from "../../core/address.js";
import { el, fill } from "../../core/dom.js";
import { number, percent } from "../../core/format.js";
import { segmented } from "../../parts/controls.js";
import { documentName, pendingNote, scoreBar } from "../../parts/documents.js";
import { card, note } from "../../parts/layout.js";
import { pagedList } from "../../parts/paged-list.js";
import { Region } from "../../parts/region.js";
import { notice } from "../../parts/states.js";

const PAGE = 10;
const KINDS = {
  orphans: {
    label: "Orphans",
    advice: "Nothing links to these. Open one and choose “To here” to see what could.",
    none: "Every document has a link to it.",
    row: ({ id, title }) => documentName(id, title),
  },
  dangling: {
    label: "Dangling",
    advice: "These link to an id that no document has. Correct the link, or add the document.",
    none: "Every link leads to a document.",
    row: ({ source, source_title, target }) => [
      documentName(source, source_title),
      el("p.missing", "Links to ", el("code", target)),
    ],
  },
  duplicates: {
    label: "Duplicates",
    advice: "These pairs use nearly the same words. Merge them, or make one link to the other.",
    none: "No two documents use nearly the same words.",
    row: ({ source, source_title, target, target_title, score }) =>
      el(
        "div.line",
        el("div.twins", documentName(source, source_title), documentName(target, target_title)),
        scoreBar(score, percent(score)),
      ),
  },
};

export function auditCard(api, initialKind, currentFilter, signal) {
  let kind = Object.hasOwn(KINDS, initialKind) ? initialKind : "orphans";
  const tabs = el("div.audit-tabs");
  const region = new Region(signal, render);

  function choose(chosen) {
    kind = chosen;
    rememberInAddress({ audit: kind });
    region.load();
  }

  async function render(current) {
    const query = { kind, filter: currentFilter(), limit: PAGE };
    const fetchReply = (offset) => api.get("audit", { ...query, offset }, current);
    const reply = await fetchReply(0);
    current.throwIfAborted();
    const options = Object.entries(KINDS).map(([name, { label }]) => [
      name,
      [el("strong", number(reply.counts[name])), " ", label],
    ]);
    fill(tabs, segmented("Kind of finding", options, kind, choose));
    const { advice, none, row } = KINDS[kind];
    if (!reply.results.length) return notice("None", none);
    const fetchPage = async (shown) => (await fetchReply(shown)).results;
    const list = pagedList({
      first: reply.results,
      size: PAGE,
      total: reply.counts[kind],
      row,
      fetchPage,
    });
    return [note(advice), list, pendingNote(reply)];
  }

  region.load();
  return { node: card("Audit", null, tabs, region.node), reload: region.load };
}
