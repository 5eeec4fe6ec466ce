// Changes to the search settings, tried on a query before they are stored.

import { addressOf, rememberInAddress } from "../../core/address.js";
import { debounced, el, fill } from "../../core/dom.js";
import { count } from "../../core/format.js";
import { button, searchField } from "../../parts/controls.js";
import { card, note, pageHeader } from "../../parts/layout.js";
import { Region } from "../../parts/region.js";
import { readOnlyBanner } from "../../parts/states.js";
import { attempt, dismiss, toast, warn } from "../../parts/toast.js";
import { comparison } from "./comparison.js";
import { settingsForm } from "./form.js";

const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** Each collection's unsaved changes, which outlast a look at a result or another view. */
const unsaved = new Map();
addEventListener("keychange", () => unsaved.clear());

export async function searchSettingsView({ api, collection, params, may, signal }) {
  const [initial, { results: fields }, { components }] = await Promise.all([
    api.get("search-settings", {}, signal),
    api.get("fields", { facet_limit: 1 }, signal),
    api.get("openapi.json", {}, signal),
  ]);
  let stored = initial;
  const changes = () => unsaved.get(collection.name) ?? null;
  const languages = components.schemas.CurrentSettings.properties.language.enum;
  const form = settingsForm({ api, languages, fields, mayChange: may.write, change });
  const compared = new Region(signal, compare);
  const compareSoon = debounced(compared.load, 200, signal);
  const ontyped = (q) => {
    rememberInAddress({ q });
    compareSoon();
  };
  const field = searchField("Query", ontyped, {
    value: params.get("q"),
    placeholder: "A query to compare by",
  });
  const status = el("span.note", { role: "status" });
  const buttons = [
    button("Discard", () => settle(stored), ".small"),
    button("Save", () => attempt(save), ".primary.small"),
  ];

  function change(patch) {
    const differing = Object.entries({ ...changes(), ...patch }).filter(
      ([name, value]) => !isSame(value, stored[name]),
    );
    unsaved.set(collection.name, differing.length ? Object.fromEntries(differing) : null);
    form.draw({ ...stored, ...changes() });
    for (const each of buttons) each.disabled = !changes();
    const indexing =
      stored.pending > 0 && `Still being indexed: ${count(stored.pending, "document")}`;
    fill(status, changes() ? "Not saved yet" : indexing);
    compared.load();
  }

  function settle(settings) {
    stored = settings;
    unsaved.delete(collection.name);
    dismiss(unsaved);
    change({});
    field.input.focus({ preventScroll: true });
  }

  async function save() {
    const [seen, wanted] = [stored, changes()];
    stored = await api.get("search-settings");
    if (Object.keys(wanted).some((name) => !isSame(seen[name], stored[name]))) {
      const advice = "Save again to replace their change with yours, or discard yours to see it.";
      warn("Someone else has changed the same setting", advice, { name: unsaved });
      return change({});
    }
    settle(await api.patch("search-settings", wanted));
    toast("Saved. Readers' searches now use these settings.");
  }

  function compare(current) {
    const q = field.input.value.toWellFormed().trim();
    if (q) return comparison(api, q, changes(), current);
    return note("Type a query to see its results before and after your changes, side by side.");
  }

  change({});
  return el(
    "div.page.search-settings",
    pageHeader(
      "Search settings",
      "Readers see no change until you save it.",
      may.write && el("a.button", { href: addressOf("searches") }, "Pins and the query log"),
    ),
    !may.write && readOnlyBanner("change settings"),
    card("Settings", el("div.actions", status, may.write && buttons), form.node),
    field.node,
    compared.node,
  );
}
