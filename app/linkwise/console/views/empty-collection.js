// What to do with a collection that has no documents.

import { el } from "../core/dom.js";
import { notice } from "../parts/states.js";

export function emptyCollection(name) {
  const server = new URL(".", location.href).href;
  const node = notice(
    "This collection is empty",
    "Import a folder of Markdown or HTML, or a CSV or JSON file. This page goes on by itself " +
      "when the first documents arrive.",
  );
  node.append(
    el("pre", `linkwise import ./docs --url ${server.slice(0, -1)} --collection ${name}`),
    el("p", "To try Linkwise on ready-made data instead, run ", el("code", "linkwise demo"), "."),
  );
  return node;
}
