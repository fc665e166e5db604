import { h } from "../../core/dom.js";
import { costUnit, formatAligned, formatCount, splitName } from "../../core/format.js";
import { t } from "../../core/text.js";
import { tablesByName } from "../../model/changes.js";
import { changeTag } from "../../ui/change-tag.js";
import { DataGrid } from "../../ui/data-grid.js";
import { figureColumn } from "../../ui/figure-columns.js";
import { differencesAmong } from "./differences.js";
import { formatSigned, keyOf, moveOf } from "./lists.js";

/** @typedef {import("./lists.js").Row} Row */
/** @typedef {import("../../ui/data-grid.js").Column<Row>} Column */

/** Room for the two ends of an edge, one above the other. */
const EDGE_ROW_HEIGHT = 42;

/**
 * A text in pieces. The piece that differs from a similar name is marked, and is never cut off.
 * @param {"b" | "span"} tag
 * @param {string} text
 * @param {import("./differences.js").Split} [split]
 */
function pieces(tag, text, split) {
  const [before, differing, after] = split ?? [text, "", ""];
  return [
    before && h(tag, { class: "clipped" }, before),
    differing && h("mark", {}, h(tag, {}, differing)),
    after && h(tag, { class: "clipped after" }, after),
  ];
}

/**
 * @param {string} name
 * @param {boolean} isColumn
 * @param {ReturnType<typeof differencesAmong>} differences
 */
function nameOf(name, isColumn, differences) {
  const { schema, short } = splitName(name);
  const splits = differences(name);
  const note = isColumn ? splitName(schema).short : schema;
  return h(
    "span",
    { class: "row-name in-pieces", title: name },
    pieces("b", short, splits.short),
    h("i", {}, " "),
    pieces("span", note, splits.schema),
  );
}

/**
 * One list of changes. A removal opens into what lay downstream of it.
 * @param {import("../../app.js").App} app
 * @param {import("./lists.js").List} list
 * @returns {import("../../ui/group-grid.js").Part}
 */
export function changeGrid(app, { id, title, rows: given }) {
  const { model, store } = app;
  const rows = given ?? [];
  const present = tablesByName(model);
  const tree = rows.some((row) => row.downstream?.length);
  const ofColumns = id === "columns";
  const names = rows.flatMap(({ name, upstream }) => [name, upstream ?? name]);
  let differences = differencesAmong([]);
  let open = -1;

  /** @param {Row} row */
  const name = (row) => [
    tree && h("i", { class: row.downstream?.length ? "twisty" : row.inner ? "indent" : "leaf" }),
    row.change && changeTag(row.change),
    h(
      "div",
      { class: "change-names" },
      row.upstream &&
        h("div", {}, nameOf(row.upstream, ofColumns, differences), h("span", { class: "muted" }, "→")),
      row.table ? nameOf(row.name, ofColumns, differences) : h("span", { class: "muted" }, row.name),
    ),
    row.kind === "indirect" && h("span", { class: "more" }, t("changes.indirect")),
  ];
  /** @param {Row} row */
  const link = ({ table }) => {
    const href = store.link({ ...app.switchTo("focus"), table, focus: table });
    const onclick = (/** @type {Event} */ event) => event.stopPropagation();
    return (
      present.has(table) && h("a", { class: "sheet-link", href, tabindex: -1, onclick }, t("changes.focus"))
    );
  };
  const unit = costUnit(model.about);
  /** @type {Column[]} */
  const figures =
    id === "costs"
      ? [
          figureColumn({ key: "before", label: t("cost.before"), unit }, (row) => row.before ?? null),
          figureColumn({ key: "after", label: t("changes.now"), unit }, (row) => row.after ?? null),
          {
            key: "move",
            label: t("changes.difference"),
            unit,
            cell: (row) => h("b", {}, formatSigned(moveOf(row), formatAligned)),
          },
        ]
      : [
          {
            key: "downstream",
            label: t("cost.downstream"),
            unit: ofColumns ? t("changes.unitColumns") : t("changes.unitTables"),
            definition: t("changes.downstreamDefinition"),
            cell: ({ downstream_count: count }) => count !== undefined && formatCount(count),
          },
        ];
  const grid = new DataGrid({
    label: title,
    tree,
    rowHeight: rows.some((row) => row.upstream) ? EDGE_ROW_HEIGHT : undefined,
    columns: [
      { key: "name", label: t("changes.change"), cell: name },
      ...figures,
      { key: "go", label: t("changes.goTo"), cell: link },
    ],
    rowProps: (row) => ({
      "aria-level": tree && (row.inner ? 2 : 1),
      "aria-expanded": Boolean(row.downstream?.length) && String(row === rows[open]),
      "aria-selected": String(!row.upstream && row.table === store.get("table")),
    }),
    onPick(row) {
      if (row.change === "removed") store.set({ removal: row === rows[open] ? null : keyOf(row), at: null });
      else if (present.has(row.table)) app.select(present.get(row.table) ?? -1);
    },
  });

  /**
   * @param {Row} removal
   * @returns {Row[]}
   */
  function downstreamOf({ downstream = [], downstream_count: count = 0 }) {
    const members = downstream.map((name) => ({
      name: ofColumns && present.has(name) ? `${name}.(rows)` : name,
      table: ofColumns ? tableOf(name) : name,
      inner: true,
    }));
    const rest = {
      name: t("changes.furtherAway", { count: count - members.length }),
      table: "",
      inner: true,
    };
    return count > members.length ? [...members, rest] : members;
  }

  /** @param {string} column Its own name may hold dots. */
  function tableOf(column) {
    let table = column;
    while (table.includes(".") && !present.has(table)) table = table.slice(0, table.lastIndexOf("."));
    return table;
  }

  /** @param {Set<string> | null} changed */
  function update(changed) {
    if (changed && !changed.has("removal")) return grid.refresh();
    const [before, key] = [open, store.get("removal")];
    open = key ? rows.findIndex((row) => row.change === "removed" && keyOf(row) === key) : -1;
    differences = differencesAmong(names.concat(rows[open]?.downstream ?? []));
    if (open < 0) return grid.show(rows, changed && before >= 0 ? before : undefined);
    grid.show(rows.slice(0, open + 1).concat(downstreamOf(rows[open]), rows.slice(open + 1)), open);
  }

  grid.element.classList.add(`changed-${id}`);
  return { element: grid.element, update };
}
