// The kinds of finding: how each is shown, named to the server, and put right.

import { addressOf } from "../../core/address.js";
import { randomId } from "../../core/api.js";
import { el } from "../../core/dom.js";
import { percent } from "../../core/format.js";
import { documentLink, documentName, scoreBar } from "../../parts/documents.js";
import { icon } from "../../parts/icons.js";

const page = ({ id }) => ({ id });
const ends = ({ source, target }) => ({ source, target });
const link = (label, values) =>
  el("a.button.small", { href: addressOf("document", values) }, label);

const both = ({ source, source_title, target, target_title }, between) =>
  el("div.twins", documentName(source, source_title), between, documentName(target, target_title));

function accept(api, finding) {
  finding.verdictId = randomId();
  return api.post("feedback", {
    ...ends(finding),
    verdict: "accept",
    expected: "clear",
    id: finding.verdictId,
  });
}

const takeBack = (api, finding) =>
  api.post("feedback", { ...ends(finding), verdict: "clear", replaces: finding.verdictId });

/** A `remedy` changes the collection from here. A `lead` goes to where that can be done. */
export const KINDS = {
  orphans: {
    label: "Orphans",
    advice: "Nothing links to these.",
    none: "No document lacks a link to it.",
    name: page,
    show: ({ id, title }) => documentName(id, title),
    lead: ({ id }) => link("Find links to it", { id, direction: "in" }),
  },
  dangling: {
    label: "Dangling",
    advice:
      "These link to an id that no document has. Correct the link in its page, or add the document.",
    none: "No link leads nowhere.",
    name: ends,
    show: ({ source, source_title, target }) => [
      documentName(source, source_title),
      el("p.missing", "Links to ", el("code", target)),
    ],
  },
  duplicates: {
    label: "Duplicates",
    advice: "These pairs use nearly the same words. Merge them, or link one to the other.",
    none: "No two unlinked documents use nearly the same words.",
    name: ends,
    show: (finding) =>
      el("div.line", both(finding), scoreBar(finding.score, percent(finding.score))),
    remedy: {
      label: "Link them",
      outcome: "Linked",
      apply: accept,
      revert: takeBack,
    },
  },
  unfocused: {
    label: "Unfocused",
    advice: "Each of these seems to join two subjects, and may read better as two pages.",
    none: "No page seems to join two subjects.",
    name: page,
    show: ({ id, title, reason, parts }) => [
      documentName(id, title),
      el("p.reason", reason),
      el(
        "p.reason.sections",
        parts.map(
          ({ section }) =>
            section && documentLink(id, `§ ${section.title}`, { section: section.id }),
        ),
      ),
    ],
  },
  "odd-links": {
    label: "Odd links",
    advice:
      "These links join pages that have little in common. If one is wrong, correct it in its page.",
    none: "No link looks wrong.",
    name: ends,
    show: (finding) => [both(finding, icon("arrow")), el("p.reason", finding.reason)],
  },
};
