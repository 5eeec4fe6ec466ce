// Asks before training and before changing version.

import { el } from "../../core/dom.js";
import { capitalised, modelName } from "../../core/format.js";
import { optionsOf } from "../../parts/controls.js";
import { openDialog } from "../../parts/dialog.js";
import { labelled } from "../../parts/form.js";

const MODEL_USES = {
  geld: "Vectors and variance",
  "adjenc-x": "Vectors and topics, from words and links",
  adjenc: "Vectors and topics, from words",
};

/** Starts from the active version's settings, so that what the form leaves out stays as it is. */
export async function openTrainDialog(api, { withTopics = false, onqueued } = {}) {
  const [{ results }, { components }] = await Promise.all([
    api.get("models"),
    api.get("openapi.json"),
  ]);
  const schema = components.schemas.TrainingSettings.properties;
  const settings = results.find((each) => each.active)?.settings ?? {
    models: { geld: {}, "adjenc-x": {} },
    language: schema.language.default,
  };
  if (withTopics && !settings.models.adjenc) settings.models["adjenc-x"] ??= {};
  const boxes = Object.keys(MODEL_USES).map((name) =>
    el("input", { type: "checkbox", value: name, checked: name in settings.models }),
  );
  const languages = schema.language.anyOf[0].enum.map((name) => [
    name,
    name === "auto" ? "Auto: recognise each document's" : capitalised(name),
  ]);
  const language = el("select", { name: "language" }, optionsOf(languages, settings.language));
  const choice = (box) =>
    el(
      "label.check",
      box,
      el("strong", modelName(box.value)),
      el("span.muted", MODEL_USES[box.value]),
    );

  openDialog({
    title: "Train a new version",
    content: [
      el(
        "p.muted",
        "Answers keep coming while it trains. Automatic training will then use the same choices.",
      ),
      el("fieldset", el("legend", "Models"), boxes.map(choice)),
      labelled("Language", language),
    ],
    submitLabel: "Start training",
    async submit() {
      const chosen = boxes
        .filter((box) => box.checked)
        .map(({ value }) => [value, settings.models[value] ?? {}]);
      if (!chosen.length) throw new Error("Choose at least one model");
      await api.post("train", {
        ...settings,
        models: Object.fromEntries(chosen),
        language: language.value,
      });
      onqueued?.();
    },
  });
}

export function openActivateDialog({ version }, submit) {
  openDialog({
    title: `Switch to version ${version}?`,
    content: el(
      "p.muted",
      "Only the models change: today's documents and links stay. Unfinished trainings are " +
        "cancelled, and automatic training pauses until a training that you ask for succeeds.",
    ),
    submitLabel: "Switch",
    submit,
  });
}
