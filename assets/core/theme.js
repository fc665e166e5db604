const STORAGE_KEY = "lineage-report:theme";
const systemDark = matchMedia("(prefers-color-scheme: dark)");

/** @type {Set<() => void>} */
const listeners = new Set();
/** @type {Map<string, string>} */
const tokens = new Map();
/** @type {string | null} */
let chosen = null;

/** Applies the remembered theme, or else follows the system's. */
export function startTheme() {
  withStorage(() => {
    chosen = localStorage.getItem(STORAGE_KEY);
  });
  systemDark.addEventListener("change", apply);
  apply();
}

export function toggleTheme() {
  const next = isDark() ? "light" : "dark";
  chosen = next;
  withStorage(() => localStorage.setItem(STORAGE_KEY, next));
  apply();
}

/** @param {() => void} listener */
export function onThemeChange(listener) {
  listeners.add(listener);
}

/**
 * The current value of a token in styles/base.css, for drawing on a canvas. Colours are `#rrggbb`.
 * @param {string} name Without its leading dashes.
 */
export function token(name) {
  let value = tokens.get(name);
  if (value === undefined) {
    value = getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
    tokens.set(name, value);
  }
  return value;
}

function isDark() {
  return chosen ? chosen === "dark" : systemDark.matches;
}

function apply() {
  document.documentElement.dataset.theme = isDark() ? "dark" : "light";
  tokens.clear();
  for (const listener of listeners) listener();
}

/** @param {() => void} action */
function withStorage(action) {
  try {
    action();
  } catch {
    // Storage is blocked, so the choice lasts until the page closes.
  }
}
