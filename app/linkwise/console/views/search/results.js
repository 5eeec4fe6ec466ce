// A search's results, and what its reply says about them.

import { addressOf } from "../../core/address.js";
import { el, fill } from "../../core/dom.js";
import { count, number } from "../../core/format.js";
import { documentName, metadataChips, titleOf } from "../../parts/documents.js";
import { badge } from "../../parts/layout.js";

export function result({ id, title, metadata, snippet, section, highlights, matched }, q) {
  const name = documentName(id, title);
  if (titleOf(id, title) === title) fill(name.firstChild, stressed(title, highlights.title));
  const href = section && addressOf("document", { id, section: section.id });
  return el(
    "article.result",
    el(
      "div.line",
      name,
      matched === "meaning" && badge("By meaning"),
      metadataChips(metadata, { most: 2, q }),
    ),
    section && section.title !== title && el("a.section", { href, dir: "auto" }, section.title),
    el("p.snippet", { dir: "auto" }, stressed(snippet, highlights.snippet)),
  );
}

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
    el("bdi", corrected),
    ". ",
    el("a", { href }, "Search as typed"),
  );
}

/** The spans count code points. */
function stressed(text, spans) {
  const points = Array.from(text);
  const cuts = [0, ...spans.flat(), points.length];
  return cuts.slice(1).map((end, at) => {
    const piece = points.slice(cuts[at], end).join("");
    return at % 2 ? el("b", piece) : piece;
  });
}
