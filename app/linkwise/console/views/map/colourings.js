// Ways to divide the map's points into coloured groups.

import { isScalar } from "../../core/filters.js";
import { metadataText, rounded, shortened } from "../../core/format.js";
import { isWorthShowing } from "../../parts/documents.js";

const MOST_VALUES = 40;
const MOST_FIELDS = 50;
const STEPS = 6;
const GREY = "oklch(0.68 0.01 250)";

/** `[name, label]` for each colouring that these points allow. */
export function colouringsOf(points) {
  const uses = new Map();
  for (const { metadata } of points) {
    for (const field of Object.keys(metadata)) uses.set(field, (uses.get(field) ?? 0) + 1);
  }
  const fields = [...uses.keys()]
    .filter(isWorthShowing)
    .sort((a, b) => uses.get(b) - uses.get(a))
    .slice(0, MOST_FIELDS);
  return [
    points.some((point) => point.topic !== null) && ["topic", "Topic"],
    ...fields.map((field) => [`metadata.${field}`, shortened(field, 40)]),
    points.some((point) => point.variance !== null) && ["variance", "Variance"],
  ].filter(Boolean);
}

/** Groups of `{key, label, colour, points}`. One that `isNamed` has its label drawn on the map. */
export function groupsOf(points, colouring, topics) {
  if (colouring === "variance") return ranges(points, (point) => point.variance);
  if (colouring === "topic") {
    const labels = new Map(topics.map(({ topic, label }) => [topic, label]));
    const labelOf = (topic) => labels.get(topic) ?? `Topic ${topic}`;
    return categories(points, ({ topic }) => (topic === null ? [] : [topic]), labelOf, Infinity);
  }
  const field = colouring.replace(/^metadata\./, "");
  const valueAt = ({ metadata }) => (Object.hasOwn(metadata, field) ? metadata[field] : null);
  const values = new Set(points.map(valueAt).filter((value) => value != null));
  if (values.size > 2 * STEPS && [...values].every(Number.isFinite)) return ranges(points, valueAt);
  const valuesOf = (point) =>
    [valueAt(point)].flat().filter((value) => value !== null && isScalar(value));
  const labelOf = (value) => shortened(metadataText(value).trim(), 60) || "Empty text";
  return categories(points, valuesOf, labelOf, MOST_VALUES);
}

/** As in a filter, a point with a list belongs to the group of each element. */
function categories(points, valuesOf, labelOf, most) {
  const byKey = new Map();
  for (const point of points) {
    for (const value of valuesOf(point)) {
      const key = JSON.stringify(value);
      if (!byKey.has(key)) byKey.set(key, { key, value, members: new Set() });
      byKey.get(key).members.add(point);
    }
  }
  const largest = [...byKey.values()].sort(
    (a, b) => b.members.size - a.members.size || a.key.localeCompare(b.key),
  );
  const groups = largest.slice(0, most).map(({ key, value, members }, place) => ({
    key,
    label: labelOf(value),
    // Steps of the golden angle keep the largest groups' hues furthest apart.
    colour: `oklch(${[0.63, 0.74, 0.55][place % 3]} 0.15 ${(255 + place * 137.508) % 360})`,
    points: [...members],
    isNamed: true,
  }));
  const others = new Set(largest.slice(most).flatMap(({ members }) => [...members]));
  return withLeftovers(
    groups,
    [...others],
    points.filter((point) => !valuesOf(point).length),
  );
}

/** Ranges that hold about as many points each. */
function ranges(points, valueAt) {
  const known = points
    .filter((point) => valueAt(point) != null)
    .sort((a, b) => valueAt(a) - valueAt(b));
  const limits = Array.from({ length: STEPS }, (_, step) =>
    valueAt(known[Math.floor((known.length * step) / STEPS)]),
  );
  const shown = (value) => (Number.isInteger(value) ? String(value) : rounded(value));
  const byStep = Map.groupBy(known, (point) =>
    limits.findLastIndex((limit) => limit <= valueAt(point)),
  );
  const groups = [...byStep].map(([step, members]) => ({
    key: String(step),
    label: `${shown(valueAt(members[0]))} to ${shown(valueAt(members.at(-1)))}`,
    colour: `oklch(${0.5 + step * 0.06} 0.15 ${(290 + step * 31) % 360})`,
    points: members,
  }));
  return withLeftovers(
    groups,
    [],
    points.filter((point) => valueAt(point) == null),
  );
}

function withLeftovers(groups, others, lacking) {
  return [
    ...groups,
    { key: "(other)", label: "Other values", colour: GREY, points: others },
    { key: "(none)", label: "No value", colour: GREY, points: lacking },
  ].filter((group) => group.points.length);
}
