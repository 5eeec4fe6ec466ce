// Has the server write links into the draft, and keeps those leading to their pages.

import { pointOffset, unitOffsets } from "../../parts/anchors.js";
import { titleOf } from "../../parts/documents.js";
import { attempt, dismiss, warn } from "../../parts/toast.js";

const IN_AN_ADDRESS = /[\p{L}\p{N}/._%-]/u;

/** It emits `change` when a piece of work begins or ends. */
export class LinkWriter extends EventTarget {
  pending = 0;
  hasFailed = false;
  /** The path that the text's addresses start from. The field may be ahead of it. */
  path;
  /** Each `{id, markup}` that was written here. */
  added;
  #api;
  #editor;
  #signal;
  #last = Promise.resolve();

  constructor(api, editor, signal) {
    super();
    [this.#api, this.#editor, this.#signal] = [api, editor, signal];
  }

  /** Takes up what `toJSON` gave, for the text that is in the editor. */
  restore({ path = this.#editor.values().path.trim(), added = [] } = {}) {
    Object.assign(this, { path, added });
  }

  toJSON() {
    return { path: this.path, added: this.added };
  }

  get isBehind() {
    return this.path !== this.#editor.values().path.trim();
  }

  /** The pages that were linked here, and still are. */
  get linked() {
    const { text } = this.#editor.values();
    return this.added.filter(({ markup }) => text.includes(markup)).map(({ id }) => id);
  }

  /** `seen` is the text that the hit was suggested for. Gives whether the link was written. */
  async add(hit, fragment, seen) {
    const link = (text) => ({
      target: hit.id,
      fragment,
      ...(hit.anchor
        ? { anchor: hit.anchor.text, start: startIn(text, hit.anchor, seen) }
        : { see_also: true }),
    });
    let isWritten = false;
    await this.#inTurn(async () => {
      const { text, edits, skipped } = await this.#ask((now) => ({
        path: this.path || undefined,
        links: [link(now)],
      }));
      if (!edits.length) {
        const reason = skipped[0]?.reason ?? "the draft has it already";
        return warn(
          `No link to ${titleOf(hit.id, hit.title)}`,
          `It was left out because ${reason}.`,
          { name: LinkWriter },
        );
      }
      dismiss(LinkWriter);
      // Where a link is written in pieces, the longest holds its address.
      const [markup] = edits.map((edit) => edit.text.trim()).sort((a, b) => b.length - a.length);
      this.added.push({ id: hit.id, markup });
      this.#editor.type(...spliced(text, edits));
      isWritten = true;
    });
    return isWritten;
  }

  /** The writer's own links stay as typed: they may have been meant for the new path all along. */
  followPath() {
    return this.#inTurn(() => {});
  }

  async #move() {
    const path = this.#editor.values().path.trim();
    if (path !== this.path && this.added.length) {
      const { text, edits } = await this.#ask(() => ({
        path: path || undefined,
        moved_from: this.path,
      }));
      const old = ({ start, end }) => text.slice(start, end);
      const own = edits.filter((edit) =>
        this.added.some(({ markup }) => placeIn(markup, old(edit)) >= 0),
      );
      for (const link of this.added) {
        const edit = own.find((each) => placeIn(link.markup, old(each)) >= 0);
        if (!edit) continue;
        const at = placeIn(link.markup, old(edit));
        link.markup =
          link.markup.slice(0, at) + edit.text + link.markup.slice(at + old(edit).length);
      }
      if (own.length) this.#editor.rewrite(...spliced(text, own));
    }
    this.path = path;
  }

  /** The reply for the text as it is now, with its `edits` in the string's own offsets. */
  async #ask(fieldsFor) {
    const { text, format } = this.#editor.values();
    const reply = await this.#api.post(
      "write-links",
      { text, format, ...fieldsFor(text) },
      this.#signal,
    );
    if (this.#editor.values().text !== text) return this.#ask(fieldsFor);
    const toUnits = unitOffsets(text);
    const edits = reply.edits.map((edit) => ({
      ...edit,
      start: toUnits(edit.start),
      end: toUnits(edit.end),
    }));
    return { ...reply, text, edits };
  }

  #inTurn(work) {
    const count = (step) => {
      this.pending += step;
      this.dispatchEvent(new Event("change"));
    };
    count(1);
    this.#last = this.#last
      .then(() => attempt(() => this.#move().then(work)))
      .then((hasSucceeded) => {
        this.hasFailed = !hasSucceeded;
        count(-1);
      });
    return this.#last;
  }
}

/** Where an anchor of the `seen` text stands by now, if what changed is before it or after it. */
function startIn(text, { start }, seen) {
  const rest = seen.slice(unitOffsets(seen)(start));
  return text.endsWith(rest) ? pointOffset(text, text.length - rest.length) : start;
}

/** The edits as one `[start, end, replacement]`, so that one undo takes them back. */
function spliced(text, edits) {
  const between = (at) => (at ? text.slice(edits[at - 1].end, edits[at].start) : "");
  const replacement = edits.map((edit, at) => between(at) + edit.text).join("");
  return [edits[0].start, edits.at(-1).end, replacement];
}

/** Where the markup holds this whole address, or -1. */
function placeIn(markup, address) {
  const at = markup.lastIndexOf(address);
  const around = markup.charAt(at - 1) + markup.charAt(at + address.length);
  return at < 0 || IN_AN_ADDRESS.test(around) ? -1 : at;
}
