// The map's drawing surface: two canvases, so that a hover does not redraw the points.

import { el, fill } from "../../core/dom.js";
import { iconButton } from "../../parts/controls.js";
import { titleOf } from "../../parts/documents.js";
import { Camera } from "./camera.js";
import { Dots, pixelOf, slicesOf } from "./dots.js";
import { listenForGestures, ZOOM_STEP } from "./gestures.js";
import { drawOverlay } from "./overlay.js";

const POINTER_REACH = 12;

export class Stage {
  camera = new Camera();
  #sliced;
  #scene = { groups: [], lit: [], selection: null, hovered: null };
  #below = el("canvas");
  #above = el("canvas", {
    tabindex: 0,
    role: "application",
    "aria-label":
      "Map. Arrow keys move it, plus and minus zoom, Enter selects the central document.",
    "data-first-focus": true,
  });
  #tooltip = el("div.tooltip", { hidden: true });
  #dots = new Dots(this.#below);
  #isFramePending = false;
  #dotsAreStale = true;
  #background;
  #count;
  #onmove;

  constructor(count, { onpick, onmove, signal }) {
    this.#count = count;
    this.#onmove = onmove;
    const control = (name, label, change) =>
      iconButton(name, label, () => {
        change();
        this.moved();
      });
    const controls = el(
      "div.zoom",
      control("plus", "Zoom in", () => this.camera.zoomBy(ZOOM_STEP)),
      control("minus", "Zoom out", () => this.camera.zoomBy(1 / ZOOM_STEP)),
      control("fit", "Show everything", () => this.camera.lookAt(0, 0, 1)),
    );
    this.node = el("div.stage", this.#below, this.#above, this.#tooltip, controls);
    listenForGestures(this.#above, this.camera, {
      move: () => this.moved(),
      hover: (pixel) => this.#hover(pixel && this.#nearest(pixel)),
      pick: (pixel, reach) => onpick(this.#nearest(pixel, reach)),
      clear: () => onpick(null),
    });
    const sizes = new ResizeObserver(() => this.#resize());
    sizes.observe(this.node);
    signal.addEventListener("abort", () => sizes.disconnect());
    addEventListener("themechange", () => this.#resize(), { signal });
  }

  /** Changes any of `groups`, `lit` (the groups that stand out) and `selection`. */
  show(changes) {
    Object.assign(this.#scene, changes);
    this.#request(true);
  }

  moved() {
    this.#hover(null);
    this.#request(true);
    this.#onmove();
  }

  #resize() {
    const { clientWidth: width, clientHeight: height } = this.node;
    if (!width || !height) return;
    Object.assign(this.camera, { width, height });
    const density = Math.min(devicePixelRatio, 2);
    for (const canvas of [this.#below, this.#above]) {
      Object.assign(canvas, {
        width: Math.round(width * density),
        height: Math.round(height * density),
      });
    }
    const style = getComputedStyle(this.node);
    const colour = (name) => style.getPropertyValue(name);
    this.#scene.font = style.fontFamily;
    this.#scene.colours = {
      background: colour("--surface"),
      text: colour("--text"),
      links: colour("--accent"),
      backlinks: colour("--warning"),
      mutual: colour("--mutual"),
    };
    this.#background = pixelOf(this.#scene.colours.background);
    this.#dotsAreStale = true;
    this.#draw(); // at once, since a resized canvas is blank
  }

  #request(withDots) {
    this.#dotsAreStale ||= withDots;
    if (this.#isFramePending) return;
    this.#isFramePending = true;
    requestAnimationFrame(() => {
      this.#isFramePending = false;
      if (this.#scene.colours) this.#draw();
    });
  }

  #draw() {
    const [{ camera }, scene] = [this, this.#scene];
    const spacing = Math.min(camera.width, camera.height) / Math.sqrt(this.#count);
    scene.radius = Math.min(Math.max(0.17 * spacing, 1.3) * camera.zoom ** 0.35, 6);
    if (this.#dotsAreStale) {
      const layer = (group, opacity) => ({
        points: group.points,
        pixel: (group.pixel ??= pixelOf(group.colour)),
        opacity,
      });
      const dimmed = scene.groups
        .filter((group) => !scene.lit.includes(group))
        .map((group) => layer(group, 0.1));
      if (this.#sliced?.lit !== scene.lit)
        this.#sliced = { lit: scene.lit, slices: slicesOf(scene.lit) };
      const lit = this.#sliced.slices.map(({ group, ...slice }) => ({
        ...layer(group, scene.selection ? 0.4 : 0.85),
        ...slice,
      }));
      this.#dots.draw([...dimmed, ...lit], camera, scene.radius, this.#background);
      this.#dotsAreStale = false;
    }
    drawOverlay(this.#above.getContext("2d"), camera, scene);
  }

  #nearest([left, top], reach = POINTER_REACH) {
    const { camera } = this;
    const x = camera.x + (left - camera.width / 2) / camera.scale;
    const y = camera.y + (top - camera.height / 2) / camera.scale;
    let [nearest, least] = [null, (reach / camera.scale) ** 2];
    const { lit, selection } = this.#scene;
    const linked = selection ? [[selection.point], ...Object.values(selection.lines)] : [];
    for (const points of [...lit.map((group) => group.points), ...linked]) {
      for (const point of points) {
        const squared = (point.x - x) ** 2 + (point.y - y) ** 2;
        if (squared < least) [nearest, least] = [point, squared];
      }
    }
    return nearest;
  }

  #hover(point) {
    if (point === this.#scene.hovered) return;
    this.#scene.hovered = point;
    this.#tooltip.hidden = !point;
    this.node.classList.toggle("pointing", Boolean(point));
    this.#request(false);
    if (!point) return;
    const groups = this.#scene.groups.filter((each) => each.points.includes(point));
    fill(
      this.#tooltip,
      el("strong", titleOf(point.id, point.title)),
      el("span.id", point.id),
      el("span.muted", groups.map(({ label }) => label).join(", ")),
    );
    const [left, top] = this.camera.toScreen(point);
    const { offsetWidth, offsetHeight } = this.#tooltip;
    const beside = (at, size, room) =>
      Math.max(0, at + 14 + size < room ? at + 14 : at - 14 - size);
    const place = [
      beside(left, offsetWidth, this.camera.width),
      beside(top, offsetHeight, this.camera.height),
    ];
    this.#tooltip.style.translate = `${place[0]}px ${place[1]}px`;
  }
}
