// Shows the view that the address names.

import { currentAddress, rememberInAddress } from "./core/address.js";
import { connect } from "./core/api.js";
import { el } from "./core/dom.js";
import { Region } from "./parts/region.js";
import { homeLink, notice } from "./parts/states.js";
import { askForKey } from "./shell/key-dialog.js";
import { createSidebar } from "./shell/sidebar.js";
import { emptyCollection } from "./views/empty-collection.js";
import { VIEWS } from "./views/index.js";

const main = el("main", { tabindex: -1 });
const sidebar = createSidebar(main);
let visit = new AbortController();

function show() {
  visit.abort();
  visit = new AbortController();
  const region = new Region(visit.signal, (signal) => renderView(signal, region), "view");
  main.replaceChildren(region.node);
  scrollTo(0, 0);
  region.load().then(() => {
    if (document.querySelector("dialog[open]") || document.activeElement.id === "collection")
      return;
    (main.querySelector("[data-first-focus]") ?? main).focus({ preventScroll: true });
  });
}

async function renderView(signal, region) {
  const collections = await listCollections(signal);
  if (!currentAddress().params.has("collection")) {
    rememberInAddress({ collection: firstWorthShowing(collections) });
  }
  const { view: name, params } = currentAddress();
  const view = VIEWS.get(name);
  const collection = collections.find((each) => each.name === params.get("collection"));
  sidebar.update(collections, params.get("collection"), view?.section ?? name);
  const setTitle = (title) => (document.title = `${title} · Linkwise`);
  setTitle(view?.label ?? "Not found");
  if (!view)
    return notice("There is no such page", "Check the address, or start over.", homeLink());
  if (!collection) {
    return notice(
      "There is no such collection",
      `This server has no collection named “${params.get("collection")}”. Choose another in the menu.`,
    );
  }
  if (!collection.documents && name !== "models") {
    region.loadAgainSoon();
    return emptyCollection(collection.name);
  }
  return view.render({ api: connect(collection.name), collection, params, signal, setTitle });
}

async function listCollections(signal) {
  try {
    return (await connect().get("collections", {}, signal)).results;
  } catch (error) {
    if (error.status === 401) askForKey();
    throw error;
  }
}

function firstWorthShowing(collections) {
  const filled = collections.filter((each) => each.documents).map((each) => each.name);
  return filled.includes("default") ? "default" : (filled[0] ?? "default");
}

document.body.append(sidebar.node, main);
addEventListener("hashchange", show);
addEventListener("keychange", show);
show();
