import { h } from "../core/dom.js";
import { iconButton } from "../core/icons.js";
import { t } from "../core/text.js";
import { showDialog } from "./dialog.js";

/** Keys that the graph and the lists handle themselves. */
const LOCAL_KEYS = [
  { keys: ["←", "↑", "↓", "→"], label: t("bar.keyArrows") },
  { keys: ["enter"], label: t("bar.keyEnter") },
];

/** @param {string} key */
function keyName(key) {
  const name = key
    .replace("escape", "esc")
    .replace("mod+", /Mac|iPad/.test(navigator.userAgent) ? "⌘ " : "ctrl ");
  return name.replace(/\b[a-z]/g, (letter) => letter.toUpperCase());
}

/**
 * A button, and the key `?`, that list the keys.
 * @param {import("../app.js").App} app
 */
export function keyList(app) {
  const show = () => {
    const rows = [...app.shortcuts, ...LOCAL_KEYS].map(({ keys, label }) =>
      h(
        "div",
        {},
        h("dt", {}, label),
        h(
          "dd",
          {},
          keys.map((key) => h("kbd", {}, keyName(key))),
        ),
      ),
    );
    showDialog(t("bar.keys"), h("dl", { class: "key-list" }, rows));
  };
  app.shortcuts.push({ keys: ["?"], label: t("bar.listKeys"), run: show });
  const button = iconButton("keyboard", t("bar.listKeys"), show, "?");
  button.classList.add("keys-button");
  return button;
}
