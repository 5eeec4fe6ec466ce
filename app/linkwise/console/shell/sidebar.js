// The collection picker, the way to each view, and the console's own settings.

import { addressOf } from "../core/address.js";
import { el, fill } from "../core/dom.js";
import { count } from "../core/format.js";
import { onKeys } from "../core/shortcuts.js";
import { optionsOf } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { VIEWS } from "../views/index.js";
import { askForKey } from "./key-dialog.js";
import { showKeyboardHelp } from "./keyboard-help.js";
import { toggleTheme } from "./theme.js";

const SECTIONS = [...VIEWS].filter(([, view]) => !view.section);

export function createSidebar(main) {
  let section = "search";
  const go = (view, values) => (location.hash = addressOf(view, values));
  const picker = el("select", {
    id: "collection",
    onchange: () => go(VIEWS.has(section) ? section : "search", { collection: picker.value }),
  });
  const size = el("p.size");
  const collectionBox = el(
    "div.collection",
    { hidden: true },
    el("label.label", { for: "collection" }, "Collection"),
    picker,
    size,
  );
  const brand = el(
    "a.brand",
    el("img", { src: "console/logo.svg", alt: "" }),
    el("span", "Linkwise"),
  );
  const links = SECTIONS.map(([name, { label }]) =>
    el("a.item", { href: addressOf(name) }, icon(name), el("span", label)),
  );

  function update(collections, name, current) {
    section = current;
    const chosen = collections.find((each) => each.name === name);
    const options = optionsOf(
      collections.map((each) => [each.name, each.name]),
      name,
    );
    fill(picker, !chosen && el("option", { disabled: true, selected: true }, "Choose…"), options);
    fill(size, chosen && `${count(chosen.documents, "document")} · ${count(chosen.links, "link")}`);
    collectionBox.hidden = false;
    brand.href = addressOf("search");
    SECTIONS.forEach(([view], index) => {
      links[index].href = addressOf(view);
      links[index].ariaCurrent = view === section ? "page" : null;
    });
  }

  onKeys({
    ...Object.fromEntries(SECTIONS.map(([view], index) => [index + 1, () => go(view)])),
    "/": () =>
      document.getElementById("query") ? document.getElementById("query").select() : go("search"),
    "?": showKeyboardHelp,
  });

  const node = el(
    "header.sidebar",
    el("button.button.skip", { type: "button", onclick: () => main.focus() }, "Skip to content"),
    brand,
    collectionBox,
    el("nav", { "aria-label": "Views" }, links),
    el(
      "div.tools",
      tool("button", "key", "Key", { onclick: askForKey }),
      tool("button", "theme", "Light or dark", { onclick: toggleTheme }),
      tool("button", "keyboard", "Shortcuts", { onclick: showKeyboardHelp }),
      tool("a", "reference", "API reference", { href: "docs", target: "_blank" }),
    ),
  );
  return { node, update };
}

function tool(tag, name, label, properties) {
  const labelled = { "aria-label": label, title: label, ...properties };
  return el(`${tag}.item.${name}`, labelled, icon(name), el("span", label));
}
