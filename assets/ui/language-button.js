import { h } from "../core/dom.js";
import { LANGUAGES, language, switchLanguage } from "../core/language.js";

/** Switches to the next language. It shows that language's own mark, for readers who cannot read this one. */
export function languageButton() {
  const codes = /** @type {import("../core/language.js").Language[]} */ (Object.keys(LANGUAGES));
  const next = codes[(codes.indexOf(language) + 1) % codes.length];
  const { tag, name, mark } = LANGUAGES[next];
  const props = {
    class: "icon-button language-button",
    type: "button",
    lang: tag,
    title: name,
    "aria-label": name,
    onclick: () => switchLanguage(next),
  };
  return h("button", props, mark);
}
