// Draws the queue, and gives it its keys.

import { el, fill, pause } from "../../core/dom.js";
import { count, number } from "../../core/format.js";
import { onKeys } from "../../core/shortcuts.js";
import { button } from "../../parts/controls.js";
import { card } from "../../parts/layout.js";
import { pairName } from "../../parts/ledger.js";
import { loaded } from "../../parts/region.js";
import { explain, failure, skeleton } from "../../parts/states.js";
import { scoreNote, suggestionScore } from "../../parts/suggestion.js";
import { pairSheet } from "./pair.js";
import { queueList } from "./queue-list.js";

const PASSING_MILLISECONDS = 80;
const DOUBLE_PRESS_MILLISECONDS = 400;

/** `whyEmpty(signal)` gives what to show when no pair is left. */
export function reviewDesk({ api, queue, mayReview, whyEmpty, signal }) {
  const { ledger } = queue;
  const actions = {
    a: () => decide("accept"),
    r: () => decide("reject"),
    j: () => queue.moveBy(1),
    k: () => queue.moveBy(-1),
    u: () => queue.undo(),
    e: () => sheet?.input.select(),
    h: () => sheet?.heading.focus(),
  };
  onKeys(actions, { signal, repeating: ["j", "k"] });
  const control = (key, label, kind, onclick = oncePerPress(actions[key])) =>
    button([label, el("kbd", { "aria-hidden": "true" }, key.toUpperCase())], onclick, kind, {
      "aria-keyshortcuts": key,
    });
  const verdicts = [control("a", "Accept", ".primary"), control("r", "Reject")];
  const skip = control("j", "Skip", "", actions.j);
  const undo = control("u", "Undo", ".quiet");

  const desk = el("div.desk", { onkeydown: acceptOnEnter });
  const [score, saving] = [el("div"), el("span.saving", { role: "status" })];
  const outcome = el("p.outcome", { role: "status" });
  const [tally, trouble, footnote] = [el("span.muted"), el("p.problem"), el("div")];
  const list = queueList(queue);
  let showing = new AbortController();
  let shown, sheet;

  function decide(verdict) {
    if (!queue.current || !mayReview) return;
    if (verdict === "reject") return ledger.give(queue.current, verdict);
    if (sheet.input.ariaInvalid === "true") return sheet.input.select();
    ledger.give(queue.current, verdict, sheet.link());
  }

  function acceptOnEnter(event) {
    if (event.key !== "Enter" || event.isComposing) return;
    if (![sheet?.input, sheet?.heading].includes(event.target)) return;
    event.preventDefault();
    decide("accept");
  }

  function show(pair, current) {
    const own = (sheet = pairSheet(pair));
    const completion = loaded(current, async (attempt) => {
      // Someone running down the queue needs no more of the pairs that they pass.
      await pause(PASSING_MILLISECONDS);
      try {
        await own.complete(api, ledger, attempt);
      } catch (error) {
        if (error.code !== "document_not_found") throw error;
        const remove = button("Remove from the queue", () => ledger.close(pair), ".small");
        return el("p.banner.line", "One of these pages has been deleted.", remove);
      }
    });
    return [completion, own.node];
  }

  function drawDesk() {
    const { current, problem, isExhausted } = queue;
    const subject = current ?? problem?.message ?? `${isExhausted} ${queue.ready}`;
    if (subject === shown) return;
    [shown, sheet] = [subject, null];
    showing.abort();
    showing = new AbortController();
    const until = AbortSignal.any([signal, showing.signal]);
    fill(score, current?.score !== undefined && suggestionScore(current.score, queue.calibrated));
    if (current) fill(desk, show(current, until));
    else if (problem)
      fill(
        desk,
        failure(problem, () => queue.lookAgain()),
      );
    else fill(desk, isExhausted ? whyEmpty(until) : skeleton());
    desk.scrollTop = 0;
  }

  function draw() {
    const { current, problem } = queue;
    const { steps, unsaved } = ledger;
    drawDesk();
    for (const each of verdicts) each.disabled = !current || !mayReview;
    skip.disabled = !current;
    undo.disabled = !steps.length;
    fill(outcome, steps.length > 0 && lastOutcome(steps.at(-1)));
    saving.classList.toggle("busy", unsaved > 0);
    fill(
      saving,
      unsaved
        ? `Saving ${count(unsaved, "verdict")}…`
        : steps.length > 0 && ledger.isSaved && "Saved",
    );
    const accepted = steps.filter((step) => step.verdict === "accept").length;
    fill(tally, `${number(accepted)} accepted · ${number(steps.length - accepted)} rejected`);
    fill(trouble, current && problem && `The next pairs did not load. ${explain(problem)[1]}`);
    fill(footnote, current && scoreNote(queue.calibrated));
    list.update();
  }

  queue.watch(draw, signal);
  return {
    desk: card(
      "Suggested link",
      el("div.line", saving, score),
      desk,
      el("div.verdicts", verdicts, skip, el("div.last", outcome, undo)),
    ),
    list: card("Queue", tally, list.node, trouble, footnote),
  };
}

/** The next pair takes the desk at once, and a double tap is not always reported as one. */
function oncePerPress(action) {
  let last = -Infinity;
  return ({ detail, timeStamp }) => {
    const isRepeat = detail > 1 || (detail === 1 && timeStamp - last < DOUBLE_PRESS_MILLISECONDS);
    last = timeStamp;
    if (!isRepeat) action();
  };
}

function lastOutcome({ pair, verdict }) {
  return [el("strong", verdict === "accept" ? "Accepted " : "Rejected "), pairName(pair)];
}
