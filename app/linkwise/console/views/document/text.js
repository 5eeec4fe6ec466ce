// The document's text, with the anchors of suggested links marked in it.

import { el, fill } from "../../core/dom.js";
import { locate, markedText } from "../../parts/anchors.js";
import { button } from "../../parts/controls.js";
import { card, note } from "../../parts/layout.js";

const FOLDED_LENGTH = 900;

/** `section` is one to open the text at. Its heading stays marked. */
export function textCard(text, section) {
  const heading = section && { start: section.start, text: section.title };
  const isLong = text.length > FOLDED_LENGTH * 1.3;
  const body = el("div.prose", { dir: "auto" });
  const toggle = button("", () => draw(!folded), ".quiet.small", { hidden: !isLong });
  let anchors = [heading];
  let folded = isLong;

  function draw(fold, marked = anchors) {
    folded = fold && isLong;
    body.classList.toggle("folded", folded);
    toggle.textContent = folded ? "Show all" : "Show less";
    toggle.ariaExpanded = String(!folded);
    fill(body, markedText(folded ? text.slice(0, FOLDED_LENGTH) : text, marked));
  }

  function reveal(anchor) {
    draw(folded && locate(text, anchor)?.[1] > FOLDED_LENGTH * 0.7 ? false : folded, [anchor]);
    body.querySelector("mark")?.classList.add("current");
    body.querySelector("mark")?.scrollIntoView({ block: "center" });
  }

  function mark(found) {
    anchors = [heading, ...found];
    draw(folded);
  }

  draw(folded);
  if (heading) requestAnimationFrame(() => reveal(heading)); // once it is on the page
  const node = card("Text", toggle, text.trim() ? body : note("This document has only a title."));
  return { node, mark, reveal };
}
