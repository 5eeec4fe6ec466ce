// Asks for a key, and tries it before keeping it.

import { connect } from "../core/api.js";
import { el } from "../core/dom.js";
import { currentKey, forgetKey, setKey } from "../core/key.js";
import { button } from "../parts/controls.js";
import { openDialog } from "../parts/dialog.js";
import { FieldError, labelled } from "../parts/form.js";
import { callerDetails } from "./caller.js";

/** `caller` describes the key in use, if that is known. */
export function askForKey(caller) {
  const input = el("input", { type: "password", required: true, autocomplete: "off" });
  const remember = el("input", { type: "checkbox" });

  async function submit() {
    const key = input.value.trim();
    if (!/^[ -~]+$/.test(key)) {
      throw new FieldError(input, "A key has only ASCII letters, digits and signs.");
    }
    try {
      await connect(null, { key }).get("whoami");
    } catch (error) {
      throw error.status === 401 ? new FieldError(input, error.message) : error;
    }
    // After the dialog has closed, so that the view can take the focus.
    setTimeout(() => setKey(key, { remember: remember.checked }));
  }

  openDialog({
    title: caller ? "Your key" : "Enter a key",
    content: [
      caller && callerDetails(caller),
      el("p.muted", "A key is sent only to this server, and is never part of an address."),
      labelled(caller ? "Another key" : "Key", input),
      el("label.check", remember, "Keep it in this browser after the tab closes"),
    ],
    submitLabel: "Use this key",
    submit,
    extra: currentKey() && button("Forget my key", () => setTimeout(forgetKey), ".quiet.apart"),
  });
}
