// Versions, their quality, and the jobs that make them. It follows the server while it is open.

import { rememberInAddress } from "../../core/address.js";
import { el } from "../../core/dom.js";
import { button } from "../../parts/controls.js";
import { columns, pageHeader } from "../../parts/layout.js";
import { Region } from "../../parts/region.js";
import { notice } from "../../parts/states.js";
import { attempt } from "../../parts/toast.js";
import { openActivateDialog, openTrainDialog } from "./dialogs.js";
import { historyCard, isUnfinished, progressCard } from "./jobs.js";
import { METRICS, qualityCard } from "./quality.js";
import { versionsCard } from "./versions.js";

const BUSY_MILLISECONDS = 700;
const IDLE_MILLISECONDS = 5000;
const HISTORY_LENGTH = 8;

export function modelsView({ api, params, signal }) {
  const choice = { version: Number(params.get("version")), metric: params.get("metric") };
  const region = new Region(signal, render);
  const change = (request) => request.then(() => void region.load());
  const progress = progressCard((job) => attempt(() => change(api.delete(`jobs/${job.id}`))));
  let drawn = {};

  const choose = (chosen) => {
    rememberInAddress(chosen);
    Object.assign(choice, chosen);
    region.load();
  };
  const on = {
    inspect: ({ version }) => choose({ version }),
    pin: ({ version, pinned }) =>
      attempt(() => change(api.patch(`models/${version}`, { pinned: !pinned }))),
    activate: (each) =>
      openActivateDialog(each, () => change(api.post(`models/${each.version}/activate`))),
  };

  async function train() {
    const { results } = await api.get("models", {}, signal);
    const previous = results.find((each) => each.active)?.settings;
    await openTrainDialog(api, previous, (settings) => change(api.post("train", settings)));
  }

  async function render(current) {
    // Jobs first: once one has succeeded, its version is sure to be in the list.
    const latest = await api.get("jobs", { kind: "all", limit: 50 }, current);
    const [trainings, versions] = await Promise.all([
      api.get("jobs", { limit: HISTORY_LENGTH }, current),
      api.get("models", {}, current),
    ]);
    current.throwIfAborted();
    // A long training can be older than all the latest jobs.
    const jobs = new Map([...latest.results, ...trainings.results].map((job) => [job.id, job]));
    const unfinished = [...jobs.values()].filter(isUnfinished);
    progress.update(unfinished);
    region.loadAgainSoon(unfinished.length ? BUSY_MILLISECONDS : IDLE_MILLISECONDS);
    const finished = trainings.results.filter((job) => !isUnfinished(job));
    const state = JSON.stringify([versions, finished, choice]);
    if (state !== drawn.state) drawn = { state, node: overview(versions, finished) };
    return drawn.node;
  }

  function overview(versions, finished) {
    const { results, active } = versions;
    const numbered = (number) => results.find(({ version }) => version === number);
    const shown = numbered(choice.version) ?? numbered(active) ?? results[0];
    const metric = Object.hasOwn(METRICS, choice.metric) ? choice.metric : "recall_at_10";
    return el(
      "div.stack",
      versions.training_paused &&
        el(
          "p.banner",
          "Automatic training has been paused since the version was switched. Train to resume it.",
        ),
      shown && qualityCard(shown, metric, (chosen) => choose({ metric: chosen })),
      columns(
        shown
          ? versionsCard(versions, shown, on)
          : notice(
              "No model yet",
              "Search and suggestions work from words and links meanwhile. Choose Train to make the first version.",
            ),
        historyCard(finished),
      ),
    );
  }

  region.load();
  return el(
    "div.page",
    pageHeader(
      "Models",
      "Each training makes a version, and tests it on links that it was not shown.",
      button("Train", () => attempt(train), ".primary"),
    ),
    progress.node,
    region.node,
  );
}
