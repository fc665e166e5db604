/** @typedef {(changed: Set<string>) => void} Listener */
/** @typedef {Record<string, string | null>} Patch Null removes a key. */

const RETRY_MS = 1000;

/** The page's state: strings by key, mirrored in the URL's hash so that every view is a link. */
export class Store {
  #state = readHash();
  /** @type {Set<Listener>} */
  #listeners = new Set();
  #retryTimer = 0;

  /** @param {AbortSignal} signal Stops it following the URL. */
  constructor(signal) {
    addEventListener("hashchange", () => this.#adopt(readHash()), { signal });
  }

  /** @param {string} key */
  get(key) {
    return this.#state.get(key);
  }

  keys() {
    return [...this.#state.keys()];
  }

  /**
   * @param {Patch} patch
   * @param {{replace?: boolean}} [options] `replace` makes no step for Back to undo.
   */
  set(patch, { replace = false } = {}) {
    const link = this.link(patch);
    if (link === this.link({})) return;
    this.#writeUrl(link, replace);
    this.#adopt(new URLSearchParams(link.slice(1)));
  }

  /**
   * Safari refuses more than 100 changes to the URL in a short time, which a held key can reach. The page then
   * carries on, and the URL catches up.
   * @param {string} link
   * @param {boolean} replace
   */
  #writeUrl(link, replace) {
    clearTimeout(this.#retryTimer);
    try {
      history[replace ? "replaceState" : "pushState"](null, "", location.href.split("#")[0] + link);
    } catch (error) {
      if (/** @type {Error} */ (error).name !== "SecurityError") throw error;
      this.#retryTimer = setTimeout(() => this.#writeUrl(this.link({}), true), RETRY_MS);
    }
  }

  /**
   * The hash that `set(patch)` would lead to.
   * @param {Patch} patch
   */
  link(patch) {
    const next = new URLSearchParams(this.#state);
    for (const [key, value] of Object.entries(patch)) {
      if (value !== null) next.set(key, value);
      // The language is not part of a view, so clearing a view's state leaves it.
      else if (key !== "lang") next.delete(key);
    }
    return `#${next.toString().replaceAll("+", "%20")}`;
  }

  /** @param {Listener} listener */
  subscribe(listener) {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** @param {URLSearchParams} next */
  #adopt(next) {
    const keys = [...this.#state.keys(), ...next.keys()];
    const changed = new Set(keys.filter((key) => this.#state.get(key) !== next.get(key)));
    this.#state = next;
    if (changed.size) for (const listener of this.#listeners) listener(changed);
  }
}

function readHash() {
  // A "+" typed into a link is part of a name, not a space.
  return new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
}
