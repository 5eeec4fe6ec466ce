// Which part of the map is in sight. The map runs from -1 to 1; the screen is in CSS pixels.

const MIN_ZOOM = 0.5;
const MAX_ZOOM = 400;
const MARGIN = 0.9;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export class Camera {
  x = 0;
  y = 0;
  zoom = 1;
  width = 1;
  height = 1;

  get scale() {
    return (this.zoom * MARGIN * Math.min(this.width, this.height)) / 2;
  }

  toScreen({ x, y }) {
    return [
      this.width / 2 + (x - this.x) * this.scale,
      this.height / 2 + (y - this.y) * this.scale,
    ];
  }

  sees([left, top]) {
    return left >= 0 && top >= 0 && left <= this.width && top <= this.height;
  }

  lookAt(x, y, zoom = this.zoom) {
    this.x = clamp(x, -1, 1);
    this.y = clamp(y, -1, 1);
    this.zoom = clamp(zoom, MIN_ZOOM, MAX_ZOOM);
  }

  /** Brings all the points into sight, with room for their labels. */
  frame(points, closest) {
    const [[left, right], [top, bottom]] = ["x", "y"].map((axis) => {
      const sorted = points.map((point) => point[axis]).sort((a, b) => a - b);
      return [sorted[0], sorted.at(-1)];
    });
    const zoom = (2 * MARGIN) / Math.max(right - left, bottom - top);
    this.lookAt((left + right) / 2, (top + bottom) / 2, Math.min(zoom, closest));
  }

  panBy(right, down) {
    this.lookAt(this.x - right / this.scale, this.y - down / this.scale);
  }

  /** What lies under the given pixel stays there. */
  zoomBy(factor, left = this.width / 2, top = this.height / 2) {
    const before = this.scale;
    this.lookAt(this.x, this.y, this.zoom * factor);
    const shift = 1 / before - 1 / this.scale;
    this.lookAt(this.x + (left - this.width / 2) * shift, this.y + (top - this.height / 2) * shift);
  }

  toString() {
    return [this.x.toFixed(4), this.y.toFixed(4), this.zoom.toFixed(2)].join("_");
  }

  /** Whether `text` was something that `toString` gave. */
  restore(text) {
    const numbers = text?.split("_").map(Number) ?? [];
    const isValid = numbers.length === 3 && numbers.every(Number.isFinite);
    if (isValid) this.lookAt(...numbers);
    return isValid;
  }
}
