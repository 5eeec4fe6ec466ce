// Shows the view that the address names.

import { addressOf, currentAddress, rememberInAddress } from "./core/address.js";
import { connect } from "./core/api.js";
import { el } from "./core/dom.js";
import { abilitiesOf } from "./core/key.js";
import { currentPlace, leavePlace, returnToPlace } from "./core/place.js";
import { leaveFieldsOnEscape } from "./core/shortcuts.js";
import { ledgerOf } from "./parts/ledger.js";
import { Region } from "./parts/region.js";
import { homeLink, notice } from "./parts/states.js";
import { askForKey } from "./shell/key-dialog.js";
import { createSidebar } from "./shell/sidebar.js";
import { emptyCollection } from "./views/importing/empty-collection.js";
import { VIEWS } from "./views/index.js";

const RECOUNT_MILLISECONDS = 5000;

const main = el("main", { tabindex: -1 });
const sidebar = createSidebar(main);
let visit = new AbortController();
let place = {};

function show() {
  leavePlace(place);
  place = currentPlace();
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const region = new Region(signal, (attempt) => renderView(attempt, region), {
    isWholeView: true,
  });
  main.replaceChildren(region.node);
  returnToPlace(place, region.node, signal);
  region.load().then(() => {
    const { activeElement } = document;
    if (signal.aborted || activeElement.closest("dialog, #collection, .view")) return;
    const first = !place.left && main.querySelector("[data-first-focus]");
    (first || main).focus({ preventScroll: true });
  });
}

async function renderView(signal, region) {
  const { collections, caller } = await survey(signal);
  if (!currentAddress().params.has("collection")) {
    rememberInAddress({ collection: firstWorthShowing(collections, caller) });
  }
  const { view: name, params } = currentAddress();
  const view = VIEWS.get(name);
  const chosen = params.get("collection");
  const collection = collections.find((each) => each.name === chosen);
  const may = abilitiesOf(caller);
  sidebar.show({ collections, chosen, caller, section: view?.section ?? name });
  const setTitle = (title) => (document.title = `${title} · Linkwise`);
  setTitle(view?.label ?? "Not found");
  if (!view) {
    return notice("There is no such page", "Check the address, or start over.", homeLink());
  }
  const again = () => region.loadAgainSoon();
  const context = { api: connect(chosen), collection, params, place, may, signal, setTitle, again };
  if (collection?.documents || (collection && view.suitsEmpty)) {
    keepCounting(chosen, signal);
    return view.render(context);
  }
  followFirstImport(collections, chosen, name);
  again();
  return emptyCollection(chosen, { exists: Boolean(collection), may, caller });
}

async function survey(signal) {
  try {
    const [{ results }, caller] = await Promise.all(
      ["collections", "whoami"].map((route) => connect().get(route, {}, signal)),
    );
    return { collections: results, caller };
  } catch (error) {
    if (error.status === 401) {
      sidebar.clear();
      askForKey();
    }
    throw error;
  }
}

const filledAmong = (collections) =>
  collections.filter((each) => each.documents).map((each) => each.name);

function firstWorthShowing(collections, caller) {
  const filled = filledAmong(collections);
  if (filled.includes("default")) return "default";
  return filled[0] ?? caller.collections?.[0] ?? "default";
}

/** Whoever waits at an empty collection wants the one that the documents arrive in. */
function followFirstImport(collections, chosen, view) {
  const filled = filledAmong(collections);
  place.filled ??= filled;
  const arrived = filled.find((name) => name !== chosen && !place.filled.includes(name));
  if (arrived) location.replace(addressOf(view, { collection: arrived }));
}

function keepCounting(collection, signal) {
  async function recount() {
    if (document.hidden) return;
    // The view reports an outage when it matters.
    const reply = await connect()
      .get("collections", {}, signal)
      .catch(() => null);
    if (reply) sidebar.show({ collections: reply.results });
  }
  const timer = setInterval(recount, RECOUNT_MILLISECONDS);
  signal.addEventListener("abort", () => clearInterval(timer));
  const ledger = ledgerOf(collection);
  ledger.addEventListener("answered", () => ledger.unsaved || recount(), { signal });
}

document.body.prepend(sidebar.node, main);
leaveFieldsOnEscape(main);
addEventListener("hashchange", show);
addEventListener("keychange", () => {
  document.title = "Linkwise";
  sidebar.clear();
  show();
});
show();
