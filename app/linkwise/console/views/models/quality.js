// The quality report, as bars beside those of its baselines.

import { el } from "../../core/dom.js";
import { count, MODELS, modelName, number } from "../../core/format.js";
import { bar, segmented } from "../../parts/controls.js";
import { card, note } from "../../parts/layout.js";
import { notice } from "../../parts/states.js";

const METHODS = {
  ranker: ["Learnt ranker", "served"],
  prior: ["Prior alone", "served"],
  blend: ["Fixed blend", "baseline"],
  similar: ["Similar documents", "served"],
  tfidf: ["TF-IDF", "baseline"],
  "adamic-adar": ["Adamic-Adar", "baseline"],
  ...Object.fromEntries(MODELS.map((model) => [model, [modelName(model), "model"]])),
};
const KINDS = { served: "Linkwise's rankings", model: "One model alone", baseline: "Baselines" };
const TASKS = {
  stored: ["Stored documents", "Some of their links were hidden"],
  unseen: ["New text", "Whole documents were hidden"],
};
export const METRICS = {
  recall_at_10: [
    "Recall@10",
    "Recall@10 is the share of hidden links that were among the first ten suggestions.",
  ],
  named: [
    "Named links",
    "Named links are those whose words stand in the page. This is recall@10 of them alone.",
  ],
  unnamed: [
    "Unnamed links",
    "Most links that editors add come with new words. This is recall@10 of such links alone.",
  ],
  mrr: [
    "MRR",
    "MRR is the mean of 1 / the rank of the first hidden link: 1 if it always comes first.",
  ],
};

export function qualityCard({ version, quality }, metric, chooseMetric) {
  const title = `Quality of version ${version}`;
  const tasks = Object.keys(TASKS).filter((task) => quality[task]);
  if (!tasks.length) {
    const advice =
      "There were too few links to hide some and look for them. Add links, then train again.";
    return card(title, null, notice("Not measured", advice));
  }
  const options = Object.entries(METRICS).map(([name, [label]]) => [name, label]);
  return card(
    title,
    segmented("Measure", options, metric, chooseMetric),
    el(
      "div.charts",
      tasks.map((task) => chart(TASKS[task], quality[task], metric)),
    ),
    el(
      "p.chart-keys",
      Object.entries(KINDS).map(([kind, label]) => el(`span.${kind}`, label)),
    ),
    note(
      METRICS[metric][1],
      " It is measured on this collection, with links that training never saw.",
    ),
  );
}

function chart([title, explanation], report, metric) {
  const { queries, methods } = report;
  const rows = Object.entries(methods)
    .filter(([, scores]) => typeof scores[metric] === "number")
    .sort(([, a], [, b]) => b[metric] - a[metric])
    .map(([method, scores]) => {
      const [label, kind] = METHODS[method] ?? [method, "model"];
      const value = scores[metric];
      return el(
        `tr.${kind}`,
        el("th", { scope: "row" }, label),
        el("td", bar(value)),
        el("td", value.toFixed(2)),
      );
    });
  const links = report[`${metric}_links`];
  const asked =
    typeof links === "number"
      ? count(links, "link")
      : `${number(queries)} ${queries === 1 ? "query" : "queries"}`;
  return el(
    "table.chart",
    el("caption", el("strong", title), el("span.muted", `${explanation} · ${asked}`)),
    el("tbody", rows.length ? rows : el("tr", el("td.muted", "Not measured"))),
  );
}
