const STORAGE_KEY = "lineage-report:language";

/** Each language's BCP 47 tag, the locale that formats its numbers and dates, and its name, in full and for a button. */
export const LANGUAGES = {
  en: { tag: "en", locale: "en-GB", name: "English", mark: "EN" },
  zh: { tag: "zh-CN", locale: "zh-CN", name: "中文", mark: "中" },
};

/** @typedef {keyof typeof LANGUAGES} Language */

/** The page's language: the link's, else the reader's last choice, else the browser's. Fixed until a reload. */
export const language = /** @type {Language} */ (
  [link().get("lang"), remembered(), ...(globalThis.navigator?.languages ?? [])]
    .map((tag) => tag?.toLowerCase().split("-")[0] ?? "")
    .find((code) => Object.hasOwn(LANGUAGES, code)) ?? "en"
);

export const locale = LANGUAGES[language].locale;

/**
 * Reloads the page in another language, at the same view.
 * @param {Language} next
 */
export function switchLanguage(next) {
  const state = link();
  try {
    localStorage.setItem(STORAGE_KEY, next);
    state.delete("lang");
  } catch {
    // Storage is blocked, so the link carries the choice.
    state.set("lang", next);
  }
  if (`${state}` !== `${link()}`) location.replace(`#${state}`);
  location.reload();
}

function link() {
  return new URLSearchParams(globalThis.location?.hash.slice(1));
}

function remembered() {
  try {
    return localStorage.getItem(STORAGE_KEY);
  } catch {
    // Storage is blocked, or this is a worker, which has none.
    return null;
  }
}
