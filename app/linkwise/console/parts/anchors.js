// Finds places in a text, and marks them.

import { el } from "../core/dom.js";

const CONTEXT_BEFORE = 60;
// Scripts without spaces have no edges to their words.
const LETTER = String.raw`[[\p{L}\p{M}\p{N}]--[\u0e00-\u109f\u1780-\u17ff\u2e80-\ua4cf\uac00-\ud7af]]`;
const JOINS = new RegExp(`^${LETTER}{2}$`, "v");

/** The API counts code points; JavaScript counts UTF-16 units. This converts them in `text`. */
export function unitOffsets(text) {
  const wide = Array.from(text.matchAll(/[^\0-\uffff]/gu), ({ index }, before) => index - before);
  return (offset) => offset + wide.findLastIndex((each) => each < offset) + 1;
}

export const pointOffset = (text, units) => Array.from(text.slice(0, units)).length;

/** The anchor's `[start, end]` in the string, or null if the text has changed under it. */
export function locate(text, anchor) {
  const start = unitOffsets(text)(anchor.start);
  return text.startsWith(anchor.text, start) ? [start, start + anchor.text.length] : null;
}

/** Each `[start, end]` where one of the phrases stands as whole words, in any case. */
export function* occurrences(text, phrases) {
  const patterns = phrases
    .filter((phrase) => phrase.trim())
    .sort((a, b) => b.length - a.length)
    .map((phrase) =>
      phrase
        .trim()
        .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
        .replace(/\s+/g, "\\s+"),
    );
  if (!patterns.length) return;
  const isEdge = (at) => at === 0 || !JOINS.test(text.slice(at - 1, at + 1));
  for (const { 0: found, index } of text.matchAll(new RegExp(patterns.join("|"), "gi"))) {
    if (isEdge(index) && isEdge(index + found.length)) yield [index, index + found.length];
  }
}

export const overlap = (a, b) => a.start < b.end && b.start < a.end;

/**
 * The text in pieces, with each `{start, end, wrap}` passed through its `wrap`. Of two that overlap,
 * the earlier given wins. Every stretch of text first goes through `inner`.
 */
export function wrapped(text, spans, inner = (piece) => piece) {
  const kept = [];
  for (const span of spans) if (!kept.some((other) => overlap(span, other))) kept.push(span);
  let done = 0;
  const pieces = kept
    .sort((a, b) => a.start - b.start || a.end - b.end)
    .map(({ start, end, wrap }) => {
      const before = text.slice(done, start);
      done = end;
      return [inner(before), wrap(inner(text.slice(start, end)))];
    });
  return [pieces, inner(text.slice(done))];
}

/** The words around an anchor, with it marked. */
export function markedContext({ text, start, context }) {
  // The phrase can occur twice in its context: take the one nearest to where it should be.
  const expected = unitOffsets(context)(Math.min(start, CONTEXT_BEFORE));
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
