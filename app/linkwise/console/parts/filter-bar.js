// A view's filter: a chip for each condition, and a dialog that adds one.

import { parseExactly } from "../core/api.js";
import { el, fill } from "../core/dom.js";
import { conditionsOf, parseFilter, withCondition, withoutCondition } from "../core/filters.js";
import { metadataText, shortened } from "../core/format.js";
import { button, iconButton, optionsOf } from "./controls.js";
import { openDialog } from "./dialog.js";
import { isWorthShowing } from "./documents.js";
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
  const open = () => attempt(() => askForCondition(api, filter, set));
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

function describe([field, operator, value]) {
  const text = shortened(metadataText(value), 60) || '""';
  if (field === "$id" && operator === "$prefix") return `In ${text}`;
  return [field, COMPARISONS[operator] ?? operator, text].filter(Boolean).join(" ");
}

async function askForCondition(api, filter, apply) {
  const choices = await fieldChoices(api);
  const names = choices.map(({ name, label }) => [name, label ?? shortened(name, 60)]);
  const field = el("select", { onchange: draw }, optionsOf(names));
  const comparison = el("select");
  const comparing = el("label.labelled", "Comparison", comparison);
  const value = el("input", { list: "known-values", required: true, autocomplete: "off" });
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

  async function submit() {
    const narrowed =
      chosen() === WRITTEN
        ? { ...filter, ...parseFilter(value.value) }
        : withCondition(
            filter,
            field.value,
            comparison.value,
            typed(value.value, chosen(), comparison.value),
          );
    // A filter that the server refuses is explained here, where it can still be mended.
    await api.post("search", { filter: narrowed, limit: 1 });
    apply(narrowed);
  }

  draw();
  openDialog({
    title: "Add a filter",
    content: [
      el("label.labelled", "Field", field),
      comparing,
      el("label.labelled", "Value", value),
      known,
    ],
    submitLabel: "Apply",
    submit,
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
