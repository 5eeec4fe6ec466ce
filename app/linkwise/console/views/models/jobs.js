// Jobs: the unfinished ones with their progress, and the latest trainings.

import { el } from "../../core/dom.js";
import { capitalised, dateAndTime, duration, percent } from "../../core/format.js";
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
const LONG_WAIT_MILLISECONDS = 15_000;

export const isUnfinished = (job) => job.state === "queued" || job.state === "running";
const nameOf = (job) => KINDS[job.kind] ?? job.kind;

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
    const isWorking = jobs.some((job) => job.state === "running");
    for (const job of jobs.toReversed()) {
      if (!rows.has(job.id)) rows.set(job.id, progressRow(job, cancel, list));
      rows.get(job.id).update(job, isWorking);
    }
    node.hidden = !jobs.length;
  }

  update([]);
  return { node, update };
}

function progressRow(first, cancel, list) {
  const seen = Date.now();
  const [status, remark] = [el("span.muted"), note()];
  const progress = el("progress", { "aria-label": nameOf(first) });
  const stop = button("Cancel", () => cancel(first), ".small");
  const node = el(
    "li.job",
    el("div.line", el("strong", nameOf(first)), status, stop),
    progress,
    remark,
  );
  list.append(node);

  function update({ state, stage, progress: done, error }, isWorking) {
    const isStuck = !isWorking && Date.now() - seen > LONG_WAIT_MILLISECONDS;
    status.textContent =
      state === "queued"
        ? "Waiting for a worker"
        : `${capitalised(stage ?? "starting")} · ${percent(done)}`;
    progress.value = done;
    remark.textContent = error
      ? `Trying again. The last attempt failed: ${error}`
      : isStuck
        ? "No worker has taken it. Run “linkwise worker”, or serve without --no-worker."
        : "";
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
            job.kind === "train" && job.automatic ? "Automatic training" : nameOf(job),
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
