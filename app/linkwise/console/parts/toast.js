// The outcome of an action, in a corner. There is one at a time.

import { el, fill } from "../core/dom.js";
import { iconButton } from "./controls.js";
import { explain } from "./states.js";

const SUCCESS_MILLISECONDS = 8000;
const node = el("div.toasts", { "aria-live": "polite" });
let timer;

document.body.append(node);
addEventListener("hashchange", dismiss);
addEventListener("keychange", dismiss);

export function dismiss() {
  node.replaceChildren();
}

function show(kind, content, action) {
  clearTimeout(timer);
  action?.addEventListener("click", dismiss);
  const role = kind === "error" ? "alert" : null;
  const close = iconButton("reject", "Dismiss", dismiss);
  fill(node, el(`div.toast.${kind}`, { role }, el("div", content), action, close));
}

export function toast(message, action) {
  show("success", message, action);
  timer = setTimeout(dismiss, SUCCESS_MILLISECONDS);
}

/** Whether `action` succeeded. If not, the reason stays on show until it is dismissed. */
export async function attempt(action) {
  try {
    await action();
    return true;
  } catch (error) {
    if (error.name !== "AbortError") {
      const [title, advice, control] = explain(error);
      show("error", [el("strong", title), el("p", advice)], control);
    }
    return false;
  }
}
