// A form's fields, and what is wrong with them, as a sentence beside each.

import { el } from "../core/dom.js";
import { capitalised, withFullStop } from "../core/format.js";

/** The API's 422 begins with the place of the fault, as in `boosts[0].factor: …` or "`filter` …". */
const PLACED = /^(?:(?<place>[a-z_]+(?:[.[][^:]*)?): |`(?<name>[a-z_]+)` )(?<reason>.*)$/s;
let made = 0;

export class FieldError extends Error {
  constructor(control, sentence) {
    super(sentence);
    this.control = control;
  }
}

/** A control's `name` is the API's for the same thing, so that a refusal finds its place. */
export function labelled(label, control, hint) {
  const id = `remarks-${made++}`;
  const problem = el("p.problem", { role: "alert" });
  control.setAttribute("aria-describedby", id);
  control.addEventListener("input", () => say(control, ""));
  return el(
    "div.entry",
    el("label.labelled", label, control),
    el("div.remarks", { id }, problem, el("p.note", hint)),
  );
}

/** What stands between commas, or on lines of its own. */
export const listIn = ({ value }) =>
  value
    .split(value.trim().includes("\n") ? "\n" : ",")
    .map((each) => each.trim())
    .filter(Boolean);

/** Takes back all complaints, and throws for the first control that breaks its own constraints. */
export function checkFields(form) {
  for (const control of form.querySelectorAll(".entry [aria-invalid]")) say(control, "");
  for (const control of form.querySelectorAll(".entry:not([hidden]) label > *")) {
    const sentence = faultOf(control);
    if (sentence) throw new FieldError(control, sentence);
  }
}

function faultOf({ validity, required, value, type, min, max }) {
  if (validity.badInput) return type === "date" ? "Give a whole date." : "Give a number.";
  if (required && !value.trim()) return "Fill this in.";
  if (validity.rangeUnderflow) return `Give at least ${min}.`;
  if (validity.rangeOverflow) return `Give at most ${max}.`;
  return validity.stepMismatch && "Give a whole number.";
}

/** Whether the error is about one of the form's fields. If so, it now stands beside that one. */
export function showBesideField(form, error) {
  const { control, message } = error instanceof FieldError ? error : placed(form, error);
  if (!control) return false;
  say(control, withFullStop(message));
  control.focus();
  return true;
}

function placed(form, { status, message }) {
  const { place, name, reason } =
    (status === 422 && message.replace(/^body: /, "").match(PLACED)?.groups) || {};
  const steps = (place ?? name ?? "").split(/[.[\]]+/);
  const controls = steps.map((step) => form.elements.namedItem(step));
  const control = controls.find((each) => each?.closest?.(".entry"));
  const sentence = reason
    ?.replace(/^(?:String |List |Value )?(?=(?:should|has|is|needs|must|cannot) )/, "It ")
    .replace(" after validation", "")
    .replace(/`([^`]*)`/g, "“$1”");
  return { control, message: sentence && capitalised(sentence) };
}

function say(control, sentence) {
  control.ariaInvalid = sentence ? "true" : null;
  control.closest(".entry").querySelector(".problem").textContent = sentence;
}
