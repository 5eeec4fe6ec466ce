// What is on show lives after the `#`, as `#/view?collection=name&...`. The key never does.

export function currentAddress() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  return { view: view || "search", params: new URLSearchParams(query) };
}

/** Leaves out what is null or empty. */
export function queryString(values) {
  const given = Object.entries(values).filter(([, value]) => value != null && value !== "");
  return new URLSearchParams(given).toString();
}

/** The address of a view of the current collection. */
export function addressOf(view, values = {}) {
  const collection = currentAddress().params.get("collection");
  return `#/${view}?${queryString({ collection, ...values })}`;
}

/** Changes the address without a new step in the history, and without drawing the view again. */
export function rememberInAddress(values) {
  const { view, params } = currentAddress();
  const address = addressOf(view, { ...Object.fromEntries(params), ...values });
  if (address !== location.hash) history.replaceState(history.state, "", address);
}

/** Where the service is, with any prefix that a proxy gives it. */
export const serviceUrl = () => new URL(".", location.href).href.slice(0, -1);
