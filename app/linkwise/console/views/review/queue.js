// The review queue: the pairs that were listed, in the order they came, and the one on the desk.
// Only the editor moves the desk. A pair whose verdict is refused comes back at its old place.

import { pathTo } from "../../core/api.js";
import { pairKey } from "../../parts/ledger.js";
import { isTemporary } from "../../parts/states.js";
import { EXPLAINED } from "../../parts/suggestion.js";

const PAGE = 20;
const REFILL_WITHIN = 8;
const RETRY_MILLISECONDS = 3000;

export class Queue {
  /** Why the last page did not load. */
  problem = null;
  /** Whether a pass over the whole list has found nothing new. */
  isExhausted = false;
  ready = true;
  calibrated = true;
  #api;
  #filter;
  #listed = [];
  #known = new Set();
  #position = 0;
  /** Undefined at the top of the list, and null at its end. */
  #after;
  #knownAtTop = 0;
  #isLoading = false;
  #watcher;
  #retry;

  constructor(api, ledger, filter) {
    this.#api = api;
    this.ledger = ledger;
    this.#filter = filter;
  }

  get current() {
    return this.#listed[this.#position];
  }

  get open() {
    return this.#listed.filter((pair) => this.ledger.isOpen(pair));
  }

  /** Calls `onchange` now and after each change, and loads pages, until `signal` ends. */
  watch(onchange, signal) {
    this.#watcher = { onchange, signal };
    this.ledger.addEventListener("change", () => this.#update(), { signal });
    this.#update();
  }

  moveTo(pair) {
    this.#list(pair, this.#position);
    this.#position = this.#listed.findIndex((each) => pairKey(each) === pairKey(pair));
    this.#update();
  }

  moveBy(step) {
    const { open, current } = this;
    const pair = open[(current ? open.indexOf(current) : open.length) + step];
    if (pair) this.moveTo(pair);
  }

  undo() {
    const last = this.ledger.steps.at(-1);
    if (!last) return;
    this.ledger.undo(last.pair);
    this.moveTo(last.pair);
  }

  /** Undoes a stored verdict. Its pair comes to the desk, unless the editor has gone on meanwhile. */
  async takeBack(given) {
    const undone = this.ledger.undo(given, given);
    const listed = this.#listed.find((each) => pairKey(each) === pairKey(given));
    if (listed) return this.moveTo(listed);
    const { current } = this;
    await undone;
    const pair = await this.#suggested(given);
    if (!pair) return;
    if (this.current === current) return this.moveTo(pair);
    this.#list(pair, this.#position + 1);
    this.#update();
  }

  lookAgain() {
    this.isExhausted = false;
    this.problem = null;
    this.#update();
  }

  #list(pair, place) {
    if (!this.#known.has(pairKey(pair))) this.#listed.splice(place, 0, pair);
    this.#known.add(pairKey(pair));
  }

  /** The worker's list may have been made while the pair had its verdict, so its page is asked. */
  async #suggested({ source, target }) {
    const query = { id: source, filter: JSON.stringify({ $id: target }), limit: 1, ...EXPLAINED };
    const [{ results }, page] = await Promise.all([
      this.#api.get("suggest-links", query),
      this.#api.get(pathTo("documents", source)),
    ]);
    const [hit] = results;
    return hit && { ...hit, source, source_title: page.title, target, target_title: hit.title };
  }

  #update() {
    const isOpen = (pair) => this.ledger.isOpen(pair);
    const ahead = this.#listed.slice(this.#position).filter(isOpen);
    // With none ahead, it waits for the next page, or else returns to the pairs that were skipped.
    const pair = ahead[0] ?? (this.isExhausted && this.#listed.find(isOpen));
    this.#position = pair ? this.#listed.indexOf(pair) : this.#listed.length;
    if (this.#watcher.signal.aborted) return;
    this.#watcher.onchange();
    const isShort = ahead.length <= (this.#after === null ? 0 : REFILL_WITHIN);
    if (isShort && !(this.isExhausted || this.problem || this.#isLoading)) this.#load();
  }

  /** At its end it starts from the top again, since the worker may have made a new list. */
  async #load() {
    clearTimeout(this.#retry);
    this.#isLoading = true;
    const after = this.#after ?? undefined;
    if (!after) this.#knownAtTop = this.#known.size;
    try {
      const query = { filter: this.#filter, after, limit: PAGE, ...EXPLAINED };
      const { results, next, ready, calibrated } = await this.#api.get("suggest-links", query);
      for (const pair of results) this.#list(pair, this.#listed.length);
      Object.assign(this, { ready, calibrated, problem: null });
      this.#after = next;
      this.isExhausted = next === null && this.#known.size === this.#knownAtTop;
    } catch (error) {
      this.problem = error;
    }
    this.#isLoading = false;
    this.#update();
    if (this.problem ? isTemporary(this.problem) : this.isExhausted && !this.ready) {
      this.#retry = setTimeout(() => this.#tryAgain(), RETRY_MILLISECONDS);
    }
  }

  /** While nobody watches, it only gets ready to load on their return. */
  #tryAgain() {
    if (this.#watcher.signal.aborted) this.lookAgain();
    else this.#load();
  }
}
