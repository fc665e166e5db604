import { App } from "./app.js";
import { h } from "./core/dom.js";
import { LANGUAGES, language } from "./core/language.js";
import { t } from "./core/text.js";
import { startTheme } from "./core/theme.js";
import { allPartsArrived, FORMAT } from "./model/data.js";
import { dataFromCsv } from "./model/from-csv.js";
import { openModel } from "./model/model.js";
import { coverage } from "./ui/coverage.js";
import { noTablesNotice, notice } from "./ui/notice.js";
import { filePicker } from "./ui/picker.js";
import { topBar } from "./ui/top-bar.js";

/** @typedef {import("./model/data.js").PageData} PageData */

/** @type {Node[]} */
let shown = [];
/** @type {App | null} */
let app = null;

/**
 * Replaces what the page shows, and leaves its scripts in place.
 * @param {...Node} parts
 */
function show(...parts) {
  for (const part of shown) document.body.removeChild(part);
  shown = parts;
  document.body.prepend(...parts);
}

/**
 * @param {Node} content
 * @param {import("./model/data.js").About} [about]
 */
function showAlone(content, about) {
  const bar = topBar({ about, context: about && coverage(about) });
  show(bar, h("main", { class: "workspace" }, content));
}

/**
 * @param {PageData} data
 * @param {Node | null} [extraTool]
 */
async function showReport(data, extraTool = null) {
  if (data.format !== FORMAT) {
    throw new Error(t("page.wrongFormat", { found: data.format, expected: FORMAT }));
  }
  const model = await openModel(data);
  if (data.about.sample) document.title = t("page.sampleTitle");
  app?.stop();
  app = model.graph.count ? new App(model) : null;
  if (app) await app.start(show, extraTool);
  else showAlone(noTablesNotice(data.about), data.about);
  allPartsArrived(data).catch(showFailure);
}

/** @param {unknown} error */
function showFailure(error) {
  app?.stop();
  showAlone(notice(t("page.failed"), h("p", { role: "alert" }, /** @type {Error} */ (error).message)));
}

/**
 * Runs a step that fills the page, and marks the page ready once its result is painted.
 * @param {() => Promise<void> | void} step
 */
async function present(step) {
  try {
    await step();
  } catch (error) {
    showFailure(error);
  }
  // A stage asks for its frame first, so it has painted when this one runs.
  requestAnimationFrame(() => performance.mark("lineage:ready"));
}

function open() {
  const given = /** @type {{LINEAGE_DATA?: any}} */ (window).LINEAGE_DATA;
  if (!given) return showAlone(filePicker((data, tool) => present(() => showReport(data, tool))));
  if (given.format !== undefined) return showReport(given);
  if (typeof given.relation !== "string") {
    throw new Error(t("page.wrongData", { shape: '{relation: "CSV text", cost: "CSV text"}' }));
  }
  const keys = String(given.cost ?? "").trim() ? ["relation", "cost"] : ["relation"];
  return showReport(
    dataFromCsv(keys.map((key) => ({ label: `LINEAGE_DATA.${key}`, text: String(given[key]) }))),
  );
}

document.documentElement.lang = LANGUAGES[language].tag;
document.title = t("page.title");
startTheme();
// Waiting lets a script inserted anywhere in the page set the data. A built report has it already.
if (/** @type {any} */ (window).LINEAGE_DATA?.format) present(open);
else addEventListener("DOMContentLoaded", () => present(open));
