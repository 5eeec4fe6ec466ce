// A place to drop files on, and the dialog that follows their import.

import { serviceUrl } from "../../core/address.js";
import { ApiError, connect } from "../../core/api.js";
import { el, fill } from "../../core/dom.js";
import { count } from "../../core/format.js";
import { button } from "../../parts/controls.js";
import { copyable } from "../../parts/copying.js";
import { openDialog } from "../../parts/dialog.js";
import { note } from "../../parts/layout.js";
import { foldedList } from "../../parts/paged-list.js";
import { explain } from "../../parts/states.js";
import { dropped } from "./files.js";
import { upload } from "./upload.js";

const PATIENCE_SECONDS = 300;

export function dropZone(collection) {
  const chooser = el("input", {
    type: "file",
    multiple: true,
    hidden: true,
    onchange() {
      importFiles(collection, [...chooser.files]);
      chooser.value = "";
    },
  });
  return el(
    "div.drop-zone",
    el("strong", "Drop a zip, a folder or files here"),
    el("span.muted", "Markdown, HTML, text, CSV or JSON"),
    button("Choose files", () => chooser.click()),
    chooser,
  );
}

/** Makes all of `area` take drops, since a near miss would have the browser open the file. */
export function takingDrops(area, collection) {
  const hover = (isOver) => (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    area.classList.toggle("dropping", isOver);
    if (event.type === "drop") importFiles(collection, dropped(event.dataTransfer));
  };
  area.addEventListener("dragover", hover(true));
  area.addEventListener("dragleave", hover(false));
  area.addEventListener("drop", hover(false));
  return area;
}

export function importCommand(collection) {
  return [
    note(
      "The command also reads reStructuredText, PDF, Word, wikis' exports, and each site generator's own links.",
    ),
    copyable(
      `linkwise import ./docs --url ${serviceUrl()} --collection ${collection}`,
      "Copy the command",
    ),
  ];
}

async function importFiles(collection, given) {
  if (!given.length) return;
  const progress = el("progress", { "aria-label": "Importing" });
  const status = el(
    "div.stack",
    { role: "status" },
    el("p", "Importing. Keep this tab open."),
    progress,
  );
  const stay = (event) => event.preventDefault();
  openDialog({ title: `Import into ${collection}`, content: status });
  addEventListener("beforeunload", stay);
  try {
    const api = connect(collection, { seconds: PATIENCE_SECONDS });
    fill(status, summary(await upload(api, given, (share) => (progress.value = share))));
  } catch (error) {
    const cause = error instanceof ApiError ? explain(error).slice(0, 2).join(". ") : error.message;
    fill(
      status,
      el("p.problem", "The import stopped. ", cause),
      note("It is safe to import the same pages again."),
    );
  } finally {
    removeEventListener("beforeunload", stay);
  }
}

function summary({ stored, skipped, ignored }) {
  const lines = skipped.map(([path, reason]) => `${path}: ${reason}`);
  return [
    el("p", el("strong", `Imported ${count(stored, "document")}.`)),
    lines.length > 0 &&
      el(
        "div",
        el("p.problem", `Skipped ${count(lines.length, "file")}:`),
        foldedList(lines, 5, (line) => el("bdi", line)),
      ),
    ignored.length > 0 &&
      note(`Left out ${count(ignored.length, "file")} of other kinds, such as ${ignored[0]}.`),
  ];
}
