// The pair under review: the source's sentence, with the words to link, beside the target's section.

import { pathTo } from "../../core/api.js";
import { el, fill } from "../../core/dom.js";
import { shortened } from "../../core/format.js";
import { locate, occurrences, unitOffsets } from "../../parts/anchors.js";
import { documentName } from "../../parts/documents.js";
import { icon } from "../../parts/icons.js";
import { note } from "../../parts/layout.js";
import { quotation, reasons } from "../../parts/suggestion.js";

const SECTION_LENGTH = 700;
const REACH = 260;
const SENTENCE_ENDS = /[.!?](?=\s)|[。！？\n]/g;

/** The words that accepting would link. `typed` is what the editor has made of them. */
export const linkText = (pair) => (pair.typed ?? pair.anchor?.text ?? "").trim();

/** What the list itself tells shows at once. `complete` adds what needs the two documents. */
export function pairSheet(pair) {
  const spot = pair.anchor ?? pair.sentence;
  const passage = el("div.passage", { onpointerup: takeSelection }, spot && quotation(spot));
  const input = el("input", { value: linkText(pair), dir: "auto", autocomplete: "off", oninput });
  const remark = el("p.note", { role: "status" });
  const section = el("div.passage");
  const why = el("div", pair.evidence && reasons({ evidence: pair.evidence }));
  let text;

  function oninput() {
    pair.typed = input.value.toWellFormed();
    draw();
  }

  function takeSelection() {
    const selection = getSelection();
    const isWithin = [selection.anchorNode, selection.focusNode].every((at) =>
      passage.contains(at),
    );
    const words = String(selection).replace(/^…|…$/g, "").trim();
    if (!isWithin || !words) return;
    input.value = words;
    oninput();
  }

  function draw() {
    if (text === undefined) return;
    const near = (spot && locate(text, spot)) ?? [0, 0];
    const [found] = [...occurrences(text, [linkText(pair)])].sort(
      ([a], [b]) => Math.abs(a - near[0]) - Math.abs(b - near[0]),
    );
    const isAbsent = Boolean(linkText(pair)) && !found;
    input.ariaInvalid = String(isAbsent);
    remark.className = isAbsent ? "problem" : "note";
    if (isAbsent) fill(remark, "The page does not have these words.");
    else if (found) fill(remark, "Select other words above to link those.");
    else fill(remark, "Select words above, or it is listed under “See also”.");
    fill(
      passage,
      el("blockquote.quotation", { dir: "auto" }, sentenceAt(text, found ?? near, found)),
    );
  }

  async function complete(api, signal) {
    const [source, target] = await Promise.all([
      api.get(pathTo("documents", pair.source), { include: "titles" }, signal),
      api.get(pathTo("documents", pair.target), {}, signal),
    ]);
    text = source.text;
    draw();
    fill(section, sectionOf(target, pair.section));
    const titles = new Map(Object.entries(source.titles));
    fill(why, pair.evidence && reasons({ evidence: pair.evidence }, titles));
  }

  const side = (label, name, ...content) => el("div.side", el("span.label", label), name, content);
  const node = el(
    "div.sheet-of-pair",
    el(
      "div.pair",
      side(
        "From",
        documentName(pair.source, pair.source_title, { mark: pair.anchor?.text }),
        passage,
        el("label.link-text", el("span", "Link text"), el("span.field", input)),
        remark,
      ),
      icon("arrow"),
      side(
        "Should link to",
        documentName(pair.target, pair.target_title, { section: pair.section?.id }),
        section,
      ),
    ),
    why,
  );
  return { node, input, complete };
}

/** The sentence around a span and, more faintly, a little of what stands on either side. */
function sentenceAt(text, [start, end], isMarked) {
  const [first, last] = [Math.max(start - REACH, 0), end + REACH];
  const opening = [...text.slice(first, start).matchAll(SENTENCE_ENDS)].at(-1);
  const from = opening ? first + opening.index + 1 : first;
  const closing = text.slice(Math.max(end - 1, 0), last).search(SENTENCE_ENDS);
  const to = closing < 0 ? last : Math.max(end, 1) + closing;
  const room = Math.max(REACH - (to - from), 0) / 2;
  const before = text.slice(Math.max(from - room, 0), from);
  const after = text.slice(to, to + room);
  const words = text.slice(start, end);
  return [
    el("span.muted", from > room ? `…${before.replace(/^\S*\s?/, "")}` : before),
    el(
      "span.sentence",
      text.slice(from, start),
      isMarked ? el("mark", words) : words,
      text.slice(end, to),
    ),
    el("span.muted", to + room < text.length ? `${after.replace(/\s?\S*$/, "")}…` : after),
  ];
}

function sectionOf({ text, title, sections = [] }, best) {
  const section = sections.find(({ id }) => id === best?.id);
  const heading = section?.title ?? title;
  const rest = text.slice(unitOffsets(text)(section?.start ?? 0)).trimStart();
  const body = rest.startsWith(`${heading}\n`) ? rest.slice(heading.length).trimStart() : rest;
  if (!body) return note("This document has only a title.");
  return el(
    "blockquote.quotation",
    { dir: "auto" },
    section && heading !== title && el("strong.section", heading),
    el("p.opening", shortened(body, SECTION_LENGTH)),
  );
}
