// A modal dialog around a form.

import { el, fill, successorOf } from "../core/dom.js";
import { withFullStop } from "../core/format.js";
import { button } from "./controls.js";
import { checkFields, showBesideField } from "./form.js";

/** It closes once `submit` has succeeded, and shows why if it fails. Only one opens at a time. */
export function openDialog({ title, content, submitLabel, submit, extra }) {
  if (document.querySelector("dialog[open]")) return;
  const problem = el("p.problem", { role: "alert" });
  const confirm = submit && el("button.button.primary", submitLabel);
  const close = () => dialog.close();

  const opener = document.activeElement;

  /** The browser gives the focus back to the opener, unless that has been drawn again meanwhile. */
  function onclose() {
    dialog.remove();
    if (opener.isConnected || !opener.dataset.key) return;
    successorOf(opener, document)?.focus({ preventScroll: true });
  }

  async function onsubmit(event) {
    event.preventDefault();
    confirm.disabled = true;
    fill(problem);
    try {
      checkFields(form);
      await submit();
      close();
    } catch (error) {
      if (!showBesideField(form, error)) fill(problem, withFullStop(error.message));
      confirm.disabled = false;
    }
  }

  const actions = el("div.actions", extra, button(submit ? "Cancel" : "Close", close), confirm);
  const form = el(
    "form.stack",
    { onsubmit, novalidate: true },
    el("h2", title),
    content,
    problem,
    actions,
  );
  const dialog = el("dialog", { "aria-label": title, onclose }, form);
  extra?.addEventListener("click", close);
  addEventListener("hashchange", close, { once: true });
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
