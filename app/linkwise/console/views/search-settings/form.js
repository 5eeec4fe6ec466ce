// The search settings that change a query's results, as controls.

import { el, fill } from "../../core/dom.js";
import { conditionsOf } from "../../core/filters.js";
import { capitalised, count } from "../../core/format.js";
import { button, iconButton, optionsOf } from "../../parts/controls.js";
import { openDialog } from "../../parts/dialog.js";
import { isWorthShowing } from "../../parts/documents.js";
import { askForCondition, describe } from "../../parts/filter-bar.js";
import { labelled } from "../../parts/form.js";
import { note } from "../../parts/layout.js";
import { attempt } from "../../parts/toast.js";

const NUMBER = { type: "number", min: "0.000001", max: 1e6, step: "any", required: true };

function boostText({ filter, factor, field, half_life_days }) {
  if (field) return `Recent by ${field}, halving in ${count(half_life_days, "day")}`;
  return `× ${factor}: ${conditionsOf(filter).map(describe).join(", ") || "All documents"}`;
}

/** `change(patch)` takes new values. `draw(settings)` shows them. */
export function settingsForm({ api, languages, fields, mayChange, change }) {
  const node = el("div.settings-form");
  const names = fields.map(({ name }) => name).filter(isWorthShowing);

  /** The server's refusal then shows in the dialog, where the value can still be mended. */
  async function tried(patch) {
    await api.search({ sort: ["$id:asc"], limit: 1, settings: patch });
    change(patch);
  }

  function fieldInput(name, offered) {
    const input = el("input", { name, list: "known-fields", required: true, autocomplete: "off" });
    const known = el(
      "datalist",
      { id: "known-fields" },
      optionsOf(offered.map((each) => [each, ""])),
    );
    return [input, known];
  }

  function addField({ searchable }) {
    const [field, known] = fieldInput(
      "searchable",
      names.filter((name) => !searchable.includes(name)),
    );
    openDialog({
      title: "Search another field",
      content: [labelled("Field of the metadata", field), known],
      submitLabel: "Try it",
      submit: () => tried({ searchable: [...new Set([...searchable, field.value.trim()])] }),
    });
  }

  function boostByValue({ boosts }) {
    const factor = el("input", { name: "factor", value: 2, ...NUMBER });
    return askForCondition(
      api,
      {},
      {
        title: "Favour some documents",
        more: labelled("Factor", factor, "It multiplies their scores. One under 1 lowers them."),
        submitLabel: "Try it",
        submit: (filter) =>
          tried({ boosts: [...boosts, { filter, factor: factor.valueAsNumber }] }),
      },
    );
  }

  function boostByDate({ boosts }) {
    const [field, known] = fieldInput("field", names);
    const days = el("input", { name: "half_life_days", value: 90, ...NUMBER });
    const boost = () => ({ field: field.value.trim(), half_life_days: days.valueAsNumber });
    openDialog({
      title: "Favour recent documents",
      content: [
        labelled("Field that holds the date", field),
        known,
        labelled(
          "Half-life in days",
          days,
          "Today's date doubles a score. The gain halves in this time.",
        ),
      ],
      submitLabel: "Try it",
      submit: () => tried({ boosts: [...boosts, boost()] }),
    });
  }

  function draw(settings) {
    const adder = (label, open) =>
      mayChange &&
      button(label, () => attempt(() => open(settings)), ".quiet.small", { "data-key": label });
    const list = (legend, name, textOf, adders) => {
      const chip = (item, at) => {
        const remove = () => {
          change({ [name]: settings[name].toSpliced(at, 1) });
          node.querySelector(`[name=${name}] .quiet`).focus();
        };
        const text = textOf(item);
        return el(
          "span.chip",
          el("bdi", { title: text }, text),
          mayChange && iconButton("reject", `Remove ${text}`, remove),
        );
      };
      const chips = settings[name].length ? settings[name].map(chip) : note("None");
      return el(
        "fieldset",
        { name },
        el("legend", legend),
        el("div.chips", chips),
        el("div.actions", adders),
      );
    };
    const onchange = ({ target }) => change({ language: target.value });
    const language = el(
      "select",
      { onchange, disabled: !mayChange, "data-key": "language" },
      optionsOf(
        languages.map((name) => [name, capitalised(name)]),
        settings.language,
      ),
    );
    fill(
      node,
      labelled("Language", language, "Auto recognises each document's."),
      list("Searchable fields", "searchable", String, adder("Add a field", addField)),
      list("Boosts", "boosts", boostText, [
        adder("Boost by a value", boostByValue),
        adder("Boost by date", boostByDate),
      ]),
    );
  }

  return { node, draw };
}
