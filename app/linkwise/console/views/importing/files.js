// From what was dropped or chosen to the files in it, each as `{path, size, read()}`.

import { filesInZip } from "./zip.js";

const isHidden = (name) => /^(\.|__MACOSX$|node_modules$)/.test(name);
const asFile = (file, path = file.name) => ({ path, size: file.size, read: async () => file });

/** Must be called during the drop event: afterwards the browser withholds its items. */
export function dropped({ items }) {
  return [...items]
    .filter(({ kind }) => kind === "file")
    .map((item) =>
      item.webkitGetAsEntry()?.isDirectory ? item.webkitGetAsEntry() : item.getAsFile(),
    );
}

/** As with `linkwise import`, a lone folder or zip is the root that paths start from. */
export async function filesAmong(given, skip) {
  const files = [];
  for (const each of given) {
    try {
      const isZip = /\.zip$/i.test(each.name) && !each.isDirectory;
      if (!isZip && !each.isDirectory) {
        files.push({ ...asFile(each), wasNamed: true });
        continue;
      }
      const inside = isZip ? unwrapped(await filesInZip(each)) : await filesInFolder(each);
      const folder = given.length > 1 ? `${each.name.replace(/\.zip$/i, "")}/` : "";
      for (const file of inside) files.push({ ...file, path: folder + file.path });
    } catch (error) {
      skip(each.name, error instanceof RangeError ? "its zip data is damaged" : error.message);
    }
  }
  return files;
}

function unwrapped(all) {
  const files = all.filter(({ path }) => !path.split("/").some(isHidden));
  const top = files[0]?.path.match(/^[^/]*\//)?.[0];
  if (!top || !files.every(({ path }) => path.startsWith(top))) return files;
  return files.map((file) => ({ ...file, path: file.path.slice(top.length) }));
}

async function filesInFolder(folder, prefix = "") {
  const files = [];
  const reader = folder.createReader();
  const some = () => new Promise((...settle) => reader.readEntries(...settle));
  for (let entries = await some(); entries.length; entries = await some()) {
    for (const entry of entries.filter(({ name }) => !isHidden(name))) {
      const path = prefix + entry.name;
      if (entry.isDirectory) files.push(await filesInFolder(entry, `${path}/`));
      else files.push(asFile(await new Promise((...settle) => entry.file(...settle)), path));
    }
  }
  return files.flat();
}
