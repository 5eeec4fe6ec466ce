// A page's headings: where they stand in its text, and the one that a link leads to.

import { el, fill } from "../core/dom.js";
import { shortened } from "../core/format.js";
import { unitOffsets } from "./anchors.js";
import { optionsOf } from "./controls.js";

/** How far after a section's start its heading's words may begin, as after a number. */
const HEADING_SLACK = 10;

/** Each section with its heading's `start` and `end` in the string. */
export function headingsOf({ text, sections = [] }) {
  const toUnits = unitOffsets(text);
  return sections.map((section) => {
    const { title } = section;
    const start = toUnits(section.start);
    const at = text.slice(start, start + HEADING_SLACK + title.length).indexOf(title);
    return { ...section, start, end: at < 0 ? start : start + at + title.length };
  });
}

/** A suggestion tells the title of its `fragment` only where that is its best `section`. */
export const headingTitle = ({ fragment, section }, sections = []) =>
  [...sections, section].find((each) => each?.id === fragment)?.title || fragment;

/** It shows the suggestion's `fragment` at once, and the page's other headings after `offer`. */
export function headingChooser(suggestion, onchoose, properties) {
  const select = el("select", { onchange: () => onchoose(chosen()), ...properties });
  const chosen = () => select.value || null;

  function draw(sections, fragment) {
    const top = Math.min(...sections.map(({ level }) => level));
    const label = ({ id, title, level }) =>
      "\u2003".repeat(level - top) + shortened(title || id, 80);
    const headings = sections.map((each) => [each.id, label(each)]);
    fill(select, optionsOf([["", "Top of the page"], ...headings], fragment));
  }

  const { fragment } = suggestion;
  draw(fragment ? [{ id: fragment, title: headingTitle(suggestion), level: 1 }] : [], fragment);
  return {
    node: el("label.link-text", el("span", "Heading"), select),
    select,
    chosen,
    offer: (sections = []) => draw(sections, chosen()),
  };
}
