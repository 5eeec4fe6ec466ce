// Groups of terms that stand for each other in a search.

import { el } from "../../core/dom.js";
import { button, iconButton, singleClick } from "../../parts/controls.js";
import { openDialog } from "../../parts/dialog.js";
import { FieldError, labelled, listIn } from "../../parts/form.js";
import { card, note } from "../../parts/layout.js";
import { Region } from "../../parts/region.js";
import { attempt, toast } from "../../parts/toast.js";

/** The route replaces all groups, so each change starts from the stored ones, not those on show. */
async function replaceGroup(api, old, revised) {
  const { groups } = await api.get("synonyms");
  const at = groups.findIndex((group) => JSON.stringify(group) === JSON.stringify(old));
  groups.splice(at < 0 ? groups.length : at, 1, ...(revised ? [revised] : []));
  await api.put("synonyms", { groups });
}

/** Changes the stored `group`, or adds one that begins with `terms`. */
export function editGroup(api, { group = null, terms = group ?? [] }, onsaved) {
  const properties = { name: "groups", rows: 5, required: true, dir: "auto" };
  const field = el(
    "textarea",
    properties,
    terms.map((term) => `${term}\n`),
  );
  openDialog({
    title: group ? "Change a group of synonyms" : "Add a group of synonyms",
    content: labelled(
      "Words or phrases, one a line",
      field,
      "A search for one also finds the others.",
    ),
    submitLabel: "Save",
    async submit() {
      const given = listIn(field);
      if (given.length < 2) throw new FieldError(field, "A group needs at least two terms.");
      await replaceGroup(api, group, given);
      onsaved();
    },
  });
  field.selectionStart = field.value.length;
}

export function synonymsCard({ api, may, signal }) {
  const region = new Region(signal, render);
  const replace = (old, revised) => replaceGroup(api, old, revised).then(() => void region.load());
  const edit = (group) => editGroup(api, { group }, region.load);

  async function remove(group) {
    await replace(group, null);
    toast(
      "Group removed.",
      button("Undo", () => attempt(() => replace(null, group))),
    );
  }

  function row(group) {
    const name = group.join(", ");
    return el(
      "li.line",
      el(
        "div.chips.terms",
        group.map((term) => el("span.chip", el("bdi", term))),
      ),
      may.write && [
        iconButton("draft", `Change ${name}`, () => edit(group)),
        iconButton(
          "reject",
          `Remove ${name}`,
          singleClick(() => attempt(() => remove(group))),
        ),
      ],
    );
  }

  async function render(current) {
    const { groups } = await api.get("synonyms", {}, current);
    return [
      note(
        "A search for one term of a group also finds the others, such as “k8s” and “kubernetes”.",
      ),
      groups.length > 0 && el("ol.rows", groups.map(row)),
    ];
  }

  region.load();
  return card(
    "Synonyms",
    may.write && button("Add a group", () => edit(null), ".small"),
    region.node,
  );
}
