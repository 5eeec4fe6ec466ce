// Turns the mouse, touches and keys into moves of the camera.

const CLICK_SLACK = 5;
const KEY_STEP = 60;
export const ZOOM_STEP = 1.6;

/** `on` has `move()`, `hover(pixel or null)`, `pick(pixel, reach)` and `clear()`. */
export function listenForGestures(surface, camera, on) {
  const pressed = new Map();
  let travelled = 0;
  const pixelOf = (event) => {
    const box = surface.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  };

  surface.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    surface.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, pixelOf(event));
    travelled = pressed.size > 1 ? Infinity : 0;
  });

  surface.addEventListener("pointermove", (event) => {
    const [from, to] = [pressed.get(event.pointerId), pixelOf(event)];
    if (!from) return on.hover(to);
    const other = [...pressed.values()].find((pixel) => pixel !== from);
    pressed.set(event.pointerId, to);
    travelled += distance(from, to);
    if (other) camera.zoomBy(distance(to, other) / (distance(from, other) || 1), ...other);
    else camera.panBy(to[0] - from[0], to[1] - from[1]);
    on.move();
  });

  surface.addEventListener("pointerup", (event) => {
    if (pressed.delete(event.pointerId) && travelled < CLICK_SLACK) {
      on.pick(pixelOf(event), event.pointerType === "touch" ? 24 : undefined);
    }
  });
  surface.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  surface.addEventListener("pointerleave", () => on.hover(null));

  const onwheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 16 : 1);
    // A pinch on a touchpad comes as a wheel with Control held, in much smaller steps.
    camera.zoomBy(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), ...pixelOf(event));
    on.move();
  };
  surface.addEventListener("wheel", onwheel, { passive: false });

  const keys = {
    ArrowLeft: () => camera.panBy(KEY_STEP, 0),
    ArrowRight: () => camera.panBy(-KEY_STEP, 0),
    ArrowUp: () => camera.panBy(0, KEY_STEP),
    ArrowDown: () => camera.panBy(0, -KEY_STEP),
    "+": () => camera.zoomBy(ZOOM_STEP),
    "=": () => camera.zoomBy(ZOOM_STEP),
    "-": () => camera.zoomBy(1 / ZOOM_STEP),
    0: () => camera.lookAt(0, 0, 1),
    Enter: () => on.pick([camera.width / 2, camera.height / 2], Infinity),
    Escape: on.clear,
  };
  surface.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
    on.move();
  });
}

function distance([x, y], [otherX, otherY]) {
  return Math.hypot(x - otherX, y - otherY);
}
