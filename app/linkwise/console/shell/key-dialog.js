// Asks for the API key, and tries it before keeping it.

import { connect } from "../core/api.js";
import { el } from "../core/dom.js";
import { currentKey, setKey } from "../core/key.js";
import { button } from "../parts/controls.js";
import { openDialog } from "../parts/dialog.js";

export function askForKey() {
  const input = el("input", { type: "password", required: true, autocomplete: "off" });
  const remember = el("input", { type: "checkbox" });

  async function submit() {
    const key = input.value.trim();
    if (!/^[ -~]+$/.test(key)) throw new Error("A key has only ASCII letters, digits and signs");
    await connect(null, key).get("collections");
    // After the dialog has closed, so that the view can take the focus.
    setTimeout(() => setKey(key, { remember: remember.checked }));
  }

  openDialog({
    title: "Enter a key",
    content: [
      el(
        "p.muted",
        "The read key lets you look around. Reviewing links and training need the API key. " +
          "It is sent only to this server, and is never part of an address.",
      ),
      el("label.labelled", "Key", input),
      el("label.check", remember, "Keep it in this browser after the tab closes"),
    ],
    submitLabel: "Use this key",
    submit,
    extra: currentKey() && button("Forget my key", () => setKey(null), ".quiet.apart"),
  });
}
