// Line icons, each one path on a 20 by 20 grid.

import { svg } from "../core/dom.js";

const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  search: `${circle(9, 9, 5.5)}M13 13l4 4`,
  searches: "M3.5 4h13v9h-7.5l-3.5 3.5v-3.5h-2zM7 7.2h6M7 9.8h3.5",
  review: "M3 5.5l1.5 1.5 3-3M3 13.5l1.5 1.5 3-3M11 6h6M11 14h6",
  audit: "M10 3l7.5 13.5h-15zM10 8.5v3.5M10 14.3v.1",
  settings: `M3 6h7M14 6h3M3 14h3M10 14h7${circle(12, 6, 2)}${circle(8, 14, 2)}`,
  external: "M8.5 4.5h-4v11h11v-4M11.5 3.5h5v5M16.5 3.5l-7 7",
  copy: "M7.5 7.5h9v9h-9zM12.5 4.5v-1h-9v9h1",
  draft: "M3.5 16.5l.8-3.6 9.2-9.2 2.8 2.8-9.2 9.2zM11.5 5.7l2.8 2.8",
  map: `${circle(5, 6, 2)}${circle(15, 5, 2)}${circle(11, 15, 2)}M7 5.8l6-.6M6.2 7.8l3.7 5.4`,
  topics: "M3.5 3.5h5v5h-5zM11.5 3.5h5v5h-5zM3.5 11.5h5v5h-5zM11.5 11.5h5v5h-5z",
  models: "M3.5 3v14M6.5 5.5h10M6.5 10h7M6.5 14.5h4",
  key: `${circle(6.5, 13.5, 3.2)}M8.8 11.2l7.7-7.7M13.5 6.5l2.5 2.5`,
  theme: `${circle(10, 10, 7)}M10 3v14M10 7h6M10 10h7M10 13h6`,
  keyboard: "M2.5 5h15v10h-15zM6 8.5h.1M10 8.5h.1M14 8.5h.1M7 12h6",
  reference: "M7 6l-4 4 4 4M13 6l4 4-4 4",
  accept: "M4.5 10.5l3.5 3.5 7.5-8",
  reject: "M5.5 5.5l9 9M14.5 5.5l-9 9",
  undo: "M7 4L3.5 7.5 7 11M4 7.5h8a4.2 4.2 0 0 1 0 8.5H8",
  arrow: "M4 10h12M11.5 5.5L16 10l-4.5 4.5",
  plus: "M10 4.5v11M4.5 10h11",
  minus: "M4.5 10h11",
  fit: "M3.5 7.5v-4h4M12.5 3.5h4v4M16.5 12.5v4h-4M7.5 16.5h-4v-4",
  filter: "M3 5.5h14M6 10h8M8.5 14.5h3",
};

export function icon(name) {
  const attributes = { viewBox: "0 0 20 20", class: "icon", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: PATHS[name] }));
}
