// The draft's fields, with the words that could become links marked in the text.

import { el, fill } from "../../core/dom.js";
import { locate, wrapped } from "../../parts/anchors.js";
import { optionsOf } from "../../parts/controls.js";

const FORMATS = [
  ["markdown", "Markdown"],
  ["html", "HTML"],
  ["rst", "reStructuredText"],
  ["text", "Plain text"],
];

export function draftEditor(initial, onchange) {
  const title = el("input.draft-title", {
    dir: "auto",
    "aria-label": "Title",
    placeholder: "Title (optional)",
  });
  const path = el("input", { placeholder: "guides/new-page.md", spellcheck: "false" });
  const text = el("textarea", {
    dir: "auto",
    "aria-label": "Text",
    "data-first-focus": true,
    placeholder: "Write or paste a text…",
  });
  const format = el("select", { "aria-label": "Format" }, optionsOf(FORMATS));
  // A textarea cannot hold marks, so a copy of its text lies behind it, and gives it its height.
  const backdrop = el("div.backdrop", { dir: "auto", "aria-hidden": "true" });
  const fields = Object.entries({ title, path, text, format });
  let anchors = [];

  function draw(first = []) {
    const spans = [...first, ...anchors].map((anchor, at) => {
      const [start, end] = locate(text.value, anchor) ?? [];
      return (
        end && {
          start,
          end,
          wrap: (words) => el(at < first.length ? "mark.current" : "mark", words),
        }
      );
    });
    fill(backdrop, wrapped(text.value, spans.filter(Boolean)), "\n");
  }

  /** Focus alone would scroll to wherever the caret was. */
  function select(start, end) {
    text.setSelectionRange(start, end);
    text.focus({ preventScroll: true });
  }

  function set(values) {
    for (const [name, field] of fields) field.value = values[name] ?? "";
    format.value ||= "markdown";
    draw();
  }

  function oninput() {
    draw();
    onchange();
  }

  set(initial);
  const footer = el(
    "div.draft-footer",
    format,
    el(
      "label.draft-path",
      el("span.note", "Path", el("span", ", where relative links start")),
      path,
    ),
  );
  return {
    node: el(
      "div.card.editor",
      { oninput },
      title,
      el("div.scroller", el("div.sheet", backdrop, text)),
      footer,
    ),
    set,
    focus: () => text.focus(),
    values: () =>
      Object.fromEntries(fields.map(([name, { value }]) => [name, value.toWellFormed()])),

    mark(found) {
      anchors = found;
      draw();
    },

    reveal(anchor) {
      const span = locate(text.value, anchor);
      if (!span) return;
      select(...span);
      draw([anchor]);
      backdrop.querySelector(".current").scrollIntoView({ block: "nearest" });
    },

    /** As if it were typed, so that the browser's own undo takes it back. */
    type(start, end, replacement) {
      select(start, end);
      document.execCommand("insertText", false, replacement);
    },

    /** It leaves the keyboard where it is. */
    rewrite(start, end, replacement) {
      text.setRangeText(replacement, start, end);
      oninput();
    },
  };
}
