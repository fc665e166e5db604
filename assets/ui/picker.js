import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { t, tParts } from "../core/text.js";
import { textOf } from "../model/file-text.js";
import { dataFromCsv } from "../model/from-csv.js";
import { notice } from "./notice.js";

/** @typedef {import("../model/data.js").PageData} PageData */

/**
 * Asks for the two CSV files, together or one after the other. A later file replaces an earlier one of its kind.
 * @param {(data: PageData, addCosts: Node) => void} onData Given a control that adds or replaces the
 *   cost file.
 */
export function filePicker(onData) {
  /**
   * The latest file of each kind that could be read.
   * @type {Map<string | undefined, import("../model/from-csv.js").CsvFile>}
   */
  let latest = new Map();
  /** Choices are read in turn, so that a large file cannot overtake a later choice. */
  let reading = Promise.resolve();
  const progress = h("p", { role: "status" });
  const problem = h("p", { class: "picker-error", role: "alert" });

  /** @param {FileList | null | undefined} chosen */
  function take(chosen) {
    const files = Array.from(chosen ?? []);
    input.value = "";
    if (files.length) reading = reading.then(() => open(files));
  }

  /** @param {File[]} chosen */
  async function open(chosen) {
    problem.textContent = "";
    try {
      const read = Array.from(chosen, async (file) => ({ label: file.name, text: await textOf(file) }));
      const added = await Promise.all(read);
      const alone = dataFromCsv(added);
      const files = new Map(latest);
      for (const [index, file] of added.entries()) files.set(alone.about.sources?.[index].kind, file);
      const data = files.size > added.length ? dataFromCsv([...files.values()]) : alone;
      latest = files;
      if (files.has("table relation")) onData(data, addCosts());
      else progress.textContent = t("picker.next", { name: added[0].label });
    } catch (error) {
      problem.textContent = /** @type {Error} */ (error).message;
    }
  }

  function addCosts() {
    return h(
      "div",
      { class: "add-costs" },
      h("label", {}, icon("upload"), latest.size > 1 ? t("picker.replace") : t("picker.add"), input),
      problem,
    );
  }

  const input = h("input", {
    class: "spoken",
    type: "file",
    multiple: true,
    accept: ".csv,.tsv,.txt",
    onchange: () => take(input.files),
  });
  const element = notice(
    t("picker.title"),
    t("picker.private"),
    h(
      "label",
      { class: "drop-zone" },
      icon("upload"),
      h("span", {}, tParts("picker.chooseOrDrop", { choose: h("b", {}, t("picker.choose")) })),
      input,
    ),
    progress,
    problem,
    h(
      "dl",
      { class: "picker-columns" },
      h("dt", {}, h("code", {}, "table_relation.csv")),
      h("dd", {}, "table_name, upstream"),
      h("dt", {}, h("code", {}, "table_cost.csv")),
      h("dd", {}, t("picker.optional")),
    ),
  );
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    if (input.isConnected) take(event.dataTransfer?.files);
  });
  return element;
}
