// The review queue's state. A verdict shows at once, and is taken back if the server refuses it.

import { attempt } from "../../parts/toast.js";

const PAGE = 50;
const REFILL_WITHIN = 10;

/** By collection, so that a look at a document does not cost the undo. */
const histories = new Map();
/** Requests go one at a time, so an undo cannot overtake its verdict, nor a page a write. */
let lastRequest = Promise.resolve();

function inTurn(request) {
  const result = lastRequest.then(request);
  lastRequest = result.catch(() => {});
  return result;
}

const pairKey = ({ source, target }) => JSON.stringify([source, target]);

export class Queue {
  items = [];
  position = 0;
  hasMore = true;
  onchange = () => {};
  onsaved = () => {};
  #api;
  #fetchPage;
  #refilling = false;

  constructor(api, collection, filter, signal) {
    this.#api = api;
    this.#fetchPage = (offset) =>
      api.get("suggest-links", { filter, offset, limit: PAGE, include_backlinks: true }, signal);
    if (!histories.has(collection)) histories.set(collection, []);
    this.history = histories.get(collection);
  }

  get current() {
    return this.items[this.position];
  }

  /** Adds the next page, and returns its reply. */
  extend() {
    return inTurn(async () => {
      const reply = await this.#fetchPage(this.items.length);
      const unsaved = this.history.filter((step) => !step.saved).map((step) => step.item);
      const known = new Set([...this.items, ...unsaved].map(pairKey));
      this.items.push(...reply.results.filter((item) => !known.has(pairKey(item))));
      this.hasMore = reply.results.length === PAGE;
      return reply;
    });
  }

  moveTo(position) {
    this.position = Math.max(0, Math.min(position, this.items.length - 1));
    this.onchange();
    if (this.hasMore && this.items.length - this.position <= REFILL_WITHIN) this.#refill();
  }

  async decide(verdict) {
    const item = this.current;
    if (!item) return;
    const step = { item, verdict, saved: false };
    this.#apply(step);
    step.saved = await this.#send(item, verdict);
    if (!step.saved) this.#revert(step);
  }

  async undo() {
    const step = this.history.at(-1);
    if (!step) return;
    this.#revert(step);
    if (!(await this.#send(step.item, "clear")) && step.saved) this.#apply(step);
  }

  #send({ source, target, anchor: shown }, verdict) {
    const anchor = verdict === "accept" ? shown?.text : undefined;
    return attempt(async () => {
      await inTurn(() => this.#api.post("feedback", { source, target, verdict, anchor }));
      this.onsaved();
    });
  }

  #apply(step) {
    const isKept = (item) => pairKey(item) !== pairKey(step.item);
    const position = this.items.slice(0, this.position).filter(isKept).length;
    this.items = this.items.filter(isKept);
    this.history.push(step);
    this.moveTo(position);
  }

  #revert(step) {
    if (this.history.includes(step)) this.history.splice(this.history.indexOf(step), 1);
    const others = this.items.filter((item) => pairKey(item) !== pairKey(step.item));
    this.items = [step.item, ...others].sort((a, b) => b.score - a.score);
    this.moveTo(this.items.indexOf(step.item));
  }

  async #refill() {
    if (this.#refilling) return;
    this.#refilling = true;
    await attempt(() => this.extend());
    this.#refilling = false;
    this.onchange();
  }
}
