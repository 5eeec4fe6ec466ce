// Scoped keys: making, listing, enabling and revoking them.

import { el, fill } from "../../core/dom.js";
import { parseFilter } from "../../core/filters.js";
import { dateAndTime } from "../../core/format.js";
import { button, iconButton, optionsOf } from "../../parts/controls.js";
import { copyable } from "../../parts/copying.js";
import { openDialog } from "../../parts/dialog.js";
import { FieldError, labelled, listIn } from "../../parts/form.js";
import { badge, card, note } from "../../parts/layout.js";
import { Region } from "../../parts/region.js";
import { ROLES } from "../../shell/caller.js";

const METADATA = [
  ["all", "All fields"],
  ["some", "Only some fields"],
  ["none", "None"],
];

/** New keys, by id. The server shows each once, so it stays until it is dismissed or revoked. */
const fresh = new Map();
addEventListener("keychange", () => fresh.clear());

export function keysCard({ api, collection, may, signal }) {
  if (!may.manageKeys) {
    return card("Keys", null, note("Keys are managed with the server's LINKWISE_API_KEY."));
  }
  const region = new Region(signal, render);
  const made = el("div.stack", { role: "status" });

  async function create(wanted) {
    const key = await api.post("keys", wanted);
    fresh.set(key.id, key);
    drawFresh();
    region.load();
  }

  function forget(id) {
    fresh.delete(id);
    drawFresh();
  }

  function drawFresh() {
    const box = ({ id, key, name }) => {
      const advice = el("p", "Copy the key for ", el("bdi", name), " now. It is not shown again.");
      const dismiss = iconButton("reject", `Dismiss the key of ${name}`, () => {
        forget(id);
        add.focus();
      });
      return el("div.new-key", el("div.line", advice, dismiss), copyable(key, "Copy the key"));
    };
    fill(made, [...fresh.values()].reverse().map(box));
  }

  function revoke({ id, name }) {
    openDialog({
      title: `Revoke the key of ${name}?`,
      content: el("p.muted", "It stops working at once, and cannot be brought back."),
      submitLabel: "Revoke",
      async submit() {
        await api.delete(`keys/${id}`);
        forget(id);
        region.load();
      },
    });
  }

  function enable({ id, name }) {
    openDialog({
      title: `Enable the key of ${name}?`,
      content: el(
        "p.muted",
        "A restore suspends every key, also those that were revoked after the backup. " +
          "Enable this one only if its holder should still have access.",
      ),
      submitLabel: "Enable",
      async submit() {
        await api.patch(`keys/${id}`, { suspended: false });
        region.load();
      },
    });
  }

  function row(key) {
    const { name, role, collections, filter, fields, expires_at, expired, suspended } = key;
    const reach = [
      ROLES[role],
      collections?.join(", ") ?? "All collections",
      filter && JSON.stringify(filter),
      fields && (fields.length ? `Metadata: ${fields.join(", ")}` : "No metadata"),
      expires_at && `Until ${dateAndTime(expires_at)}`,
    ];
    return el(
      "li.line",
      el(
        "div.name",
        el("strong", { dir: "auto" }, name),
        el("span.note", reach.filter(Boolean).join(" · ")),
      ),
      expired && badge("Expired", "warning"),
      suspended && badge("Suspended", "warning"),
      suspended &&
        !expired &&
        button("Enable", () => enable(key), ".small", { "aria-label": `Enable ${name}` }),
      button("Revoke", () => revoke(key), ".small", { "aria-label": `Revoke ${name}` }),
    );
  }

  async function render(current) {
    const { results } = await api.get("keys", {}, current);
    return [
      note("Give each reviewer or program its own key. Verdicts record its name."),
      results.length > 0 && el("ol.rows", results.map(row)),
    ];
  }

  drawFresh();
  region.load();
  const add = button("Make a key", () => askForScope(collection.name, create), ".small");
  return card("Keys", add, made, region.node);
}

function askForScope(collection, create) {
  const name = el("input", { name: "name", required: true, autocomplete: "off" });
  const role = el("select", optionsOf(Object.entries(ROLES), "review"));
  const collections = el("input", { name: "collections", value: collection, placeholder: "All" });
  const filter = el("input", {
    name: "filter",
    placeholder: '{"access": "public"}',
    spellcheck: "false",
  });
  const onchange = () => (someFields.hidden = metadata.value !== "some");
  const metadata = el("select", { onchange }, optionsOf(METADATA));
  const fields = el("input", { name: "fields", required: true, placeholder: "url, tags" });
  const someFields = labelled("Fields, between commas", fields);
  const lastDay = el("input", { name: "expires_at", type: "date", max: "8999-12-31" });

  function names() {
    const given = collections.value.match(/[^\s,]+/g);
    const wrong = given?.find((each) => !/^(?:[\w-]{1,64}|\*)$/.test(each));
    if (!wrong) return given;
    const rule = "A name has up to 64 of the letters A to Z, digits, “_” and “-”.";
    throw new FieldError(collections, `“${wrong}” cannot name a collection. ${rule}`);
  }

  /** What `read` gives, for a control that narrows what the key sees. */
  function limit(control, read) {
    try {
      if (role.value !== "write") return read();
    } catch (error) {
      throw new FieldError(control, error.message);
    }
    throw new FieldError(control, "A key that may write cannot be limited in this way.");
  }

  function end() {
    const time = new Date(`${lastDay.value}T23:59:59`);
    if (time > Date.now()) return time.toISOString();
    throw new FieldError(lastDay, "That day has passed. Choose today or a later one.");
  }

  const opened = () => (metadata.value === "some" ? listIn(fields) : []);
  onchange();
  openDialog({
    title: "Make a key",
    content: [
      labelled("Name", name),
      labelled("May", role),
      labelled("Collections, between commas", collections),
      labelled("Only documents that pass this filter (optional)", filter),
      labelled("Metadata that it opens", metadata),
      someFields,
      labelled("Last day (optional)", lastDay),
    ],
    submitLabel: "Make the key",
    submit: () =>
      create({
        name: name.value.trim(),
        role: role.value,
        collections: names(),
        filter: filter.value.trim() ? limit(filter, () => parseFilter(filter.value)) : null,
        fields: metadata.value === "all" ? null : limit(metadata, opened),
        expires_at: lastDay.value ? end() : null,
      }),
  });
}
