// The metadata filter of a view.

import { rememberInAddress } from "../core/address.js";
import { el } from "../core/dom.js";
import { icon } from "./icons.js";

/** It applies on Enter or on leaving the field. The server says what is wrong with a bad one. */
export function filterField(initial, apply) {
  let applied = initial ?? "";
  const input = el("input", {
    type: "search",
    value: applied,
    spellcheck: "false",
    "aria-label": "Filter by metadata",
    placeholder: 'Filter, as {"team": "infra"}',
    onchange: commit,
    oninput: () => input.value || commit(),
  });

  function commit() {
    if (input.value.trim() === applied) return;
    applied = input.value.trim();
    rememberInAddress({ filter: applied });
    apply(applied);
  }

  return el("label.field.filter", icon("filter"), input);
}
