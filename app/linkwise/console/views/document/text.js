// The document's text: its outline, its links in place, and the words that could become links.

import { addressOf, rememberInAddress } from "../../core/address.js";
import { el, fill } from "../../core/dom.js";
import { locate, occurrences, overlap, unitOffsets, wrapped } from "../../parts/anchors.js";
import { button } from "../../parts/controls.js";
import { titleOf } from "../../parts/documents.js";
import { headingsOf } from "../../parts/headings.js";
import { card, note } from "../../parts/layout.js";

const LONG_CHARACTERS = 1500;
const LONG_LINES = 24;
const MOST_LINKS = 500;
const MOST_WRITTEN = 5000;

/** It opens at the address's `section`, or else at the first of the words to `mark`. */
export function textCard(initial, params, place) {
  const { text, sections = [] } = initial;
  const words = (params.get("mark") ?? "").split(" ");
  const isLong = text.length > LONG_CHARACTERS || text.split("\n").length > LONG_LINES;
  const body = el("div.prose", { dir: "auto" });
  const frame = el("div.reader", { onfocusin: unfoldForKeyboard }, outline(sections, goTo), body);
  const toggle = button("", () => unfold(!place.isUnfolded), ".quiet.small", { hidden: !isLong });
  const headings = headingSpans(initial);
  let links = linkSpans(initial, headings);
  let suggested = [];

  function unfold(isUnfolded = true) {
    place.isUnfolded = isUnfolded;
    frame.classList.toggle("folded", isLong && !isUnfolded);
    toggle.textContent = isUnfolded ? "Show less" : "Show all";
    toggle.ariaExpanded = String(isUnfolded);
  }

  function unfoldForKeyboard({ target }) {
    if (body.contains(target) && target.matches(":focus-visible")) unfold();
  }

  function markWords(piece) {
    const wrap = (content) => el("mark.found", content);
    const spans = Array.from(occurrences(piece, words), ([start, end]) => ({ start, end, wrap }));
    return wrapped(piece, spans.slice(0, MOST_LINKS));
  }

  function draw(first = []) {
    fill(body, wrapped(text, [...first, ...headings, ...suggested, ...links], markWords));
  }

  function goTo(section) {
    rememberInAddress({ section: section.id });
    unfold();
    headingOf(section.id).scrollIntoView();
  }

  const headingOf = (id) => body.querySelector(`[data-section="${CSS.escape(id)}"]`);

  function open() {
    const heading = params.has("section") && headingOf(params.get("section"));
    const isInSection = (mark) =>
      !heading || heading.compareDocumentPosition(mark) & Node.DOCUMENT_POSITION_FOLLOWING;
    const found = [...body.querySelectorAll(".found")].find(isInSection);
    if (!heading && !found) return;
    unfold();
    if (heading && heading.getBoundingClientRect().top > innerHeight / 3) heading.scrollIntoView();
    const isFarDown = found?.getBoundingClientRect().bottom > innerHeight * 0.9;
    if (isFarDown) found.scrollIntoView({ block: "center" });
  }

  unfold(place.isUnfolded ?? false);
  draw();
  return {
    node: card("Text", toggle, text.trim() ? frame : note("This document has only a title.")),
    open,

    showLinks(stored) {
      links = linkSpans(stored.text === text ? stored : initial, headings);
      draw();
    },

    /** Marks the hits' anchors. A click on one calls `choose` with its hit. */
    showSuggestions(hits, choose) {
      suggested = hits.flatMap((hit) => {
        const [start, end] = (hit.anchor && locate(text, hit.anchor)) ?? [];
        const title = `Could link to ${titleOf(hit.id, hit.title)}`;
        const wrap = (content) =>
          el("mark.suggested", { title, onclick: () => choose(hit) }, content);
        return end ? [{ start, end, wrap }] : [];
      });
      draw();
    },

    reveal(anchor) {
      const [start, end] = locate(text, anchor) ?? [];
      if (!end) return;
      unfold();
      draw([{ start, end, wrap: (content) => el("mark.current", content) }]);
      body.querySelector(".current").scrollIntoView({ block: "center" });
    },
  };
}

function outline(sections, goTo) {
  if (sections.length < 2) return null;
  const top = Math.min(...sections.map(({ level }) => level));
  const entry = (section) => {
    const properties = {
      type: "button",
      onclick: () => goTo(section),
      "--depth": section.level - top,
    };
    return el("li", el("button", properties, el("bdi", section.title || section.id)));
  };
  return el("nav.outline", { "aria-label": "Outline" }, el("ol", sections.map(entry)));
}

function headingSpans(page) {
  return headingsOf(page).map(({ id, level, start, end }) => {
    const role = end > start ? { role: "heading", "aria-level": 3 } : {};
    const properties = { "data-section": id, "--level": level, ...role };
    return { start, end, wrap: (content) => el("span.heading", properties, content) };
  });
}

/** Each link where it was written or accepted. One with no known place goes on its first words. */
function linkSpans(page, headings) {
  const { text, link_spans: written = [], anchors, fragments = {}, titles } = page;
  const toUnits = unitOffsets(text);
  const accepted = page.verdicts.filter((each) => each.verdict === "accept" && !each.written);
  const spans = [];

  function add(start, end, { target: id, fragment: section, verdict }) {
    const wrap = (content) =>
      Object.hasOwn(titles, id)
        ? el(
            verdict ? "a.accepted" : "a",
            { href: addressOf("document", { id, section }), title: titleOf(id, titles[id]) },
            content,
          )
        : el("span.dangling", { title: `Links to ${id}, which is not stored` }, content);
    spans.push({ start, end, id, wrap });
  }

  for (const link of written.slice(0, MOST_WRITTEN))
    add(toUnits(link.start), toUnits(link.end), link);
  for (const link of accepted) {
    const span = link.start !== null && locate(text, { text: link.anchor, start: link.start });
    if (span) add(...span, link);
  }
  const placed = new Set(spans.map(({ id }) => id));
  const longestFirst = Object.entries(anchors)
    .filter(([id]) => !placed.has(id))
    .sort(([, a], [, b]) => b.length - a.length);
  for (const [target, words] of longestFirst.slice(0, MOST_LINKS)) {
    const free = Array.from(occurrences(text, [words]), ([start, end]) => ({ start, end })).filter(
      (span) => ![headings, spans].some((taken) => taken.some((other) => overlap(span, other))),
    );
    const span = free.find(({ start, end }) => text.slice(start, end) === words) ?? free[0];
    const fragment = Object.hasOwn(fragments, target) ? fragments[target][0] : null;
    const link = accepted.find((each) => each.target === target) ?? { target, fragment };
    if (span && !link.lost) add(span.start, span.end, link);
  }
  return spans;
}
