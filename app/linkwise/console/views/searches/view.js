// What readers ask, beside what a query finds now, with the pins and synonyms that change that.

import { addressOf, rememberInAddress } from "../../core/address.js";
import { debounced, el } from "../../core/dom.js";
import { shortened } from "../../core/format.js";
import { button, searchField, singleClick } from "../../parts/controls.js";
import { pendingNote, titleOf } from "../../parts/documents.js";
import { badge, card, note, pageHeader } from "../../parts/layout.js";
import { Region } from "../../parts/region.js";
import { readOnlyBanner } from "../../parts/states.js";
import { attempt, toast } from "../../parts/toast.js";
import { isRelated, result, totalText } from "../search/results.js";
import { editGroup } from "../settings/synonyms.js";
import { logCard } from "./log.js";
import { askForPage, changePin, pinFinder, pinsCard } from "./pins.js";

const SHOWN = 10;
const LONGEST_PINNED = 200;

export function searchesView(context) {
  const { api, params, may, signal } = context;
  const page = (...content) =>
    el(
      "div.page.searches",
      pageHeader(
        "Searches",
        "Choose a query to see what it finds. A pin or a synonym applies to readers at once.",
        may.write && el("a.button", { href: addressOf("search-settings") }, "Search settings"),
      ),
      content,
    );
  if (!may.write) return page(readOnlyBanner("see what readers ask"));

  const lists = new Region(signal, renderLists);
  const answers = new Region(signal, renderAnswers);
  const answerSoon = debounced(answers.load, 150, signal);
  const ontyped = (q) => {
    rememberInAddress({ q });
    answerSoon();
  };
  const field = searchField("Query", ontyped, {
    value: params.get("q"),
    maxlength: LONGEST_PINNED,
    placeholder: "Choose a query, or type one",
  });
  const reload = () => Promise.all([lists.load(), answers.load()]);
  let lastChange = Promise.resolve();

  /** One at a time, since each writes back all the pins that it read. */
  const change = (q, revise) =>
    (lastChange = lastChange.then(() => attempt(() => changePin(api, q, revise).then(reload))));
  const pin = (q, id) => change(q, (ids) => [...ids, id]);

  async function unpin(q, id) {
    let at;
    const without = (ids) => {
      at = ids.indexOf(id);
      return ids.filter((each) => each !== id);
    };
    const undo = () => change(q, (ids) => ids.toSpliced(at, 0, id));
    if (await change(q, without)) toast("Unpinned.", button("Undo", undo));
  }

  function choose(q) {
    field.input.value = q;
    rememberInAddress({ q });
    answers.load();
    field.input.focus();
  }

  async function renderLists(current) {
    const settings = await api.get("search-settings", {}, current);
    return [
      await logCard(context, settings, { choose, reload: lists.load }, current),
      pinsCard(settings.pins, { choose, unpin }),
    ];
  }

  async function renderAnswers(current) {
    const q = field.input.value.toWellFormed().trim();
    if (!q) return note("Its results appear here, as readers get them.");
    const [reply, whole, { pins }] = await Promise.all([
      api.search({ q, explain: true, limit: SHOWN }, current),
      api.search({ q, match: "all", alpha: 0, limit: 100, fields: "" }, current),
      api.get("search-settings", {}, current),
    ]);
    const pinOf = pinFinder(pins);
    const own = pinOf(q) ?? (reply.corrected && pinOf(reply.corrected)) ?? { q, ids: [] };
    const action = ({ id, title, pinned }) => {
      // One that is pinned by an alias is unpinned in the list of pins.
      if (pinned && !own.ids.includes(id)) return null;
      const [label, act] = pinned ? ["Unpin", unpin] : ["Pin", pin];
      const properties = {
        "aria-label": `${label} ${titleOf(id, title)}`,
        "data-key": `pin ${id}`,
      };
      return button(
        label,
        singleClick(() => act(own.q, id)),
        ".small",
        properties,
      );
    };
    const row = (hit) => el("li", result(hit, [isRelated(hit) && badge("Related"), action(hit)]));
    const isAnswered = whole.results.some(({ missing }) => !missing.length);
    const lacked = (reply.results[0]?.missing ?? []).filter((word) =>
      reply.results.every(({ missing }) => missing.includes(word)),
    );
    const terms = [lacked.length ? lacked.join(" ") : q];
    return [
      el(
        "div.toolbar",
        el(
          "p.line",
          { role: "status" },
          isAnswered ? badge("Answered", "good") : badge("Unanswered", "warning"),
          el("span.note", totalText(reply)),
        ),
        el(
          "div.actions",
          button("Pin a page", () => askForPage(api, q, (id) => pin(own.q, id)), ".small", {
            "data-key": "pin",
          }),
          button("Add a synonym", () => editGroup(api, { terms }, reload), ".small", {
            "data-key": "synonym",
          }),
        ),
      ),
      reply.corrected &&
        el("p.correction", "Understood as ", el("bdi", shortened(reply.corrected, 200)), "."),
      el("ol.rows", reply.results.map(row)),
      pendingNote(reply),
    ];
  }

  reload();
  return page(el("div.halves", lists.node, card("What it finds", null, field.node, answers.node)));
}
