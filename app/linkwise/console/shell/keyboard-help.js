// The list of shortcuts.

import { el } from "../core/dom.js";
import { openDialog } from "../parts/dialog.js";

const SHORTCUTS = {
  Anywhere: [
    [["/"], "Search"],
    [["1", "…", "9"], "Go to a view"],
    [["Esc"], "Leave a field, so that these keys work"],
    [["?"], "Show this list"],
  ],
  Review: [
    [["A"], "Accept the link"],
    [["R"], "Reject it"],
    [["E"], "Change its words; Enter accepts"],
    [["H"], "Change its heading; Enter accepts"],
    [["J", "K"], "Next, previous"],
    [["U"], "Undo"],
  ],
  Map: [
    [["←", "↑", "↓", "→"], "Move"],
    [["+", "−", "0"], "Zoom in, out, to fit"],
    [["Enter", "Esc"], "Select the central document, or none"],
  ],
};

export function showKeyboardHelp() {
  const row = ([keys, action]) => [
    el(
      "dt",
      keys.map((key) => el(key === "…" ? "span" : "kbd", key)),
    ),
    el("dd", action),
  ];
  const content = Object.entries(SHORTCUTS).map(([place, rows]) =>
    el("section", el("h3.label", place), el("dl.shortcuts", rows.map(row))),
  );
  openDialog({ title: "Keyboard", content });
}
