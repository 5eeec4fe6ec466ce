// The collection picker, the way to each view, and the console's own settings.

import { addressOf } from "../core/address.js";
import { el, fill } from "../core/dom.js";
import { count } from "../core/format.js";
import { abilitiesOf } from "../core/key.js";
import { onKeys } from "../core/shortcuts.js";
import { optionsOf } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { VIEWS } from "../views/index.js";
import { callerName, ROLES } from "./caller.js";
import { askForKey } from "./key-dialog.js";
import { showKeyboardHelp } from "./keyboard-help.js";
import { toggleTheme } from "./theme.js";

const SECTIONS = [...VIEWS].filter(([, view]) => !view.section);
const NOTHING = { collections: [], chosen: null, caller: null, section: null };

export function createSidebar(main) {
  let state = NOTHING;
  let listed;
  const go = (view, values) => (location.hash = addressOf(view, values));
  const picker = el("select", {
    id: "collection",
    onchange: () =>
      go(VIEWS.has(state.section) ? state.section : "search", { collection: picker.value }),
  });
  const size = el("p.size");
  const collectionBox = el(
    "div.collection",
    el("label.label", { for: "collection" }, "Collection"),
    picker,
    size,
  );
  const brand = el(
    "a.brand",
    el("img", { src: "console/logo.svg", alt: "" }),
    el("span", "Linkwise"),
  );
  const links = SECTIONS.map(([name, { label }]) => el("a.item", icon(name), el("span", label)));
  const who = el("span.who");
  const key = el(
    "button.item.key",
    { title: "Key", onclick: () => askForKey(state.caller) },
    icon("key"),
    who,
  );

  /** Changes any of `collections`, the `chosen` one's name, the `caller` and the view's `section`. */
  function show(changes) {
    state = { ...state, ...changes };
    const { collections, chosen, caller, section } = state;
    const names = collections.map(({ name }) => name);
    // Filling the picker again would close its menu.
    if (listed !== String([chosen, ...names])) {
      const prompt =
        !names.includes(chosen) && el("option", { disabled: true, selected: true }, "Choose…");
      fill(
        picker,
        prompt,
        optionsOf(
          names.map((name) => [name, name]),
          chosen,
        ),
      );
    }
    listed = String([chosen, ...names]);
    const own = collections.find(({ name }) => name === chosen);
    fill(size, own && `${count(own.documents, "document")} · ${count(own.links, "link")}`);
    collectionBox.hidden = !caller;
    const whose = caller ? `${callerName(caller)}${ROLES[caller.role]}` : "Key";
    if (who.textContent !== whose) {
      fill(who, caller ? [el("bdi", callerName(caller)), el("small", ROLES[caller.role])] : whose);
    }
    brand.href = addressOf("search");
    SECTIONS.forEach(([view, { needs }], index) => {
      links[index].href = addressOf(view);
      links[index].ariaCurrent = view === section ? "page" : null;
      links[index].hidden = Boolean(needs && caller && !abilitiesOf(caller)[needs]);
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
      key,
      tool("button", "theme", "Light or dark", { onclick: toggleTheme }),
      tool("button", "keyboard", "Shortcuts", { onclick: showKeyboardHelp }),
      tool("a", "reference", "API reference", { href: "docs", target: "_blank" }),
    ),
  );
  show(NOTHING);
  return { node, show, clear: () => show(NOTHING) };
}

function tool(tag, name, label, properties) {
  return el(`${tag}.item.${name}`, { title: label, ...properties }, icon(name), el("span", label));
}
