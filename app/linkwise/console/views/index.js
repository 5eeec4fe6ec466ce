// Every view, by its name in the address. One with a `section` is reached through that one. The
// sidebar leaves out a view whose `needs` are not among the key's abilities.

import { auditView } from "./audit/view.js";
import { documentView } from "./document/view.js";
import { draftView } from "./draft/view.js";
import { mapView } from "./map/view.js";
import { modelsView } from "./models/view.js";
import { reviewView } from "./review/view.js";
import { searchView } from "./search/view.js";
import { searchSettingsView } from "./search-settings/view.js";
import { searchesView } from "./searches/view.js";
import { settingsView } from "./settings/view.js";
import { topicsView, topicView } from "./topics.js";

export const VIEWS = new Map([
  ["search", { label: "Search", render: searchView }],
  ["document", { label: "Document", render: documentView, section: "search" }],
  ["review", { label: "Review", render: reviewView }],
  ["audit", { label: "Audit", render: auditView }],
  ["draft", { label: "Draft", render: draftView }],
  ["map", { label: "Map", render: mapView }],
  ["topics", { label: "Topics", render: topicsView, needs: "seeAll" }],
  ["topic", { label: "Topic", render: topicView, section: "topics" }],
  ["models", { label: "Models", render: modelsView, needs: "seeAll", suitsEmpty: true }],
  ["searches", { label: "Searches", render: searchesView, needs: "write" }],
  [
    "search-settings",
    { label: "Search settings", render: searchSettingsView, section: "settings", suitsEmpty: true },
  ],
  ["settings", { label: "Settings", render: settingsView, needs: "seeAll", suitsEmpty: true }],
]);
