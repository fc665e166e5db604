import { afterPaint, fill, h } from "../../core/dom.js";
import { downloadCsv } from "../../core/download.js";
import { costUnit, formatAligned, lowerBound, perDay } from "../../core/format.js";
import { localized, t } from "../../core/text.js";
import { allocationOf } from "../../model/allocation.js";
import { costFlows, OTHERS, REST } from "../../model/cost-flows.js";
import { definitionOf } from "../../model/figures.js";
import { shownSchema } from "../../model/schemas.js";
import { card, emptyState } from "../../ui/sheet.js";
import { financeRows, totalRow } from "./finance-csv.js";
import { flowDiagram } from "./flow-diagram.js";
import { GROUPINGS } from "./groupings.js";

/** @typedef {import("../../model/allocation.js").AllocationPart} AllocationPart */
/** @typedef {import("../../model/allocation.js").CostGroup} CostGroup */

const ROWS_AT_FIRST = 100;

/**
 * Rows such as the unattributed cost are named by the build, and not by the user, so they are translated.
 * @param {CostGroup} [row]
 */
const groupName = (row) => (row?.kind === "group" ? row.name : localized(row?.name ?? ""));

/**
 * Each owner's or schema's own cost beside its allocated cost, and the flow from one to the other.
 * In the URL, `pays` is the grouping, and `payer` is the group whose flows are shown.
 * @param {import("../../app.js").App} app
 */
export function whoPays({ model, store }) {
  if (!model.hasPart("allocation")) return { element: null, update() {} };
  const tools = h("div", { class: "pays-tools" });
  const body = h("div", { class: "pays-body" }, h("p", { class: "muted" }, t("cost.pays.loading")));
  const caption = h("p", { class: "sheet-note", role: "status" });
  const element = card(t("cost.pays.title"), tools, body, caption);
  element.classList.add("who-pays");
  let showsAll = false;

  /** @param {AllocationPart} part */
  function draw({ groups, splits }) {
    const groupings = Object.keys(groups);
    const by = groupings.find((key) => key === store.get("pays")) ?? groupings[0];
    const rows = groups[by].rows.map((row) =>
      by === "schema" && row.kind === "group" ? { ...row, name: shownSchema(model, row.name) } : row,
    );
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

    const save = () =>
      downloadCsv(
        `cost_by_${by}.csv`,
        financeRows(GROUPINGS[by].csvHeading, groups[by].rows, model.about),
        true,
      );
    fill(
      tools,
      groupings.length > 1
        ? groupings.map((key) =>
            button(GROUPINGS[key].button, () => store.set({ pays: key, payer: null }), key === by),
          )
        : h("span", { class: "muted" }, t("cost.pays.noOwners")),
      h("span", { class: "pays-gap" }),
      chosen >= 0 && button(t("cost.pays.showAll"), () => onChoose(chosen)),
      button(t("cost.pays.download"), save),
    );

    const rest = rows.find((row) => row.kind === "rest");
    /** @param {number} id */
    const nameOf = (id) =>
      id === OTHERS ? GROUPINGS[by].rest : id === REST ? groupName(rest) : groupName(rows[id]);
    const flows = splits ? costFlows(model, allocationOf(model, splits), groups[by], chosen) : null;
    const diagram = flows?.length
      ? flowDiagram(flows, { nameOf, unit: costUnit(model.about), chosen, onChoose })
      : flows
        ? emptyState(t("cost.pays.noFlows"), t("cost.pays.noFlowsWhy"))
        : emptyState(t("cost.pays.unknown"), t("cost.pays.unknownWhy"));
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
      listed.length < rows.length &&
        button(t("cost.pays.showMore", { count: rows.length - listed.length }), showAll),
    );
    fill(body, table, diagram);
    table.scrollTop = scrolled;

    fill(
      caption,
      chosen >= 0 ? t("cost.pays.only", { name: nameOf(chosen) }) : splits && GROUPINGS[by].flowHint,
      splits && model.about.selected && t("cost.pays.selected"),
    );
    if (!focused) return;
    const buttons = [...element.querySelectorAll("button")];
    (buttons.find((each) => each.dataset.focus === focused) ?? buttons[0]).focus({ preventScroll: true });
  }

  /** @param {Set<string> | null} changed */
  async function update(changed) {
    if (changed && !changed.has("pays") && !changed.has("payer")) return;
    // The flows take several passes over the graph, which the rest of the view should not wait for.
    if (!changed) await afterPaint();
    draw(await model.part("allocation"));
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
  if (price) measures.push({ unit: perDay(`≈ ${price.currency}`), rate: price.amount });
  const columns = measures.flatMap((measure) => [
    { ...measure, key: /** @type {const} */ ("own_cost"), label: t("cost.pays.own") },
    { ...measure, key: /** @type {const} */ ("allocated_cost"), label: t("cost.allocated") },
  ]);

  /** @type {(row: CostGroup, name: import("../../core/dom.js").Child) => HTMLElement} */
  const line = (row, name) => {
    const unknown = row.tables_of_unknown_cost;
    const title = unknown ? t("cost.pays.leavesOut", { count: unknown }) : null;
    const cells = columns.map(({ key, rate }) => {
      const cost = row[key];
      return cost === null
        ? h("td", { class: "muted", title: t("cost.cannotTell") }, "–")
        : h("td", { class: "number", title }, lowerBound(unknown, formatAligned(cost * rate)));
    });
    return h("tr", {}, h("th", { scope: "row", title: groupName(row) }, name), cells);
  };
  const lines = listed.map((index) => {
    const row = rows[index];
    if (!row.tables || !onChoose) return line(row, groupName(row));
    const props = { type: "button", "aria-pressed": String(index === chosen), "data-focus": `row ${index}` };
    return line(
      row,
      h("button", { ...props, class: "clipped", onclick: () => onChoose(index) }, groupName(row)),
    );
  });
  const headings = columns.map(({ key, label, unit }) =>
    h("th", { scope: "col", title: definitionOf(key, model) }, label, " ", h("small", {}, unit)),
  );
  return h(
    "table",
    { "aria-label": GROUPINGS[by].title },
    h("thead", {}, h("tr", {}, h("th", { scope: "col" }, GROUPINGS[by].heading), headings)),
    h("tbody", {}, lines),
    h("tfoot", {}, line(totalRow(rows), t("cost.total"))),
  );
}
