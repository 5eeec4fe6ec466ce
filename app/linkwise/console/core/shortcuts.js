// Single keys that act while no field or dialog has the keyboard.

/** Only the keys in `repeating` act again while held, so a stuck key cannot accept a whole queue. */
export function onKeys(actions, { signal, repeating = [] } = {}) {
  const listener = (event) => {
    const key = event.key?.length === 1 ? event.key.toLowerCase() : event.key;
    if (!Object.hasOwn(actions, key) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.closest?.("input, textarea, select") || document.querySelector("dialog[open]"))
      return;
    event.preventDefault();
    if (!event.repeat || repeating.includes(key)) actions[key]();
  };
  addEventListener("keydown", listener, { signal });
}
