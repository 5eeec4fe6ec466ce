// The verdicts given in this tab. Each shows at once, and is sent until the server has answered.

import { connect } from "../core/api.js";
import { el, pause } from "../core/dom.js";
import { withFullStop } from "../core/format.js";
import { titleOf } from "./documents.js";
import { explain, isTemporary } from "./states.js";
import { dismiss, warn } from "./toast.js";

const PATIENCE_SECONDS = 8;
const RETRY_MILLISECONDS = 2000;
const ALREADY = {
  accept: "already_accepted",
  reject: "already_rejected",
  clear: "already_cleared",
};
const CLOSED_BECAUSE = {
  already_accepted: "Someone else has already accepted it. Their verdict stands.",
  already_rejected: "Someone else has already rejected it. Their verdict stands.",
  document_not_found: "One of the two pages has been deleted.",
};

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

/** It emits `change` whenever there is something new to show, and `answered` after a write. */
class Ledger extends EventTarget {
  unsaved = 0;
  #api;
  #given = new Map();
  #closed = new Set();

  constructor(collection) {
    super();
    this.#api = connect(collection, { seconds: PATIENCE_SECONDS });
  }

  /** Each `{pair, verdict}` that can be undone, oldest first. */
  get steps() {
    return [...this.#given.values()];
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

  give(pair, verdict, anchor) {
    if (!this.isOpen(pair)) return;
    const step = { pair, verdict };
    this.#given.set(pairKey(pair), step);
    this.#inTurn(async () => {
      try {
        await this.#send(pair, { verdict, expected: "clear", anchor: anchor || undefined });
      } catch (error) {
        step.isRefused = true;
        if (this.#given.get(pairKey(pair)) === step) this.#given.delete(pairKey(pair));
        this.#refused(pair, error, "Not saved");
      }
    });
  }

  /** `verdict` is needed for one that was not given in this tab. */
  undo(pair, verdict = this.verdictOn(pair)) {
    const step = this.#given.get(pairKey(pair));
    this.#given.delete(pairKey(pair));
    this.#closed.delete(pairKey(pair));
    this.#inTurn(async () => {
      try {
        if (!step?.isRefused) await this.#send(pair, { verdict: "clear", expected: verdict });
      } catch (error) {
        if (error.code === ALREADY.clear) return;
        if (step && !CLOSED_BECAUSE[error.code]) this.#given.set(pairKey(pair), step);
        this.#refused(pair, error, "Not undone");
      }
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
  }

  async #send(pair, fields) {
    const body = { source: pair.source, target: pair.target, ...fields };
    try {
      for (let isRetry = false; ; isRetry = true) {
        try {
          return await this.#api.post("feedback", body);
        } catch (error) {
          // The earlier try was stored, and only its reply was lost.
          if (isRetry && error.code === ALREADY[fields.verdict]) return;
          if (!isTemporary(error)) throw error;
          const advice = `${withFullStop(error.message)} Keep this tab open: it goes on trying.`;
          warn(["Not saved yet: ", pairName(pair)], advice, { name: Ledger, lasts: true });
          await pause(RETRY_MILLISECONDS);
        }
      }
    } finally {
      dismiss(Ledger);
    }
  }

  #refused(pair, error, outcome) {
    const closedBecause = CLOSED_BECAUSE[error.code];
    if (closedBecause) this.#closed.add(pairKey(pair));
    const [title, advice, action] = closedBecause ? [] : explain(error);
    const options = { name: pairKey(pair), action, lasts: true };
    warn([`${outcome}: `, pairName(pair)], closedBecause ?? `${title}. ${advice}`, options);
  }

  #emit(type) {
    this.dispatchEvent(new Event(type));
  }
}
