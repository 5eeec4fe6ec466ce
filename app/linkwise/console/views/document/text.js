// The document's text: its outline, its links in place, and the words that could become links.

import { addressOf, rememberInAddress } from "../../core/address.js";
import { el, fill } from "../../core/dom.js";
import { locate, occurrences, overlap, unitOffsets, wrapped } from "../../parts/anchors.js";
import { button } from "../../parts/controls.js";
import { titleOf } from "../../parts/documents.js";
import { card, note } from "../../parts/layout.js";

const LONG_CHARACTERS = 1500;
const LONG_LINES = 24;
const MOST_LINKS = 500;
/** How far after a section's start its heading's words may begin, as after a number. */
const HEADING_SLACK = 10;

/** It opens at the address's `section`, or else at the first of the words to `mark`. */
export function textCard(initial, params, place) {
  const { text, sections = [] } = initial;
  const words = (params.get("mark") ?? "").split(" ");
  const isLong = text.length > LONG_CHARACTERS || text.split("\n").length > LONG_LINES;
  const body = el("div.prose", { dir: "auto" });
  const frame = el("div.reader", { onfocusin: unfoldForKeyboard }, outline(sections, goTo), body);
  const toggle = button("", () => unfold(!place.isUnfolded), ".quiet.small", { hidden: !isLong });
  const headings = headingSpans(text, sections);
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
      links = linkSpans({ ...stored, text }, headings);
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

function headingSpans(text, sections) {
  const toUnits = unitOffsets(text);
  return sections.map(({ id, title, level, start: offset }) => {
    const start = toUnits(offset);
    const at = text.slice(start, start + HEADING_SLACK + title.length).indexOf(title);
    const end = at < 0 ? start : start + at + title.length;
    const role = end > start ? { role: "heading", "aria-level": 3 } : {};
    const properties = { "data-section": id, "--level": level, ...role };
    return { start, end, wrap: (content) => el("span.heading", properties, content) };
  });
}

/** A link is stored with its words but not its place, so it goes where they first stand free. */
function linkSpans({ text, anchors, fragments = {}, accepted, titles }, headings) {
  const spans = [];
  const longestFirst = Object.entries(anchors).sort(([, a], [, b]) => b.length - a.length);
  for (const [id, words] of longestFirst.slice(0, MOST_LINKS)) {
    const free = Array.from(occurrences(text, [words]), ([start, end]) => ({ start, end })).filter(
      (span) => ![headings, spans].some((taken) => taken.some((other) => overlap(span, other))),
    );
    const span = free.find(({ start, end }) => text.slice(start, end) === words) ?? free[0];
    const section = Object.hasOwn(fragments, id) ? fragments[id][0] : null;
    const wrap = (content) =>
      Object.hasOwn(titles, id)
        ? el(
            accepted.includes(id) ? "a.accepted" : "a",
            { href: addressOf("document", { id, section }), title: titleOf(id, titles[id]) },
            content,
          )
        : el("span.dangling", { title: `Links to ${id}, which is not stored` }, content);
    if (span) spans.push({ ...span, wrap });
  }
  return spans;
}
