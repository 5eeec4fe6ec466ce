// Buttons, switches and bars.

import { el } from "../core/dom.js";
import { icon } from "./icons.js";

/** `kind` is a list of classes, such as ".primary.small". */
export function button(label, onclick, kind = "", properties = {}) {
  // Held down, Enter would give one verdict after another.
  const onkeydown = (event) => event.key === "Enter" && event.repeat && event.preventDefault();
  return el(`button.button${kind}`, { type: "button", onclick, onkeydown, ...properties }, label);
}

/** For an action after which something else may lie under the pointer. */
export const singleClick = (action) => (event) => event.detail > 1 || action();

export function iconButton(name, label, onclick, properties = {}) {
  return button(icon(name), onclick, `.square.${name}`, {
    "aria-label": label,
    title: label,
    ...properties,
  });
}

/** One choice among a few. `options` holds `[value, label]` pairs. */
export function segmented(label, options, chosen, onchoose) {
  const buttons = options.map(([value, text]) => {
    const onclick = ({ currentTarget }) => {
      for (const each of buttons) each.ariaPressed = String(each === currentTarget);
      onchoose(value);
    };
    const properties = {
      "aria-pressed": String(value === chosen),
      "data-key": `${label} ${value}`,
    };
    return el("button", { type: "button", onclick, ...properties }, text);
  });
  return el("div.segmented", { role: "group", "aria-label": label }, buttons);
}

/** A field that is searched by as it is typed in. */
export function searchField(label, oninput, properties) {
  const input = el("input", {
    type: "search",
    dir: "auto",
    autocomplete: "off",
    "aria-label": label,
    oninput: () => oninput(input.value.toWellFormed()),
    ...properties,
  });
  return { input, node: el("label.field", icon("search"), input) };
}

export function optionsOf(pairs, chosen) {
  return pairs.map(([value, label]) => el("option", { value, selected: value === chosen }, label));
}

/** Decoration: the number that it draws always stands beside it. */
export function bar(share) {
  return el("span.bar", { "aria-hidden": "true", "--share": Math.min(Math.max(share, 0), 1) });
}
