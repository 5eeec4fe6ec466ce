// The collection's best missing links as a queue, with the verdicts given so far.

import { rememberInAddress } from "../../core/address.js";
import { connect } from "../../core/api.js";
import { el, fill } from "../../core/dom.js";
import { filterText, parseFilter } from "../../core/filters.js";
import { count } from "../../core/format.js";
import { button } from "../../parts/controls.js";
import { filterBar } from "../../parts/filter-bar.js";
import { pageHeader } from "../../parts/layout.js";
import { ledgerOf } from "../../parts/ledger.js";
import { loaded, Region } from "../../parts/region.js";
import { notice, readOnlyBanner } from "../../parts/states.js";
import { whyNotReady } from "../not-ready.js";
import { reviewDesk } from "./desk.js";
import { Queue } from "./queue.js";
import { verdictsCard } from "./verdicts.js";

const PATIENCE_SECONDS = 20;

export function reviewView(context) {
  const { api, collection, params, place, may } = context;
  const ledger = ledgerOf(collection.name);
  const body = el("div.stack");
  let showing = new AbortController();

  function show(conditions) {
    showing.abort();
    showing = new AbortController();
    const signal = AbortSignal.any([context.signal, showing.signal]);
    const filter = filterText(conditions);
    const lister = connect(collection.name, { seconds: PATIENCE_SECONDS });
    const queue = (place.queue ??= new Queue(lister, ledger, filter));
    const whyEmpty = (until) =>
      queue.ready
        ? loaded(until, (current) => finished(api, queue, filter && conditions, current))
        : awaitingList(context, until);
    const shared = { ...context, ledger, queue, filter, mayReview: may.review, signal };
    const { desk, list } = reviewDesk({ ...shared, whyEmpty });
    fill(body, desk, el("div.halves", list, verdictsCard(shared)));
  }

  const initial = parseFilter(params.get("filter"));
  const filters = filterBar(api, initial, (filter) => {
    rememberInAddress({ filter: filterText(filter) });
    place.queue = place.verdicts = null;
    show(filter);
  });
  show(initial);
  return el(
    "div.page.review",
    pageHeader(
      "Review",
      "The links that this collection most likely lacks, best first.",
      filters.add,
    ),
    filters.chips,
    !may.review && readOnlyBanner("give verdicts"),
    body,
  );
}

async function finished(api, queue, filter, signal) {
  const again = button("Look again", () => queue.lookAgain());
  if (!filter) {
    const advice = "New suggestions come as documents change and after each training.";
    return notice("Nothing left to review", advice, again);
  }
  const { total } = await api.search({ filter, limit: 1 }, signal);
  if (!total) return notice("No document passes the filter", "Change it, or clear it.");
  return notice(
    "Nothing to review within this filter",
    `It admits ${count(total, "document")}, and a pair is listed only if both its pages pass.`,
    again,
  );
}

function awaitingList(context, signal) {
  const region = new Region(signal, (current) => {
    region.loadAgainSoon();
    return whyNotReady({ ...context, signal: current }, "suggestions");
  });
  region.load();
  return region.node;
}
