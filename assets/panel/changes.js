import { h } from "../core/dom.js";
import { costUnit, formatDate, splitName } from "../core/format.js";
import { t } from "../core/text.js";

const MOST_NAMED = 3;

/**
 * The other ends of a table's lost edges, and of its gained ones: "from orders, to revenue". Tables that share a
 * short name are given in full.
 * @param {import("../model/changes.js").ChangesPart} changes
 * @param {string} name
 */
function changedEnds({ edges_removed, edges_added }, name) {
  const lists = [edges_removed, edges_added].map((edges) =>
    edges.filter(({ upstream, table }) => upstream === name || table === name),
  );
  const names = [...new Set(lists.flat().flatMap(({ upstream, table }) => [upstream, table]))];
  /** @param {string} full */
  const label = (full) => {
    const { short } = splitName(full);
    return names.some((other) => other !== full && splitName(other).short === short) ? full : short;
  };
  return lists.map((edges) => {
    const ends = edges
      .slice(0, MOST_NAMED)
      .map(({ upstream, table }) =>
        table === name
          ? t("panel.edgeFrom", { name: label(upstream) })
          : t("panel.edgeTo", { name: label(table) }),
      );
    if (edges.length > MOST_NAMED) ends.push(t("panel.andMore", { count: edges.length - MOST_NAMED }));
    return { count: edges.length, ends: ends.join(", ") };
  });
}

/**
 * How a table differs from the report compared with.
 * @param {import("../app.js").App} app
 * @param {number} table
 */
export function changeSection({ model: { changes, names, about } }, table) {
  if (!changes) return null;
  const name = names[table];
  const move = changes.cost_moves?.find((move) => move.table === name);
  /** @param {{table: string}[] | null} edges */
  const countInto = (edges) => edges?.filter((edge) => edge.table === name).length ?? 0;
  const [lostColumns, gainedColumns] = [changes.column_edges_removed, changes.column_edges_added].map(
    countInto,
  );
  const [lost, gained] = changedEnds(changes, name);
  const modified = new Set(
    changes.columns_modified?.filter((each) => each.table === name).map(({ column }) => column),
  );
  const isNew = changes.tables_added.includes(name);
  const lines = [
    isNew && t("panel.newTable"),
    modified.size > 0 && t("panel.columnsModified", { count: modified.size }),
    changes.tables_modified?.some((each) => each.table === name) && t("panel.rowsModified"),
    lost.count > 0 && t("panel.lostEdges", lost),
    gained.count > 0 && t("panel.gainedEdges", gained),
    lostColumns > 0 && t("panel.lostColumnEdges", { count: lostColumns }),
    !isNew && gainedColumns > 0 && t("panel.gainedColumnEdges", { count: gainedColumns }),
    move?.before != null &&
      move.after !== null &&
      !isNew &&
      (move.after > move.before
        ? t("panel.costRose", { ...move, unit: costUnit(about) })
        : t("panel.costFell", { ...move, unit: costUnit(about) })),
  ].filter(Boolean);
  if (!lines.length) return null;
  const { built_at: built } = changes.old;
  const heading = h(
    "h3",
    {},
    built ? t("panel.changedSince", { date: formatDate(built) }) : t("panel.changed"),
  );
  return h(
    "section",
    { class: "panel-changes" },
    heading,
    lines.map((line) => h("p", {}, line)),
  );
}
