// The verdicts given in this tab. Each shows at once, and is sent until the server has answered.

import { connect, randomId } from "../core/api.js";
import { el, pause } from "../core/dom.js";
import { shortened, withFullStop } from "../core/format.js";
import { titleOf } from "./documents.js";
import { explain, isTemporary } from "./states.js";
import { dismiss, isShown, warn } from "./toast.js";

const PATIENCE_SECONDS = 8;
const RETRY_MILLISECONDS = 2000;

const ledgers = new Map();
/** Requests go one at a time, so that an undo cannot overtake its verdict. */
let lastRequest = Promise.resolve();
let unsavedAnywhere = 0;

addEventListener("keychange", () => ledgers.clear());
addEventListener("beforeunload", (event) => unsavedAnywhere && event.preventDefault());

export const pairKey = ({ source, target }) => JSON.stringify([source, target]);

export function pairName({ source, source_title, target, target_title }) {
  return [
    el("bdi", titleOf(source, source_title)),
    " → ",
    el("bdi", titleOf(target, target_title)),
  ];
}

export function ledgerOf(collection) {
  if (!ledgers.has(collection)) ledgers.set(collection, new Ledger(collection));
  return ledgers.get(collection);
}

function whoseStands({ verdict, anchor, by }) {
  const did = verdict === "accept" ? "accepted" : "rejected";
  const words = anchor ? `, on the words “${shortened(anchor, 80)}”` : "";
  return `${by ?? "Someone else"} has already ${did} it${words}. Their verdict stands.`;
}

/** It emits `change` whenever there is something new to show, and `answered` after a write. */
class Ledger extends EventTarget {
  unsaved = 0;
  #api;
  #given = new Map();
  #closed = new Set();
  #troubled = new Set();
  #isLastStored = false;

  constructor(collection) {
    super();
    this.#api = connect(collection, { seconds: PATIENCE_SECONDS });
  }

  /** Each `{pair, verdict, link}` that can be undone, oldest first. */
  get steps() {
    return [...this.#given.values()];
  }

  /** Whether all went well: the last write was stored, and no refusal is on show. */
  get isSaved() {
    return this.#isLastStored && ![...this.#troubled].some(isShown);
  }

  verdictOn(pair) {
    return this.#given.get(pairKey(pair))?.verdict;
  }

  isOpen(pair) {
    const key = pairKey(pair);
    return !this.#given.has(key) && !this.#closed.has(key);
  }

  /** Takes a pair out of review without a verdict. */
  close(pair) {
    this.#closed.add(pairKey(pair));
    this.#emit("change");
  }

  /** `link` has the `anchor`, `start`, `fragment` and `see_also` of an accepted one. */
  give(pair, verdict, link) {
    if (!this.isOpen(pair)) return;
    const step = { pair, verdict, link, id: randomId() };
    const key = pairKey(pair);
    this.#given.set(key, step);
    dismiss(key);
    this.#inTurn(async () => {
      const fields = { verdict, expected: "clear", id: step.id, ...link };
      const { standing, error } = await this.#send(pair, fields);
      if (!error && standing?.id === step.id) return;
      step.isVoid = true;
      if (this.#given.get(key) === step) this.#given.delete(key);
      // With no error, an earlier try was stored, and only its reply was lost.
      this.#tell(pair, error ? "Not saved" : "Saved, but changed since", standing, error);
    });
  }

  /** `given` has the `verdict` and `id` of one that was not given in this tab. */
  undo(pair, given) {
    const key = pairKey(pair);
    const step = this.#given.get(key);
    const { verdict, id } = given ?? step;
    this.#given.delete(key);
    this.#closed.delete(key);
    return this.#inTurn(async () => {
      if (step?.isVoid) return;
      const fields = { verdict: "clear", expected: verdict, replaces: id, id: randomId() };
      const { standing, error } = await this.#send(pair, fields);
      if (standing === null) return;
      if (step && !standing) this.#given.set(key, step);
      this.#tell(pair, error ? "Not undone" : "Undone, but changed since", standing, error);
    });
  }

  #inTurn(write) {
    this.unsaved++;
    unsavedAnywhere++;
    this.#emit("change");
    lastRequest = lastRequest.then(write).then(() => {
      this.unsaved--;
      unsavedAnywhere--;
      this.#emit("change");
      this.#emit("answered");
    });
    return lastRequest;
  }

  /**
   * Gives any `error`, and the verdict that is `standing`, if the server tells. The server stores a
   * write of one `id` once, so it is safe to send again.
   */
  async #send(pair, fields) {
    const body = { source: pair.source, target: pair.target, ...fields };
    for (;;) {
      const { standing, error } = await this.#api
        .post("feedback", body)
        .catch((refusal) => ({ standing: refusal.standing, error: refusal }));
      if (!error || !isTemporary(error)) {
        dismiss(Ledger);
        this.#isLastStored = true;
        return { standing, error };
      }
      const advice = `${withFullStop(error.message)} Keep this tab open: it goes on trying.`;
      warn(["Not saved yet: ", pairName(pair)], advice, { name: Ledger, lasts: true });
      await pause(RETRY_MILLISECONDS);
    }
  }

  #tell(pair, outcome, standing, error) {
    const key = pairKey(pair);
    const isGone = error?.code === "document_not_found";
    if (standing || isGone) this.#closed.add(key);
    let [advice, action] = ["Someone else has undone it, so it is open again."];
    if (standing) advice = whoseStands(standing);
    else if (isGone) advice = "One of the two pages has been deleted.";
    else if (error?.code === "anchor_not_at_start")
      advice = "The page has changed. Choose its words again.";
    else if (error) {
      const [title, cause, control] = explain(error);
      [advice, action] = [`${title}. ${cause}`, control];
    }
    this.#isLastStored = false;
    this.#troubled.add(key);
    warn([`${outcome}: `, pairName(pair)], advice, { name: key, action, lasts: true });
  }

  #emit(type) {
    this.dispatchEvent(new Event(type));
  }
}
