// The pair under review: the source's sentence, with the words to link, beside the target's section.

import { pathTo } from "../../core/api.js";
import { el, fill } from "../../core/dom.js";
import { shortened } from "../../core/format.js";
import { locate, occurrences, overlap, pointOffset, unitOffsets } from "../../parts/anchors.js";
import { documentName } from "../../parts/documents.js";
import { headingChooser, headingsOf } from "../../parts/headings.js";
import { icon } from "../../parts/icons.js";
import { note } from "../../parts/layout.js";
import { quotation, reasons } from "../../parts/suggestion.js";

const SECTION_LENGTH = 700;
const REACH = 260;
const SENTENCE_ENDS = /[.!?](?=\s)|[。！？\n]/g;

/**
 * What the list itself tells shows at once, and `complete` adds what needs the two documents. The
 * pair keeps the editor's changes: the words `typed`, the place `selected`, and the `fragment`.
 */
export function pairSheet(pair) {
  const spot = pair.anchor ?? pair.sentence;
  const words = () => (pair.typed ?? pair.anchor?.text ?? "").trim();
  const passage = el("div.passage", { onpointerup: takeSelection }, spot && quotation(spot));
  const input = el("input", { value: words(), dir: "auto", autocomplete: "off", oninput });
  const remark = el("p.note", { role: "status" });
  const section = el("div.passage");
  const heading = headingChooser(pair, (fragment) => {
    pair.fragment = fragment;
    fill(section, target && sectionOf(target, fragment));
  });
  const why = el("div", pair.evidence && reasons(pair));
  let source, target, taken, found;

  function oninput() {
    pair.typed = input.value.toWellFormed();
    draw();
  }

  function takeSelection() {
    const selection = getSelection();
    const isWithin = [selection.anchorNode, selection.focusNode].every((at) =>
      passage.contains(at),
    );
    const selected = String(selection).replace(/^…|…$/g, "").trim();
    if (!isWithin || !selected) return;
    const { startContainer, startOffset } = selection.getRangeAt(0);
    const quoted = passage.querySelector("[data-start]");
    if (quoted) {
      const before = new Range();
      before.setStart(quoted, 0);
      before.setEnd(startContainer, startOffset);
      pair.selected = Number(quoted.dataset.start) + String(before).length;
    }
    input.value = selected;
    oninput();
  }

  function draw() {
    if (!source) return;
    const { text } = source;
    const suggested = spot && locate(text, spot);
    const near = pair.selected ?? suggested?.[0] ?? 0;
    const places = [...occurrences(text, [words()])];
    const isFree = ([start, end]) => !taken.some((span) => overlap(span, { start, end }));
    const isAsSuggested = pair.typed === undefined && pair.anchor && suggested && isFree(suggested);
    [found] = isAsSuggested
      ? [suggested]
      : places.filter(isFree).sort(([a], [b]) => Math.abs(a - near) - Math.abs(b - near));
    const isAbsent = Boolean(words()) && !found;
    input.ariaInvalid = String(isAbsent);
    remark.className = isAbsent ? "problem" : "note";
    if (found) fill(remark, "Select other words above to link those.");
    else if (places.length) fill(remark, "These words stand only in a heading or another link.");
    else if (isAbsent) fill(remark, "The page does not have these words.");
    else fill(remark, "Select words above, or it is listed under “See also”.");
    fill(passage, sentenceAt(text, found ?? (suggested || [0, 0]), found));
  }

  /** The link as it is shown, in the terms of `POST /feedback`. */
  function link() {
    const fragment = heading.chosen();
    if (!words()) return { see_also: true, fragment };
    if (!found)
      return { anchor: words(), start: pair.typed ? undefined : pair.anchor.start, fragment };
    return {
      anchor: source.text.slice(...found),
      start: pointOffset(source.text, found[0]),
      fragment,
    };
  }

  async function complete(api, ledger, signal) {
    const replies = await Promise.all([
      api.get(pathTo("documents", pair.source), { include: "titles" }, signal),
      api.get(pathTo("documents", pair.target), {}, signal),
      api.get(
        "feedback",
        { source: pair.source, verdict: "accept", written: false, limit: 1000 },
        signal,
      ),
    ]);
    [source, target] = replies;
    const stored = replies[2].results.filter((given) => given.target !== pair.target);
    const own = ledger.steps.filter((step) => step.pair.source === pair.source);
    taken = takenIn(source, [...stored, ...own.flatMap((step) => step.link ?? [])]);
    draw();
    heading.offer(target.sections);
    fill(section, sectionOf(target, heading.chosen()));
    fill(why, pair.evidence && reasons(pair, new Map(Object.entries(source.titles))));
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
        documentName(pair.target, pair.target_title, { section: pair.fragment }),
        section,
        heading.node,
      ),
    ),
    why,
  );
  return { node, input, heading: heading.select, link, complete };
}

/** The stretches of a page on which no new link can go. `accepted` links are yet to be written. */
function takenIn(page, accepted) {
  const toUnits = unitOffsets(page.text);
  const links = (page.link_spans ?? []).map(({ start, end }) => ({
    start: toUnits(start),
    end: toUnits(end),
  }));
  const promised = accepted
    .filter(({ start }) => start != null)
    .map(({ anchor, start }) => ({ start: toUnits(start), end: toUnits(start) + anchor.length }));
  return [...headingsOf(page), ...links, ...promised];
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
  const lead = from > room ? `…${before.replace(/^\S*\s?/, "")}` : before;
  return el(
    "blockquote.quotation",
    { dir: "auto", "data-start": from - lead.length },
    el("span.muted", lead),
    el(
      "span.sentence",
      text.slice(from, start),
      isMarked ? el("mark", words) : words,
      text.slice(end, to),
    ),
    el("span.muted", to + room < text.length ? `${after.replace(/\s?\S*$/, "")}…` : after),
  );
}

function sectionOf({ text, title, sections = [] }, fragment) {
  const section = sections.find(({ id }) => id === fragment);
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
