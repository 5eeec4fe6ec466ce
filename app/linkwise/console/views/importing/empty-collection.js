// What to do with a collection that has no documents, or does not exist.

import { el } from "../../core/dom.js";
import { notice } from "../../parts/states.js";
import { dropZone, importCommand, takingDrops } from "./drop-zone.js";

export function emptyCollection(name, { exists, may, caller }) {
  const isWithinReach = /^[\w-]{1,64}$/.test(name) && (caller.collections?.includes(name) ?? true);
  const mayImport = may.write && isWithinReach;
  const node = exists
    ? notice(
        "This collection is empty",
        "This page goes on by itself when the first documents arrive.",
      )
    : notice(
        "There is no such collection",
        `${caller.collections ? "Your key opens" : "This server has"} no collection named “${name}”. Choose another in the menu${mayImport ? ", or import to make it" : ""}.`,
      );
  if (!mayImport) return node;
  node.classList.add("empty");
  node.append(
    dropZone(name),
    ...importCommand(name),
    el(
      "p.note",
      "To try Linkwise on ready-made data instead, run ",
      el("code", "linkwise demo"),
      ".",
    ),
  );
  return takingDrops(node, name);
}
