// The collection's synonyms and imports, and the server's keys.

import { el } from "../../core/dom.js";
import { card, pageHeader } from "../../parts/layout.js";
import { readOnlyBanner } from "../../parts/states.js";
import { dropZone, importCommand, takingDrops } from "../importing/drop-zone.js";
import { keysCard } from "./keys.js";
import { synonymsCard } from "./synonyms.js";

export function settingsView(context) {
  const { may, collection } = context;
  const page = el(
    "div.page.narrow",
    pageHeader(
      "Settings",
      "Synonyms and imports belong to this collection, and keys to the server.",
    ),
    !may.write && readOnlyBanner("change settings"),
    synonymsCard(context),
    keysCard(context),
    may.write && card("Import", null, dropZone(collection.name), importCommand(collection.name)),
  );
  return may.write ? takingDrops(page, collection.name) : page;
}
