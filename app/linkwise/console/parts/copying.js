// Text for the clipboard.

import { el } from "../core/dom.js";
import { iconButton } from "./controls.js";
import { toast, warn } from "./toast.js";

/** Not `navigator.clipboard`, which is absent where the console is served over plain HTTP. */
export function copy(text, outcome = "Copied.") {
  const oncopy = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", oncopy);
  if (document.execCommand("copy")) toast(outcome);
  else warn("Not copied", "The browser does not allow it. Select the text and copy it.");
  document.removeEventListener("copy", oncopy);
}

export function copyable(text, label) {
  return el(
    "div.copyable",
    el("pre", text),
    iconButton("copy", label, () => copy(text)),
  );
}
