// The collection's best missing links as a queue, with the audit beside it.

import { debounced, el } from "../../core/dom.js";
import { filterField } from "../../parts/filter-field.js";
import { columns, note, pageHeader } from "../../parts/layout.js";
import { Region } from "../../parts/region.js";
import { modelsLink, notice } from "../../parts/states.js";
import { auditCard } from "./audit.js";
import { reviewDesk } from "./desk.js";
import { Queue } from "./queue.js";

export function reviewView({ api, collection, params, signal }) {
  let filter = params.get("filter");
  const audit = auditCard(api, params.get("audit"), () => filter, signal);
  const desk = new Region(signal, render, "stack");

  async function render(current) {
    const queue = new Queue(api, collection.name, filter, current);
    queue.onsaved = debounced(audit.reload, 1000, current); // a new link can end an orphan
    const { ready, calibrated } = await queue.extend();
    if (!ready && !queue.items.length) {
      desk.loadAgainSoon();
      return notice(
        "Looking for missing links",
        "The worker is going through the collection. The queue will appear here by itself.",
        modelsLink(),
      );
    }
    return [
      !ready && note("This list is from an earlier version. The worker is making a new one."),
      reviewDesk(api, queue, calibrated, current),
    ];
  }

  function applyFilter(value) {
    filter = value;
    desk.load();
    audit.reload();
  }

  desk.load();
  return el(
    "div.page",
    pageHeader(
      "Review",
      "The links that this collection most likely lacks, best first.",
      filterField(filter, applyFilter),
    ),
    columns(desk.node, audit.node),
  );
}
