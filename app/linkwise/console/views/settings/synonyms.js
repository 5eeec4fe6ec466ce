// Groups of terms that stand for each other in a search.

import { el } from "../../core/dom.js";
import { button, iconButton, singleClick } from "../../parts/controls.js";
import { openDialog } from "../../parts/dialog.js";
import { card, note } from "../../parts/layout.js";
import { Region } from "../../parts/region.js";
import { attempt, toast } from "../../parts/toast.js";

export function synonymsCard({ api, may, signal }) {
  const region = new Region(signal, render);

  /** The route replaces all groups, so each change starts from the stored ones, not those on show. */
  async function replace(old, revised) {
    const { groups } = await api.get("synonyms");
    const at = groups.findIndex((group) => JSON.stringify(group) === JSON.stringify(old));
    groups.splice(at < 0 ? groups.length : at, 1, ...(revised ? [revised] : []));
    await api.put("synonyms", { groups });
    region.load();
  }

  function edit(group) {
    const terms = el("textarea", { rows: 5, required: true, dir: "auto" }, group?.join("\n"));
    openDialog({
      title: group ? "Change a group" : "Add a group",
      content: el("label.labelled", "Words or phrases, one a line", terms),
      submitLabel: "Save",
      submit() {
        const text = terms.value.trim();
        const given = text
          .split(text.includes("\n") ? "\n" : ",")
          .map((term) => term.trim())
          .filter(Boolean);
        if (given.length < 2) throw new Error("A group needs at least two terms");
        return replace(group, given);
      },
    });
  }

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
