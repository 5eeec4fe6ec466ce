// Highlights where a text mentions another document.

import { el } from "../core/dom.js";

const CONTEXT_BEFORE = 60;

/** The API counts code points; JavaScript counts UTF-16 units. */
function unitOffset(text, codePoints) {
  let units = 0;
  for (let seen = 0; seen < codePoints && units < text.length; seen++) {
    units += text.codePointAt(units) > 0xffff ? 2 : 1;
  }
  return units;
}

/** The anchor's `[start, end]` in the string, or null if the text has changed under it. */
export function locate(text, anchor) {
  const start = unitOffset(text, anchor.start);
  return text.startsWith(anchor.text, start) ? [start, start + anchor.text.length] : null;
}

/** The text in pieces, with a `mark` at each anchor. Of two that overlap, the earlier given wins. */
export function markedText(text, anchors) {
  const spans = [];
  for (const anchor of anchors) {
    const [start, end] = (anchor && locate(text, anchor)) ?? [];
    if (end && spans.every(([from, to]) => end <= from || start >= to)) spans.push([start, end]);
  }
  let done = 0;
  const pieces = spans
    .sort(([a], [b]) => a - b)
    .map(([start, end]) => {
      const before = text.slice(done, start);
      done = end;
      return [before, el("mark", text.slice(start, end))];
    });
  return [pieces, text.slice(done)];
}

/** The words around an anchor, with it marked. */
export function markedContext({ text, start, context }) {
  // The phrase can occur twice in its context: take the one nearest to where it should be.
  const expected = unitOffset(context, Math.min(start, CONTEXT_BEFORE));
  const [at] = [context.lastIndexOf(text, expected), context.indexOf(text, expected)]
    .filter((index) => index >= 0)
    .sort((a, b) => Math.abs(a - expected) - Math.abs(b - expected));
  if (at === undefined) return context;
  const [before, after] = [context.slice(0, at), context.slice(at + text.length)];
  return [
    Array.from(before).length < start ? `…${before.replace(/^\S{0,20}\s+/u, "")}` : before,
    el("mark", text),
    /[.!?。]\s*$|^\s*$/u.test(after) ? after : `${after.replace(/\s+\S{0,20}$/u, "")}…`,
  ];
}
