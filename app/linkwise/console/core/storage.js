// What the browser keeps for the console.

function store(open) {
  const unsaved = new Map(); // storage may be blocked or full: then a value lasts until a reload
  return {
    get(name) {
      try {
        return unsaved.has(name)
          ? unsaved.get(name)
          : JSON.parse(open().getItem(`linkwise.${name}`));
      } catch {
        return null;
      }
    },
    set(name, value) {
      try {
        if (value === null) open().removeItem(`linkwise.${name}`);
        else open().setItem(`linkwise.${name}`, JSON.stringify(value));
        unsaved.delete(name);
      } catch {
        unsaved.set(name, value);
      }
    },
    clear() {
      let stored = [];
      try {
        stored = Object.keys(open()).flatMap((key) => key.match(/^linkwise\.(.*)/)?.[1] ?? []);
      } catch {
        // Then all values are among the unsaved.
      }
      for (const name of [...stored, ...unsaved.keys()]) this.set(name, null);
    },
  };
}

export const forThisTab = store(() => sessionStorage);
export const forThisBrowser = store(() => localStorage);
