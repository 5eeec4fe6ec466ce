// A search's results, and what its reply says about them.

import { addressOf } from "../../core/address.js";
import { el, fill } from "../../core/dom.js";
import { count, number, rounded, shortened } from "../../core/format.js";
import { bar } from "../../parts/controls.js";
import { documentName, titleOf } from "../../parts/documents.js";
import { badge, note } from "../../parts/layout.js";

const MOST_LACKING = 8;
const SIGNALS = {
  words: "The words in its text and names",
  name: "The query is one of its names",
  passage: "Its best passage",
  title: "The query is spelt as its title",
  links: "Matches that link to it",
  subject: "Its likeness to the best matches",
  meaning: "Its meaning",
};

/** `beside` goes at the end of the title's line. */
export function result(hit, beside) {
  const { id, section, highlights } = hit;
  const title = pieces(hit.title, highlights.title);
  const snippet = pieces(hit.snippet, highlights.snippet);
  const words = [...title.filter(isMatch), ...snippet.filter(isMatch)];
  const mark = [...new Set(words.map((word) => word.toLowerCase()))].join(" ");
  const name = documentName(id, hit.title, { section: section?.id, mark });
  if (titleOf(id, hit.title) === hit.title) fill(name.firstChild, stressed(title));
  const href = section && addressOf("document", { id, section: section.id, mark });
  return el(
    "article.result",
    el("div.line", name, hit.pinned && badge("Pinned", "good"), beside),
    section && section.title !== hit.title && el("a.section", { href, dir: "auto" }, section.title),
    el("p.snippet", { dir: "auto" }, stressed(snippet)),
    !isRelated(hit) && lacking(hit),
    hit.signals && ranking(hit),
  );
}

function lacking({ missing }) {
  const words = missing.slice(0, MOST_LACKING).map((word) => [" ", el("s", el("bdi", word))]);
  const others = missing.length - words.length;
  return (
    words.length > 0 && el("p.note.lacking", "Lacks", words, others > 0 && ` and ${others} more`)
  );
}

/** What the score is made of. */
function ranking({ score, pinned, signals: { boost, ...signals } }) {
  const parts = Object.entries(signals)
    .filter(([, value]) => value)
    .sort(([, a], [, b]) => b - a);
  const whole = parts.reduce((sum, [, value]) => sum + Math.abs(value), 0);
  const line = (label, value, share) => [
    el("dt", label),
    el("dd", share ? bar(share) : el("span"), value),
  ];
  return el(
    "details.why",
    el("summary", "Why"),
    pinned && note("It is pinned to this query, so it comes first whatever its score."),
    el(
      "dl.signals",
      parts.map(([name, value]) => line(SIGNALS[name] ?? name, rounded(value), value / whole)),
      boost !== 1 && line("Boosts", `× ${rounded(boost)}`),
      line("Score", rounded(score)),
    ),
  );
}

/** Only its vector brought it, so `total` does not count it. */
export const isRelated = (hit) => hit.matched === "meaning";

export function totalText({ total, total_exact }, isBrowsing) {
  if (isBrowsing) return count(total, "document");
  if (!total) return "None holds these words";
  return `${total_exact ? "" : "About "}${number(total)} ${total === 1 ? "match" : "matches"}`;
}

export function correction({ corrected }, options) {
  if (!corrected) return null;
  const href = addressOf("search", { ...options, typos: false });
  return el(
    "p.correction",
    "Understood as ",
    el("bdi", shortened(corrected, 200)),
    ". ",
    el("a", { href }, "Search as typed"),
  );
}

/** The text, cut before and after each span. They count code points. */
function pieces(text, spans) {
  const points = Array.from(text);
  const cuts = [0, ...spans.flat(), points.length];
  return cuts.slice(1).map((end, at) => points.slice(cuts[at], end).join(""));
}

const isMatch = (_, at) => at % 2 === 1;
const stressed = (cut) => cut.map((piece, at) => (isMatch(piece, at) ? el("b", piece) : piece));
