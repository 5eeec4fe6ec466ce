// Versions, their quality, and the jobs that make them. It follows the server while it is open.

import { rememberInAddress } from "../../core/address.js";
import { el } from "../../core/dom.js";
import { button } from "../../parts/controls.js";
import { copyable } from "../../parts/copying.js";
import { columns, pageHeader } from "../../parts/layout.js";
import { Region } from "../../parts/region.js";
import { notice } from "../../parts/states.js";
import { attempt } from "../../parts/toast.js";
import { openActivateDialog, openTrainDialog } from "./dialogs.js";
import {
  failureText,
  historyCard,
  isUnfinished,
  lastingFailures,
  NO_WORKER,
  progressCard,
  readJobs,
} from "./jobs.js";
import { METRICS, qualityCard } from "./quality.js";
import { versionsCard } from "./versions.js";

const BUSY_MILLISECONDS = 700;
const IDLE_MILLISECONDS = 5000;

export function modelsView({ api, collection, params, may, signal }) {
  const choice = { version: Number(params.get("version")), metric: params.get("metric") };
  const region = new Region(signal, render);
  const change = (request) => request.then(() => void region.load());
  const progress = progressCard(
    may.write && ((job) => attempt(() => change(api.delete(`jobs/${job.id}`)))),
  );
  let drawn = {};

  const choose = (chosen) => {
    rememberInAddress(chosen);
    Object.assign(choice, chosen);
    return region.load();
  };
  const on = {
    async inspect({ version }) {
      await choose({ version });
      const chart = region.node.querySelector(".card");
      chart?.setAttribute("tabindex", -1);
      chart?.focus({ preventScroll: true });
      if (chart?.getBoundingClientRect().top < 0) chart.scrollIntoView();
    },
    pin: ({ version, pinned }) =>
      attempt(() => change(api.patch(`models/${version}`, { pinned: !pinned }))),
    activate: (each) =>
      openActivateDialog(each, () => change(api.post(`models/${each.version}/activate`))),
  };

  const train = () => openTrainDialog(api, { onqueued: region.load });

  async function render(current) {
    // Jobs first: once one has succeeded, its version is sure to be in the list.
    const { jobs, trainings, workers } = await readJobs(api, current);
    const versions = await api.get("models", {}, current);
    current.throwIfAborted();
    const unfinished = jobs.filter(isUnfinished);
    progress.update(unfinished);
    region.loadAgainSoon(unfinished.length ? BUSY_MILLISECONDS : IDLE_MILLISECONDS);
    const finished = trainings.filter((job) => !isUnfinished(job));
    const standing = {
      workers,
      failures: lastingFailures(jobs),
      isTraining: unfinished.some(({ kind }) => kind === "train"),
    };
    const state = JSON.stringify([versions, finished, standing, choice]);
    if (state !== drawn.state) drawn = { state, node: overview(versions, finished, standing) };
    return drawn.node;
  }

  function whyNoModel({ workers, failures, isTraining }) {
    if (!workers || failures.length) return "The cause stands above.";
    if (isTraining) return "The first training is under way.";
    if (!collection.documents) return "Import some documents first.";
    return may.write ? "Choose Train to make one." : "A key that may write can train one.";
  }

  function overview(versions, finished, standing) {
    const { results, active } = versions;
    const numbered = (number) => results.find(({ version }) => version === number);
    const shown = numbered(choice.version) ?? numbered(active) ?? results[0];
    const metric = Object.hasOwn(METRICS, choice.metric) ? choice.metric : "recall_at_10";
    return el(
      "div.stack",
      !standing.workers &&
        el(
          "div.banner.trouble",
          el("p", NO_WORKER),
          copyable("linkwise worker", "Copy the command"),
        ),
      standing.failures.map((job) => el("p.banner", failureText(job))),
      versions.training_paused &&
        el(
          "p.banner",
          "Automatic training has been paused since the version was switched. It resumes when a training that you ask for succeeds.",
        ),
      shown && qualityCard(shown, metric, (chosen) => choose({ metric: chosen })),
      columns(
        shown
          ? versionsCard(versions, on, may.write)
          : notice(
              "No model yet",
              `${whyNoModel(standing)} Search and suggestions work from words and links meanwhile.`,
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
      may.write && button("Train", () => attempt(train), ".primary"),
    ),
    progress.node,
    region.node,
  );
}
