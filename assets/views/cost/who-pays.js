import { fill, h } from "../../core/dom.js";
import { downloadCsv } from "../../core/download.js";
import { formatCount, plural } from "../../core/format.js";
import { allocationOf } from "../../model/allocation.js";
import { costFlows, OTHERS, REST } from "../../model/cost-flows.js";
import { definitionOf } from "../../model/figures.js";
import { financeRows, totalRow } from "./finance-csv.js";
import { flowDiagram } from "./flow-diagram.js";
import { absent, card, costUnit, formatAligned } from "./parts.js";

/** @typedef {import("../../model/allocation.js").AllocationPart} AllocationPart */
/** @typedef {import("../../model/allocation.js").CostGroup} CostGroup */

/** @type {Record<string, string>} */
const HEADINGS = { owner: "Owner", schema: "Schema" };
const ROWS_AT_FIRST = 100;

/**
 * Each owner's or schema's own cost beside its allocated cost, and the flow from one to the other.
 * In the URL, `pays` is the grouping, and `payer` is the group whose flows are shown.
 * @param {import("../../app.js").App} app
 */
export function whoPays({ model, store }) {
  if (!model.hasPart("allocation")) return { element: null, update() {} };
  const tools = h("div", { class: "pays-tools" });
  const body = h("div", { class: "pays-body" }, h("p", { class: "muted" }, "Loading…"));
  const caption = h("p", { class: "sheet-note", role: "status" });
  const element = card("Who pays", tools, body, caption);
  element.classList.add("who-pays");
  let showsAll = false;

  /** @param {AllocationPart} part */
  function draw({ groups, splits }) {
    const groupings = Object.keys(groups);
    const by = groupings.find((key) => key === store.get("pays")) ?? groupings[0];
    const { rows } = groups[by];
    const chosen = splits ? rows.findIndex((row) => row.tables && row.name === store.get("payer")) : -1;
    const focused = element.querySelector(":focus")?.getAttribute("data-focus");
    const scrolled = body.querySelector(".pays-table")?.scrollTop ?? 0;
    /** @param {number} row */
    const onChoose = (row) => store.set({ payer: row === chosen ? null : rows[row].name });
    /** @type {(label: string, onclick: () => void, pressed?: boolean) => HTMLElement} */
    const button = (label, onclick, pressed) =>
      h(
        "button",
        {
          class: "sheet-button",
          type: "button",
          "data-focus": label,
          "aria-pressed": pressed?.toString(),
          onclick,
        },
        label,
      );

    const save = () => downloadCsv(`cost_by_${by}.csv`, financeRows(HEADINGS[by], rows, model.about), true);
    fill(
      tools,
      groupings.length > 1
        ? groupings.map((key) => button(`By ${key}`, () => store.set({ pays: key, payer: null }), key === by))
        : h("span", { class: "muted" }, "By schema, as no table has an owner"),
      h("span", { class: "pays-gap" }),
      chosen >= 0 && button("Show all flows", () => onChoose(chosen)),
      button("Download for finance (CSV)", save),
    );

    const rest = rows.find((row) => row.kind === "rest");
    /** @param {number} id */
    const nameOf = (id) => (id === OTHERS ? `Other ${by}s` : id === REST ? `${rest?.name}` : rows[id].name);
    const flows = splits ? costFlows(model, allocationOf(model, splits), groups[by], chosen) : null;
    const diagram = flows?.length
      ? flowDiagram(flows, { nameOf, unit: costUnit(model.about), chosen, onChoose })
      : flows
        ? absent("No cost flows here", "These tables have no known cost, and none is passed to them.")
        : absent(
            "Allocated cost is not known",
            "It needs the whole graph and its reads. Build from a job history.",
          );
    const listed = [...rows.keys()].filter(
      (row) => showsAll || row < ROWS_AT_FIRST || row === chosen || rows[row].kind !== "group",
    );
    const showAll = () => {
      showsAll = true;
      draw({ groups, splits });
    };
    const table = h(
      "div",
      { class: "pays-table" },
      groupTable(model, by, rows, listed, chosen, splits && onChoose),
      listed.length < rows.length && button(`Show ${formatCount(rows.length - listed.length)} more`, showAll),
    );
    fill(body, table, diagram);
    table.scrollTop = scrolled;

    fill(
      caption,
      chosen >= 0
        ? `Only the cost that ${rows[chosen].name} passes on, keeps or receives is shown.`
        : splits &&
            `Own cost flows down to the tables that people use, and becomes allocated cost. Grey stays with the same ${by}. Choose a name to see only its flows.`,
      splits &&
        model.about.selected &&
        " Cost that passes through a table that is not selected is traced no further.",
    );
    if (!focused) return;
    const buttons = [...element.querySelectorAll("button")];
    (buttons.find((each) => each.dataset.focus === focused) ?? buttons[0]).focus({ preventScroll: true });
  }

  /** @param {Set<string> | null} changed */
  function update(changed) {
    if (!changed || changed.has("pays") || changed.has("payer")) model.part("allocation").then(draw);
  }

  return { element, update };
}

/**
 * @param {import("../../model/model.js").Model} model
 * @param {string} by
 * @param {CostGroup[]} rows
 * @param {number[]} listed
 * @param {number} chosen
 * @param {((row: number) => void) | null} onChoose
 */
function groupTable(model, by, rows, listed, chosen, onChoose) {
  const { price } = model.about;
  const measures = [{ unit: costUnit(model.about), rate: 1 }];
  if (price) measures.push({ unit: `≈ ${price.currency}/day`, rate: price.amount });
  const columns = measures.flatMap((measure) => [
    { ...measure, key: /** @type {const} */ ("own_cost"), label: "Own" },
    { ...measure, key: /** @type {const} */ ("allocated_cost"), label: "Allocated" },
  ]);

  /** @type {(row: CostGroup, name: import("../../core/dom.js").Child) => HTMLElement} */
  const line = (row, name) => {
    const unknown = row.tables_of_unknown_cost;
    const title = unknown ? `Leaves out ${plural(unknown, "table")} of unknown cost` : null;
    const cells = columns.map(({ key, rate }) => {
      const cost = row[key];
      return cost === null
        ? h("td", { class: "muted", title: "The sources cannot tell" }, "–")
        : h("td", { class: "number", title }, title && "≥ ", formatAligned(cost * rate));
    });
    return h("tr", {}, h("th", { scope: "row", title: row.name }, name), cells);
  };
  const lines = listed.map((index) => {
    const row = rows[index];
    if (!row.tables || !onChoose) return line(row, row.name);
    const props = { type: "button", "aria-pressed": String(index === chosen), "data-focus": `row ${index}` };
    return line(row, h("button", { ...props, class: "clipped", onclick: () => onChoose(index) }, row.name));
  });
  const headings = columns.map(({ key, label, unit }) =>
    h("th", { scope: "col", title: definitionOf(key, model) }, label, " ", h("small", {}, unit)),
  );
  return h(
    "table",
    { "aria-label": `Cost by ${by}` },
    h("thead", {}, h("tr", {}, h("th", { scope: "col" }, HEADINGS[by]), headings)),
    h("tbody", {}, lines),
    h("tfoot", {}, line(totalRow(rows), "Total")),
  );
}
