// The verdicts that are stored, and the accepted links that no page has yet.

import { rememberInAddress, serviceUrl } from "../../core/address.js";
import { debounced, el } from "../../core/dom.js";
import { iconButton, segmented, singleClick } from "../../parts/controls.js";
import { copyable } from "../../parts/copying.js";
import { documentLink } from "../../parts/documents.js";
import { badge, card, note } from "../../parts/layout.js";
import { pagedList } from "../../parts/paged-list.js";
import { Region } from "../../parts/region.js";
import { attempt } from "../../parts/toast.js";

const PAGE = 10;
const LISTS = {
  unwritten: {
    label: "To write",
    query: { verdict: "accept", written: false },
    none: "No accepted link is waiting to be written into its page.",
  },
  accepted: { label: "Accepted", query: { verdict: "accept" }, none: "No link has been accepted." },
  rejected: { label: "Rejected", query: { verdict: "reject" }, none: "No link has been rejected." },
};

export function verdictsCard({
  api,
  collection,
  params,
  place,
  ledger,
  queue,
  filter,
  mayReview,
  signal,
}) {
  let name = Object.hasOwn(LISTS, params.get("verdicts")) ? params.get("verdicts") : "unwritten";
  const region = new Region(signal, render);

  function choose(chosen) {
    name = chosen;
    params.set("verdicts", name);
    rememberInAddress({ verdicts: name });
    place.verdicts = {};
    region.load();
  }

  function row(given) {
    const { source, target, verdict, anchor, fragment, see_also, written, lost, by } = given;
    const undo = singleClick(() => attempt(() => queue.takeBack(given)));
    const remarks = [
      anchor && `“${anchor}”`,
      see_also && "Under “See also”",
      fragment && `to #${fragment}`,
      by && `by ${by}`,
    ].filter(Boolean);
    return el(
      "div.line",
      el(
        "div.name",
        el(
          "span.ends",
          documentLink(source),
          " → ",
          documentLink(target, null, { section: fragment }),
        ),
        el("bdi.note", remarks.join(" ")),
      ),
      lost && !written && badge("Words edited away", "warning"),
      written && verdict === "accept" && badge("Written", "good"),
      mayReview && iconButton("undo", `Undo the verdict on ${source} → ${target}`, undo),
    );
  }

  async function render(current) {
    const { query, none } = LISTS[name];
    const fetchPage = (after) =>
      api.get("feedback", { ...query, filter, after, limit: PAGE }, current);
    const first = await fetchPage();
    if (!first.results.length) return note(none);
    const list = await pagedList({ first, fetchPage, row, kept: (place.verdicts ??= {}) });
    return [name === "unwritten" && howToWrite(collection.name), list];
  }

  ledger.addEventListener("answered", debounced(region.load, 300, signal), { signal });
  region.load();
  const options = Object.entries(LISTS).map(([value, { label }]) => [value, label]);
  return card("Verdicts", segmented("Verdicts to list", options, name, choose), region.node);
}

function howToWrite(collection) {
  const command = `linkwise apply ./docs --url ${serviceUrl()} --collection ${collection}`;
  return [
    note("This writes them into your files. They leave the list when you import those again."),
    copyable(command, "Copy the command"),
  ];
}
