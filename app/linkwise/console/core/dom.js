// Builds elements. Strings become text nodes, so nothing from a document is ever parsed.

/**
 * `el("a.button.small", { href }, "Open")`. An `onclick` property adds a listener, and `--name`
 * sets a CSS variable. Null and false leave a property or a child out.
 */
export function el(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  const properties = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(properties)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, rest);
}

/**
 * Replaces the children. A new element takes over the keyboard focus and the sideways scroll of the
 * old one with the same `data-key`.
 */
export function fill(node, ...children) {
  const keyed = node.firstChild ? [...node.querySelectorAll("[data-key]")] : [];
  const focused = keyed.find((each) => each === document.activeElement);
  const scrolled = keyed.map((each) => [each, each.scrollLeft]).filter(([, left]) => left);
  const focusedAt = focused?.getBoundingClientRect().left;
  node.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) node.append(child);
  }
  for (const [old, left] of scrolled) successorOf(old, node)?.scrollTo({ left });
  const heir = focused && successorOf(focused, node);
  heir?.focus({ preventScroll: true });
  // What stands before it in a strip may have grown or shrunk.
  heir?.parentNode
    .closest("[data-key]")
    ?.scrollBy(heir.getBoundingClientRect().left - focusedAt, 0);
  return node;
}

export const successorOf = ({ dataset }, within) =>
  within.querySelector(`[data-key="${CSS.escape(dataset.key)}"]`);

export function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return fill(node, children);
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Runs `action` once calls have paused, unless `signal` has ended by then. */
export function debounced(action, milliseconds, signal) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(() => signal.aborted || action(), milliseconds);
  };
}
