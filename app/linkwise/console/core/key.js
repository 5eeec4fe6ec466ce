// The key: kept for the tab or, if asked, for the browser.

import { forThisBrowser, forThisTab } from "./storage.js";

export function currentKey() {
  return forThisTab.get("key") ?? forThisBrowser.get("key");
}

export function setKey(key, { remember = false } = {}) {
  forThisTab.set("key", remember ? null : key);
  forThisBrowser.set("key", remember ? key : null);
  dispatchEvent(new Event("keychange"));
}

/** With the key go the drafts, and the address, which names a collection and a page. */
export function forgetKey() {
  forThisTab.clear();
  history.replaceState(null, "", "#/");
  setKey(null);
}

/** `caller` is the reply of `/whoami`. */
export function abilitiesOf(caller) {
  return {
    review: caller.role !== "read",
    write: caller.role === "write",
    manageKeys: caller.manages_keys,
    seeAll: !caller.filter,
    seeSearchSettings: !caller.filter && !caller.fields,
  };
}

// Another tab has forgotten the key that this one was using.
addEventListener("storage", ({ key, newValue }) => {
  if (key === "linkwise.key" && newValue === null && !currentKey()) forgetKey();
});
