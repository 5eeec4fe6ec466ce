// Draws the queue, and gives it its keys.

import { el, fill } from "../../core/dom.js";
import { number } from "../../core/format.js";
import { onKeys } from "../../core/shortcuts.js";
import { button } from "../../parts/controls.js";
import { titleOf } from "../../parts/documents.js";
import { icon } from "../../parts/icons.js";
import { card } from "../../parts/layout.js";
import { Region } from "../../parts/region.js";
import { notice, skeleton } from "../../parts/states.js";
import { scoreNote, suggestionScore } from "../../parts/suggestion.js";
import { pairEvidence, pairHeading } from "./pair.js";
import { queueList } from "./queue-list.js";

const PASSING_MILLISECONDS = 80;

export function reviewDesk(api, queue, calibrated, signal) {
  const actions = {
    a: () => queue.decide("accept"),
    r: () => queue.decide("reject"),
    j: () => queue.moveTo(queue.position + 1),
    k: () => queue.moveTo(queue.position - 1),
    u: () => queue.undo(),
  };
  onKeys(actions, { signal, repeating: ["j", "k"] });
  const control = (key, label, kind) =>
    button([label, el("kbd", { "aria-hidden": "true" }, key.toUpperCase())], actions[key], kind, {
      "aria-keyshortcuts": key,
    });
  const verdicts = [
    control("a", "Accept", ".primary"),
    control("r", "Reject"),
    control("j", "Skip"),
  ];
  const undo = control("u", "Undo", ".quiet.apart");

  const score = el("div");
  const heading = el("div", { "aria-live": "polite" });
  const evidence = new Region(signal, loadEvidence, "evidence");
  const outcome = el("p.outcome", { role: "status" });
  const tally = el("span.muted");
  const list = queueList(queue, calibrated);
  let shown = null;

  async function loadEvidence(current) {
    // Someone running down the queue needs no evidence for the pairs that they pass.
    await new Promise((resolve) => setTimeout(resolve, PASSING_MILLISECONDS));
    current.throwIfAborted();
    return queue.current && pairEvidence(api, queue.current, current);
  }

  function draw() {
    const { current, history } = queue;
    if (current !== shown) {
      shown = current;
      fill(score, current && suggestionScore(current.score, calibrated));
      // The last pair's evidence must never stand under the next pair's names.
      fill(evidence.node, current && skeleton());
      evidence.load();
      if (current) fill(heading, pairHeading(current));
    }
    if (!current) fill(heading, queue.hasMore ? skeleton() : finished());
    for (const each of verdicts) each.disabled = !current;
    undo.disabled = !history.length;
    fill(outcome, history.length > 0 && lastOutcome(history.at(-1)));
    const accepted = history.filter((step) => step.verdict === "accept").length;
    fill(tally, `${number(accepted)} accepted · ${number(history.length - accepted)} rejected`);
    list.update();
  }

  queue.onchange = draw;
  draw();
  return [
    card(
      "Suggested link",
      score,
      el("div.desk", heading, evidence.node),
      el("div.verdicts", verdicts, outcome, undo),
    ),
    card("Queue", tally, list.node, scoreNote(calibrated)),
  ];
}

function lastOutcome({ item, verdict }) {
  return [
    el("strong", verdict === "accept" ? "Accepted " : "Rejected "),
    el("bdi", titleOf(item.source, item.source_title)),
    icon("arrow"),
    el("bdi", titleOf(item.target, item.target_title)),
  ];
}

function finished() {
  return notice(
    "Nothing left to review",
    "New suggestions come as documents change and after each training.",
  );
}
