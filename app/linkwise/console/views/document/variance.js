// GELD's variance, in plain words.

import { pathTo } from "../../core/api.js";
import { el } from "../../core/dom.js";
import { percent, rounded } from "../../core/format.js";
import { note } from "../../parts/layout.js";
import { insightCard, NO_POSITION } from "./insights.js";

export function varianceCard(subject) {
  return insightCard("Variance", subject, pathTo("variance", subject.id), {}, (variance) =>
    variance.total === null ? note(NO_POSITION) : explained(variance),
  );
}

function explained({ total, percentile, text }) {
  const share = Math.min(percentile / 100, 1);
  const [verdict, comparison] =
    share >= 0.5
      ? [share >= 0.75 ? "Spread out" : "Typical", `more widely than those of ${percent(share)}`]
      : [share <= 0.25 ? "Focused" : "Typical", `less widely than those of ${percent(1 - share)}`];
  const fromText = total ? text / total : 1;
  return el(
    "div.variance",
    el(
      "p",
      el("strong", `${verdict}. `),
      `Its words and links scatter ${comparison} of the documents.`,
    ),
    el(
      "div.scale",
      { "aria-hidden": "true", "--share": share },
      el("span", "Focused"),
      el("span", "Spread out"),
    ),
    el(
      "p",
      `Of the total, ${rounded(total)}, its words give ${percent(fromText)} and its links ${percent(1 - fromText)}.`,
    ),
    note(
      "Variance describes spread. It does not say whether a document is good, or a suggestion right.",
    ),
  );
}
