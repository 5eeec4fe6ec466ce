// Loading, empty and error states. Each says what to do next.

import { addressOf } from "../core/address.js";
import { ApiError } from "../core/api.js";
import { el } from "../core/dom.js";
import { askForKey } from "../shell/key-dialog.js";
import { button } from "./controls.js";

export function skeleton() {
  return el("div.skeleton", { role: "status", "aria-label": "Loading" }, el("i"), el("i"), el("i"));
}

export function notice(title, advice, ...actions) {
  return el("div.notice", el("h3", title), el("p", advice), el("div.actions", actions));
}

export const homeLink = () => el("a.button", { href: addressOf("search") }, "Go to Search");
export const modelsLink = () => el("a.button", { href: addressOf("models") }, "Go to Models");
const keyButton = () => button("Enter a key", askForKey, ".primary");

/** What passes without anyone's help, so that it is worth asking again. */
export function isTemporary(error) {
  const codes = ["model_not_ready", "map_not_ready", "document_pending", "unreachable"];
  return codes.includes(error.code) || error.status === 503;
}

/** A title, advice, and perhaps a control that leads on. */
export function explain(error) {
  if (!(error instanceof ApiError)) {
    reportError(error);
    return ["The console failed", `Reload the page. The cause: ${error.message}`];
  }
  const detail = error.message.replace(/\.?$/, ".");
  switch (error.code) {
    case "unauthorized":
      return ["This server needs a key", "Enter its API key, or its read key.", keyButton()];
    case "read_only_key":
      return [
        "Your key can only read",
        "Nothing was changed. To make changes, enter the server's LINKWISE_API_KEY.",
        keyButton(),
      ];
    case "model_not_ready":
      return [
        "This needs a trained model",
        `${detail} It will appear here by itself.`,
        modelsLink(),
      ];
    case "map_not_ready":
      return [
        "The map is not ready",
        "The worker draws it after each training. It will appear here by itself.",
        modelsLink(),
      ];
    case "document_not_found":
      return ["Document not found", `${detail} It may have been deleted.`, homeLink()];
    case "unreachable":
      return ["Cannot reach Linkwise", `${detail} Check that it is running.`];
    default:
      return [error.status < 500 ? "The server refused this" : "The server has a problem", detail];
  }
}

export function failure(error, retry) {
  const [title, advice, action] = explain(error);
  const node = notice(title, advice, action ?? button("Try again", retry));
  node.role = isTemporary(error) ? "status" : "alert";
  return node;
}
