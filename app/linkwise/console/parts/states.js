// Loading, empty and error states. Each says what to do next.

import { addressOf, currentAddress } from "../core/address.js";
import { ApiError } from "../core/api.js";
import { el } from "../core/dom.js";
import { withFullStop } from "../core/format.js";
import { askForKey } from "../shell/key-dialog.js";
import { button } from "./controls.js";

export function skeleton() {
  return el("div.skeleton", { role: "status", "aria-label": "Loading" }, el("i"), el("i"), el("i"));
}

export function notice(title, advice, ...actions) {
  return el("div.notice", el("h2", title), el("p", advice), el("div.actions", actions));
}

export const homeLink = () => el("a.button", { href: addressOf("search") }, "Go to Search");
export const modelsLink = () => el("a.button", { href: addressOf("models") }, "Go to Models");
const unfilteredLink = () =>
  el("a.button", { href: addressOf(currentAddress().view) }, "Start without it");
const keyButton = (kind = ".primary") => button("Enter a key", () => askForKey(), kind);

export function readOnlyBanner(what) {
  return el("p.banner.line", `Your key cannot ${what}.`, keyButton(".small"));
}

/** What passes without anyone's help, so that it is worth asking again. */
export function isTemporary(error) {
  return ["document_pending", "unreachable"].includes(error.code) || error.status === 503;
}

/** A title, advice, and perhaps a control that leads on. */
export function explain(error) {
  if (!(error instanceof ApiError)) {
    reportError(error);
    return ["The console failed", `Reload the page. The cause: ${error.message}`];
  }
  const detail = withFullStop(error.message);
  switch (error.code) {
    case "unauthorized":
      return ["This server needs a key", "Enter one that is still valid.", keyButton()];
    case "read_only_key":
    case "filtered_key":
    case "collection_not_allowed":
    case "api_key_required":
      return ["Your key does not allow this", detail, keyButton()];
    case "field_not_allowed":
      return ["Your key does not open this field", detail, unfilteredLink()];
    case "model_not_ready":
      return ["This needs a trained model", detail, modelsLink()];
    case "invalid_filter":
      return ["This filter cannot be used", detail, unfilteredLink()];
    case "too_large":
    case "limit_exceeded":
      return ["This is too large", detail];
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
