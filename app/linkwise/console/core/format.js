// Numbers, times and names as people read them.

const MODEL_NAMES = { geld: "GELD", adjenc: "AdjEnc", "adjenc-x": "AdjEnc-X" };
export const MODELS = Object.keys(MODEL_NAMES);

export const modelName = (model) => MODEL_NAMES[model] ?? model;
export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const rounded = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });
export const withFullStop = (text) => text.replace(/\.?$/, ".");
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** An estimate is never shown as certain. */
export function chance(probability) {
  if (probability < 0.01) return "<1%";
  return probability > 0.99 ? ">99%" : percent(probability);
}

export function metadataText(value) {
  return typeof value === "string" ? value : JSON.stringify(value);
}

export function shortened(text, length) {
  const start = Array.from(text.slice(0, 2 * length + 2));
  return start.length > length ? `${start.slice(0, length).join("").trimEnd()}…` : text;
}

export function dateAndTime(timestamp) {
  return new Date(timestamp).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export function duration(from, to) {
  const seconds = Math.max(1, Math.round((new Date(to) - new Date(from)) / 1000));
  return seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
}
