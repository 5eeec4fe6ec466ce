// The collection's synonyms and imports, and the server's keys.

import { addressOf } from "../../core/address.js";
import { el } from "../../core/dom.js";
import { card, note, pageHeader } from "../../parts/layout.js";
import { readOnlyBanner } from "../../parts/states.js";
import { dropZone, importCommand, takingDrops } from "../importing/drop-zone.js";
import { keysCard } from "./keys.js";
import { synonymsCard } from "./synonyms.js";

export function settingsView(context) {
  const { may, collection } = context;
  const page = el(
    "div.page.narrow",
    pageHeader("Settings", "Keys belong to the server, and all else here to this collection."),
    !may.write && readOnlyBanner("change settings"),
    may.seeSearchSettings &&
      card(
        "Search",
        el("a.button.small", { href: addressOf("search-settings") }, "Search settings"),
        note(
          "Choose the language, the searchable fields and the boosts, and see what a change would do.",
        ),
      ),
    synonymsCard(context),
    keysCard(context),
    may.write && card("Import", null, dropZone(collection.name), importCommand(collection.name)),
  );
  return may.write ? takingDrops(page, collection.name) : page;
}
