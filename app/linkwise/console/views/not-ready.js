// Why something that the worker makes is not there, and the next step towards it.

import { el } from "../core/dom.js";
import { button } from "../parts/controls.js";
import { copyable } from "../parts/copying.js";
import { modelsLink, notice } from "../parts/states.js";
import { attempt } from "../parts/toast.js";
import { openTrainDialog } from "./models/dialogs.js";
import {
  failureText,
  isUnfinished,
  jobName,
  jobState,
  lastingFailures,
  NO_WORKER,
  readJobs,
} from "./models/jobs.js";

const TITLES = {
  map: "There is no map yet",
  topics: "There are no topics yet",
  suggestions: "The list of missing links is not ready",
};

/** What `render` gives or, while `product` is lacking, the cause. */
export async function onceReady(context, product, render) {
  try {
    return await render(context);
  } catch (error) {
    if (!["model_not_ready", "map_not_ready"].includes(error.code)) throw error;
    context.again();
    return whyNotReady(context, product);
  }
}

export async function whyNotReady({ api, may, signal }, product) {
  const say = (...rest) => notice(TITLES[product], ...rest);
  if (!may.seeAll) return say("The worker has not made it. Ask whoever runs this server.");
  const { jobs, workers } = await readJobs(api, signal);
  const { active } = await api.get("models", {}, signal);
  const needsTraining = product === "topics" || (product === "map" && active === null);
  const kinds = needsTraining ? ["train"] : ["digest", "train", "activate"];
  const bearing = jobs.filter(({ kind }) => kinds.includes(kind));
  const awaited = bearing.findLast(isUnfinished);
  const [last] = bearing;
  const train = (label) => {
    const open = () => openTrainDialog(api, { withTopics: product === "topics" });
    return may.write ? button(label, () => attempt(open), ".primary") : modelsLink();
  };

  if (!workers && (awaited || !(product === "topics" && active))) {
    return say(NO_WORKER, el("div", copyable("linkwise worker", "Copy the command")));
  }
  if (awaited) return say(`${jobName(awaited)}: ${jobState(awaited)}`, modelsLink());
  // Each of the three is made from the index.
  const failed =
    last?.state === "failed" ? last : lastingFailures(jobs).find(({ kind }) => kind === "fold");
  if (failed)
    return say(failureText(failed), failed === last ? train("Train again") : modelsLink());
  if (product === "topics" && active) {
    return say(
      `Version ${active} has GELD alone, and topics come from AdjEnc.`,
      train("Train with topics"),
    );
  }
  if (active === null) return say("No model has been trained on this collection.", train("Train"));
  const cause =
    last?.state === "cancelled" ? "Its job was cancelled." : "The worker has not started on it.";
  return say(`${cause} It is made after each training.`, train("Train"));
}
