// An import: a dry run, a question if stored pages are at stake, the import itself, and its result.

import { ApiError, connect } from "../../core/api.js";
import { el } from "../../core/dom.js";
import { withFullStop } from "../../core/format.js";
import { button } from "../../parts/controls.js";
import { openDialog } from "../../parts/dialog.js";
import { labelled, showBesideField } from "../../parts/form.js";
import { note } from "../../parts/layout.js";
import { explain } from "../../parts/states.js";
import { inform, warn } from "../../parts/toast.js";
import { formOf } from "./files.js";
import { headline, losses, outcome } from "./summary.js";

const PATIENCE_SECONDS = 1800;

export function importFiles(collection, given) {
  if (!given.length) return;
  const title = `Import into ${collection}`;
  const api = connect(collection, { seconds: PATIENCE_SECONDS });
  const name = Symbol("this import's message");
  let form;

  /** Shows what `work` gives in a dialog. If the user has closed that, a message leads to it. */
  async function step(work) {
    const status = el("p", "Reading the files. Keep this tab open.");
    const progress = el("progress", { "aria-label": "Importing" });
    const dialog = openDialog({
      title,
      content: el("div.stack", { role: "status" }, status, progress),
    });
    const stay = (event) => event.preventDefault();
    addEventListener("beforeunload", stay);
    const { message, isFailure, open } = await work(status).catch(failure);
    removeEventListener("beforeunload", stay);
    if (dialog?.open) {
      dialog.close();
      open();
    } else {
      const action = button("Show", open, ".small");
      (isFailure ? warn : inform)(title, message, { name, action, lasts: true });
    }
  }

  async function checkAndImport(prefix, status) {
    form ??= await formOf(given);
    const lists = losses(await api.upload("import", form, { prefix, dry_run: true }));
    if (!lists.length) return importNow(prefix, status);
    const message = "It would change stored pages, and waits for your answer.";
    return { message, open: () => ask(prefix, lists) };
  }

  async function importNow(prefix, status) {
    status.textContent = "Importing. Keep this tab open.";
    const summary = await api.upload("import", form, { prefix });
    return {
      message: headline(summary),
      isFailure: summary.skipped.length > 0,
      open: () => openDialog({ title, content: outcome(summary) }),
    };
  }

  /** `refused` has the `value` and the `error` of a prefix that the server did not take. */
  function ask(prefix, lists, refused) {
    const field = el("input", {
      name: "prefix",
      value: refused?.value ?? prefix,
      placeholder: "wiki/",
      spellcheck: "false",
    });
    const isNewPrefix = () => field.value.trim() !== prefix;
    const dialog = openDialog({
      title,
      content: [lists, labelled("To keep those, put the new pages under a prefix", field)],
      submitLabel: refused ? "Import" : "Replace",
      submit() {
        dialog.close();
        const [next, value] = [isNewPrefix() ? checkAndImport : importNow, field.value.trim()];
        const askAgain = (error) => {
          if (!error.message.startsWith("prefix: ")) throw error;
          const open = () => ask(prefix, lists, { value, error });
          return { message: "Its prefix cannot be used.", isFailure: true, open };
        };
        step((status) => next(value, status).catch(askAgain));
      },
    });
    field.addEventListener("input", () => {
      dialog.querySelector(".primary").textContent = isNewPrefix() ? "Import" : "Replace";
    });
    if (refused) showBesideField(field.form, refused.error);
  }

  function failure(error) {
    const cause = error instanceof ApiError ? explain(error).slice(0, 2).join(". ") : error.message;
    const message = `The import stopped. ${withFullStop(cause)}`;
    const advice =
      error.code === "too_large"
        ? "The command linkwise import takes a folder of any size."
        : "It is safe to import the same pages again.";
    const content = [el("p.problem", { role: "alert" }, message), note(advice)];
    return { message, isFailure: true, open: () => openDialog({ title, content }) };
  }

  step((status) => checkAndImport("", status));
}
