// The API key: kept for the tab or, if asked, for the browser.

import { forThisBrowser, forThisTab } from "./storage.js";

export function currentKey() {
  return forThisTab.get("key") ?? forThisBrowser.get("key");
}

export function setKey(key, { remember = false } = {}) {
  forThisTab.set("key", remember ? null : key);
  forThisBrowser.set("key", remember ? key : null);
  dispatchEvent(new Event("keychange"));
}
