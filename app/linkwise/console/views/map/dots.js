// Draws the points straight into pixels. A canvas path for each is several times slower, and
// WebGL is often turned off on remote desktops.

const swatch = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

/** Any CSS colour, as the 32-bit pixel that a canvas holds. */
export function pixelOf(colour) {
  swatch.fillStyle = colour;
  swatch.fillRect(0, 0, 1, 1);
  return new Uint32Array(swatch.getImageData(0, 0, 1, 1).data.buffer)[0];
}

/** A dot in several groups has a slice for each. Gives `{group, slice, points}` for all that occur. */
export function slicesOf(groups) {
  const [counts, drawn] = [new Map(), new Map()];
  const tally = (map, point) => map.set(point, (map.get(point) ?? 0) + 1).get(point);
  for (const { points } of groups) for (const point of points) tally(counts, point);
  return groups.flatMap((group) => {
    const alike = Map.groupBy(
      group.points,
      (point) => `${tally(drawn, point) - 1} ${counts.get(point)}`,
    );
    return Array.from(alike, ([name, points]) => ({
      group,
      slice: name.split(" ").map(Number),
      points,
    }));
  });
}

export class Dots {
  #context;
  #image;

  constructor(canvas) {
    this.#context = canvas.getContext("2d", { alpha: false });
  }

  /** Each layer is `{points, pixel, opacity}`, and may fill one `slice` of its dots. Later ones lie on top. */
  draw(layers, camera, radius, background) {
    const { width, height } = this.#context.canvas;
    if (this.#image?.width !== width || this.#image.height !== height) {
      this.#image = new ImageData(width, height);
    }
    const pixels = new Uint32Array(this.#image.data.buffer).fill(background);
    const density = width / camera.width;
    const scale = camera.scale * density;
    const reach = Math.ceil(radius * density);
    for (const { points, pixel, opacity, slice = [0, 1] } of layers) {
      const { offsets, coverage } = disc(radius * density, reach, width, slice);
      const weights = coverage.map((covered) => covered * opacity);
      for (const { x, y } of points) {
        const left = Math.round(width / 2 + (x - camera.x) * scale);
        const top = Math.round(height / 2 + (y - camera.y) * scale);
        if (left >= reach && top >= reach && left < width - reach && top < height - reach) {
          stamp(pixels, top * width + left, offsets, weights, pixel);
        }
      }
    }
    this.#context.putImageData(this.#image, 0, 0);
  }
}

/** The pixels of a slice of a disc with a soft edge, and how much of each it covers, out of 256. */
function disc(radius, reach, width, [slice, slices]) {
  const [offsets, coverage] = [[], []];
  for (let down = -reach; down <= reach; down++) {
    for (let right = -reach; right <= reach; right++) {
      const covered = Math.min(1, radius + 0.5 - Math.hypot(down, right));
      const turn = (Math.atan2(right, -down) / (2 * Math.PI) + 1) % 1;
      if (covered <= 0.05 || Math.floor(turn * slices) !== slice) continue;
      offsets.push(down * width + right);
      coverage.push(covered * 256);
    }
  }
  return { offsets: Int32Array.from(offsets), coverage: Int32Array.from(coverage) };
}

/** Red and blue lie 16 bits apart, so one multiplication blends both. */
function stamp(pixels, centre, offsets, weights, pixel) {
  const [redBlue, green] = [pixel & 0xff00ff, pixel & 0xff00];
  for (let index = 0; index < offsets.length; index++) {
    const at = centre + offsets[index];
    const under = pixels[at] | 0;
    const weight = weights[index];
    const outer = (Math.imul(redBlue, weight) + Math.imul(under & 0xff00ff, 256 - weight)) >>> 8;
    const middle = (Math.imul(green, weight) + Math.imul(under & 0xff00, 256 - weight)) >>> 8;
    pixels[at] = 0xff000000 | (outer & 0xff00ff) | (middle & 0xff00);
  }
}
