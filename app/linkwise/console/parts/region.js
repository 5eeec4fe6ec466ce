// A part of the page that is filled from the server.

import { el, fill } from "../core/dom.js";
import { failure, isTemporary, skeleton } from "./states.js";

const RETRY_MILLISECONDS = 3000;

export class Region {
  #signal;
  #render;
  #attempt = new AbortController();
  #timer;

  /** `render(signal)` gives the content. The region stops for good when `signal` ends. */
  constructor(signal, render, { isWholeView = false } = {}) {
    this.#signal = signal;
    this.#render = render;
    this.node = el(isWholeView ? "div.view" : "div.region", skeleton());
  }

  /** Only the latest call can change the page, however late an earlier reply comes. */
  load = async () => {
    clearTimeout(this.#timer);
    this.#attempt.abort();
    this.#attempt = new AbortController();
    const signal = AbortSignal.any([this.#signal, this.#attempt.signal]);
    if (signal.aborted) return;
    this.node.ariaBusy = "true";
    let content;
    try {
      content = await this.#render(signal);
    } catch (error) {
      if (signal.aborted) return;
      content = failure(error, this.load);
      if (isTemporary(error)) this.loadAgainSoon();
    }
    if (signal.aborted) return;
    this.node.ariaBusy = "false";
    const isNotice = content?.matches?.(".notice");
    if (isNotice && this.node.matches(".view")) content.querySelector("h2").ariaLevel = "1";
    // What a poll finds unchanged stays put, and with it any focus or selection inside it.
    const shown = this.node.firstChild;
    const isSameNotice = isNotice && content.isEqualNode(shown);
    if (!(isSameNotice || content === shown)) fill(this.node, content);
  };

  loadAgainSoon(milliseconds = RETRY_MILLISECONDS) {
    clearTimeout(this.#timer);
    const again = () => (document.hidden ? this.loadAgainSoon(milliseconds) : this.load());
    if (!this.#signal.aborted) this.#timer = setTimeout(again, milliseconds);
  }
}

/** The node of a region that starts loading at once. */
export function loaded(signal, render) {
  const region = new Region(signal, render);
  region.load();
  return region.node;
}
