// Where the user was in a view, for each step of the history, so that Back returns there.

const MOST_KEPT = 50;
const places = new Map();
let made = 0;

history.scrollRestoration = "manual";
addEventListener("keychange", () => places.clear());

/** An object that belongs to this step of the history. A view keeps what it likes in it. */
export function currentPlace() {
  if (!places.has(history.state)) {
    history.replaceState(`${performance.timeOrigin} ${made++}`, "");
    places.set(history.state, {});
    if (places.size > MOST_KEPT) places.delete(places.keys().next().value);
  }
  return places.get(history.state);
}

export function leavePlace(place) {
  place.left = { top: scrollY, link: document.activeElement.getAttribute("href") };
}

/** A view fills in piece by piece, so this follows it until the user takes over. */
export function returnToPlace({ left }, view, signal) {
  scrollTo(0, 0);
  if (!left) return;
  const growth = new ResizeObserver(() => {
    scrollTo(0, left.top);
    const link = left.link && view.querySelector(`a[href="${CSS.escape(left.link)}"]`);
    link?.focus({ preventScroll: true });
  });
  growth.observe(view);
  const stop = () => growth.disconnect();
  signal.addEventListener("abort", stop);
  for (const type of ["wheel", "keydown", "pointerdown"]) {
    addEventListener(type, stop, { once: true, passive: true, capture: true, signal });
  }
}
