// The suggestion under review: both documents, and the evidence.

import { pathTo } from "../../core/api.js";
import { el } from "../../core/dom.js";
import { shortened } from "../../core/format.js";
import { documentName } from "../../parts/documents.js";
import { icon } from "../../parts/icons.js";
import { note } from "../../parts/layout.js";
import { EXPLAINED, quotation, reasons } from "../../parts/suggestion.js";

export function pairHeading(item) {
  const side = (label, id, title) =>
    el("div.side", el("span.label", label), documentName(id, title));
  return el(
    "div.pair",
    side("From", item.source, item.source_title),
    icon("arrow"),
    side("Should link to", item.target, item.target_title),
  );
}

export async function pairEvidence(api, item, signal) {
  const [source, target, suggested] = await Promise.all([
    api.get(pathTo("documents", item.source), { include: "titles" }, signal),
    api.get(pathTo("documents", item.target), {}, signal),
    api.get("suggest-links", { id: item.source, ...EXPLAINED, limit: 20 }, signal),
  ]);
  const hit = suggested.results.find(({ id }) => id === item.target);
  item.anchor = hit?.anchor; // to be accepted with the words that the reviewer saw
  const spot = hit?.anchor ?? hit?.sentence;
  const opening = ({ text }) => el("p.opening", { dir: "auto" }, shortened(text, 400));
  return [
    el(
      "div.pair",
      spot ? quotation(spot) : opening(source),
      el("span"),
      opening(target),
    ),
    hit
      ? reasons(hit, new Map(Object.entries(source.titles)))
      : note(
          "The collection has changed since this was listed: it is no longer among the document's best.",
        ),
  ];
}
