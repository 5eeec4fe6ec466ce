// Light or dark: as the system has it, until the user chooses the other.

import { forThisBrowser } from "../core/storage.js";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (systemIsDark.matches ? "dark" : "light");

const currentTheme = () => forThisBrowser.get("theme") ?? systemTheme();

export function toggleTheme() {
  const other = currentTheme() === "dark" ? "light" : "dark";
  forThisBrowser.set("theme", other === systemTheme() ? null : other);
  apply();
}

function apply() {
  document.documentElement.dataset.theme = currentTheme();
  dispatchEvent(new Event("themechange"));
}

systemIsDark.addEventListener("change", apply);
apply();
