// Jobs: the unfinished ones with their progress, and the latest trainings.

import { el } from "../../core/dom.js";
import { capitalised, dateAndTime, duration, percent, withFullStop } from "../../core/format.js";
import { button } from "../../parts/controls.js";
import { badge, card, note } from "../../parts/layout.js";

const KINDS = {
  train: "Training",
  activate: "Switching version",
  fold: "Indexing recent changes",
  digest: "Drawing the map and finding missing links",
  encode: "Encoding sentences",
};
const TONES = { succeeded: "good", failed: "bad", cancelled: "plain" };
const WAITS = {
  worker: "Waiting, with no worker running",
  turn: "Waiting its turn: the worker is busy with an earlier job, perhaps of another collection",
  retry: "Waiting to try again",
};
const LATEST_TRAININGS = 8;
export const NO_WORKER =
  "No worker is running. Start one, or run “linkwise serve” without --no-worker.";

export const isUnfinished = (job) => job.state === "queued" || job.state === "running";
export const jobName = (job) => KINDS[job.kind] ?? job.kind;

/** The latest job of each kind, if it has failed. `jobs` are newest first. */
export const lastingFailures = (jobs) =>
  [...Map.groupBy(jobs, (job) => job.kind).values()]
    .map((alike) => alike.find((job) => job.state !== "cancelled"))
    .filter((job) => job?.state === "failed");

export function failureText(job) {
  const isRepeated = job.automatic && job.kind !== "activate";
  const advice = isRepeated
    ? "Remove the cause. The worker tries again by itself, within an hour."
    : "Remove the cause, and start it again.";
  return `${jobName(job)} failed: ${withFullStop(job.error)} ${advice}`;
}

export function jobState({ state, waiting_for, stalled, stage, progress }) {
  if (state === "queued") return WAITS[waiting_for];
  if (stalled) return `Stopped at ${percent(progress)}: its worker has gone silent`;
  return `${capitalised(stage ?? "starting")} · ${percent(progress)}`;
}

/** The latest `jobs`, newest first; those of them that are `trainings`; and how many `workers` live. */
export async function readJobs(api, signal) {
  const [latest, { results: trainings }] = await Promise.all([
    api.get("jobs", { kind: "all", limit: 50 }, signal),
    // A long training can be older than all the latest jobs.
    api.get("jobs", { limit: LATEST_TRAININGS }, signal),
  ]);
  const byId = new Map([...latest.results, ...trainings].map((job) => [job.id, job]));
  return {
    jobs: [...byId.values()].sort((a, b) => b.id - a.id),
    trainings,
    workers: latest.workers,
  };
}

/** Progress is updated in place: redrawing a button every second would swallow clicks on it. */
export function progressCard(cancel) {
  const rows = new Map();
  const list = el("ol.rows");
  const node = card("In progress", null, list);

  function update(jobs) {
    for (const [id, row] of rows) {
      if (jobs.some((job) => job.id === id)) continue;
      row.node.remove();
      rows.delete(id);
    }
    for (const job of jobs.toReversed()) {
      if (!rows.has(job.id)) rows.set(job.id, progressRow(job, cancel, list));
      rows.get(job.id).update(job);
    }
    node.hidden = !jobs.length;
  }

  update([]);
  return { node, update };
}

function progressRow(first, cancel, list) {
  const [status, remark] = [el("span.muted"), el("p.problem")];
  const progress = el("progress", { "aria-label": jobName(first) });
  const stop = cancel && button("Cancel", () => cancel(first), ".small");
  const node = el(
    "li.job",
    el("div.line", el("strong", jobName(first)), status, stop),
    progress,
    remark,
  );
  list.append(node);

  function update(job) {
    status.textContent = jobState(job);
    progress.value = job.progress;
    remark.textContent = [
      job.error && `The last attempt failed: ${job.error}`,
      job.stalled && "A worker takes it over once its lease has run out.",
    ]
      .filter(Boolean)
      .join(" ");
  }

  return { node, update };
}

export function historyCard(jobs) {
  const row = (job) =>
    el(
      "li",
      el(
        "div.line",
        el(
          "div.name",
          el(
            "span",
            job.kind === "train" && job.automatic ? "Automatic training" : jobName(job),
            job.version && ` · version ${job.version}`,
          ),
          el(
            "span.note",
            dateAndTime(job.finished_at),
            job.started_at && ` · ${duration(job.started_at, job.finished_at)}`,
          ),
        ),
        badge(capitalised(job.state), TONES[job.state]),
      ),
      job.error && el(job.state === "failed" ? "p.problem" : "p.note", job.error),
    );
  return card(
    "History",
    null,
    jobs.length ? el("ol.rows", jobs.map(row)) : note("No training has finished yet."),
  );
}
