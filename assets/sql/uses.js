import { afterPaint, fill, h } from "../core/dom.js";
import { joinClauses } from "../core/format.js";
import { localized, t } from "../core/text.js";
import { EVERY_COLUMN, findUses, isCertain } from "../model/uses.js";
import { pagedList } from "../ui/paged-list.js";

/** @typedef {import("../model/uses.js").Use} Use */
/** @typedef {import("../model/model.js").Model} Model */

const MOST_COLUMNS = 12;

/**
 * One row of a list of statements: a tag, where the statement is, and what there is to say about it.
 * @param {string} tag
 * @param {boolean} isWarning
 * @param {{source: string, line: number | null, routine?: string | null}} statement
 * @param {string} detail
 */
export function statementRow(tag, isWarning, { source, line, routine }, detail) {
  const location = [
    h("b", {}, localized(source)),
    line ? t("format.comma") + t("sql.line", { line }) : "",
    routine && ` ${t("sql.inRoutine", { routine })}`,
  ];
  return h(
    "div",
    { class: "use" },
    h("span", { class: `use-tag${isWarning ? " uncertain" : ""}` }, tag),
    h("span", { class: "use-location" }, location),
    h("span", { class: "use-detail muted" }, detail),
  );
}

/**
 * @param {Model} model
 * @param {Use} use
 */
function describe(model, { kind, table, columns, reason }) {
  if (table === null) return t("uses.anyTable", { reason: localized(reason ?? "") });
  const name = model.names[table];
  if (kind === "gap") return `${name}: ${localized(reason ?? "")}`;
  if (kind === "write") return t("uses.writes", { name });
  if (kind === "exposure") return t("uses.exposure", { name });
  if (columns.includes(EVERY_COLUMN)) return t("uses.everyColumn", { name });
  if (!columns.length) return t("uses.reads", { name });
  const count = columns.length - MOST_COLUMNS;
  return t(count > 0 ? "uses.readsMore" : "uses.readsColumns", {
    name,
    count,
    columns: joinClauses(columns.slice(0, MOST_COLUMNS)),
  });
}

/**
 * A section that lists the uses that pass a test. It stays hidden if there are none.
 * @param {Model} model
 * @param {import("../model/uses.js").UseTest} passes
 * @param {{title?: string, withAnyTable?: boolean}} [options] `withAnyTable` adds gaps such as dynamic SQL.
 */
export function usesSection(model, passes, { title = t("uses.title"), withAnyTable = true } = {}) {
  if (!model.hasPart("uses")) return null;
  const element = h("section", { class: "uses", hidden: true, "aria-label": title, tabindex: 0 });
  const open = async () => {
    const uses = (await findUses(model, passes)).filter((use) => withAnyTable || use.table !== null);
    if (!uses.length) return;
    const certain = uses.filter(isCertain).length;
    const counts = [
      certain && t("uses.count", { count: certain }),
      certain < uses.length && t("uses.uncertainCount", { count: uses.length - certain }),
    ];
    /** @param {number} at */
    const row = (at) => {
      const use = uses[at];
      return statementRow(
        isCertain(use) ? t("uses.tag") : t("uses.uncertainTag"),
        !isCertain(use),
        use,
        describe(model, use),
      );
    };
    const count = h("span", { class: "muted number" }, joinClauses(counts));
    fill(element, h("h3", {}, `${title} `, count), pagedList([...uses.keys()], row));
    element.hidden = false;
  };
  // What holds the section is painted first.
  afterPaint().then(open);
  return element;
}
