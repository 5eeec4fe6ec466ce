// A suggested link: its score, where it could go, and why.

import { el } from "../core/dom.js";
import { capitalised, chance, MODELS, modelName, percent } from "../core/format.js";
import { markedContext } from "./anchors.js";
import { documentLink, documentName, scoreBar } from "./documents.js";
import { note } from "./layout.js";

const NEIGHBOURS_SHOWN = 3;
/** What every view asks of `/suggest-links`. */
export const EXPLAINED = { explain: true, include_backlinks: true };

const signalName = (name) =>
  MODELS.includes(name) ? modelName(name) : capitalised(name.replaceAll("-", " "));

export function suggestionScore(score, calibrated) {
  return scoreBar(score, calibrated ? chance(score) : undefined);
}

export function scoreNote(calibrated) {
  return note(
    calibrated
      ? "A percentage is the chance that an editor would add this link unprompted. " +
          "Links well worth accepting often score far lower than half."
      : "These scores only give an order.",
  );
}

/** `titles` maps ids to titles, for the documents that are linked with both. */
export function reasons({ evidence, section }, titles = new Map()) {
  const { words, neighbours, signals } = evidence;
  const others = neighbours.length - NEIGHBOURS_SHOWN;
  const linked = neighbours
    .slice(0, NEIGHBOURS_SHOWN)
    .map((id) => el("span", documentLink(id, titles.get(id))));
  const weighed = Object.entries(signals).map(([name, share]) =>
    el("span", signalName(name), " ", el("span.muted", percent(share))),
  );
  const rows = [
    ["Best section", section ? [el("span", { dir: "auto" }, section.title)] : []],
    ["Signals", weighed],
    ["Shared words", words.map((word) => el("span", word))],
    ["Both linked with", others > 0 ? [...linked, el("span.muted", `${others} more`)] : linked],
  ];
  return el(
    "dl.reasons",
    rows.map(([label, items]) => items.length > 0 && [el("dt", label), el("dd", items)]),
  );
}

/** With `reveal`, the quotation is a button that shows the anchor in the whole text. */
export function quotation(anchor, reveal) {
  const content = el("span", { dir: "auto" }, markedContext(anchor));
  if (!reveal) return el("blockquote.quotation", content);
  const properties = { type: "button", title: "Show in the text", onclick: () => reveal(anchor) };
  return el("button.quotation", properties, content);
}

export function suggestion(hit, { calibrated, titles, reveal, actions, heading }) {
  const spot = hit.anchor ?? hit.sentence;
  return el(
    "article.suggestion",
    el(
      "div.line",
      documentName(hit.id, hit.title),
      suggestionScore(hit.score, calibrated),
      actions,
    ),
    spot && quotation(spot, reveal),
    heading,
    el("details.why", el("summary", "Why"), reasons(hit, titles)),
  );
}
