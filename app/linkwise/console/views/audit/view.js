// What an editor should look at, a kind at a time. Each finding can be put right or dismissed.

import { rememberInAddress } from "../../core/address.js";
import { el, fill } from "../../core/dom.js";
import { filterText, parseFilter } from "../../core/filters.js";
import { number } from "../../core/format.js";
import { button, segmented, singleClick } from "../../parts/controls.js";
import { pendingNote } from "../../parts/documents.js";
import { filterBar } from "../../parts/filter-bar.js";
import { badge, card, note, pageHeader } from "../../parts/layout.js";
import { pagedList } from "../../parts/paged-list.js";
import { Region } from "../../parts/region.js";
import { notice } from "../../parts/states.js";
import { attempt } from "../../parts/toast.js";
import { KINDS } from "./kinds.js";

const PAGE = 20;
const STATES = [
  ["", "Open"],
  ["true", "Dismissed"],
];

export function auditView({ api, params, place, may, signal }) {
  const choice = {
    kind: Object.hasOwn(KINDS, params.get("kind")) ? params.get("kind") : "orphans",
    dismissed: params.get("dismissed") === "true" ? "true" : "",
    filter: params.get("filter"),
  };
  const filters = filterBar(api, parseFilter(choice.filter), (filter) =>
    choose({ filter: filterText(filter) }),
  );
  const tabs = el("div.audit-tabs");
  const region = new Region(signal, render);
  const ask = (query, current) =>
    api.get("audit", { ...choice, include_linked: false, ...query }, current);

  function choose(chosen) {
    rememberInAddress(Object.assign(choice, chosen));
    place.findings = {};
    region.load();
  }

  async function recount(current = signal) {
    const { counts } = await ask({ kind: "orphans", limit: 1 }, current);
    const options = Object.entries(KINDS)
      .filter(([name]) => name in counts)
      .map(([name, { label }]) => [name, [el("strong", number(counts[name])), " ", label]]);
    fill(
      tabs,
      segmented("Kind of finding", options, choice.kind, (kind) => choose({ kind })),
    );
  }

  async function render(current) {
    const { kind, dismissed, filter } = choice;
    const fetchPage = (after) => ask({ after, limit: PAGE }, current);
    await recount(current);
    const first = await fetchPage();
    if (!first.results.length) {
      if (dismissed) return notice("None", "No finding of this kind has been dismissed.");
      return notice(
        "None",
        filter ? "No finding of this kind passes the filter." : KINDS[kind].none,
      );
    }
    const row = (finding) => findingRow(api, finding, actionsFor(kind, dismissed, may), recount);
    const list = await pagedList({ first, fetchPage, row, kept: (place.findings ??= {}) });
    return [note(KINDS[kind].advice), list, pendingNote(first)];
  }

  region.load();
  const states = segmented("State", STATES, choice.dismissed, (dismissed) => choose({ dismissed }));
  return el(
    "div.page.narrow",
    pageHeader("Audit", "Pages and links that may need an editor.", filters.add),
    filters.chips,
    tabs,
    card("Findings", states, region.node),
  );
}

function actionsFor(kind, isDismissed, may) {
  const { name, show, lead, remedy } = KINDS[kind];
  const dismiss = (api, finding) => api.post("audit/dismissals", { kind, ...name(finding) });
  const restore = (api, finding) => api.delete("audit/dismissals", { kind, ...name(finding) });
  const dismissal = isDismissed
    ? { label: "Restore", outcome: "Restored", apply: restore, revert: dismiss }
    : { label: "Dismiss", outcome: "Dismissed", apply: dismiss, revert: restore };
  return { show, lead, changes: [may.review && remedy, may.write && dismissal].filter(Boolean) };
}

/** It stays in the list with its outcome, so that nothing moves and the change can be undone. */
function findingRow(api, finding, { show, lead, changes }, recount) {
  const actions = el("div.actions");
  let isBusy = false;

  const control = (label, key, request, then) => {
    async function run() {
      if (isBusy) return;
      isBusy = true;
      const isDone = await attempt(() => request(api, finding));
      isBusy = false;
      if (!isDone) return;
      then();
      attempt(() => recount());
    }
    return button(label, singleClick(run), ".small", { "data-key": key });
  };
  const settled = ({ label, outcome, revert }) =>
    fill(actions, badge(outcome, "good"), control("Undo", label, revert, open));
  const open = () =>
    fill(
      actions,
      lead?.(finding),
      changes.map((change) =>
        control(change.label, change.label, change.apply, () => settled(change)),
      ),
    );

  open();
  return el("div.finding", el("div.about", show(finding)), actions);
}
