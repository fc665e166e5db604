import { h } from "../core/dom.js";
import { formatCount, formatDate, formatNumber, plural, splitName } from "../core/format.js";
import { costUnit } from "../views/cost/parts.js";

const MOST_NAMED = 3;

/**
 * "Lost 2 edges: from orders, to revenue", or false with none.
 * @param {string} verb
 * @param {import("../model/changes.js").Edge[]} edges
 * @param {string} name
 */
function edgeLine(verb, edges, name) {
  const own = edges.filter(({ upstream, table }) => upstream === name || table === name);
  const ends = own
    .slice(0, MOST_NAMED)
    .map(({ upstream, table }) =>
      table === name ? `from ${splitName(upstream).short}` : `to ${splitName(table).short}`,
    );
  if (own.length > MOST_NAMED) ends.push(`and ${formatCount(own.length - MOST_NAMED)} more`);
  return own.length > 0 && `${verb} ${plural(own.length, "edge")}: ${ends.join(", ")}`;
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
  /** @type {(verb: string, edges: {table: string}[] | null) => string | false} */
  const columnLine = (verb, edges) => {
    const count = edges?.filter((edge) => edge.table === name).length ?? 0;
    return count > 0 && `${verb} ${plural(count, "column edge")} into it`;
  };
  const modified = new Set(
    changes.columns_modified?.filter((each) => each.table === name).map(({ column }) => column),
  );
  const isNew = changes.tables_added.includes(name);
  const lines = [
    isNew && "New table",
    modified.size > 0 && `${plural(modified.size, "column")} modified`,
    changes.tables_modified?.some((each) => each.table === name) && "Filters, joins or grouping modified",
    edgeLine("Lost", changes.edges_removed, name),
    edgeLine("Gained", changes.edges_added, name),
    columnLine("Lost", changes.column_edges_removed),
    !isNew && columnLine("Gained", changes.column_edges_added),
    move?.before != null &&
      move.after !== null &&
      !isNew &&
      `Own cost ${move.after > move.before ? "rose" : "fell"} from ${formatNumber(move.before)} to ${formatNumber(move.after)} ${costUnit(about)}`,
  ].filter(Boolean);
  if (!lines.length) return null;
  const { built_at: built } = changes.old;
  const heading = h("h3", {}, built ? `Changed since ${formatDate(built)}` : "Changed");
  return h(
    "section",
    { class: "panel-changes" },
    heading,
    lines.map((line) => h("p", {}, line)),
  );
}
