// A view's filter: a chip for each condition, and a dialog that adds one.

import { parseExactly } from "../core/api.js";
import { el, fill } from "../core/dom.js";
import { conditionsOf, parseFilter, withCondition, withoutCondition } from "../core/filters.js";
import { metadataText, shortened } from "../core/format.js";
import { button, iconButton, optionsOf } from "./controls.js";
import { openDialog } from "./dialog.js";
import { isWorthShowing } from "./documents.js";
import { FieldError, labelled } from "./form.js";
import { icon } from "./icons.js";
import { attempt } from "./toast.js";

const COMPARISONS = {
  $in: "is",
  $nin: "is not",
  $prefix: "starts with",
  $gte: "is at least",
  $lte: "is at most",
};
const FOLDER = { name: "$id", label: "Folder", comparisons: ["$prefix"], values: [] };
const WRITTEN = { name: "$json", label: "Written as JSON", comparisons: [], values: [] };

/** `set(filter)` shows another filter, and passes it to `onchange`. */
export function filterBar(api, initial, onchange) {
  let filter = initial;
  const chips = el("div.chips.conditions");
  const submit = async (narrowed) => {
    // A filter that the server refuses is explained in the dialog, where it can still be mended.
    await api.search({ filter: narrowed, limit: 1 });
    set(narrowed);
  };
  const dialog = { title: "Add a filter", submitLabel: "Apply", submit };
  const open = () => attempt(() => askForCondition(api, filter, dialog));
  const add = button([icon("filter"), "Add a filter"], open);

  function draw() {
    const chip = (condition) => {
      const label = describe(condition);
      const remove = () => {
        set(withoutCondition(filter, ...condition));
        add.focus();
      };
      return el("span.chip", el("bdi", label), iconButton("reject", `Remove ${label}`, remove));
    };
    fill(chips, conditionsOf(filter).map(chip));
  }

  function set(changed) {
    filter = changed;
    draw();
    onchange(filter);
  }

  draw();
  return { add, chips, set };
}

export function describe([field, operator, value]) {
  const text = shortened(metadataText(value), 60) || '""';
  if (field === "$id" && operator === "$prefix") return `In ${text}`;
  return [field, COMPARISONS[operator] ?? operator, text].filter(Boolean).join(" ");
}

/** `submit` gets the filter with one more condition. `more` goes under the dialog's fields. */
export async function askForCondition(api, filter, { title, more, submitLabel, submit }) {
  const choices = await fieldChoices(api);
  const names = choices.map(({ name, label }) => [name, label ?? shortened(name, 60)]);
  const field = el("select", { onchange: draw }, optionsOf(names));
  const comparison = el("select");
  const comparing = labelled("Comparison", comparison);
  const value = el("input", {
    name: "filter",
    list: "known-values",
    required: true,
    autocomplete: "off",
  });
  const known = el("datalist", { id: "known-values" });
  const chosen = () => choices[field.selectedIndex];

  function draw() {
    const { comparisons, values } = chosen();
    fill(comparison, optionsOf(comparisons.map((name) => [name, COMPARISONS[name]])));
    comparing.hidden = comparisons.length < 2;
    fill(known, optionsOf(values.map((each) => [metadataText(each), ""])));
    const example = values.length ? metadataText(values[0]) : "";
    value.placeholder =
      chosen() === WRITTEN ? '{"$or": [{"team": "infra"}, {"year": 2025}]}' : example;
  }

  function narrowed() {
    try {
      if (chosen() === WRITTEN) return { ...filter, ...parseFilter(value.value) };
      const given = typed(value.value, chosen(), comparison.value);
      return withCondition(filter, field.value, comparison.value, given);
    } catch (error) {
      throw new FieldError(value, error.message);
    }
  }

  draw();
  openDialog({
    title,
    content: [labelled("Field", field), comparing, labelled("Value", value), known, more],
    submitLabel,
    submit: () => submit(narrowed()),
  });
}

async function fieldChoices(api) {
  const [fields, documents] = await Promise.all([
    api.get("fields", { facet_limit: 100 }),
    api.get("documents", { brief: true, limit: 1000 }),
  ]);
  const folders = documents.results.flatMap(({ id }) =>
    [...id.matchAll(/\/+/g)].map((slash) => id.slice(0, slash.index + slash[0].length)),
  );
  const own = fields.results
    .filter(({ name, distinct }) => isWorthShowing(name) && distinct > 0)
    .map(({ name, type, values }) => ({
      name,
      type,
      values: values.map(({ value }) => value),
      comparisons: Object.keys(COMPARISONS).filter(
        (operator) => operator !== "$prefix" || type === "string",
      ),
    }));
  const folder = { ...FOLDER, values: [...new Set(folders)] };
  return folders.length ? [folder, ...own, WRITTEN] : [...own, folder, WRITTEN];
}

/** `3` is a number or a text, as the field has it. */
function typed(input, { name, type, values }, operator) {
  const text = input.trim();
  if (operator === "$prefix") return text;
  const known = values.find((each) => metadataText(each) === text);
  if (known !== undefined) return known;
  const isLiteral = /^(true|false|-?(0|[1-9]\d*)(\.\d+)?)$/.test(text);
  if (type === "number" && !isLiteral) throw new Error(`“${name}” holds numbers, such as 2.5`);
  return type !== "string" && isLiteral ? parseExactly(text) : text;
}
