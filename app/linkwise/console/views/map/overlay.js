// What lies over the points: the selection's links, rings and labels.

import { shortened } from "../../core/format.js";
import { titleOf } from "../../parts/documents.js";

const MOST_TITLES_TRIED = 500;
const MOST_LABELS = 28;
const TITLES_BELOW = 120;
const LINE_HEIGHT = 22;
const CELL = 0.12;

export function drawOverlay(context, camera, scene) {
  const { selection, hovered, radius, colours } = scene;
  const density = context.canvas.width / camera.width;
  context.setTransform(density, 0, 0, density, 0, 0);
  context.clearRect(0, 0, camera.width, camera.height);

  const ring = (point, size, colour, width) => {
    Object.assign(context, { strokeStyle: colour, lineWidth: width });
    context.beginPath();
    context.arc(...camera.toScreen(point), size, 0, 2 * Math.PI);
    context.stroke();
  };
  if (selection) {
    for (const [kind, others] of Object.entries(selection.lines)) {
      Object.assign(context, {
        strokeStyle: colours[kind],
        lineWidth: others.length > 50 ? 0.5 : 1.25,
      });
      context.beginPath();
      for (const other of others) {
        context.moveTo(...camera.toScreen(selection.point));
        context.lineTo(...camera.toScreen(other));
      }
      context.stroke();
      for (const other of others) ring(other, radius + 1.5, colours[kind], 1.5);
    }
    ring(selection.point, radius + 4, colours.text, 2.5);
  }
  if (hovered) ring(hovered, radius + 3, colours.text, 1.5);
  drawLabels(context, camera, labelsOf(camera, scene), scene);
}

/** In order of importance: the selection's titles, or titles close up, or the groups' names. */
function labelsOf(camera, { selection, lit }) {
  const titled = (point) => ({ point, text: titleOf(point.id, point.title), below: true });
  if (selection) {
    return [selection.point, ...Object.values(selection.lines).flat()]
      .slice(0, MOST_TITLES_TRIED)
      .map(titled);
  }
  const inSight = new Set();
  for (const group of lit) {
    for (const point of group.points) {
      if (camera.sees(camera.toScreen(point)) && inSight.add(point).size > TITLES_BELOW) {
        return lit
          .filter((each) => each.isNamed)
          .map((each) => ({ point: heartOf(each), text: each.label }));
      }
    }
  }
  return [...inSight].map(titled);
}

/** A group may lie in several islands, so its mean could be open sea: take its densest cell. */
function heartOf(group) {
  if (!group.heart) {
    const cells = Map.groupBy(
      group.points,
      ({ x, y }) => `${Math.floor(x / CELL)} ${Math.floor(y / CELL)}`,
    );
    const densest = [...cells.values()].reduce((best, cell) =>
      cell.length > best.length ? cell : best,
    );
    const mean = (axis) => densest.reduce((sum, point) => sum + point[axis], 0) / densest.length;
    group.heart = { x: mean("x"), y: mean("y") };
  }
  return group.heart;
}

function drawLabels(context, camera, labels, { colours, font, radius }) {
  Object.assign(context, { font: `500 12px ${font}`, textAlign: "center", textBaseline: "middle" });
  const placed = [];
  for (const { point, text, below } of labels) {
    const [centre, middle] = camera.toScreen(point);
    if (!camera.sees([centre, middle])) continue;
    const label = shortened(text, 34);
    const half = context.measureText(label).width / 2 + 5;
    const left = Math.min(Math.max(centre, half), camera.width - half);
    const top = middle + (below ? radius + 15 : -20);
    const overlaps = (other) =>
      Math.abs(other.left - left) < other.half + half + 6 &&
      Math.abs(other.top - top) < LINE_HEIGHT;
    if (placed.some(overlaps)) continue;
    Object.assign(context, { fillStyle: colours.background, globalAlpha: 0.82 });
    context.beginPath();
    context.roundRect(left - half, top - 9.5, 2 * half, 18, 5);
    context.fill();
    Object.assign(context, { fillStyle: colours.text, globalAlpha: 1 });
    context.fillText(label, left, top);
    if (placed.push({ left, top, half }) === MOST_LABELS) break;
  }
}
