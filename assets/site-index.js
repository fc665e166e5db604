/** The script of a published site's index. Its text comes from lineage_report/publish/index_text.py. */
import { iconButton } from "./core/icons.js";
import { LANGUAGES, language, locale } from "./core/language.js";
import { startTheme, toggleTheme } from "./core/theme.js";
import { languageButton } from "./ui/language-button.js";

const number = (/** @type {Intl.NumberFormatOptions} */ options) =>
  new Intl.NumberFormat(locale, options).format;
const amount = number({ minimumFractionDigits: 2, maximumFractionDigits: 2 });
const smallAmount = number({ maximumSignificantDigits: 2 });
const percent = number({ style: "percent", minimumFractionDigits: 1, signDisplay: "exceptZero" });
const time = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short", timeZone: "UTC" });

/**
 * How each placeholder's value is written. Any other is text.
 * @type {Record<string, (value: any) => string>}
 */
const FORMATS = {
  count: number({}),
  amount: (value) => (value && Math.abs(value) < 0.01 ? smallAmount : amount)(value),
  percent: (value) => percent(value / 100).replace("-", "−"),
  time: (value) => time.format(new Date(value)),
};

function start() {
  const catalog = JSON.parse(document.getElementById("catalogs")?.textContent ?? "")[language];
  /** @type {(key: string, values?: Record<string, unknown>) => string} */
  const written = (key, values = {}) =>
    catalog[key].replace(/\{(\w+)\}/g, (/** @type {string} */ _, /** @type {string} */ name) => {
      if (name === "s") return values.count === 1 ? "" : "s";
      return (FORMATS[name] ?? String)(values[name]);
    });

  document.documentElement.lang = LANGUAGES[language].tag;
  document.title = written("title");
  for (const element of document.querySelectorAll("[data-text]")) {
    const [key, values, attribute] = JSON.parse(element.getAttribute("data-text") ?? "");
    if (attribute) element.setAttribute(attribute, written(key, values));
    else element.textContent = written(key, values);
  }

  document
    .querySelector(".switches")
    ?.append(languageButton(), iconButton("theme", written("switch_theme"), toggleTheme));
}

startTheme();
addEventListener("DOMContentLoaded", start);
