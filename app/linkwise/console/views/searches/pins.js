// Pins: the pages that come first for a query.

import { debounced, el } from "../../core/dom.js";
import { button, iconButton, searchField, singleClick } from "../../parts/controls.js";
import { openDialog } from "../../parts/dialog.js";
import { documentLink, titleAndId } from "../../parts/documents.js";
import { card, note } from "../../parts/layout.js";
import { foldedList } from "../../parts/paged-list.js";
import { Region } from "../../parts/region.js";

const SHOWN = 8;
const WORD = /[\p{L}\p{M}\p{N}_]+(?:(?<=\d)\.\d+)*(?:\+\+|#)?/gu;

/** As on the server, case, Latin accents, punctuation and the order of words do not count. */
function wordsOf(q) {
  const plain = q
    .normalize("NFKD")
    .toLowerCase()
    .replace(/(?<=[a-zα-ω])\p{M}+/gu, "");
  return [...new Set(plain.match(WORD))].sort().join(" ");
}

/** Gives the pin of a query, if it has one. */
export function pinFinder(pins) {
  const byWords = new Map(pins.map((pin) => [wordsOf(pin.q), pin]));
  return (q) => byWords.get(wordsOf(q));
}

/** The route replaces all pins, so each change starts from the stored ones, not those on show. */
export async function changePin(api, q, change) {
  const { pins } = await api.get("search-settings");
  const pin = pins.find((each) => each.q === q) ?? pinFinder(pins)(q) ?? { q, ids: [] };
  if (!pins.includes(pin)) pins.push(pin);
  pin.ids = [...new Set(change(pin.ids))];
  await api.patch("search-settings", { pins: pins.filter(({ ids }) => ids.length) });
}

/** For a page that the query does not find. */
export function askForPage(api, q, pin) {
  const closing = new AbortController();
  const found = new Region(closing.signal, render);
  const field = searchField("Find the page", debounced(found.load, 150, closing.signal), {
    placeholder: "Its title, id or words",
    onkeydown: (event) => event.key === "Enter" && event.preventDefault(),
  });

  async function render(signal) {
    const words = field.input.value.toWellFormed();
    if (!words.trim()) return null;
    const { results } = await api.search({ q: words, prefix: true, limit: 6, fields: "" }, signal);
    const row = ({ id, title }) => {
      const onclick = () => {
        dialog.close();
        pin(id);
      };
      return el("button", { type: "button", onclick }, titleAndId(id, title));
    };
    return results.length ? el("div.matches", results.map(row)) : note("No page has these words.");
  }

  const dialog = openDialog({
    title: "Pin a page",
    content: [
      el("p.muted", "It will come first for “", el("bdi", q), "”."),
      field.node,
      found.node,
    ],
  });
  dialog?.addEventListener("close", () => closing.abort());
  found.load();
}

export function pinsCard(pins, { choose, unpin }) {
  const page = (q, id) =>
    el(
      "span.chip",
      documentLink(id),
      iconButton(
        "reject",
        `Unpin ${id} from ${q}`,
        singleClick(() => unpin(q, id)),
      ),
    );
  const row = ({ q, ids }) =>
    el(
      "div.pinned",
      button(el("bdi", q), () => choose(q), ".query", { "data-key": `pin ${q}` }),
      el(
        "div.chips",
        ids.map((id) => page(q, id)),
      ),
    );
  const byQuery = pins.map((pin) => ({ id: pin.q, ...pin }));
  return card(
    "Pins",
    null,
    pins.length ? foldedList(byQuery, SHOWN, row) : note("No page is pinned."),
  );
}
