// Sends files to `POST /documents`, which reads their markup and resolves their links.

import { ApiError } from "../../core/api.js";
import { filesAmong } from "./files.js";

const FORMATS = {
  md: "markdown",
  markdown: "markdown",
  mdx: "markdown",
  html: "html",
  htm: "html",
  xhtml: "html",
  txt: "text",
};
const NDJSON = "application/x-ndjson";
const MEDIA_TYPES = {
  csv: "text/csv",
  tsv: "text/csv",
  json: "application/json",
  jsonl: NDJSON,
  ndjson: NDJSON,
};
const MOST_MEGABYTES = 200;
const BATCH_CHARACTERS = 4_000_000;

const extensionOf = (path) => path.toLowerCase().match(/\.(\w+)$/)?.[1];
const isPage = ({ path }) => Object.hasOwn(FORMATS, extensionOf(path));
const isTable = ({ path }) => Object.hasOwn(MEDIA_TYPES, extensionOf(path));
const isAboutTheFile = (error) =>
  !(error instanceof ApiError) || [413, 415, 422].includes(error.status);

/** Gives how many documents were `stored`, the `[path, reason]` of each file `skipped`, and those `ignored`. */
export async function upload(api, given, onprogress) {
  const report = { stored: 0, skipped: [], ignored: [] };
  const skip = (path, reason) => report.skipped.push([path, reason]);
  const files = await filesAmong(given, skip);
  const pages = files.filter(isPage);
  // Data among pages is a site's package.json, or a note's attachment.
  const tables = files.filter((file) => isTable(file) && (file.wasNamed || !pages.length));
  const wanted = new Set([...pages, ...tables]);
  report.ignored = files.filter((file) => !wanted.has(file)).map(({ path }) => path);
  if ([...wanted].reduce((sum, { size }) => sum + size, 0) > MOST_MEGABYTES * 2 ** 20) {
    throw new Error(
      `The console imports up to ${MOST_MEGABYTES} MB at once. For more, use linkwise import.`,
    );
  }

  async function orSkip(file, action) {
    try {
      await action();
    } catch (error) {
      if (!isAboutTheFile(error)) throw error;
      skip(file.path, error.message);
    }
  }

  const documents = [];
  for (const page of pages) await orSkip(page, async () => documents.push(await documentOf(page)));
  const batches = inBatches(documents);
  // A link without an extension finds only a page that is there, so earlier batches go again.
  const rounds = [...batches, ...batches.slice(0, -1)];
  let done = 0;
  const advance = () => onprogress(++done / (rounds.length + tables.length));
  for (const batch of rounds) {
    await sendLeavingOutBadRows(api, batch, skip);
    advance();
  }
  report.stored = batches.flat().length;
  for (const table of tables) {
    await orSkip(table, async () => {
      const body = new Blob([await table.read()], { type: MEDIA_TYPES[extensionOf(table.path)] });
      const { created, updated, unchanged } = await api.post("documents", body);
      report.stored += created + updated + unchanged;
    });
    advance();
  }
  return report;
}

async function documentOf({ path, read }) {
  const bytes = await (await read()).arrayBuffer();
  let text;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error("it is not UTF-8; linkwise import reads other encodings");
  }
  const format = FORMATS[extensionOf(path)];
  const title = format === "text" ? path.replace(/^.*\/|\.\w+$/g, "") : undefined;
  return { id: path.normalize(), title, text, format };
}

function inBatches(documents) {
  const batches = [];
  let room = 0;
  for (const document of documents) {
    if (document.text.length >= room) {
      batches.push([]);
      room = BATCH_CHARACTERS;
    }
    batches.at(-1).push(document);
    room -= document.text.length;
  }
  return batches;
}

/** A request stores all its rows or none, and names the first bad one. */
async function sendLeavingOutBadRows(api, batch, skip) {
  while (batch.length) {
    try {
      return await api.post("documents", batch);
    } catch (error) {
      const [, row, reason] = error.message.match(/^row (\d+): (.*)/s) ?? [];
      if (!row) throw error;
      skip(batch.splice(row - 1, 1)[0].id, reason);
    }
  }
}
