// The outcomes of actions, in a corner: the last success, and every failure until it is dismissed.

import { el } from "../core/dom.js";
import { iconButton } from "./controls.js";
import { explain } from "./states.js";

const SUCCESS_MILLISECONDS = 8000;
const node = el("section.toasts", { "aria-live": "polite", "aria-label": "Messages" });
const shown = new Map();
let timer;

document.body.append(node);
addEventListener("keychange", () => [...shown.keys()].forEach(dismiss));
addEventListener("hashchange", () => {
  for (const [name, { lasts }] of shown) if (!lasts) dismiss(name);
});

export const isShown = (name) => shown.has(name);

export function dismiss(name) {
  shown.get(name)?.box.remove();
  shown.delete(name);
}

function show(kind, content, { name, action, lasts }) {
  action?.addEventListener("click", () => dismiss(name));
  const role = kind === "error" ? "alert" : null;
  const close = iconButton("reject", "Dismiss", () => dismiss(name));
  const box = el(`div.toast.${kind}`, { role }, el("div", content), action, close);
  if (shown.get(name)?.box.isEqualNode(box) && !action) return;
  dismiss(name);
  shown.set(name, { box, lasts });
  node.append(box);
}

export function toast(message, action) {
  show("success", message, { name: toast, action });
  clearTimeout(timer);
  timer = setTimeout(() => dismiss(toast), SUCCESS_MILLISECONDS);
}

/** It replaces the last one of that `name`. One that `lasts` stays when the view changes. */
export function warn(title, advice, { name = title, action, lasts } = {}) {
  show("error", [el("strong", title), el("p", advice)], { name, action, lasts });
}

/** As `warn`, for news that is not bad. */
export function inform(title, news, { name = title, action, lasts } = {}) {
  show("success", [el("strong", title), el("p", news)], { name, action, lasts });
}

/** Whether `action` succeeded. If not, the reason stays on show until a later one does. */
export async function attempt(action) {
  try {
    await action();
    dismiss(attempt);
    return true;
  } catch (error) {
    if (error.name !== "AbortError") {
      const [title, advice, control] = explain(error);
      warn(title, advice, { name: attempt, action: control });
    }
    return false;
  }
}
