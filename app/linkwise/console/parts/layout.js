// The frames that views are made of.

import { el } from "../core/dom.js";

export function pageHeader(title, introduction, ...actions) {
  return el(
    "header.page-header",
    el("div", el("h1", title), introduction && el("p.muted", introduction)),
    el("div.actions", actions),
  );
}

/** `beside` goes at the end of the heading's line. */
export function card(title, beside, ...content) {
  return el(
    "section.card",
    { "aria-label": title },
    el("header", el("h2", title), beside),
    content,
  );
}

export function columns(wide, narrow) {
  return el("div.columns", el("div.stack", wide), el("div.stack", narrow));
}

export function badge(text, tone = "plain") {
  return el(`span.badge.${tone}`, text);
}

export function note(...content) {
  return el("p.note", content);
}
