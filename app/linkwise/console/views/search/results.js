// A search's results, and what its reply says about them.

import { addressOf } from "../../core/address.js";
import { el, fill } from "../../core/dom.js";
import { count, number, shortened } from "../../core/format.js";
import { documentName, metadataChips, titleOf } from "../../parts/documents.js";
import { badge } from "../../parts/layout.js";

export function result(hit, options, filter) {
  const { id, metadata, section, highlights, matched } = hit;
  const title = pieces(hit.title, highlights.title);
  const snippet = pieces(hit.snippet, highlights.snippet);
  const words = [...title.filter(isMatch), ...snippet.filter(isMatch)];
  const mark = [...new Set(words.map((word) => word.toLowerCase()))].join(" ");
  const name = documentName(id, hit.title, { section: section?.id, mark });
  if (titleOf(id, hit.title) === hit.title) fill(name.firstChild, stressed(title));
  const href = section && addressOf("document", { id, section: section.id, mark });
  return el(
    "article.result",
    el(
      "div.line",
      name,
      matched === "meaning" && badge("Related, without these words"),
      metadataChips(metadata, { most: 2, options, filter }),
    ),
    section && section.title !== hit.title && el("a.section", { href, dir: "auto" }, section.title),
    el("p.snippet", { dir: "auto" }, stressed(snippet)),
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
