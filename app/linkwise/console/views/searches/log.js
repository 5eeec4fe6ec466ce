// The query log: what readers asked, and how long that is kept.

import { rememberInAddress, serviceUrl } from "../../core/address.js";
import { el } from "../../core/dom.js";
import { count, number } from "../../core/format.js";
import { button, optionsOf, segmented } from "../../parts/controls.js";
import { copyable } from "../../parts/copying.js";
import { openDialog } from "../../parts/dialog.js";
import { labelled } from "../../parts/form.js";
import { badge, card, note } from "../../parts/layout.js";
import { byOffset, pagedList } from "../../parts/paged-list.js";
import { notice } from "../../parts/states.js";
import { pinFinder } from "./pins.js";

const PAGE = 15;
const USUAL_DAYS = 30;
const LISTS = [
  ["", "All"],
  ["unanswered", "Unanswered"],
];
const PERIODS = [
  ["", "All that is kept"],
  ["1", "Today"],
  ["7", "Last 7 days"],
  ["30", "Last 30 days"],
];
const COUNTS = { searches: "Searches", unanswered: "Unanswered", clicks: "Clicks" };

/** `choose(q)` opens a query, and `reload()` draws the card again. */
export async function logCard({ api, collection, params, place }, settings, on, signal) {
  const askForDays = () => openDaysDialog(api, settings.log_days, on.reload);
  if (!settings.log_days)
    return card("What readers ask", null, turnedOff(collection.name, askForDays));
  const [list, days] = [params.get("list") ?? "", params.get("days") ?? ""];
  const set = (name) => (value) => {
    params.set(name, value);
    rememberInAddress({ [name]: value });
    place.queries = {};
    on.reload();
  };
  const fetchPage = async (offset) => {
    const query = { unanswered: list === "unanswered", days, offset, limit: PAGE };
    const { results } = await api.get("queries", query, signal);
    return byOffset({ results: results.map((each) => ({ id: each.q, ...each })) }, offset, PAGE);
  };
  const pinOf = pinFinder(settings.pins);
  const row = (each) =>
    el(
      "div.asked",
      el(
        "div.line",
        button(el("bdi", each.q), () => on.choose(each.q), ".query", {
          "data-key": `query ${each.q}`,
        }),
        pinOf(each.q) && badge("Pinned", "good"),
      ),
      Object.entries(COUNTS).map(([name, label]) =>
        el(
          each[name] ? `span.${name}` : "span.muted",
          el("span.unseen", `${label} `),
          number(each[name]),
        ),
      ),
    );
  const first = await fetchPage(0);
  const headings = Object.values(COUNTS).map((label) => el("span", label));
  return card(
    "What readers ask",
    button(`Kept for ${count(settings.log_days, "day")}`, askForDays, ".quiet.small", {
      "data-key": "kept",
    }),
    el(
      "div.toolbar",
      segmented("Queries to list", LISTS, list, set("list")),
      el(
        "select",
        {
          "aria-label": "Period",
          "data-key": "period",
          onchange: ({ target }) => set("days")(target.value),
        },
        optionsOf(PERIODS, days),
      ),
    ),
    first.results.length
      ? [
          el("div.asked.note", { "aria-hidden": "true" }, el("span", "Query"), headings),
          await pagedList({ first, fetchPage, row, kept: (place.queries ??= {}) }),
        ]
      : notice(
          list ? "No search went unanswered" : "No search has been counted",
          "Readers' searches appear here. Those made in this console are left out.",
        ),
    note("A search is unanswered when no result holds all its words. Past counts do not change."),
  );
}

function turnedOff(collection, askForDays) {
  const command = `linkwise search-settings '{"log_days": ${USUAL_DAYS}}' --url ${serviceUrl()} --collection ${collection}`;
  return [
    notice(
      "The log is off",
      "Queries are personal, so none is kept until you turn the log on. It counts each query by day, and holds nothing of who asked.",
      button("Turn the log on", askForDays, ".primary", { "data-key": "kept" }),
    ),
    copyable(command, "Copy the command"),
  ];
}

function openDaysDialog(api, kept, onsaved) {
  const days = el("input", {
    name: "log_days",
    type: "number",
    min: 0,
    max: 365,
    required: true,
    value: kept || USUAL_DAYS,
  });
  const hint = "Older counts are deleted at once. 0 turns the log off, and deletes all of it.";
  openDialog({
    title: "The query log",
    content: labelled("Days to keep searches for", days, hint),
    submitLabel: "Save",
    async submit() {
      await api.patch("search-settings", { log_days: days.valueAsNumber });
      onsaved();
    },
  });
}
