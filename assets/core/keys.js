/**
 * @typedef {object} Shortcut
 * @property {string[]} keys Lower-case `event.key` values; "mod+k" is Cmd or Ctrl with K.
 * @property {string} label What it does, for a list of keys.
 * @property {() => void} run
 */

/**
 * Runs shortcuts from anywhere on the page. The list may grow later. Plain keys are left to a field that
 * is being typed in, and a component keeps a key for itself with `preventDefault`.
 * @param {Shortcut[]} shortcuts
 * @param {AbortSignal} signal
 */
export function listenForKeys(shortcuts, signal) {
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    if (event.defaultPrevented || event.isComposing || event.altKey) return;
    if (document.querySelector(":modal")) return;
    const modified = event.ctrlKey || event.metaKey;
    const typing = event.target instanceof Element && event.target.matches("input, textarea, select");
    if (event.key === "Escape" ? document.querySelector(":popover-open") : typing && !modified) return;
    const key = (modified ? "mod+" : "") + event.key.toLowerCase();
    const shortcut = shortcuts.find(({ keys }) => keys.includes(key));
    if (!shortcut) return;
    event.preventDefault();
    shortcut.run();
  };
  addEventListener("keydown", onKey, { signal });
}
