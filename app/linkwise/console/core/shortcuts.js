// Single keys that act while no field or dialog has the keyboard.

const FIELDS = "input:not([type=checkbox]), textarea, select";

/** Escape hands the keyboard back to the shortcuts, and keeps what was typed. */
export function leaveFieldsOnEscape(main) {
  addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || event.isComposing) return;
    if (!event.target.closest?.(FIELDS) || event.target.closest("dialog")) return;
    event.preventDefault();
    main.focus({ preventScroll: true });
  });
}

/** Only the keys in `repeating` act again while held, so a stuck key cannot accept a whole queue. */
export function onKeys(actions, { signal, repeating = [] } = {}) {
  const listener = (event) => {
    const key = event.key?.length === 1 ? event.key.toLowerCase() : event.key;
    if (!Object.hasOwn(actions, key) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.closest?.(FIELDS) || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    if (!event.repeat || repeating.includes(key)) actions[key]();
  };
  addEventListener("keydown", listener, { signal });
}
